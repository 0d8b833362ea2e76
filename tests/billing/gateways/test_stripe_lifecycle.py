from itertools import permutations

from tests.billing.gateways.mirrors import (
    as_if_imported,
    assert_pro_ends,
    day,
    imported,
    logged,
    mirrored,
    new_customer,
    owes,
    parked,
    status,
    subscriptions,
    tokens,
)
from tests.support.api import at, fails, when, window
from tests.support.deployment import START, catalog_data
from tests.support.stripe_events import apply, event, invoice, send, subscription, update

RENEWAL = at("2027-02-15T12:00")


async def test_only_a_trial_a_payment_or_grace_grants_the_plan(api):
    for reported, ours, plan in [
        ("incomplete", "incomplete", "free"),
        ("trialing", "trialing", "pro"),
        ("active", "active", "pro"),
        ("past_due", "past_due", "pro"),
        ("unpaid", "unpaid", "free"),
        ("paused", "paused", "free"),
        ("canceled", "canceled", "free"),
        ("incomplete_expired", "expired", "free"),
    ]:
        tenant = await new_customer(api)

        assert await send(api, update(tenant, reported)) == ["applied"]

        assert (await status(api, tenant), await api.plan(tenant)) == (ours, plan)
        assert (await mirrored(api, tenant)).gateway_status == reported


async def test_grace_ends_seven_days_after_the_first_failure_despite_a_second(api, acme):
    await send(api, update(acme, at=day(-1)), update(acme, "past_due"))
    await api.set_clock(day(5))
    await send(api, event("invoice.payment_failed", invoice(acme), day(5)))
    await send(api, update(acme, "past_due", at=day(5)))

    await assert_pro_ends(api, acme, day(7))
    denied = await api.consume(acme, api_calls=101)
    assert (denied.allowed, denied.payment_required, denied.upgrade_plan) == (False, True, "")


async def test_a_payment_that_arrives_last_still_restarts_grace(api, acme):
    await send(api, update(acme, "past_due"))
    await api.set_clock(day(30))
    await send(api, update(acme, "past_due", at=day(30)))
    assert await api.plan(acme) == "free"

    assert await send(api, update(acme, "active", at=day(2))) == ["stale"]

    await assert_pro_ends(api, acme, day(37))


async def test_a_failed_invoice_of_either_shape_dates_grace_but_sets_no_status(api):
    for old_shape in (False, True):
        tenant = await new_customer(api)
        failure = event("invoice.payment_failed", invoice(tenant, old_shape=old_shape), day(-2))

        assert await send(api, failure, update(tenant, at=day(-3))) == ["parked", "applied"]
        assert (await status(api, tenant), await parked(api)) == ("active", [])
        await send(api, update(tenant, "past_due"))

        assert when((await mirrored(api, tenant)).grace_ends_at) == day(5)


async def test_cancelling_at_period_end_does_not_lengthen_grace(api, acme):
    march = {"start": at("2027-03-01"), "end": at("2027-04-01")}
    await api.set_clock("2027-03-02")
    await send(
        api,
        update(acme, "past_due", at=at("2027-03-01"), **march),
        update(acme, "past_due", at=at("2027-03-02"), cancel_at_period_end=True, **march),
    )

    await assert_pro_ends(api, acme, at("2027-03-08"))


async def test_once_downgraded_only_a_payment_brings_the_plan_back(api, acme):
    await send(api, update(acme, "past_due"))
    await api.set_clock(day(8))

    await send(api, update(acme, "past_due", at=day(8)))
    assert (await status(api, acme), await api.plan(acme)) == ("unpaid", "free")
    assert (await mirrored(api, acme)).gateway_status == "past_due"

    await send(api, update(acme, "active", at=day(8, seconds=1)))
    assert await api.plan(acme) == "pro"
    assert (await logged(api, acme))[1:] == ["subscription.downgraded", "payment.recovered"]


async def test_a_longer_grace_in_the_catalog_does_not_undo_a_downgrade(api, deployment, acme):
    await send(api, update(acme, "past_due", at=day(-8)))
    catalog = catalog_data()
    catalog["policy"]["grace_days"] = 20
    await deployment.apply(catalog)

    await send(api, update(acme, "past_due"))

    assert await api.plan(acme) == "free"


async def test_stripes_unpaid_holds_until_a_payment_in_every_order(api):
    for order in permutations([(-2, "unpaid"), (-1, "paused"), (0, "past_due")]):
        tenant = await new_customer(api)

        await send(api, *(update(tenant, said, at=day(number)) for number, said in order))

        assert await api.plan(tenant) == "free", order


async def test_a_trial_has_a_day_of_leeway_and_a_late_payment_restores_the_plan(api, acme):
    await send(api, update(acme, "trialing", end=day(14)))
    await assert_pro_ends(api, acme, day(15))

    await api.set_clock(day(17))
    await send(api, update(acme, "active", at=day(14), start=day(14)))

    assert (await status(api, acme), await api.plan(acme)) == ("active", "pro")


async def test_a_trials_free_invoice_leaves_it_trialing_and_uses_up_the_tenants_trial(api, acme):
    paid = event("invoice.paid", invoice(acme, status="paid", amount_paid=0), day(0, seconds=1))

    assert await send(api, update(acme, "trialing"), paid) == ["applied", "ignored"]

    assert await status(api, acme) == "trialing"
    with fails("FAILED_PRECONDITION"):
        await api.subscribe(acme, "pro", trial=True)


async def test_an_older_snapshot_changes_nothing(api, acme):
    created = event("created", subscription(acme, "incomplete"), day(0, seconds=-5))

    assert await send(api, update(acme), created) == ["applied", "stale"]

    assert await status(api, acme) == "active"
    assert await logged(api, acme) == ["subscription.created"]


async def test_events_of_one_second_end_alike_in_both_orders(api):
    for pair, expected in [
        ((["incomplete"], ["active"]), "pro"),
        ((["unpaid"], ["active"]), "pro"),
        ((["active"], ["canceled"]), "free"),
        ((["active"], ["active", "price_enterprise"]), "enterprise"),
    ]:
        for order in permutations(pair):
            tenant = await new_customer(api)
            await send(api, *(update(tenant, *each) for each in order))
            assert await api.plan(tenant) == expected, order


async def test_the_period_is_read_from_the_subscription_or_its_items_or_else_the_anchor(api):
    for place, period, warnings in [
        ("subscription", (day(-3), day(9)), 0),
        ("items", (day(-3), day(9)), 0),
        ("neither", (START, RENEWAL), 1),
    ]:
        tenant = await new_customer(api)

        answer = await apply(api, update(tenant, start=day(-3), end=day(9), period_on=place))

        assert window(await api.quota(tenant, "tokens")) == period
        assert len(answer.warnings) == warnings


async def test_rights_end_at_a_scheduled_date_with_no_further_event(api):
    pause = {"behavior": "void"}
    for fields, end in [
        ({"cancel_at": day(10)}, day(10)),
        ({"cancel_at_period_end": True}, RENEWAL),
        ({"cancel_at_period_end": True, "period_on": "neither"}, RENEWAL),
        ({"pause_collection": pause}, RENEWAL),
        ({"pause_collection": pause, "period_on": "neither"}, RENEWAL),
    ]:
        tenant = await new_customer(api)
        await api.set_clock(START)
        await send(api, update(tenant, at=day(0, hours=1), **fields))

        await assert_pro_ends(api, tenant, end)


async def test_a_cancellation_undone_in_time_counts_though_it_is_reported_late(api, acme):
    await send(api, update(acme, cancel_at=day(10)))
    await api.set_clock(day(11))

    await send(api, update(acme, at=day(9)))

    assert await api.plan(acme) == "pro"


async def test_a_renewal_while_collection_is_paused_grants_nothing_until_it_is_cleared(api, acme):
    pause = {"pause_collection": {"behavior": "void"}}
    await send(api, update(acme, **pause))
    await api.set_clock(day(32))

    await send(api, update(acme, at=RENEWAL, start=RENEWAL, **pause))
    assert await api.plan(acme) == "free"

    await send(api, update(acme, at=day(32), start=RENEWAL))
    assert await api.plan(acme) == "pro"


async def test_an_old_subscriptions_end_leaves_the_new_one_alone(api, acme):
    await send(api, update(acme, at=day(-9)), update(acme, id="sub_new"))
    _, new = await subscriptions(api, acme)

    await send(api, event("deleted", subscription(acme, "canceled"), day(0, seconds=1)))

    assert (await subscriptions(api, acme))[1] == new
    assert (await api.GetEntitlements(tenant_id=acme)).subscription_id == new.id


async def test_a_deletion_ends_it_whatever_the_object_says_or_lacks(api):
    for body in (subscription, lambda tenant: {"id": f"sub_of_{tenant}"}):
        tenant = await new_customer(api)

        await send(api, update(tenant), event("deleted", body(tenant)))

        assert await status(api, tenant) == "canceled"


async def test_an_ended_subscription_is_not_revived_and_the_attempt_is_logged_once(api, acme):
    revival = update(acme, at=day(1))

    outcomes = await send(api, update(acme, "canceled"), revival, revival)

    assert (outcomes, await api.plan(acme)) == (["applied", "stale", "duplicate"], "free")
    assert await logged(api, acme) == ["subscription.created", "subscription.transition_rejected"]


async def test_arrears_reported_after_the_end_still_ask_for_payment(api, acme):
    await send(api, update(acme, "canceled"), update(acme, "past_due", at=day(-9)))

    assert (await api.GetEntitlements(tenant_id=acme)).payment_required


async def test_a_renewal_reported_late_keeps_the_window_and_its_usage(api, acme):
    await send(api, update(acme))
    await api.consume(acme, tokens=900)
    await api.set_clock(RENEWAL)
    [before] = (await api.consume(acme, tokens=30)).quotas
    await api.set_clock(day(31, hours=1))

    await send(api, update(acme, at=day(31, hours=1), start=RENEWAL))

    after = await api.quota(acme, "tokens")
    assert (window(after), after.used) == (window(before), 30)


async def test_usage_survives_events_within_a_period(api, acme):
    await send(api, update(acme))
    await api.consume(acme, tokens=650)

    await send(api, update(acme, at=day(1)), update(acme, "active", "price_enterprise", at=day(2)))

    quota = await api.quota(acme, "tokens")
    assert (quota.used, quota.limit) == (650, 1_000_000)
    assert await logged(api, acme) == ["subscription.created", "plan.changed"]


async def test_events_dated_far_from_the_clock_apply_at_once(api):
    for moment in (at("2001-02-03"), at("2090-02-03")):
        tenant = await new_customer(api)

        await send(api, update(tenant, at=moment, start=moment, billing_cycle_anchor=moment))
        assert (await api.consume(tenant, tokens=1)).allowed

        await send(api, update(tenant, "canceled", at=moment))
        assert await api.plan(tenant) == "free"


async def test_an_imported_subscription_is_the_one_that_stripe_ends(api, owner, acme):
    held = await as_if_imported(api, owner, acme, "stripe")

    await send(api, update(acme), event("deleted", subscription(acme, "canceled"), day(1)))

    assert ((await mirrored(api, acme)).id, await api.plan(acme)) == (held.id, "free")


async def test_calls_cannot_change_what_a_gateway_runs(api, acme):
    await send(api, update(acme))
    names = {"tenant_id": acme, "subscription_id": (await mirrored(api, acme)).id}

    for call in (api.CancelSubscription, api.PauseSubscription, api.DeleteSubscription):
        with fails("FAILED_PRECONDITION", "RUN_BY_GATEWAY"):
            await call(**names)


async def test_a_scheduled_end_that_stripe_confirms_is_not_logged_as_a_pause(api, acme):
    await send(api, update(acme, cancel_at=day(10)))
    await api.set_clock(day(10, seconds=5))

    await send(api, update(acme, "canceled", at=day(10), cancel_at=day(10)))

    assert await logged(api, acme) == ["subscription.created", "subscription.canceled"]


IMPORTED_PERIOD = {"period_start": "2027-01-05", "period_end": "2027-02-05", "usage_tokens": 650}
JANUARY, FEBRUARY = at("2027-01-05T14:32"), at("2027-02-05T14:32")


async def test_correcting_an_imported_period_keeps_its_usage(api, owner, run_import):
    tenant = await imported(run_import, "stripe", **IMPORTED_PERIOD)

    for moment in (day(-1), day(-2), day(0)):
        await send(api, update(tenant, start=JANUARY, at=moment))
        assert await tokens(api, tenant) == (650, "01-05 00:00", "02-05 14:32")
    # Retention does this in time.
    await owner.execute("DELETE FROM quotum.gateway_events WHERE source = 'import'")
    await send(api, update(tenant, start=JANUARY, at=day(1)))
    assert await tokens(api, tenant) == (650, "01-05 00:00", "02-05 14:32")

    await api.set_clock(FEBRUARY)
    await send(api, update(tenant, start=FEBRUARY, at=FEBRUARY))
    assert await tokens(api, tenant) == (0, "02-05 14:32", "03-05 14:32")


async def test_a_renewal_that_is_stripes_first_word_keeps_the_open_window(api, run_import):
    tenant = await imported(run_import, "stripe", **IMPORTED_PERIOD)
    await api.set_clock(FEBRUARY)
    await api.consume(tenant, tokens=30)

    for start in (FEBRUARY, JANUARY):
        await send(api, update(tenant, start=start, at=start))

        assert await tokens(api, tenant) == (30, "02-05 00:00", "03-05 14:32")


async def test_a_period_that_really_begins_after_the_import_is_new(api, run_import):
    await api.set_clock("2027-01-05T18")
    tenant = await imported(run_import, "stripe", **IMPORTED_PERIOD)
    await api.set_clock(reset := at("2027-01-06T09"))

    await send(
        api, update(tenant, start=reset, at=reset), update(tenant, start=JANUARY, at=JANUARY)
    )

    assert await tokens(api, tenant) == (0, "01-06 09:00", "02-06 09:00")


async def test_an_import_that_has_ended_is_not_revived(api, run_import):
    tenant = await imported(run_import, "stripe", status="canceled")

    assert (await send(api, update(tenant)), await api.plan(tenant)) == (["stale"], "free")
    assert (await logged(api, tenant))[1:] == ["subscription.transition_rejected"]


async def test_imported_arrears_outlive_the_cancellation(api, run_import):
    for imported_status in ("unpaid", "canceled"):
        tenant = await imported(
            run_import, "stripe", status=imported_status, past_due_since="2027-01-01"
        )

        await send(api, update(tenant, "canceled"))

        assert (await status(api, tenant), await owes(api, tenant)) == ("canceled", True)

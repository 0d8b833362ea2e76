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
from tests.support.api import at, when, window
from tests.support.asaas_events import apply, event, payment, send, subscription
from tests.support.deployment import catalog_data

SECOND_DUE = "2027-02-15"
FIRST_CYCLE = (at("2027-01-15T00:00-03:00"), at("2027-02-15T00:00-03:00"))


def created(tenant, **fields):
    return event("CREATED", subscription(tenant, **fields))


def paid(tenant, **fields):
    return [created(tenant, **fields), event("RECEIVED", payment(tenant))]


async def test_rights_start_with_the_first_payment_by_pix_or_by_card(api):
    for verb in ("RECEIVED", "CONFIRMED"):
        tenant = await new_customer(api)
        await send(api, created(tenant), event("CREATED", payment(tenant)))
        assert (await status(api, tenant), await api.plan(tenant)) == ("incomplete", "free")

        assert await send(api, event(verb, payment(tenant))) == ["applied"]

        assert await api.plan(tenant) == "pro"
        assert window(await api.quota(tenant, "tokens")) == FIRST_CYCLE


async def test_a_first_charge_left_unpaid_earns_no_grace(api, acme):
    await send(api, created(acme), event("OVERDUE", payment(acme)))

    assert await api.plan(acme) == "free"


async def test_a_cards_late_settlement_does_not_clear_the_next_charges_debt(api, acme):
    await send(api, created(acme), event("CONFIRMED", payment(acme)))
    await api.set_clock(day(33))

    await send(api, event("OVERDUE", payment(acme, SECOND_DUE), day(32)))
    await send(api, event("RECEIVED", payment(acme), day(33)))

    assert await status(api, acme) == "past_due"
    assert (await logged(api, acme))[1:] == ["subscription.activated", "payment.failed"]
    await assert_pro_ends(api, acme, day(39))


async def test_paying_or_postponing_clears_a_debt_and_deleting_the_charge_does_not(api):
    await api.set_clock(day(40))
    for verb, fields, plan in [
        ("RECEIVED", {}, "pro"),
        ("UPDATED", {"status": "PENDING", "dueDate": "2027-02-28"}, "pro"),
        ("DELETED", {}, "free"),
    ]:
        tenant = await new_customer(api)
        await send(api, *paid(tenant), event("OVERDUE", payment(tenant, SECOND_DUE), day(32)))
        assert await api.plan(tenant) == "free"

        await send(api, event(verb, payment(tenant, SECOND_DUE, **fields), day(40)))

        assert await api.plan(tenant) == plan, verb


async def test_reversing_the_only_payment_takes_the_plan_away(api):
    for verb in ("REFUNDED", "CHARGEBACK_REQUESTED", "RECEIVED_IN_CASH_UNDONE"):
        tenant = await new_customer(api)

        await send(api, *paid(tenant), event(verb, payment(tenant), day(0, hours=1)))

        assert (await status(api, tenant), await api.plan(tenant)) == ("unpaid", "free")


async def test_a_trial_is_the_shorter_of_the_plans_and_the_wait_for_the_first_charge(api):
    for first_due, end in [("2027-01-20", at("2027-01-20T03:00")), ("2027-06-01", day(14))]:
        tenant = await new_customer(api)

        await send(api, created(tenant, next_due=first_due))

        assert when((await mirrored(api, tenant)).trial_ends_at) == end
        assert await api.plan(tenant) == "pro"
    await assert_pro_ends(api, tenant, day(15))


async def test_there_is_no_trial_on_a_plan_without_one_nor_a_second_time(api, acme):
    await send(api, created(acme, plan="enterprise", next_due="2027-01-25", id="sub_1"))
    assert await api.plan(acme) == "free"

    await send(api, created(acme, next_due="2027-01-25"))
    await send(api, event("DELETED", subscription(acme), day(0, minutes=1)))
    assert await api.plan(acme) == "free"

    await send(api, created(acme, next_due="2027-01-25", id="sub_3"))
    assert await api.plan(acme) == "free"


async def test_a_trial_outlives_a_change_of_the_plans_price(api, deployment, acme):
    await send(api, created(acme, plan=None, next_due="2027-01-25"))
    catalog = catalog_data()
    catalog["plans"]["pro"]["prices"][0]["amount_minor"] = 5900
    await deployment.apply(catalog)

    await send(api, event("CREATED", payment(acme, "2027-01-25")))

    assert await status(api, acme) == "trialing"


async def test_a_change_of_price_sends_nobody_back_to_an_earlier_plan(api, deployment, acme):
    upgrade = event("UPDATED", subscription(acme, None, value=999), day(1))
    await send(api, *paid(acme, plan=None), upgrade)
    catalog = catalog_data()
    catalog["plans"]["enterprise"]["prices"][0]["amount_minor"] = 120000
    await deployment.apply(catalog)

    await send(api, event("CREATED", payment(acme, SECOND_DUE, value=999), day(2)))

    assert await api.plan(acme) == "enterprise"


async def test_after_a_cancellation_rights_last_to_the_end_of_the_paid_cycle(api):
    for verb, cycle, end, then in [
        ("DELETED", "MONTHLY", "2027-02-15", "canceled"),
        ("DELETED", "WEEKLY", "2027-01-22", "canceled"),
        ("DELETED", "YEARLY", "2028-01-15", "canceled"),
        ("INACTIVATED", "QUARTERLY", "2027-04-15", "paused"),
    ]:
        tenant = await new_customer(api)
        await api.set_clock(day(1))
        await send(api, *paid(tenant, cycle=cycle))

        await send(api, event(verb, subscription(tenant, cycle=cycle), day(1)))

        await assert_pro_ends(api, tenant, at(f"{end}T00:00-03:00"))
        assert await status(api, tenant) == then


async def test_a_payment_reported_after_the_deletion_gets_what_it_bought(api, acme):
    await api.set_clock(day(2))
    await send(api, created(acme), event("DELETED", subscription(acme), day(1)))

    await send(api, event("RECEIVED", payment(acme)))

    assert len(await subscriptions(api, acme)) == 2
    await assert_pro_ends(api, acme, FIRST_CYCLE[1])


async def test_a_cycle_from_the_31st_returns_to_it(api, acme):
    await api.set_clock("2027-03-01")

    await send(api, created(acme, next_due="2027-01-31"))
    await send(api, event("RECEIVED", payment(acme, "2027-02-28"), at("2027-03-01")))

    assert when((await mirrored(api, acme)).current_period_end) == at("2027-03-31T03:00")


async def test_dates_are_read_in_both_spellings_with_the_day_first(api, acme):
    await api.set_clock("2027-02-03")
    received = event("RECEIVED", payment(acme, "02/03/2027"), dateCreated="03/02/2027 09:00:00")

    await send(api, created(acme, next_due="02/03/2027", dateCreated="15/01/2027"), received)

    assert when((await mirrored(api, acme)).current_period_start) == at("2027-03-02T03:00")


async def test_the_plan_is_named_by_the_reference_or_else_by_an_exact_price(api, deployment):
    catalog = catalog_data()
    catalog["plans"]["pro"]["prices"][0]["amount_minor"] = 1990
    await deployment.apply(catalog)
    for fields, plan in [
        ({"plan": "Enterprise", "value": 19.9}, "enterprise"),
        ({"plan": None, "value": 19.9}, "pro"),
        ({"plan": "order-17", "value": 490, "cycle": "YEARLY"}, "pro"),
        ({"plan": None, "value": 19.89}, "free"),
        ({"plan": None, "value": 19.9, "cycle": "YEARLY"}, "free"),
    ]:
        tenant = await new_customer(api)

        await send(api, *paid(tenant, **fields))

        assert await api.plan(tenant) == plan, fields
    assert await parked(api) == ["unknown_plan"] * 4


async def test_a_charge_names_the_plan_if_its_subscription_does_not_in_either_order(api):
    for order in permutations(range(2)):
        tenant = await new_customer(api)
        events = paid(tenant, plan=None, value=1)

        await send(api, *(events[place] for place in order))

        assert await api.plan(tenant) == "pro"


async def test_an_unknown_customers_payment_applies_once_the_tenant_is_known(api):
    first, second = paid("cus_late")
    assert await send(api, first, second) == ["parked", "parked"]

    tenant = await api.new_tenant(asaas_customer_id="cus_late")

    assert await send(api, first, second) == ["applied", "duplicate"]
    assert (await api.plan(tenant), await parked(api)) == ("pro", [])


async def test_single_sales_and_unknown_events_are_ignored_and_ids_are_kept_whole(api, acme):
    assert await send(
        api,
        event("RECEIVED", payment(acme, subscription=None), id="evt_a&1"),
        event("BANK_SLIP_VIEWED", payment(acme), id="evt_a&2"),
        event("DONE", {"object": "transfer"}, id="evt_a&3"),
        event("DONE", {"object": "transfer"}, id="evt_a&3"),
    ) == ["ignored", "ignored", "ignored", "duplicate"]
    assert await api.plan(acme) == "free"


async def test_an_unknown_status_is_parked_and_reported(api, acme):
    answer = await apply(api, created(acme, status="DORMANT"))

    assert (answer.parked_for, await api.plan(acme)) == ("unknown_status", "free")
    assert "DORMANT" in answer.warnings[0]


async def test_an_imported_subscription_keeps_what_was_paid_before_asaas_spoke(api, owner, acme):
    held = await as_if_imported(api, owner, acme, "asaas")

    await send(api, event("CREATED", payment(acme, SECOND_DUE)))
    await send(api, event("DELETED", subscription(acme)))

    assert (await mirrored(api, acme)).id == held.id
    await assert_pro_ends(api, acme, at("2027-02-15T12:00"))


async def test_an_import_that_grants_nothing_waits_for_a_payment(api, run_import):
    for columns, expected in [
        ({"status": "trialing", "trial_end": "2027-01-01"}, "unpaid"),
        ({"status": "unpaid", "past_due_since": "2027-01-15"}, "unpaid"),
        ({"status": "paused"}, "paused"),
    ]:
        tenant = await imported(run_import, "asaas", **columns)

        await send(api, event("CREATED", payment(tenant, SECOND_DUE)))
        await send(api, event("OVERDUE", payment(tenant, "2027-01-13"), day(-1)))
        assert (await status(api, tenant), await api.plan(tenant)) == (expected, "free"), columns

        await send(api, event("RECEIVED", payment(tenant, SECOND_DUE)))
        assert await api.plan(tenant) == "pro"


async def test_a_paused_import_resumes_only_if_asaas_says_that_it_is_active(api, run_import):
    for verb, then in [("UPDATED", "active"), ("INACTIVATED", "paused"), ("DELETED", "canceled")]:
        tenant = await imported(run_import, "asaas", status="paused")

        await send(api, event("RECEIVED", payment(tenant, "2026-12-10")))
        assert await status(api, tenant) == "paused"
        await send(api, event(verb, subscription(tenant)))

        assert await status(api, tenant) == then


async def test_an_import_that_has_ended_is_not_revived(api, run_import):
    tenant = await imported(run_import, "asaas", status="canceled")

    assert await send(api, created(tenant)) == ["stale"]
    assert (await logged(api, tenant))[1:] == ["subscription.transition_rejected"]


async def test_asaas_midnight_opens_no_second_window_in_an_imported_period(api, run_import):
    period = {"period_start": "2027-01-05", "period_end": "2027-02-05", "usage_tokens": 650}
    told, untold = [await imported(run_import, "asaas", **period) for _ in range(2)]

    await send(api, event("RECEIVED", payment(told, "2027-01-05")), created(told))
    assert await tokens(api, told) == (650, "01-05 00:00", "02-05 03:00")

    await api.set_clock("2027-02-05T12")
    for tenant, start in [(told, "02-05 03:00"), (untold, "02-05 00:00")]:
        await api.consume(tenant, tokens=30)
        await send(api, event("RECEIVED", payment(tenant, "2027-02-05"), day(21)))
        assert await tokens(api, tenant) == (30, start, "03-05 03:00")


async def test_paying_ahead_buys_the_next_cycle_and_leaves_this_one_alone(api):
    for cycle, today, renewal, end in [
        ("QUARTERLY", "03-20", "04-01", "07-01"),
        ("MONTHLY", "01-25", "02-01", "03-01"),
        ("WEEKLY", "01-06", "01-08", "01-15"),
    ]:
        tenant = await new_customer(api)
        await api.set_clock(now := at(f"2027-{today}"))
        await send(api, created(tenant, cycle=cycle, next_due="2027-01-01"))
        await send(api, event("RECEIVED", payment(tenant, "2027-01-01"), day(-14)))
        await api.consume(tenant, tokens=5000)

        await send(api, event("RECEIVED", payment(tenant, f"2027-{renewal}"), now))
        await send(api, event("DELETED", subscription(tenant, cycle=cycle), now))

        assert await tokens(api, tenant) == (5000, "01-01 03:00", f"{renewal} 03:00")
        await api.set_clock(f"2027-{renewal}T03")
        assert await tokens(api, tenant) == (0, f"{renewal} 03:00", f"{end} 03:00")
        await assert_pro_ends(api, tenant, at(f"2027-{end}T03"))


async def test_a_postponed_charge_pays_for_the_period_that_has_begun(api, acme):
    await send(api, *paid(acme))
    await api.set_clock("2027-02-18T12")
    await api.consume(acme, tokens=5000)

    await send(api, event("RECEIVED", payment(acme, "2027-02-18"), day(34)))
    assert await tokens(api, acme) == (5000, "02-15 03:00", "03-18 03:00")

    await api.set_clock("2027-03-16T12")
    await send(api, event("RECEIVED", payment(acme, "2027-03-18"), day(60)))
    assert await tokens(api, acme) == (5000, "02-15 03:00", "03-18 03:00")


async def test_a_change_of_cycle_does_not_alter_what_an_earlier_payment_bought(api):
    await api.set_clock(day(1))
    for old, new, end in [("YEARLY", "MONTHLY", "2028-01-15"), ("MONTHLY", "YEARLY", SECOND_DUE)]:
        tenant = await new_customer(api)
        await send(api, *paid(tenant, cycle=old))

        await send(api, event("DELETED", subscription(tenant, cycle=new), day(1)))

        assert when((await mirrored(api, tenant)).cancel_at) == at(f"{end}T03")


async def test_deleting_a_subscription_in_arrears_still_asks_for_payment_in_any_order(api):
    await api.set_clock(day(50))
    for order in permutations(range(3)):
        tenant = await new_customer(api)
        events = [
            event("RECEIVED", payment(tenant)),
            event("OVERDUE", payment(tenant, SECOND_DUE), day(32)),
            event("DELETED", subscription(tenant), day(50)),
        ]

        await send(api, *(events[place] for place in order))

        assert (await status(api, tenant), await owes(api, tenant)) == ("canceled", True), order

import pytest

from tests.support.api import at, fails, when, window
from tests.support.subscriptions import hold, status_of


async def test_a_change_of_plan_at_period_end_takes_effect_with_no_sweep(api):
    held = await hold(api, "enterprise")
    await held.ChangePlan(plan="pro", at_period_end=True)
    for _ in range(2):
        await api.consume(held.tenant, projects=10)

    assert await held.status_and_plan("2027-02-15T11:59:59") == ("active", "enterprise")
    assert await held.status_and_plan("2027-02-15T12") == ("active", "pro")
    assert not (await api.consume(held.tenant, projects=1)).allowed
    assert ((await held.get()).plan, (await held.get()).next_plan) == ("pro", "")


async def test_naming_the_present_plan_drops_a_scheduled_change(api):
    held = await hold(api, "enterprise")
    await held.ChangePlan(plan="pro", at_period_end=True)

    await held.ChangePlan(plan="enterprise")

    assert await held.status_and_plan("2027-03-01") == ("active", "enterprise")


@pytest.mark.parametrize(
    ("interval", "change", "end"),
    [
        ("year", {"plan": "enterprise"}, "2027-02-15T12"),
        ("month", {"plan": "pro", "interval": "year"}, "2028-01-15T12"),
    ],
)
async def test_a_change_of_interval_resizes_the_period_and_keeps_its_usage(
    api, interval, change, end
):
    held = await hold(api, interval=interval)
    await api.consume(held.tenant, tokens=30)
    await api.set_clock("2027-01-20")

    assert (await held.ChangePlan(**change)).subscription.interval != interval

    quota = await api.quota(held.tenant, "tokens")
    assert (quota.used, window(quota)) == (30, (at("2027-01-15T12"), at(end)))


@pytest.mark.parametrize(
    ("interval", "change", "start", "end"),
    [
        ("year", {"plan": "enterprise"}, "2028-01-15T12", "2028-02-15T12"),
        ("month", {"plan": "pro", "interval": "year"}, "2027-02-15T12", "2028-02-15T12"),
    ],
)
async def test_a_scheduled_interval_holds_before_and_after_it_is_recorded(
    api, interval, change, start, end
):
    held = await hold(api, interval=interval)
    await held.ChangePlan(**change, at_period_end=True)
    await api.set_clock(start)

    assert window(await api.quota(held.tenant, "tokens")) == (at(start), at(end))
    assert (await held.pay()).interval != interval
    assert window(await api.quota(held.tenant, "tokens")) == (at(start), at(end))


async def test_an_interval_that_the_plan_lacks_is_refused(api):
    with fails("INVALID_ARGUMENT", "INTERVAL_NOT_OFFERED"):
        await (await hold(api)).ChangePlan(plan="enterprise", interval="year")


async def test_a_pause_takes_the_plan_away_and_resuming_finds_the_usage_as_it_was(api):
    held = await hold(api)
    await api.consume(held.tenant, tokens=30)

    await held.PauseSubscription()
    assert await held.status_and_plan() == ("paused", "free")
    await held.ResumeSubscription()

    assert await held.status_and_plan() == ("active", "pro")
    assert await api.used(held.tenant, "tokens") == 30


async def test_a_cancellation_can_be_undone_until_it_takes_effect(api):
    kept, lost = await hold(api), await hold(api)
    for held in (kept, lost):
        await held.CancelSubscription(at_period_end=True)

    await kept.UndoCancellation()

    assert await kept.status_and_plan("2027-02-15T12") == ("active", "pro")
    with fails("FAILED_PRECONDITION", "TRANSITION_REJECTED"):
        await lost.UndoCancellation()
    assert await lost.status_and_plan() == ("canceled", "free")


async def test_a_membership_lasts_through_its_last_day_in_the_tenants_zone(api):
    tenant = await api.new_tenant(time_zone="America/Sao_Paulo")
    held = await hold(api, tenant=tenant, valid_until="2027-03-31")

    canceled = (await held.CancelSubscription(at_period_end=True)).subscription
    await held.UndoCancellation()

    assert when(canceled.cancel_at) == at("2027-04-01T03")
    assert await held.status_and_plan("2027-04-01T02:59:59") == ("active", "pro")
    assert await held.status_and_plan("2027-04-01T03") == ("expired", "free")


async def test_renewing_adds_a_membership_and_both_are_listed(api):
    first = await hold(api, valid_until="2027-01-31")
    await hold(api, tenant=first.tenant, valid_until="2028-01-31")

    assert await first.status_and_plan("2027-02-01") == ("expired", "pro")
    one = await api.ListSubscriptions(tenant_id=first.tenant, page_size=1)
    two = await api.ListSubscriptions(tenant_id=first.tenant, page_token=one.next_page_token)
    listed = [*one.subscriptions, *two.subscriptions]
    assert [(status_of(each), each.valid_until) for each in listed] == [
        ("expired", "2027-01-31"),
        ("active", "2028-01-31"),
    ]


@pytest.mark.parametrize("day", ["31/01/2027", "2027-02-30", "20270131", "9999-12-31"])
async def test_a_bad_last_day_is_refused(api, day):
    with fails("INVALID_ARGUMENT", "INVALID_FIELD", "valid_until"):
        await hold(api, valid_until=day)


async def test_deleting_a_subscription_keeps_its_events(api):
    held = await hold(api)

    await held.DeleteSubscription(reason="wrong tenant")

    assert await api.plan(held.tenant) == "free"
    assert await held.logged() == ["subscription.created", "subscription.deleted"]
    with fails("NOT_FOUND", "SUBSCRIPTION_NOT_FOUND"):
        await held.get()


async def test_a_year_shrinks_to_the_end_of_this_month_and_grows_back_as_it_was(api):
    held = await hold(api, interval="year")
    await api.set_clock("2027-05-20")
    await api.consume(held.tenant, tokens=30)

    for interval, end in [("month", "2027-06-15T12"), ("year", "2028-01-15T12")] * 2:
        await held.ChangePlan(plan="pro", interval=interval)

        quota = await api.quota(held.tenant, "tokens")
        assert (quota.used, window(quota)) == (30, (at("2027-01-15T12"), at(end)))


async def test_a_cancellation_at_period_end_moves_with_the_period_but_not_off_a_term(api):
    held, member = await hold(api), await hold(api, valid_until="2027-03-31")
    for each in (held, member):
        await each.CancelSubscription(at_period_end=True)

    for each, interval, end in [
        (held, "year", "2028-01-15T12"),
        (held, "month", "2027-02-15T12"),
        (member, "year", "2027-04-01"),
    ]:
        await each.ChangePlan(plan="pro", interval=interval)

        assert when((await each.get()).cancel_at) == at(end)


async def test_a_membership_has_no_later_period_to_change_plan_in(api):
    held = await hold(api, "enterprise", valid_until="2027-12-31")

    with fails("FAILED_PRECONDITION", "FIXED_TERM", "another membership"):
        await held.ChangePlan(plan="pro", at_period_end=True)

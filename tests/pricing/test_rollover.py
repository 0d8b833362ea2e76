"""What a window leaves is carried, by the plan in force at its end."""

import asyncpg
import pytest

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.support.api import at, items, when
from tests.support.pricing import price_list


async def record(api, tenant, occurred_at, **quantities):
    await api.RecordUsage(
        tenant_id=tenant,
        idempotency_key=occurred_at,
        items=items(**quantities),
        occurred_at=at(occurred_at),
    )


async def cancel(api, tenant):
    rights = await api.GetEntitlements(tenant_id=tenant)
    await api.CancelSubscription(tenant_id=tenant, subscription_id=rights.subscription_id)


async def roll_periods_on_both_plans(deployment, interval):
    catalog = price_list(credits={"kind": "flow", "window": "billing_period"})
    for plan in ("free", "pro"):
        catalog["plans"][plan]["rollover"] = {"credits": {}}
    catalog["plans"]["pro"]["prices"][0]["interval"] = interval
    await deployment.apply(catalog)


async def test_idle_windows_roll_too_up_to_the_most(api, pro):
    await api.consume(pro, credits=300)

    await api.set_clock("2030-04-01")
    assert await api.remaining(pro, "credits") == 1700
    await api.set_clock("2030-05-01")
    assert await api.remaining(pro, "credits") == 2500

    await cancel(api, pro)
    assert await api.remaining(pro, "credits") == 150


async def test_idle_windows_roll_by_the_plan_that_they_had(api, deployment, free):
    catalog = price_list()
    catalog["plans"]["team"]["rollover"] = {"credits": {}}
    await deployment.apply(catalog)
    await api.consume(free, credits=1)
    await api.set_clock("2030-03-10")
    await api.subscribe(free, "pro")
    await api.set_clock("2030-04-20")

    await api.subscribe(free, "team", quantity=3)
    assert await api.remaining(free, "credits") == 1500 + 3000
    await api.set_clock("2030-06-20")
    assert await api.remaining(free, "credits") == 1500 + 3 * 3000


async def test_units_expire_after_so_many_days_however_long_the_wait(api, deployment):
    catalog = price_list(calls={"kind": "flow", "window": "day"})
    catalog["plans"]["free"]["limits"]["calls"] = 10
    catalog["plans"]["free"]["rollover"] = {"calls": {"windows": 2}}
    await deployment.apply(catalog)
    tenant = await api.new_tenant(time_zone="America/New_York")

    await api.set_clock("2031-04-05T12:00")
    assert (await api.consume(tenant, calls=4)).quotas[0].remaining == 26
    await api.set_clock("2031-04-06T12:00")
    assert (await api.consume(tenant, calls=25)).quotas[0].remaining == 5
    await api.set_clock("2031-04-07T12:00")
    assert await api.remaining(tenant, "calls") == 15


async def test_carried_units_do_not_come_back_with_the_plan(api, deployment):
    catalog = price_list()
    catalog["dimensions"]["credits"]["window"] = "month"
    await deployment.apply(catalog)
    tenant = await api.new_tenant("pro")
    await api.set_clock("2030-04-02")
    await api.consume(tenant, credits=200)

    await cancel(api, tenant)
    await api.set_clock("2030-04-03")
    await api.subscribe(tenant, "pro")

    assert await api.remaining(tenant, "credits") == 1000


async def test_late_usage_and_refunds_change_what_was_carried(api, uncapped):
    await api.set_clock("2030-03-20")
    await api.consume(uncapped, "k", credits=600)
    await api.set_clock("2030-04-02")
    await api.consume(uncapped, credits=1)

    await record(api, uncapped, "2030-03-30", credits=50)
    assert await api.remaining(uncapped, "credits") == 1349
    await api.refund(uncapped, "k", credits=100)
    assert await api.remaining(uncapped, "credits") == 1449


async def test_what_was_carried_and_spent_is_not_there_for_late_usage(api, uncapped):
    await api.consume(uncapped, credits=600)
    await api.set_clock("2030-04-02")
    await api.consume(uncapped, credits=380)

    assert not (await api.consume(uncapped, credits=21, occurred_at="2030-03-30")).allowed
    await record(api, uncapped, "2030-03-30", credits=50)

    assert await api.remaining(uncapped, "credits") == 1000


async def test_a_reservation_that_lapses_after_its_window_is_carried(api, pro):
    await api.set_clock("2030-03-31T23:59")
    await api.reserve(pro, seconds=120, credits=300)
    await api.set_clock("2030-04-01")
    await api.consume(pro, credits=1)
    assert await api.remaining(pro, "credits") == 1699

    await api.set_clock("2030-04-01T00:01")
    assert await api.remaining(pro, "credits") == 1999
    assert (await api.consume(pro, credits=1)).quotas[0].remaining == 1998


async def test_late_usage_after_a_downgrade_leaves_a_grant_whole(api, pro):
    await api.consume(pro, minutes=100)
    await api.set_clock("2030-04-02")
    await cancel(api, pro)
    await api.grant(pro, "minutes", 100)

    await record(api, pro, "2030-03-30", minutes=50)

    [grant] = (await api.ListGrants(tenant_id=pro)).grants
    assert grant.remaining == 100


async def test_late_usage_from_before_the_tenant_was_made_carries_nothing(api, deployment):
    catalog = price_list()
    catalog["plans"]["free"]["rollover"] = {"requests": {}}
    await deployment.apply(catalog)
    await api.set_clock("2030-04-02")
    tenant = await api.new_tenant()

    await record(api, tenant, "2030-03-30", requests=1)

    assert await api.remaining(tenant, "requests") == 1000


async def test_carried_units_that_were_spent_stay_paid_for_after_a_refund(api, deployment):
    catalog = price_list()
    catalog["dimensions"]["credits"]["window"] = "month"
    await deployment.apply(catalog)
    tenant = await api.new_tenant("pro")
    await api.set_clock("2030-04-02")
    await api.consume(tenant, "k", credits=200)
    await cancel(api, tenant)

    [quota] = (await api.refund(tenant, "k", credits=50)).quotas

    assert quota.remaining == await api.remaining(tenant, "credits") == 200


async def test_a_warning_goes_by_the_fraction_that_was_carried(api, uncapped):
    await api.consume(uncapped, credits=999, small_tokens=2000)
    await api.set_clock("2030-04-01")

    [quota] = (await api.consume(uncapped, credits=800)).quotas

    assert (quota.limit, quota.level) == (1000, pb.USAGE_LEVEL_OK)


async def test_a_denial_waits_for_enough_to_be_carried(api, uncapped):
    assert when((await api.consume(uncapped, credits=2400)).retry_at) == at("2030-05-01")
    assert not (await api.consume(uncapped, credits=2501)).HasField("retry_at")


async def test_nobody_carries_units_by_hand(api, owner, pro):
    await api.consume(pro, credits=1)

    with pytest.raises(asyncpg.PostgresError, match="only a decision can carry"):
        await owner.execute("UPDATE quotum.counters SET carried = '{0, 9000}'")


@pytest.mark.parametrize("used", [0, 1])
async def test_the_default_plans_months_roll_after_a_yearly_subscription_has_ended(
    api, deployment, free, used
):
    catalog = price_list(credits={"kind": "flow", "window": "billing_period"})
    catalog["plans"]["free"]["rollover"] = {"credits": {}}
    catalog["plans"]["pro"]["prices"][0]["interval"] = "year"
    await deployment.apply(catalog)
    await api.subscribe(free, "pro", interval="year")
    if used:
        await api.consume(free, credits=used)
    await api.set_clock("2030-05-10")
    await cancel(api, free)

    await api.set_clock("2030-07-01")
    in_july = await api.remaining(free, "credits")
    await api.set_clock("2030-09-01")

    assert await api.remaining(free, "credits") == in_july + 2 * 150


async def test_a_refund_carries_nothing_into_a_window_that_has_lost_its_rollover(api, uncapped):
    await api.consume(uncapped, "march", credits=1000)
    await api.set_clock("2030-04-02")
    await cancel(api, uncapped)
    await api.consume(uncapped, credits=5)

    await api.refund(uncapped, "march")

    assert await api.remaining(uncapped, "credits") == 145


async def test_a_window_that_ended_as_the_tenant_was_made_carries_nothing(api, deployment):
    catalog = price_list()
    catalog["plans"]["free"]["rollover"] = {"credits": {}}
    await deployment.apply(catalog)
    await api.set_clock("2030-03-10")
    tenant = await api.new_tenant()
    await api.consume(tenant, credits=1)

    await api.subscribe(tenant, "pro")

    assert await api.remaining(tenant, "credits") == 1000


@pytest.mark.parametrize("window", ["day", "week"])
async def test_a_move_to_the_east_adds_no_idle_window(api, deployment, free, window):
    catalog = price_list(requests={"kind": "flow", "window": window})
    catalog["plans"]["free"]["rollover"] = {"requests": {}}
    await deployment.apply(catalog)
    await api.consume(free, "first", requests=1)
    await api.set_clock("2030-03-18T12:00")
    await api.consume(free, requests=1)
    before = await api.remaining(free, "requests")

    await api.UpdateTenant(tenant={"id": free, "time_zone": "Asia/Tokyo"})
    await api.refund(free, "first")

    assert await api.remaining(free, "requests") == before + 1


@pytest.mark.parametrize("used", [0, 1])
@pytest.mark.parametrize("canceled_at", ["2030-04-20", "2030-05-05"])
async def test_what_is_left_after_a_subscription_has_ended_is_just_what_is_carried(
    api, deployment, free, canceled_at, used
):
    catalog = price_list()
    for plan in ("free", "pro"):
        catalog["plans"][plan]["rollover"] = {"credits": {}}
    await deployment.apply(catalog)
    await api.set_clock("2030-04-10")
    await api.subscribe(free, "pro")
    await api.override(free, "LIMIT", "credits", limit=5000, expires_at=at("2030-05-03"))
    await api.set_clock(canceled_at)
    await cancel(api, free)
    await api.set_clock("2030-05-31")
    if used:
        await api.consume(free, credits=used)
    in_may = await api.remaining(free, "credits")

    await api.set_clock("2030-06-01")

    assert await api.remaining(free, "credits") == in_may + 150


@pytest.mark.parametrize(
    ("interval", "paused_at", "resumed_at", "left"),
    [
        ("month", "2030-04-05", "2030-04-06", 999),
        ("month", "2030-04-11", "2030-04-12", 1999),
        ("month", "2030-04-05", "2030-04-12", 149 + 1000),
        ("year", "2030-04-09", "2030-04-11", 999),
    ],
)
async def test_a_pause_does_not_give_an_unused_period_twice(
    api, deployment, interval, paused_at, resumed_at, left
):
    await roll_periods_on_both_plans(deployment, interval)
    await api.set_clock("2030-03-10")
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro", interval=interval)

    await api.set_clock(paused_at)
    await api.PauseSubscription(tenant_id=tenant, subscription_id=held.id)
    await api.consume(tenant, credits=1)
    await api.set_clock(resumed_at)
    await api.ResumeSubscription(tenant_id=tenant, subscription_id=held.id)

    assert await api.remaining(tenant, "credits") == left


async def test_a_second_pause_does_not_carry_the_years_allowance(api, deployment):
    await roll_periods_on_both_plans(deployment, "year")
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro", interval="year")
    named = {"tenant_id": tenant, "subscription_id": held.id}

    for paused_at, resumed_at in [("2030-03-10", "2030-05-05"), ("2030-07-10", "2030-07-20")]:
        await api.set_clock(paused_at)
        await api.PauseSubscription(**named)
        await api.set_clock(resumed_at)
        await api.consume(tenant, credits=1)
        await api.ResumeSubscription(**named)

    assert await api.remaining(tenant, "credits") == 2 * 150 + 1000 - 2


async def test_a_month_rolls_on_both_sides_of_a_weekly_subscription(api, deployment):
    await roll_periods_on_both_plans(deployment, "week")
    tenant = await api.new_tenant()
    await api.set_clock("2030-04-04")
    await api.subscribe(tenant, "pro", interval="week")
    await api.set_clock("2030-04-12")
    await cancel(api, tenant)
    await api.set_clock("2030-04-17")
    before = await api.remaining(tenant, "credits")

    await api.set_clock("2030-04-18")

    assert await api.remaining(tenant, "credits") == before + 150

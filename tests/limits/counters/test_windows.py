from datetime import timedelta

import pytest

from tests.support.api import at, fails, window
from tests.support.deployment import catalog_data


@pytest.fixture(autouse=True)
async def every_window(deployment):
    catalog = catalog_data()
    for name in ("year", "billing_month", "billing_period", "lifetime"):
        catalog["dimensions"][name] = {"kind": "flow", "window": name}
        for plan in catalog["plans"].values():
            plan["limits"][name] = 10
    await deployment.apply(catalog)


def span(start, end):
    return at(start), at(end)


async def consumed_at(api, tenant, moment, **quantities):
    await api.set_clock(moment)
    return (await api.consume(tenant, **quantities)).quotas[0]


async def move_to(api, tenant, time_zone):
    await api.UpdateTenant(tenant={"id": tenant, "time_zone": time_zone})


async def test_a_month_turns_at_midnight_in_the_tenants_zone(api):
    tenant = await api.new_tenant(time_zone="America/Sao_Paulo")

    february = await consumed_at(api, tenant, "2027-03-01T02:59:59", api_calls=100)
    march = await consumed_at(api, tenant, "2027-03-01T03:00:00", api_calls=1)

    assert window(february) == span("2027-02-01T03:00", "2027-03-01T03:00")
    assert (window(march), march.used) == (span("2027-03-01T03:00", "2027-04-01T03:00"), 1)


@pytest.mark.parametrize(
    ("zone", "moment", "start", "hours"),
    [
        ("America/New_York", "2027-03-14T12:00", "2027-03-14T05:00", 23),
        ("America/New_York", "2027-11-07T12:00", "2027-11-07T04:00", 25),
        ("America/Havana", "2027-11-07T04:30", "2027-11-07T04:00", 25),  # Midnight comes twice.
        ("America/Havana", "2027-03-14T05:00", "2027-03-14T05:00", 23),  # Midnight never comes.
        ("America/Nuuk", "2027-03-28T01:30", "2027-03-28T01:00", 24),  # 23:00 jumps to midnight.
        ("Asia/Kathmandu", "2027-03-14T18:15", "2027-03-14T18:15", 24),
    ],
)
async def test_a_day_is_as_long_as_the_zones_clocks_make_it(api, zone, moment, start, hours):
    tenant = await api.new_tenant("pro", time_zone=zone)

    quota = await consumed_at(api, tenant, moment, emails=1)

    assert window(quota) == (at(start), at(start) + timedelta(hours=hours))


async def test_a_year_turns_and_a_lifetime_does_not(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, year=10, lifetime=10)
    await api.set_clock("2028-01-01")

    assert window((await api.consume(tenant, year=1)).quotas[0]) == span("2028-01-01", "2029-01-01")
    lifetime = await api.consume(tenant, lifetime=1)
    assert not lifetime.allowed
    assert not lifetime.quotas[0].HasField("window_end")


@pytest.mark.parametrize(
    ("interval", "anchor", "starts"),
    [
        ("month", "2027-01-31", ["2027-02-28", "2027-03-31", "2027-04-30"]),
        ("year", "2028-02-29", ["2029-02-28", "2030-02-28", "2031-02-28", "2032-02-29"]),
    ],
)
async def test_periods_are_counted_from_the_anchor(api, interval, anchor, starts):
    await api.set_clock(anchor)
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "pro", interval=interval)

    for start in map(at, starts):
        before = await consumed_at(api, tenant, start - timedelta(microseconds=1), tokens=1)
        after = await consumed_at(api, tenant, start, tokens=1)
        assert (window(before)[1], window(after)[0], after.used) == (start, start, 1)


async def test_a_yearly_payer_gets_an_allowance_each_billing_month(api):
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "pro", interval="year")
    await api.consume(tenant, billing_month=10, billing_period=10)

    await api.set_clock("2027-02-15T11:59:59")
    assert not (await api.consume(tenant, billing_month=1)).allowed
    renewed = await consumed_at(api, tenant, "2027-02-15T12:00", billing_month=1)
    assert (window(renewed), renewed.used) == (span("2027-02-15T12:00", "2027-03-15T12:00"), 1)
    assert not (await api.consume(tenant, billing_period=1)).allowed


async def test_a_period_that_runs_a_little_over_a_month_has_one_billing_month(api, owner):
    tenant = await api.new_tenant("pro")
    await owner.execute(
        "UPDATE quotum.subscriptions SET period_start = billing_anchor, period_end = '2027-02-18Z'"
    )
    await api.consume(tenant, billing_month=10)

    last_days = await consumed_at(api, tenant, "2027-02-17", billing_month=1)

    assert (window(last_days), last_days.used) == (span("2027-01-15T12:00", "2027-02-18"), 10)


async def test_billing_windows_are_calendar_months_until_a_subscription_opens_one(api):
    tenant = await api.new_tenant()
    calendar = (await api.consume(tenant, billing_period=10)).quotas[0]
    await api.subscribe(tenant, "pro")
    billed = (await api.consume(tenant, billing_period=1)).quotas[0]

    assert window(calendar) == span("2027-01-01", "2027-02-01")
    assert (window(billed), billed.used) == (span("2027-01-15T12:00", "2027-02-15T12:00"), 1)
    history = (await api.ListUsage(tenant_id=tenant, dimension="billing_period")).windows
    assert [(window(each), each.used) for each in history] == [
        (window(billed), 1),
        (span("2027-01-01", "2027-01-15T12:00"), 10),
    ]


async def test_cancelling_opens_no_window(api):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    await api.consume(tenant, billing_period=10)
    await api.CancelSubscription(tenant_id=tenant, subscription_id=held.id)

    await api.set_clock("2027-02-15T11:59:59")
    assert not (await api.consume(tenant, billing_period=1)).allowed
    after = await consumed_at(api, tenant, "2027-02-15T12:00", billing_period=1)
    assert window(after) == span("2027-02-15T12:00", "2027-03-01")


@pytest.mark.parametrize("day", ["2027-01-25", "2027-06-10"])
async def test_a_yearly_window_outlives_its_subscription_by_a_month(api, owner, day):
    stopped = at(day)
    end = stopped.replace(month=stopped.month + 1)
    stops = [api.CancelSubscription, api.PauseSubscription, api.DeleteSubscription]
    tenants = [await api.new_tenant() for _ in range(len(stops) + 1)]
    held = [await api.subscribe(tenant, "pro", interval="year") for tenant in tenants]
    for tenant in tenants:
        await api.consume(tenant, billing_period=10)
    await api.set_clock(stopped)
    for stop, tenant, each in zip(stops, tenants, held, strict=False):
        await stop(tenant_id=tenant, subscription_id=each.id)
    # The last one's grace runs out, and no sweep records that.
    await owner.execute(
        "UPDATE quotum.subscriptions SET status = 'past_due', past_due_since = $1 WHERE id = $2",
        stopped - timedelta(days=7),
        held[-1].id,
    )

    await api.set_clock(end - timedelta(seconds=1))
    for tenant in tenants:
        last = await api.quota(tenant, "billing_period")
        assert (window(last), last.used) == ((at("2027-01-15T12:00"), end), 10)
    next_month = end.replace(month=end.month + 1, day=1)
    for moment in (end, next_month):
        for tenant in tenants:
            free = await consumed_at(api, tenant, moment, billing_period=1)
            assert (window(free)[0], free.used) == (moment, 1)


async def test_a_second_subscription_to_the_same_plan_opens_a_window_only_if_it_is_paid(api):
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, tokens=5000)
    await api.set_clock("2027-01-20")

    await api.subscribe(tenant, "pro", trial=True)
    assert not (await api.consume(tenant, tokens=1)).allowed

    await api.subscribe(tenant, "pro")
    assert await api.remaining(tenant, "tokens") == 5000


async def test_a_change_of_zone_gives_no_allowance_before_the_open_window_ends(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=100)
    await move_to(api, tenant, "Asia/Tokyo")

    await api.set_clock("2027-01-31T23:59:59")
    assert not (await api.consume(tenant, api_calls=1)).allowed
    february = await consumed_at(api, tenant, "2027-02-01", api_calls=1)
    assert window(february) == span("2027-02-01", "2027-02-28T15:00")


async def test_moving_west_gives_no_second_allowance_for_the_same_month(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=100)
    await move_to(api, tenant, "America/Sao_Paulo")

    february = await consumed_at(api, tenant, "2027-02-01T01:00", api_calls=100)

    assert window(february) == span("2027-02-01", "2027-03-01T03:00")
    await api.set_clock("2027-02-01T03:00")
    assert not (await api.consume(tenant, api_calls=1)).allowed


async def test_switching_zones_back_and_forth_gives_one_allowance_a_date(api):
    tenant = await api.new_tenant("pro")
    allowed = 0
    for step in range(20):
        await api.set_clock(at("2027-02-01") + step * timedelta(hours=6))
        for zone in ("Pacific/Kiritimati", "Etc/GMT+12"):
            await move_to(api, tenant, zone)
            allowed += (await api.consume(tenant, emails=50)).allowed

    assert allowed == 6  # The 1st to the 6th, as the easternmost zone counts.


async def test_late_usage_counts_in_the_window_that_holds_it(api):
    tenant = await api.new_tenant()

    late = await api.consume(tenant, occurred_at="2026-12-11T12:00", api_calls=100)

    assert window(late.quotas[0]) == span("2026-12-01", "2027-01-01")
    assert not (await api.consume(tenant, occurred_at="2026-12-31T23:59", api_calls=1)).allowed
    assert await api.used(tenant, "api_calls") == 0


async def test_a_fast_clock_cannot_spend_the_next_window(api):
    tenant = await api.new_tenant()
    await api.set_clock("2027-01-31T23:59")

    ahead = await api.consume(tenant, occurred_at="2027-02-01T00:01", api_calls=1)

    assert window(ahead.quotas[0]) == span("2027-01-01", "2027-02-01")


async def test_history_pages_through_every_used_window(api):
    tenant = await api.new_tenant("pro")
    for day in (16, 17, 19):
        await consumed_at(api, tenant, f"2027-01-{day}", emails=day, api_calls=1, projects=1)

    listed, token = [], ""
    while True:
        page = await api.ListUsage(tenant_id=tenant, page_size=1, page_token=token)
        listed += [(each.dimension, each.used) for each in page.windows]
        if not (token := page.next_page_token):
            break

    emails = [("emails", 19), ("emails", 17), ("emails", 16)]
    assert listed == [("api_calls", 3), *emails, ("projects", 3)]
    with fails("INVALID_ARGUMENT", "UNKNOWN_DIMENSION"):
        await api.ListUsage(tenant_id=tenant, dimension="email")


async def test_a_yearly_subscription_that_comes_back_gets_no_second_allowance(api):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro", interval="year")
    await api.consume(tenant, billing_period=6)
    await api.PauseSubscription(tenant_id=tenant, subscription_id=held.id)
    await api.set_clock("2027-04-10")
    assert (await api.consume(tenant, billing_period=1)).allowed

    await api.ResumeSubscription(tenant_id=tenant, subscription_id=held.id)

    assert await api.remaining(tenant, "billing_period") == 3

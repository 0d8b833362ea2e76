"""Short windows, and when a denial says to try again."""

from datetime import timedelta

import pytest

from tests.support.api import at, items, when, window
from tests.support.pricing import price_list, related


async def test_late_usage_that_is_denied_opens_no_session_for_the_rest_of_its_batch(api, pro):
    await api.set_clock("2030-03-05T09:30")
    late = {"items": items(credits=401), "occurred_at": at("2030-03-05T08:00")}

    await api.BatchCheckAndConsume(
        requests=[
            {"tenant_id": pro, "idempotency_key": "denied", **late},
            {"tenant_id": pro, "idempotency_key": "allowed", "items": items(credits=1)},
        ]
    )

    assert window(await api.quota(pro, "session_credits"))[1] == at("2030-03-05T14:30")


async def test_a_session_runs_from_its_first_use(api, pro):
    await api.set_clock("2030-03-05T09:30")
    await api.consume(pro, credits=400)

    await api.set_clock("2030-03-05T14:29")
    assert when((await api.consume(pro, credits=1)).retry_at) == at("2030-03-05T14:30")

    await api.set_clock("2030-03-05T14:30")
    assert (await api.consume(pro, credits=1)).allowed
    assert window(await api.quota(pro, "session_credits"))[1] == at("2030-03-05T19:30")


async def test_a_rolling_window_frees_each_use_in_its_turn(api, free):
    for instant, quantity in (("12:00:50", 6), ("12:01:00", 4)):
        await api.set_clock(f"2030-03-05T{instant}")
        assert (await api.consume(free, requests=quantity)).allowed

    await api.set_clock("2030-03-05T12:01:05")
    assert when((await api.consume(free, requests=6)).retry_at) == at("2030-03-05T12:01:51")
    assert when((await api.consume(free, requests=7)).retry_at) == at("2030-03-05T12:02:01")

    await api.set_clock("2030-03-05T12:01:50.999999")
    assert not (await api.consume(free, requests=1)).allowed
    await api.set_clock("2030-03-05T12:01:51")
    assert related(await api.consume(free, requests=6)) == {"requests_per_minute": "10"}


async def test_waiting_cannot_help_what_is_larger_than_the_limit(api, free):
    answer = await api.consume(free, requests=11)

    assert answer.denied_dimension == "requests_per_minute"
    assert not answer.HasField("retry_at")


async def test_late_usage_and_refunds_skip_only_a_short_window_that_has_passed(api, free):
    await api.consume(free, "old", requests=10)
    await api.set_clock("2030-03-01T00:10")
    await api.consume(free, "new", requests=8)

    late = await api.consume(free, requests=50, occurred_at="2030-03-01T00:00")
    assert (late.allowed, related(late)) == (True, {})
    recent = "2030-03-01T00:09:30"
    assert not (await api.consume(free, requests=3, occurred_at=recent)).allowed
    assert (await api.consume(free, requests=2, occurred_at=recent)).allowed
    assert not (await api.consume(free, requests=1)).allowed

    await api.refund(free, "old")
    assert await api.used(free, "requests_per_minute") == 10
    await api.set_clock("2030-03-01T00:10:05")
    await api.refund(free, "new")
    assert await api.used(free, "requests_per_minute") == 2
    assert await api.used(free, "requests") == 52


@pytest.mark.parametrize(
    ("kind", "start", "end"),
    [
        ("minute", "2030-05-15T10:20", "2030-05-15T10:21"),
        ("hour", "2030-05-15T10:00", "2030-05-15T11:00"),
        ("week", "2030-05-13T00:00", "2030-05-20T00:00"),
        ("quarter", "2030-04-01T00:00", "2030-07-01T00:00"),
    ],
)
async def test_windows_follow_the_tenants_calendar(api, deployment, kind, start, end):
    await deployment.apply(price_list(calls={"kind": "flow", "window": kind}))
    tenant = await api.new_tenant(time_zone="Asia/Kathmandu")
    await api.override(tenant, "LIMIT", "calls", limit=1)
    await api.set_clock("2030-05-15T10:20:30+05:45")

    [quota] = (await api.consume(tenant, calls=1)).quotas

    assert window(quota) == (at(f"{start}+05:45"), at(f"{end}+05:45"))
    assert (await api.consume(tenant, calls=1)).retry_at == quota.window_end


async def test_a_denial_waits_for_the_last_of_its_limits(api, free):
    await api.override(free, "LIMIT", "requests", limit=10)
    await api.consume(free, requests=10)

    assert when((await api.consume(free, requests=1)).retry_at) == at("2030-04-01")


async def test_a_denial_knows_of_lapses_and_of_rights_that_will_change(api, free):
    await api.reserve(free, seconds=45, jobs=1)
    assert when((await api.consume(free, jobs=1)).retry_at) == at("2030-03-01T00:00:45")

    await api.override(free, "LIMIT", "projects", limit=0, expires_at=at("2030-03-09"))
    assert when((await api.consume(free, projects=1)).retry_at) == at("2030-03-09")

    await api.override(free, "LIMIT", "minutes", limit=5, expires_at=at("2030-03-09"))
    await api.consume(free, minutes=5)
    assert not (await api.consume(free, minutes=1)).HasField("retry_at")


async def test_a_lapse_into_a_grant_that_has_ended_is_no_help(api, free):
    await api.consume(free, requests=1)
    await api.override(free, "LIMIT", "requests", limit=1)
    await api.grant(free, "requests", 2, expires_at="2030-03-01T00:00:10")
    await api.reserve(free, seconds=45, requests=2)

    assert when((await api.consume(free, requests=1)).retry_at) == at("2030-04-01")


async def test_no_limit_is_no_help_to_what_would_overflow(api, deployment, free):
    await deployment.apply(price_list(calls={"costs": {"credits": "0.000000001"}}))
    await api.override(free, "OBSERVE", "credits", observe=True)
    await api.override(free, "OBSERVE", "daily_credits", observe=True)
    await api.consume(free, calls=1)
    await api.override(free, "LIMIT", "calls", limit=5, expires_at=at("2030-03-09"))

    assert when((await api.consume(free, calls=2**63 - 1)).retry_at) == at("2030-04-01")


async def test_steady_use_leaves_few_counters_and_events(api, owner, free):
    for second in range(0, 7200, 45):
        await api.set_clock(at("2030-03-01") + timedelta(seconds=second))
        await api.RecordUsage(tenant_id=free, idempotency_key=f"k{second}", items=items(requests=6))

    told = [
        e.type
        for e in await api.events(free)
        if dict(e.data).get("dimension") == "requests_per_minute"
    ]
    assert sorted(told) == sorted(
        2 * ["quota.warning", "quota.exhausted", "quota.recorded_past_limit"]
    )
    assert await owner.fetchval("SELECT count(*) FROM quotum.counters") <= 5

"""Actions spend a pool at exact rates, and caps limit the same use further."""

import asyncio

import asyncpg
import pytest

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.support.api import at, fails, items, when
from tests.support.pricing import price_list, related


async def test_a_thousand_small_uses_add_up_exactly(api, pro):
    requests = [
        {"tenant_id": pro, "idempotency_key": f"k{n}", "items": items(small_tokens=1)}
        for n in range(1000)
    ]
    await api.BatchCheckAndConsume(requests=requests)

    quota = await api.quota(pro, "credits")
    assert (quota.exact_used, quota.used) == ("0.25", 1)
    assert (quota.exact_remaining, quota.remaining) == ("999.75", 999)


async def test_actions_in_one_request_share_the_pool_and_are_replayed(api, pro):
    answer = await api.consume(pro, "k", images=2, large_tokens=1000)

    assert [(q.dimension, q.used, q.exact_used) for q in answer.quotas] == [
        ("images", 2, ""),
        ("large_tokens", 1000, ""),
    ]
    assert related(answer) == {"credits": "11", "daily_credits": "11", "session_credits": "11"}
    replay = await api.consume(pro, "k", images=2, large_tokens=1000)
    assert replay.replayed
    assert replay.related_quotas == answer.related_quotas


async def test_a_pool_that_is_named_beside_its_action_shows_all_of_the_request(api, pro):
    answer = await api.consume(pro, credits=1, images=1)
    assert [q.used for q in answer.quotas] == [5, 1]

    denied = await api.consume(pro, credits=392, images=1)
    assert denied.denied_dimension == "session_credits"


async def test_a_limit_of_0_keeps_an_action_from_a_plan(api, free):
    answer = await api.consume(free, large_tokens=1)

    assert answer.denial_reason == pb.DENIAL_REASON_LIMIT_EXCEEDED
    assert (answer.denied_dimension, answer.upgrade_plan) == ("large_tokens", "pro")
    assert not answer.HasField("retry_at")


async def test_an_action_is_in_the_plan_if_its_pool_is(api, deployment, free):
    await deployment.apply(price_list(calls={"costs": {"minutes": 2}}))

    answer = await api.consume(free, calls=1)

    assert (answer.denial_reason, answer.denied_dimension) == (
        pb.DENIAL_REASON_NOT_IN_PLAN,
        "minutes",
    )
    rights = await api.GetEntitlements(tenant_id=free)
    assert [q.dimension for q in rights.not_in_plan] == ["minutes", "calls"]
    shown = {q.dimension for q in rights.quotas}
    assert {"images", "daily_credits"} <= shown
    assert "session_credits" not in shown


async def test_a_daily_cap_denies_until_local_midnight_and_nothing_moves(api):
    tenant = await api.new_tenant(time_zone="Asia/Tokyo")
    assert (await api.consume(tenant, images=1)).allowed

    answer = await api.consume(tenant, images=1)

    assert answer.denied_dimension == "daily_credits"
    assert when(answer.retry_at) == at("2030-03-02T00:00+09:00")
    assert [await api.used(tenant, d) for d in ("images", "credits", "daily_credits")] == [1, 4, 4]


async def test_a_grant_is_usable_past_a_cap_on_the_allowance(api, free):
    await api.consume(free, credits=5)
    await api.grant(free, "credits", 100)

    assert (await api.consume(free, credits=20)).allowed
    assert await api.remaining(free, "credits") == 225
    assert await api.used(free, "daily_credits") == 5

    await api.set_clock("2030-03-02T00:00")
    assert related(await api.consume(free, images=2))["daily_credits"] == "5"
    [grant] = (await api.ListGrants(tenant_id=free)).grants
    assert grant.remaining == 77
    assert (await api.consume(free, credits=78)).denied_dimension == "daily_credits"


async def test_a_refund_fills_the_grant_before_it_frees_the_cap(api, free):
    await api.grant(free, "credits", 100)
    await api.consume(free, "k", credits=4, images=2)

    await api.refund(free, "k", credits=4)
    assert await api.used(free, "daily_credits") == 5
    await api.refund(free, "k", images=1)
    assert await api.used(free, "daily_credits") == 4
    assert await api.remaining(free, "credits") == 246


async def test_a_settlement_and_a_refund_use_the_rate_of_their_consumption(api, deployment, pro):
    reserved = await api.reserve(pro, "k", images=10)
    assert (await api.quota(pro, "credits")).reserved == 40
    await deployment.apply(price_list(images={"costs": {"credits": 6}}))

    await api.settle(pro, reserved, images=3)
    await api.refund(pro, "k", images=1)

    for dimension in ("credits", "session_credits"):
        quota = await api.quota(pro, dimension)
        assert (quota.exact_used, quota.reserved) == ("8", 0)
    assert related(await api.consume(pro, images=1))["credits"] == "14"


async def test_a_lapse_reads_the_same_before_and_after_it_is_written(api, free):
    await api.grant(free, "credits", 10)
    await api.reserve(free, seconds=10, images=2, requests=3)
    await api.set_clock("2030-03-01T00:00:20")

    before = await api.GetEntitlements(tenant_id=free)
    await api.consume(free, dry_run=True, jobs=1)

    assert before == await api.GetEntitlements(tenant_id=free)
    assert {q.used for q in before.quotas} == {0}


async def test_an_observed_cap_only_reports(api, free):
    await api.override(free, "OBSERVE", "daily_credits", observe=True)

    answer = await api.consume(free, images=2)

    assert (answer.allowed, answer.would_deny_dimension) == (True, "daily_credits")


async def test_a_cap_that_is_added_counts_from_then_on(api, deployment, pro):
    await api.consume(pro, "k", credits=30)

    await deployment.apply(price_list(weekly_credits={"caps": "credits", "window": "week"}))
    await api.override(pro, "LIMIT", "weekly_credits", limit=10)
    await api.consume(pro, credits=10)
    await api.refund(pro, "k")

    answer = await api.consume(pro, credits=1)
    assert (answer.denied_dimension, when(answer.retry_at)) == ("weekly_credits", at("2030-03-04"))


async def test_callers_race_for_the_last_of_a_cap(api, other_api, free):
    answers = await asyncio.gather(
        *((api, other_api)[n % 2].consume(free, small_tokens=4000) for n in range(30))
    )
    assert sum(each.allowed for each in answers) == 5


async def test_a_cap_is_never_an_item_and_takes_no_grant(api, free):
    with fails("INVALID_ARGUMENT", "DIMENSION_IS_A_CAP", "daily_credits"):
        await api.consume(free, images=1, daily_credits=1)
    for dimension in ("daily_credits", "images"):
        with fails("INVALID_ARGUMENT", "DIMENSION_TAKES_NO_GRANTS", "Grant credits instead"):
            await api.grant(free, dimension, 5)
    assert await api.used(free, "credits") == 0


async def test_a_request_that_reaches_too_many_counters_is_refused(api, deployment, pro):
    actions = {f"a{n}": {"costs": {"credits": 1}} for n in range(100)}
    caps = {f"c{n}": {"caps": "credits"} for n in range(1)}
    await deployment.apply(price_list(**actions, **caps))

    with fails("INVALID_ARGUMENT", "TOO_MANY_POSTINGS"):
        await api.consume(pro, **dict.fromkeys(actions, 1))
    assert (await api.consume(pro, **dict.fromkeys(list(actions)[:80], 1))).allowed


@pytest.mark.parametrize("dimension", ["credits", "daily_credits", "requests_per_minute"])
async def test_the_barrier_holds_for_pools_and_caps(api, owner, free, dimension):
    await api.consume(free, images=1, requests=1)

    with pytest.raises(asyncpg.PostgresError, match="past the limit"):
        await owner.execute("UPDATE quotum.counters SET used = 151 WHERE dimension = $1", dimension)

"""Members and workspaces through the Python clients, their cache, and what is built on them."""

import asyncio

import pytest

from quotum_client import AsyncClient, Decision, QuotaExceeded, _cache
from quotum_client.asgi import QuotaMiddleware
from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.clients.observing import until, until_cached
from tests.clients.test_asgi import get
from tests.support.pricing import price_list

ANA, BO, DESIGN = {"member": "ana"}, {"member": "bo"}, {"workspace": "design"}


@pytest.fixture
async def team(deployment, api):
    await api.set_clock("2090-03-01T09:30")
    await deployment.apply(price_list())
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "team", quantity=2)
    return tenant


async def counts(client, tenant, entities):
    quotas = (await client.get_entitlements(tenant, entities=entities)).quotas
    return {q.entity or q.dimension: q.used for q in quotas if q.entity or q.dimension == "credits"}


async def test_every_call_counts_for_the_entities_that_it_names(client, team):
    await client.check_and_consume(team, {"credits": 1}, entities=ANA)
    await client.consume(team, {"credits": 2}, entities=ANA)
    await client.record_usage(team, {"credits": 4}, entities=ANA)
    async with client.reserve(team, {"credits": 3}, entities=ANA, record_excess=True) as held:
        held.use({"credits": 8.0})
    await client.consume(team, {"projects": 3}, entities=DESIGN)
    await client.release(team, {"projects": 1}, entities=DESIGN)

    async with client.hold(team, {"projects": 4}, entities=DESIGN):
        assert await counts(client, team, ANA | DESIGN) == {"credits": 15, "ana": 15, "design": 6}
    assert await counts(client, team, DESIGN) == {"credits": 15, "design": 2}
    with pytest.raises(TypeError, match="'member' must be a string, not int"):
        await client.consume(team, {"credits": 1}, entities={"member": 7})


async def test_each_member_has_an_entry_and_all_end_together(connect, api, team):
    client = connect(max_usage_age=60)

    def read_all():
        return asyncio.gather(*(counts(client, team, who) for who in (ANA, BO, None)))

    async def limits():
        answers = [await client.get_entitlements(team, entities=who) for who in (ANA, BO)]
        return [q.limit for answer in answers for q in answer.quotas if q.entity]

    await until_cached(read_all)
    await client.consume(team, {"credits": 5}, entities=ANA)
    assert await read_all() == [{"credits": 5, "ana": 5}, {"credits": 5, "bo": 0}, {"credits": 5}]

    await until_cached(limits)
    await api.SetBudget(tenant_id=team, dimension="member_credits", limit=9)
    await until(limits, [9, 9], timeout_seconds=20)


def test_the_cache_stays_bounded_and_leaves_nothing_of_a_tenant():
    cache = _cache.Cache(size=3, max_usage_age=1, max_stale=30)
    for tenant, member in [("old", "0"), *(("acme", str(n)) for n in range(9))]:
        fetch = cache.begin(tenant, _cache.named({"member": member}))
        cache.keep(fetch, pb.GetEntitlementsResponse())
        cache.end(fetch)
    assert (len(cache), len(cache._tenants["acme"].kept)) == (3, 3)
    assert cache.stale("acme", _cache.named({"member": "8"}))
    late = cache.begin("acme", _cache.named(ANA))

    cache.apply(pb.WatchEntitlementsResponse(tenant_ids=["acme"]))
    cache.keep(late, pb.GetEntitlementsResponse())

    assert (len(cache), cache._tenants, cache._fetches) == (0, {}, {})


async def test_the_middleware_tells_a_budget_and_whose_it_is(api, team):
    await api.SetBudget(tenant_id=team, dimension="member_credits", entity="ana", limit=10)
    await api.consume(team, by=ANA, credits=10)

    async with AsyncClient(api.replica.grpc_address, api_key=api.key) as quotum:

        async def ask(member, credits=1):
            charge = (team, {"credits": credits}, {"member": member})
            return (await get(QuotaMiddleware(None, quotum, lambda _: charge))).json()

        told = await ask("ana")
        assert (await ask("ana", 11))["status"] == 402
        assert (await ask("bo", 1501))["reason"] == "limit_exceeded"
        for malformed in ("", "x" * 256, "\ud800", "a\0"):
            assert (await ask(malformed))["reason"] == "invalid_entity"

    assert (told["status"], told["reason"], told["entity"]) == (429, "budget_exceeded", "ana")
    assert told["detail"] == "This would pass the budget of member_credits: 10 of 10 are used."
    assert told["upgrade_plan"] is None


def test_a_reason_of_a_later_release_is_still_a_denial():
    decision = Decision(pb.CheckAndConsumeRequest(), pb.CheckAndConsumeResponse(denial_reason=99))

    with pytest.raises(QuotaExceeded):
        decision.raise_if_denied()

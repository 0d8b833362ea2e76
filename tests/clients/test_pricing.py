"""Denials by pools and caps, and quantities as a model's reply has them."""

import json
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from quotum_client import AsyncClient, Decision, QuotaExceeded, QuotumError
from quotum_client._refusals import refusal_for
from quotum_client.interceptors import _trailers
from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.clients.observing import until_cached
from tests.clients.test_asgi import charging, get
from tests.support.api import at, items, when
from tests.support.examples import paste
from tests.support.pricing import price_list
from tests.support.releases import LAST_RELEASE_COMMIT, checked_out

OLD_PROGRAM = """
import asyncio, json, sys
import httpx, quotum_client
from quotum_client.asgi import QuotaMiddleware

async def main():
    assert not hasattr(quotum_client, "Hold")
    async with quotum_client.AsyncClient() as quotum:
        for tenant in sys.argv[1:]:
            app = QuotaMiddleware(None, quotum, lambda scope: (tenant, {"images": 2}))
            async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
                print(json.dumps((await client.get("http://app/")).json()))

asyncio.run(main())
"""


@pytest.fixture(autouse=True)
async def priced(deployment, api):
    await api.set_clock("2090-03-01T09:30")
    await deployment.apply(price_list())


@pytest.fixture
async def free(api):
    return await api.new_tenant()


async def test_a_denial_tells_the_cap_what_remains_and_when_to_retry(client, free):
    await client.consume(free, {"images": 1})

    decision = await client.check_and_consume(free, {"images": 1})
    with pytest.raises(QuotaExceeded, match="limit of daily_credits: 4 of 5") as caught:
        decision.raise_if_denied()

    assert caught.value.remaining == 1
    assert caught.value.resets_at == decision.retry_at == at("2090-03-02")


async def test_a_denial_offers_packs_to_the_caller_and_to_its_own_callers(client, free):
    decision = await client.check_and_consume(free, {"images": 2})
    with pytest.raises(QuotaExceeded) as caught:
        decision.raise_if_denied()
    answer = await get(charging(client, free, {"images": 2}))
    trailers = dict(_trailers(None, refusal_for(replace(caught.value, packs=("a", "b")))))

    assert decision.packs == caught.value.packs == ("credits_500",)
    assert (answer.json()["packs"], trailers["quota-packs"]) == (["credits_500"], "a,b")


async def test_entitlements_tell_the_overage_and_the_spend_cap(api, client):
    tenant = await api.new_tenant("pro")
    await api.SetSpendCap(tenant_id=tenant, amount_minor=300)
    await api.consume(tenant, minutes=112)

    for _ in range(2):
        overage = (await client.get_entitlements(tenant)).overage
        assert (overage.currency, overage.amount_minor, overage.cap_minor) == ("USD", 120, 300)


@pytest.mark.parametrize(
    ("plan", "first", "then", "dimension"),
    [
        (None, {"requests": 10}, {"requests": 1}, "requests_per_minute"),
        ("pro", {"images": 100}, {"small_tokens": 1}, "session_credits"),
    ],
)
async def test_retry_after_reaches_the_servers_instant(api, plan, first, then, dimension):
    tenant = await api.new_tenant(plan)
    await api.consume(tenant, **first)
    due = when((await api.consume(tenant, **then)).retry_at)

    async with AsyncClient(api.replica.grpc_address, api_key=api.key) as quotum:
        longest = (due - datetime.now(UTC)).total_seconds() + 1
        denied = await get(charging(quotum, tenant, then))
        shortest = (due - datetime.now(UTC)).total_seconds()

    told = denied.json()
    assert (denied.status_code, told["dimension"], told["remaining"]) == (429, dimension, 0)
    assert at(told["resets_at"]) == due
    assert shortest <= int(denied.headers["retry-after"]) <= longest


async def test_no_retry_is_promised_if_another_limit_would_still_deny(client, api):
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, minutes=500)

    decision = await client.check_and_consume(tenant, {"minutes": 1, "projects": 21})

    assert (decision.denied_dimension, decision.retry_at) == ("minutes", None)


@pytest.mark.parametrize(("quantity", "due"), [(5, at("2090-04-01")), (6, None)])
def test_with_a_server_that_sends_no_retry_at_the_window_tells(quantity, due):
    quota = pb.Quota(dimension="calls", used=5, limit=5, window_end=at("2090-04-01"))
    answer = pb.CheckAndConsumeResponse(denied_dimension="calls", quotas=[quota])

    assert Decision(pb.CheckAndConsumeRequest(items=items(calls=quantity)), answer).retry_at == due


async def test_the_last_releases_middleware_names_the_cap_or_pool(api, free, tmp_path):
    drained = await api.new_tenant()
    await api.RecordUsage(tenant_id=drained, idempotency_key="all", items=items(credits=150))
    (tmp_path / "old.py").write_text(OLD_PROGRAM)
    env = {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key}
    env |= checked_out(LAST_RELEASE_COMMIT, tmp_path)

    printed = await paste(f"python old.py {free} {drained}", tmp_path, env)

    assert [
        (told["status"], told["reason"], told["dimension"], told["upgrade_plan"])
        for told in map(json.loads, printed.splitlines())
    ] == [(402, "limit_exceeded", name, "pro") for name in ("daily_credits", "credits")]


async def test_an_action_ends_the_cached_usage_of_its_pool_and_caps(connect, free):
    client = connect(max_usage_age=60)
    await until_cached(lambda: client.get_entitlements(free))

    await client.consume(free, {"small_tokens": 1000})

    used = {q.dimension: q.exact_used for q in (await client.get_entitlements(free)).quotas}
    assert used["credits"] == used["daily_credits"] == "0.25"


async def test_a_zero_among_items_is_dropped_but_never_makes_a_refund_whole(client, api, free):
    used = await client.consume(free, {"small_tokens": 8, "large_tokens": 0})
    with pytest.raises(QuotumError, match="INVALID_ARGUMENT"):
        await client.refund(free, used.idempotency_key, {"small_tokens": 0})
    async with client.reserve(free, {"small_tokens": 8, "images": 0}) as held:
        held.use({"small_tokens": 0, "images": 0})

    assert await api.used(free, "small_tokens") == 8


async def test_a_fraction_points_to_rates(client, free):
    for call, quantity in ((client.consume, 0.25), (client.record_usage, Decimal("1.5"))):
        with pytest.raises(TypeError, match="give it a rate"):
            await call(free, {"credits": quantity})


@pytest.mark.parametrize("has_failed", [False, True])
async def test_the_excess_is_recorded_even_past_the_limit(client, api, free, has_failed):
    with pytest.raises(KeyError) if has_failed else nullcontext():
        async with client.reserve(free, {"images": 1}, record_excess=True) as held:
            held.use({"images": 3, "small_tokens": 1000})
            if has_failed:
                raise KeyError

    assert (await api.quota(free, "credits")).exact_used == "12.25"


@pytest.mark.parametrize("record_excess", [False, True])
async def test_an_excess_that_is_not_recorded_is_told(connect, api, free, record_excess):
    client = connect(api_key=(await api.new_key("consume")).key)

    with pytest.raises(ValueError, match="uncounted: 2 of 'images'"):
        async with client.reserve(free, {"images": 1}, record_excess=record_excess) as held:
            held.use({"images": 3})

    assert await api.used(free, "images") == 1

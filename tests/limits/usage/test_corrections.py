import asyncio

import pytest

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.support.api import fails, items
from tests.support.deployment import catalog_data
from tests.support.stripe_events import http_client


@pytest.fixture
async def acme(api):
    return await api.new_tenant(id="acme")


async def test_a_refund_has_one_effect_and_its_consumption_is_not_replayed_free(api, acme):
    await api.consume(acme, "job", api_calls=10)

    refunds = await asyncio.gather(*(api.refund(acme, "job", key) for key in "aab"))

    assert [each.quotas[0].used for each in refunds] == [0, 0, 0]
    assert sum(each.replayed for each in refunds) == 1
    assert [each.data["quantity"] for each in await api.events(acme, "quota.refunded")] == ["10"]
    with fails("FAILED_PRECONDITION", "CONSUMPTION_UNDONE"):
        await api.consume(acme, "job", api_calls=10)


async def test_a_refund_in_april_lowers_marchs_counter_and_not_aprils(api, acme):
    await api.set_clock("2027-03-20")
    await api.consume(acme, "march", api_calls=40)
    await api.set_clock("2027-04-02")
    await api.consume(acme, api_calls=7)

    await api.refund(acme, "march", api_calls=15)

    assert [each.used for each in (await api.ListUsage(tenant_id=acme)).windows] == [7, 25]


async def test_a_refund_above_what_is_left_or_of_no_consumption_changes_nothing(api, acme):
    await api.consume(acme, "job", api_calls=10, projects=2)
    await api.refund(acme, "job", "first", api_calls=4)
    await api.release(acme, "freed", projects=1)

    for excess in ({"api_calls": 7}, {"seats": 1}):
        with fails("FAILED_PRECONDITION", "REFUND_EXCEEDS_CONSUMPTION"):
            await api.refund(acme, "job", **excess)
    with fails("FAILED_PRECONDITION", "REFUND_EXCEEDS_USAGE"):
        await api.refund(acme, "job")
    for key in ("unknown", "freed", "first"):
        with fails("NOT_FOUND", "CONSUMPTION_NOT_FOUND"):
            await api.refund(acme, key)
    with fails("ALREADY_EXISTS"):
        await api.refund(acme, "job", "job")

    assert (await api.used(acme, "api_calls"), await api.used(acme, "projects")) == (6, 1)


async def test_a_refund_does_not_make_a_window_warn_twice(api, acme):
    await api.consume(acme, "job", api_calls=80)
    await api.refund(acme, "job", api_calls=5)

    levels = [(await api.consume(acme, api_calls=2)).quotas[0].level for _ in range(3)]

    assert levels == [pb.USAGE_LEVEL_OK, pb.USAGE_LEVEL_OK, pb.USAGE_LEVEL_WARNING]
    assert len(await api.events(acme, "quota.warning")) == 1


async def test_set_usage_passes_the_limit_is_audited_and_spares_a_concurrent_change(api, acme):
    await api.subscribe(acme, "pro")
    await api.consume(acme, seats=2)
    correction = {"tenant_id": acme, "dimension": "seats", "used": 12, "reason": "recount"}

    with fails("FAILED_PRECONDITION", "USAGE_CHANGED", "is 2"):
        await api.SetUsage(**correction, expected_used=0)
    for bad in ({"reason": " "}, {"used": -1}, {"dimension": "chairs"}):
        with fails("INVALID_ARGUMENT"):
            await api.SetUsage(**correction | bad)
    with fails("PERMISSION_DENIED"):
        await (await api.new_key("consume", "record", "provision")).SetUsage(**correction)
    await api.SetUsage(**correction, expected_used=2)

    assert (await api.SetUsage(**correction)).quota.used == 12
    [audit] = await api.events(acme, "quota.usage_set")
    assert (audit.reason, audit.data["quantity"], audit.data["used"]) == ("recount", "10", "12")
    assert not (await api.consume(acme, seats=1)).allowed


async def test_recorded_usage_passes_the_limit_under_its_own_scope_and_is_audited(api, acme):
    usage = {"tenant_id": acme, "idempotency_key": "log", "items": items(api_calls=140, tokens=1)}
    with fails("PERMISSION_DENIED"):
        await (await api.new_key("consume")).RecordUsage(**usage)
    recorder = await api.new_key("record")

    first, again = [await recorder.RecordUsage(**usage) for _ in range(2)]

    assert (first.quotas[0].used, first.quotas[0].remaining, again.replayed) == (140, 0, True)
    audits = await api.events(acme, "quota.recorded_past_limit")
    assert [each.data["dimension"] for each in audits] == ["api_calls", "tokens"]
    assert not (await api.consume(acme, api_calls=1)).allowed


async def would_deny_count(api):
    async with http_client(api.replica.http_url) as client:
        page = await client.get("/metrics")
    lines = [line for line in page.text.splitlines() if line.startswith("quotum_would_deny_total")]
    return sum(float(line.split()[-1]) for line in lines)


async def test_an_observed_dimension_is_allowed_and_counted_with_would_deny(deployment, api, acme):
    await api.consume(acme, api_calls=99)
    catalog = catalog_data()
    catalog["dimensions"]["api_calls"]["observe"] = True
    await deployment.apply(catalog)
    before = await would_deny_count(api)

    within = await api.consume(acme, api_calls=1)
    over, again = [await api.consume(acme, "over", api_calls=5) for _ in range(2)]

    assert (within.allowed, within.would_deny) == (True, False)
    for answer in (over, again):
        assert (answer.allowed, answer.would_deny, answer.quotas[0].used) == (True, True, 105)
        assert answer.would_deny_reason == pb.DENIAL_REASON_LIMIT_EXCEEDED
    assert await would_deny_count(api) == before + 1
    mixed = await api.consume(acme, api_calls=1, projects=4)
    assert (mixed.allowed, mixed.would_deny, mixed.denied_dimension) == (False, False, "projects")


async def test_one_tenant_can_be_observed_or_enforced_apart_from_the_rest(api, acme):
    await api.override(acme, "OBSERVE", "", observe=True)
    await api.override(acme, "OBSERVE", "seats", observe=False)

    assert (await api.consume(acme, tokens=1)).would_deny_reason == pb.DENIAL_REASON_NOT_IN_PLAN
    assert not (await api.consume(acme, seats=2)).allowed
    assert not (await api.consume(await api.new_tenant(), tokens=1)).allowed

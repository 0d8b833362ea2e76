import asyncio
import gc
from unittest.mock import patch

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from quotum.base.errors import Invalid
from tests.support.api import at, fails, items
from tests.support.waiting import eventually

GOOD = {"tenant_id": "acme", "idempotency_key": "bad", "items": items(api_calls=1)}

BAD = {
    "zero": ({"items": items(api_calls=0)}, "INVALID_QUANTITY"),
    "negative": ({"items": items(api_calls=-1)}, "INVALID_QUANTITY"),
    "negative hidden in a sum": (
        {"items": items(api_calls=5) + items(api_calls=-1)},
        "INVALID_QUANTITY",
    ),
    "sum past int64": ({"items": items(api_calls=2**62) * 2}, "QUANTITY_OVERFLOW"),
    "no items": ({"items": []}, "MISSING_FIELD"),
    "too many items": ({"items": items(api_calls=1) * 101}, "TOO_MANY_ITEMS"),
    "no key": ({"idempotency_key": ""}, "MISSING_FIELD"),
    "NUL in the key": ({"idempotency_key": "a\0b"}, "INVALID_FIELD"),
    "long key": ({"idempotency_key": "k" * 256}, "FIELD_TOO_LONG"),
    "no tenant": ({"tenant_id": ""}, "MISSING_FIELD"),
    "NUL in the tenant": ({"tenant_id": "a\0"}, "INVALID_FIELD"),
    "long tenant": ({"tenant_id": "t" * 100_000}, "FIELD_TOO_LONG"),
    "NUL in a dimension": ({"items": items(**{"a\0": 1})}, "INVALID_FIELD"),
    "unknown dimension": ({"items": items(api_calls=1, apicalls=1)}, "UNKNOWN_DIMENSION"),
    "unknown dimension after a denial": ({"items": items(emails=1, x=1)}, "UNKNOWN_DIMENSION"),
    "NUL in the reference": ({"reference": "\0"}, "INVALID_FIELD"),
    "long reference": ({"reference": "r" * 1001}, "FIELD_TOO_LONG"),
    "too late": ({"occurred_at": at("2026-12-11T11:59:59")}, "OCCURRED_AT_OUT_OF_RANGE"),
    "in the future": ({"occurred_at": at("2027-01-16")}, "OCCURRED_AT_OUT_OF_RANGE"),
    "in year one": ({"occurred_at": at("0001-01-01")}, "OCCURRED_AT_OUT_OF_RANGE"),
    "in milliseconds": ({"occurred_at": Timestamp(seconds=1_800_000_000_000)}, "INVALID_FIELD"),
}


@pytest.mark.parametrize(("change", "reason"), BAD.values(), ids=BAD)
async def test_a_bad_request_changes_nothing_and_harms_no_neighbour(api, change, reason):
    await api.new_tenant(id="acme")

    async def bad():
        with fails("INVALID_ARGUMENT", reason):
            await api.CheckAndConsume(**GOOD | change)

    good = [api.consume("acme", api_calls=1) for _ in range(10)]
    await asyncio.gather(*good[:5], bad(), *good[5:])

    assert await api.used("acme", "api_calls") == 10


async def test_an_unknown_tenant_is_not_found(api):
    with fails("NOT_FOUND", "TENANT_NOT_FOUND", "'nobody'"):
        await api.consume("nobody", api_calls=1)


async def test_the_longest_ids_and_keys_fit_in_any_script(api):
    def noise(length):
        return "".join(chr(0x20000 + n * 7919 % 40000) for n in range(length))

    tenant = await api.new_tenant(id=noise(128))

    assert (await api.consume(tenant, noise(255), api_calls=1)).allowed


async def test_an_unforeseen_database_error_fails_only_the_request_that_caused_it(api, owner):
    tenant = await api.new_tenant()
    await owner.execute("ALTER TABLE quotum.ledger ADD CHECK (quantity <> 13)")

    async def cursed():
        with fails("INTERNAL"):
            await api.consume(tenant, api_calls=13)

    good = [api.consume(tenant, api_calls=1) for _ in range(30)]
    await asyncio.gather(*good[:15], cursed(), *good[15:])

    assert await api.used(tenant, "api_calls") == 30


async def test_a_held_gate_delays_its_own_tenant_and_no_other(api, owner):
    stuck, other = await api.new_tenant(), await api.new_tenant()

    async with owner.transaction():
        await owner.execute("SELECT FROM quotum.tenants WHERE id = $1 FOR UPDATE", stuck)
        waiting = asyncio.ensure_future(api.consume(stuck, api_calls=1))
        for _ in range(20):
            assert (await api.consume(other, api_calls=1)).allowed
        assert (await api.consume(stuck, dry_run=True, api_calls=1)).allowed
        assert not waiting.done()

    assert (await waiting).allowed


async def test_a_full_server_refuses_at_once_and_recovers(deployment, owner):
    async with deployment.server(max_calls_in_flight=5) as api:
        tenant = await api.new_tenant()
        async with owner.transaction():
            await owner.execute("SELECT FROM quotum.tenants FOR UPDATE")
            calls = [asyncio.ensure_future(api.consume(tenant, api_calls=1)) for _ in range(8)]

            async def three_are_answered():
                return sum(call.done() for call in calls) == 3

            await eventually(three_are_answered)
            for call in [call for call in calls if call.done()]:
                with fails("UNAVAILABLE", "SERVER_FULL"):
                    call.result()
        await asyncio.wait(calls)

        assert await api.used(tenant, "api_calls") == 5


async def test_a_batch_that_the_queue_has_no_room_for_is_refused_whole(deployment):
    async with deployment.server(max_calls_in_flight=5) as api:
        tenant, decider = await api.new_tenant(), api.replica.backend.decider
        (lane,) = decider._lanes

        def batch(name, size):
            one = {"tenant_id": tenant, "items": items(api_calls=1)}
            requests = [{**one, "idempotency_key": f"{name}-{n}"} for n in range(size)]
            return api.BatchCheckAndConsume(requests=requests)

        with patch.object(lane.queue, "next_batch", return_value=[]):
            queued = asyncio.ensure_future(batch("queued", 8))
            await eventually(lambda: asyncio.sleep(0, len(lane) == 8))
            with fails("UNAVAILABLE", "SERVER_FULL"):
                await batch("refused", 3)
        await asyncio.gather(queued, batch("fitting", 2))

        assert await api.used(tenant, "api_calls") == 10


async def test_a_refused_batch_leaves_nothing_for_the_collector(api):
    def errors_held():
        return sum(type(each) is Invalid for each in gc.get_objects())

    gc.disable()
    try:
        before = errors_held()
        with fails("INVALID_ARGUMENT", "TOO_MANY_REQUESTS"):
            await api.BatchCheckAndConsume(requests=[{}] * 1001)
        assert errors_held() <= before
    finally:
        gc.enable()

import asyncio
from contextlib import nullcontext
from datetime import timedelta

import pytest

from quotum_client import AsyncClient, QuotaExceeded, _reservations
from tests.support.api import when
from tests.support.waiting import eventually

ALL = {"projects": 3}


@pytest.fixture
async def tenant(api):
    return await api.new_tenant()


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(_reservations, "EXTEND_EVERY_SECONDS", 0.02)


@pytest.mark.parametrize("has_failed", [False, True])
async def test_a_hold_keeps_others_out_and_always_gives_back(client, api, tenant, has_failed):
    with pytest.raises(KeyError) if has_failed else nullcontext():
        async with client.hold(tenant, ALL) as hold:
            assert hold.is_held
            with pytest.raises(QuotaExceeded):
                async with client.hold(tenant, {"projects": 1}):
                    pytest.fail("It ran.")
            if has_failed:
                raise KeyError

    assert (await api.used(tenant, "projects"), hold.is_held) == (0, False)


async def test_a_hold_that_nobody_extends_is_free_within_a_minute(client, api, tenant, caplog):
    async with client.hold(tenant, ALL):
        await api.set_clock("2027-01-15T12:01:00")
        assert (await api.consume(tenant, **ALL)).allowed

    assert await api.used(tenant, "projects") == 3
    assert "hold" not in caplog.text


@pytest.mark.usefixtures("eager")
async def test_a_hold_extends_itself(client, api, tenant):
    async def is_extended():
        denial = await api.consume(tenant, projects=1)
        return when(denial.retry_at) == first_end + timedelta(seconds=40)

    async with client.hold(tenant, ALL) as hold:
        first_end = when(hold.decision.response.reserved_until)
        await api.set_clock("2027-01-15T12:00:40")
        await eventually(is_extended)


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("has_lapsed", [True, False], ids=["lapsed", "30 days old"])
async def test_a_reservation_that_cannot_be_extended_is_replaced(client, api, tenant, has_lapsed):
    async def is_replaced():
        return hold._reservation_id not in ("", first)

    async with client.hold(tenant, ALL) as hold:
        first = hold.decision.reservation_id
        if not has_lapsed:
            await api.ExtendReservation(
                tenant_id=tenant, reservation_id=first, reserve_for=timedelta(days=30)
            )
        await api.set_clock("2027-02-14T11:59:30")
        await eventually(is_replaced)
        assert await api.used(tenant, "projects") == 3

    assert await api.used(tenant, "projects") == 0


@pytest.mark.usefixtures("eager")
async def test_a_hold_that_lost_its_room_says_so_and_takes_it_back(client, api, tenant):
    async def is_held():
        return hold.is_held

    async def is_lost():
        return not hold.is_held

    async with client.hold(tenant, ALL) as hold:
        await api.override(tenant, "LIMIT", "projects", limit=0)
        await api.set_clock("2027-01-15T12:05:00")
        await eventually(is_lost)
        await api.override(tenant, "LIMIT", "projects", limit=3)
        await eventually(is_held)

    assert await api.used(tenant, "projects") == 0


async def test_a_cancelled_hold_gives_back(api, tenant):
    async def work():
        async with (
            AsyncClient(api.replica.grpc_address, api_key=api.key) as client,
            asyncio.timeout(None) as limit,
            client.hold(tenant, ALL),
        ):
            limit.reschedule(0)
            await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        await work()

    assert await api.used(tenant, "projects") == 0

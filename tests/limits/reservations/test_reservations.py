import asyncio
from datetime import timedelta

import pytest

from tests.support.api import at, fails, items, when
from tests.support.deployment import START


@pytest.fixture
async def acme(api):
    return await api.new_tenant(id="acme")


async def extend(api, reserved, **length):
    extended = await api.ExtendReservation(
        tenant_id="acme", reservation_id=reserved.reservation_id, reserve_for=timedelta(**length)
    )
    return when(extended.reserved_until)


async def test_a_reservation_blocks_others_until_it_is_settled_for_less(api, other_api, acme):
    reserved = await api.reserve(acme, "job", api_calls=60)
    assert (reserved.quotas[0].used, reserved.quotas[0].reserved) == (60, 60)
    assert not (await api.consume(acme, api_calls=50)).allowed

    settled = await asyncio.gather(
        *(each.settle(acme, reserved, api_calls=30) for each in [api, other_api] * 5)
    )

    assert sorted(each.replayed for each in settled) == [False] + [True] * 9
    assert (await api.consume(acme, api_calls=50)).quotas[0].used == 80
    assert (await api.reserve(acme, "job", api_calls=60)).reservation_id == reserved.reservation_id
    with fails("FAILED_PRECONDITION", "RESERVATION_SETTLED"):
        await api.settle(acme, reserved, api_calls=10)


@pytest.mark.parametrize("first_look", ["entitlements", "usage", "dry_run", "consume"])
async def test_a_reservation_lapses_by_the_clock_whoever_looks_first(api, acme, first_look):
    reserved = await api.reserve(acme, "job", api_calls=100)
    await api.set_clock(START + timedelta(seconds=59.999))
    assert await api.used(acme, "api_calls") == 100
    await api.set_clock(START + timedelta(seconds=60))

    match first_look:
        case "entitlements":
            assert await api.used(acme, "api_calls") == 0
        case "usage":
            assert not any(each.used for each in (await api.ListUsage(tenant_id=acme)).windows)
        case _:
            assert (await api.consume(acme, dry_run=first_look == "dry_run", api_calls=100)).allowed

    with fails("FAILED_PRECONDITION", "RESERVATION_LAPSED"):
        await api.settle(acme, reserved, api_calls=1)
    with fails("FAILED_PRECONDITION", "CONSUMPTION_UNDONE"):
        await api.reserve(acme, "job", api_calls=100)


async def test_a_reservation_belongs_to_its_window_and_can_be_extended_but_not_for_ever(api, acme):
    await api.set_clock("2027-01-31T23:59:30")
    reserved = await api.reserve(acme, api_calls=60)
    assert await extend(api, reserved, hours=1) == at("2027-02-01T00:59:30")
    assert await extend(api, reserved, seconds=1) == at("2027-02-01T00:59:30")
    await api.set_clock("2027-02-01T00:30")
    with fails("INVALID_ARGUMENT", "RESERVATION_TOO_LONG"):
        await extend(api, reserved, days=30)

    settled = await api.settle(acme, reserved, api_calls=45)

    assert (settled.quotas[0].used, when(settled.quotas[0].window_start).month) == (45, 1)
    assert await api.used(acme, "api_calls") == 0


async def test_levels_are_announced_when_a_reservation_is_settled_and_not_before(api, acme):
    for used in (5, 80):
        reserved = await api.reserve(acme, api_calls=95)
        assert await api.events(acme, "quota.warning", "quota.exhausted") == []
        await api.settle(acme, reserved, api_calls=used)

    [warning] = await api.events(acme, "quota.warning", "quota.exhausted")
    assert (warning.type, warning.data["used"]) == ("quota.warning", "85")


async def test_a_bad_settlement_or_reservation_changes_nothing(api, acme):
    reserved = await api.reserve(acme, "job", api_calls=10, projects=2)

    for excess in ({"api_calls": 11}, {"api_calls": 1, "seats": 1}):
        with fails("FAILED_PRECONDITION", "SETTLEMENT_EXCEEDS_RESERVATION"):
            await api.settle(acme, reserved, **excess)
    with fails("INVALID_ARGUMENT", "INVALID_QUANTITY"):
        await api.settle(acme, reserved, api_calls=-1)
    with fails("NOT_FOUND", "RESERVATION_NOT_FOUND"):
        await api.settle(await api.new_tenant(), reserved)
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await api.settle("nobody", reserved)
    with fails("FAILED_PRECONDITION", "RELEASE_EXCEEDS_USAGE"):
        await api.release(acme, projects=1)
    with fails("FAILED_PRECONDITION", "RESERVATION_OPEN"):
        await api.refund(acme, "job")
    with fails("FAILED_PRECONDITION", "USAGE_BELOW_RESERVED"):
        await api.SetUsage(tenant_id=acme, dimension="projects", used=1, reason="recount")
    with fails("ALREADY_EXISTS"):
        await api.consume(acme, "job", api_calls=10, projects=2)
    for seconds in (0, -1, 31 * 86400):
        with fails("INVALID_ARGUMENT", saying="reserve_for"):
            await api.reserve(acme, seconds=seconds, api_calls=1)
    with fails("INVALID_ARGUMENT", saying="not both"):
        await api.CheckAndConsume(
            tenant_id=acme,
            idempotency_key="late",
            items=items(api_calls=1),
            occurred_at=START,
            reserve_for=timedelta(seconds=1),
        )

    settled = await api.settle(acme, reserved, api_calls=0, projects=2)
    assert [(each.used, each.reserved) for each in settled.quotas] == [(0, 0), (2, 0)]


async def test_a_tenant_has_a_bounded_number_of_open_reservations(api, owner, acme):
    await owner.execute("INSERT INTO quotum.reservation_counts VALUES ('acme', 9999)")
    last = await api.reserve(acme, api_calls=1)

    with fails("INVALID_ARGUMENT", "TOO_MANY_RESERVATIONS"):
        await api.reserve(acme, api_calls=1)
    await api.settle(acme, last)
    assert (await api.reserve(acme, api_calls=1)).allowed

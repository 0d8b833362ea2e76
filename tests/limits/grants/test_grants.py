import asyncio

import asyncpg
import pytest

from quotum.base.errors import Refused
from quotum.limits.grants import grants
from quotum_client.v1 import adjustments_pb2 as pb
from tests.support.api import at, fails, when
from tests.support.deployment import catalog_data


@pytest.fixture
async def acme(api):
    return await api.new_tenant(id="acme")


async def balances(api):
    return [grant.remaining for grant in (await api.ListGrants(tenant_id="acme")).grants]


async def test_the_allowance_is_spent_first_and_the_grant_carries_over(api, acme):
    await api.grant(acme, "api_calls", 25)

    assert (await api.consume(acme, api_calls=108)).quotas[0].remaining == 17
    await api.set_clock("2027-02-01")
    assert await api.remaining(acme, "api_calls") == 117


async def test_what_a_grant_paid_for_is_not_charged_to_the_next_plan(api, acme):
    await api.grant(acme, "api_calls", 25)
    await api.consume(acme, api_calls=108)

    await api.subscribe(acme, "pro")

    assert await api.remaining(acme, "api_calls") == 917


async def test_callers_on_two_servers_spend_a_grant_exactly(api, other_api, acme):
    await api.consume(acme, api_calls=95)
    await api.grant(acme, "api_calls", 10)

    answers = await asyncio.gather(*(a.consume(acme, api_calls=1) for a in [api, other_api] * 20))

    assert sum(answer.allowed for answer in answers) == 15
    assert (await api.ListGrants(tenant_id=acme)).grants[0].status == pb.GRANT_STATUS_SPENT


async def test_the_grant_that_expires_soonest_goes_first_and_comes_back_last(api, acme):
    await api.grant(acme, "api_calls", 10)
    await api.grant(acme, "api_calls", 10, "2027-06-01")
    await api.grant(acme, "api_calls", 10, "2027-03-01")

    await api.consume(acme, "job", api_calls=115)
    assert await balances(api) == [10, 5, 0]
    await api.refund(acme, "job", api_calls=8)
    assert await balances(api) == [10, 10, 3]
    await api.refund(acme, "job", api_calls=8)
    assert (await balances(api), await api.remaining(acme, "api_calls")) == ([10, 10, 10], 31)


async def test_a_lapsed_hold_of_last_month_gives_its_grant_back_to_this_one(api, acme):
    await api.grant(acme, "api_calls", 25)
    await api.reserve(acme, seconds=20 * 86400, api_calls=125)
    await api.set_clock("2027-02-01")
    assert (await api.consume(acme, api_calls=1)).quotas[0].remaining == 99

    await api.set_clock("2027-02-05")

    assert (await api.consume(acme, api_calls=1)).quotas[0].remaining == 123


async def test_a_grant_is_usable_over_a_lowered_limit_and_outside_the_plan(api, acme):
    await api.SetUsage(tenant_id=acme, dimension="api_calls", used=500, reason="recount")
    for dimension in ("api_calls", "tokens"):
        await api.grant(acme, dimension, 25)

    assert (await api.consume(acme, api_calls=25, tokens=25)).allowed
    assert not (await api.consume(acme, api_calls=1)).allowed


async def test_a_stock_grant_raises_the_limit_until_it_expires_or_is_revoked(api, acme):
    await api.grant(acme, "projects", 2, "2027-02-01")
    lasting = await api.grant(acme, "projects", 4)
    assert (await api.consume(acme, projects=1)).quotas[0].limit == 9
    assert when((await api.GetEntitlements(tenant_id=acme)).valid_until) == at("2027-02-01")

    await api.set_clock("2027-02-01")
    assert (await api.consume(acme, projects=1)).quotas[0].limit == 7
    for _ in range(2):
        await api.RevokeGrant(tenant_id=acme, grant_id=lasting.id, reason="charged back")

    assert not (await api.consume(acme, projects=2)).allowed
    assert len(await api.events(acme, "grant.revoked")) == 1


async def test_a_bad_or_repeated_grant_adds_nothing(deployment, api, acme):
    first, again = [await api.grant(acme, "seats", 5, idempotency_key="k") for _ in range(2)]

    for arguments in (("seats", 0), ("chairs", 1), ("seats", 1, "2027-01-15T12:00")):
        with fails("INVALID_ARGUMENT"):
            await api.grant(acme, *arguments)
    with fails("INVALID_ARGUMENT", saying="reason"):
        await api.grant(acme, "seats", 1, reason="")
    with fails("ALREADY_EXISTS"):
        await api.grant(acme, "seats", 6, idempotency_key="k")
    with fails("NOT_FOUND", "GRANT_NOT_FOUND"):
        await api.RevokeGrant(tenant_id=await api.new_tenant(), grant_id=first.id, reason="x")
    catalog = catalog_data()
    catalog["dimensions"]["seats"] = {"kind": "flow", "window": "day"}
    with pytest.raises(Refused, match="active grants"):
        await deployment.apply(catalog)

    assert (first, await balances(api)) == (again, [5])


async def test_grants_too_large_to_add_up_do_not_overflow(api, acme):
    for dimension in ("api_calls", "seats") * 2:
        await api.grant(acme, dimension, 2**63 - 1)

    answer = await api.consume(acme, api_calls=2**63 - 1, seats=2**63 - 1)

    assert (answer.allowed, [quota.limit for quota in answer.quotas]) == (True, [2**63 - 1] * 2)
    assert [quota.remaining for quota in answer.quotas] == [0, 0]
    assert not (await api.consume(acme, seats=1)).allowed
    assert not (await api.consume(acme, api_calls=1)).allowed


async def test_the_barrier_lets_nobody_spend_or_invent_a_grant_by_hand(api, owner, runtime, acme):
    await api.grant(acme, "api_calls", 25)
    await api.consume(acme, api_calls=108)

    for change in ("used = 109", "granted = 9", "used = 200, granted = 100"):
        with pytest.raises(asyncpg.PostgresError) as caught:
            await owner.execute(f"UPDATE quotum.counters SET {change}")
        assert caught.value.sqlstate == "QT001"
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await runtime.execute("UPDATE quotum.grants SET remaining = quantity")


async def test_what_a_grant_paid_while_a_reservation_had_the_allowance_is_restored(api, acme):
    await api.grant(acme, "api_calls", 50)
    reserved = await api.reserve(acme, api_calls=100)
    await api.consume(acme, api_calls=10)

    await api.settle(acme, reserved, api_calls=10)

    assert (await balances(api), await api.remaining(acme, "api_calls")) == ([50], 130)


async def test_racing_refunds_restore_a_grant_once(api, other_api, acme):
    await api.grant(acme, "api_calls", 25)
    await api.consume(acme, "job", api_calls=110)
    await api.consume(acme, api_calls=15)

    await asyncio.gather(*(each.refund(acme, "job") for each in [api, other_api] * 5))

    assert (await balances(api), await api.used(acme, "api_calls")) == ([10], 15)


async def test_active_grants_are_bounded_and_revoking_needs_a_reason(api, acme, monkeypatch):
    monkeypatch.setattr(grants, "MAX_ACTIVE", 1)
    first = await api.grant(acme, "seats", 1)

    with fails("INVALID_ARGUMENT", saying="reason"):
        await api.RevokeGrant(tenant_id=acme, grant_id=first.id)
    with fails("INVALID_ARGUMENT", "TOO_MANY_GRANTS"):
        await api.grant(acme, "seats", 2)
    await api.RevokeGrant(tenant_id=acme, grant_id=first.id, reason="too small")
    await api.grant(acme, "seats", 2)

    assert await api.remaining(acme, "seats") == 3

import asyncio
import os
import sys
from contextlib import suppress
from datetime import UTC, timedelta

import pytest

from quotum_client import AsyncClient, Unavailable, _leases
from tests.support.waiting import within

ONE = {"api_calls": 1}
LIMIT = 100_000


@pytest.fixture
async def tenant(api, tenant):
    await api.override(tenant, "LIMIT", "api_calls", limit=LIMIT)
    return tenant


@pytest.fixture
def client(connect):
    return connect(lease={"api_calls", "emails"})


async def until_leased(client, tenant, items=ONE):
    """The first leased decision, and how many calls were allowed in all."""
    calls = 1
    while not (decision := await client.consume(tenant, items)).leased:
        calls += 1
    return decision, calls


async def test_a_busy_tenant_is_decided_here_and_closing_reports_it_all(api, client, tenant):
    decision, calls = await until_leased(client, tenant)
    await client.close()

    (quota,) = decision.quotas
    assert (quota.estimated, quota.limit, decision.idempotency_key) == (True, LIMIT, "")
    assert quota.used == LIMIT - quota.remaining <= calls
    assert (decision.response.leased, decision.retry_at, decision.replayed) == (True, None, False)
    quota = await api.quota(tenant, "api_calls")
    assert (quota.used, quota.reserved) == (calls, 0)


async def test_a_tenant_that_is_seen_rarely_gets_no_lease(client, tenant, owner):
    for _ in range(_leases.BUSY_CALLS - 1):
        assert not (await client.consume(tenant, ONE)).leased
    await client.close()

    assert await owner.fetchval("SELECT count(*) FROM quotum.reservations") == 0


async def test_a_call_that_needs_a_record_of_its_own_goes_to_the_server(api, client, tenant):
    now = (await api.GetEntitlements(tenant_id=tenant)).as_of.ToDatetime(UTC)
    for options in (
        {"idempotency_key": "mine"},
        {"reference": "order 1"},
        {"dry_run": True},
        {"reserve_for": 60},
        {"occurred_at": now},
    ):
        await until_leased(client, tenant)
        decision = await client.check_and_consume(tenant, ONE, **options)
        assert (decision.allowed, decision.leased) == (True, False)
    assert not (await client.consume(tenant, {**ONE, "projects": 1})).leased


async def test_several_items_are_leased_together_or_not_at_all(api, client, tenant):
    await api.override(tenant, "LIMIT", "emails", limit=LIMIT)
    _, calls = await until_leased(client, tenant, {"api_calls": 1, "emails": 2})

    assert not await client.check_and_consume(tenant, {"api_calls": 1, "emails": LIMIT})
    await client.close()

    assert (await api.used(tenant, "api_calls"), await api.used(tenant, "emails")) == (
        calls,
        2 * calls,
    )


async def test_an_idle_block_is_given_back(api, client, tenant):
    _, calls = await until_leased(client, tenant)

    async def is_given_back():
        return await api.used(tenant, "api_calls") == calls

    await within(2, is_given_back)


async def test_a_lowered_limit_stops_the_lease(api, client, tenant):
    await until_leased(client, tenant)
    await api.override(tenant, "LIMIT", "api_calls", limit=1)

    async def is_denied():
        return not await client.check_and_consume(tenant, ONE)

    await within(1, is_denied)


async def test_a_holders_own_block_does_not_deny_its_large_call(client, tenant):
    _, calls = await until_leased(client, tenant)

    assert await client.check_and_consume(tenant, {"api_calls": LIMIT - calls})


async def test_what_was_denied_does_not_fail_open_when_it_is_asked_again(
    api, proxy, tenant, monkeypatch
):
    options = {"api_key": api.key, "lease": ONE, "fail_open": ONE}
    async with AsyncClient(proxy.address, **options) as client:
        await until_leased(client, tenant)
        give_back = client._renewer.give_back

        async def give_back_and_lose_quotum(*arguments):
            await give_back(*arguments)
            proxy.go_away()
            return True

        monkeypatch.setattr(client._renewer, "give_back", give_back_and_lose_quotum)

        assert not await client.check_and_consume(tenant, {"api_calls": 2 * LIMIT}, timeout=3)


async def test_a_program_that_cancels_every_task_still_reports_and_closes(api, tenant):
    async with AsyncClient(api.replica.grpc_address, api_key=api.key, lease=ONE) as client:
        _, calls = await until_leased(client, tenant)
        client._renewer._running._task.cancel()

    assert await api.used(tenant, "api_calls") == calls


async def test_racing_holders_reach_the_limit_to_the_last_unit(api, connect, tenant):
    await api.override(tenant, "LIMIT", "api_calls", limit=6000)
    clients, leased = [connect(lease={"api_calls"}) for _ in range(3)], []

    async def race(client):
        while True:
            if decision := await client.check_and_consume(tenant, ONE):
                leased.append(decision.leased)
            elif not decision.quotas[0].reserved:
                return
            else:
                assert decision.retry_at
                await asyncio.sleep(0.05)

    await asyncio.gather(*map(race, clients * 8))

    assert len(leased) == await api.used(tenant, "api_calls") == 6000
    assert (any(leased), leased[-1]) == (True, False)
    assert len(await api.events(tenant, "quota.warning", "quota.exhausted")) == 2


async def test_with_quotum_away_a_holder_spends_its_block_and_reports_later(
    api, connect, proxy, tenant
):
    client, target = connect(proxy.address, lease={"api_calls"}), proxy.target
    _, calls = await until_leased(client, tenant)
    proxy.go_away()

    spent_alone = 0
    with suppress(Unavailable):
        while (await client.consume(tenant, ONE, timeout=0.2)).leased:
            spent_alone += 1
    assert 0 < spent_alone <= (await api.quota(tenant, "api_calls")).reserved
    proxy.target = target
    await client.close()

    assert await api.used(tenant, "api_calls") == calls + spent_alone


async def test_a_holder_stops_at_the_end_of_its_term(api, connect, proxy, tenant):
    client = connect(proxy.address, lease={"api_calls"}, timeout=1)
    end = (await api.quota(tenant, "api_calls")).window_end.ToDatetime(UTC)
    await api.set_clock(end - timedelta(seconds=0.6))
    await until_leased(client, tenant)
    proxy.go_away()

    await asyncio.sleep(0.6)

    with pytest.raises(Unavailable):
        await client.consume(tenant, ONE, timeout=0.1)


async def test_a_tight_loop_lets_the_event_loop_turn(api, tenant):
    await api.override(tenant, "LIMIT", "api_calls", unlimited=True)
    async with AsyncClient(
        api.replica.grpc_address, api_key=api.key, lease={"api_calls"}
    ) as client:
        in_a_row = 0
        while in_a_row < 2000:
            in_a_row = (in_a_row + 1) * (await client.consume(tenant, ONE)).leased
        other = asyncio.create_task(asyncio.sleep(0))
        for _ in range(500):
            await client.consume(tenant, ONE)

        assert other.done()


_FORKING = """
import multiprocessing, os, sys
from quotum_client import Client

def work():
    client, calls = Client(lease={"api_calls"}), 1
    while not client.consume(sys.argv[1], {"api_calls": 1}).leased:
        calls += 1
    if os.fork() == 0:
        os._exit(len(client._renewer.leases))
    assert os.wait()[1] == 0
    print(calls, flush=True)

worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join()
work()
"""


async def test_a_forked_child_has_no_block_and_an_exiting_program_reports(api, tenant):
    joined = {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key}
    env = os.environ | joined
    del env["GRPC_ENABLE_FORK_SUPPORT"]  # As users run it.
    program = await asyncio.create_subprocess_exec(
        sys.executable, "-c", _FORKING, tenant, env=env, stdout=-1
    )

    in_worker, in_main = map(int, (await program.communicate())[0].split())

    quota = await api.quota(tenant, "api_calls")
    assert (quota.used, quota.reserved) == (in_worker + in_main, 0)

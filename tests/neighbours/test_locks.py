"""A lock on one tenant's rows holds up that tenant alone."""

import asyncio
from datetime import timedelta

import pytest

from quotum.base.caller import Caller
from quotum.base.db.connections import POOL_SIZE
from quotum.base.db.transactions import WRITERS_OF_A_TENANT
from quotum.base.errors import Unavailable
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from quotum.limits.guards import managing
from tests.limits.decisions.test_isolation import locked, until_waiting
from tests.support import stripe_events as stripe
from tests.support.api import fails
from tests.support.deployment import START, catalog_data
from tests.support.guards import insert, install
from tests.support.noise import gated_calls, started, uses
from tests.support.waiting import eventually

GATE = "SELECT FROM quotum.tenants WHERE id = 'noisy' FOR UPDATE"
WAITERS = """
    SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE NOT granted AND datname = current_database()
"""


@pytest.fixture
async def api(warm_api):
    api = await warm_api(stripe_webhook_secrets=stripe.SECRET)
    for name in ("noisy", "quiet"):
        await api.new_tenant(id=name, stripe_customer_id=f"cus_{name}")
    return api


async def test_a_locked_tenants_calls_of_every_kind_take_only_its_share_of_the_pool(
    deployment, api, owner
):
    await api.reserve("noisy", api_calls=1)
    await api.set_clock(START + timedelta(minutes=1))
    kinds = gated_calls(api, "noisy", "cus_noisy").values()

    async with locked(deployment, GATE):
        waiting = started(call() for call in kinds for _ in range(POOL_SIZE + 1))
        await until_waiting(owner, WRITERS_OF_A_TENANT)

        for call in gated_calls(api, "quiet", "cus_quiet").values():
            await call()
        assert (await api.consume("quiet", api_calls=1)).allowed
        assert await api.used("noisy", "api_calls") == 0
        assert not any(each.done() for each in waiting)

        async def only_its_share_waits():
            return await owner.fetchval(WAITERS) == WRITERS_OF_A_TENANT

        await eventually(only_its_share_waits)

    await asyncio.gather(*waiting)
    assert await api.plan("noisy") == await api.plan("quiet") == "pro"


@pytest.mark.parametrize("table", ["tenants", "counters", "grants", "reservations", "decisions"])
async def test_a_row_locked_by_hand_holds_up_nobody_else_in_the_batch(deployment, api, table):
    await api.grant("noisy", "api_calls", 50)
    reserved = await api.reserve("noisy", api_calls=110)
    column = "id" if table == "tenants" else "tenant_id"

    async with locked(
        deployment, f"SELECT FROM quotum.{table} WHERE {column} = 'noisy' FOR UPDATE"
    ):
        settling = asyncio.ensure_future(api.settle("noisy", reserved, api_calls=5))
        for _ in range(3):
            both = uses("noisy", 10, api_calls=1) + uses("quiet", 10, api_calls=1)
            results = (await api.BatchCheckAndConsume(requests=both)).results
            assert [each.response.allowed for each in results[10:]] == [True] * 10
            assert {each.error.reason for each in results[:10]} <= {"LOCK_TIMEOUT", ""}
        assert not settling.done()

    await settling
    assert await api.used("quiet", "api_calls") == 30


async def test_a_locked_tenants_requests_keep_their_order(deployment, api):
    (lane,) = api.replica.backend.decider._lanes
    calls = []

    async with locked(deployment, GATE):
        for _ in range(8):
            calls.append(asyncio.ensure_future(api.consume("noisy", api_calls=1)))
            await eventually(lambda: asyncio.sleep(0, len(lane) == len(calls)))

    assert [each.quotas[0].used for each in await asyncio.gather(*calls)] == [*range(1, 9)]


async def test_a_locked_tenants_calls_do_not_fill_the_server(deployment, api):
    async with deployment.server(max_calls_in_flight=64) as small, locked(deployment, GATE):
        calls = started(small.consume("noisy", api_calls=1) for _ in range(64))
        refused, _ = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)

        with fails("UNAVAILABLE", "SERVER_FULL"):
            refused.pop().result()
        assert (await small.consume("quiet", api_calls=1)).allowed
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)


@pytest.fixture
async def guarded(api, owner):
    await owner.execute("CREATE TABLE projects (tenant text); CREATE TABLE seats (tenant text)")
    await install(owner, "projects")


async def test_an_unchanged_catalog_is_applied_beside_an_open_guarded_insert(deployment, guarded):
    async with locked(deployment, insert("noisy")):
        assert await deployment.apply(catalog_data()) == []


@pytest.mark.parametrize("work", ["apply", "install", "recount", "migrate"])
async def test_what_needs_every_gate_queues_nobody_while_it_waits(
    deployment, api, guarded, owner, superuser, work
):
    changed = catalog_data()
    changed["plans"]["free"]["name"] = "Basic"
    await install(owner, "seats", dimension="seats")
    start = {
        "apply": lambda: deployment.apply(changed),
        "install": lambda: install(owner, "seats", dimension="seats"),
        "recount": lambda: managing.repair(owner, "seats"),
        "migrate": lambda: migrate(
            deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT
        ),
    }[work]
    is_pausing = """
        SELECT true FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event = 'PgSleep'
    """

    async with locked(deployment, insert("noisy")):
        working = asyncio.ensure_future(start())
        await eventually(lambda: superuser.fetchval(is_pausing))
        assert await superuser.fetchval(WAITERS) == 0
        assert (await api.consume("quiet", api_calls=1)).allowed

    await working


async def test_taking_every_gate_gives_up_after_the_lock_timeout(deployment, guarded):
    async with locked(deployment, insert("noisy")), deployment.database() as database:
        with pytest.raises(Unavailable, match="held a lock"):
            await take_every_gate_briefly(database)


async def take_every_gate_briefly(database):
    async with database.writing(Caller("test")) as tx:
        await tx.wait_for_locks_at_most(0.01)
        await tx.execute("SELECT quotum.take_every_gate()")

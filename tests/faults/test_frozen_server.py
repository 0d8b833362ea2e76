import asyncio
from contextlib import ExitStack

import pytest

from quotum.base.db.connections import APPLICATION_NAME, connect
from quotum.base.db.transactions import IDLE_TIMEOUT_SECONDS, LOCK_TIMEOUT_SECONDS
from quotum.base.db.watchdog import CHECK_EVERY_SECONDS
from tests.faults.load import under_load, unlimited_tenants
from tests.faults.locks import gate_is_held, plan_change_held
from tests.support.api import fails
from tests.support.patience import PATIENT_BUT_ENDING_IDLERS
from tests.support.processes import frozen, serving
from tests.support.waiting import within

PROMISED_SECONDS = 5


@pytest.fixture
async def strict(shared):
    """A server whose sessions, and those of others, may idle only as long as in production."""
    async with serving(shared.env, shared.admin_key, PATIENT_BUT_ENDING_IDLERS) as server:
        yield server


async def assert_only_its_tenant_waits(deployment, api, tenant, bystander):
    """Returns the call that waits."""
    held_up = asyncio.create_task(api.consume(tenant, api_calls=1))

    for _ in range(5):
        assert (await api.consume(bystander, api_calls=1)).allowed
    assert await gate_is_held(deployment, tenant)
    assert not held_up.done()
    return held_up


async def assert_not_for_long(held_up, api, bystander):
    async def is_answered():
        # Through the same server and the same disk, so that their slowness is not counted.
        await api.consume(bystander, api_calls=1)
        return held_up.done()

    await within(PROMISED_SECONDS, is_answered)
    assert held_up.result().allowed


def test_a_frozen_server_loses_its_gates_before_those_who_wait_give_up():
    assert IDLE_TIMEOUT_SECONDS + CHECK_EVERY_SECONDS < LOCK_TIMEOUT_SECONDS < PROMISED_SECONDS


async def test_a_server_frozen_under_load_holds_up_nobody_and_can_thaw(shared, victim, survivor):
    """Neither server ends an idle session before these calls' deadline, so a held gate shows."""
    tenants = await unlimited_tenants(survivor)

    async with under_load(tenants, victim.api, survivor) as load:
        for _ in range(3):
            with frozen(victim.pid):
                answers = await asyncio.gather(
                    *(survivor.consume(tenant, projects=1) for tenant in tenants)
                )
                assert all(answer.allowed for answer in answers)
            await load.advances()

    await load.retry_unknown(survivor)
    await load.assert_counted_once(shared)


async def test_a_server_frozen_with_a_gate_loses_it_within_five_seconds(shared, strict, survivor):
    tenant, bystander = await survivor.new_tenant(), await survivor.new_tenant("enterprise")
    held = await survivor.subscribe(tenant, "pro")

    with ExitStack() as freeze:
        async with plan_change_held(shared, strict.api, tenant, held) as change:
            freeze.enter_context(frozen(strict.pid))
            held_up = await assert_only_its_tenant_waits(shared, survivor, tenant, bystander)
        await assert_not_for_long(held_up, survivor, bystander)

    with fails("UNAVAILABLE"):
        await change
    assert await strict.api.plan(tenant) == "pro"
    assert (await strict.api.consume(tenant, api_calls=1)).quotas[0].used == 2


async def test_a_session_frozen_inside_a_statement_loses_its_gate_too(shared, strict, survivor):
    tenant, bystander = await survivor.new_tenant(), await survivor.new_tenant("enterprise")
    session = await connect(shared.runtime_url)
    try:
        # Under another name it is left alone, however long the first half takes.
        await session.execute("SET application_name = 'not yet'; BEGIN")
        await session.execute("UPDATE quotum.tenants SET id = id WHERE id = $1", tenant)
        held_up = await assert_only_its_tenant_waits(shared, strict.api, tenant, bystander)

        await session.execute(f"SET application_name = '{APPLICATION_NAME}'")
        # Sends Parse and no Sync, so Postgres waits for the rest and does not count it as idle.
        await session.prepare("SELECT 1")
        await assert_not_for_long(held_up, strict.api, bystander)
    finally:
        session.terminate()

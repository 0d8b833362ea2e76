import asyncio
from datetime import timedelta

import pytest

from quotum.admin.audit import auditing, site
from quotum.admin.audit.model import MAX_EVIDENCE, Status
from quotum.base.schema.scripts import ROUTINES
from tests.admin.audit.rehearsing import CHECKS
from tests.base.sweeps.scenes import seed_overdue
from tests.support.api import items
from tests.support.deployment import START
from tests.support.usage import SUM_USAGE

COUNTER_CHECKS = ("enforcement.counters", "enforcement.credit")


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(site, "TENANTS_AT_ONCE", 25)


async def test_a_counter_changed_by_hand_is_found_and_the_sql_given_mends_it(api, rehearsal):
    tenant = await api.new_tenant(id="o'brien")
    await api.consume(tenant, api_calls=40, projects=2)
    await api.reserve(tenant, api_calls=5)
    for breakage, words in [
        ("used = 7 WHERE dimension = 'api_calls'", "the counter is 7, and the ledger has 45"),
        (
            "used = 3 WHERE dimension = 'projects'",
            "projects: the counter is 3, and the ledger has 2",
        ),
        ("reserved = 0", "0 is reserved, and open reservations hold 5"),
    ]:
        await rehearsal.execute(f"UPDATE quotum.counters SET {breakage}")
        await rehearsal.mend(
            await rehearsal.finds(COUNTER_CHECKS[0], "o'brien", words, has_owner=False)
        )

    await rehearsal.execute("DELETE FROM quotum.counters; DELETE FROM quotum.tenants")
    assert (await rehearsal.finds(COUNTER_CHECKS[0], "the counter is gone")).count == 2


async def test_a_grant_that_was_refilled_is_found(api, rehearsal):
    tenant = await api.new_tenant()
    await api.grant(tenant, "api_calls", 50)
    await api.consume(tenant, api_calls=130)
    await rehearsal.passes("enforcement.credit")
    await rehearsal.execute("UPDATE quotum.grants SET remaining = 45")

    await rehearsal.finds("enforcement.credit", "paid for 30, and only 5 was taken")


async def test_many_tenants_make_one_finding_that_counts_them_all(rehearsal):
    await seed_overdue(rehearsal, 110)
    await rehearsal.execute(
        "INSERT INTO quotum.counters (tenant_id, dimension, window_start, window_end, used)"
        " SELECT id, 'projects', '-infinity', 'infinity', 1 FROM quotum.tenants"
    )

    for check in ("enforcement.counters", "subscriptions.stuck"):
        found = await rehearsal.finds(check, "due-000001")
        assert (found.count, len(found.evidence)) == (110, MAX_EVIDENCE)


async def test_the_books_balance_at_every_moment_of_mixed_work_and_pruning(
    api, deployment, owner, run_import
):
    await run_import("id,plan,usage_api_calls,usage_projects", "moved,pro,70,4")
    tenants = [await api.new_tenant() for _ in range(3)]

    async def work(tenant, month):
        await api.grant(tenant, "api_calls", 40)
        await api.consume(tenant, f"big-{month}", api_calls=110)
        held = await api.reserve(tenant, api_calls=10)
        await api.reserve(tenant, api_calls=2, projects=1)  # Left to lapse.
        await api.refund(tenant, f"big-{month}", api_calls=5)
        await api.settle(tenant, held, api_calls=4)
        await api.RecordUsage(tenant_id=tenant, idempotency_key=f"{month}", items=items(emails=9))
        await api.SetUsage(tenant_id=tenant, dimension="seats", used=month + 2, reason="recount")

    async def prune():
        await owner.execute(SUM_USAGE)
        for table in ("decisions", "reservations", "ledger", "counters"):
            pruned[table] = await owner.fetchval("SELECT quotum.prune($1, 35, 0, 1000)", table)

    async def live():
        for month in range(3):
            if month == 2:
                await api.EraseTenant(tenant_id=tenants.pop())
            await api.set_clock(START + timedelta(days=60 * month))
            await asyncio.gather(prune(), *(work(tenant, month) for tenant in tenants))

    pruned, statuses = {}, set()
    async with auditing.visiting(deployment.settings(), ROUTINES) as visited:
        living, is_last = asyncio.ensure_future(live()), False
        while not is_last:
            is_last = living.done()
            statuses |= {
                (await auditing.run(visited, CHECKS[name])).status for name in COUNTER_CHECKS
            }
        await living

    assert statuses == {Status.PASSED}
    assert await api.used("moved", "projects") == 4
    assert all(pruned.values()), pruned


@pytest.mark.parametrize("cure", ["late report", "correction", "next window"])
async def test_a_dead_holders_block_is_found_for_as_long_as_it_counts(api, rehearsal, cure):
    tenant = await api.new_tenant()
    await api.override(tenant, "LIMIT", "api_calls", limit=10_000)
    await api.consume(tenant, api_calls=1)
    await api.renew(tenant, "a", "api_calls", wanted=70)
    await rehearsal.passes("enforcement.unreported")
    await rehearsal.passes("enforcement.counters")

    await api.set_clock(START + timedelta(minutes=2))
    for _ in ("overdue", "lapsed"):
        await rehearsal.finds("enforcement.unreported", "api_calls: 70 leased", has_owner=False)
        await rehearsal.passes("enforcement.counters")
        await api.consume(tenant, api_calls=1)

    if cure == "late report":
        await api.renew(tenant, "a", "api_calls", used=9)
    elif cure == "correction":
        await api.SetUsage(tenant_id=tenant, dimension="api_calls", used=3, reason="dead holder")
    else:
        await api.set_clock(START + timedelta(days=31))
    await rehearsal.passes("enforcement.unreported")
    await rehearsal.passes("enforcement.counters")

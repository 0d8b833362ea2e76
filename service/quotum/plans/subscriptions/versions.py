"""Moves subscriptions to the newest version of their plans."""

from collections.abc import AsyncIterator

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.plans.catalog.store import get_offer
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.transitions import Cause

TENANTS_PER_TRANSACTION = 200

_REASON = "moved to the plan's newest version"

_OUTDATED = """
    :plan IN ('', plans.id) AND (
        plans.id = quotum.plan_at(held, :now) AND plans.version > CASE
            WHEN next_plan_at <= :now THEN next_plan_version ELSE plan_version
        END
        OR plans.id = next_plan AND plans.version > next_plan_version
    )
    AND quotum.end_of(held, :now) IS NULL
"""


async def count_outdated(tx: Transaction, plan: str = "") -> dict[str, int]:
    """How many live subscriptions of each plan hold an older version."""
    if plan:
        await get_offer(tx, plan)
    rows = await tx.rows(
        f"""
        SELECT plans.id AS plan, count(*) FROM quotum.subscriptions AS held, quotum.plans
        WHERE {_OUTDATED} GROUP BY plans.id ORDER BY plans.id
        """,
        plan=plan,
        now=tx.now,
    )
    return {row["plan"]: row["count"] for row in rows}


async def move_outdated(database: Database, caller: Caller, plan: str = "") -> AsyncIterator[int]:
    """Yields the number moved by each transaction. It can be stopped and run again."""
    after = ""
    while True:
        async with database.reading(caller) as tx:
            tenant_ids = await tx.values(
                f"""
                SELECT DISTINCT tenant_id FROM quotum.subscriptions AS held, quotum.plans
                WHERE {_OUTDATED} AND tenant_id > :after ORDER BY tenant_id LIMIT :limit
                """,
                plan=plan,
                now=tx.now,
                after=after,
                limit=TENANTS_PER_TRANSACTION,
            )
        if not tenant_ids:
            return
        async with database.writing(caller, tenant_ids) as tx:
            moved = await _move(tx, plan)
        yield moved
        after = tenant_ids[-1]


async def _move(tx: Transaction, plan: str) -> int:
    newest = await tx.rows(
        "SELECT id, version FROM quotum.plans WHERE :plan IN ('', id)", plan=plan
    )
    versions = {row["id"]: row["version"] for row in newest}
    changes = []
    for stored in await store.stored_for_tenants(tx, tx.gated):
        change = Change.caught_up(stored, tx.now)
        held, logged = change.after, len(change.events)
        if held.ended_at is not None:
            continue
        if (version := versions.get(held.plan, 0)) > (held.plan_version or 0):
            data = {"from_plan": held.plan, "plan": held.plan, "plan_version": version}
            change.take(Cause.CHANGE_PLAN, _REASON, data, plan_version=version)
        if (version := versions.get(held.next_plan, 0)) > (held.next_plan_version or 0):
            data = {"plan": held.next_plan, "plan_version": version, "at": held.next_plan_at}
            change.take(Cause.SCHEDULE_PLAN_CHANGE, _REASON, data, next_plan_version=version)
        if len(change.events) > logged:
            changes.append(change)
    await store.save(tx, *changes)
    return len(changes)

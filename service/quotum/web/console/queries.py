"""Reads that only the console needs. Each touches a bounded number of rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from quotum.base.db.transactions import Transaction
from quotum.billing.orders.records import Records
from quotum.billing.settlement.model import State
from quotum.plans.subscriptions.store import newest_subscriptions

MAX_COUNTED = 1000

BATCH_GROUPS = {
    "unsent": (State.PENDING, State.UNKNOWN, State.VOIDING),
    "stuck": (State.WAITING, State.HELD, State.FAILED),
}
_BACKLOGS = {
    "pending": "outbox WHERE status = 'pending' ORDER BY sequence",
    "failed": "outbox WHERE status = 'failed' ORDER BY sequence",
    "parked": "gateway_events WHERE outcome = 'parked' ORDER BY sequence",
    **{
        name: f"cost_batches WHERE state = ANY ('{{{','.join(states)}}}') ORDER BY state"
        for name, states in BATCH_GROUPS.items()
    },
}


async def count_backlogs(tx: Transaction) -> Mapping[Any, Any]:
    """Each count stops at one more than MAX_COUNTED."""
    counts = (
        f"(SELECT count(*) FROM (SELECT FROM quotum.{rows} LIMIT {MAX_COUNTED + 1}) AS few) {name}"
        for name, rows in _BACKLOGS.items()
    )
    return (await tx.rows(f"SELECT {', '.join(counts)}"))[0]


async def plans_of(tx: Transaction, tenant_ids: Sequence[str]) -> dict[str, dict[Any, Any]]:
    """Each one's `plan`, and the `status` of the subscription that grants it, or of its newest."""
    rows = await tx.rows(
        """
        SELECT wanted, held.* FROM unnest(CAST(:ids AS text[])) AS wanted, LATERAL (
            SELECT plan, (subscription).status FROM quotum.rights(wanted, :now) LIMIT 1
        ) AS held
        """,
        ids=tenant_ids,
        now=tx.now,
    )
    plans = {row["wanted"]: dict(row) for row in rows}
    idle = [tenant_id for tenant_id, held in plans.items() if not held["status"]]
    for tenant_id, newest in (await newest_subscriptions(tx, idle)).items():
        plans[tenant_id]["status"] = newest.status
    return plans


async def seller_of(tx: Transaction, order_id: str) -> str | None:
    tenant_id: str | None = await tx.value(
        "SELECT tenant_id FROM quotum.orders WHERE id = :id LIMIT 1", id=order_id
    )
    return tenant_id


async def deleted_sales(records: Records, sale_ids: Sequence[str]) -> set[str]:
    rows = await records.rows(
        "SELECT id FROM quotum.recurring_sales"
        " WHERE tenant_id = :tenant_id AND id = ANY (:ids) AND deleted_at IS NOT NULL",
        ids=sale_ids,
    )
    return {row["id"] for row in rows}

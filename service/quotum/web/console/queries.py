"""Reads that only the console needs. Each touches a bounded number of rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from quotum.base.db.transactions import Transaction

MAX_COUNTED = 1000

_BATCHES = {
    "unsent": "cost_batches WHERE state IN ('pending', 'unknown', 'voiding') ORDER BY state",
    "stuck": "cost_batches WHERE state IN ('waiting', 'held', 'failed') ORDER BY state",
}
_BACKLOGS = {
    "pending": "outbox WHERE status = 'pending' ORDER BY sequence",
    "failed": "outbox WHERE status = 'failed' ORDER BY sequence",
    "parked": "gateway_events WHERE outcome = 'parked' ORDER BY sequence",
    **_BATCHES,
}


async def count_backlogs(tx: Transaction) -> Mapping[Any, Any]:
    """Each count stops at one more than MAX_COUNTED. `first_NAME` is a state that has batches."""
    counts = (
        f"(SELECT count(*) FROM (SELECT FROM quotum.{rows} LIMIT {MAX_COUNTED + 1}) AS few) {name}"
        for name, rows in _BACKLOGS.items()
    )
    states = (
        f"(SELECT state FROM quotum.{rows} LIMIT 1) first_{name}" for name, rows in _BATCHES.items()
    )
    return (await tx.rows(f"SELECT {', '.join((*counts, *states))}"))[0]


async def plans_of(tx: Transaction, tenant_ids: Sequence[str]) -> dict[str, Mapping[Any, Any]]:
    """The `plan` of each, and the `status` of the subscription that grants it."""
    rows = await tx.rows(
        """
        SELECT wanted, held.* FROM unnest(CAST(:ids AS text[])) AS wanted, LATERAL (
            SELECT plan, (subscription).status FROM quotum.rights(wanted, :now) LIMIT 1
        ) AS held
        """,
        ids=tenant_ids,
        now=tx.now,
    )
    return {row["wanted"]: row for row in rows}

"""Reads and changes cost batches."""

from collections.abc import Mapping, Sequence
from typing import Any

from quotum.accounts.events import log
from quotum.accounts.events.model import EventType
from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import NotFound
from quotum.billing.settlement.model import COLUMNS, OPEN_STATES, Batch, State, batch_of


async def get_batch(tx: Transaction, batch_id: str, *, lock: bool = False) -> Batch:
    row = await tx.row(
        f"SELECT {COLUMNS} FROM quotum.cost_batches WHERE id = :id {'FOR UPDATE' if lock else ''}",
        id=fields.identifier("cost_batch_id", batch_id),
    )
    if row is None:
        raise NotFound("COST_BATCH_NOT_FOUND", f"There is no cost batch {batch_id!r}.")
    return batch_of(row)


async def list_batches(
    tx: Transaction, tenant_id: str, states: Sequence[State], page_size: int, page_token: str
) -> Page[Batch]:
    """Newest first. Each state is one short run of an index."""
    if tenant_id:
        await get_tenant(tx, tenant_id)
    cursor = Cursor(page_size, page_token, 2**63 - 1)
    newest = " UNION ALL ".join(
        f"""(
            SELECT {COLUMNS} FROM quotum.cost_batches
            WHERE sequence < :after {"AND tenant_id = :tenant_id" if tenant_id else ""} {in_state}
            ORDER BY sequence DESC LIMIT :limit
        )"""
        for in_state in [f"AND state = '{state}'" for state in states] or [""]
    )
    rows = await tx.rows(
        f"SELECT * FROM ({newest}) AS newest ORDER BY sequence DESC LIMIT :limit",
        tenant_id=tenant_id,
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([batch_of(row) for row in rows], lambda batch: batch.sequence)


async def change(
    tx: Transaction,
    assignments: str,
    condition: str,
    event: EventType | None = None,
    /,
    why: str = "",
    **values: object,
) -> list[Batch]:
    """Updates the batches that meet the condition, and appends that event for each."""
    rows = await tx.rows(
        f"UPDATE quotum.cost_batches SET {assignments} WHERE {condition} RETURNING {COLUMNS}",
        now=tx.now,
        **values,
    )
    changed = [batch_of(row) for row in rows]
    if event:
        await log.append(tx, *(batch.event(event, why) for batch in changed))
    return changed


async def add_to_totals(tx: Transaction, **amounts: int) -> None:
    """Last in a transaction, since every writer locks this one row."""
    if any(amounts.values()):
        sums = ", ".join(f"{name} = {name} + :{name}" for name in amounts)
        await tx.execute(f"UPDATE quotum.settlement SET {sums}", **amounts)


async def measure(tx: Transaction) -> Mapping[Any, Any]:
    """The totals, the open `batches` by state, `meter_errors`, and `age_seconds`.

    Looking for entries that await dispatch would take too long, so they count as being as old as
    the last dispatch, if the ledger has grown since.
    """
    (row,) = await tx.rows(
        """
        WITH backlog AS (
            SELECT state, count(*), min(unsettled_since) FROM quotum.cost_batches
            WHERE state = ANY (:open) GROUP BY state
        )
        SELECT settled, late, voided, void_failures,
            (SELECT coalesce(json_object_agg(state, count), '{}') FROM backlog) AS batches,
            (SELECT coalesce(sum(count), 0) FROM quotum.meter_errors) AS meter_errors,
            greatest(date_part('epoch', CAST(:now AS timestamptz) - least(
                (SELECT min(min) FROM backlog),
                (
                    SELECT min(greatest(since, dispatched_at)) FROM quotum.meters
                    WHERE coalesce(until_entry, quotum.last_entry())
                        > greatest(since_entry, dispatched_entry)
                )
            )), 0) AS age_seconds
        FROM quotum.settlement
        """,
        open=OPEN_STATES,
        now=tx.now,
    )
    return row

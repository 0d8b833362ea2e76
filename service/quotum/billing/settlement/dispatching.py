"""Takes dispatch through every tenant. What makes a batch is decided in dispatch.sql."""

from collections.abc import Sequence
from functools import partial

from quotum.base.sweeps.progress import Progress

TENANTS_READ_AT_ONCE = 2000
TENANTS_AT_ONCE = 100
ENTRIES_AT_ONCE = 20_000  # As in has_unsettled_usage, so that both cut batches alike.

_NEXT_TENANTS = f"""
    SELECT id, (
        SELECT true FROM quotum.counters
        WHERE tenant_id = page.id AND dimension = ANY (ARRAY(SELECT dimension FROM quotum.meters))
        LIMIT 1
    ) AND (SELECT max(id) FROM quotum.ledger WHERE tenant_id = page.id)
        > quotum.dispatch_position(id) AS is_due
    FROM (SELECT id FROM quotum.tenants WHERE id > :after ORDER BY id LIMIT {TENANTS_READ_AT_ONCE})
        AS page
"""


async def dispatch(progress: Progress) -> None:
    """It stops at the entries that there were at its start, so that no load keeps it going."""
    async with progress.database.reading(progress.caller) as tx:
        through = await tx.value("SELECT quotum.last_entry() FROM quotum.meters LIMIT 1")
    if through is None:
        return
    started, after, is_whole = tx.now, "", True
    while True:
        async with progress.database.reading(progress.caller) as tx:
            await tx.keep_to_indexes()
            page = await tx.rows(_NEXT_TENANTS, after=after)
        if not page:
            break
        after, due = page[-1]["id"], [row["id"] for row in page if row["is_due"]]
        for first in range(0, len(due), TENANTS_AT_ONCE):
            is_whole &= await progress.work_through(
                due[first : first + TENANTS_AT_ONCE],
                partial(_gather, progress, through),
                lambda tenant_id: f"The usage of {tenant_id!r} was not dispatched.",
            )
    if is_whole:
        async with progress.database.writing(progress.caller) as tx:
            await tx.execute(
                "UPDATE quotum.settlement SET dispatched_at = :started, dispatched_entry = :through"
                " WHERE dispatched_entry <= :through",
                started=started,
                through=through,
            )


async def _gather(progress: Progress, through: int, tenant_ids: Sequence[str]) -> None:
    while tenant_ids:
        async with progress.database.writing(progress.caller) as tx:
            tenant_ids = await tx.value(
                "SELECT unfinished FROM quotum.dispatch(:tenant_ids, :through, :most)",
                tenant_ids=tenant_ids,
                through=through,
                most=ENTRIES_AT_ONCE,
            )

"""Keeps the totals by day up with the ledger."""

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.limits.reports.positions import final_entries

EVERY_SECONDS = 2
ENTRIES_AT_ONCE = 20_000


async def sum_usage(database: Database, patience_seconds: float = float("inf")) -> None:
    caller = Caller("worker")
    ids = await final_entries(database, caller, patience_seconds)
    is_done = not ids
    while not is_done:
        async with database.writing(caller) as tx:
            is_done = await tx.value(
                "SELECT quotum.sum_usage(:through, :most)", through=ids[-1], most=ENTRIES_AT_ONCE
            )


async def lag_seconds(tx: Transaction) -> float:
    """The age of the first entry that has not been summed."""
    recorded_at = await tx.value(
        """
        SELECT recorded_at FROM quotum.ledger
        WHERE operation <> 'carried_forward'
            AND id > (SELECT summed_through FROM quotum.ledger_positions)
        ORDER BY id LIMIT 1
        """
    )
    return max((tx.now - (recorded_at or tx.now)).total_seconds(), 0.0)

"""Finds how far the ledger is final. Entries get their ids in order, but may commit in any."""

import asyncio
import time

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database

LONGEST_PAUSE_SECONDS = 0.5

# A transaction takes this lock before it draws an id, and keeps it until its end can be seen.
_WRITERS = """
    SELECT virtualtransaction AS name, pid IS NULL AS is_prepared FROM pg_locks
    WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND relation = CAST('quotum.ledger' AS regclass) AND mode = 'RowExclusiveLock' AND granted
"""
_POSITIONS = """
    SELECT summed_through, CASE WHEN NOT pg_is_in_recovery() THEN quotum.last_entry() END AS last
    FROM quotum.ledger_positions
"""


async def final_entries(
    database: Database, caller: Caller, patience_seconds: float = float("inf")
) -> range:
    """The ids that have not been summed, and up to which no entry can commit any more.

    It waits for the transactions that are writing entries now. A standby cannot see those, so
    there, as when patience runs out, only what has been summed is known to be final.
    """
    deadline, pause = time.monotonic() + patience_seconds, 0.005
    async with database.reading(caller) as tx:
        (row,) = await tx.rows(_POSITIONS)
        summed, last = row["summed_through"], row["last"]
        none = range(summed + 1, summed + 1)
        if last is None or last <= summed:
            return none
        awaited = {row["name"] for row in await tx.rows(_WRITERS)}
    while awaited:
        if time.monotonic() > deadline:
            return none
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
        async with database.reading(caller) as tx:
            writers = await tx.rows(_WRITERS)
        # One that is prepared for a two-phase commit may have changed its name.
        awaited = {row["name"] for row in writers if row["name"] in awaited or row["is_prepared"]}
    return range(summed + 1, last + 1)

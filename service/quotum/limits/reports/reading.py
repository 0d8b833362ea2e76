"""Reports have connections of their own, so that a slow one keeps nothing else waiting."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from sqlalchemy.exc import DBAPIError

from quotum.base.caller import Caller
from quotum.base.db.failures import sqlstate
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Refused

CONNECTIONS = 4
TIMEOUT_SECONDS = 8.0

_CANCELED = "57014"


@asynccontextmanager
async def reporting(
    database: Database, caller: Caller
) -> AsyncIterator[tuple[Transaction, datetime | None]]:
    """Also yields how fresh the database is. A standby that has replayed nothing cannot tell."""
    async with database.reading(caller) as tx:
        as_of = await tx.value(
            """
            SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_xact_replay_timestamp() ELSE :now END,
                set_config('statement_timeout', :timeout, true),
                set_config('enable_seqscan', 'off', true),
                set_config('max_parallel_workers_per_gather', '0', true)
            """,
            now=tx.now,
            timeout=f"{TIMEOUT_SECONDS * 1000:.0f}",
        )
        try:
            yield tx, as_of
        except DBAPIError as error:
            if sqlstate(error) != _CANCELED:
                raise
            raise Refused(
                "QUERY_TOO_SLOW",
                f"The query took more than {TIMEOUT_SECONDS:g} seconds. Ask for a shorter span, or"
                " for whole days, and check that a worker is running.",
            ) from None

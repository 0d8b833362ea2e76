"""How long the oldest transaction has been open, whoever runs it."""

import time

from quotum.base.db.transactions import Transaction

# Postgres hides when another role's transaction began, but not that it is open: each holds a lock
# on its own virtual id. One in another database keeps old rows here alive only if it has written,
# and predicate locks only if it is SERIALIZABLE, which its own such locks show.
# Autovacuum has no user, and keeps nothing alive.
_OPEN_TRANSACTIONS = """
    SELECT pid || ' ' || virtualxid AS id, date_part('epoch', clock_timestamp() - xact_start) AS age
    FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'virtualxid' AND virtualxid = virtualtransaction
        AND pid <> pg_backend_pid() AND usename IS NOT NULL
        AND (datname = current_database() OR backend_xid IS NOT NULL
            OR virtualxid IN (SELECT virtualtransaction FROM pg_locks WHERE mode = 'SIReadLock'))
    UNION ALL
    SELECT gid, date_part('epoch', clock_timestamp() - prepared) FROM pg_prepared_xacts
"""


class TransactionTimer:
    """Times a transaction whose start is hidden from when it was first seen."""

    def __init__(self) -> None:
        self._first_seen: dict[str, float] = {}

    async def oldest_seconds(self, tx: Transaction) -> float:
        rows = await tx.rows(_OPEN_TRANSACTIONS)
        now = time.monotonic()
        self._first_seen = {row["id"]: self._first_seen.get(row["id"], now) for row in rows}
        ages = (max(row["age"] or 0, now - self._first_seen[row["id"]]) for row in rows)
        return max(ages, default=0)

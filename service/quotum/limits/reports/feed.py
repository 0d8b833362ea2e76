"""All tenants' usage, in the order of the entries' ids, from a cursor on."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from quotum.base.caller import Caller
from quotum.base.db.pages import MAX_PAGE_SIZE, PAGE_BYTES, size_of_page
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Invalid, Refused
from quotum.limits.reports import labels
from quotum.limits.reports.positions import final_entries
from quotum.limits.reports.reading import reporting

# Only a user's own long transaction on a guarded table makes it wait this long.
PATIENCE_SECONDS = 0.5

# A restore hands ids out again, so a cursor also says when its entry was recorded.
_STAMP = "CAST(extract(epoch FROM recorded_at) * 1000000 AS bigint)"
_ENTRIES = f"""
    SELECT * FROM (
        SELECT id, tenant_id, dimension, CAST(trim_scale(quantity) AS text) AS quantity, operation,
            occurred_at, recorded_at, idempotency_key, coalesce(refunded_key, '') AS refunded_key,
            reference, labels, {_STAMP} AS stamp, CASE WHEN postings IS NOT NULL THEN (
                SELECT json_object_agg(dimension, CAST(trim_scale(amount) AS text))
                FROM unnest(postings)
                WHERE dimension = ANY (CAST((SELECT quotum.spendable()) AS text[]))
            ) END AS pools,
            sum(octet_length(concat(labels, reference, idempotency_key))) OVER (ORDER BY id) AS size
        FROM quotum.ledger WHERE quotum.is_usage(operation) AND id > :after AND id <= :through
        ORDER BY id LIMIT :limit
    ) AS page
    WHERE size <= {PAGE_BYTES}
"""
_POSITIONS = """
    SELECT *, pg_is_in_recovery() AS is_standby FROM quotum.ledger_positions
"""
_FIRST_WITHHELD = """
    SELECT recorded_at FROM quotum.ledger WHERE quotum.is_usage(operation) AND id > :through
    ORDER BY id LIMIT 1
"""


class Entry(NamedTuple):
    id: str
    tenant_id: str
    dimension: str
    quantity: str
    operation: str
    occurred_at: datetime
    recorded_at: datetime
    idempotency_key: str
    refunded_key: str
    reference: str
    entities: Mapping[str, str]
    properties: Mapping[str, str]
    pools: Mapping[str, str] | None


class Page(NamedTuple):
    entries: list[Entry]
    next_cursor: str
    as_of: datetime | None
    entries_left: int
    """At most."""


async def read_ledger(database: Database, caller: Caller, cursor: str, page_size: int) -> Page:
    limit = size_of_page(page_size, MAX_PAGE_SIZE)
    if cursor and not re.fullmatch(r"[0-9]{1,18}_-?[0-9]{1,18}", cursor):
        raise Invalid("INVALID_CURSOR", "cursor is not a next_cursor of ReadLedger.")
    final = await final_entries(database, caller, PATIENCE_SECONDS)
    async with reporting(database, caller) as (tx, as_of):
        # Another standby may answer than did just now, and be further behind.
        (positions,) = await tx.rows(_POSITIONS)
        summed, dropped = positions["summed_through"], positions["dropped_through"]
        is_standby = positions["is_standby"]
        through = summed if is_standby else max(summed, final.stop - 1)
        after, stamp = map(int, (cursor or f"{dropped}_0").split("_"))
        await _require_kept(tx, after, stamp, dropped, is_standby)
        rows = await tx.rows(_ENTRIES, after=after, through=through, limit=limit)
        withheld = await tx.value(_FIRST_WITHHELD, through=through)
    entries = []
    for row in map(dict, rows):
        after, stamp, named, _ = map(row.pop, ("id", "stamp", "labels", "size"))
        entities, properties = (labels.under(each, named or {}) for each in labels.PREFIXES)
        entries.append(Entry(str(after), **row, entities=entities, properties=properties))
    as_of = min(filter(None, (as_of, withheld)), default=None)
    return Page(entries, f"{after}_{stamp}", as_of, through - after if entries else 0)


async def _require_kept(
    tx: Transaction, after: int, stamp: int, dropped: int, is_standby: bool
) -> None:
    if after < dropped:
        raise Refused(
            "CURSOR_EXPIRED",
            "Retention has removed entries that come after this cursor. Read with no cursor to go"
            " on from the oldest that is kept. QueryUsage still has the totals of those days.",
        )
    found = await tx.value(
        f"SELECT {_STAMP} FROM quotum.ledger WHERE operation <> 'carried_forward' AND id = :id",
        id=after,
    )
    is_ahead = not is_standby and after > await tx.value("SELECT quotum.last_entry()")
    if is_ahead or (stamp and found not in (None, stamp)):
        raise Refused(
            "CURSOR_OF_ANOTHER_HISTORY",
            "This database does not have the entry that the cursor names, as after a restore. Go"
            " back to a cursor from before that point, or read again with none.",
        )

"""Reads all that is stored under a tenant, table by table."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sqlalchemy.exc import DBAPIError

from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.failures import sqlstate
from quotum.base.db.pages import PAGE_BYTES, Cursor, Page, bad_page_token
from quotum.base.db.transactions import Transaction

_NOT_THE_TENANTS = [
    "credit",
    "entity_used",
    "fingerprint",
    "headroom",
    "holder",
    "is_wanted_again",
    "leased_by",
    "leased_until",
    "other_granted",
    "other_reserved",
    "other_used",
    "revision",
    "secret_sha256",
    "terms",
    "xact",
]
# The SQLSTATE classes of a malformed value, and of one that is nested too deeply.
_BAD_INPUT = ("22", "54")


class Record(NamedTuple):
    kind: str
    json: str
    key: str
    """Its place in its table, as JSON."""


async def export_page(
    tx: Transaction, tenant_id: str, page_size: int, page_token: str
) -> Page[Record]:
    await get_tenant(tx, tenant_id)
    cursor = Cursor(page_size, page_token, ("tenants", ""))
    owned = await tx.rows("SELECT * FROM quotum.tenant_tables() ORDER BY name")
    keys = {"tenants": ["id"]} | {table["name"]: table["key"] or ["tenant_id"] for table in owned}
    tables, (first, after) = list(keys), cursor.after
    if first not in keys or (after and not await _is_place(tx, after, first, keys[first])):
        raise bad_page_token()
    # Statistics may take a large tenant for a small one, and each page would then sort all of it.
    await tx.execute("SET LOCAL enable_sort = off")
    records: list[Record] = []
    for table in tables[tables.index(first) :]:
        if room := cursor.limit - len(records):
            records += await _read(tx, tenant_id, table, keys[table], after, room)
        after = ""
    sizes = accumulate(len(record.json.encode()) for record in records)
    fitting = max(1, sum(size <= PAGE_BYTES for size in sizes))
    shortened = Cursor(min(fitting, cursor.limit - 1), "", cursor.after)
    return shortened.page(records, lambda record: (record.kind, record.key))


async def _is_place(tx: Transaction, text: str, table: str, key: Sequence[str]) -> bool:
    """A missing column would read as NULL, and silently skip the rest of the table."""
    try:
        return bool(
            await tx.value(
                f"SELECT ({', '.join(key)}) IS NOT NULL"
                f" FROM json_populate_record(NULL::quotum.{table}, :text)",
                text=text,
            )
        )
    except DBAPIError as error:
        if sqlstate(error).startswith(_BAD_INPUT):
            return False
        raise


async def _read(
    tx: Transaction, tenant_id: str, table: str, key: Sequence[str], after: str, limit: int
) -> list[Record]:
    columns = ", ".join(key)
    last = f"SELECT {columns} FROM json_populate_record(NULL::quotum.{table}, :after)"
    rows = await tx.rows(
        f"""
        SELECT CAST(to_jsonb(stored) - CAST(:hidden AS text[]) AS text) AS json,
            (SELECT CAST(to_json(place) AS text) FROM (SELECT {columns}) AS place) AS key
        FROM quotum.{table} AS stored
        WHERE {"id" if table == "tenants" else "tenant_id"} = :tenant_id
            {f"AND ({columns}) > ({last})" if after else ""}
        ORDER BY {columns} LIMIT :limit
        """,
        tenant_id=tenant_id,
        hidden=_NOT_THE_TENANTS,
        after=after,
        limit=limit,
    )
    return [Record(table, row["json"], row["key"]) for row in rows]

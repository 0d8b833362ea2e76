"""One tenant's records within a transaction: what its customers, products and sales share."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto

from sqlalchemy import RowMapping
from sqlalchemy.exc import DBAPIError

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType, changes
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.failures import sqlstate
from quotum.base.db.idempotency import earlier_result
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Database, Transaction, unknown_tenant
from quotum.base.errors import Invalid, NotFound, Refused

_OUT_OF_RANGE = "22003"
# Amounts, dates and ids. Any text that somebody typed can be personal.
_IMPERSONAL = re.compile(r".*(_minor|_percent|_on|_day|_id|currency)|quantity|installments")

_MATCHES = "strpos(search_text, (SELECT quotum.searchable(:query))) > 0"


class Kind(StrEnum):
    CUSTOMER = auto()
    PRODUCT = auto()
    RECURRING_SALE = auto()
    ORDER = auto()

    @property
    def matching(self) -> str:
        """A query for the ids of those that hold the text `:query`."""
        return f"SELECT id FROM quotum.{self}s WHERE tenant_id = :tenant_id AND {_MATCHES}"

    def missing(self, wanted_id: str) -> NotFound:
        words = self.replace("_", " ")
        return NotFound(f"{self.name}_NOT_FOUND", f"The tenant has no {words} {wanted_id!r}.")


@dataclass(frozen=True, slots=True)
class Records:
    tx: Transaction
    tenant_id: str
    today: date
    """In the tenant's zone."""

    async def rows(self, sql: str, /, **values: object) -> list[RowMapping]:
        given = {"tenant_id": self.tenant_id, "today": self.today, "now": self.tx.now}
        return list(await self.tx.rows(sql, **given | values))

    async def find(self, kind: Kind, wanted_id: str, *, even_deleted: bool = False) -> RowMapping:
        found = await self.rows(
            f"SELECT * FROM quotum.{kind}s WHERE (tenant_id, id) = (:tenant_id, :id)",
            id=fields.identifier(f"{kind}_id", wanted_id),
        )
        if not found or (found[0].get("deleted_at") and not even_deleted):
            raise kind.missing(wanted_id)
        return found[0]

    async def page_of(self, kind: Kind, query: str, cursor: Cursor[int]) -> Page[RowMapping]:
        rows = await self.rows(
            f"""
            SELECT * FROM quotum.{kind}s
            WHERE tenant_id = :tenant_id AND deleted_at IS NULL AND sequence > :after
                {f"AND {_MATCHES}" if query else ""}
            ORDER BY sequence LIMIT :limit
            """,
            query=query,
            after=cursor.after,
            limit=cursor.limit,
        )
        return cursor.page(rows, lambda row: row["sequence"])

    async def earlier(self, kind: Kind, key: str, request: object, new_id: str) -> str | None:
        return await earlier_result(self.tx, kind, key, request, new_id, self.tenant_id)

    async def insert(self, kind: Kind, new_id: str, values: Mapping[str, object]) -> None:
        await self.rows(
            f"""
            INSERT INTO quotum.{kind}s (tenant_id, id, created_at, {", ".join(values)})
            VALUES (:tenant_id, :id, :now, :{", :".join(values)}) RETURNING id
            """,
            id=new_id,
            **values,
        )
        await self._log(kind, "created", new_id)

    async def update(self, kind: Kind, stored: RowMapping, values: Mapping[str, object]) -> None:
        if changed := [name for name, value in values.items() if stored[name] != value]:
            await self._set(kind, stored["id"], values)
            shown = [name for name in changed if name != "bills_from"]
            if shown:
                told = changes(stored, values, filter(_IMPERSONAL.fullmatch, shown))
                await self._log(kind, "updated", stored["id"], fields=shown, changes=told)

    async def delete(self, kind: Kind, wanted_id: str, **cleared: object) -> None:
        await self._set(kind, wanted_id, {"deleted_at": self.tx.now, **cleared})
        await self._log(kind, "deleted", wanted_id)

    async def require_unused(self, kind: Kind, wanted_id: str) -> None:
        await self.find(kind, wanted_id)
        for sale in await self.rows(
            f"""
            SELECT id FROM quotum.recurring_sales AS sale
            WHERE (tenant_id, {kind}_id) = (:tenant_id, :id) AND deleted_at IS NULL
                AND quotum.sale_status(sale, :today) <> 'ended'
            LIMIT 1
            """,
            id=wanted_id,
        ):
            raise Refused(
                f"{kind.name}_IN_USE",
                f"The running sale {sale['id']} has this {kind}. End or delete that first.",
            )

    async def _set(self, kind: Kind, wanted_id: str, values: Mapping[str, object]) -> None:
        await self.rows(
            f"""
            UPDATE quotum.{kind}s SET {", ".join(f"{name} = :{name}" for name in values)}
            WHERE (tenant_id, id) = (:tenant_id, :id) RETURNING id
            """,
            id=wanted_id,
            **values,
        )

    async def _log(self, kind: Kind, verb: str, changed_id: str, /, **more: object) -> None:
        data = {f"{kind}_id": changed_id, **more}
        await log.append(self.tx, Event(EventType(f"{kind}.{verb}"), self.tenant_id, data=data))


@asynccontextmanager
async def reading_records(
    database: Database, caller: Caller, tenant_id: str
) -> AsyncIterator[Records]:
    async with database.reading(caller) as tx:
        yield await _records(tx, fields.identifier("tenant_id", tenant_id))


@asynccontextmanager
async def writing_records(
    database: Database, caller: Caller, tenant_id: str
) -> AsyncIterator[Records]:
    fields.identifier("tenant_id", tenant_id)
    try:
        async with database.writers.of(tenant_id), database.writing(caller) as tx:
            await tx.execute("SELECT quotum.lock_records(:ids)", ids=[tenant_id])
            yield await _records(await tx.with_gates(()), tenant_id)  # The clock after the wait.
    except DBAPIError as error:
        if sqlstate(error) == _OUT_OF_RANGE:
            raise overflow() from None
        raise


def overflow() -> Invalid:
    return Invalid(
        "TOTAL_OVERFLOW",
        "quantity times unit_price_minor would make an order's total overflow a 64-bit integer.",
    )


def sought(query: str) -> str:
    return fields.line("query", query, fields.MAX_TEXT_LENGTH).strip()


async def _records(tx: Transaction, tenant_id: str) -> Records:
    today = await tx.value(
        "SELECT CAST(CAST(:now AS timestamptz) AT TIME ZONE time_zone AS date)"
        " FROM quotum.tenants WHERE id = :id",
        id=tenant_id,
        now=tx.now,
    )
    if today is None:
        raise unknown_tenant(tenant_id)
    return Records(tx, tenant_id, today)

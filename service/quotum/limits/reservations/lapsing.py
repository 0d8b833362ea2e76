"""Lets readers of usage history see that a reservation has lapsed, though nothing has written."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction


@asynccontextmanager
async def reading_usage(
    database: Database, caller: Caller, tenant_id: str
) -> AsyncIterator[Transaction]:
    """A plain snapshot, unless a reservation is overdue. It then holds the gate, and lapses it."""
    async with database.reading(caller) as tx:
        if not await tx.value(
            "SELECT quotum.next_lapse(:id) <= :now",
            id=fields.identifier("tenant_id", tenant_id),
            now=tx.now,
        ):
            yield tx
            return
    async with database.writing_for(caller, tenant_id) as tx:
        await lapse_overdue(tx, tenant_id)
        yield tx


async def lapse_overdue(tx: Transaction, tenant_id: str) -> None:
    await tx.execute("SELECT quotum.catch_up_reservations(:id)", id=tenant_id)

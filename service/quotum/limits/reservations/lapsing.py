"""Lets readers see that a reservation has lapsed, though nothing has written since."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.limits.rights.model import Entitlements
from quotum.limits.rights.reading import get_entitlements, glance_at_entitlements


@asynccontextmanager
async def reading_usage(
    database: Database, caller: Caller, tenant_id: str
) -> AsyncIterator[Transaction]:
    """A plain snapshot, unless a reservation is overdue. It then holds the gate, and lapses it."""
    async with database.reading(caller) as tx:
        if not await tx.value(
            "SELECT holds_lapse_at <= :now FROM quotum.tenants WHERE id = :id",
            id=fields.identifier("tenant_id", tenant_id),
            now=tx.now,
        ):
            yield tx
            return
    async with database.writing_for(caller, tenant_id) as tx:
        await catch_up_holds(tx, tenant_id)
        yield tx


async def current_entitlements(database: Database, caller: Caller, tenant_id: str) -> Entitlements:
    if found := await glance_at_entitlements(database, caller, tenant_id):
        return found
    async with reading_usage(database, caller, tenant_id) as tx:
        return await get_entitlements(tx, tenant_id)


async def catch_up_holds(tx: Transaction, tenant_id: str) -> None:
    await tx.execute("SELECT quotum.catch_up_holds(:id)", id=tenant_id)

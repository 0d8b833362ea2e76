"""Creates, reads and changes tenants."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

from sqlalchemy.exc import DBAPIError

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType, changes
from quotum.accounts.tenants.model import CHANGEABLE, Tenant, checked
from quotum.base import fields
from quotum.base.db.failures import driver_error, sqlstate
from quotum.base.db.idempotency import earlier_result
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction, unknown_tenant
from quotum.base.errors import Conflict, Invalid
from quotum.base.ids import new_id

_SELECT = f"SELECT id, {', '.join(CHANGEABLE)}, created_at FROM quotum.tenants"
_UNIQUE_FIELDS = {
    "tenants_pkey": "id",
    "tenants_stripe_customer_id": "stripe_customer_id",
    "tenants_asaas_customer_id": "asaas_customer_id",
}
_INVALID_PARAMETER_VALUE = "22023"
_ERASED = "QT004"


async def create_tenant(tx: Transaction, wanted: Tenant, idempotency_key: str = "") -> Tenant:
    tenant = checked(replace(wanted, id=wanted.id or new_id("ten"), created_at=tx.now))
    request = (wanted.id, *(getattr(tenant, name) for name in CHANGEABLE))
    if earlier := await earlier_result(tx, "create_tenant", idempotency_key, request, tenant.id):
        return await get_tenant(tx, earlier)
    with _explained_refusals(tenant):
        await tx.execute(
            """
            INSERT INTO quotum.tenants VALUES (
                :id, :name, :email, :time_zone, :locale, :register_number, :stripe_customer_id,
                :asaas_customer_id, :created_at
            )
            """,
            **asdict(tenant),
        )
    await log.append(tx, Event(EventType.TENANT_CREATED, tenant.id))
    return tenant


async def get_tenant(tx: Transaction, tenant_id: str) -> Tenant:
    row = await tx.row(f"{_SELECT} WHERE id = :id", id=fields.identifier("tenant_id", tenant_id))
    if row is None:
        raise unknown_tenant(tenant_id)
    return Tenant(**row)


async def list_tenants(tx: Transaction, page_size: int, page_token: str) -> Page[Tenant]:
    cursor = Cursor(page_size, page_token, "")
    rows = await tx.rows(
        f"{_SELECT} WHERE id > :after ORDER BY id LIMIT :limit",
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([Tenant(**row) for row in rows], lambda tenant: tenant.id)


async def update_tenant(tx: Transaction, values: Tenant, mask: Collection[str]) -> Tenant:
    fields.update_mask(mask, CHANGEABLE)
    before = await get_tenant(tx, values.id)
    after = checked(replace(before, **{name: getattr(values, name) for name in mask}))
    if after != before:
        with _explained_refusals(after):
            await tx.execute(
                f"""
                UPDATE quotum.tenants SET {", ".join(f"{name} = :{name}" for name in CHANGEABLE)}
                WHERE id = :id
                """,
                **asdict(after),
            )
        await log.append(tx, update_event(before, after))
    return after


def update_event(before: Tenant, after: Tenant, reason: str = "") -> Event:
    old, new = asdict(before), asdict(after)
    data = {
        "fields": [name for name in CHANGEABLE if old[name] != new[name]],
        "changes": changes(old, new, ("time_zone", "locale")),
    }
    return Event(EventType.TENANT_UPDATED, after.id, reason=reason, data=data)


async def erased_among(tx: Transaction, tenant_ids: Collection[str]) -> set[str]:
    erased = "SELECT id FROM quotum.tombstones WHERE realm = 'tenant' AND id = ANY (:ids)"
    return set(await tx.values(erased, ids=list(tenant_ids)))


@contextmanager
def _explained_refusals(tenant: Tenant) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        if name := _UNIQUE_FIELDS.get(getattr(driver_error(error), "constraint_name", "")):
            raise Conflict(
                "TENANT_EXISTS" if name == "id" else "CUSTOMER_ID_TAKEN",
                f"A tenant with the {name} {getattr(tenant, name)!r} exists already.",
            ) from None
        if sqlstate(error) == _ERASED:
            raise Conflict(
                "TENANT_ERASED", f"The id {tenant.id!r} was an erased tenant's. Choose another."
            ) from None
        if sqlstate(error) == _INVALID_PARAMETER_VALUE:
            raise Invalid(
                "UNKNOWN_TIME_ZONE",
                f"Postgres does not know the time_zone {tenant.time_zone!r}. Name another zone"
                " with the same rules, or update its time zone data.",
            ) from None
        raise

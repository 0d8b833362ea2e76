"""Units on top of a tenant's plan. A writer holds the tenant's gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.db.idempotency import earlier_result
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, NotFound
from quotum.base.ids import new_id
from quotum.limits.rights.expiry import check_expiry
from quotum.plans.catalog.store import require_dimension

MAX_ACTIVE = 1000

_SELECT = """
    SELECT id, tenant_id, dimension, quantity, reason, created_at, sequence, prepaid, refunded,
        CAST(floor(greatest(remaining, 0)) AS bigint) AS remaining,
        trim_scale(greatest(remaining, 0)) AS exact_remaining,
        nullif(expires_at, 'infinity') AS expires_at,
        CASE
            WHEN revoked_at IS NOT NULL THEN 'revoked'
            WHEN remaining <= 0 THEN 'spent'
            WHEN expires_at <= :now THEN 'expired'
            ELSE 'active'
        END AS status
    FROM quotum.grants WHERE tenant_id = :tenant_id
"""


@dataclass(frozen=True, slots=True)
class Grant:
    id: str
    tenant_id: str
    dimension: str
    quantity: int
    remaining: int
    exact_remaining: Decimal
    status: str
    expires_at: datetime | None
    reason: str
    created_at: datetime
    sequence: int
    prepaid: bool
    refunded: int
    """The units that were paid back, whether or not they had been spent."""


async def create_grant(
    tx: Transaction,
    tenant_id: str,
    dimension: str,
    quantity: int,
    expires_at: datetime | None,
    reason: str,
    idempotency_key: str = "",
    prepaid: bool = False,
) -> Grant:
    made = new_id("grt")
    request: tuple[object, ...] = dimension, quantity, str(expires_at), fields.reason(reason)
    if prepaid:  # Keys from before there were prepaid grants still match.
        request += ("prepaid",)
    if earlier := await earlier_result(tx, "grant", idempotency_key, request, made, tenant_id):
        return await get_grant(tx, tenant_id, earlier)
    await require_dimension(tx, dimension)
    await _require_grantable(tx, dimension)
    if quantity < 1:
        raise Invalid("INVALID_QUANTITY", f"quantity is {quantity}. The least is 1.")
    check_expiry(expires_at, tx.now)
    if len(await active_grants(tx, tenant_id)) >= MAX_ACTIVE:
        raise Invalid(
            "TOO_MANY_GRANTS",
            f"A tenant can have {MAX_ACTIVE} active grants. Revoke some, and give fewer, larger"
            " ones.",
        )
    return await add_grant(tx, tenant_id, dimension, quantity, expires_at, reason, prepaid, made)


async def add_grant(
    tx: Transaction,
    tenant_id: str,
    dimension: str,
    quantity: int,
    expires_at: datetime | None,
    reason: str,
    prepaid: bool,
    grant_id: str = "",
) -> Grant:
    """However many the tenant has, since what has been paid for cannot be refused."""
    made = grant_id or new_id("grt")
    await tx.execute(
        """
        INSERT INTO quotum.grants (
            tenant_id, id, dimension, quantity, remaining, expires_at, reason, created_at, prepaid
        ) VALUES (
            :tenant_id, :id, :dimension, CAST(:quantity AS bigint), :quantity,
            coalesce(CAST(:expires_at AS timestamptz), 'infinity'), :reason, :now, :prepaid
        )
        """,
        tenant_id=tenant_id,
        id=made,
        dimension=dimension,
        quantity=quantity,
        expires_at=expires_at,
        reason=reason,
        prepaid=prepaid,
        now=tx.now,
    )
    grant = await get_grant(tx, tenant_id, made)
    await log.append(tx, _event(EventType.GRANT_CREATED, grant, reason))
    return grant


async def _require_grantable(tx: Transaction, dimension: str) -> None:
    instead = await tx.values(
        "SELECT unnest(array_remove(ARRAY(SELECT jsonb_object_keys(costs)) || caps, NULL))"
        " FROM quotum.dimensions WHERE id = :id",
        id=dimension,
    )
    if instead:
        raise Invalid(
            "DIMENSION_TAKES_NO_GRANTS",
            f"{dimension!r} is an action or a cap, and those take no grants. Grant"
            f" {' or '.join(instead)} instead, or raise its limit with an override.",
        )


async def revoke_grant(tx: Transaction, tenant_id: str, grant_id: str, reason: str) -> Grant:
    fields.reason(reason)
    grant = await get_grant(tx, tenant_id, grant_id)
    if grant.status != "revoked":
        await tx.execute(
            "UPDATE quotum.grants SET revoked_at = :now WHERE (tenant_id, id) = (:tenant_id, :id)",
            tenant_id=tenant_id,
            id=grant_id,
            now=tx.now,
        )
        await log.append(tx, _event(EventType.GRANT_REVOKED, grant, reason))
    return await get_grant(tx, tenant_id, grant_id)


async def refund_grants(
    tx: Transaction, tenant_id: str, grant_ids: Sequence[str], share: Fraction, reason: str
) -> dict[str, Decimal]:
    """Takes back that share of each in total, rounded down. For those of which that is more than
    before, it returns by dimension how many units the tenant has lost now."""
    lost = {}
    for grant in await find_grants(tx, tenant_id, grant_ids):
        total = int(grant.quantity * share)
        if total <= grant.refunded:
            continue
        if total == grant.quantity:
            await revoke_grant(tx, tenant_id, grant.id, reason)
        await tx.execute(
            "SELECT quotum.refund_grant(:tenant_id, :id, :total)",
            tenant_id=tenant_id,
            id=grant.id,
            total=total,
        )
        usable = grant.exact_remaining if grant.status == "active" else Decimal(0)
        lost[grant.dimension] = min(usable, Decimal(total - grant.refunded))
    return lost


async def get_grant(tx: Transaction, tenant_id: str, grant_id: str) -> Grant:
    found = await _grants(tx, tenant_id, "id = :id", id=fields.identifier("grant_id", grant_id))
    if not found:
        raise NotFound("GRANT_NOT_FOUND", f"The tenant {tenant_id!r} has no grant {grant_id!r}.")
    return found[0]


async def find_grants(tx: Transaction, tenant_id: str, grant_ids: Sequence[str]) -> list[Grant]:
    return await _grants(tx, tenant_id, "id = ANY (:ids)", ids=grant_ids)


async def list_grants(
    tx: Transaction, tenant_id: str, page_size: int, page_token: str
) -> Page[Grant]:
    await get_tenant(tx, tenant_id)
    cursor = Cursor(page_size, page_token, 0)
    chosen = "sequence > :after ORDER BY sequence LIMIT :limit"
    found = await _grants(tx, tenant_id, chosen, after=cursor.after, limit=cursor.limit)
    return cursor.page(found, lambda grant: grant.sequence)


async def active_grants(tx: Transaction, tenant_id: str) -> list[Grant]:
    """In the order in which they are spent."""
    chosen = "is_open AND expires_at > :now ORDER BY grants.expires_at, sequence"
    return await _grants(tx, tenant_id, chosen)


async def _grants(tx: Transaction, tenant_id: str, condition: str, **values: object) -> list[Grant]:
    rows = await tx.rows(f"{_SELECT} AND {condition}", tenant_id=tenant_id, now=tx.now, **values)
    return [Grant(**row) for row in rows]


def _event(kind: EventType, grant: Grant, reason: str) -> Event:
    data = {
        "grant_id": grant.id,
        "dimension": grant.dimension,
        "quantity": str(grant.quantity),
        "remaining": str(grant.remaining),
        "expires_at": grant.expires_at,
    }
    return Event(kind, grant.tenant_id, reason=reason, data=data)

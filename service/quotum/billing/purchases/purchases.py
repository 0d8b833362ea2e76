"""Turns a paid pack into prepaid grants, and takes them back. A writer holds the tenant's gate."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.limits.grants import grants
from quotum.plans.catalog.model import Pack


@dataclass(frozen=True, slots=True)
class Purchase:
    tenant_id: str
    session_id: str
    pack: str
    quantity: int
    grant_ids: Mapping[str, str]
    """By dimension."""
    purchased_at: datetime


class Bought(NamedTuple):
    purchase: Purchase
    grants: Sequence[grants.Grant]


async def list_purchases(
    tx: Transaction, tenant_id: str, page_size: int, page_token: str
) -> Page[Bought]:
    """Newest first, each with what has become of its grants."""
    cursor = Cursor(page_size, page_token, (datetime(9000, 1, 1, tzinfo=UTC), ""))
    rows = await tx.rows(
        """
        SELECT * FROM quotum.purchases
        WHERE tenant_id = :id AND (purchased_at, session_id) < (:at, :session)
        ORDER BY purchased_at DESC, session_id DESC LIMIT :limit
        """,
        id=tenant_id,
        at=cursor.after[0],
        session=cursor.after[1],
        limit=cursor.limit,
    )
    page = cursor.page([Purchase(**row) for row in rows], lambda p: (p.purchased_at, p.session_id))
    ids = [each for purchase in page.items for each in purchase.grant_ids.values()]
    found = await grants.find_grants(tx, tenant_id, ids)
    bought = [
        Bought(purchase, [each for each in found if each.id in purchase.grant_ids.values()])
        for purchase in page.items
    ]
    return Page(bought, page.next_token)


async def find_purchase(tx: Transaction, session_id: str) -> Purchase | None:
    row = await tx.row("SELECT * FROM quotum.purchases WHERE session_id = :id", id=session_id)
    return Purchase(**row) if row else None


async def grant_pack(
    tx: Transaction,
    tenant_id: str,
    session_id: str,
    pack_id: str,
    pack: Pack,
    quantity: int,
    reason: str,
) -> Purchase:
    days = pack.expires_after_days
    expires_at = tx.now + timedelta(days=days) if days else None
    why = f"{quantity} x pack {pack_id}, bought in {session_id}"
    grant_ids = {}
    for dimension, units in pack.grants.items():
        grant = await grants.add_grant(
            tx, tenant_id, dimension, units * quantity, expires_at, why, prepaid=True
        )
        grant_ids[dimension] = grant.id
    purchase = Purchase(tenant_id, session_id, pack_id, quantity, grant_ids, tx.now)
    await tx.execute(
        """
        INSERT INTO quotum.purchases
        VALUES (:tenant_id, :session_id, :pack, :quantity, :grant_ids, :purchased_at)
        """,
        **asdict(purchase) | {"grant_ids": json.dumps(grant_ids)},
    )
    await log.append(tx, _event(EventType.PACK_PURCHASED, purchase, reason, grant_ids=grant_ids))
    return purchase


async def take_back(tx: Transaction, purchase: Purchase, share: Fraction, reason: str) -> bool:
    """`share` is all of the payment that has gone back so far. False if that claims no more."""
    lost = await grants.refund_grants(
        tx, purchase.tenant_id, list(purchase.grant_ids.values()), share, reason
    )
    revoked = {dimension: f"{units:f}" for dimension, units in lost.items()}
    if revoked:
        await log.append(tx, _event(EventType.PACK_REFUNDED, purchase, reason, revoked=revoked))
    return bool(revoked)


def _event(kind: EventType, purchase: Purchase, reason: str, **more: object) -> Event:
    data = {
        "session_id": purchase.session_id,
        "pack": purchase.pack,
        "quantity": str(purchase.quantity),
    }
    return Event(kind, purchase.tenant_id, reason=reason, data=data | more)

"""Works out a one-off payment from all that is stored about it, and applies that to its pack.

Its subject is the payment intent, which its session, refunds and disputes all name. A session that
needed no payment, or is for no pack, is its own subject.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base.db.transactions import Transaction
from quotum.billing.gateways import inbox
from quotum.billing.gateways.inbox import StoredEvent
from quotum.billing.gateways.owners import find_tenant, link_customer
from quotum.billing.gateways.reports import Checkout, Dispute, GatewayEvent, PackOrder, Refund
from quotum.billing.gateways.states import Obstacle, Outcome, Recomputed
from quotum.billing.purchases.packs import find_pack
from quotum.billing.purchases.purchases import Purchase, find_purchase, grant_pack, take_back
from quotum.plans.catalog.model import MAX_QUANTITY
from quotum.plans.subscriptions.model import Gateway

PAYMENT_FAILED = "checkout.session.async_payment_failed"

_QUANTITY = re.compile(r"0*[1-9][0-9]{0,18}")


def is_payment(gateway: Gateway, subject: str) -> bool:
    return gateway is Gateway.STRIPE and subject.startswith(("pi_", "cs_"))


def order_in(event: GatewayEvent) -> PackOrder | None:
    return event.report.order if isinstance(event.report, Checkout) else None


async def recompute_payment(
    tx: Transaction, subject: str, stored: Sequence[StoredEvent], reason: str
) -> Recomputed:
    """The caller has taken the payment's turn, and no gate."""
    history = sorted((each.event for each in stored), key=lambda e: (_is_paid(e), e.as_of, e.id))
    undecided = [each.event for each in stored if each.outcome is Outcome.PARKED]
    verdicts: dict[str, Outcome | Obstacle] = {each.id: Outcome.IGNORED for each in undecided}
    sessions = [each for each in history if isinstance(each.report, Checkout)]
    order = order_in(sessions[-1]) if sessions else None
    purchase = await find_purchase(tx, order.session_id) if order else None
    tenant_id = purchase.tenant_id if purchase else await _find_buyer(tx, subject, sessions)
    tx = await tx.with_gates([tenant_id] if tenant_id else [])
    tenant_id = tenant_id if tx.gated else ""
    if tenant_id and any(isinstance(each.report, Checkout) for each in undecided):
        await link_customer(tx, Gateway.STRIPE, tenant_id, sessions[-1].customer_id)

    returned = max(map(_share_returned, history), default=Fraction(0))
    # Whoever dismissed it has seen to the buyer, so nothing may grant it later.
    is_closed = any(_is_paid(each.event) and each.outcome is Outcome.IGNORED for each in stored)
    changed = []
    if purchase:
        verdicts = dict.fromkeys(verdicts, Outcome.STALE)
    elif order and order.is_paid and not is_closed:
        result = await _fulfil(tx, tenant_id, order, reason)
        if isinstance(result, Purchase):
            purchase, changed = result, ["purchase"]
            verdicts = dict.fromkeys(verdicts, Outcome.APPLIED)
        elif returned < 1:
            verdicts |= {each.id: result for each in undecided if _is_paid(each)}
            await _announce(tx, EventType.PACK_PARKED, tenant_id, order, reason, parked_for=result)
    elif order and tenant_id and not order.is_paid:
        for failure in (each for each in undecided if each.type == PAYMENT_FAILED):
            await _announce(tx, EventType.PACK_PAYMENT_FAILED, tenant_id, order, reason)
            verdicts[failure.id] = Outcome.APPLIED

    if purchase and returned and await take_back(tx, purchase, returned, reason):
        changed.append("refund")
        verdicts |= {e.id: Outcome.APPLIED for e in history if _share_returned(e) == returned}
    # Those that came before the tenant was known are exported and erased with it too.
    earlier = {each.event.id: each.outcome for each in stored if each.tenant_id != tenant_id}
    await inbox.record_verdicts(tx, Gateway.STRIPE, tenant_id, {**earlier, **verdicts})
    return Recomputed(verdicts, tenant_id, changed)


async def _find_buyer(tx: Transaction, subject: str, sessions: Sequence[GatewayEvent]) -> str:
    """A pack waits for the tenant that the vendor named, whoever else the customer pays for."""
    if not sessions:
        return ""
    session = sessions[-1]
    if session.named_tenant and order_in(session):
        session = replace(session, customer_id="", report=None)
    return await find_tenant(tx, Gateway.STRIPE, subject, [session]) or ""


async def _fulfil(
    tx: Transaction, tenant_id: str, order: PackOrder, reason: str
) -> Purchase | Obstacle:
    if not tenant_id:
        return Obstacle.UNKNOWN_TENANT
    pack = await find_pack(tx, order.pack)
    if pack is None:
        return Obstacle.UNKNOWN_PACK
    quantity = int(order.quantity) if _QUANTITY.fullmatch(order.quantity) else 0
    if not 0 < quantity * max(pack.grants.values()) <= MAX_QUANTITY:
        return Obstacle.INVALID_QUANTITY
    subtotals = [(price.currency, price.amount_minor * quantity) for price in pack.prices]
    if (order.currency, order.subtotal_minor) not in subtotals:
        return Obstacle.WRONG_PRICE
    return await grant_pack(tx, tenant_id, order.session_id, order.pack, pack, quantity, reason)


def _is_paid(event: GatewayEvent) -> bool:
    order = order_in(event)
    return bool(order and order.is_paid)


def _share_returned(event: GatewayEvent) -> Fraction:
    """How much of the payment had gone back to the buyer by then."""
    match event.report:
        case Refund() as refund:
            return min(Fraction(refund.refunded_minor, refund.amount_minor), Fraction(1))
        case Dispute(is_lost=True):
            return Fraction(1)
    return Fraction(0)


async def _announce(
    tx: Transaction, kind: EventType, tenant_id: str, order: PackOrder, reason: str, **more: str
) -> None:
    data = {"session_id": order.session_id, "pack": order.pack, **more}
    await log.append_once(tx, Event(kind, tenant_id, reason=reason, data=data))

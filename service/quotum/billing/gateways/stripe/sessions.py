"""Asks Stripe for the packs that were paid for, in case an event about one was lost."""

from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Any

from quotum.base.db.transactions import Transaction
from quotum.billing.gateways import payloads
from quotum.billing.gateways.reports import GatewayEvent, blank_answer
from quotum.billing.gateways.stripe import objects
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.events import with_dispute, with_refund, with_session
from quotum.billing.gateways.stripe.payments import order_in
from quotum.plans.subscriptions.model import Gateway

# Sessions are listed by when they began, and a bank's payment can take weeks to clear.
LOOK_BACK = timedelta(days=30)


async def look_back_to(tx: Transaction) -> datetime:
    """Further, by as long as reconciling has not succeeded."""
    idle: timedelta | None = await tx.value(
        "SELECT clock_timestamp() - max(started_at) FROM quotum.sweep_runs"
        " WHERE sweep = 'reconcile' AND status = 'succeeded'"
    )
    return tx.now - LOOK_BACK - (idle or timedelta())


async def pack_sessions(stripe: StripeApi, since: datetime) -> AsyncIterator[list[Any]]:
    """Their bodies, page by page, each with its charge."""
    async for page in stripe.pages(
        "/v1/checkout/sessions",
        status="complete",
        created={"gte": int(since.timestamp())},
        expand=["data.payment_intent.latest_charge"],
    ):
        yield [
            body
            for body in page
            if isinstance(body, dict) and payloads.checked(objects.PackLabel, body).pack
        ]


async def read_payment(stripe: StripeApi, body: Any) -> list[GatewayEvent]:
    """The session, and then what has gone back of its payment. Nothing unless it is paid."""
    blank = blank_answer(Gateway.STRIPE)
    session = with_session(blank, body)
    order = order_in(session)
    if not (order and order.is_paid):
        return []
    returns = []
    if charge := payloads.checked(objects.ExpandedSession, body, "session").charge:
        returns.append(with_refund(blank, charge))
        if charge.get("disputed"):
            async for page in stripe.pages("/v1/disputes", payment_intent=session.subject):
                returns += [with_dispute(blank, each) for each in page]
    return [session, *(each for each in returns if each.subject == session.subject)]

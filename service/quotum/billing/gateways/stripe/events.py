"""Verifies and reads what Stripe posts."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import stripe
from pydantic import AliasPath, AwareDatetime, BaseModel, Field, StrictBool

from quotum.base.db import clock
from quotum.base.errors import Refused, Unauthenticated
from quotum.billing.gateways import payloads
from quotum.billing.gateways.payloads import Id
from quotum.billing.gateways.reports import (
    Checkout,
    Dispute,
    FailedInvoice,
    GatewayEvent,
    Pointer,
    Refund,
)
from quotum.billing.gateways.stripe import objects
from quotum.plans.subscriptions.model import Gateway

SIGNATURE_HEADER = "stripe-signature"
TOLERANCE_SECONDS = 300

_SIGNED_AT = re.compile(r"(?:^|,)\s*t=([^,]*)")
_SUBSCRIPTION_EVENTS = {
    f"customer.subscription.{verb}"
    for verb in (
        *("created", "updated", "deleted", "paused", "resumed"),
        *("pending_update_applied", "pending_update_expired", "trial_will_end"),
    )
}
_CHECKOUTS = {
    f"checkout.session.{verb}"
    for verb in ("completed", "async_payment_succeeded", "async_payment_failed")
}


class _Envelope(BaseModel):
    id: Id
    type: Id
    livemode: StrictBool = False
    account: Any = None
    context: Any = None


class _Snapshot(_Envelope):
    object: Literal["event"] = "event"
    created: objects.Instant
    body: Any = Field(None, validation_alias=AliasPath("data", "object"))


class _Thin(_Envelope):
    created: Annotated[AwareDatetime, Field(ge=clock.EARLIEST, lt=clock.LATEST)]
    related_id: Id | None = Field(None, validation_alias=AliasPath("related_object", "id"))


def verify(payload: bytes, header: str, secrets: Sequence[str]) -> None:
    if not secrets:
        raise Unauthenticated(
            "GATEWAY_NOT_CONFIGURED",
            "Set QUOTUM_STRIPE_WEBHOOK_SECRETS to the endpoint's signing secret.",
        )
    if not header.isascii() or not any(_is_signed(payload, header, each) for each in secrets):
        raise Unauthenticated(
            "BAD_SIGNATURE",
            "The Stripe signature matches none of QUOTUM_STRIPE_WEBHOOK_SECRETS. Check the secret,"
            " and that the payload is passed on byte for byte.",
        )
    if not _is_recent(header):
        raise Unauthenticated(
            "STALE_SIGNATURE",
            f"The signature's time is over {TOLERANCE_SECONDS} seconds from now. Have Stripe send"
            " the event again, and check this server's clock.",
        )


def _is_recent(header: str) -> bool:
    """Stripe's own check lets any time in the future pass. A second `t` might not be signed."""
    match _SIGNED_AT.findall(header):
        case [seconds] if re.fullmatch(r"\d{1,12}", seconds):
            return abs(int(seconds) - time.time()) <= TOLERANCE_SECONDS
    return False


def _is_signed(payload: bytes, header: str, secret: str) -> bool:
    try:
        stripe.WebhookSignature.verify_header(payload.decode(), header, secret)
    except (stripe.SignatureVerificationError, UnicodeDecodeError):
        return False  # Its message can hold the end of the secret.
    return True


def read(payload: bytes, production: bool) -> GatewayEvent:
    document = payloads.load(payload)
    is_thin = isinstance(document, dict) and document.get("object") == "v2.core.event"
    envelope: _Thin | _Snapshot = (
        payloads.checked(_Thin, document) if is_thin else payloads.checked(_Snapshot, document)
    )
    if production and not envelope.livemode:
        raise Refused(
            "TEST_EVENT_IN_PRODUCTION",
            "This is a test-mode event, and Quotum runs in production. Send it to a deployment"
            " with another QUOTUM_ENVIRONMENT.",
        )
    event = GatewayEvent(Gateway.STRIPE, envelope.id, envelope.type, envelope.created)
    # An organization's own accounts have a `context` too. Thin events have no `account`, but one
    # that may be ours only leads to a fetch with our own key.
    if envelope.account or "/" in str(envelope.context):
        return event  # A connected account's business.
    if isinstance(envelope, _Snapshot):
        return _with_report(event, envelope.body)
    if event.type.startswith("v1.customer.subscription.") and envelope.related_id:
        return replace(event, subject=envelope.related_id, report=Pointer())
    if event.type.startswith("v1.charge.dispute.") and envelope.related_id:
        return replace(event, report=Dispute(id=envelope.related_id))
    return event


def with_subscription(event: GatewayEvent, body: Any) -> GatewayEvent:
    held = payloads.checked(objects.Subscription, body, "data", "object")
    return replace(
        event,
        subject=held.id,
        customer_id=held.customer or "",
        named_tenant=held.named_tenant,
        report=held.snapshot(),
    )


def _with_report(event: GatewayEvent, body: Any) -> GatewayEvent:
    if event.type == "customer.subscription.deleted" and isinstance(body, dict):
        # It has ended, whatever else the object says or leaves out.
        status = "incomplete_expired" if body.get("status") == "incomplete_expired" else "canceled"
        body = {"items": {"data": []}, **body, "status": status}
    if event.type in _SUBSCRIPTION_EVENTS:
        return with_subscription(event, body)
    if event.type == "invoice.payment_failed":
        # An invoice never sets a status. A failed one only helps to date the start of grace.
        invoice = payloads.checked(objects.Invoice, body, "data", "object")
        return replace(
            event,
            subject=invoice.subscription or "",
            customer_id=invoice.customer or "",
            report=FailedInvoice(due_at=invoice.due_date) if invoice.subscription else None,
        )
    if event.type.startswith("charge.dispute."):
        return with_dispute(event, body)
    if event.type == "charge.refunded":
        return with_refund(event, body)
    if event.type in _CHECKOUTS:
        return with_session(event, body)
    return event


def with_dispute(event: GatewayEvent, body: Any) -> GatewayEvent:
    dispute = payloads.checked(objects.Dispute, body, "data", "object").report()
    return replace(event, subject=dispute.payment_id if dispute.is_lost else "", report=dispute)


def with_refund(event: GatewayEvent, body: Any) -> GatewayEvent:
    """A charge does not say whether it bought a pack, and its session's event may come later."""
    charge = payloads.checked(objects.Charge, body, "data", "object")
    if not (charge.payment_id and charge.amount and charge.amount_refunded):
        return event
    refund = Refund(amount_minor=charge.amount, refunded_minor=charge.amount_refunded)
    return replace(event, subject=charge.payment_id, report=refund)


def with_session(event: GatewayEvent, body: Any) -> GatewayEvent:
    session = payloads.checked(objects.CheckoutSession, body, "data", "object")
    order = session.order()
    names_tenant = session.client_reference_id or session.named_tenant
    if not (order or (names_tenant and (session.subscription or session.customer))):
        return event
    return replace(
        event,
        subject=(session.payment_id if order else session.subscription) or session.id,
        customer_id=session.customer or "",
        named_tenant=session.named_tenant,
        report=Checkout(client_reference_id=session.client_reference_id, order=order),
    )

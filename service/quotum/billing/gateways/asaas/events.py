"""Verifies and reads what Asaas posts."""

import hmac
import re
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from quotum.base.db import clock
from quotum.base.errors import Unauthenticated
from quotum.billing.gateways import payloads
from quotum.billing.gateways.payloads import Id, Label
from quotum.billing.gateways.reports import AsaasSnapshot, Charge, ChargeState, GatewayEvent
from quotum.plans.subscriptions.model import Gateway

TOKEN_HEADER = "asaas-access-token"
# Asaas writes times without an offset.
ZONE = ZoneInfo("America/Sao_Paulo")

# By the end of an event's name, or by a payment's status.
_CHARGE_STATES = {
    "CREATED": ChargeState.PENDING,
    "PENDING": ChargeState.PENDING,
    "OVERDUE": ChargeState.OVERDUE,
    "DUNNING_REQUESTED": ChargeState.OVERDUE,
    "CREDIT_CARD_CAPTURE_REFUSED": ChargeState.PENDING,
    "DELETED": ChargeState.DELETED,
    "CONFIRMED": ChargeState.PAID,
    "RECEIVED": ChargeState.PAID,
    "RECEIVED_IN_CASH": ChargeState.PAID,
    "DUNNING_RECEIVED": ChargeState.PAID,
    "AWAITING_CHARGEBACK_REVERSAL": ChargeState.PAID,
    "REFUNDED": ChargeState.REVERSED,
    "RECEIVED_IN_CASH_UNDONE": ChargeState.REVERSED,
    "CHARGEBACK_REQUESTED": ChargeState.REVERSED,
    "CHARGEBACK_DISPUTE": ChargeState.REVERSED,
}
_READ_BY_STATUS = ("PAYMENT_UPDATED", "PAYMENT_RESTORED")
_SUBSCRIPTION_EVENTS = ("CREATED", "UPDATED", "INACTIVATED", "DELETED")


def _instant(text: object) -> datetime:
    if not isinstance(text, str):
        raise ValueError("not a date")
    moment = datetime.fromisoformat(re.sub(r"^(\d\d)/(\d\d)/(\d{4})", r"\3-\2-\1", text))
    if not clock.EARLIEST.year < moment.year < clock.LATEST.year:
        raise ValueError("out of range")
    return moment if moment.tzinfo else moment.replace(tzinfo=ZONE)


Instant = Annotated[datetime, BeforeValidator(_instant)]
Day = Annotated[date, BeforeValidator(lambda text: _instant(text).date())]
Reais = Annotated[Decimal, Field(ge=0, lt=10**15)]


class _Object(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    id: Id
    customer: Id | None = None
    status: Label = ""
    deleted: bool | None = None
    external_reference: Label = ""
    date_created: Day | None = None
    value: Reais | None = None
    # A payment's value before interest and fines were added to it.
    original_value: Reais | None = None

    @property
    def amount_minor(self) -> int | None:
        value = self.original_value or self.value
        return None if value is None else round(value * 100)


class _Subscription(_Object):
    cycle: Label = ""
    next_due_date: Day | None = None


class _Payment(_Object):
    subscription: Id
    due_date: Day


class _Envelope(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    id: Id
    event: Id
    date_created: Instant
    subscription: Any = None
    payment: Any = None


def verify(token: str, expected: str) -> None:
    if not expected:
        raise Unauthenticated(
            "GATEWAY_NOT_CONFIGURED", "Set QUOTUM_ASAAS_WEBHOOK_TOKEN to the webhook's token."
        )
    if not hmac.compare_digest(token.encode(), expected.encode()):
        raise Unauthenticated(
            "BAD_SIGNATURE", f"The {TOKEN_HEADER} is missing, or not QUOTUM_ASAAS_WEBHOOK_TOKEN."
        )


def read(payload: bytes) -> GatewayEvent:
    envelope = payloads.checked(_Envelope, payloads.load(payload))
    event = GatewayEvent(Gateway.ASAAS, envelope.id, envelope.event, envelope.date_created)
    noun, _, verb = event.type.partition("_")
    if noun == "SUBSCRIPTION" and verb in _SUBSCRIPTION_EVENTS:
        return with_subscription(event, envelope.subscription)
    if noun == "PAYMENT" and (verb in _CHARGE_STATES or event.type in _READ_BY_STATUS):
        return with_payment(event, envelope.payment)
    return event


def with_subscription(event: GatewayEvent, body: Any) -> GatewayEvent:
    held = payloads.checked(_Subscription, body, "subscription")
    snapshot = AsaasSnapshot(
        status="INACTIVE" if event.type == "SUBSCRIPTION_INACTIVATED" else held.status or "ACTIVE",
        is_deleted=bool(held.deleted) or event.type == "SUBSCRIPTION_DELETED",
        external_reference=held.external_reference,
        amount_minor=held.amount_minor,
        cycle=held.cycle,
        created_on=held.date_created,
        next_due_on=held.next_due_date,
    )
    return replace(event, subject=held.id, customer_id=held.customer or "", report=snapshot)


def with_payment(event: GatewayEvent, body: Any) -> GatewayEvent:
    if isinstance(body, dict) and not body.get("subscription"):
        return event  # A single sale.
    payment = payloads.checked(_Payment, body, "payment")
    state = _CHARGE_STATES.get(event.type.removeprefix("PAYMENT_")) or (
        ChargeState.DELETED if payment.deleted else _CHARGE_STATES.get(payment.status)
    )
    event = replace(event, subject=payment.subscription, customer_id=payment.customer or "")
    if state is None:
        return event
    charge = Charge(
        id=payment.id,
        state=state,
        due_on=payment.due_date,
        external_reference=payment.external_reference,
        amount_minor=payment.amount_minor,
        created_on=payment.date_created,
    )
    return replace(event, report=charge)

"""The fields that Quotum reads of Stripe's objects, in the shapes before and after 2025."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from quotum.base.db import clock
from quotum.billing.gateways import reports
from quotum.billing.gateways.payloads import Id, Label
from quotum.billing.gateways.reports import Period, StripeItem, StripeSnapshot


def _instant(seconds: Any) -> datetime | None:
    if seconds is None or seconds == 0:
        return None
    is_number = isinstance(seconds, int | Decimal) and not isinstance(seconds, bool)
    if not is_number or not 0 < seconds < int(clock.LATEST.timestamp()):
        raise ValueError("not a time in seconds")
    return datetime.fromtimestamp(int(seconds), UTC)


def _id_of(value: Any) -> Any:
    """A reference is an id, or the whole object if it was expanded."""
    return value.get("id") if isinstance(value, dict) else value


Instant = Annotated[datetime, BeforeValidator(_instant)]
MaybeInstant = Annotated[datetime | None, BeforeValidator(_instant)]
Amount = Annotated[int, Field(ge=0, lt=2**63)]
Reference = Annotated[Id | None, BeforeValidator(_id_of)]


class Owned(BaseModel):
    customer: Reference = None
    named_tenant: Label = Field("", validation_alias=AliasPath("metadata", "tenant_id"))


class _Periodic(BaseModel):
    current_period_start: MaybeInstant = None
    current_period_end: MaybeInstant = None

    @property
    def period(self) -> Period | None:
        start, end = self.current_period_start, self.current_period_end
        return (start, end) if start and end and start < end else None


def _of_price(name: str) -> AliasChoices:
    return AliasChoices(AliasPath("price", "recurring", name), AliasPath("plan", name))


class _Item(_Periodic):
    price: Reference = None
    plan: Reference = None
    quantity: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    usage_type: Label = Field("", validation_alias=_of_price("usage_type"))
    meter: Reference = Field(None, validation_alias=_of_price("meter"))
    interval: Label = Field("", validation_alias=_of_price("interval"))
    interval_count: Annotated[int, Field(ge=1, le=1100)] | None = Field(
        None, validation_alias=_of_price("interval_count")
    )

    @property
    def is_metered(self) -> bool | None:
        if self.meter or self.usage_type:
            return bool(self.meter) or self.usage_type == "metered"
        return None

    @property
    def period_length(self) -> str:
        is_known = self.interval in ("day", "week", "month", "year")
        return f"{self.interval_count or 1} {self.interval}" if is_known else ""


class _Items(BaseModel):
    data: list[_Item]
    has_more: bool = False


class Subscription(Owned, _Periodic):
    id: Id
    status: Id
    items: _Items
    billing_cycle_anchor: MaybeInstant = None
    start_date: MaybeInstant = None
    trial_end: MaybeInstant = None
    cancel_at: MaybeInstant = None
    cancel_at_period_end: bool | None = None
    ended_at: MaybeInstant = None
    pause_collection: Any = None
    latest_invoice: Reference = None
    collection_method: Label = ""

    def snapshot(self) -> StripeSnapshot:
        items = [
            StripeItem(
                price_id=item.price or item.plan or "",
                quantity=1 if item.quantity is None else item.quantity,
                period=item.period or self.period,
                is_metered=item.is_metered,
                meter_id=item.meter or "",
                period_length=item.period_length,
                has_quantity=item.quantity is not None,
            )
            for item in self.items.data
        ]
        return StripeSnapshot(
            status=self.status,
            items=tuple(items),
            has_more_items=self.items.has_more,
            anchor=self.billing_cycle_anchor or self.start_date,
            trial_end=self.trial_end,
            cancel_at=self.cancel_at,
            cancel_at_period_end=bool(self.cancel_at_period_end),
            ended_at=self.ended_at,
            is_collection_paused=bool(self.pause_collection),
            started_at=self.start_date,
            latest_invoice=self.latest_invoice or "",
            sends_invoices=self.collection_method == "send_invoice",
        )


class Invoice(BaseModel):
    due_date: MaybeInstant = None
    customer: Reference = None
    subscription: Reference = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("parent", "subscription_details", "subscription"), "subscription"
        ),
    )


class _OfPayment(BaseModel):
    payment_intent: Reference = None

    @property
    def payment_id(self) -> str:
        intent = self.payment_intent or ""
        return intent if intent.startswith("pi_") else ""


class Dispute(_OfPayment):
    id: Id
    status: Label = ""
    charge: Reference = None

    def report(self) -> reports.Dispute:
        return reports.Dispute(
            id=self.id, status=self.status, charge_id=self.charge or "", payment_id=self.payment_id
        )


class Charge(_OfPayment):
    amount: Amount = 0
    amount_refunded: Amount = 0


class PackLabel(BaseModel):
    pack: Label = Field("", validation_alias=AliasPath("metadata", "pack"))


def _before_conversion(converted: str, name: str) -> AliasChoices:
    """Before 2025, Adaptive Pricing put the buyer's currency in place of the price's."""
    return AliasChoices(AliasPath("currency_conversion", converted), name)


class CheckoutSession(Owned, _OfPayment, PackLabel):
    id: Id
    mode: Label = ""
    subscription: Reference = None
    client_reference_id: Label = ""
    pack_quantity: Label = Field("1", validation_alias=AliasPath("metadata", "pack_quantity"))
    payment_status: Label = ""
    currency: Label = Field("", validation_alias=_before_conversion("source_currency", "currency"))
    amount_subtotal: Amount | None = Field(
        None, validation_alias=_before_conversion("amount_subtotal", "amount_subtotal")
    )

    def order(self) -> reports.PackOrder | None:
        if not (self.mode == "payment" and self.pack):
            return None
        return reports.PackOrder(
            session_id=self.id,
            pack=self.pack,
            quantity=self.pack_quantity.strip(),
            is_paid=self.payment_status in ("paid", "no_payment_required"),
            currency=self.currency.upper(),
            subtotal_minor=self.amount_subtotal,
        )


class ExpandedSession(BaseModel):
    charge: dict[str, Any] | None = Field(
        None, validation_alias=AliasPath("payment_intent", "latest_charge")
    )


class UnitPrice(BaseModel):
    billing_scheme: Label = ""
    currency: Label = ""
    unit_amount: Amount | None = None
    unit_amount_decimal: Annotated[Decimal, Field(ge=0, max_digits=40)] | None = None
    divide_by: int = Field(1, ge=1, validation_alias=AliasPath("transform_quantity", "divide_by"))


class Price(BaseModel):
    id: Id
    unit_amount: int | None = None
    currency: Label = ""
    interval: Label = Field("", validation_alias=AliasPath("recurring", "interval"))
    interval_count: int = Field(1, validation_alias=AliasPath("recurring", "interval_count"))

"""What Quotum keeps of a gateway's messages. These are stored, so fields can only be added."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum, auto
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from quotum.plans.catalog.model import Interval
from quotum.plans.subscriptions.model import Gateway, Status

Period = tuple[datetime, datetime]

# How far a file may be out about a period's bound: by the time of day, the zone, and a last day
# given in place of the end.
IMPORT_SLACK = timedelta(days=3)


class _Report(BaseModel):
    model_config = ConfigDict(frozen=True)


class StripeItem(_Report):
    price_id: str
    quantity: int
    period: Period | None
    is_metered: bool | None = None
    """None if the message does not say, as in all that 0.1.0 stored."""
    meter_id: str = ""
    period_length: str = ""
    """Such as "3 month"."""
    has_quantity: bool = True


class StripeSnapshot(_Report):
    kind: Literal["stripe_subscription"] = "stripe_subscription"
    status: str
    items: tuple[StripeItem, ...]
    has_more_items: bool
    anchor: datetime | None
    trial_end: datetime | None
    cancel_at: datetime | None
    cancel_at_period_end: bool
    ended_at: datetime | None
    is_collection_paused: bool
    started_at: datetime | None = None
    latest_invoice: str = ""
    sends_invoices: bool = False
    """Whether the customer is given time to pay, instead of being charged."""


class FailedInvoice(_Report):
    kind: Literal["failed_invoice"] = "failed_invoice"
    due_at: datetime | None = None


class Dispute(_Report):
    """Each is passed on to the worker. Only a lost one is stored, under its payment."""

    kind: Literal["dispute"] = "dispute"
    id: str
    status: str = ""
    charge_id: str = ""
    payment_id: str = ""

    @property
    def is_lost(self) -> bool:
        return self.status == "lost"


class Refund(_Report):
    kind: Literal["refund"] = "refund"
    amount_minor: int
    refunded_minor: int
    """By all the charge's refunds so far."""


class PackOrder(_Report):
    session_id: str
    pack: str
    quantity: str
    """As the vendor wrote it."""
    is_paid: bool
    currency: str
    subtotal_minor: int | None


class Checkout(_Report):
    kind: Literal["checkout"] = "checkout"
    client_reference_id: str
    order: PackOrder | None = None


class Pointer(_Report):
    """A thin event: it says only that the subscription should be fetched."""

    kind: Literal["pointer"] = "pointer"


class AsaasSnapshot(_Report):
    kind: Literal["asaas_subscription"] = "asaas_subscription"
    status: str
    is_deleted: bool
    external_reference: str
    amount_minor: int | None
    cycle: str
    created_on: date | None
    next_due_on: date | None


class ChargeState(StrEnum):
    """In the order in which reports of one second are taken."""

    PENDING = auto()
    OVERDUE = auto()
    DELETED = auto()
    PAID = auto()
    REVERSED = auto()


class Charge(_Report):
    kind: Literal["asaas_payment"] = "asaas_payment"
    id: str
    state: ChargeState
    due_on: date
    external_reference: str
    amount_minor: int | None
    created_on: date | None = None
    overdue_since: datetime | None = None
    """For a fetched charge, whose report is later than the failure."""


class Imported(_Report):
    """How an imported subscription stood before its gateway first spoke."""

    kind: Literal["imported"] = "imported"
    status: Status
    interval: Interval
    anchor: datetime
    period: Period | None
    trial_ends_at: datetime | None
    past_due_since: datetime | None
    cancel_at: datetime | None
    open_since: datetime | None = None
    """The start of the period in which usage was being counted by then."""


Report = (
    StripeSnapshot
    | FailedInvoice
    | Dispute
    | Refund
    | Checkout
    | Pointer
    | AsaasSnapshot
    | Charge
    | Imported
)
REPORTS: TypeAdapter[Report] = TypeAdapter(Annotated[Report, Field(discriminator="kind")])


class Source(StrEnum):
    EVENT = auto()
    FETCH = auto()
    IMPORT = auto()


@dataclass(frozen=True, slots=True)
class GatewayEvent:
    gateway: Gateway
    id: str
    type: str
    as_of: datetime
    subject: str = ""
    customer_id: str = ""
    named_tenant: str = ""
    """From the object's `metadata.tenant_id`."""
    report: Report | None = None
    """None for an event that says nothing about rights."""
    source: Source = Source.EVENT


def blank_answer(gateway: Gateway) -> GatewayEvent:
    """For a reader to fill in with what was fetched. It gets its id and time when it is stored."""
    return GatewayEvent(gateway, "", "fetch", datetime.now(UTC), source=Source.FETCH)

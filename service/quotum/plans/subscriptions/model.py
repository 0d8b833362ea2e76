"""What a subscription is."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from enum import StrEnum

from quotum.plans.catalog.model import Interval


class Status(StrEnum):
    INCOMPLETE = "incomplete"
    TRIALING = "trialing"
    ACTIVE = "active"
    PAST_DUE = "past_due"
    UNPAID = "unpaid"
    PAUSED = "paused"
    CANCELED = "canceled"
    EXPIRED = "expired"

    @property
    def is_final(self) -> bool:
        return self in (Status.CANCELED, Status.EXPIRED)


class Gateway(StrEnum):
    STRIPE = "stripe"
    ASAAS = "asaas"


@dataclass(frozen=True, slots=True)
class Outlook:
    """What SQL works out from the stored row, at the time of reading."""

    current_period_start: datetime | None = None
    current_period_end: datetime | None = None
    grace_ends_at: datetime | None = None
    term_ends_at: datetime | None = None
    deadlines: tuple[tuple[str, datetime], ...] = ()
    """Each cause with which the clock will act or has acted, in order."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Subscription:
    """A row of `quotum.subscriptions`, whose definition explains the columns."""

    tenant_id: str
    id: str
    plan: str
    """Empty if it holds only add-ons or metered prices."""
    plan_version: int | None
    status: Status
    quantity: int = 1
    add_ons: Mapping[str, int] = field(default_factory=dict)
    billing_interval: Interval
    billing_anchor: datetime
    billing_time_zone: str | None = None
    period_start: datetime | None = None
    period_end: datetime | None = None
    trial_ends_at: datetime | None = None
    valid_until: date | None = None
    past_due_since: datetime | None = None
    cancel_at: datetime | None = None
    cancel_is_final: bool = True
    pause_at: datetime | None = None
    next_plan: str | None = None
    next_plan_version: int | None = None
    next_plan_at: datetime | None = None
    next_interval: Interval | None = None
    gateway: Gateway | None = None
    gateway_subscription_id: str | None = None
    gateway_status: str | None = None
    activated_at: datetime | None = None
    imported_at: datetime | None = None
    ended_at: datetime | None = None
    created_at: datetime
    sequence: int = 0
    outlook: Outlook = field(default=Outlook(), compare=False)


COLUMNS = tuple(
    each.name for each in fields(Subscription) if each.name not in ("sequence", "outlook")
)

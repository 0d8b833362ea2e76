"""A subscription or membership as a row states it, and as Quotum will store it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from quotum.admin.imports.columns import INSTANTS
from quotum.admin.imports.renewals import anchor_and_start
from quotum.base.ids import new_id
from quotum.plans.catalog.model import Interval
from quotum.plans.catalog.store import Offer
from quotum.plans.subscriptions.model import Gateway, Status, Subscription
from quotum.plans.subscriptions.starting import MAX_UNITS, interval_of

Fault = tuple[str, str]
"""A column, and what is wrong with it."""

_OWING = (Status.PAST_DUE, Status.UNPAID)
_NEVER_PAID = (Status.INCOMPLETE, Status.TRIALING)


@dataclass(frozen=True, slots=True)
class Holding:
    """Its fields are named after the columns."""

    row: int
    plan: str = ""
    status: Status | None = None
    interval: Interval | None = None
    quantity: int = 1
    valid_until: date | None = None
    started_at: datetime | None = None
    trial_ends_at: datetime | None = None
    current_period_start: datetime | None = None
    current_period_end: datetime | None = None
    past_due_since: datetime | None = None
    cancel_at: datetime | None = None
    ended_at: datetime | None = None
    stripe_subscription_id: str | None = None
    asaas_subscription_id: str | None = None
    add_ons: Mapping[str, int] | None = None
    """Set only by Stripe's export, whose subscriptions may also lack a plan."""
    billing_time_zone: str = "UTC"

    @property
    def gateway(self) -> Gateway | None:
        if self.stripe_subscription_id:
            return Gateway.STRIPE
        return Gateway.ASAAS if self.asaas_subscription_id else None

    @property
    def gateway_id(self) -> str | None:
        return self.stripe_subscription_id or self.asaas_subscription_id

    @property
    def identity(self) -> object:
        """Two rows of a tenant that share it speak of one subscription."""
        if self.gateway:
            return self.gateway, self.gateway_id
        return (self.plan, self.valid_until) if self.valid_until else self.ended_at

    def in_zone(self, time_zone: str) -> "Holding":
        """With each time that has no offset read on that zone's clocks."""
        zone = ZoneInfo(time_zone)
        placed = {
            name: moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
            for name in INSTANTS
            if (moment := getattr(self, name))
        }
        if not placed:
            return self
        # Exact instants of a Stripe subscription come from Stripe, which counts in UTC.
        is_stripes = self.stripe_subscription_id and all(getattr(self, n).tzinfo for n in placed)
        return replace(self, **placed, billing_time_zone="UTC" if is_stripes else time_zone)


def faults_of_form(held: Holding) -> Iterator[Fault]:
    """Cells that are missing, or that do not go together."""
    status = held.status
    if not held.plan and held.add_ons is None:
        yield "plan", "the row describes a subscription, but no plan. Name the plan."
    if not 1 <= held.quantity <= MAX_UNITS:
        yield "quantity", f"it must lie between 1 and {MAX_UNITS}. Correct it, or empty it."
    if held.stripe_subscription_id and held.asaas_subscription_id:
        yield "asaas_subscription_id", "a subscription has one gateway. Give each its own row."
    if held.gateway and held.valid_until:
        fix = "Move the date to current_period_end, or to cancel_at if it is not to renew."
        yield "valid_until", f"a gateway's subscription has no fixed term. {fix}"
    if status is None:
        if held.trial_ends_at or held.past_due_since or held.ended_at:
            yield "status", "a row with a trial, arrears or an end must give its status."
        return
    if status is Status.TRIALING and not held.trial_ends_at:
        yield "trial_ends_at", "a trial needs an end. Write when it ends."
    if status in _OWING and not held.past_due_since:
        yield "past_due_since", f"{status} needs the date of the first failed payment. Write it."
    if held.past_due_since and status not in (*_OWING, Status.CANCELED):
        yield "past_due_since", f"what is {status} owes nothing. Empty it, or change the status."
    if held.ended_at and not status.is_final:
        yield "ended_at", f"what is {status} has not ended. Use cancel_at, or change the status."


def faults_of_time(held: Holding, now: datetime) -> Iterator[Fault]:
    """For one that has been put in its zone."""
    for name in ("started_at", "current_period_start", "past_due_since", "ended_at"):
        if (moment := getattr(held, name)) and moment > now:
            yield name, f"it lies in the future, at {moment:%Y-%m-%d %H:%M} UTC. Correct the date."
    start, end = held.current_period_start, held.current_period_end
    if start and end and start >= end:
        yield "current_period_end", "the period must end after it starts. Correct the dates."
    if held.status and held.status.is_final and not held.ended_at and (held.cancel_at or now) > now:
        yield "status", f"{held.status} ends it now. Write active to keep it until cancel_at."


def as_subscription(held: Holding, tenant_id: str, offer: Offer, now: datetime) -> Subscription:
    """Before the clock has had its say. The holding has been put in its zone."""
    status = held.status or Status.ACTIVE
    interval = interval_of(offer, held.interval or "")
    start, end = held.current_period_start, held.current_period_end
    ended_at = (held.ended_at or held.cancel_at or now) if status.is_final else None
    began = min(filter(None, (held.started_at, start, held.past_due_since, ended_at, now)))
    anchor = start or held.started_at or now
    if status is Status.TRIALING and held.trial_ends_at:
        # The trial is the first period, as it is for one that starts here.
        anchor = held.trial_ends_at
        start, end = (start or began, anchor) if (start or began) < anchor else (None, None)
    elif start or end:
        origins = held.trial_ends_at, held.started_at
        zone = ZoneInfo(held.billing_time_zone)
        anchor, start = anchor_and_start(start, end, origins, interval, zone, now)
    was_paid = status not in _NEVER_PAID and not (
        status is Status.EXPIRED and held.valid_until is None
    )
    return Subscription(
        tenant_id=tenant_id,
        id=new_id("sub"),
        plan=offer.plan,
        plan_version=offer.version if offer.plan else None,
        status=status,
        quantity=held.quantity,
        add_ons=held.add_ons or {},
        billing_interval=interval,
        billing_anchor=anchor,
        billing_time_zone=None if held.billing_time_zone == "UTC" else held.billing_time_zone,
        period_start=start if end else None,
        period_end=end,
        trial_ends_at=held.trial_ends_at,
        valid_until=held.valid_until,
        past_due_since=held.past_due_since,
        cancel_at=held.cancel_at,
        cancel_is_final=held.gateway is None,
        gateway=held.gateway,
        gateway_subscription_id=held.gateway_id,
        activated_at=began if was_paid else None,
        imported_at=now,
        ended_at=ended_at,
        created_at=now,
    )

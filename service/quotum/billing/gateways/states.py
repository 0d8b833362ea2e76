"""What a subscription's history adds up to, in terms that both gateways share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from quotum.billing.gateways.reports import Period
from quotum.plans.catalog.model import Interval
from quotum.plans.subscriptions.model import Status


class Outcome(StrEnum):
    APPLIED = auto()
    DUPLICATE = auto()
    STALE = auto()
    IGNORED = auto()
    PARKED = auto()


class Obstacle(StrEnum):
    """Why an event is parked."""

    UNKNOWN_TENANT = auto()
    UNKNOWN_PLAN = auto()
    UNKNOWN_STATUS = auto()
    UNKNOWN_SUBSCRIPTION = auto()
    NEEDS_FETCH = auto()
    UNKNOWN_PACK = auto()
    INVALID_QUANTITY = auto()
    WRONG_PRICE = auto()


class Oddity(StrEnum):
    """Worth telling an operator, though the rest was applied."""

    UNKNOWN_PRICE = auto()
    UNKNOWN_STATUS = auto()
    NO_PERIOD = auto()
    ITEMS_CUT_SHORT = auto()
    DISPUTE = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class GatewayState:
    """How the subscription stands by the gateway's word, before the clock has its say."""

    status: Status
    gateway_status: str
    plan: str
    quantities: tuple[int, Mapping[str, int]] | None = None
    """Its seats and its add-ons, if the gateway tells of such."""
    interval: Interval
    anchor: datetime
    period: Period | None = None
    trial_ends_at: datetime | None = None
    past_due_since: datetime | None = None
    cancel_at: datetime | None = None
    cancel_is_final: bool = False
    pause_at: datetime | None = None
    activated_at: datetime | None = None
    ended_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    state: GatewayState | None
    """None while too little is known."""
    verdicts: Mapping[str, Outcome | Obstacle]
    """By event id."""
    oddities: list[tuple[Oddity, str]] = field(default_factory=list)
    revivals: Mapping[str, Status] = field(default_factory=dict)
    """The live statuses reported after a final one, by event id."""


@dataclass(frozen=True, slots=True)
class Recomputed:
    verdicts: dict[str, Outcome | Obstacle]
    """For each event that was parked, the new one included."""
    tenant_id: str = ""
    changed: list[str] = field(default_factory=list)
    oddities: list[tuple[Oddity, str]] = field(default_factory=list)

"""What the callers asked, and what they were told."""

import time
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum, auto


class Kind(StrEnum):
    CONSUME = auto()
    RELEASE = auto()
    RESERVE = auto()
    SETTLE = auto()
    REFUND = auto()
    CREATE_TENANT = auto()
    SUBSCRIBE = auto()
    FAIL_PAYMENT = auto()
    PAY = auto()
    UPGRADE = auto()


class Outcome(StrEnum):
    ACKNOWLEDGED = auto()
    DENIED = auto()
    """For a limit."""
    REFUSED = auto()
    """With an error that promises no effect, as from a full server."""
    UNKNOWN = auto()


@dataclass(slots=True)
class Call:
    """One request, however often it was sent."""

    tenant: str
    kind: Kind
    key: str
    dimension: str = ""
    quantity: int = 0
    held: int = 0
    """For a settlement, what was reserved."""
    member: str = ""
    plan: str = ""
    sent_at: float = field(default_factory=time.monotonic)
    acknowledged_at: float | None = None
    told_used: int | None = None
    told_related: dict[tuple[str, str], Decimal] | None = None
    """The usage of a pool and its cap, by dimension and entity."""
    first_answers: int = 0
    """The acknowledgements that were not marked as replayed."""
    unanswered: int = 0
    """The attempts that may or may not have had their effect."""
    was_denied: bool = False
    error: str = ""
    """One that no fault excuses."""

    @property
    def outcome(self):
        if self.acknowledged_at is not None:
            return Outcome.ACKNOWLEDGED
        if self.unanswered:
            return Outcome.UNKNOWN
        return Outcome.DENIED if self.was_denied else Outcome.REFUSED

    def hear(self, response, at=None):
        """Notes an answer, and returns whether it acknowledged the call."""
        if not getattr(response, "allowed", True):
            self.was_denied = True
            return False
        self.acknowledged_at = self.acknowledged_at or at or time.monotonic()
        self.first_answers += not getattr(response, "replayed", True)
        if self.told_used is None and self.kind in (Kind.CONSUME, Kind.RESERVE, Kind.RELEASE):
            self.told_used = response.quotas[0].used
            if self.member:
                self.told_related = {
                    (each.dimension, each.entity): Decimal(each.exact_used)
                    for each in response.related_quotas
                }
        return True


@dataclass(slots=True)
class Use:
    """A holder's call for tokens. It has no key, so only totals can be compared."""

    quantity: int
    asked_at: float
    answered_at: float | None = None
    outcome: Outcome = Outcome.UNKNOWN
    is_leased: bool = False


@dataclass
class Race:
    """What the holders of one tenant's leases were told, and what was done to them."""

    tenant: str
    limit: int
    uses: list[Use] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    were_killed: bool = False
    cut_off: tuple[float, float] | None = None
    """From when until when they could reach no server."""
    lowered_at: float | None = None
    """When the limit had been lowered to what was already used."""

    def allowed(self):
        return [use for use in self.uses if use.outcome is Outcome.ACKNOWLEDGED]

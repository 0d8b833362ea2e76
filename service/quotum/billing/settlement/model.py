"""What a cost batch holds."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import RowMapping

from quotum.accounts.events.model import Event, EventType

# Stripe knows an identifier, and can cancel its event, for this long.
STRIPE_REMEMBERS = timedelta(hours=24)
RESEND_FOR = STRIPE_REMEMBERS - timedelta(hours=1)
OLDEST_ACCEPTED = timedelta(days=35) - timedelta(minutes=10)
MAX_DIGITS = 15


class State(StrEnum):
    PENDING = auto()
    WAITING = auto()
    UNKNOWN = auto()
    HELD = auto()
    FAILED = auto()
    VOIDING = auto()
    SETTLED = auto()
    VOIDED = auto()
    UNBILLED = auto()


OPEN_STATES = tuple(s for s in State if s not in (State.SETTLED, State.VOIDED, State.UNBILLED))


@dataclass(frozen=True, slots=True)
class Batch:
    id: str
    tenant_id: str
    window_reference: str
    identifier: str
    event_name: str
    customer_id: str
    dimension: str | None
    usage: Decimal | None
    value: Decimal
    stamped_at: datetime
    period_end: datetime | None
    state: State
    reason: str
    detail: str
    first_sent_at: datetime | None
    last_sent_at: datetime | None
    settled_at: datetime | None
    external_reference: str
    is_late: bool
    created_at: datetime
    sequence: int

    def event(self, kind: EventType, reason: str = "") -> Event:
        data = {
            "cost_batch_id": self.id,
            "event_name": self.event_name,
            "value": f"{self.value:f}",
            "timestamp": self.stamped_at,
            "identifier": self.identifier,
        }
        return Event(kind, self.tenant_id, reason=reason or self.reason, data=data)


COLUMNS = ", ".join(f"cost_batches.{each.name}" for each in fields(Batch))


def batch_of(row: RowMapping) -> Batch:
    typed: dict[str, Any] = {"state": State(row["state"])}
    return Batch(**{**row, **typed})

"""What a job is, and how an attempt at it can end."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import Any

MAX_ATTEMPTS = 10
JITTER = 0.15


class Kind(StrEnum):
    WEBHOOK = auto()
    MAIL = auto()
    REFRESH = auto()
    REPLAY = auto()
    GATEWAY_CANCELLATION = auto()
    DISPUTE = auto()
    METER_ERRORS = auto()
    VOID = auto()


DELIVERIES = (Kind.WEBHOOK, Kind.MAIL)
"""These are kept when they are done. The rest are kept only if they fail."""


class Status(StrEnum):
    PENDING = auto()
    DELIVERED = auto()
    FAILED = auto()
    DROPPED = auto()


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    tenant_id: str
    kind: Kind
    queue: str
    payload: Mapping[str, Any]
    status: Status
    attempts: int
    failures: int
    detail: str
    created_at: datetime
    due_at: datetime
    finished_at: datetime | None
    sequence: int


@dataclass(frozen=True, slots=True)
class Result:
    status: Status
    """PENDING asks for another attempt."""
    detail: str = ""
    """Stored and shown, so it holds no secret, address or reply."""
    status_code: int | None = None


DONE = Result(Status.DELIVERED)


@dataclass(frozen=True, slots=True)
class Attempt:
    number: int
    attempted_at: datetime
    duration_ms: int
    status_code: int | None
    detail: str


def wait_seconds(failures: int) -> float:
    """The nine waits add up to between 4 h 15 min and 4 h 55 min."""
    return failures**4 * (1 + JITTER * random.random()) + 2

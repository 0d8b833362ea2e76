"""What the clients raise."""

import json
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

import grpc
from grpc import StatusCode

from quotum_client._wire import REASON_TRAILER

_GUARD_REFUSED = "QT010"
_NO_ANSWER = (StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED, StatusCode.CANCELLED)
# With no reason of Quotum's, these are how gRPC reports a connection that broke.
_BROKEN = (StatusCode.INTERNAL, StatusCode.UNKNOWN)


class QuotumError(Exception):
    """A call failed. `reason` is stable, and listed in the API's documentation."""

    idempotency_key = ""
    """That of the consumption that failed. Send it again to learn whether that was counted."""

    def __init__(self, code: StatusCode, reason: str, message: str) -> None:
        super().__init__(code, reason, message)
        self.code = code
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code.name}, {self.reason})"


class Unavailable(QuotumError):
    """No answer came in time. The call may or may not have had its effect."""


@dataclass(eq=False)
class QuotaExceeded(Exception):
    """A denial, with what an upgrade dialog needs."""

    tenant_id: str
    dimension: str
    """The limit that denied: an item, its pool or a cap."""
    reason: str
    """`limit_exceeded`, `budget_exceeded`, `not_in_plan` or `no_subscription`."""
    requested: int
    """0 for a pool or a cap that the request did not name."""
    used: int
    limit: int | None = None
    upgrade_plan: str | None = None
    payment_required: bool = False
    resets_at: datetime | None = None
    """When the same request would pass. None if waiting cannot help."""
    remaining: int | None = None
    """What is left of the limit, rounded down."""
    entity: str | None = None
    """Whose count denied, for a cap with `per`. It may be personal, so the message omits it."""
    packs: tuple[str, ...] = ()
    """The packs of which one would let the request pass."""

    def __str__(self) -> str:
        if self.limit is None:
            return f"The plan does not include {self.dimension}."
        ceiling = "budget" if self.reason == "budget_exceeded" else "limit"
        what = (
            f"{self.requested} more {self.dimension} would pass the {ceiling}"
            if self.requested
            else f"This would pass the {ceiling} of {self.dimension}"
        )
        return f"{what}: {self.used} of {self.limit} are used."

    def __reduce__(self) -> tuple[Any, ...]:
        """Task queues pickle the errors of their jobs."""
        return type(self), tuple(getattr(self, name) for name in self.__dataclass_fields__)

    @property
    def retry_after(self) -> int | None:
        """The seconds until `resets_at`."""
        if self.resets_at is None:
            return None
        return max(math.ceil((self.resets_at - datetime.now(UTC)).total_seconds()), 1)

    @classmethod
    def from_database_error(cls, error: BaseException) -> Self | None:
        """A table guard's refusal, from asyncpg or psycopg, bare or inside SQLAlchemy or Django."""
        seen: list[Any] = [error]
        for each in seen:
            source = getattr(each, "diag", each)
            detail = getattr(source, "message_detail", None) or getattr(source, "detail", None)
            if getattr(source, "sqlstate", None) == _GUARD_REFUSED and isinstance(detail, str):
                told = json.loads(detail)
                return cls(
                    **{name: told[name] for name in cls.__dataclass_fields__ if name in told}
                )
            inner = (getattr(each, "orig", None), each.__cause__)
            seen += [e for e in inner if isinstance(e, BaseException) and e not in seen]
        return None


def error_for(code: StatusCode, reason: str, message: str) -> QuotumError:
    if code in _NO_ANSWER or (code in _BROKEN and not reason):
        code = code if code is StatusCode.DEADLINE_EXCEEDED else StatusCode.UNAVAILABLE
        return Unavailable(code, reason or "NO_ANSWER", message)
    return QuotumError(code, reason or code.name, message)


def translated(error: grpc.RpcError) -> QuotumError:
    call: Any = error
    trailers = dict(call.trailing_metadata() or ())
    return error_for(call.code(), trailers.get(REASON_TRAILER, ""), call.details() or "")


def own_copy(error: QuotumError) -> QuotumError:
    """One exception raised for many callers would collect all their tracebacks."""
    return type(error)(error.code, error.reason, error.message)


def too_late() -> Unavailable:
    return Unavailable(
        StatusCode.DEADLINE_EXCEEDED,
        "NO_ANSWER",
        "Quotum did not answer in time. Try again, with the same idempotency key.",
    )


def queue_full() -> Unavailable:
    return Unavailable(
        StatusCode.UNAVAILABLE, "QUEUE_FULL", "Too many calls wait for Quotum. Try again later."
    )


def closed() -> QuotumError:
    return QuotumError(StatusCode.FAILED_PRECONDITION, "CLIENT_CLOSED", "The client is closed.")

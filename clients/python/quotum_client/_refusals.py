"""Which errors the integrations answer for an application, and what its callers are told."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from http import HTTPStatus

from grpc import StatusCode

from quotum_client._errors import QuotaExceeded, QuotumError, Unavailable

_GUARD_UNKNOWN_TENANT = "QT011"
_NO_SUCH_TENANT = ("TENANT_NOT_FOUND", "OTHER_TENANT")

_log = logging.getLogger("quotum_client")


@dataclass(frozen=True)
class Refusal:
    """It goes to end users, so it repeats nothing of Quotum's messages, nor any id it refused."""

    status: HTTPStatus
    code: StatusCode
    detail: str
    facts: dict[str, str | int | bool | tuple[str, ...] | None]
    retry_after_seconds: int | None = None


_AWAY = Refusal(
    HTTPStatus.SERVICE_UNAVAILABLE,
    StatusCode.UNAVAILABLE,
    "Usage cannot be checked right now. Try again shortly.",
    {"reason": "unavailable"},
    retry_after_seconds=5,
)
_UNKNOWN_TENANT = Refusal(
    HTTPStatus.FORBIDDEN,
    StatusCode.PERMISSION_DENIED,
    "The request names no known account.",
    {"reason": "unknown_tenant"},
)
_INVALID_ENTITY = Refusal(
    HTTPStatus.FORBIDDEN,
    StatusCode.PERMISSION_DENIED,
    "The request does not validly name who makes it.",
    {"reason": "invalid_entity"},
)
_INVALID_PROPERTY = Refusal(
    HTTPStatus.BAD_REQUEST,
    StatusCode.INVALID_ARGUMENT,
    "A value in the request is too long, or is not one line of text.",
    {"reason": "invalid_property"},
)


def refusal_for(error: Exception) -> Refusal | None:
    """None for a fault of the application's own, such as a wrong key or an unknown dimension."""
    found = [_recognised(each) for each in _leaves(error)]
    refusals = [each for each in found if each]
    if refusals and len(refusals) < len(found):
        _log.error("A refusal was answered, but other errors came with it.", exc_info=error)
    # A short wait would not get the caller past a denial.
    return min(refusals, key=lambda each: each is _AWAY, default=None)


def sendable(field: str, text: str) -> str:
    """Protobuf cannot carry a lone surrogate, so Quotum would never get to refuse it."""
    if isinstance(text, str) and any("\ud800" <= each <= "\udfff" for each in text):
        raise QuotumError(StatusCode.INVALID_ARGUMENT, "INVALID_FIELD", f"{field} is not UTF-8.")
    return text


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for each in error.exceptions:
            yield from _leaves(each)
    else:
        yield error


def _recognised(error: BaseException) -> Refusal | None:
    if isinstance(error, Unavailable):
        return _AWAY
    if _is_about_the_tenant(error):
        return _UNKNOWN_TENANT
    if _is_malformed("entities.", error):
        return _INVALID_ENTITY
    if _is_malformed("properties.", error):
        return _INVALID_PROPERTY
    denial = error if isinstance(error, QuotaExceeded) else QuotaExceeded.from_database_error(error)
    return _denied(denial) if denial else None


def _is_malformed(field: str, error: BaseException) -> bool:
    """The reason does not say which field it is. The message starts with that."""
    return (
        isinstance(error, QuotumError)
        and error.code is StatusCode.INVALID_ARGUMENT
        and error.message.startswith(field)
    )


def _is_about_the_tenant(error: BaseException) -> bool:
    if isinstance(error, QuotumError):
        return error.reason in _NO_SUCH_TENANT or _is_malformed("tenant_id ", error)
    return any(
        getattr(each, "sqlstate", None) == _GUARD_UNKNOWN_TENANT
        for each in (error, error.__cause__)
    )


def _denied(denial: QuotaExceeded) -> Refusal:
    resets_at = denial.resets_at and denial.resets_at.astimezone(UTC)
    waiting_helps = resets_at is not None and not denial.payment_required
    return Refusal(
        HTTPStatus.TOO_MANY_REQUESTS if waiting_helps else HTTPStatus.PAYMENT_REQUIRED,
        StatusCode.RESOURCE_EXHAUSTED,
        str(denial),
        {
            "dimension": denial.dimension,
            "entity": denial.entity,
            "reason": denial.reason,
            "used": denial.used,
            "limit": denial.limit,
            "remaining": denial.remaining,
            "requested": denial.requested,
            "upgrade_plan": denial.upgrade_plan,
            "packs": tuple(denial.packs),
            "payment_required": denial.payment_required,
            "resets_at": resets_at.isoformat().replace("+00:00", "Z") if resets_at else None,
        },
        denial.retry_after if waiting_helps else None,
    )

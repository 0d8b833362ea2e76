"""Checks a request for a decision, as far as that can be done without the database."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.idempotency import fingerprint
from quotum.base.errors import Invalid

MAX_ITEMS = 100
MAX_QUANTITY = 2**63 - 1
# As quotum.longest_hold() has it.
MAX_HOLD = timedelta(days=30)


class Operation(StrEnum):
    CONSUME = "consume"
    DRY_RUN = "dry_run"
    EXTEND = "extend"
    RECORD = "record"
    REFUND = "refund"
    RELEASE = "release"
    RESERVE = "reserve"
    SETTLE = "settle"


class Request(NamedTuple):
    """In the order of the SQL type `quotum.request_v1`."""

    operation: Operation
    tenant_id: str
    idempotency_key: str
    fingerprint: bytes
    items: list[tuple[str, int]]
    occurred_at: datetime | None
    reference: str
    actor: str
    correlation_id: str
    bound_tenant: str
    reserve_for: timedelta | None = None
    subject: str | None = None
    """A reservation's id, or the key of a consumption to refund."""


def checked_request(
    caller: Caller,
    operation: Operation,
    tenant_id: str,
    idempotency_key: str,
    items: Sequence[tuple[str, int]],
    occurred_at: datetime | None = None,
    reference: str = "",
) -> Request:
    fields.identifier("tenant_id", tenant_id)
    if idempotency_key or operation is not Operation.DRY_RUN:
        fields.identifier("idempotency_key", idempotency_key, fields.MAX_KEY_LENGTH)
    totals, digest = _contents(operation, tuple(items), occurred_at, reference)
    return Request(
        operation,
        tenant_id,
        idempotency_key,
        digest,
        totals,
        occurred_at,
        reference,
        caller.actor,
        caller.correlation_id,
        caller.bound_tenant,
    )


@lru_cache(maxsize=256)
def _contents(
    operation: Operation,
    items: Sequence[tuple[str, int]],
    occurred_at: datetime | None,
    reference: str,
) -> tuple[list[tuple[str, int]], bytes]:
    """Most calls ask for the same few things."""
    fields.note("reference", reference)
    if not items:
        raise Invalid("MISSING_FIELD", "items is required: name a dimension and a quantity.")
    totals = _totals(items)
    when = occurred_at and occurred_at.isoformat()
    return totals, fingerprint((operation.value, sorted(totals), when, reference))


def as_reservation(request: Request, reserve_for: timedelta) -> Request:
    _check_hold(reserve_for)
    if request.occurred_at:
        raise Invalid("INVALID_FIELD", "Set reserve_for or occurred_at, not both.")
    if request.operation is Operation.DRY_RUN:
        return request
    return request._replace(
        operation=Operation.RESERVE,
        fingerprint=fingerprint((request.fingerprint, reserve_for // timedelta.resolution)),
        reserve_for=reserve_for,
    )


def settlement(
    caller: Caller, tenant_id: str, reservation_id: str, items: Sequence[tuple[str, int]]
) -> Request:
    used = [(dimension, total) for dimension, total in _totals(items, least=0) if total]
    fields.identifier("reservation_id", reservation_id)
    return _about(reservation_id, caller, Operation.SETTLE, tenant_id, used)


def extension(
    caller: Caller, tenant_id: str, reservation_id: str, reserve_for: timedelta | None
) -> Request:
    _check_hold(reserve_for or timedelta())
    fields.identifier("reservation_id", reservation_id)
    request = _about(reservation_id, caller, Operation.EXTEND, tenant_id, [])
    return request._replace(reserve_for=reserve_for)


def refund(
    caller: Caller,
    tenant_id: str,
    idempotency_key: str,
    consumption_key: str,
    items: Sequence[tuple[str, int]],
    reference: str,
) -> Request:
    fields.identifier("idempotency_key", idempotency_key, fields.MAX_KEY_LENGTH)
    fields.identifier("consumption_key", consumption_key, fields.MAX_KEY_LENGTH)
    request = _about(
        consumption_key, caller, Operation.REFUND, tenant_id, _totals(items), reference
    )
    return request._replace(idempotency_key=idempotency_key)


def _about(
    subject: str,
    caller: Caller,
    operation: Operation,
    tenant_id: str,
    totals: list[tuple[str, int]],
    reference: str = "",
) -> Request:
    return Request(
        operation,
        fields.identifier("tenant_id", tenant_id),
        "",
        fingerprint((operation.value, sorted(totals), subject, reference)),
        totals,
        None,
        fields.note("reference", reference),
        caller.actor,
        caller.correlation_id,
        caller.bound_tenant,
        subject=subject,
    )


def _check_hold(reserve_for: timedelta) -> None:
    if reserve_for <= timedelta():
        raise Invalid("INVALID_FIELD", "reserve_for must be a duration above zero.")
    if reserve_for > MAX_HOLD:
        raise hold_too_long()


def hold_too_long() -> Invalid:
    return Invalid(
        "RESERVATION_TOO_LONG",
        f"A reservation lasts at most {MAX_HOLD.days} days in all. Shorten reserve_for.",
    )


def _totals(items: Sequence[tuple[str, int]], least: int = 1) -> list[tuple[str, int]]:
    if len(items) > MAX_ITEMS:
        raise Invalid(
            "TOO_MANY_ITEMS", f"items has {len(items)} entries. The limit is {MAX_ITEMS}."
        )
    totals: dict[str, int] = {}
    for dimension, quantity in items:
        fields.identifier("items.dimension", dimension)
        if quantity < least:
            raise Invalid(
                "INVALID_QUANTITY",
                f"The quantity of {dimension!r} is {quantity}. The least is {least}.",
            )
        totals[dimension] = total = totals.get(dimension, 0) + quantity
        if total > MAX_QUANTITY:
            raise overflow(dimension)
    return list(totals.items())


def overflow(dimension: str) -> Invalid:
    return Invalid(
        "QUANTITY_OVERFLOW",
        f"The quantity of {dimension!r} would overflow a 64-bit sum. Count it in larger units.",
    )

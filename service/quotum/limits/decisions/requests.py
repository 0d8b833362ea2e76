"""Checks a request for a decision, as far as that can be done without the database."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.idempotency import fingerprint
from quotum.base.errors import Invalid
from quotum.limits.reports import labels
from quotum.limits.rights.entities import checked

MAX_ITEMS = 100
MAX_QUANTITY = 2**63 - 1


class Operation(StrEnum):
    CONSUME = "consume"
    DRY_RUN = "dry_run"
    EXTEND = "extend"
    LEASE = "lease"
    RECORD = "record"
    REFUND = "refund"
    RELEASE = "release"
    RESERVE = "reserve"
    SETTLE = "settle"


_WITHOUT_KEY = (Operation.DRY_RUN, Operation.EXTEND, Operation.LEASE, Operation.SETTLE)


class Contents(NamedTuple):
    """What is asked, and by which caller. Requests that differ only in tenant and key share one.

    In the order of the SQL type `quotum.request`, less those two.
    """

    operation: Operation
    fingerprint: bytes
    dimensions: list[str]
    quantities: list[int]
    occurred_at: datetime | None
    reference: str
    actor: str
    correlation_id: str
    bound_tenant: str
    reserve_for: timedelta | None = None
    subject: str | None = None
    """A reservation's or a lease's id, or the key of a consumption to refund."""
    entities: str | None = None
    """As JSON."""
    labels: str | None = None
    """As JSON. They are no part of the fingerprint, so properties never change an answer."""


Request = tuple[str, str, Contents]
"""The tenant, the idempotency key, and the rest."""


def request(tenant_id: str, idempotency_key: str, contents: Contents) -> Request:
    fields.identifier("tenant_id", tenant_id)
    if idempotency_key or contents.operation not in _WITHOUT_KEY:
        fields.identifier("idempotency_key", idempotency_key, fields.MAX_KEY_LENGTH)
    return tenant_id, idempotency_key, contents


def encoded(requests: Sequence[Request]) -> tuple[list[tuple[object, ...]], bytes, str, str]:
    """The arguments of `quotum.decoded`, for up to 256 requests. No id holds a line break."""
    tenant_ids, keys, contents = zip(*requests, strict=True)
    distinct = {id(each): each for each in contents}
    places = {identity: place for place, identity in enumerate(distinct)}
    return (
        [(None, None, *each) for each in distinct.values()],
        bytes([places[id(each)] for each in contents]),
        "\n".join(tenant_ids),
        "\n".join(keys),
    )


def use(
    caller: Caller,
    operation: Operation,
    items: Sequence[tuple[str, int]],
    occurred_at: datetime | None = None,
    reference: str = "",
    reserve_for: timedelta | None = None,
    entities: Mapping[str, str] | None = None,
    properties: Mapping[str, str] | None = None,
) -> Contents:
    digest, dimensions, quantities = _checked(operation, tuple(items), occurred_at, reference)
    if named := _named(entities):
        digest = fingerprint((digest, named))
    if reserve_for is not None:
        _check_length(reserve_for)
        if occurred_at:
            raise Invalid("INVALID_FIELD", "Set reserve_for or occurred_at, not both.")
        if operation is not Operation.DRY_RUN:
            operation = Operation.RESERVE
            digest = fingerprint((digest, reserve_for // timedelta.resolution))
    return Contents(
        operation,
        digest,
        dimensions,
        quantities,
        occurred_at,
        reference,
        caller.actor,
        caller.correlation_id,
        caller.bound_tenant,
        reserve_for,
        None,
        named,
        labels.as_json(entities, properties),
    )


@lru_cache(maxsize=256)
def _checked(
    operation: Operation,
    items: Sequence[tuple[str, int]],
    occurred_at: datetime | None,
    reference: str,
) -> tuple[bytes, list[str], list[int]]:
    """Most calls ask for the same few things."""
    fields.note("reference", reference)
    if not items:
        raise Invalid("MISSING_FIELD", "items is required: name a dimension and a quantity.")
    totals = _totals(items)
    when = occurred_at and occurred_at.isoformat()
    return fingerprint((operation.value, sorted(totals), when, reference)), *_columns(totals)


def settlement(caller: Caller, reservation_id: str, items: Sequence[tuple[str, int]]) -> Contents:
    used = [(dimension, total) for dimension, total in _totals(items, least=0) if total]
    fields.identifier("reservation_id", reservation_id)
    return _about(reservation_id, caller, Operation.SETTLE, used)


def extension(caller: Caller, reservation_id: str, reserve_for: timedelta | None) -> Contents:
    _check_length(reserve_for or timedelta())
    fields.identifier("reservation_id", reservation_id)
    return _about(reservation_id, caller, Operation.EXTEND, [])._replace(reserve_for=reserve_for)


def refund(
    caller: Caller, consumption_key: str, items: Sequence[tuple[str, int]], reference: str
) -> Contents:
    fields.identifier("consumption_key", consumption_key, fields.MAX_KEY_LENGTH)
    return _about(consumption_key, caller, Operation.REFUND, _totals(items), reference)


def renewal(
    caller: Caller,
    holder: str,
    lease_id: str,
    dimension: str,
    entities: Mapping[str, str],
    properties: Mapping[str, str],
    used: int,
    wanted: int,
) -> Contents:
    if min(used, wanted) < 0 or used + wanted > MAX_QUANTITY:
        raise Invalid(
            "INVALID_QUANTITY", "used and wanted must be 0 or more, and fit a 64-bit sum."
        )
    return Contents(
        Operation.LEASE,
        b"",
        [fields.identifier("dimension", dimension)],
        [used, wanted],
        None,
        holder,
        caller.actor,
        caller.correlation_id,
        caller.bound_tenant,
        subject="lease_" + fields.identifier("id", lease_id),
        entities=_named(entities),
        labels=labels.as_json(entities, properties),
    )


def _named(entities: Mapping[str, str] | None) -> str | None:
    return json.dumps(checked(entities)) if entities else None


def _about(
    subject: str,
    caller: Caller,
    operation: Operation,
    totals: list[tuple[str, int]],
    reference: str = "",
) -> Contents:
    return Contents(
        operation,
        fingerprint((operation.value, sorted(totals), subject, reference)),
        *_columns(totals),
        None,
        fields.note("reference", reference),
        caller.actor,
        caller.correlation_id,
        caller.bound_tenant,
        subject=subject,
    )


def _check_length(reserve_for: timedelta) -> None:
    if reserve_for <= timedelta():
        raise Invalid("INVALID_FIELD", "reserve_for must be a duration above zero.")


def _columns(totals: list[tuple[str, int]]) -> tuple[list[str], list[int]]:
    return [dimension for dimension, _ in totals], [total for _, total in totals]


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

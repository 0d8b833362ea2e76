"""Turns what the SQL function answered into a decision, or into the error that it stands for."""

import json
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from quotum.accounts.keys.scopes import other_tenant
from quotum.base.db.idempotency import key_reused
from quotum.base.db.transactions import unknown_tenant
from quotum.base.errors import Invalid, NotFound, QuotumError, Refused
from quotum.limits.decisions.requests import overflow
from quotum.limits.rights.entities import require_kinds
from quotum.limits.rights.model import Quota
from quotum.plans.catalog.store import unknown_dimension

Answer = Sequence[Any]
"""In the order of the SQL type `quotum.answer`."""


class Outcome(StrEnum):
    ALLOWED = "allowed"
    REPLAYED = "replayed"
    LIMIT_EXCEEDED = "limit_exceeded"
    BUDGET_EXCEEDED = "budget_exceeded"
    NOT_IN_PLAN = "not_in_plan"
    NO_SUBSCRIPTION = "no_subscription"


_OUTCOMES = {outcome.value: outcome for outcome in Outcome}

# What each other answer stands for. The message is filled in from the quota concerned.
_ERRORS: dict[str, tuple[type[QuotumError], str, str]] = {
    "untimely": (
        Invalid,
        "OCCURRED_AT_OUT_OF_RANGE",
        "occurred_at must lie within the last 35 days, and not in the future.",
    ),
    "not_stock": (
        Invalid,
        "NOT_A_STOCK_DIMENSION",
        "{dimension!r} is a flow dimension. Only a stock can be released: use Refund.",
    ),
    "is_cap": (
        Invalid,
        "DIMENSION_IS_A_CAP",
        "{dimension!r} is a cap, which counts by itself. Name the dimension that it caps instead.",
    ),
    "missing_entity": (
        Invalid,
        "MISSING_ENTITY",
        "{dimension!r} limits each entity of its kind, and the call names none. Name one in"
        " entities, or give the cap `optional: true`.",
    ),
    "held_by_entities": (
        Refused,
        "RELEASE_EXCEEDS_USAGE",
        "Entities hold those units, as {dimension!r} counts. Name the one that gives them back.",
    ),
    "too_many_postings": (
        Invalid,
        "TOO_MANY_POSTINGS",
        "With their pools and caps, the items reach more than 500 counters. Send fewer at once.",
    ),
    "rolling_window": (
        Refused,
        "USAGE_IN_ROLLING_WINDOW",
        "{dimension!r} has a rolling window, whose earlier use cannot be lowered. Refund that use,"
        " or raise the limit with an override.",
    ),
    "not_held": (
        Refused,
        "RELEASE_EXCEEDS_USAGE",
        "{holder} holds {firm} of {dimension!r}, which is less than was released.",
    ),
    "guarded": (
        Refused,
        "DIMENSION_GUARDED",
        "A guard counts {dimension!r} from its table's rows, so this call would count twice. Write"
        " the rows instead. A dry run still tells whether there is room.",
    ),
    "undone": (
        Refused,
        "CONSUMPTION_UNDONE",
        "What this idempotency_key consumed or reserved has been given back. Use a new key.",
    ),
    "too_many_reservations": (
        Invalid,
        "TOO_MANY_RESERVATIONS",
        "A tenant can have 10,000 open reservations. Settle some, or let them lapse.",
    ),
    "reservation_too_long": (
        Invalid,
        "RESERVATION_TOO_LONG",
        "A reservation lasts at most 30 days in all. Shorten reserve_for.",
    ),
    "unknown_reservation": (
        NotFound,
        "RESERVATION_NOT_FOUND",
        "The tenant has no such reservation.",
    ),
    "reservation_lapsed": (
        Refused,
        "RESERVATION_LAPSED",
        "The reservation has lapsed, and its units were given back. Count what was used with"
        " CheckAndConsume or RecordUsage, under a new key.",
    ),
    "reservation_settled": (
        Refused,
        "RESERVATION_SETTLED",
        "The reservation has been settled already. To lower what it used, refund it by its key.",
    ),
    "above_reservation": (
        Refused,
        "SETTLEMENT_EXCEEDS_RESERVATION",
        "That is more {dimension!r} than the reservation holds. Settle what it holds, and count the"
        " rest with RecordUsage.",
    ),
    "above_lease": (
        Refused,
        "REPORT_EXCEEDS_LEASE",
        "That is more than was leased under this id. Report at most the last ceiling, and count the"
        " rest with RecordUsage.",
    ),
    "unknown_consumption": (
        NotFound,
        "CONSUMPTION_NOT_FOUND",
        "The tenant consumed nothing under this consumption_key, or it is too old to be kept.",
    ),
    "reservation_open": (
        Refused,
        "RESERVATION_OPEN",
        "That key names an open reservation. Give its units back with SettleReservation.",
    ),
    "above_consumption": (
        Refused,
        "REFUND_EXCEEDS_CONSUMPTION",
        "That is more {dimension!r} than is left of the consumption. Name no items to refund all.",
    ),
    "above_usage": (
        Refused,
        "REFUND_EXCEEDS_USAGE",
        "A release or a correction has left less {dimension!r} counted than that. Refund less.",
    ),
    "usage_changed": (
        Refused,
        "USAGE_CHANGED",
        "The usage of {dimension!r} is {used}, not expected_used. Look again before correcting it.",
    ),
    "below_reserved": (
        Refused,
        "USAGE_BELOW_RESERVED",
        "Open reservations hold {reserved} of {dimension!r}. Set at least that, or settle them.",
    ),
}


class Decision(NamedTuple):
    """In the order of the SQL type `quotum.answer`."""

    outcome: Outcome
    dimension: str | None
    """The one that was denied, or would have been."""
    upgrade_plan: str | None
    payment_required: bool | None
    quotas: list[Quota]
    would_deny: str | None
    reservation_id: str | None
    reserved_until: datetime | None
    related_quotas: list[Quota] | None
    retry_at: datetime | None
    packs: list[str] | None
    postings: None
    lease: tuple[int, float] | None
    """The ceiling, and for how many seconds it holds."""


# A named tuple's own constructor is written in Python, and takes three times as long.
_as_quota = partial(tuple.__new__, Quota)


def decision(tenant_id: str, answer: Answer) -> Decision:
    parts = list(answer)
    parts[4] = quotas = list(map(_as_quota, parts[4] or ()))
    if outcome := _OUTCOMES.get(parts[0]):
        parts[0] = outcome
        if parts[8]:
            parts[8] = list(map(_as_quota, parts[8]))
        return tuple.__new__(Decision, parts)
    raise _error(tenant_id, parts[0], parts[1], [*quotas, *map(_as_quota, parts[8] or ())])


def _error(tenant_id: str, name: str, dimension: str, quotas: list[Quota]) -> QuotumError:
    match name:
        case "forbidden":
            return other_tenant()
        case "unknown_tenant":
            return unknown_tenant(tenant_id)
        case "unknown_dimension":
            return unknown_dimension(dimension)
        case "unknown_kind":  # In place of a dimension, SQL has sent those named and those known.
            require_kinds(*json.loads(dimension))
        case "key_reused":
            return key_reused()
        case "overflow":
            return overflow(dimension)
    kind, reason, message = _ERRORS[name]
    used, reserved, entity = next(
        ((q.used, q.reserved or 0, q.entity) for q in quotas if q.dimension == dimension),
        (0, 0, None),
    )
    holder = "That entity" if entity else "The tenant"
    figures = {"used": used, "reserved": reserved, "firm": used - reserved}
    return kind(reason, message.format(dimension=dimension, holder=holder, **figures))

"""The terms in which the model and the service are compared."""

from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

INT64_MAX = 2**63 - 1
UNLIMITED = "unlimited"


class Request(NamedTuple):
    operation: str  # "consume", "dry_run", "record" or "release"
    key: str
    items: list
    occurred_at: datetime | None = None
    reference: str = ""
    reserve_for: timedelta | None = None
    entities: dict | None = None


class Settlement(NamedTuple):
    subject: str  # The key that made the reservation.
    items: list


class Extension(NamedTuple):
    subject: str
    reserve_for: timedelta


class Refund(NamedTuple):
    subject: str
    key: str
    items: list


class Quota(NamedTuple):
    dimension: str
    used: int
    reserved: int
    limit: int | str | None  # A number, UNLIMITED, or None if not in the plan.
    remaining: int | None
    level: str
    start: datetime
    end: datetime
    exact_used: Fraction | None  # For a pool and its caps.
    exact_remaining: Fraction | None


class Decision(NamedTuple):
    outcome: str  # "allowed", "replayed", or the reason for a denial
    quotas: list
    denied_dimension: str = ""
    upgrade_plan: str = ""
    would_deny: tuple | None = None  # The reason and the dimension.
    reserved_until: datetime | None = None
    related: tuple = ()  # The quotas of pools and caps, by name.
    retry_at: datetime | None = None
    packs: tuple = ()


class Failure(NamedTuple):
    status: str
    reason: str


class Held(NamedTuple):
    number: int
    plan: str
    version: int
    status: str
    period: tuple | None
    seats: int
    add_ons: dict


class Granted(NamedTuple):
    number: int
    dimension: str
    quantity: int
    remaining: int
    status: str
    expires_at: datetime


class Override(NamedTuple):
    kind: str
    name: str
    value: bool | int | str
    expires_at: datetime
    subscription: int | None = None  # The one that it is tied to.


class Rights(NamedTuple):
    plan: str
    version: int
    subscription: int | None
    status: str
    features: dict
    valid_until: datetime
    quotas: list
    not_in_plan: list


class Event(NamedTuple):
    type: str
    dimension: str
    used: int
    occurred_at: datetime
    percent: int = 0

    @property
    def sequence(self):
        """Events keep their order within one of these. A batch tells of its denials last."""
        return self.dimension, self.type == "quota.denied"


class Entry(NamedTuple):
    dimension: str
    operation: str
    quantity: int


def counter_name(dimension, entity):
    """An entity's count goes by its own name, in quotas, overrides and events alike."""
    return f"{dimension}:{entity}" if entity else dimension


def dimension_of(name):
    return name.partition(":")[0]


def entity_of(name):
    return name.partition(":")[2]


def is_unnamed(name):
    """Whether it counts, with no limit, the uses that named no entity for a cap with `per`."""
    return name.endswith(":")


def invalid(reason):
    return Failure("INVALID_ARGUMENT", reason)


def refused(reason):
    return Failure("FAILED_PRECONDITION", reason)


def missing(reason):
    return Failure("NOT_FOUND", reason)


def differences(expected, actual, place="answer"):
    """Lines that show the smallest parts that differ, each quota or event whole."""
    if expected == actual:
        return
    alike = type(expected) is type(actual)
    if alike and isinstance(expected, Decision | Rights):
        expected, actual = expected._asdict(), actual._asdict()
    elif alike and type(expected) in (list, tuple):
        expected, actual = dict(enumerate(expected)), dict(enumerate(actual))
    if alike and isinstance(expected, dict):
        for key in expected | actual:
            yield from differences(expected.get(key), actual.get(key), f"{place}[{key!r}]")
    else:
        yield f"{place}\n  model:   {expected!r}\n  service: {actual!r}"

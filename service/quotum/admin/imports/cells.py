"""Turns the text of a cell into the value that its column holds."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

from quotum.accounts.tenants.model import Tenant, checked
from quotum.admin.imports import columns
from quotum.admin.imports.dates import DateColumn, DateOrder
from quotum.admin.imports.numbers import read_whole, refuse_scientific, unguarded
from quotum.admin.imports.problems import BadCell
from quotum.base import fields
from quotum.base.errors import Invalid
from quotum.plans.catalog.model import Interval
from quotum.plans.catalog.problems import nearest
from quotum.plans.catalog.scalars import quote
from quotum.plans.subscriptions.model import Status

MAX_CELL_LENGTH = fields.MAX_TEXT_LENGTH

GATEWAY_ID = re.compile(r"(cus|sub)_\w+")

Reader = Callable[[str], Any]
Choice = TypeVar("Choice")

_STATUSES = {columns.squeezed(status): status for status in Status} | {
    "cancelled": Status.CANCELED,
    "incompleteexpired": Status.EXPIRED,
}
_INTERVALS = {
    **dict.fromkeys(("week", "weekly"), Interval.WEEK),
    **dict.fromkeys(("month", "monthly"), Interval.MONTH),
    **dict.fromkeys(("quarter", "quarterly"), Interval.QUARTER),
    **dict.fromkeys(("year", "yearly", "annual"), Interval.YEAR),
}
# What exports and failed formulas leave in a cell that has no value.
_PLACEHOLDERS = frozenset(
    ("-", "\\n", "null", "none", "nan", "n/a", "#n/a", "#n/d", "#ref!", "#value!", "#valor!")
)


@dataclass(frozen=True, slots=True)
class Spelling:
    """What a file does not say about itself."""

    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    thousands_separator: str | None = None


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The names that the database knows."""

    plans: Collection[str]
    dimensions: Collection[str]
    time_zones: Collection[str]


def readers(vocabulary: Vocabulary, spelling: Spelling, delimiter: str) -> dict[str, Reader]:
    """For each column. One raises BadCell or Invalid."""
    # A spreadsheet parts cells with semicolons where the comma is taken for decimals.
    mark = spelling.thousands_separator or ("." if delimiter == ";" else ",")
    whole = partial(read_whole, thousands_mark=mark)
    remembered = lru_cache(maxsize=1024)
    return {
        columns.TENANT_ID: partial(_id, columns.TENANT_ID, fields.MAX_ID_LENGTH),
        "name": partial(fields.line, "name", max_length=fields.MAX_TEXT_LENGTH),
        "email": lambda text: checked(Tenant("any", email=text)).email,
        "time_zone": remembered(partial(_time_zone, vocabulary.time_zones)),
        "locale": remembered(lambda text: checked(Tenant("any", locale=text)).locale),
        "register_number": whole,
        "plan": remembered(partial(_plan, columns.Names(vocabulary.plans))),
        "status": remembered(partial(_one_of, _STATUSES)),
        "quantity": whole,
        "interval": remembered(partial(_one_of, _INTERVALS)),
        "valid_until": DateColumn(spelling.date_order).day,
        **{name: DateColumn(spelling.date_order).moment for name in columns.INSTANTS},
        **{
            name: partial(_id, name, fields.MAX_KEY_LENGTH)
            for gateway in ("stripe", "asaas")
            for name in (f"{gateway}_customer_id", f"{gateway}_subscription_id")
        },
        **{columns.USAGE_PREFIX + dimension: whole for dimension in vocabulary.dimensions},
    }


def fits(column: str, read: Reader, text: str) -> bool:
    """Whether a value suggests the column. That asks more than that the column could hold it."""
    prefix = found[1] if (found := GATEWAY_ID.fullmatch(text)) else None
    if prefix != {"customer_id": "cus", "subscription_id": "sub"}.get(column.partition("_")[2]):
        return False
    try:
        read(as_shown(column, text))
    except (BadCell, Invalid):
        return False
    return True


def check_shape(text: str) -> None:
    if "\n" in text or "\r" in text:
        raise BadCell("it holds a line break. Remove that, or close the quote that opens the cell.")
    if len(text) > MAX_CELL_LENGTH:
        raise BadCell(f"it has {len(text):,} characters. The limit is {MAX_CELL_LENGTH:,}.")


def as_shown(column: str, text: str) -> str:
    """Without what marks it as text to a spreadsheet. A name may begin with an apostrophe."""
    return text if column == "name" and text.startswith("'") else unguarded(text)


def _id(column: str, max_length: int, text: str) -> str:
    refuse_scientific(text)
    if text.lower() in _PLACEHOLDERS:
        raise BadCell(f"{quote(text)} is not an id. Write the id, or leave the cell empty.")
    return fields.line(column, text, max_length)


def _time_zone(known: Collection[str], text: str) -> str:
    zone = checked(Tenant("any", time_zone=text)).time_zone
    if zone not in known:
        raise BadCell(f"Postgres does not know {quote(zone)}. Name a zone with the same rules.")
    return zone


def _plan(plans: columns.Names, text: str) -> str:
    if (plan := plans.find(text)) is None:
        fix = nearest(text, sorted(plans.all), "Write a plan's key, or add the plan first.")
        raise BadCell(f"the catalog has no plan {quote(text)}. {fix}")
    return plan


def _one_of(choices: Mapping[str, Choice], text: str) -> Choice:
    if (choice := choices.get(columns.squeezed(text))) is None:
        names = ", ".join(dict.fromkeys(map(str, choices.values())))
        raise BadCell(f"{quote(text)} is unknown. Write one of: {names}.")
    return choice

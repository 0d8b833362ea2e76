"""Reads dates as spreadsheets write them. A general parser would guess at what is left unsaid."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, timezone
from enum import StrEnum
from functools import lru_cache

from quotum.admin.imports.problems import BadCell
from quotum.base.db import clock
from quotum.plans.catalog.scalars import quote


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
)
_MONTHS = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), start=1)
    for length in (3, 4, None)
}
_GAP = r"(?:\.?[ ]de[ ]|[-/., ]+)"
_MOMENT = re.compile(
    rf"""
    (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?[ ])?
    (?P<first>[0-9]{{1,4}}|[a-zç]+)(?:st|nd|rd|th)?{_GAP}
    (?P<second>[0-9]{{1,2}}|[a-zç]+)(?:st|nd|rd|th)?{_GAP}
    (?P<third>[0-9]{{1,4}})
    (?:
        (?:t|,?[ ])(?P<hour>[0-9]{{1,2}}):(?P<minute>[0-9]{{2}})
        (?::(?P<seconds>[0-9]{{2}})(?:[.,](?P<fraction>[0-9]+))?)?
        (?:[ ]?(?P<half>[ap])\.?m\.?)?
        (?:[ ]?(?P<utc>z|utc|gmt))?
        (?:[ ]?(?P<sign>[+-])(?P<hours>[0-9]{{1,2}})(?::?(?P<minutes>[0-9]{{2}}))?)?
    )?
    """,
    re.VERBOSE,
)
# From here on, a year of two digits could as well lie in the last century.
_FIRST_DOUBTFUL_YEAR = 70
_YEAR_LAST = re.compile(rf"(?:[a-z]+,? +)?([0-9]{{1,2}}){_GAP}([0-9]{{1,2}}){_GAP}[0-9]", re.I)


@dataclass(slots=True)
class DateColumn:
    """Reads one column. If its dates show both orders, something has swapped days and months."""

    order: DateOrder | None
    _examples: dict[DateOrder, str] = field(default_factory=dict)

    def moment(self, text: str) -> datetime:
        moment = read_moment(text, self.order)
        self._keep_to_one_order(text)
        return moment

    def day(self, text: str) -> date:
        day = read_day(text, self.order)
        self._keep_to_one_order(text)
        return day

    def _keep_to_one_order(self, text: str) -> None:
        parts = None if self.order else _YEAR_LAST.match(text)
        if parts is None or int(parts[1]) == int(parts[2]):
            return
        order = _evident_order(text, int(parts[1]), int(parts[2]))
        for other, example in self._examples.items():
            if other is not order:
                raise BadCell(
                    f"{quote(text)} and {quote(example)}, above it, have day and month in different"
                    " orders. Check the whole column, and write it like 2027-01-31."
                )
        self._examples.setdefault(order, text)


@lru_cache(maxsize=4096)
def read_moment(text: str, order: DateOrder | None) -> datetime:
    """Naive, unless the text gives an offset. A date alone is its midnight."""
    parts = _MOMENT.fullmatch(" ".join(text.lower().split()))
    if parts is None:
        if re.fullmatch(r"[0-9.,]+", text):
            raise BadCell(
                f"{quote(text)} is a number, not a date. Format the column as dates, or write it"
                " like 2027-01-31."
            )
        raise _not_a_date(text)
    try:
        moment = datetime.combine(_day(text, parts, order), _time(parts))
    except (KeyError, ValueError):
        raise _not_a_date(text) from None
    if not clock.EARLIEST.year <= moment.year < clock.LATEST.year:
        raise BadCell(
            f"{quote(text)} is not between the years {clock.EARLIEST.year} and"
            f" {clock.LATEST.year}. Leave the cell empty for no date."
        )
    return moment


def read_day(text: str, order: DateOrder | None) -> date:
    moment = read_moment(text, order)
    if moment.tzinfo:
        raise BadCell(
            f"{quote(text)} is an instant, whose day depends on the zone. Write the day alone, like"
            " 2027-01-31."
        )
    return moment.date()


def _day(text: str, parts: re.Match[str], order: DateOrder | None) -> date:
    first, second, third = parts.group("first", "second", "third")
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif not first.isdigit():
        month, day, year = first, second, third
    elif (
        not second.isdigit()
        or (order or _evident_order(text, int(first), int(second))) is DateOrder.DMY
    ):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    if order and month.isdigit() and int(month) > 12 and year == third:
        raise BadCell(f"{quote(text)} is no date under --date-order {order}. Correct one of them.")
    if len(year) == 2 and int(year) < _FIRST_DOUBTFUL_YEAR:
        year = f"20{year}"
    if len(year) != 4:
        raise BadCell(f"the year of {quote(text)} is unclear. Write it with four digits.")
    if not order and _could_lead_with_year(first, second, third):
        raise BadCell(
            f"{quote(text)} is ambiguous: the year could come first. Pass --date-order dmy or"
            " --date-order mdy if it comes last, or write it like 2027-01-31."
        )
    return date(int(year), int(month) if month.isdigit() else _MONTHS[month], int(day))


def _could_lead_with_year(first: str, second: str, third: str) -> bool:
    is_short = len(first) == len(third) == 2 and (first + second).isdigit()
    return is_short and first != third and int(second) <= 12 and 1 <= int(third) <= 31


def _evident_order(text: str, first: int, second: int) -> DateOrder:
    if first != second and 1 <= first <= 12 and 1 <= second <= 12:
        raise BadCell(
            f"{quote(text)} is ambiguous: the day or the month could come first. Pass --date-order"
            " dmy or --date-order mdy, or write it like 2027-01-31."
        )
    return DateOrder.DMY if first > 12 else DateOrder.MDY


def _time(parts: re.Match[str]) -> time:
    hour, minute, seconds, hours, minutes = (
        int(digits or 0) for digits in parts.group("hour", "minute", "seconds", "hours", "minutes")
    )
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    zone = UTC if parts["utc"] else None
    if parts["sign"]:
        offset = timedelta(hours=hours, minutes=minutes)
        zone = timezone(-offset if parts["sign"] == "-" else offset)
    return time(hour, minute, seconds, int((parts["fraction"] or "")[:6].ljust(6, "0")), zone)


def _not_a_date(text: str) -> BadCell:
    return BadCell(f"{quote(text)} is not a date. Write it like 2027-01-31, or 2027-01-31 18:30.")

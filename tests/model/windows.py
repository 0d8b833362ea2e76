"""The model's windows: which allowance an instant belongs to."""

import calendar
from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

DAWN = datetime.min.replace(tzinfo=UTC)
NEVER = datetime.max.replace(tzinfo=UTC)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)
SHORT = ("minute", "hour", "rolling", "session")
_DAYS = {"day": 1, "week": 7}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Window:
    start: datetime = DAWN
    end: datetime = NEVER
    number: int | None = None  # In its calendar. A billing period has none.
    used: int | Fraction = 0
    reserved: int | Fraction = 0
    granted: int | Fraction = 0  # What grants have paid for.
    prepaid: int | Fraction = 0  # The part of that which came before overage.
    excess: int | Fraction = 0  # Late usage that found its leftovers spent by later windows.
    kept: int | Fraction | None = None  # Carried units spent when the plan lost its rollover.
    zone: str | None = None  # That in which the idle windows before it were counted.
    is_stored: bool = False
    announced: str | None = None  # None until its opening is.
    announced_limit: int | str | None = None
    alerted: tuple = ()

    def overlaps(self, start, end):
        return self.start < end and start < self.end

    @property
    def unpaid(self):
        """Of a metered dimension: included, or else billed."""
        return self.used - self.prepaid

    @property
    def paid(self):
        """By carried units and the allowance, as far as they go."""
        return self.used - self.granted - self.excess


@dataclass(frozen=True)
class Calendar:
    """Numbers the days, weeks, months, quarters or years of a time zone."""

    unit: str
    zone: str

    def number(self, moment):
        local = moment.astimezone(ZoneInfo(self.zone))
        if self.unit in _DAYS:
            return (local.toordinal() - 1) // _DAYS[self.unit]  # Day 1 was a Monday.
        return (local.year * 12 + local.month - 1) // _MONTHS[self.unit]

    def start(self, number):
        if self.unit in _DAYS:
            first = date.fromordinal(number * _DAYS[self.unit] + 1)
        else:
            year, month = divmod(number * _MONTHS[self.unit], 12)
            first = date(year, month + 1, 1)
        # Fold 0 is the first of two midnights, or the jump over a missing one.
        return datetime.combine(first, time(), ZoneInfo(self.zone)).astimezone(UTC)


def on_grid(moment, step, zone="UTC"):
    """The bounds of the step that holds the moment, by that zone's clocks."""
    start = moment - (moment - EPOCH + moment.astimezone(ZoneInfo(zone)).utcoffset()) % step
    return start, start + step


def months_later(anchor, months):
    year, month = divmod(anchor.year * 12 + anchor.month - 1 + months, 12)
    day = min(anchor.day, calendar.monthrange(year, month + 1)[1])
    return anchor.replace(year=year, month=month + 1, day=day)


def period(anchor, months, moment):
    passed = 0
    while months_later(anchor, passed + months) <= moment:
        passed += months
    return months_later(anchor, passed), months_later(anchor, passed + months)


class Timeline:
    """The windows in which a tenant has used one dimension."""

    def __init__(self):
        self.windows = []

    def by_calendar(self, dates, moment, subscriptions=None):
        """Given the subscriptions, a billing period's window outlives them by a month at most."""
        before, after = self._around(moment)
        if subscriptions is not None and before.start > DAWN and before.number is None:
            ends = [held.ends for held in subscriptions if held.anchor <= before.start]
            is_long = before.end > months_later(before.start, 1)
            if is_long and (last := max([before.start, *ends])) != NEVER:
                before = replace(before, end=min(before.end, months_later(last, 1)))
        if moment < before.end:
            return before
        # A date that has had its window in another zone gets no second one.
        number = dates.number(moment)
        if before.number is not None:
            number = max(number, before.number + 1)
        if after.number is not None:
            number = min(number, after.number - 1)
        start = before.end if before.number == number - 1 else dates.start(number)
        end = after.start if after.number == number + 1 else dates.start(number + 1)
        return Window(max(start, before.end), min(end, after.start), number)

    def by_period(self, start, end, moment):
        """None for late usage in a period during which another rule opened the windows."""
        before, after = self._around(moment)
        if before.start >= start:
            number = before.number if before.end == end else None
            return replace(before, end=min(end, after.start), number=number)
        return Window(start, end) if end <= after.start else None

    def with_period_kept(self, start, end, moment):
        """A copy in which that moment's billing period has its window, as if it had been used."""
        window = self.by_period(start, end, moment) or Window(start, self._around(moment)[1].start)
        kept = Timeline()
        kept.windows = self.windows
        kept.keep(window, window.is_stored)
        return kept

    def by_bounds(self, start, end, moment):
        """The stored window that holds the moment, or as much of a new one as there is room for."""
        before, after = self._around(moment)
        if moment < before.end:
            return before
        return Window(max(start, before.end), min(end, after.start))

    def starting(self, start):
        return next(window for window in self.windows if window.start == start)

    def keep(self, window, is_stored=True):
        earlier = [w for w in self.windows if w.start < window.start]
        later = [w for w in self.windows if w.start > window.start]
        self.windows = [
            *(replace(w, end=window.start) if w.end > window.start else w for w in earlier),
            replace(window, is_stored=is_stored),
            *later,
        ]

    def _around(self, moment):
        place = bisect_right(self.windows, moment, key=lambda window: window.start)
        return [Window(DAWN, DAWN), *self.windows, Window(NEVER, NEVER)][place : place + 2]

"""The spans over which a flow is counted, and how a catalog file writes them."""

import re
from dataclasses import dataclass
from enum import StrEnum

from quotum.plans.catalog.scalars import Scalar, quote

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
LENGTH_PATTERN = r"^([1-9][0-9]{0,6}) ?([dhms])$"
MAX_SECONDS = 35 * _UNITS["d"]
TIMED_KINDS = ("rolling", "session")


class Window(StrEnum):
    """A span of the tenant's calendar or of its subscription."""

    MINUTE = "minute"
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"
    BILLING_PERIOD = "billing_period"
    BILLING_MONTH = "billing_month"
    LIFETIME = "lifetime"


@dataclass(frozen=True, slots=True)
class TimedWindow:
    """A rolling window, or a session."""

    kind: str
    seconds: int

    def __str__(self) -> str:
        unit = next(unit for unit, size in _UNITS.items() if self.seconds % size == 0)
        return f"{self.kind} {self.seconds // _UNITS[unit]}{unit}"


AnyWindow = Window | TimedWindow
CHOICES = f"{', '.join(Window)}, {{rolling: 60s}} or {{session: 5h}}"


def is_short(window: AnyWindow | None) -> bool:
    return isinstance(window, TimedWindow) or window in (Window.MINUTE, Window.HOUR)


def columns(window: AnyWindow | None) -> tuple[str | None, int | None]:
    """Its kind, and its length in seconds if it has one."""
    return (window.kind, window.seconds) if isinstance(window, TimedWindow) else (window, None)


def read_window(value: object) -> AnyWindow | None:
    match value:
        case None | TimedWindow() | Scalar(is_null=True):
            return value if isinstance(value, TimedWindow) else None
        case Scalar(word=word) | (str() as word):
            if word not in set(Window):
                raise ValueError(f"{quote(word)} is not a known choice. Write {CHOICES}.")
            return Window(word)
        case dict() if len(value) == 1:
            [(kind, length)] = value.items()
            if kind.lower() in TIMED_KINDS and isinstance(length, Scalar):
                return TimedWindow(kind.lower(), _seconds(length))
    raise ValueError(f"is not a window. Write {CHOICES}.")


def _seconds(length: Scalar) -> int:
    # A capital M could be a month.
    found = None if length.text.endswith("M") else re.fullmatch(LENGTH_PATTERN, length.word)
    if not found:
        raise ValueError(
            f"{length} is not a length. Write a whole number above 0 and s, m, h or d, such as 90m."
        )
    seconds = int(found[1]) * _UNITS[found[2]]
    if seconds > MAX_SECONDS:
        raise ValueError(f"{length} is too long. Write 35d or less.")
    return seconds

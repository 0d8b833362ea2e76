"""The templates, and how values are written in them."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined

from quotum.base.money import format_money
from quotum.web.console.assets import asset_url


def url(page: str = "", /, **query: object) -> str:
    """Ids go in the query: a tenant's may hold a slash, or be `..`."""
    given = urlencode({name: value for name, value in query.items() if value})
    return f"/console{page and '/'}{page}{given and '?'}{given}"


def _number(value: int | Decimal | str | None) -> str:
    return "Unlimited" if value is None else f"{Decimal(value):,f}"


def _day(value: date | None) -> str:
    if isinstance(value, datetime):
        value = value.astimezone(UTC)
    return f"{value.day} {value:%b %Y}" if value else "—"


def _moment(value: datetime | None) -> str:
    return f"{_day(value)}, {value.astimezone(UTC):%H:%M}" if value else "—"


def _zoned(value: datetime, time_zone: str) -> str:
    local = value.astimezone(ZoneInfo(time_zone))
    return f"{_day(local.date())}, {local:%H:%M} {time_zone}"


def _span(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if abs(seconds) >= length:
            count = round(abs(seconds) / length)
            words = f"{count} {unit}{'s' * (count > 1)}"
            return f"in {words}" if seconds > 0 else f"{words} ago"
    return "just now" if seconds <= 0 else "within a minute"


def _relative(value: datetime, now: datetime | None = None) -> str:
    return _span((value - (now or datetime.now(UTC))).total_seconds())


def _words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ").capitalize()


def _literal(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(url=url, asset_url=asset_url)
templates.filters.update(
    number=_number,
    day=_day,
    moment=_moment,
    zoned=_zoned,
    relative=_relative,
    words=_words,
    literal=_literal,
    money=format_money,
)

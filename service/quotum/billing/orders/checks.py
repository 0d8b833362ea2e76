"""The values that customers, products and sales may take."""

from contextlib import suppress
from datetime import date
from urllib.parse import urlsplit

from babel.numbers import is_currency

from quotum.base import fields
from quotum.base.errors import Invalid

MAX_AMOUNT = 2**63 - 1
MAX_LINK_LENGTH = 2000
YEARS = range(1970, 9000)


def name(value: str) -> str:
    return fields.identifier("name", value.strip(), fields.MAX_TEXT_LENGTH)


def within(field: str, value: int | None, least: int, most: int = MAX_AMOUNT) -> None:
    if value is not None and not least <= value <= most:
        bounds = f"at least {least}" if value < least and most > 1000 else f"from {least} to {most}"
        raise Invalid("INVALID_FIELD", f"{field} must be {bounds}.")


def currency(field: str, code: str) -> str:
    if not is_currency(fields.identifier(field, code).upper()):
        raise Invalid("INVALID_FIELD", f"{field} must be an ISO 4217 code, such as USD.")
    return code.upper()


def days(prefix: str, first: date | None, last: date | None) -> None:
    for field, day in (("starts_on", first), ("ends_on", last)):
        if day and day.year not in YEARS:
            raise Invalid(
                "INVALID_FIELD",
                f"{prefix}{field} must lie in a year from {YEARS[0]} to {YEARS[-1]}.",
            )
    if first and last and last < first:
        raise Invalid("INVALID_FIELD", f"{prefix}ends_on is before {prefix}starts_on.")


def link(value: str) -> str:
    text = fields.line("payment_link", value.strip(), MAX_LINK_LENGTH)
    with suppress(ValueError):
        url = urlsplit(text)
        is_whole = text.isprintable() and " " not in text and url.port != 0
        if not text or (url.scheme in ("http", "https") and url.hostname and is_whole):
            return text
    raise Invalid(
        "INVALID_FIELD", "payment_link must be a URL that starts with https:// or http://."
    )

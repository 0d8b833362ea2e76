"""Writes amounts of money for people."""

from contextlib import suppress
from decimal import Decimal

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import format_currency, get_currency_precision

# Babel knows how many digits people write. ISO 4217 gives these currencies' minor units more.
_ISO_DIGITS = {"IQD": 3} | dict.fromkeys(
    "AFN ALL COP HUF IDR IRR KPW LAK LBP MGA MMK MRO PKR RSD SLL SOS STD SYP YER".split(),  # noqa: SIM905
    2,
)


def minor_digits(currency: str) -> int:
    return _ISO_DIGITS.get(currency) or get_currency_precision(currency)


def major_units(amount_minor: int, currency: str) -> Decimal:
    return Decimal(amount_minor).scaleb(-minor_digits(currency))


def format_money(amount_minor: int, currency: str, locale: str = "en") -> str:
    """As it is written in the currency's own country, or else in that locale."""
    written_in = _home_of(currency) or _known(locale) or "en"
    amount = major_units(amount_minor, currency)
    # A fraction that its country would not write is still owed, so it is never rounded away.
    return format_currency(amount, currency, locale=written_in, decimal_quantization=False)


def _home_of(currency: str) -> Locale | None:
    """A national currency's code begins with its country's."""
    uses = get_global("territory_currencies").get(currency[:2], ())
    is_national = currency != "EUR" and any(code == currency for code, *_ in uses)
    return _known(f"und-{currency[:2]}") if is_national else None


def _known(tag: str) -> Locale | None:
    with suppress(UnknownLocaleError, ValueError):
        return Locale.parse(tag, sep="-")
    return None

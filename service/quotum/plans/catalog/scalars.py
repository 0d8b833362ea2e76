"""What a word in a catalog file means.

YAML would guess (`010` is 8, `no` is false, `1.10` is 1.1). Here the field decides, and a word that
still has two readings is refused. Each ValueError states the problem, then the fix.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from pydantic import BeforeValidator

_NULLS = {"", "~", "null"}
_BOOLEANS = {"true": True, "false": False}
_SWITCHES = dict.fromkeys(("yes", "y", "on"), True) | dict.fromkeys(("no", "n", "off"), False)
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_RATE = re.compile(r"(0|[1-9][0-9]{0,11}|(?=\.))(\.[0-9]{1,9})?")
_GROUPED_INTEGER = re.compile(r"[1-9][0-9]{0,2}(_[0-9]{3})+")
_NUMBER_OR_DATE = re.compile(
    r"[-+]?(\.?[0-9][0-9.,_:]*(e[-+]?[0-9]+)?|0[xob][0-9a-f_]+|\.inf|\.nan)"
    r"|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([t ] *[0-9].*)?"
)


class Place(NamedTuple):
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Scalar:
    text: str
    quoted: bool
    place: Place

    @property
    def word(self) -> str:
        return self.text.lower()

    @property
    def is_null(self) -> bool:
        return not self.quoted and self.word in _NULLS

    def __str__(self) -> str:
        return quote(self.text) if self.text else "a blank"


def quote(text: str) -> str:
    """Shorten text for a message, and make invisible characters show."""
    return repr(text if len(text) <= 70 else text[:67] + "...")


def written_as(read: Callable[[Scalar], object], *, optional: bool = False) -> BeforeValidator:
    """Apply `read` to what comes from a file. Values from Python code pass through."""

    def validate(value: object) -> object:
        if not isinstance(value, Scalar):
            return value
        return None if optional and value.is_null else read(value)

    return BeforeValidator(validate)


def text(scalar: Scalar) -> str:
    if not scalar.text.strip():
        raise ValueError("is blank. Write a value, or remove the key.")
    if scalar.is_null:
        raise ValueError(f"{scalar} could be text or no value. Quote it, or remove the key.")
    return scalar.text


def lower_case(scalar: Scalar) -> str:
    return scalar.word


def upper_case(scalar: Scalar) -> str:
    return scalar.text.upper()


def boolean(scalar: Scalar) -> bool:
    value = (_BOOLEANS | _SWITCHES).get(scalar.word)
    if value is None:
        raise ValueError(f"{scalar} is neither true nor false. Write true or false.")
    return value


def integer(scalar: Scalar) -> int:
    return _integer(scalar, fix="Write digits only, with no separator or leading zero.")


def amount(scalar: Scalar) -> int:
    return _integer(scalar, fix="Write minor units in digits only: 4900 for 49.00.")


def rate(scalar: Scalar) -> Decimal:
    if not _RATE.fullmatch(scalar.text):
        raise ValueError(
            f"{scalar} is not a rate. Write a positive decimal such as 4 or 0.25: with a point, "
            "no exponent, and at most twelve digits before the point and nine after it."
        )
    if not (value := Decimal(scalar.text)):
        raise ValueError("a rate cannot be 0. For something free, remove its cost.")
    return value


def spell_rate(value: Decimal) -> str:
    return f"{value.normalize():f}"


def limit(scalar: Scalar) -> int | None:
    if scalar.word == "unlimited":
        return None
    if scalar.is_null or not scalar.text.strip():
        raise ValueError(
            "a blank or null limit could mean 0 or unlimited. Write a number or unlimited, "
            "or remove the key to leave the dimension out of the plan."
        )
    value = _integer(scalar, fix="Write digits with no separator or leading zero, or unlimited.")
    if value < 0:
        raise ValueError("a limit cannot be negative. Write 0 or more, or unlimited.")
    return value


def feature(scalar: Scalar) -> bool | int | str:
    if scalar.quoted:
        return scalar.text
    if scalar.is_null:
        raise ValueError("has no value. Write true, false, a whole number or text.")
    if scalar.word in _BOOLEANS:
        return _BOOLEANS[scalar.word]
    if _INTEGER.fullmatch(scalar.text):
        return int(scalar.text)
    if scalar.word in _SWITCHES:
        raise ValueError(f"{scalar} could be a boolean or text. Write true or false, or quote it.")
    if _NUMBER_OR_DATE.fullmatch(scalar.word):
        raise ValueError(
            f"{scalar} could be text, a number or a date. Quote it, or write a plain whole number."
        )
    return scalar.text


def _integer(scalar: Scalar, fix: str) -> int:
    if _INTEGER.fullmatch(scalar.text) or _GROUPED_INTEGER.fullmatch(scalar.text):
        return int(scalar.text)
    raise ValueError(f"{scalar} is not a plain whole number. {fix}")

"""The limits on text that callers send, and their checks."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from quotum.base.errors import Invalid

MAX_ID_LENGTH = 128
MAX_KEY_LENGTH = 255
MAX_TEXT_LENGTH = 1000
MAX_URL_LENGTH = 5000

_EMAIL = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")


def identifier(field: str, value: str, max_length: int = MAX_ID_LENGTH) -> str:
    if 0 < len(value) <= max_length and value.isprintable():
        return value  # Each decision checks two, so the usual case makes no further call.
    if not value:
        raise Invalid("MISSING_FIELD", f"{field} is required.")
    return line(field, value, max_length)


def line(field: str, value: str, max_length: int = MAX_ID_LENGTH) -> str:
    """Text that may be empty, and has no line break or other control character."""
    if len(value) > max_length:
        raise _too_long(field, value, max_length)
    if not value.isprintable() and _CONTROL_CHARACTER.search(value):
        raise Invalid("INVALID_FIELD", f"{field} holds a NUL or other control character.")
    return value


def note(field: str, value: str) -> str:
    """Free text, which may be empty."""
    if len(value) > MAX_TEXT_LENGTH:
        raise _too_long(field, value, MAX_TEXT_LENGTH)
    if "\0" in value:
        raise Invalid("INVALID_FIELD", f"{field} holds a NUL character.")
    return value


def email(value: str) -> str:
    """It may be empty."""
    if line("email", value, 320) and not _EMAIL.fullmatch(value):
        raise Invalid("INVALID_FIELD", "email must be one address, such as billing@example.com.")
    return value


def reason(value: str) -> str:
    if not value.strip():
        raise Invalid("MISSING_FIELD", "reason is required. Say why, for the audit trail.")
    return note("reason", value)


def update_mask(mask: Iterable[str], changeable: Sequence[str]) -> None:
    for name in mask:
        if line("update_mask", name) not in changeable:
            raise Invalid(
                "INVALID_UPDATE_MASK",
                f"update_mask names {name!r}. These can be changed: {', '.join(changeable)}.",
            )


def suggestion(value: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, if the value looks like a slip for a known one."""
    nearest = get_close_matches(value.lower(), list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def _too_long(field: str, value: str, max_length: int) -> Invalid:
    return Invalid(
        "FIELD_TOO_LONG", f"{field} has {len(value)} characters. The limit is {max_length}."
    )

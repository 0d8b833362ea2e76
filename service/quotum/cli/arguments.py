"""Checks that only a command line needs, and the options that several commands share."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Literal

import typer

from quotum.base.errors import Invalid

MAX_NUMBER = 2**63 - 1


def text(name: str, value: str) -> str:
    """An argument may hold any bytes, and Postgres takes only UTF-8."""
    try:
        value.encode()
    except UnicodeEncodeError:
        raise Invalid("INVALID_FIELD", f"{name} is not valid UTF-8.") from None
    return value


def pairs(name: str, words: Iterable[str] | None, example: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for word in words or ():
        key, _, value = word.partition("=")
        if not (key and value):
            raise typer.BadParameter(f"Write {word!r} in the form {example}.", param_hint=name)
        if key in found:
            raise typer.BadParameter(f"Give {key!r} only once.", param_hint=name)
        found[key] = value
    return found


def quantities(name: str, words: Iterable[str] | None, example: str) -> dict[str, int]:
    return {key: number(name, value) for key, value in pairs(name, words, example).items()}


def number(name: str, word: str, otherwise: str = "") -> int:
    if not re.fullmatch("[0-9]{1,19}", word) or int(word) > MAX_NUMBER:
        raise typer.BadParameter(
            f"{word!r} is not a whole number from 0 to {MAX_NUMBER}. Write digits only{otherwise}.",
            param_hint=name,
        )
    return int(word)


def instant(word: str | None) -> str | None:
    """As the API's JSON has it."""
    if word is None:
        return None
    try:
        is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", word)
        moment = datetime.fromisoformat(f"{word}T00:00Z" if is_date else word)
        if moment.tzinfo:
            return moment.astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        pass
    raise typer.BadParameter(
        "Give a date such as 2040-03-01, or a time with its zone such as 2040-03-01T09:00-03:00."
    )


def _not_empty(word: str | None) -> str | None:
    """A script's unset variable must not turn a repeat into a new request."""
    if word == "":
        raise typer.BadParameter("It is empty. Give a key, or leave the option out.")
    return word


def _seconds(seconds: float) -> float:
    if not 0 < seconds <= 86_400:
        raise typer.BadParameter("Give seconds, above 0 and up to 86400.")
    return seconds


Tenant = Annotated[str, typer.Argument(metavar="TENANT", help="The tenant's id.")]
Format = Annotated[
    Literal["text", "json"],
    typer.Option(case_sensitive=False, help="For people, or the API's answer for programs."),
]
Key = Annotated[
    str | None,
    typer.Option(
        "--key",
        "--idempotency-key",
        callback=_not_empty,
        help="An idempotency key: a repeat with the same one has no further effect.",
    ),
]
Reason = Annotated[str, typer.Option(help="Why, for the audit trail. No personal data.")]
Expires = Annotated[
    str | None,
    typer.Option(
        metavar="WHEN",
        callback=instant,
        help="A date, which means 00:00 UTC, or a time with its zone. Never, unless given.",
    ),
]
Timeout = Annotated[
    float, typer.Option(callback=_seconds, help="Seconds to keep trying for an answer.")
]

"""Tells an operator, in one line, why the database cannot be used and what to do about it."""

import ssl

import asyncpg

from quotum.base.db.failures import (
    MIXED_UP_STATEMENTS,
    READ_ONLY,
    SET_UNPREPARED,
    driver_error,
    sqlstate,
)
from quotum.base.errors import Unavailable

_CHECK_URL = "Check the database URL, and that Postgres is running."
_NAME_AUTHORITY = (
    "Add sslrootcert=FILE, with your provider's certificates, or sslrootcert=system if a public"
    " authority signed the server's."
)
# The first whose SQLSTATE matches.
_FIXES: dict[str | tuple[str, ...], str] = {
    "28P01": "Check the URL's user and password. `quotum migrate` creates the runtime role.",
    "28": "Check the URL's user and sslmode, and that the role may log in from this host.",
    "3D000": "Check the database's name in the URL, or create it.",
    "42501": "Grant the role that right. `quotum migrate` grants those on Quotum's own schema.",
    "53300": "Raise that limit, run fewer servers and workers, or use a pooler.",
    "53100": "Give Postgres more disk space.",
    ("53", "58", "XX"): "See Postgres's log.",
    "57014": "Raise the role's statement_timeout, if that is the cause, and try again.",
    "57": "Try again when Postgres is up.",
    # A pooler gives this one code to all that it refuses.
    "08P01": "Check the URL's user, password, database and parameters, and the pooler's log.",
    ("42704", "22023", "55P02"): "If the database URL has that parameter, remove or correct it.",
}


def diagnosis(error: BaseException) -> str | None:
    """None if the error is not the database's."""
    if isinstance(error, Unavailable) and error.reason == "DATABASE_UNAVAILABLE":
        if error.__cause__ is None:
            return None
        return diagnosis(error.__cause__) or _unreachable(driver_error(error.__cause__))
    cause, state = driver_error(error), sqlstate(error)
    if state == READ_ONLY:
        return (
            "The database is read-only, or its address leads to a standby. Name the primary in the"
            " database URL, or turn default_transaction_read_only off."
        )
    if state in MIXED_UP_STATEMENTS:
        return SET_UNPREPARED
    if isinstance(cause, asyncpg.ClientConfigurationError):
        fix = _NAME_AUTHORITY if "root certificate" in _text(cause) else "Correct the URL."
        return f"Quotum cannot use the database URL: {_text(cause)}. {fix}"
    for states, fix in _FIXES.items():
        if state.startswith(states):
            return f"Quotum cannot use its database: {_text(cause)}. {fix}"
    return _unreachable(cause) if state.startswith("08") else None


def _unreachable(cause: BaseException) -> str:
    # The driver has no class for a server that offers no TLS.
    is_tls = isinstance(cause, ssl.SSLError) or "rejected SSL" in str(cause)
    fix = "Check the URL's host, sslmode and sslrootcert." if is_tls else _CHECK_URL
    return f"Quotum cannot reach its database: {_text(cause)}. {fix}"


def _text(cause: BaseException) -> str:
    return str(cause).partition("\n")[0].rstrip(".") or "no answer in time"

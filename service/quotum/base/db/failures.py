"""Tells failures that a retry can cure from faults in the code, by SQLSTATE."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter
from sqlalchemy import exc

from quotum.base.errors import Unavailable

READ_ONLY = "25006"
# A prepared statement is missing, or another client's is in its place.
MIXED_UP_STATEMENTS = ("26000", "42P05")
SET_UNPREPARED = (
    "The database is behind a pooler that does not keep prepared statements. Set"
    " QUOTUM_PREPARED_STATEMENTS=false."
)
# Connection, out of resources, shut down or canceled, I/O, and ended for idling.
_AWAY = ("08", "53", "57", "58", "25P03", READ_ONLY, *MIXED_UP_STATEMENTS)
# A serialization failure, and a deadlock.
_CONFLICTS = ("40001", "40P01")
LOCK_NOT_AVAILABLE = "55P03"

SERIALIZATION_FAILURES = Counter(
    "quotum_serialization_failures",
    "Transactions that Postgres rolled back for a conflict, and that were tried again.",
    ["work"],
)
for _work in ("decision", "entitlements", "gateway_event"):
    SERIALIZATION_FAILURES.labels(_work)


def database_away(cause: BaseException | None = None) -> Unavailable:
    """For callers. `diagnosis` says more, to operators, from the error that this is raised from."""
    if cause and sqlstate(cause) in MIXED_UP_STATEMENTS:
        return Unavailable("DATABASE_UNAVAILABLE", SET_UNPREPARED)
    return Unavailable(
        "DATABASE_UNAVAILABLE",
        "The database did not answer. Try again, with the same idempotency key.",
    )


def tenant_busy() -> Unavailable:
    return Unavailable(
        "LOCK_TIMEOUT",
        "Another transaction has held a lock on this data for too long. Try again, with the same"
        " idempotency key.",
    )


def driver_error(error: BaseException) -> BaseException:
    """The asyncpg error inside SQLAlchemy's wrappers."""
    if isinstance(error, exc.DBAPIError) and error.orig is not None:
        return error.orig.__cause__ or error.orig
    return error


def sqlstate(error: BaseException) -> str:
    return getattr(driver_error(error), "sqlstate", None) or ""


def is_conflict(error: BaseException) -> bool:
    return sqlstate(error) in _CONFLICTS


def is_read_only(error: BaseException) -> bool:
    return sqlstate(error) == READ_ONLY


def is_away(error: BaseException) -> bool:
    return (
        isinstance(error, OSError | exc.TimeoutError)
        or sqlstate(error).startswith(_AWAY)
        or getattr(error, "connection_invalidated", False)
    )


@contextmanager
def translated_failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if sqlstate(error) == LOCK_NOT_AVAILABLE or is_conflict(error):
            raise tenant_busy() from error
        if is_away(error):
            raise database_away(error) from error
        raise

"""Installs, lists, verifies and removes guards, as the owner. The work itself is in SQL."""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from typing import NamedTuple

from asyncpg import (
    DeadlockDetectedError,
    InsufficientPrivilegeError,
    LockNotAvailableError,
    PostgresError,
)

from quotum.base.db.connections import DriverConnection, connect
from quotum.base.db.failures import translated_failures
from quotum.base.db.revision import require_schema
from quotum.base.errors import Invalid, Refused, Unavailable

_CANNOT_GUARD = "QT013"


@dataclass(frozen=True, slots=True)
class Binding:
    """The arguments of `quotum.install_guard`."""

    table: str
    tenant_column: str
    dimension: str
    condition: str | None = None
    amount_column: str | None = None
    entity_columns: Mapping[str, str] | None = None
    """By the kind of entity."""

    def as_sql(self) -> str:
        columns = json.dumps(self.entity_columns) if self.entity_columns else None
        values = asdict(self) | {"entity_columns": columns}
        given = ((name, value) for name, value in values.items() if value is not None)
        arguments = ",\n".join(f'    "{name}" => {_literal(value)}' for name, value in given)
        return f"SELECT quotum.install_guard(\n{arguments}\n);"

    def entity_options(self) -> list[str]:
        """As `--entity-column` takes them."""
        return [f"{kind}={column}" for kind, column in (self.entity_columns or {}).items()]


class Guard(NamedTuple):
    binding: Binding
    trouble: str | None
    """Why it does not count every write."""


class Counter(NamedTuple):
    tenant_id: str
    cap: str | None
    """None for the stock itself."""
    entity: str

    def __str__(self) -> str:
        entity = f" of {self.entity!r}" if self.entity else ""
        return repr(self.tenant_id) + (f" ({self.cap}{entity})" if self.cap else "")


class Difference(NamedTuple):
    counter: Counter
    used: int
    in_rows: int


class Excess(NamedTuple):
    counter: Counter
    used: int
    limit: int | None
    """None if there is no such tenant."""


@asynccontextmanager
async def as_owner(url: str) -> AsyncIterator[DriverConnection]:
    await require_schema(url)
    owner = await connect(url)
    try:
        with translated_failures():
            try:
                yield owner
            except PostgresError as error:
                raise _explained(error) from None
    finally:
        owner.terminate()


async def install(owner: DriverConnection, binding: Binding) -> str:
    """Returns the table's full name."""
    async with owner.transaction(isolation="read_committed"):
        return str(await owner.fetchval(binding.as_sql()))


async def remove(owner: DriverConnection, table: str | None, dimension: str | None) -> list[str]:
    async with owner.transaction(isolation="read_committed"):
        rows = await owner.fetch("SELECT quotum.remove_guard($1, $2)", table, dimension)
    return [row[0] for row in rows]


async def repair(owner: DriverConnection, dimension: str) -> None:
    async with owner.transaction(isolation="read_committed"):
        await owner.execute("SELECT quotum.recount_guarded($1)", dimension)


async def list_guards(connection: DriverConnection) -> list[Guard]:
    rows = await connection.fetch(
        """
        SELECT CASE WHEN is_there THEN relation::text ELSE name END, tenant_column, dimension,
            nullif(condition, 'true'), amount_column, entity_columns::text,
            CASE WHEN NOT is_there THEN 'its table is gone'
            WHEN EXISTS (SELECT FROM pg_inherits WHERE inhrelid = relation)
                THEN 'writes through its new parent table pass it by'
            ELSE (
                SELECT 'a trigger on ' || member || ' is missing or disabled'
                FROM quotum.guard_triggers(guards) AS wanted
                LEFT JOIN pg_trigger ON (tgrelid, tgname) = (member, wanted.name)
                WHERE tgenabled IS DISTINCT FROM 'A' LIMIT 1
            ) END
        FROM quotum.guards, LATERAL (SELECT quotum.family_of(relation) <> '{}' AS is_there) AS found
        ORDER BY dimension, id
        """
    )
    return [
        Guard(
            Binding(table, tenant, dimension, where, amount, kinds and json.loads(kinds)), trouble
        )
        for table, tenant, dimension, where, amount, kinds, trouble in rows
    ]


async def differences(owner: DriverConnection, dimension: str) -> Sequence[Difference]:
    """In one snapshot, so it stops no writer."""
    rows = await owner.fetch(
        "SELECT tenant_id, nullif(dimension, $1), entity, used, in_rows"
        " FROM quotum.guard_differences($1, quotum.guarded_totals($1))",
        dimension,
    )
    return [Difference(Counter(*row[:3]), *row[3:]) for row in rows]


async def excesses(owner: DriverConnection, dimension: str) -> Sequence[Excess]:
    rows = await owner.fetch(
        """
        SELECT tenant_id, nullif(dimension, $1), entity, used::bigint,
            coalesce((terms).allowance, 0)::bigint
        FROM quotum.business_time() AS moment, unnest(quotum.load_counters(ARRAY(
            SELECT ROW(tenant_id, dimension, entity, moment, NULL)::quotum.counter_key
            FROM quotum.counters WHERE dimension IN (SELECT quotum.with_its_caps($1))
        ), moment))
        WHERE used > coalesce((terms).allowance, 0)
        UNION ALL
        SELECT tenant_id, NULL, entity, used, NULL FROM quotum.unclaimed_usage
        WHERE dimension = $1 AND used > 0
        ORDER BY 1, 2 NULLS FIRST, 3
        """,
        dimension,
    )
    return [Excess(Counter(*row[:3]), *row[3:]) for row in rows]


def _explained(error: PostgresError) -> Exception:
    if getattr(error, "sqlstate", "") == _CANNOT_GUARD:
        return Invalid("CANNOT_GUARD", f"{error} Nothing was changed.")
    if isinstance(error, LockNotAvailableError | DeadlockDetectedError):
        return Unavailable(
            "LOCK_TIMEOUT", "A long transaction holds the table. Nothing was changed. Try again."
        )
    if isinstance(error, InsufficientPrivilegeError):
        return Refused(
            "OWNER_TOO_WEAK",
            f"Postgres refused the owner: {error}. It must be able to read every row of the table,"
            " and have the rights of the table's owner.",
        )
    if getattr(error, "sqlstate", "").startswith(("22", "42")):
        return Refused(
            "CANNOT_COUNT", f"The rows cannot be counted: {error}. Install the guard anew."
        )
    return error


def _literal(text: str) -> str:
    """It means the same whatever standard_conforming_strings is."""
    quoted = "'" + text.replace("'", "''").replace("\\", "\\\\") + "'"
    return f"E{quoted}" if "\\" in text else quoted

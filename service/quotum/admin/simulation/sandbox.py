"""A private copy of Quotum's tables and rules, in one session's temporary schema.

The rules are the very files that `migrate` installs, under another schema's name. So nothing that
they lock or write is real, and Postgres removes it all when the session ends.
"""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import CursorResult
from sqlalchemy.ext.asyncio import AsyncConnection

from quotum.base.caller import Caller
from quotum.base.db.connections import (
    IS_READ_ONLY,
    DriverConnection,
    create_engine,
    driver_connection,
)
from quotum.base.db.failures import translated_failures
from quotum.base.db.transactions import LOCK_TIMEOUT_SECONDS, Transaction
from quotum.base.errors import Refused
from quotum.base.schema.migrate import MIGRATIONS
from quotum.base.schema.scripts import ROUTINES
from quotum.plans.catalog.applying import apply_catalog
from quotum.plans.catalog.model import Catalog

_HERE = Path(__file__).parent
_RULES = (
    "base/db/*",
    "plans/*/*",
    "limits/rights/*",
    "limits/counters/*",
    "limits/grants/*",
    "limits/decisions/*",
    "limits/reservations/*",
    "limits/usage/corrections.sql",
    "limits/guards/caps.sql",
)
_OWN_SCRIPTS = ("sandbox.sql", "copying.sql", "rights.sql", "replaying.sql")

_OBSTACLES = f"""
    SELECT {IS_READ_ONLY}, pg_backend_pid(), has_database_privilege(current_database(), 'TEMP'),
        format('GRANT TEMP ON DATABASE %I TO %I', current_database(), current_user)
"""
# Temporary tables get no statistics, and every query here is meant to follow an index.
_SETTINGS = f"""
    SET jit = off;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_mergejoin = off;
    SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s';
    SET default_transaction_isolation = 'read committed';
"""


def sandboxed(sql: str) -> str:
    return (
        sql.replace("quotum.", "pg_temp.")
        .replace("'quotum'::regnamespace", "pg_my_temp_schema()")
        .replace("UNLOGGED TABLE", "TABLE")
    )


def scripts() -> list[str]:
    """What the sandbox takes over from the real schema."""
    tables = sorted(MIGRATIONS.glob("versions/*/*.sql"))
    rules = [path for path in ROUTINES if any(map(path.match, _RULES))]
    return [sandboxed(path.read_text(encoding="utf-8")) for path in tables + rules]


class _SandboxedTransaction(Transaction):
    async def execute(self, sql: str, /, **parameters: object) -> CursorResult[Any]:
        return await super().execute(sandboxed(sql), **parameters)

    async def execute_many(self, sql: str, rows: Sequence[Mapping[str, object]]) -> None:
        await super().execute_many(sandboxed(sql), rows)


@dataclass(frozen=True, slots=True)
class Sandbox:
    connection: AsyncConnection
    session: DriverConnection
    """Each statement is a read-only transaction, which can still write temporary tables."""

    async def apply(self, catalog: Catalog, caller: Caller, now: datetime) -> None:
        """Only while it has no tenants, whose usage could stand in the way."""
        async with self.connection.begin():
            await apply_catalog(_SandboxedTransaction(self.connection, caller, now), catalog)
        async with self._changing_tables():
            await self.session.execute("SELECT pg_temp.drop_foreign_keys()")

    async def empty(self) -> None:
        """Keeps what was copied and found, so that the same usage can be replayed again."""
        async with self._changing_tables():
            await self.session.execute("SELECT pg_temp.empty()")

    @asynccontextmanager
    async def _changing_tables(self) -> AsyncIterator[None]:
        await self.session.execute("SET default_transaction_read_only = off")
        yield
        await self.session.execute("SET default_transaction_read_only = on")

    async def _build(self) -> None:
        await self.session.execute(_SETTINGS)
        own = [(_HERE / name).read_text(encoding="utf-8") for name in _OWN_SCRIPTS]
        async with self._changing_tables():
            for script in scripts() + own:
                await self.session.execute(script)


@asynccontextmanager
async def open_sandbox(url: str) -> AsyncIterator[Sandbox]:
    engine = create_engine(url, 1, may_be_read_only=True)
    try:
        with translated_failures():
            async with engine.connect() as connection:
                sandbox = Sandbox(connection, await driver_connection(connection))
                await _require_own_session(sandbox.session)
                await sandbox._build()
                yield sandbox
    finally:
        await engine.dispose()


async def _require_own_session(session: DriverConnection) -> None:
    ((is_read_only, pid, may_create, grant),) = await session.fetch(_OBSTACLES)
    if pid != session.get_server_pid():
        obstacle = (
            "a pooler would share them with other clients. For this command, set"
            " QUOTUM_DATABASE_URL to Postgres's own address."
        )
    elif is_read_only:
        obstacle = (
            "a standby or a read-only database cannot make them. Set QUOTUM_DATABASE_URL to the"
            " primary, or to a restored copy of it."
        )
    elif not may_create:
        obstacle = f"this role may not make them. As the database's owner, run: {grant}"
    else:
        return
    raise Refused("CANNOT_SIMULATE", f"A simulation works in temporary tables, and {obstacle}")

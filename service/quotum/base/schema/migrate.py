"""Brings a database up to this release, in one transaction."""

import sys
from pathlib import Path

import structlog
from alembic import command
from alembic.config import Config
from asyncpg import InsufficientPrivilegeError
from sqlalchemy import Connection, text

from quotum.base.db import revision
from quotum.base.db.connections import DriverConnection, create_engine, driver_connection
from quotum.base.db.failures import translated_failures
from quotum.base.db.revision import Revisions
from quotum.base.errors import Refused
from quotum.base.schema import scripts
from quotum.base.schema.installed import recording
from quotum.base.schema.roles import ensure_runtime_role
from quotum.base.schema.scripts import ROUTINES, run_scripts
from quotum.base.settings import Environment

MIGRATIONS = Path(__file__).parent / "migrations"
# Migration 0001 is released, so it still imports that module by its first name.
sys.modules["quotum.schema.scripts"] = scripts

# Release 0.1.0 has no such function, and its servers are stopped for the upgrade.
_TAKE_EVERY_GATE = """
    DO $$ BEGIN
        IF to_regproc('quotum.take_every_gate') IS NULL THEN
            LOCK quotum.tenants IN EXCLUSIVE MODE;
        ELSE
            PERFORM quotum.take_every_gate();
        END IF;
    END $$
"""

_log = structlog.get_logger()


async def migrate(
    owner_url: str,
    runtime_url: str,
    environment: Environment,
    billing_events_days: int | None = None,
    *,
    may_leave_production: bool = True,
) -> None:
    engine = create_engine(owner_url)
    try:
        with translated_failures():
            async with engine.begin() as connection:
                # Deploys may overlap. The second waits here, before lock waits are cut short.
                await connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('quotum'))"))
                owner = await driver_connection(connection)
                # Decisions queue behind a waiting ALTER, so it must give up soon.
                await owner.execute("SET LOCAL lock_timeout = '2s'")
                _require_utf8(owner)
                runtime_role = await ensure_runtime_role(owner, owner_url, runtime_url)
                if installed := await _installed(owner):
                    if not may_leave_production and environment is not Environment.PRODUCTION:
                        await _refuse_production(owner)
                    if installed.are_later:
                        installed.require_serving()
                        await _leave_alone(owner, runtime_role, environment, billing_events_days)
                        return
                    # Every writer starts at this table, so taking it first rules out a deadlock.
                    await owner.execute(_TAKE_EVERY_GATE)
                await owner.execute("CREATE SCHEMA IF NOT EXISTS quotum")
                async with recording(owner, runtime_role, ROUTINES):
                    await connection.run_sync(_upgrade_tables)
                    await owner.execute(
                        "SELECT set_config('quotum.runtime_role', $1, true)", runtime_role
                    )
                    await run_scripts(connection, ROUTINES)
                await owner.execute(
                    "UPDATE quotum.deployment SET environment = $1, billing_events_days = $2,"
                    " frozen_at = CASE WHEN $1 <> 'production' THEN frozen_at END,"
                    " routines_revision = $3, oldest_served_revision = $4",
                    environment.value,
                    billing_events_days,
                    revision.SCHEMA_REVISION,
                    revision.OLDEST_SERVED_REVISION,
                )
    except InsufficientPrivilegeError as error:
        raise Refused(
            "OWNER_TOO_WEAK",
            f"Postgres refused the owner: {error}. QUOTUM_OWNER_DATABASE_URL must name the role"
            " that owns the database, or one that may create a schema in it.",
        ) from None
    finally:
        await engine.dispose()


async def _installed(owner: DriverConnection) -> Revisions | None:
    has_schema = await owner.fetchval(revision.HAS_SCHEMA)
    row = has_schema and await owner.fetchval(revision.READ_REVISIONS)
    return Revisions(*row) if row else None


async def _leave_alone(
    owner: DriverConnection, role: str, environment: Environment, billing_events_days: int | None
) -> None:
    """A rollback runs the earlier release's migration job, which must pass and change nothing."""
    is_as_wanted = await owner.fetchval(
        "SELECT has_schema_privilege($1, 'quotum', 'USAGE') AND environment = $2"
        " AND billing_events_days IS NOT DISTINCT FROM $3 FROM quotum.deployment",
        role,
        environment.value,
        billing_events_days,
    )
    if not is_as_wanted:
        raise Refused(
            "SCHEMA_TOO_NEW",
            "A later release of Quotum has migrated this database, with another runtime role,"
            " QUOTUM_ENVIRONMENT or QUOTUM_RETAIN_BILLING_EVENTS_DAYS. To change those, run that"
            " release's `quotum migrate`.",
        )
    _log.warning("a later release migrated the database, which serves this one and is left alone")


def _require_utf8(owner: DriverConnection) -> None:
    if (encoding := owner.get_settings().server_encoding) != "UTF8":
        raise Refused(
            "WRONG_ENCODING",
            f"The database's encoding is {encoding}, and Quotum needs UTF8. Create one with"
            " ENCODING 'UTF8' TEMPLATE template0.",
        )


async def _refuse_production(owner: DriverConnection) -> None:
    if await owner.fetchval("SELECT environment = 'production' FROM quotum.deployment"):
        raise Refused(
            "PRODUCTION_DATABASE",
            "QUOTUM_DATABASE_URL names a database that was migrated for production. Unset it and"
            " QUOTUM_OWNER_DATABASE_URL to get a local one.",
        )


def _upgrade_tables(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")

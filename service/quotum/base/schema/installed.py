"""Records what a migration installed, in Postgres's own words, for the audit to compare with."""

import hashlib
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from quotum.base.db.connections import DriverConnection

# Postgres prints a definition according to these.
PIN_PRINTING = """
    SELECT set_config('search_path', 'pg_catalog, pg_temp', true),
        set_config('quote_all_identifiers', 'off', true), set_config('TimeZone', 'UTC', true),
        set_config('DateStyle', 'ISO', true), set_config('IntervalStyle', 'postgres', true)
"""
# Every routine, trigger and view in the schema, whoever made it.
DEFINITIONS = """
    SELECT 'routine' AS kind, CAST(proname AS text) AS name, oidvectortypes(proargtypes) AS detail,
        CASE WHEN prokind = 'a' THEN prosrc
            ELSE encode(sha256(convert_to(pg_get_functiondef(oid), 'UTF8')), 'hex')
        END AS definition,
        '' AS firing, prosecdef AS runs_as_owner,
        CAST(CAST(oid AS regprocedure) AS text) AS target, tableoid AS classid, oid AS objid
    FROM pg_proc WHERE pronamespace = to_regnamespace('quotum')
    UNION ALL
    SELECT 'trigger', tgname, relname, pg_get_triggerdef(made.oid), CAST(tgenabled AS text), false,
        format('%I ON %s', tgname, CAST(tgrelid AS regclass)), made.tableoid, made.oid
    FROM pg_trigger AS made JOIN pg_class ON pg_class.oid = tgrelid
    WHERE relnamespace = to_regnamespace('quotum') AND NOT tgisinternal
    UNION ALL
    SELECT 'view', relname, '', concat(reloptions, pg_get_viewdef(ev_class)), '', false,
        CAST(CAST(ev_class AS regclass) AS text), made.tableoid, made.oid
    FROM pg_rewrite AS made JOIN pg_class ON pg_class.oid = ev_class
    WHERE relnamespace = to_regnamespace('quotum') AND rulename = '_RETURN'
"""

_TABLES = """
    SELECT ARRAY(
        SELECT tablename::text FROM pg_tables
        WHERE schemaname = 'quotum' AND tablename <> 'alembic_version'
    )
"""
# CREATE OR REPLACE writes an object's dependencies anew, which GRANT does not. A script claims
# what it could not replace by commenting on it.
_TRACES = """
    SELECT classid, objid, xmin FROM pg_depend
    UNION ALL SELECT classoid, objoid, xmin FROM pg_description
"""
_RECORD_DEFINITIONS = f"""
    WITH recent AS MATERIALIZED (SELECT * FROM ({_TRACES}) AS traces WHERE xmin::text <> ALL ($1))
    INSERT INTO quotum.installed
    SELECT kind, name, detail, definition, firing = 'A' FROM ({DEFINITIONS}) AS found
    WHERE (classid, objid) IN (
        -- What is visible and not yet committed was written here, if only in a subtransaction.
        SELECT classid, objid FROM recent
        WHERE pg_xact_status((pg_current_xact_id()::text::bigint - age(xmin))::text::xid8)
            = 'in progress'
    )
        -- The scripts renew these too, but each goes when its guard is removed.
        AND name !~ '^sum_for_guard_[0-9]+$'
"""
# The scripts have just revoked all that the owner had granted before.
_RECORD_PRIVILEGES = """
    INSERT INTO quotum.installed
    SELECT 'privilege', relname, attname, privilege_type
    FROM pg_class, LATERAL (
        SELECT '' AS attname, relacl AS acl
        UNION ALL SELECT quote_ident(attname), attacl FROM pg_attribute
        WHERE attrelid = pg_class.oid AND NOT attisdropped
    ) AS lists, aclexplode(acl)
    WHERE relnamespace = 'quotum'::regnamespace AND grantee = to_regrole(quote_ident($1))
        AND grantor = relowner AND pg_has_role(relowner, 'USAGE') AND privilege_type <> 'SELECT'
"""


def digest(scripts: Iterable[Path]) -> str:
    text = "".join(path.read_text(encoding="utf-8") for path in scripts)
    return hashlib.sha256(text.encode()).hexdigest()


@asynccontextmanager
async def recording(
    owner: DriverConnection, runtime_role: str, scripts: Iterable[Path]
) -> AsyncIterator[None]:
    """Records what the block installs, and nothing that it only found there."""
    tables_before = set(await owner.fetchval(_TABLES))
    earlier_writers = await owner.fetchval(
        f"SELECT array_agg(DISTINCT xmin::text) FROM ({_TRACES}) AS traces"
    )
    yield
    await owner.execute(PIN_PRINTING)
    tables = await _own_tables(owner, tables_before)
    await owner.execute("DELETE FROM quotum.installed")
    await owner.execute("INSERT INTO quotum.installed SELECT 'table', unnest($1::text[])", tables)
    await owner.execute("INSERT INTO quotum.installed VALUES ('scripts', $1)", digest(scripts))
    await owner.execute(_RECORD_DEFINITIONS, earlier_writers)
    await owner.execute(_RECORD_PRIVILEGES, runtime_role)


async def _own_tables(owner: DriverConnection, before: set[str]) -> list[str]:
    """A table that someone else dropped stays on record, since no migration brings it back."""
    after = set(await owner.fetchval(_TABLES))
    rows = await owner.fetch("SELECT name FROM quotum.installed WHERE kind = 'table'")
    recorded = {row["name"] for row in rows} if before else set()
    return sorted((recorded - (before - after)) | (after - before))

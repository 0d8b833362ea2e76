"""The powers with which a role could pass a limit or rewrite history."""

from typing import NamedTuple

from quotum.base.db.connections import DriverConnection

# The runtime role writes these only through functions.
_KEPT_BY_FUNCTIONS = (
    "counters",
    "decisions",
    "denials",
    "dispatched",
    "draws",
    "guard_parts",
    "guards",
    "included_usage",
    "ledger",
    "past_rights",
    "reservation_counts",
    "reservations",
    "unclaimed_usage",
)

# A member can SET ROLE, so it has the powers of its groups even if it does not inherit them.
_BYPASSES = """
    WITH own AS (
        SELECT oid, quote_ident(rolname) AS name, rolsuper FROM pg_roles WHERE rolname = $1
    ), schema AS (
        SELECT oid, nspowner FROM pg_namespace WHERE nspname = 'quotum'
    ), owners (oid) AS (
        SELECT nspowner FROM schema
        UNION SELECT relowner FROM pg_class WHERE relnamespace = (SELECT oid FROM schema)
        UNION SELECT proowner FROM pg_proc WHERE pronamespace = (SELECT oid FROM schema)
    ), reached AS (
        SELECT role.*, quote_ident(role.rolname) AS name, role.oid = own.oid AS is_own
        FROM own, pg_roles AS role
        WHERE role.oid = own.oid OR NOT own.rolsuper AND pg_has_role(own.oid, role.oid, 'MEMBER')
    ), strong AS (
        SELECT reached.*, kind.power, kind.attribute
        FROM reached, LATERAL (VALUES
            (rolsuper, 'is a superuser', NULL),
            (rolbypassrls, 'is exempt from row security', 'NOBYPASSRLS'),
            (
                rolcreaterole AND current_setting('server_version_num')::int < 160000,
                'can make itself a member of the owner', 'NOCREATEROLE'
            ),
            (reached.oid IN (TABLE owners), 'owns objects of the schema quotum', NULL),
            (rolname = 'pg_write_all_data', 'can write every table', NULL),
            (
                rolname IN ('pg_execute_server_program', 'pg_write_server_files'),
                'can act as the database server', NULL
            )
        ) AS kind (holds, power, attribute)
        WHERE kind.holds
    )
    SELECT
        CASE WHEN is_own THEN format('%s %s', own.name, power)
            ELSE format('%s is a member of %s, which %s', own.name, strong.name, power)
        END,
        CASE WHEN NOT is_own THEN format('Remove %s from the role %s.', own.name, strong.name)
            WHEN attribute IS NOT NULL THEN format('Run ALTER ROLE %s %s.', own.name, attribute)
            ELSE 'Name a plain login role in QUOTUM_DATABASE_URL, and run `quotum migrate`.'
        END
    FROM own, strong
    UNION ALL
    SELECT
        format('%s has %s on quotum.%s', own.name, string_agg(DISTINCT privilege, ', '), relname),
        format(
            'Run `quotum migrate`, and revoke rights on quotum.%s from any group of %s.',
            relname, own.name
        )
    FROM own, reached, pg_class, unnest('{INSERT,UPDATE,DELETE,TRUNCATE,TRIGGER}'::text[]) privilege
    WHERE relnamespace = (SELECT oid FROM schema) AND NOT EXISTS (TABLE strong)
        AND (relname = ANY ($2::text[]) OR relname = 'billing_events' AND privilege <> 'INSERT')
        AND CASE WHEN privilege IN ('INSERT', 'UPDATE')
            THEN has_any_column_privilege(reached.oid, pg_class.oid, privilege)
            ELSE has_table_privilege(reached.oid, pg_class.oid, privilege)
        END
    GROUP BY own.name, relname
    UNION ALL
    SELECT DISTINCT
        format('%s can add functions to the schema quotum', own.name),
        format('Revoke CREATE on the schema quotum from %s, its groups and PUBLIC.', own.name)
    FROM own, reached, schema
    WHERE has_schema_privilege(reached.oid, schema.oid, 'CREATE') AND NOT EXISTS (TABLE strong)
    ORDER BY 1
"""


class Bypass(NamedTuple):
    power: str
    fix: str


async def bypasses(connection: DriverConnection, role: str) -> list[Bypass]:
    """It reads only Postgres's catalog, so any role can ask about any other."""
    return [Bypass(*row) for row in await connection.fetch(_BYPASSES, role, _KEPT_BY_FUNCTIONS)]

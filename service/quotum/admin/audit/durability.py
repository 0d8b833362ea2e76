"""Whether what was acknowledged stays as it was written."""

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.definitions import definition_flaws
from quotum.admin.audit.model import P0, P2, P3, CannotRun, Flaw
from quotum.admin.audit.site import Site

# The one exception holds nothing that outlives a transaction.
_UNLOGGED = """
    SELECT CAST(CAST(oid AS regclass) AS text) AS name,
        CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END AS kind
    FROM pg_class
    WHERE relpersistence = 'u' AND relkind IN ('r', 'S') AND (
        relnamespace = to_regnamespace('quotum') AND relname <> 'guard_parts'
        OR oid IN (SELECT relation FROM quotum.guards)
        OR pg_partition_root(oid) IN (SELECT relation FROM quotum.guards)
    )
    ORDER BY 2 DESC, 1
"""
_SETTINGS = """
    SELECT pg_is_in_recovery() AS is_standby, quote_ident(current_user) AS role,
        current_setting('fsync') AS fsync,
        current_setting('full_page_writes') AS full_page_writes,
        current_setting('synchronous_commit') AS synchronous_commit,
        current_setting('synchronous_standby_names') <> '' AS has_standby
"""


@Concern(
    id="event_log.append_only",
    priority=P0,
    expects="Billing events cannot be changed or removed",
    problem="Billing events can be changed or removed",
    location="The trigger `append_only` on `quotum.billing_events`",
    impact="The record of who changed a plan, a limit or a charge is no longer evidence.",
    advice="Restore it as the owner, and compare the events with a backup.",
)
def append_only(site: Site) -> Flaws:
    return definition_flaws(site, ("append_only", "refuse_event_change"), "quotum.is_pruning")


@Concern(
    id="durability.disk",
    priority=P0,
    expects="Postgres writes safely to disk",
    problem="A crash can lose or corrupt acknowledged writes",
    location="`fsync` and `full_page_writes` in Postgres's settings, and `pg_class.relpersistence`",
    impact="After a crash, usage and payments that callers were told of may be gone.",
    advice="Put these right as a superuser, or in your provider's settings.",
)
async def disk(site: Site) -> Flaws:
    for row in await site.shared_rows(_UNLOGGED):
        yield Flaw(
            f"{row['name']} is unlogged, so a crash empties it.",
            f"ALTER {row['kind']} {row['name']} SET LOGGED;",
        )
    settings = await _primary_settings(site)
    for name in ("fsync", "full_page_writes"):
        if settings[name] != "on":
            yield Flaw(f"{name} is off.", f"ALTER SYSTEM SET {name} = on; SELECT pg_reload_conf();")


@Concern(
    id="durability.commits",
    priority=P2,
    expects="A commit waits for the disk, and for any synchronous standby",
    problem="Commits do not wait by default",
    location="`synchronous_commit`, for the role in `QUOTUM_DATABASE_URL`",
    impact=(
        "Quotum turns `off` into `on` for its own transactions, but not for guarded writes or SQL"
        " typed by hand. With `local` or `remote_write`, a failover can lose acknowledged writes."
    ),
    advice="Set it to `on`, for the runtime role at least.",
)
async def commits(site: Site) -> Flaws:
    settings = await _primary_settings(site)
    level = settings["synchronous_commit"]
    if level == "off" or (settings["has_standby"] and level in ("local", "remote_write")):
        yield Flaw(
            f"synchronous_commit is {level}.",
            f"ALTER ROLE {settings['role']} SET synchronous_commit = on;",
        )


@Concern(
    id="durability.standby",
    priority=P3,
    confidence="medium",
    effort="large",
    expects="Commits reach a synchronous standby",
    problem="Postgres has no synchronous standby",
    location="`synchronous_standby_names` in Postgres's settings",
    impact="Losing the primary's disk, or failing over, loses the latest acknowledged writes.",
    advice="Add a standby and name it there, unless your provider replicates the disk itself.",
)
async def standby(site: Site) -> Flaws:
    if not (await _primary_settings(site))["has_standby"]:
        yield Flaw("synchronous_standby_names is empty.")


async def _primary_settings(site: Site) -> RowMapping:
    (row,) = await site.shared_rows(_SETTINGS)
    if row["is_standby"]:
        raise CannotRun("QUOTUM_DATABASE_URL names a standby. Audit the primary for its settings.")
    return row


CHECKS = (append_only, disk, commits, standby)

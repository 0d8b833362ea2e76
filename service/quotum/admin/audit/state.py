"""A map of the deployment as it stands."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version

from quotum.admin.audit.site import Site
from quotum.admin.audit.sweeps import pulses
from quotum.base.sweeps.schedule import Sweep
from quotum.plans.subscriptions.model import Gateway

Reader = Callable[[Site], Awaitable[str]]


def _shared(sql: str) -> Reader:
    async def read(site: Site) -> str:
        async with site.runtime.reading() as tx:
            return str(await tx.value(sql) or "none")

    return read


def _counted(table: str, by: str, among: str = "true") -> Reader:
    async def read(site: Site) -> str:
        rows = await site.rows(
            f"SELECT {by} AS name, count(*) FROM quotum.{table} WHERE {among} GROUP BY 1 ORDER BY 1"
        )
        return ", ".join(f"{row['count']:,} {row['name']}".strip() for row in rows) or "none"

    return read


async def _release(site: Site) -> str:
    (row,) = await site.shared_rows("SELECT version_num FROM quotum.alembic_version")
    return f"Quotum {version('quotum')}, schema {row['version_num']}"


async def _reader(site: Site) -> str:
    return "the runtime role and the owner" if site.owner else "the runtime role"


async def _gateway_keys(site: Site) -> str:
    return ", ".join(each.title() for each in Gateway if each in site.apis) or "none"


def _sweep(sweep: Sweep) -> Reader:
    async def read(site: Site) -> str:
        return next(each.in_words() for each in await pulses(site) if each.sweep is sweep)

    return read


READERS: dict[str, Reader] = {
    "release": _release,
    "environment": _shared("SELECT environment FROM quotum.deployment"),
    "clock": _shared("SELECT coalesce('frozen at ' || frozen_at, 'real') FROM quotum.deployment"),
    "postgres": _shared(
        "SELECT format('%s, %s, database %s', current_setting('server_version'),"
        " CASE WHEN pg_is_in_recovery() THEN 'standby' ELSE 'primary' END, current_database())"
    ),
    "roles": _shared(
        "SELECT format('runtime %s, owner %s', current_user, pg_get_userbyid(nspowner))"
        " FROM pg_namespace WHERE nspname = 'quotum'"
    ),
    "read_as": _reader,
    "plans": _shared(
        "SELECT string_agg(id, ', ' ORDER BY rank) FROM quotum.plans WHERE NOT retired"
    ),
    "dimensions": _shared("SELECT string_agg(id, ', ' ORDER BY position) FROM quotum.dimensions"),
    "guards": _shared("SELECT string_agg(name || ' for ' || dimension, ', ') FROM quotum.guards"),
    "meters": _shared("SELECT string_agg(event_name, ', ') FROM quotum.meters WHERE until IS NULL"),
    "gateway_keys": _gateway_keys,
    "tenants": _counted("tenants", "''"),
    "subscriptions": _counted("subscriptions", "status"),
    "billed_by": _counted("subscriptions", "coalesce(gateway, 'no gateway')", "ended_at IS NULL"),
    "api_keys": _counted("api_keys", "array_to_string(scopes, '+')", "revoked_at IS NULL"),
    "endpoints": _counted(
        "webhook_endpoints", "CASE WHEN disabled_reason IS NULL THEN 'enabled' ELSE 'disabled' END"
    ),
    "outbox": _counted("outbox", "status", "status = 'pending' OR status = 'failed'"),
    "open_cost_batches": _counted("cost_batches", "state", "is_open"),
    **{f"sweep {sweep}": _sweep(sweep) for sweep in Sweep},
}

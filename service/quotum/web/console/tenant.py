"""One tenant: its usage, why each limit is what it is, its subscriptions and its timeline."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from math import ceil
from zoneinfo import ZoneInfo

from starlette.responses import Response

from quotum.accounts.tenants.model import Tenant
from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.transactions import Transaction
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.usage.entries import Entry
from quotum.limits.usage.explaining import explain
from quotum.limits.usage.history import list_usage
from quotum.limits.usage.sources import reason_for
from quotum.plans.subscriptions.store import list_subscriptions
from quotum.web.console.lists import Listing, columns, from_snapshots
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

BARS = 8
ENTRIES_READ = 200

_SUBSCRIPTIONS = Listing(
    "subscriptions",
    columns(
        "id plan plan_version status quantity add_ons billing_interval gateway"
        " gateway_subscription_id outlook.current_period_end created_at ended_at"
    ),
    "tenant",
)


async def usage(visit: Visit) -> Response:
    async with reading_usage(visit.database, visit.caller, visit.tenant_id) as tx:
        tenant = await get_tenant(tx, visit.tenant_id)
        found = await explain(tx, tenant.id, ENTRIES_READ)
        charted = visit.query("chart") or next((e.quota.dimension for e in found.limits), "")
        bars = await _bars(tx, tenant, charted, found.entries)
    return visit.render(
        "tenant",
        tenant=tenant,
        found=found,
        charted=charted,
        bars=bars,
        now=tx.now,
        reason_for=reason_for,
    )


async def _bars(
    tx: Transaction, tenant: Tenant, dimension: str, entries: Sequence[Entry]
) -> list[tuple[str, int]]:
    """What each window used. Without windows, the count at the end of each day with a change."""
    windows = (await list_usage(tx, tenant.id, dimension, BARS, "")).items
    zone = ZoneInfo(tenant.time_zone)
    bars = [
        (_label(each.window_start.astimezone(zone), each.window_end), each.used)
        for each in reversed(windows)
        if each.window_start and each.window_end
    ]
    days = {
        each.recorded_at.astimezone(UTC).date(): ceil(each.used_after)
        for each in reversed(entries)
        if each.dimension == dimension
    }
    return bars or [(f"{day.day} {day:%b}", used) for day, used in days.items()][-BARS:]


def _label(start: datetime, end: datetime) -> str:
    if end - start < timedelta(hours=22):
        return f"{start:%H:%M}"
    if end - start > timedelta(days=360):
        return f"{start:%Y}"
    is_month = start.day == 1 and end - start > timedelta(days=27)
    return f"{start:%b}" if is_month else f"{start.day} {start:%b}"


async def subscriptions(visit: Visit) -> Response:
    fetch = from_snapshots(visit, list_subscriptions, visit.tenant_id)
    return await _SUBSCRIPTIONS.show(visit, fetch, tenant=await tenant_of(visit))


async def tenant_of(visit: Visit) -> Tenant:
    async with visit.reading() as tx:
        return await get_tenant(tx, visit.tenant_id)


routes = [route("tenant", usage), route("subscriptions", subscriptions)]

"""One tenant: its usage, why each limit is what it is, subscriptions, purchases and timeline."""

from starlette.responses import Response

from quotum.accounts.tenants.model import Tenant
from quotum.accounts.tenants.store import get_tenant
from quotum.billing.purchases.purchases import list_purchases
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.usage.explaining import explain
from quotum.limits.usage.lost_plans import lost_limits
from quotum.limits.usage.sources import reason_for
from quotum.plans.subscriptions.store import list_subscriptions
from quotum.web.console.chart import chart_of
from quotum.web.console.lists import Listing, columns, from_snapshots
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

ENTRIES_SHOWN = 10

_PURCHASES = Listing(
    "purchases",
    columns(
        "purchase.session_id purchase.purchased_at purchase.pack purchase.quantity",
        refunded=lambda bought: {each.dimension: each.refunded for each in bought.grants},
    ),
    "tenant",
)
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
        found = await explain(tx, tenant.id, ENTRIES_SHOWN)
        lost = await lost_limits(tx, tenant.id, found.limits)
    return visit.render(
        "tenant",
        tenant=tenant,
        found=found,
        lost=lost,
        chart=await chart_of(visit, tenant, found.limits, tx.now, {}),
        now=tx.now,
        reason_for=reason_for,
    )


async def purchases(visit: Visit) -> Response:
    tenant = await tenant_of(visit)
    return await _PURCHASES.show(
        visit, from_snapshots(visit, list_purchases, tenant.id), tenant=tenant
    )


async def subscriptions(visit: Visit) -> Response:
    fetch = from_snapshots(visit, list_subscriptions, visit.tenant_id)
    return await _SUBSCRIPTIONS.show(visit, fetch, tenant=await tenant_of(visit))


async def tenant_of(visit: Visit) -> Tenant:
    async with visit.reading() as tx:
        return await get_tenant(tx, visit.tenant_id)


routes = [
    route("tenant", usage),
    route("subscriptions", subscriptions),
    route("purchases", purchases),
]

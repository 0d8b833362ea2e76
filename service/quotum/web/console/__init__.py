"""The operators' console. A page parses, calls the function that the RPC calls, and renders."""

from starlette.routing import Route

from quotum.web.console import (
    adjustments,
    assets,
    batches,
    catalog,
    deliveries,
    events,
    members,
    orders,
    overview,
    parked,
    pickers,
    sale_form,
    sales,
    signing_in,
    tenant,
    tenants,
)
from quotum.web.console.serving import route, unknown_page

routes: list[Route] = [
    *assets.routes,
    *signing_in.routes,
    *overview.routes,
    *tenants.routes,
    *tenant.routes,
    *events.routes,
    *members.routes,
    *adjustments.routes,
    *deliveries.routes,
    *parked.routes,
    *batches.routes,
    *catalog.routes,
    *sales.routes,
    *sale_form.routes,
    *pickers.routes,
    *orders.routes,
    route("{rest:path}", unknown_page),
]

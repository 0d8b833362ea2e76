"""Gateway events that cannot be applied yet."""

from starlette.responses import Response

from quotum.billing.gateways.inbox import list_parked
from quotum.web.console.lists import Listing, columns, from_snapshots
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

_LISTING = Listing(
    "parked",
    columns(
        "event.gateway event.id event.type parked_for event.subject event.customer_id tenant_id"
        " event.named_tenant received_at"
    ),
)


async def parked(visit: Visit) -> Response:
    return await _LISTING.show(visit, from_snapshots(visit, list_parked))


routes = [route("parked", parked)]

"""The catalog in force, and the versions of its plans."""

from starlette.responses import Response

from quotum.plans.catalog.history import list_versions
from quotum.plans.catalog.store import load_catalog
from quotum.web.console.lists import Listing, columns, from_snapshots
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

_LISTING = Listing(
    "catalog", columns("plan version status limits limits_per_seat included features created_at")
)


async def catalog(visit: Visit) -> Response:
    async with visit.reading() as tx:
        stored = await load_catalog(tx)
    return await _LISTING.show(visit, from_snapshots(visit, list_versions), stored=stored)


routes = [route("catalog", catalog)]

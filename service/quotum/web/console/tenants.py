"""The list of tenants, and its search."""

from starlette.responses import Response

from quotum.accounts.tenants import search
from quotum.accounts.tenants.store import list_tenants
from quotum.base.db.pages import Page
from quotum.base.errors import Invalid
from quotum.web.console import queries
from quotum.web.console.lists import PAGE_SIZE, Listing, columns, from_snapshots, wants_csv
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect

_LISTING = Listing(
    "tenants",
    columns("id name email time_zone locale stripe_customer_id asaas_customer_id created_at"),
    "query",
)


async def tenants(visit: Visit) -> Response:
    _LISTING.check(visit)
    query = visit.query("query").strip()
    if wants_csv(visit):
        return await _LISTING.export(from_snapshots(visit, search.list_matches, query))
    async with visit.reading() as tx:
        if query:
            if visit.query("after"):
                raise Invalid("INVALID_FIELD", "A search has one page. Leave out after.")
            found = await search.find_tenants(tx, query, PAGE_SIZE + 1)
            if not found and (seller := await queries.seller_of(tx, query)):
                return redirect("order", tenant=seller, id=query)
            page, is_cut = Page(found[:PAGE_SIZE], ""), len(found) > PAGE_SIZE
        else:
            page, is_cut = await list_tenants(tx, PAGE_SIZE, visit.query("after")), False
        plans = await queries.plans_of(tx, [each.id for each in page.items])
    return visit.render("tenants", page=page, plans=plans, is_cut=is_cut)


routes = [route("tenants", tenants)]

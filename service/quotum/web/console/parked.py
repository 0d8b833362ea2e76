"""Gateway events that cannot be applied yet, and dismissing one."""

from starlette.responses import Response

from quotum.accounts.keys.scopes import Scope
from quotum.billing.gateways import dismissing
from quotum.billing.gateways.inbox import list_parked
from quotum.billing.gateways.receiving import gateway_named
from quotum.web.console.lists import Listing, columns, from_snapshots
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect

_LISTING = Listing(
    "parked",
    columns(
        "event.gateway event.id event.type parked_for event.subject event.customer_id tenant_id"
        " event.named_tenant received_at"
    ),
)


async def parked(visit: Visit) -> Response:
    return await _LISTING.show(visit, from_snapshots(visit, list_parked))


async def dismiss(visit: Visit) -> Response:
    form, gateway, event_id = visit.form(), gateway_named(visit.query("gateway")), visit.query("id")
    if visit.posted:
        with form.noting_errors():
            async with visit.database.writing(visit.caller) as tx:
                if await form.is_first(tx, f"dismiss {gateway} {event_id}"):
                    await dismissing.dismiss(tx, gateway, event_id, form.text("reason"))
            return redirect("parked", done="dismiss")
    async with visit.reading() as tx:
        stored = await dismissing.get_event(tx, gateway, event_id)
    return visit.render("parked_dismiss", form, stored=stored)


routes = [route("parked", parked), route("parked/dismiss", dismiss, to_see=Scope.ADMIN, posts=True)]

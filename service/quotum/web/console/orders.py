"""A tenant's orders, and closing or reprocessing one."""

from collections.abc import Awaitable, Callable
from functools import partial

from starlette.responses import Response

from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.pages import Page
from quotum.base.errors import Invalid
from quotum.base.money import major_units
from quotum.billing.orders.orders import (
    Order,
    OrderFilter,
    OrderStatus,
    close_order,
    get_order,
    list_orders,
    reprocess_order,
)
from quotum.billing.orders.records import Records, writing_records
from quotum.web.console import queries
from quotum.web.console.forms import Form
from quotum.web.console.lists import Listing, columns
from quotum.web.console.pickers import both_pickers
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect

_ACTIONS: dict[str, Callable[[Records, str], Awaitable[Order]]] = {
    "pay": partial(close_order, status=OrderStatus.PAID),
    "cancel": partial(close_order, status=OrderStatus.CANCELED),
    "reprocess": reprocess_order,
}
_LISTING = Listing(
    "orders",
    columns(
        "id customer_name due_on status closed_at currency",
        total=lambda order: major_units(order.total_minor, order.currency),
        products=lambda order: ", ".join(item.product_name for item in order.items),
    ),
    "tenant customer_id customer_query product_id product_query query status",
)


async def orders(visit: Visit) -> Response:
    wanted = OrderFilter(
        visit.query("customer_id"),
        visit.query("product_id"),
        status=visit.choice("status", OrderStatus),
        query=visit.query("query"),
        newest_first=True,
    )

    async def fetch(size: int, token: str) -> Page[Order]:
        async with visit.reading_records() as records:
            return await list_orders(records, wanted, size, token)

    form = Form(visit.request.query_params)
    async with visit.reading_records() as records:
        tenant = await get_tenant(records.tx, records.tenant_id)
        pickers = await both_pickers(records, form.typed)
    return await _LISTING.show(
        visit, fetch, form=form, tenant=tenant, pickers=pickers, statuses=OrderStatus
    )


async def order(visit: Visit) -> Response:
    form, order_id = visit.form(), visit.query("id")
    if visit.posted:
        with form.noting_errors():
            if (act := _ACTIONS.get(form.text("action"))) is None:
                raise Invalid("INVALID_FIELD", "Choose what to do with the order.")
            async with writing_records(visit.database, visit.caller, visit.tenant_id) as records:
                if await form.is_first(records.tx, f"change {order_id}", records.tenant_id):
                    await act(records, order_id)
            return redirect("order", tenant=visit.tenant_id, id=order_id, done="order")
    async with visit.reading_records() as records:
        tenant = await get_tenant(records.tx, records.tenant_id)
        found = await get_order(records, order_id)
        deleted = await queries.deleted_sales(records, [e.recurring_sale_id for e in found.items])
    return visit.render("order", form, tenant=tenant, order=found, deleted_sales=deleted)


routes = [route("orders", orders), route("order", order, posts=True)]

"""A tenant's recurring sales."""

from starlette.responses import Response

from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.pages import Page
from quotum.base.money import major_units
from quotum.billing.orders import sale_lists
from quotum.billing.orders.orders import OrderFilter, list_orders
from quotum.billing.orders.sale_lists import SaleFilter
from quotum.billing.orders.sale_model import Sale, SaleStatus
from quotum.web.console.forms import Form
from quotum.web.console.lists import Listing, columns
from quotum.web.console.pickers import both_pickers
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

ORDERS_SHOWN = 12

_LISTING = Listing(
    "sales",
    columns(
        "id customer_name product_name status quantity discount_percent bill_day starts_on ends_on"
        " next_due_on installments installments_billed installments_paid payment_method currency",
        unit_price=lambda sale: major_units(sale.unit_price_minor, sale.currency),
        total=lambda sale: major_units(sale.total_minor, sale.currency),
    ),
    "tenant customer_id customer_query product_id product_query query status",
)


async def sales(visit: Visit) -> Response:
    wanted = SaleFilter(
        visit.query("customer_id"),
        visit.query("product_id"),
        visit.choice("status", SaleStatus),
        visit.query("query"),
    )

    async def fetch(size: int, token: str) -> Page[Sale]:
        async with visit.reading_records() as records:
            return await sale_lists.list_sales(records, wanted, size, token)

    form = Form(visit.request.query_params)
    async with visit.reading_records() as records:
        tenant = await get_tenant(records.tx, records.tenant_id)
        pickers = await both_pickers(records, form.typed)
        totals = [] if visit.query("after") else await sale_lists.monthly_totals(records, wanted)
    return await _LISTING.show(
        visit, fetch, form=form, tenant=tenant, pickers=pickers, totals=totals, statuses=SaleStatus
    )


async def sale(visit: Visit) -> Response:
    async with visit.reading_records() as records:
        tenant = await get_tenant(records.tx, records.tenant_id)
        found = await sale_lists.get_sale(records, visit.query("id"))
        its_own = OrderFilter(found.customer_id, recurring_sale_id=found.id, newest_first=True)
        orders = await list_orders(records, its_own, ORDERS_SHOWN)
    return visit.render("sale", tenant=tenant, sale=found, orders=orders.items)


routes = [route("sales", sales), route("sale", sale)]

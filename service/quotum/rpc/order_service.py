"""OrderService: recurring sales and orders."""

from typing import Any

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.billing.orders import orders, sale_lists, sales
from quotum.billing.orders.checks import MAX_AMOUNT
from quotum.billing.orders.orders import Order, OrderFilter, OrderStatus
from quotum.billing.orders.records import reading_records, writing_records
from quotum.billing.orders.sale_lists import SaleFilter
from quotum.billing.orders.sale_model import CHANGEABLE, MonthlyTotal, Sale, SaleStatus, Terms
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import order_service_pb2 as pb
from quotum_client.v1 import orders_pb2

service = Service(pb.DESCRIPTOR)


@service.method(Scope.ORDERS_WRITE)
async def create_recurring_sale(
    backend: Backend, caller: Caller, request: pb.CreateRecurringSaleRequest
) -> pb.CreateRecurringSaleResponse:
    terms, past = _terms(request.recurring_sale), request.bill_past_months
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        sale = await sales.create_sale(
            records, terms, request.idempotency_key, bill_past_months=past
        )
    return pb.CreateRecurringSaleResponse(recurring_sale=_sale(sale))


@service.method(Scope.ORDERS_READ)
async def get_recurring_sale(
    backend: Backend, caller: Caller, request: pb.GetRecurringSaleRequest
) -> pb.GetRecurringSaleResponse:
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        sale = await sale_lists.get_sale(records, request.recurring_sale_id)
    return pb.GetRecurringSaleResponse(recurring_sale=_sale(sale))


@service.method(Scope.ORDERS_WRITE)
async def update_recurring_sale(
    backend: Backend, caller: Caller, request: pb.UpdateRecurringSaleRequest
) -> pb.UpdateRecurringSaleResponse:
    given = request.recurring_sale
    mask = wire.update_mask(request, given, CHANGEABLE)
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        sale = await sales.update_sale(
            records, given.id, _terms(given), mask, bill_past_months=request.bill_past_months
        )
    return pb.UpdateRecurringSaleResponse(recurring_sale=_sale(sale))


@service.method(Scope.ORDERS_DELETE)
async def delete_recurring_sale(
    backend: Backend, caller: Caller, request: pb.DeleteRecurringSaleRequest
) -> pb.DeleteRecurringSaleResponse:
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        await sales.delete_sale(records, request.recurring_sale_id)
    return pb.DeleteRecurringSaleResponse()


@service.method(Scope.ORDERS_READ)
async def list_recurring_sales(
    backend: Backend, caller: Caller, request: pb.ListRecurringSalesRequest
) -> pb.ListRecurringSalesResponse:
    status = wire.choice(request, "status", SaleStatus)
    wanted = SaleFilter(request.customer_id, request.product_id, status, request.query)
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        page = await sale_lists.list_sales(records, wanted, request.page_size, request.page_token)
        totals = [] if request.page_token else await sale_lists.monthly_totals(records, wanted)
    return pb.ListRecurringSalesResponse(
        recurring_sales=map(_sale, page.items),
        next_page_token=page.next_token,
        count=sum(each.count for each in totals),
        monthly_totals=map(_total, totals),
    )


@service.method(Scope.ORDERS_READ)
async def get_order(
    backend: Backend, caller: Caller, request: pb.GetOrderRequest
) -> pb.GetOrderResponse:
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        return pb.GetOrderResponse(order=_order(await orders.get_order(records, request.order_id)))


@service.method(Scope.ORDERS_READ)
async def list_orders(
    backend: Backend, caller: Caller, request: pb.ListOrdersRequest
) -> pb.ListOrdersResponse:
    wanted = OrderFilter(
        request.customer_id,
        request.product_id,
        request.recurring_sale_id,
        wire.choice(request, "status", OrderStatus),
        request.query,
        request.newest_first,
    )
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        page = await orders.list_orders(records, wanted, request.page_size, request.page_token)
    return pb.ListOrdersResponse(orders=map(_order, page.items), next_page_token=page.next_token)


@service.method(Scope.ORDERS_WRITE)
async def mark_order_paid(
    backend: Backend, caller: Caller, request: pb.MarkOrderPaidRequest
) -> pb.MarkOrderPaidResponse:
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        order = await orders.close_order(records, request.order_id, OrderStatus.PAID)
    return pb.MarkOrderPaidResponse(order=_order(order))


@service.method(Scope.ORDERS_WRITE)
async def cancel_order(
    backend: Backend, caller: Caller, request: pb.CancelOrderRequest
) -> pb.CancelOrderResponse:
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        order = await orders.close_order(records, request.order_id, OrderStatus.CANCELED)
    return pb.CancelOrderResponse(order=_order(order))


@service.method(Scope.ORDERS_WRITE)
async def reprocess_order(
    backend: Backend, caller: Caller, request: pb.ReprocessOrderRequest
) -> pb.ReprocessOrderResponse:
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        order = await orders.reprocess_order(records, request.order_id)
    return pb.ReprocessOrderResponse(order=_order(order))


def _terms(sale: orders_pb2.RecurringSale) -> Terms:
    given: dict[str, Any] = {name: wire.optional(sale, name) for name in CHANGEABLE}
    given |= {name: wire.day(sale, name) for name in ("starts_on", "ends_on")}
    return Terms(**given)


def _sale(sale: Sale) -> orders_pb2.RecurringSale:
    status = f"RECURRING_SALE_STATUS_{sale.status.name}"
    return orders_pb2.RecurringSale(**wire.fields_of(sale, status=status))


def _order(order: Order) -> orders_pb2.Order:
    return orders_pb2.Order(**wire.fields_of(order, status=f"ORDER_STATUS_{order.status.name}"))


def _total(total: MonthlyTotal) -> orders_pb2.MonthlyTotal:
    return orders_pb2.MonthlyTotal(
        currency=total.currency,
        count=total.count,
        total_minor=min(total.total_minor, MAX_AMOUNT),
        saturated=total.total_minor > MAX_AMOUNT,
    )

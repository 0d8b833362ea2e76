"""OrderService: customers, products and settings."""

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.billing.orders import customers, letters, products
from quotum.billing.orders.customers import Customer, FixedAmount
from quotum.billing.orders.products import Product
from quotum.billing.orders.records import reading_records, writing_records
from quotum.rpc import wire
from quotum.rpc.order_service import service
from quotum_client.v1 import order_records_pb2 as pb
from quotum_client.v1 import orders_pb2


@service.method(Scope.ORDERS_WRITE)
async def create_customer(
    backend: Backend, caller: Caller, request: pb.CreateCustomerRequest
) -> pb.CreateCustomerResponse:
    wanted = _parsed_customer(request.customer)
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        customer = await customers.create_customer(records, wanted, request.idempotency_key)
    return pb.CreateCustomerResponse(customer=_customer(customer))


@service.method(Scope.ORDERS_READ)
async def get_customer(
    backend: Backend, caller: Caller, request: pb.GetCustomerRequest
) -> pb.GetCustomerResponse:
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        customer = await customers.get_customer(records, request.customer_id)
    return pb.GetCustomerResponse(customer=_customer(customer))


@service.method(Scope.ORDERS_WRITE)
async def update_customer(
    backend: Backend, caller: Caller, request: pb.UpdateCustomerRequest
) -> pb.UpdateCustomerResponse:
    mask = wire.update_mask(request, request.customer, customers.CHANGEABLE)
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        customer = await customers.update_customer(
            records, _parsed_customer(request.customer), mask
        )
    return pb.UpdateCustomerResponse(customer=_customer(customer))


@service.method(Scope.ORDERS_DELETE)
async def delete_customer(
    backend: Backend, caller: Caller, request: pb.DeleteCustomerRequest
) -> pb.DeleteCustomerResponse:
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        await customers.delete_customer(records, request.customer_id)
    return pb.DeleteCustomerResponse()


@service.method(Scope.ORDERS_READ)
async def list_customers(
    backend: Backend, caller: Caller, request: pb.ListCustomersRequest
) -> pb.ListCustomersResponse:
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        page = await customers.list_customers(
            records, request.query, request.page_size, request.page_token
        )
    return pb.ListCustomersResponse(
        customers=map(_customer, page.items), next_page_token=page.next_token
    )


@service.method(Scope.ORDERS_WRITE)
async def create_product(
    backend: Backend, caller: Caller, request: pb.CreateProductRequest
) -> pb.CreateProductResponse:
    wanted = _parsed_product(request.product)
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        product = await products.create_product(records, wanted, request.idempotency_key)
    return pb.CreateProductResponse(product=_product(product))


@service.method(Scope.ORDERS_READ)
async def get_product(
    backend: Backend, caller: Caller, request: pb.GetProductRequest
) -> pb.GetProductResponse:
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        product = await products.get_product(records, request.product_id)
    return pb.GetProductResponse(product=_product(product))


@service.method(Scope.ORDERS_WRITE)
async def update_product(
    backend: Backend, caller: Caller, request: pb.UpdateProductRequest
) -> pb.UpdateProductResponse:
    mask = wire.update_mask(request, request.product, products.CHANGEABLE)
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        product = await products.update_product(records, _parsed_product(request.product), mask)
    return pb.UpdateProductResponse(product=_product(product))


@service.method(Scope.ORDERS_DELETE)
async def delete_product(
    backend: Backend, caller: Caller, request: pb.DeleteProductRequest
) -> pb.DeleteProductResponse:
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        await products.delete_product(records, request.product_id)
    return pb.DeleteProductResponse()


@service.method(Scope.ORDERS_READ)
async def list_products(
    backend: Backend, caller: Caller, request: pb.ListProductsRequest
) -> pb.ListProductsResponse:
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        page = await products.list_products(
            records, request.query, request.page_size, request.page_token
        )
    return pb.ListProductsResponse(
        products=map(_product, page.items), next_page_token=page.next_token
    )


@service.method(Scope.ORDERS_READ)
async def get_order_settings(
    backend: Backend, caller: Caller, request: pb.GetOrderSettingsRequest
) -> pb.GetOrderSettingsResponse:
    async with reading_records(backend.database, caller, request.tenant_id) as records:
        settings = orders_pb2.OrderSettings(send_emails=await letters.sends_emails(records))
    return pb.GetOrderSettingsResponse(settings=settings)


@service.method(Scope.ORDERS_WRITE)
async def update_order_settings(
    backend: Backend, caller: Caller, request: pb.UpdateOrderSettingsRequest
) -> pb.UpdateOrderSettingsResponse:
    mask = wire.update_mask(request, request.settings, ["send_emails"])
    fields.update_mask(mask, ["send_emails"])
    async with writing_records(backend.database, caller, request.tenant_id) as records:
        if mask:
            await letters.set_sends_emails(records, request.settings.send_emails)
        settings = orders_pb2.OrderSettings(send_emails=await letters.sends_emails(records))
    return pb.UpdateOrderSettingsResponse(settings=settings)


def _parsed_customer(customer: orders_pb2.Customer) -> Customer:
    fixed = None
    if given := wire.optional(customer, "fixed_amount"):
        days = wire.day(given, "starts_on"), wire.day(given, "ends_on")
        fixed = FixedAmount(given.amount_minor, given.currency, *days)
    return Customer(customer.name, customer.email, fixed, customer.id)


def _parsed_product(product: orders_pb2.Product) -> Product:
    return Product(
        product.name, product.price_minor, product.currency, product.payment_link, product.id
    )


def _customer(customer: Customer) -> orders_pb2.Customer:
    return orders_pb2.Customer(**wire.fields_of(customer))


def _product(product: Product) -> orders_pb2.Product:
    return orders_pb2.Product(**wire.fields_of(product))

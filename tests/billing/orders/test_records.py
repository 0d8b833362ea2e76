"""Bad input, lists, and keeping tenants apart."""

import pytest

from quotum_client.v1 import order_service_pb2
from tests.billing.orders.shop import Shop
from tests.support.api import fails

METHODS = order_service_pb2.DESCRIPTOR.services_by_name["OrderService"].methods
SCOPES = {"orders.read", "orders.write", "orders.delete"}
LINKS = ("javascript:alert(1)", "ftp://example.com", "https://", "https://a b", "http://[", "x.com")


async def test_a_bad_sale_is_refused_by_its_field_on_create_and_update(shop):
    good = await shop.sell(starts_on="2027-02-01")
    for field, values in {
        "quantity": (0, -1, 2**63 - 1),
        "unit_price_minor": (-1,),
        "bill_day": (0, 32),
        "discount_percent": (-1, 101),
        "installments": (0,),
        "ends_on": ("2027-01-14", "31/12/2027", "2027-02-30", "9999-12-31"),
        "payment_link": LINKS,
        "payment_method": ("a\0",),
        "customer_id": ("",),
    }.items():
        for value in values:
            with fails("INVALID_ARGUMENT", saying=field):
                await shop.sell(**{field: value})
            with fails("INVALID_ARGUMENT", saying=field):
                await shop.change(good, **{field: value})
    with fails("INVALID_ARGUMENT", saying="starts_on"):
        await shop.sell(starts_on="1999-01-01", bill_day=1, bill_past_months=True)
    with fails("INVALID_ARGUMENT", "INVALID_UPDATE_MASK"):
        await shop.change(good, total_minor=1)

    assert list((await shop.ListRecurringSales()).recurring_sales) == [good]


async def test_a_bad_customer_or_product_is_refused_by_its_field(shop):
    for make, field, value in (
        (shop.new_customer, "name", " "),
        (shop.new_customer, "email", "a@b,c@d"),
        (shop.new_customer, "fixed_amount", {"amount_minor": -1, "currency": "BRL"}),
        (shop.new_customer, "fixed_amount", {"amount_minor": 1}),
        (shop.new_product, "price_minor", -1),
        (shop.new_product, "currency", "Reais"),
        (shop.new_product, "payment_link", "data:text/html,x"),
    ):
        with fails("INVALID_ARGUMENT", saying=field):
            await make(**{field: value})


async def test_sales_that_would_overflow_one_order_are_refused(shop):
    await shop.sell(unit_price_minor=2**62, bill_day=20)
    with fails("INVALID_ARGUMENT", "TOTAL_OVERFLOW"):
        await shop.sell(unit_price_minor=2**62, bill_day=21)

    await shop.sell(unit_price_minor=2**62, bill_day=21, customer_id=await shop.new_customer())
    assert (await shop.ListRecurringSales()).monthly_totals[0].saturated


async def test_a_key_sent_again_makes_one_sale(shop):
    first, again = [await shop.sell(bill_day=15, idempotency_key="k") for _ in range(2)]

    assert (first, await shop.billed()) == (again, [("2027-01-15", 1000)])
    with fails("ALREADY_EXISTS"):
        await shop.sell(bill_day=16, idempotency_key="k")


async def test_what_a_running_sale_uses_cannot_be_deleted(api, shop):
    sale = await shop.sell(ends_on="2027-01-31")
    with fails("FAILED_PRECONDITION", "CUSTOMER_IN_USE", sale.id):
        await shop.DeleteCustomer(customer_id=shop.customer)
    with fails("FAILED_PRECONDITION", "PRODUCT_IN_USE"):
        await shop.DeleteProduct(product_id=shop.product)

    await api.set_clock("2027-02-01")
    await shop.DeleteCustomer(customer_id=shop.customer)

    assert not (await shop.ListCustomers()).customers
    with fails("NOT_FOUND", "CUSTOMER_NOT_FOUND"):
        await shop.change(sale, ends_on=None)


async def test_lists_filter_page_and_total_on_the_server(shop):
    joao, dollars = await shop.new_customer("JOÃO 100%"), await shop.new_product("Café", 5, "USD")
    sales = [
        await shop.sell(bill_day=15, quantity=2),
        await shop.sell(customer_id=joao, bill_day=15),
        await shop.sell(customer_id=joao, product_id=dollars, bill_day=15, installments=1),
        await shop.sell(),
    ]

    async def listed(call, field, **filters):
        found, token = [], ""
        while True:
            page = await call(page_size=1, page_token=token, **filters)
            found += getattr(page, field)
            if not (token := page.next_page_token):
                return found

    for filters, places in (
        ({}, [0, 1, 2, 3]),
        ({"customer_id": joao}, [1, 2]),
        ({"product_id": dollars}, [2]),
        ({"query": "joao"}, [1, 2]),
        ({"query": "CAFE"}, [2]),
        ({"query": "%"}, [1, 2]),
        ({"query": "'_"}, []),
    ):
        wanted = [sales[place] for place in places]
        assert await listed(shop.ListRecurringSales, "recurring_sales", **filters) == wanted
        orders = await listed(shop.ListOrders, "orders", **filters)
        assert [o.items[0].recurring_sale_id for o in orders] == [
            s.id for s in wanted if s.bill_day
        ]
    ended = await shop.ListRecurringSales(status="RECURRING_SALE_STATUS_ENDED")
    assert (list(ended.recurring_sales), ended.count) == ([sales[2]], 1)
    totals = (await shop.ListRecurringSales(page_size=1)).monthly_totals
    assert [(t.currency, t.count, t.total_minor) for t in totals] == [
        ("BRL", 3, 3000),
        ("USD", 1, 0),
    ]
    assert await listed(shop.ListOrders, "orders", newest_first=True) == (await shop.orders())[::-1]
    assert await shop.orders(status="ORDER_STATUS_PAID") == []
    assert [c.id for c in await listed(shop.ListCustomers, "customers", query="ão")] == [joao]
    assert len(await listed(shop.ListProducts, "products")) == 2


async def ids_of(shop):
    sale = await shop.sell(bill_day=15)
    [order] = await shop.orders()
    return {
        "customer": shop.customer,
        "product": shop.product,
        "recurring_sale": sale.id,
        "order": order.id,
    }


def naming(message, ids, kind=""):
    """Fields for a message in which every id is one of these."""
    fields = {"name": "Name", "currency": "BRL", "quantity": 1}
    fields |= {f"{name}_id": value for name, value in ids.items()} | {"id": ids.get(kind)}
    for field in message.fields:
        if field.name in ids:
            fields[field.name] = naming(field.message_type, ids, field.name)
    return {name: value for name, value in fields.items() if name in message.fields_by_name}


@pytest.mark.parametrize("method", list(METHODS), ids=lambda method: method.name)
@pytest.mark.usefixtures("each_transport")
async def test_every_method_needs_its_scope_and_reaches_only_its_tenant(api, shop, method):
    stranger = await Shop.open(api)
    own, theirs = await ids_of(shop), await ids_of(stranger)
    verb = next((v for v in ("Get", "List", "Delete") if method.name.startswith(v)), "")
    scope = {"": "orders.write", "Delete": "orders.delete"}.get(verb, "orders.read")
    bound = await api.new_key(scope, tenant=shop.tenant)
    before = await api.events(stranger.tenant)

    def call(caller, tenant, ids):
        return getattr(caller, method.name)(tenant_id=tenant, **naming(method.input_type, ids))

    with fails("UNAUTHENTICATED"):
        await call(api.using(None), shop.tenant, own)
    with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
        await call(await api.new_key(*SCOPES - {scope}, "read", "provision"), shop.tenant, own)
    with fails("PERMISSION_DENIED", "OTHER_TENANT"):
        await call(bound, stranger.tenant, theirs)
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await call(api, "nobody", own)
    for kind, foreign in theirs.items():
        ids = own | {kind: foreign}
        is_ignored = method.name == f"Create{kind.title().replace('_', '')}"
        if foreign in str(naming(method.input_type, ids)) and not is_ignored:
            for caller in (api, bound):
                with fails("NOT_FOUND", f"{kind.upper()}_NOT_FOUND"):
                    await call(caller, shop.tenant, ids)
    if verb == "Delete" and "Sale" not in method.name:
        await shop.DeleteRecurringSale(recurring_sale_id=own["recurring_sale"])
    answer = str(await call(bound, shop.tenant, own))

    assert not any(foreign in answer for foreign in theirs.values())
    assert await api.events(stranger.tenant) == before

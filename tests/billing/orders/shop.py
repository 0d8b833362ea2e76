"""A tenant with a customer and a product, and its calls: `await shop.ListOrders()`."""

from functools import partial

from quotum_client.v1.orders_pb2 import OrderStatus, RecurringSaleStatus


class Shop:
    def __init__(self, api, tenant):
        self.api, self.tenant = api, tenant

    @classmethod
    async def open(cls, api, tenant=None, **customer):
        shop = cls(api, tenant or await api.new_tenant())
        shop.customer, shop.product = await shop.new_customer(**customer), await shop.new_product()
        return shop

    def __getattr__(self, name):
        return partial(getattr(self.api, name), tenant_id=self.tenant)

    async def new_customer(self, name="Bakery", **fields):
        return (await self.CreateCustomer(customer={"name": name, **fields})).customer.id

    async def new_product(self, name="Lessons", price_minor=1000, currency="BRL", **fields):
        product = {"name": name, "price_minor": price_minor, "currency": currency, **fields}
        return (await self.CreateProduct(product=product)).product.id

    async def sell(self, bill_past_months=False, idempotency_key="", **terms):
        usual = {"customer_id": self.customer, "product_id": self.product, "quantity": 1}
        made = await self.CreateRecurringSale(
            recurring_sale=usual | terms,
            bill_past_months=bill_past_months,
            idempotency_key=idempotency_key,
        )
        return made.recurring_sale

    async def change(self, sale, **terms):
        """None clears a field."""
        changed = await self.UpdateRecurringSale(
            recurring_sale={"id": sale.id, **terms}, update_mask={"paths": list(terms)}
        )
        return changed.recurring_sale

    async def sale(self, sale):
        return (await self.GetRecurringSale(recurring_sale_id=sale.id)).recurring_sale

    async def orders(self, **filters):
        return list((await self.ListOrders(page_size=1000, **filters)).orders)

    async def billed(self):
        return [(order.due_on, order.total_minor) for order in await self.orders()]


def status(thing):
    kind = OrderStatus if hasattr(thing, "due_on") else RecurringSaleStatus
    return kind.Name(thing.status).rpartition("_")[2].lower()

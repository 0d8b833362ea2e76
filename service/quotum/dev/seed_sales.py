"""An invented company's own customers, products, recurring sales and orders."""

from dateutil.relativedelta import relativedelta

from quotum.base.db.transactions import Transaction
from quotum.billing.orders.customers import Customer, create_customer
from quotum.billing.orders.orders import OrderFilter, OrderStatus, close_order, list_orders
from quotum.billing.orders.products import Product, create_product
from quotum.billing.orders.records import Records
from quotum.billing.orders.sale_model import Terms
from quotum.billing.orders.sales import create_sale

_PRODUCTS = (
    Product("Dashboard hosting", 14_900, "USD"),
    Product("Weekly market report", 4_950, "USD"),
    Product("Relatório de vendas", 32_000, "BRL"),
)
# A customer, its product, the quantity, the discount and the bill day.
_SALES = (
    ("Alder & Finch Books", 0, 1, 0, 1),
    ("Copperleaf Dental", 1, 4, 10, 5),
    ("Padaria Estrela do Vale", 2, 2, 15, 10),
    ("Harborlight Gym", 0, 3, 5, 20),
    ("Wrenfield Garden Supply", 1, 1, 0, None),
)


async def seed_sales(tx: Transaction, tenant_id: str) -> None:
    records = Records(tx, tenant_id, tx.now.date())
    products = [await create_product(records, each) for each in _PRODUCTS]
    start = records.today - relativedelta(months=1, day=1)
    for name, product, quantity, discount, bill_day in _SALES:
        customer = await create_customer(records, Customer(name))
        terms = Terms(customer.id, products[product].id, quantity, None, discount, bill_day, start)
        await create_sale(records, terms, bill_past_months=True)
    for order in (await list_orders(records, OrderFilter(), page_size=4)).items:
        await close_order(records, order.id, OrderStatus.PAID)

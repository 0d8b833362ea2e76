"""What orders hold, and what can be done to them. The clock starts on 15 January 2027."""

import asyncio

import asyncpg
import pytest

from quotum.base.money import format_money
from tests.billing.orders.shop import Shop, status
from tests.support.api import fails
from tests.support.examples import example, paste
from tests.support.receivers import partner_server, smtp_server
from tests.support.workers import working

TODAY = "2027-01-15"


async def test_sales_due_together_share_one_order_for_each_currency(api, shop):
    await asyncio.gather(shop.sell(bill_day=15), shop.sell(bill_day=15, quantity=2))
    await shop.sell(bill_day=15, product_id=await shop.new_product(currency="usd"))

    both, dollars = await shop.orders()

    assert (both.total_minor, len(both.items), dollars.currency) == (3000, 2, "USD")
    events = await api.events(shop.tenant, "order.created", "order.updated")
    assert [event.type for event in events] == ["order.created", "order.updated", "order.created"]
    assert events[1].data["total_minor"] == "3000"


async def test_a_sale_due_after_that_days_order_was_paid_gets_a_second(shop):
    await shop.sell(bill_day=15)
    paid = (await shop.MarkOrderPaid(order_id=(await shop.orders())[0].id)).order

    await shop.sell(bill_day=15, quantity=2)

    first, second = await shop.orders()
    assert (first, second.total_minor, status(second)) == (paid, 2000, "open")


async def test_the_contracted_price_is_billed_and_rounded_half_up_once(shop, sweep):
    product = await shop.new_product(price_minor=3333)
    sale = await shop.sell(product_id=product, quantity=3, discount_percent=10, bill_day=20)
    await shop.sell(unit_price_minor=5, discount_percent=50, bill_day=21)
    await shop.sell(unit_price_minor=0, bill_day=22)
    await shop.UpdateProduct(product={"id": product, "price_minor": 5000, "currency": "USD"})

    await sweep("2027-01-22")

    assert [total for _, total in await shop.billed()] == [8999, 3, 0]
    assert (await shop.change(sale, quantity=4)).currency == "BRL"
    repriced = await shop.change(sale, unit_price_minor=None)
    assert (repriced.unit_price_minor, repriced.currency) == (5000, "USD")
    assert (await shop.change(sale, product_id=shop.product)).unit_price_minor == 1000


async def test_paying_shows_on_the_sale_and_counts_once(api, shop, sweep):
    async def shown():
        found = await shop.sale(sale)
        return found.paid, found.installments_paid, found.installments_billed

    sale = await shop.sell(bill_day=15)
    [order] = await shop.orders()
    await asyncio.gather(*(shop.MarkOrderPaid(order_id=order.id) for _ in range(3)))
    assert await shown() == (True, 1, 1)
    assert len(await api.events(shop.tenant, "order.paid")) == 1

    await sweep("2027-02-15")
    assert await shown() == (False, 1, 2)
    await shop.CancelOrder(order_id=(await shop.orders())[1].id)
    await shop.change(sale, quantity=2)
    await sweep()
    assert [status(each) for each in await shop.orders()] == ["paid", "canceled"]


async def test_a_closed_order_never_changes(shop, runtime):
    sale = await shop.sell(bill_day=15)
    paid = (await shop.MarkOrderPaid(order_id=(await shop.orders())[0].id)).order
    await shop.DeleteRecurringSale(recurring_sale_id=sale.id)
    await shop.DeleteProduct(product_id=shop.product)
    await shop.DeleteCustomer(customer_id=shop.customer)

    for call in (shop.ReprocessOrder, shop.CancelOrder):
        with fails("FAILED_PRECONDITION", "ORDER_CLOSED"):
            await call(order_id=paid.id)
    with pytest.raises(asyncpg.PostgresError, match="never changes"):
        await runtime.execute("UPDATE quotum.orders SET total_minor = 1")
    assert await shop.orders(recurring_sale_id=sale.id) == [paid]


async def test_reprocessing_applies_the_sales_as_they_stand(shop):
    kept, deleted, moved, postponed = [await shop.sell(bill_day=15) for _ in range(4)]
    [order], other = await shop.orders(), await shop.new_customer()
    await shop.change(kept, quantity=7, bill_day=28)
    await shop.DeleteRecurringSale(recurring_sale_id=deleted.id)
    await shop.change(moved, customer_id=other)
    await shop.change(postponed, starts_on="2027-02-01")
    assert await shop.orders() == [order]

    after = (await shop.ReprocessOrder(order_id=order.id)).order

    assert (after.total_minor, [item.recurring_sale_id for item in after.items]) == (
        7000,
        [kept.id],
    )
    [theirs] = await shop.orders(customer_id=other)
    assert (theirs.due_on, theirs.items[0].recurring_sale_id) == (TODAY, moved.id)
    assert (await shop.sale(postponed)).installments_billed == 0

    await shop.change(kept, bill_day=None)
    emptied = (await shop.ReprocessOrder(order_id=order.id)).order
    assert (status(emptied), emptied.total_minor) == ("canceled", 0)


async def test_a_fixed_amount_is_billed_once_for_a_due_date_within_its_range(api, sweep):
    fixed = {"amount_minor": 700, "currency": "BRL", "starts_on": TODAY, "ends_on": "2027-02-15"}
    shop = await Shop.open(api, fixed_amount=fixed)
    await shop.sell(bill_day=15)
    await shop.sell(bill_day=15)
    await shop.MarkOrderPaid(order_id=(await shop.orders())[0].id)
    await shop.sell(bill_day=15)
    await shop.sell(bill_day=15, installments=1, product_id=await shop.new_product(currency="USD"))

    await sweep("2027-03-15")

    totals = [(order.total_minor, order.items_total_minor) for order in await shop.orders()]
    assert totals == [(700, 2000), (0, 1000), (1000, 1000), (700, 3000), (3000, 3000)]


async def test_a_new_order_is_a_webhook_and_an_email_once_that_is_turned_on(
    deployment, redis_url, api
):
    tenant = await api.new_tenant(name="Escola Sol", locale="pt-BR")
    shop = await Shop.open(api, tenant, name="Padaria {{ 1 }}", email="padaria@example.com")
    product = await shop.new_product("Aulas", 123456, payment_link="https://example.com/product")
    async with partner_server() as partner, smtp_server() as mailbox:
        await partner.subscribe(api, "order.created")
        await shop.sell(bill_day=15, installments=1)
        await shop.UpdateOrderSettings(settings={"send_emails": True})
        sale = await shop.sell(bill_day=16, product_id=product)
        await shop.sell(bill_day=16, unit_price_minor=0, payment_link="https://example.com/own")
        await shop.sell(bill_day=16, customer_id=await shop.new_customer("No address"))
        await api.set_clock("2027-01-16")
        async with working(deployment, redis_url, smtp_url=mailbox.url) as worker:
            run = await worker.sweep("orders")
            await worker.idle()

    assert (run.changed, len(partner.received)) == (2, 3)
    assert mailbox.recipients == ["padaria@example.com"]
    [mail] = mailbox.received
    assert mail["Subject"] == "Seu pedido de Escola Sol vence em 16 de janeiro de 2027"
    assert sale.effective_payment_link == "https://example.com/product"
    for words in ("R$ 1.234,56", "Padaria {{ 1 }}", sale.effective_payment_link, "example.com/own"):
        assert words in mail.get_content()


@pytest.mark.parametrize(
    ("currency", "locale", "written"),
    [
        ("BRL", "en", "R$ 1.234,56"),
        ("USD", "pt-BR", "$1,234.56"),
        ("JPY", "en", "￥123,456"),
        ("COP", "en", "$1.234,56"),
        ("IDR", "en", "Rp1.234,56"),
        ("HUF", "en", "1 234,56 Ft"),
        ("EUR", "de", "1.234,56 €"),
        ("EUR", "xx", "€1,234.56"),
    ],
)
def test_money_is_written_as_its_country_does(currency, locale, written):
    assert format_money(123456, currency, locale).replace("\xa0", " ") == written


async def test_the_docs_example_bills_and_pays_an_order(api, tmp_path):
    await api.SetTestClock()
    await api.new_tenant(id="demo")
    (tmp_path / "example.py").write_text(example("docs/guides/orders.md", "CreateRecurringSale"))
    env = {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_ADMIN_KEY": api.key}

    assert await paste("python example.py", tmp_path, env) == "8999 BRL\n"
    assert [status(order) for order in await Shop(api, "demo").orders()] == ["paid"]

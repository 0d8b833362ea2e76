"""No correction loses a month or bills a wrong one. The clock starts on 15 January 2027."""

import pytest

from tests.billing.orders.shop import status


async def installments(shop, **filters):
    orders = await shop.orders(status="ORDER_STATUS_OPEN", **filters)
    return [(order.due_on[5:], item.installment) for order in orders for item in order.items]


@pytest.mark.parametrize(
    ("terms", "changes"),
    [
        ({"ends_on": "2027-01-31"}, {}),
        ({"installments": 1}, {}),
        ({}, {"bill_day": 5}),
    ],
)
async def test_a_month_that_moves_to_another_customer_keeps_its_due_date(api, shop, terms, changes):
    sale, other = await shop.sell(bill_day=15, **terms), await shop.new_customer()
    [order] = await shop.orders()
    await api.set_clock("2027-01-20")
    before = await shop.change(sale, customer_id=other, **changes)

    await shop.ReprocessOrder(order_id=order.id)

    assert await installments(shop, customer_id=other) == [("01-15", 1)]
    assert await shop.sale(sale) == before


async def test_a_month_that_moves_keeps_its_number_and_reopens_no_pause(api, shop, sweep):
    sale, other = await shop.sell(bill_day=15), await shop.new_customer()
    [order] = await shop.orders()
    await shop.change(sale, bill_day=None)
    await api.set_clock("2027-04-15")
    await shop.change(sale, bill_day=15, customer_id=other)

    await shop.ReprocessOrder(order_id=order.id)
    await sweep("2027-05-15")

    assert await installments(shop, customer_id=other) == [("01-15", 1), ("04-15", 2), ("05-15", 3)]


async def test_correcting_the_first_day_of_a_running_sale_skips_no_month(api, shop):
    running = await shop.sell(bill_day=20)
    waiting = await shop.sell(bill_day=20, starts_on="2027-06-01")
    await api.set_clock("2027-02-10")

    for sale in (running, waiting):
        await shop.change(sale, starts_on="2026-12-01", bill_day=5)

    assert await installments(shop, recurring_sale_id=running.id) == [("01-20", 1), ("02-05", 2)]
    assert await installments(shop, recurring_sale_id=waiting.id) == []


@pytest.mark.parametrize("kind", ["customer", "product"])
async def test_reprocessing_does_not_revive_a_sale_of_what_was_deleted(shop, sweep, kind):
    sale = await shop.sell(bill_day=15, installments=1)
    [order] = await shop.orders()
    await shop.change(sale, starts_on="2027-02-01")
    await getattr(shop, f"Delete{kind.title()}")(**{f"{kind}_id": getattr(shop, kind)})

    await shop.ReprocessOrder(order_id=order.id)
    await sweep("2027-02-15")

    assert (await installments(shop), status(await shop.sale(sale))) == ([], "ended")

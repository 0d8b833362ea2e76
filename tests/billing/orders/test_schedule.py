"""When sales fall due. The clock starts on 15 January 2027."""

import pytest

from tests.billing.orders.shop import Shop, status


async def due_dates(shop):
    return [due_on[5:] for due_on, _ in await shop.billed()]


async def test_day_31_is_the_last_day_of_a_shorter_month(shop, sweep):
    sale = await shop.sell(bill_day=31, starts_on="2027-02-01")
    assert sale.next_due_on == "2027-02-28"

    await sweep("2027-04-29T23:59")

    assert await due_dates(shop) == ["02-28", "03-31"]
    assert (await shop.sale(sale)).next_due_on == "2027-04-30"


@pytest.mark.parametrize(
    ("zone", "midnight"),
    [("America/Sao_Paulo", "2027-02-01T03:00"), ("Pacific/Kiritimati", "2027-01-31T10:00")],
)
async def test_the_day_is_the_tenants_own(api, sweep, zone, midnight):
    shop = await Shop.open(api, await api.new_tenant(time_zone=zone))
    await shop.sell(bill_day=1)

    await sweep(f"{midnight}:00+00:00:01")
    assert await due_dates(shop) == []
    await sweep(midnight)
    assert await due_dates(shop) == ["02-01"]


async def test_an_update_keeps_what_it_omits_and_clears_what_it_names(shop, sweep):
    sale = await shop.sell(bill_day=20, ends_on="2028-01-01")

    kept = await shop.change(sale, quantity=2)
    stopped = await shop.change(sale, bill_day=None, ends_on=None)
    await sweep("2027-04-10")

    assert (kept.bill_day, kept.next_due_on, kept.ends_on) == (20, "2027-01-20", "2028-01-01")
    assert (stopped.HasField("bill_day"), stopped.ends_on, stopped.quantity) == (False, "", 2)
    assert (status(stopped), await due_dates(shop)) == ("unscheduled", [])
    assert (await shop.change(sale, bill_day=5)).next_due_on == "2027-05-05"


@pytest.mark.parametrize(
    ("old", "new", "expected"), [(5, 20, ["02-05", "03-20"]), (20, 5, ["02-05", "03-05"])]
)
async def test_a_change_of_day_neither_doubles_nor_skips_a_month(
    api, shop, sweep, old, new, expected
):
    sale = await shop.sell(bill_day=old, starts_on="2027-02-01")
    await api.set_clock("2027-02-10")

    await shop.change(sale, bill_day=new)
    await sweep("2027-03-31")

    assert await due_dates(shop) == expected


async def test_missed_months_are_caught_up_to_the_last_installment_or_day(shop, sweep):
    three = await shop.sell(bill_day=20, installments=3)
    await shop.sell(bill_day=21, ends_on="2027-02-21")

    await sweep("2027-09-01")

    assert await due_dates(shop) == ["01-20", "01-21", "02-20", "02-21", "03-20"]
    items = [order.items[0] for order in await shop.orders(recurring_sale_id=three.id)]
    assert [item.installment for item in items] == [1, 2, 3]
    assert status(await shop.sale(three)) == "ended"
    assert (await shop.change(three, installments=4)).next_due_on == "2027-09-20"


@pytest.mark.parametrize(("asked", "expected"), [(False, []), (True, ["11-10", "12-10", "01-10"])])
async def test_past_months_are_billed_only_if_asked_for(shop, asked, expected):
    sale = await shop.sell(bill_day=10, starts_on="2026-11-01", bill_past_months=asked)

    assert (await due_dates(shop), sale.next_due_on) == (expected, "2027-02-10")


async def test_what_was_due_is_billed_as_it_stood_before_a_change(api, shop):
    changed, deleted = await shop.sell(bill_day=20), await shop.sell(bill_day=25)

    await api.set_clock("2027-01-22")
    await shop.change(changed, quantity=5)
    await api.set_clock("2027-01-26")
    await shop.DeleteRecurringSale(recurring_sale_id=deleted.id)

    assert await shop.billed() == [("2027-01-20", 1000), ("2027-01-25", 1000)]


async def test_one_failing_customer_stops_no_other(shop, sweep, owner):
    customers = [await shop.new_customer() for _ in range(3)]
    for each in customers:
        await shop.sell(customer_id=each, bill_day=16)
    await owner.execute(f"ALTER TABLE quotum.orders ADD CHECK (customer_id <> '{customers[1]}')")

    [finding] = await sweep("2027-01-16")

    assert customers[1] in finding
    assert {order.customer_id for order in await shop.orders()} == {customers[0], customers[2]}


async def test_a_later_day_does_not_reopen_the_month_of_entry(api, shop):
    sale = await shop.sell(bill_day=10)
    await api.set_clock("2027-03-11")

    await shop.change(sale, bill_day=20)

    assert await due_dates(shop) == ["02-10", "03-10"]

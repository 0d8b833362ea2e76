"""Any pattern of sweeps gives the orders that a daily one does, and that a calendar predicts."""

import asyncio
import calendar
from collections import defaultdict
from datetime import timedelta
from random import Random

import pytest

from quotum.billing.orders import generating
from tests.billing.orders.shop import Shop
from tests.support.deployment import START

DAYS = 130


def day(number):
    return (START + timedelta(days=number)).date()


def history(random):
    """By day, what is done to the sale in each of eight places."""

    def terms(now):
        return {
            "customer_id": random.randrange(2),
            "quantity": random.randint(1, 9),
            "bill_day": random.choice([None, 1, 15, 28, 29, 31, day(now).day]),
            "ends_on": random.choice([None, str(day(now + random.randint(40, 100)))]),
            "installments": random.choice([None, None, 1, 3]),
        }

    steps = defaultdict(list)
    for place in range(8):
        made = random.randrange(30)
        starts_on = str(day(made + random.randint(-70, 35)))
        past = random.random() < 0.5
        steps[made].append(
            (place, terms(made) | {"starts_on": starts_on, "bill_past_months": past})
        )
        for now in sorted(random.sample(range(made + 1, DAYS), random.randint(0, 2) * (place > 2))):
            steps[now].append((place, dict(random.sample(sorted(terms(now).items()), 2))))
    return steps


async def orders_after(api, sweep, steps, sweeps_on):
    shop, sales = await Shop.open(api), {}
    customers = [shop.customer, await shop.new_customer()]
    for now in sorted({*steps, *sweeps_on}):
        await api.set_clock(START + timedelta(days=now))
        for place, terms in steps.get(now, ()):
            if "customer_id" in terms:
                terms = terms | {"customer_id": customers[terms["customer_id"]]}
            call = shop.change(sales[place], **terms) if place in sales else shop.sell(**terms)
            sales[place] = await call
        assert not any(await asyncio.gather(*(sweep() for _ in range(sweeps_on.get(now, 0)))))
    places, orders = {sale.id: place for place, sale in sales.items()}, await shop.orders()
    assert len(await api.events(shop.tenant, "order.created")) == len(orders)
    return sorted(
        (
            order.due_on,
            customers.index(order.customer_id),
            order.total_minor,
            sorted((places[item.recurring_sale_id], item.installment) for item in order.items),
        )
        for order in orders
    )


def predicted(made, terms):
    """The due dates of a sale that is never changed."""
    first = (
        terms["starts_on"] if terms["bill_past_months"] else max(terms["starts_on"], str(day(made)))
    )
    return [
        str(each)
        for each in map(day, range(-70, DAYS + 1))
        if first <= str(each) <= (terms["ends_on"] or "9")
        and each.day == min(terms["bill_day"] or 0, calendar.monthrange(each.year, each.month)[1])
    ][: terms["installments"]]


@pytest.mark.parametrize("seed", range(2))
async def test_sweeps_that_overlap_or_are_months_apart_give_the_same_orders(
    api, sweep, monkeypatch, seed
):
    monkeypatch.setattr(generating, "SALES_AT_ONCE", 2)
    random = Random(seed)
    steps = history(random)

    daily = await orders_after(api, sweep, steps, dict.fromkeys(range(DAYS + 1), 1))

    for count in (0, 6):
        pattern = {now: random.randint(1, 3) for now in [*random.sample(range(DAYS), count), DAYS]}
        assert await orders_after(api, sweep, steps, pattern) == daily
    assert len(daily) > 5
    for made, done in steps.items():
        for place, terms in (each for each in done if each[0] <= 2):
            dates = [due_on for due_on, _, _, items in daily if place in dict(items)]
            assert dates == predicted(made, terms)

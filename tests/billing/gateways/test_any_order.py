"""However a history is shuffled and repeated, and whenever it arrives, the rights are the same."""

import asyncio
import random
from datetime import timedelta

import pytest
from dateutil.relativedelta import relativedelta

from tests.billing.gateways.mirrors import day, new_customer
from tests.support import asaas_events as asaas
from tests.support import stripe_events as stripe
from tests.support.deployment import START

# The larger ones give histories with rare turns, such as a refund before its payment is heard of.
SEEDS = [*range(7), 14, 29, 61, 66, 68, 96, 171, 185]
SHUFFLES = 2

STATUSES = ["active", "past_due"] * 3 + ["incomplete", "trialing", "unpaid", "paused", "novel"]
PRICES = ["price_pro_monthly", "price_pro_monthly", "price_enterprise", "price_unknown"]
CHARGE_VERBS = ["CONFIRMED", "RECEIVED", "OVERDUE"] * 2 + ["CREATED", "DELETED", "REFUNDED"]
LAST_DAY = 40


def moments(dice):
    """In order. Few enough to choose from that many share a second."""
    days = dice.choices([0, 1, 30, 32, 35, 38, LAST_DAY], k=dice.randint(3, 7))
    return [day(number) for number in sorted(days)]


def stripe_history(dice, customer):
    events = []
    for moment in moments(dice):
        if dice.random() < 0.2:
            events.append(stripe.event("invoice.payment_failed", stripe.invoice(customer), moment))
        events.append(
            stripe.update(
                customer,
                "canceled" if dice.random() < 0.07 else dice.choice(STATUSES),
                dice.choice(PRICES),
                at=moment,
                start=START + relativedelta(months=int(moment > day(31))),
                period_on=dice.choice(["items", "subscription", "neither"]),
                cancel_at=moment + timedelta(days=9) if dice.random() < 0.15 else None,
                cancel_at_period_end=dice.random() < 0.15,
                pause_collection={"behavior": "void"} if dice.random() < 0.15 else None,
            )
        )
    return events


def asaas_history(dice, customer):
    dues = dice.choice([("2027-01-15", "2027-02-15"), ("2027-01-22", "2027-02-22")])
    events = [asaas.event("CREATED", asaas.subscription(customer, next_due=dues[0]))]
    value = 49  # Charges follow the subscription's, or they would only ever buy the first plan.
    for moment in moments(dice):
        due = dues[moment >= day(30) and dice.random() < 0.8]
        charge = asaas.payment(customer, due, value=value)
        events.append(asaas.event(dice.choice(CHARGE_VERBS), charge, moment))
        if dice.random() < 0.3:
            plan, value = dice.choice([("pro", 1), ("enterprise", 2), ("unknown", 3)])
            body = asaas.subscription(customer, plan, dues[1], value=value)
            verb = dice.choice(["UPDATED", "INACTIVATED", "DELETED"])
            events.append(asaas.event(verb, body, moment))
    return events


async def rights(api, tenant):
    found = await api.GetEntitlements(tenant_id=tenant)
    found.ClearField("subscription_id")
    return found


@pytest.mark.parametrize(
    ("gateway", "history"),
    [(stripe, stripe_history), (asaas, asaas_history)],
    ids=["stripe", "asaas"],
)
async def test_shuffled_and_repeated_histories_end_with_the_same_rights(api, gateway, history):
    """The first tenant of each group gets its history once, in order."""
    groups, deliveries = [], []
    for seed in SEEDS:
        groups.append([await new_customer(api) for _ in range(1 + SHUFFLES)])
        for copy, tenant in enumerate(groups[-1]):
            events = history(random.Random(seed), tenant)
            if copy:
                dice = random.Random(f"{seed} {copy}")
                events += dice.choices(events, k=2)
                dice.shuffle(events)
            deliveries.append(events)

    # The clock passes deadlines between the halves, so some rows hold its work and some do not.
    await api.set_clock(day(LAST_DAY))
    await asyncio.gather(*(gateway.send(api, *each[: len(each) // 2]) for each in deliveries))
    await api.set_clock(day(LAST_DAY + 1))
    await asyncio.gather(*(gateway.send(api, *each[len(each) // 2 :]) for each in deliveries))

    plans = set()
    for days_later in (1, 5, 30):
        await api.set_clock(day(LAST_DAY + days_later))
        for seed, group in zip(SEEDS, groups, strict=True):
            in_order, *shuffled = await asyncio.gather(*(rights(api, tenant) for tenant in group))
            assert shuffled == [in_order] * SHUFFLES, f"seed {seed}"
            plans.add(in_order.plan)
    assert plans == {"free", "pro", "enterprise"}

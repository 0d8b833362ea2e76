"""What reconciling and the audit find."""

import pytest

from tests.admin.audit.rehearsing import checked, finding
from tests.billing.gateways.mirrors import day
from tests.billing.gateways.worker.observing import counts, inbox_size
from tests.billing.purchases.shop import left
from tests.support.fake_checkout import metered_price, one_time_price
from tests.support.fake_stripe import price
from tests.support.stripe_events import disputed, refunded, send

GRANTED = "purchases.granted"


@pytest.fixture(autouse=True)
def on_sale(stripe):
    stripe.sells(
        price("price_pro", 2000, currency="usd"),
        price("price_team", 3000, currency="usd"),
        metered_price("price_minutes", 10, "minutes"),
        metered_price("price_team_minutes", 8, "minutes"),
        one_time_price("price_credits_500", 1000),
    )


def start(stripe, tenant, pack="credits_500"):
    return stripe.checkout.open(
        mode="payment",
        line_items=[{"price": "price_credits_500", "quantity": 1}],
        metadata={"tenant_id": tenant, "pack": pack},
    )


async def test_a_paid_session_whose_event_was_lost_is_granted_once(
    api, deployment, owner, buyer, stripe, work
):
    heard, lost, delayed, _abandoned = (start(stripe, buyer) for _ in range(4))
    await send(api, stripe.checkout.pay(heard))
    late = stripe.checkout.pay(lost)
    stripe.checkout.pay(delayed, delayed=True)
    stripe.checkout.pay(start(stripe, buyer, pack=""))
    [outcome] = await checked(deployment, GRANTED, **stripe.settings)
    assert len(finding(outcome, lost["id"]).evidence) == 1

    async with work(**stripe.settings) as worker:
        run = await worker.sweep("reconcile")
        assert (counts(run), run.findings) == (("succeeded", 3, 1, 0), [])
        size = await inbox_size(owner)
        assert counts(await worker.sweep("reconcile")) == ("succeeded", 3, 0, 0)
        assert await inbox_size(owner) == size

    assert await send(api, late) == ["stale"]
    assert await left(api, buyer) == [500, 500]
    [outcome] = await checked(deployment, GRANTED, **stripe.settings)
    assert (outcome.finding, outcome.reason) == (None, "")


async def test_lost_refunds_and_disputes_are_found_with_their_sessions(api, buyer, stripe, work):
    halved, charged_back, unknown = (start(stripe, buyer, p) for p in [*["credits_500"] * 2, "x"])
    await send(api, stripe.checkout.pay(halved))
    for session in (charged_back, unknown):
        stripe.checkout.pay(session)
    stripe.charges["ch_half"] = refunded(halved, 500)["data"]["object"]
    stripe.charges["ch_1"] = refunded(charged_back, 0)["data"]["object"] | {"disputed": True}
    stripe.disputes["dp_1"] = disputed(charged_back, "lost")["data"]["object"]

    async with work(**stripe.settings) as worker:
        run = await worker.sweep("reconcile")

    assert await left(api, buyer) == [250, 0]
    assert run.findings == [f"{unknown['id']} is parked for unknown_pack."]


async def test_reconciling_looks_back_a_month_before_its_last_success(
    api, owner, buyer, stripe, work
):
    stripe.checkout.pay(start(stripe, buyer))
    await api.set_clock(day(40))
    async with work(**stripe.settings) as worker:
        await worker.sweep("reconcile")
        assert await left(api, buyer) == []

        await owner.execute("UPDATE quotum.sweep_runs SET started_at = now() - interval '11 days'")
        await worker.sweep("reconcile")

    assert await left(api, buyer) == [500]


async def test_prices_of_overage_and_packs_are_compared_by_the_unit(stripe, work):
    stripe.prices["price_minutes"] |= {"unit_amount": None, "unit_amount_decimal": "10.5"}
    by_the_hour = {"unit_amount": 480, "transform_quantity": {"divide_by": 60, "round": "up"}}
    stripe.prices["price_team_minutes"] |= by_the_hour
    stripe.prices["price_credits_500"] |= {"currency": "eur"}

    async with work(**stripe.settings) as worker:
        run = await worker.sweep("reconcile")

    assert run.findings == [
        "price_credits_500 is 1000 EUR for 1 at Stripe, and 1000 USD for 1 in the catalog.",
        "price_minutes is 10.5 USD for 1 at Stripe, and 10 USD for 1 in the catalog.",
    ]

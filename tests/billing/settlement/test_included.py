"""Only what exceeds an included amount is reported."""

from tests.billing.settlement.scenes import RENEWAL, SECOND, metered, payer
from tests.support import stripe_events
from tests.support.deployment import START, catalog_data
from tests.support.subscriptions import hold


async def test_only_what_exceeds_the_included_amount_is_sent(deployment, api, stripe, settle):
    catalog = metered(included=10)
    catalog["plans"]["pro"]["included"] = {"tokens": 100}
    await deployment.apply(catalog)
    await payer(api, "a")
    await api.consume(await payer(api, "b", "enterprise"), tokens=11)

    totals = []
    for key, change in enumerate((60, 60, 30, -55, 10)):
        if change > 0:
            await api.consume("a", str(key), tokens=change)
        else:
            await api.refund("a", "0", tokens=-change)
        await settle()
        totals.append(stripe.meters.totals().get("cus_a", 0))
    await api.set_clock(RENEWAL)
    await api.consume("a", tokens=101)
    await settle()

    assert totals == [0, 20, 50, 0, 5]
    assert stripe.meters.totals() == {"cus_a": 6, "cus_b": 1}
    shown = await api.GetCatalog()
    assert dict(shown.plans[1].included) == {"tokens": 100}
    assert shown.dimensions[2].meter.included == 10


async def test_included_usage_counts_from_the_windows_start_and_outlives_a_cancellation(
    deployment, api, stripe, settle
):
    catalog = catalog_data()
    catalog["plans"]["pro"]["included"] = {"tokens": 100}
    await deployment.apply(catalog)
    held = await hold(api, tenant=await payer(api, "a", None))
    await api.consume("a", tokens=70)
    catalog["dimensions"] = metered()["dimensions"]
    await deployment.apply(catalog)
    await api.consume("a", tokens=50)
    await api.set_clock(START + SECOND)
    await held.CancelSubscription()

    await settle()

    assert stripe.meters.values == [20]


async def test_a_downgrade_before_the_sweep_bills_nothing_that_was_included(
    deployment, api, stripe, settle
):
    catalog = metered()
    catalog["plans"]["enterprise"]["included"] = {"tokens": 100}
    await deployment.apply(catalog)
    held = await hold(api, "enterprise", await payer(api, "now", None))
    await api.consume("now", tokens=70)
    await held.ChangePlan(plan="pro")
    await api.consume("now", tokens=31)

    await settle()

    assert stripe.meters.values == [1]


async def test_a_downgrade_at_a_renewal_leaves_each_period_its_own_included_amount(
    deployment, api, stripe, settle
):
    catalog = metered()
    catalog["plans"]["enterprise"]["included"] = {"tokens": 100}
    catalog["plans"]["enterprise"]["prices"] = [
        catalog["plans"]["pro"]["prices"][0] | {"stripe_price_id": "price_top"}
    ]
    await deployment.apply(catalog)
    await api.new_tenant(id="a", stripe_customer_id="a")
    await stripe_events.send(api, stripe_events.update("a", "active", "price_top"))
    for moment, tokens in ((RENEWAL - SECOND, 101), (RENEWAL + SECOND, 7)):
        await api.set_clock(moment)
        await api.consume("a", tokens=tokens)
    await stripe_events.send(api, stripe_events.update("a", at=RENEWAL, start=RENEWAL))

    await settle()

    assert stripe.meters.values == [1, 7]


async def test_a_metered_price_bought_apart_leaves_the_plans_included_amount(
    deployment, api, stripe, settle
):
    catalog = metered()
    catalog["plans"]["pro"]["included"] = {"tokens": 100}
    await deployment.apply(catalog)
    await payer(api, "a")
    stripe.holds(bought := stripe_events.subscription("cus_a", "active", stripe_events.metered()))
    await stripe_events.send(api, stripe_events.event("created", bought))
    await api.consume("a", tokens=130)

    await settle()

    assert stripe.meters.values == [30]

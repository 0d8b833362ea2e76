"""A metered pool is billed for its actions, exactly."""

from decimal import Decimal

from quotum.base.caller import Caller
from quotum.billing.settlement.verifying import Verification
from tests.billing.settlement.scenes import batches, payer
from tests.support.deployment import START
from tests.support.pricing import metered_price_list


async def test_fractions_reach_stripe_whole(deployment, api, stripe, settle, worker):
    await deployment.apply(metered_price_list(tiny={"costs": {"credits": "0.000000001"}}))
    await payer(api, "a")
    sent = []

    async def dispatch():
        await settle()
        made = [each.value for each in await batches(api)]
        new, sent[:] = made[len(sent) :], made
        return new

    await api.consume("a", "first", small_tokens=3, images=2)
    assert await dispatch() == ["8.00075"]
    await api.refund("a", "first", small_tokens=1)
    assert await dispatch() == ["-0.00025"]
    await api.settle("a", await api.reserve("a", large_tokens=1000), large_tokens=500)
    assert await dispatch() == ["1.5"]
    await api.consume("a", credits=1_000_000, tiny=1)
    assert await dispatch() == ["1000000", "0.000000001"]

    assert stripe.meters.totals() == {"cus_a": Decimal("1000009.500500001")}
    check = Verification(worker.database, Caller("test"), START, START)
    assert [words async for words in check.ledger()] == []


async def test_carried_units_are_free_once(deployment, api, stripe, settle):
    await api.set_clock("2030-03-01")
    catalog = metered_price_list()
    catalog["plans"]["pro"]["included"]["credits"] = 100
    await deployment.apply(catalog)
    await api.consume(await payer(api, "a"), images=10)
    await api.set_clock("2030-04-02")

    async def billed():
        await settle()
        return sum(Decimal(each.value) for each in await batches(api))

    await api.consume("a", images=40)
    assert await billed() == 0
    await api.consume("a", small_tokens=1000)
    assert await billed() == Decimal("0.25")
    await api.consume("a", occurred_at="2030-03-30", images=5)
    assert await billed() == Decimal("20.25")

"""The console's retry and void, in a browser, as far as Stripe."""

from datetime import timedelta

import pytest
from playwright.async_api import expect

from tests.billing.settlement.scenes import batches, states
from tests.support.deployment import START
from tests.support.operator import Operator


@pytest.fixture
async def open_batch(api, acme, page):
    async def signed_in():
        return await Operator.signed_in(page, api, f"/batch?id={(await batches(api))[0].id}")

    await api.consume(acme, tokens=10)
    return signed_in


async def test_a_retry_bills_once_and_a_void_takes_it_back(
    api, open_batch, page, stripe, worker, settle
):
    stripe.meters.refused_customers["cus_acme"] = 400
    await worker.sweep("settlement")
    stripe.meters.refused_customers.clear()
    operator = await open_batch()

    await operator.send("Retry")
    await settle()
    assert (await states(api), stripe.meters.values) == (["settled"], [10])
    await page.reload()
    await operator.send("Void", {"Reason": "Our bug"})
    await worker.idle()
    assert (await states(api), stripe.meters.values) == (["voided canceled"], [])

    await page.go_back()
    await page.go_back()
    await operator.send("Retry")  # The first form again.
    await settle()
    assert (await states(api), stripe.meters.values) == (["voided canceled"], [])


async def test_a_void_is_not_offered_once_stripe_would_refuse_it(api, open_batch, page, settle):
    await settle()
    operator = await open_batch()
    await api.set_clock(START + timedelta(hours=24))
    page.expect_error("status of 422")

    await operator.send("Void", {"Reason": "Our bug"}, check=True)

    await operator.sees("too late to void")
    await expect(page.get_by_role("button", name="Void")).to_have_count(0)
    assert await states(api) == ["settled"]

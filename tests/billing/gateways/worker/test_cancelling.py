import pytest
from starlette.responses import JSONResponse

from tests.billing.gateways.mirrors import day, new_customer, status
from tests.billing.gateways.worker.observing import troubled
from tests.support import asaas_events
from tests.support.asaas_events import payment
from tests.support.deployment import catalog_data
from tests.support.stripe_events import send, subscription, update


@pytest.fixture
def set_policy(deployment):
    async def apply(cancel_at_gateway):
        catalog = catalog_data()
        catalog["policy"]["cancel_at_gateway"] = cancel_at_gateway
        await deployment.apply(catalog)

    return apply


async def owing_stripe(api, stripe):
    tenant = await new_customer(api)
    stripe.holds(subscription(tenant, "past_due"))
    await send(api, update(tenant, "past_due"))
    return tenant


async def owing_asaas(api, asaas):
    tenant = await new_customer(api)
    held = asaas_events.subscription(tenant, next_due="2026-12-14")
    paid = payment(tenant, "2026-12-14", status="RECEIVED")
    owed = payment(tenant, "2027-01-14", status="OVERDUE")
    asaas.holds(held)
    asaas.bills(paid, owed)
    told = ("CREATED", held), ("RECEIVED", paid), ("OVERDUE", owed)
    await asaas_events.send(api, *(asaas_events.event(*each) for each in told))
    return tenant


async def downgrade(api, worker, moment):
    await worker.idle()
    await api.set_clock(moment)
    await worker.sweep("downgrade")
    await worker.idle()


async def test_the_gateway_is_told_once_after_grace_and_only_if_the_policy_says_so(
    api, stripe, asaas, work, set_policy
):
    tenants = await owing_stripe(api, stripe), await owing_asaas(api, asaas)
    async with work(**stripe.settings, **asaas.settings) as worker:
        await set_policy(True)
        await downgrade(api, worker, day(7, seconds=-1))
        await set_policy(False)
        await downgrade(api, worker, day(7))
        assert [await status(api, each) for each in tenants] == ["unpaid", "unpaid"]
        assert stripe.cancellations == asaas.cancellations == []

        await set_policy(True)
        await downgrade(api, worker, day(8))
        await downgrade(api, worker, day(9))

    assert stripe.cancellations + asaas.cancellations == [f"sub_of_{each}" for each in tenants]
    assert [await status(api, each) for each in tenants] == ["canceled", "canceled"]
    assert await troubled(api) == []


async def test_nobody_is_cancelled_who_has_paid_or_may_have(api, stripe, asaas, work, set_policy):
    paid, unclear, unknown = [await owing_stripe(api, stripe) for _ in range(3)]
    by_pix, unlinked, unreadable = [await owing_asaas(api, asaas) for _ in range(3)]
    await set_policy(True)
    async with work(**stripe.settings, **asaas.settings) as worker:
        await worker.idle()
        stripe.holds(subscription(paid), subscription(unclear, "settling"))
        del stripe.subscriptions[f"sub_of_{unknown}"]
        asaas.bills(payment(by_pix, "2027-01-14", status="RECEIVED"))
        charge = payment(unlinked, "2027-01-14", status="RECEIVED", subscription=None)
        asaas.broken = {
            f"GET /v3/subscriptions/sub_of_{unlinked}/payments": JSONResponse({"data": [charge]}),
            f"GET /v3/subscriptions/sub_of_{unreadable}/payments": 404,
        }

        await downgrade(api, worker, day(7))

    assert stripe.cancellations == asaas.cancellations == []
    assert {await api.plan(each) for each in (paid, by_pix, unlinked)} == {"pro"}
    assert sorted(await troubled(api)) == [
        ("failed", f"Stripe has no subscription sub_of_{unknown}. Check the key's account."),
        ("pending", "Asaas answered with status 404. Try again later."),
        ("pending", "Stripe reports a status that Quotum does not know."),
    ]


async def test_every_attempt_to_cancel_looks_again_first(api, stripe, asaas, work, set_policy):
    pays, owes, lost_reply = [await owing_stripe(api, stripe) for _ in range(3)]
    pays_asaas = await owing_asaas(api, asaas)
    await set_policy(True)
    stripe.broken["DELETE"] = asaas.broken["DELETE"] = 500
    async with work(**stripe.settings, **asaas.settings) as worker:
        await downgrade(api, worker, day(7))
        assert (len(stripe.cancellations), len(asaas.cancellations)) == (3, 1)

        stripe.broken.clear()
        stripe.holds(subscription(pays), subscription(lost_reply, "canceled"))
        asaas.bills(payment(pays_asaas, "2027-01-14", status="RECEIVED"))
        await downgrade(api, worker, day(7, minutes=1))

    assert (stripe.cancellations[3:], asaas.cancellations[1:]) == ([f"sub_of_{owes}"], [])
    statuses = [await status(api, each) for each in (pays, pays_asaas, owes, lost_reply)]
    assert statuses == ["active", "active", "canceled", "canceled"]


async def test_without_a_key_a_cancellation_waits_in_view_until_it_is_paid(
    api, stripe, work, set_policy
):
    tenant = await owing_stripe(api, stripe)
    await set_policy(True)
    async with work() as worker:
        await downgrade(api, worker, day(7))
        assert await troubled(api) == [("pending", "QUOTUM_STRIPE_API_KEY is not set.")]

        await send(api, update(tenant, at=day(7)))
        await downgrade(api, worker, day(8))

    assert await troubled(api) == []

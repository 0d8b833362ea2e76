"""Goes on from the story, until each type of webhook has been sent. It is not in the dump."""

from datetime import timedelta

from quotum.base.caller import Caller
from quotum.plans.catalog.applying import apply_catalog
from quotum.plans.catalog.reading import parse_catalog
from tests.releases.story import CATALOG, SECRETS
from tests.support import asaas_events, stripe_events
from tests.support.deployment import START
from tests.support.fake_stripe import fake_stripe
from tests.support.workers import working

LATER = START + timedelta(days=16)


async def tell_rare_events(story, deployment, redis_url):
    api = story.api
    async with (
        fake_stripe() as stripe,
        working(deployment, redis_url, **SECRETS, **stripe.settings) as worker,
    ):
        await api.set_clock(LATER)
        await worker.sweep("trial-expiry")
        for limit in (5, None):
            await api.SetBudget(tenant_id="acme", dimension="reports", limit=limit)
            await api.SetSpendCap(tenant_id="acme", amount_minor=limit)
        await _deliveries(story, worker)
        await _gateways(api, stripe, worker)
        await _batches(api, stripe, worker)
        changed = CATALOG.read_bytes().replace(b"name: Pro", b"name: Plus")
        async with worker.database.writing(Caller("cli")) as tx:
            await apply_catalog(tx, parse_catalog(changed, CATALOG.name))
        await worker.idle()


async def _deliveries(story, worker):
    api = story.api
    endpoint = await story.partner.subscribe(api, "delivery.replayed")
    sent = await api.SendTestWebhook(endpoint_id=endpoint.id)
    await worker.idle()
    await api.ReplayDelivery(delivery_id=sent.delivery.id)


async def _gateways(api, stripe, worker):
    stranger = stripe_events.update("cus_stranger")
    stripe.holds(stranger["data"]["object"])
    await stripe_events.send(api, stranger)
    await api.DismissParkedEvent(gateway="stripe", id=stranger["id"], reason="not ours")
    stripe.holds(stripe_events.subscription("cus_stripe", start=LATER))
    await worker.sweep("reconcile")
    disputed = asaas_events.event("CHARGEBACK_REQUESTED", asaas_events.payment("cus_asaas"))
    await asaas_events.send(api, disputed)


async def _batches(api, stripe, worker):
    await worker.sweep("settlement")
    batch = (await api.ListCostBatches(tenant_id="acme")).cost_batches[0]
    for stripe.failures in ([400], []):
        await api.VoidCostBatch(cost_batch_id=batch.id, reason="a mistake")
        await worker.idle()
    await api.RetryCostBatch(cost_batch_id=batch.id)
    stripe.failures = [500, 400]
    await worker.sweep("settlement")

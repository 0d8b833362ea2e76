import logging

from structlog.testing import capture_logs

from tests.billing.gateways.mirrors import day, parked
from tests.billing.gateways.worker.observing import inbox_size, troubled
from tests.support import asaas_events, fake_asaas, fake_stripe
from tests.support.stripe_events import event, invoice, send, subscription, thin_event, update


async def test_a_refused_key_is_named_but_never_shown(api, acme, stripe, asaas, work, caplog):
    # The fakes quote a wrong key back, as Stripe does with a part of it.
    wrong = {"stripe_api_key": f"{fake_stripe.KEY}x", "asaas_api_key": f"{fake_asaas.KEY}x"}
    with capture_logs() as logs, caplog.at_level(logging.WARNING):
        async with work(**stripe.settings | asaas.settings | wrong) as worker:
            await send(api, update(acme))
            held = asaas_events.subscription(acme, id="sub_at_asaas")
            await asaas_events.send(api, asaas_events.event("CREATED", held))
            await worker.idle()
            run = await worker.sweep("reconcile")

    for shown in map(str, (run, await troubled(api), [logs, caplog.text])):
        assert "QUOTUM_STRIPE_API_KEY" in shown
        assert "QUOTUM_ASAAS_API_KEY" in shown
        assert fake_stripe.KEY[-8:] not in shown
        assert fake_asaas.KEY[-8:] not in shown
    assert len(stripe.requests) == len(asaas.requests) == 2


async def test_a_test_key_in_production_fails_the_run_but_not_the_other_gateway(
    api, acme, stripe, asaas, work
):
    stripe.holds(subscription(acme, "active", "price_enterprise", livemode=False))
    asaas.holds(asaas_events.subscription(acme))
    asaas.bills(asaas_events.payment(acme, status="RECEIVED"))
    async with work(**stripe.settings, **asaas.settings, environment="production") as worker:
        run = await worker.sweep("reconcile")

    assert (run.status, "test-mode key" in run.error) == ("failed", True)
    assert await api.plan(acme) == "pro"


async def test_later_word_of_an_erased_tenant_is_ignored_and_leaves_no_trace(
    api, owner, stripe, asaas, work
):
    await api.new_tenant(id="ana", stripe_customer_id="cus_ana", asaas_customer_id="cus_ana_br")
    await send(api, update("cus_ana", "canceled"))
    await api.EraseTenant(tenant_id="ana")
    again = subscription("cus_ana", id="sub_ana_again")
    named = subscription("cus_ana_2", metadata={"tenant_id": "ana"})
    at_asaas = asaas_events.subscription("cus_ana_br")
    stripe.holds(subscription("cus_ana", "canceled"), again, named)
    asaas.holds(at_asaas)
    asaas.bills(asaas_events.payment("cus_ana_br", status="RECEIVED"))

    async with work(**stripe.settings, **asaas.settings) as worker:
        outcomes = await send(
            api,
            update("cus_ana", at=day(1)),
            event("invoice.payment_failed", invoice("cus_ana")),
            event("created", again),
            event("created", named),
        )
        outcomes += await asaas_events.send(api, asaas_events.event("CREATED", at_asaas))
        # Only its fetch tells whose this is.
        await send(api, thin_event("v1.customer.subscription.updated", again["id"]))
        await worker.idle()
        run = await worker.sweep("reconcile")

    assert outcomes == ["ignored"] * 5
    assert (run.status, run.findings, await parked(api)) == ("succeeded", [], [])
    assert "GET /v1/subscriptions/sub_of_cus_ana" not in stripe.requests
    assert await inbox_size(owner) == 6
    for table in ("gateway_events", "outbox", "subscriptions"):
        assert not await owner.fetch(f"SELECT t FROM quotum.{table} t WHERE t::text ~ '[_,(]ana'")


async def test_an_event_that_says_nothing_of_rights_keeps_no_ids(api, owner):
    await api.new_tenant(id="ana", stripe_customer_id="cus_ana", asaas_customer_id="cus_ana")
    await api.EraseTenant(tenant_id="ana")

    await send(api, event("invoice.payment_failed", invoice("cus_ana", parent=None)))
    unread = asaas_events.payment("cus_ana", status="AWAITING_RISK_ANALYSIS")
    await asaas_events.send(api, asaas_events.event("UPDATED", unread))

    kept = await owner.fetch("SELECT subject || customer_id FROM quotum.gateway_events")
    assert [row[0] for row in kept] == ["", ""]


async def test_an_erased_tenants_subscription_does_not_pass_to_its_payers_other_tenant(api, acme):
    await api.EraseTenant(tenant_id=await api.new_tenant(id="ana"))

    assert await send(api, update(acme, metadata={"tenant_id": "ana"})) == ["ignored"]
    assert await api.plan(acme) == "free"

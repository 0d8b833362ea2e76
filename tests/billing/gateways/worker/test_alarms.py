"""Ordinary traffic raises no lasting alarm, and a dispute always raises one."""

from tests.billing.gateways.mirrors import day, parked
from tests.limits.rights.test_adjustments import limits, seat_catalog
from tests.support import asaas_events as asaas
from tests.support.api import fails
from tests.support.deployment import catalog_data
from tests.support.stripe_events import (
    apply,
    checkout,
    event,
    invoice,
    send,
    subscription,
    thin_event,
    update,
)


async def test_what_has_ended_and_was_never_ours_is_not_left_parked(api, acme):
    for customer in (acme, "cus_stranger"):
        await send(api, update(customer, "active", "price_other"))
        await send(api, event("invoice.payment_failed", invoice(customer)))
        assert len(await parked(api)) == 2

        await send(api, update(customer, "canceled", "price_other", at=day(1)))
        await send(api, update(customer, "past_due", "price_other"))
        assert await parked(api) == []

    one_off = event("checkout.session.completed", checkout("cus_2", "order-7", subscription=None))
    assert await send(api, one_off, update("cus_3", "incomplete_expired")) == ["ignored"] * 2
    assert await send(api, update("cus_4", "canceled")) == ["parked"]


async def test_an_admin_dismisses_a_parked_event_with_a_reason(api, acme):
    sent = update(acme, "active", "price_other")
    await send(api, sent)
    named = {"gateway": "stripe", "id": sent["id"]}
    with fails("INVALID_ARGUMENT", saying="reason"):
        await api.DismissParkedEvent(**named, reason=" ")
    with fails("NOT_FOUND"):
        await api.DismissParkedEvent(gateway="asaas", id=sent["id"], reason="Not ours")

    await api.DismissParkedEvent(**named, reason="Not ours")

    assert (await send(api, sent), await parked(api)) == (["duplicate"], [])
    with fails("FAILED_PRECONDITION", "EVENT_NOT_PARKED"):
        await api.DismissParkedEvent(**named, reason="Not ours")
    [logged] = await api.events(acme, "gateway_event.dismissed")
    assert (logged.reason, logged.data["event_id"]) == ("Not ours", sent["id"])


async def test_a_dispute_warns_and_reaches_the_tenant_once_for_each_status(api, acme, stripe, work):
    stripe.holds(subscription("cus_second"))
    await send(api, update("cus_second", metadata={"tenant_id": acme}))
    lost = {"id": "dp_1", "charge": "ch_1", "status": "lost"}
    stripe.charges["ch_1"] = {"id": "ch_1", "customer": "cus_second"}
    stripe.disputes["dp_1"] = lost

    for sent in (
        event("charge.dispute.created", lost | {"status": "needs_response"}),
        event("charge.dispute.closed", lost),
        thin_event("v1.charge.dispute.closed", "dp_1"),
    ):
        [warning] = (await apply(api, sent)).warnings
        assert "dp_1" in warning
    async with work(**stripe.settings) as worker:
        await worker.idle()

    told = await api.events(acme, "payment.disputed")
    assert sorted(each.data["status"] for each in told) == ["lost", "needs_response"]
    assert await api.plan(acme) == "pro"


async def test_a_chargeback_at_asaas_warns_and_reaches_the_tenant(api, acme):
    await asaas.send(api, asaas.event("CREATED", asaas.subscription(acme)))

    answer = await asaas.apply(api, asaas.event("CHARGEBACK_REQUESTED", asaas.payment(acme)))

    assert "disputes" in answer.warnings[-1]
    assert len(await api.events(acme, "payment.disputed")) == 1


async def test_the_policy_serves_while_collection_is_paused(api, deployment, acme, work):
    await send(api, update(acme, pause_collection={"behavior": "void"}))
    await api.set_clock(day(40))
    catalog = catalog_data()

    async with work() as worker:
        for serves, plan in ((True, "pro"), (False, "free")):
            catalog["policy"]["serve_while_collection_paused"] = serves
            await deployment.apply(catalog)
            await worker.idle()
            assert await api.plan(acme) == plan


async def test_reconciling_finds_an_add_on_bought_apart(api, deployment, acme, stripe, work):
    await deployment.apply(seat_catalog())
    stripe.holds(subscription(acme, "active", "price_boost"))

    async with work(**stripe.settings) as worker:
        await worker.sweep("reconcile")

    assert ((await limits(api, acme))["api_calls"], await parked(api)) == (150, [])

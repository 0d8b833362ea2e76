"""How a Stripe event finds its tenant and its plan, and what happens when it cannot."""

from tests.billing.gateways.mirrors import day, mirrored, new_customer, parked, status
from tests.support.deployment import START, catalog_data
from tests.support.stripe_events import (
    apply,
    checkout,
    event,
    invoice,
    outcome,
    send,
    subscription,
    thin_event,
    update,
)


async def test_metadata_comes_before_the_customer_and_a_mirror_stays_with_its_tenant(api, acme):
    named = await api.new_tenant()

    await send(api, update(acme, metadata={"tenant_id": named}))
    await send(api, update(acme, "active", "price_enterprise", metadata={"tenant_id": acme}))

    assert (await api.plan(named), await api.plan(acme)) == ("enterprise", "free")


async def test_a_checkout_links_the_customer_and_applies_what_waited_for_it(api):
    tenant = await api.new_tenant()
    completed = event("checkout.session.completed", checkout("cus_new", tenant))

    assert await send(api, update("cus_new"), completed) == ["parked", "applied"]

    assert (await api.plan(tenant), await parked(api)) == ("pro", [])
    assert (await api.GetTenant(tenant_id=tenant)).tenant.stripe_customer_id == "cus_new"


async def test_a_checkout_neither_takes_nor_replaces_a_linked_customer(api, acme):
    other = await new_customer(api)

    await send(api, event("checkout.session.completed", checkout(acme, other)), update(acme))
    await send(api, event("checkout.session.completed", checkout("cus_stranger", other)))

    assert (await api.plan(acme), await api.plan(other)) == ("pro", "free")
    assert (await api.GetTenant(tenant_id=other)).tenant.stripe_customer_id == other


async def test_an_unknown_customers_event_is_parked_and_applies_once_it_is_known(api):
    early = update("cus_late")
    assert await send(api, early, early) == ["parked", "duplicate"]
    assert await parked(api) == ["unknown_tenant"]

    tenant = await api.new_tenant(stripe_customer_id="cus_late")

    assert await send(api, early, early) == ["applied", "duplicate"]
    assert (await api.plan(tenant), await parked(api)) == ("pro", [])


async def test_an_unknown_price_is_parked_and_applies_once_it_is_known(api, deployment, acme):
    early = update(acme, "active", "price_new")
    assert await send(api, early) == ["parked"]
    assert (await api.plan(acme), await parked(api)) == ("free", ["unknown_plan"])

    catalog = catalog_data()
    catalog["plans"]["enterprise"]["prices"][0]["stripe_price_id"] = "price_new"
    await deployment.apply(catalog)

    assert await send(api, early) == ["applied"]
    assert await api.plan(acme) == "enterprise"


async def test_the_highest_plan_among_the_items_wins_and_an_unknown_one_is_reported(api, acme):
    prices = ("price_addon", "price_enterprise", "price_pro_monthly")

    answer = await apply(api, update(acme, "active", *prices))

    assert (outcome(answer), await api.plan(acme)) == ("applied", "enterprise")
    assert answer.warnings == ["The price 'price_addon' is not in the catalog."]


async def test_a_price_that_leaves_the_catalog_keeps_its_plan_until_the_end(api, deployment, acme):
    await send(api, update(acme, at=day(-1)), update(acme, "active", "price_enterprise"))
    catalog = catalog_data()
    catalog["plans"]["enterprise"]["prices"][0]["stripe_price_id"] = "price_dearer"
    await deployment.apply(catalog)

    await send(api, update(acme, "active", "price_enterprise", at=day(1)))
    assert await api.plan(acme) == "enterprise"

    assert await send(api, update(acme, "canceled", "price_enterprise", at=day(2))) == ["applied"]
    assert (await api.plan(acme), await parked(api)) == ("free", [])


async def test_a_move_to_an_unknown_price_keeps_the_plan_and_follows_the_status(api, acme):
    await send(api, update(acme, at=day(-1)))

    assert await send(api, update(acme, "active", "price_x")) == ["parked"]
    assert await api.plan(acme) == "pro"

    assert await send(api, update(acme, "unpaid", "price_x", at=day(1))) == ["parked"]
    assert await api.plan(acme) == "free"


async def test_an_unknown_status_is_reported_and_grants_nothing_new(api, acme):
    newcomer = await new_customer(api)
    await send(api, update(acme, at=day(-1)))

    for tenant, plan in ((acme, "pro"), (newcomer, "free")):
        answer = await apply(api, update(tenant, "hibernating", "price_enterprise"))

        assert (answer.parked_for, await api.plan(tenant)) == ("unknown_status", plan)
        assert "hibernating" in answer.warnings[0]
    assert (await mirrored(api, acme)).gateway_status == "hibernating"


async def test_a_thin_event_waits_until_a_snapshot_as_new_answers_it(api, acme):
    thin = thin_event("v1.customer.subscription.updated", f"sub_of_{acme}")

    assert await send(api, update(acme, at=day(-1)), thin) == ["applied", "parked"]
    assert await parked(api) == ["needs_fetch"]

    await send(api, update(acme))
    assert await parked(api) == []


async def test_what_says_nothing_about_rights_is_ignored(api, acme):
    for ignored in [
        event("charge.succeeded", {"id": "ch_1"}),
        event("customer.subscription.reimagined", subscription(acme)),
        event("something.new", None, data={}),
        event("invoice.upcoming", invoice(acme, id=None)),
        event("invoice.payment_failed", invoice(acme, parent=None)),
        event("checkout.session.completed", checkout(acme, None)),
        event("updated", subscription(acme), account="acct_connected"),
        thin_event("v1.customer.subscription.updated", "sub_1") | {"context": "acct_1/acct_2"},
        thin_event("v1.billing.meter.deactivated", "mtr_1"),
    ]:
        assert await send(api, ignored, ignored) == ["ignored", "duplicate"], ignored
    assert await api.plan(acme) == "free"


async def test_bare_expanded_and_legacy_objects_are_all_read(api):
    for shape in [
        lambda name: {"customer": name, "items": {"data": [{"price": "price_pro_yearly"}]}},
        lambda name: {"customer": name, "items": {"data": [{"plan": {"id": "price_pro_yearly"}}]}},
        lambda name: subscription({"id": name}, "active", "price_pro_yearly", metadata=None),
    ]:
        tenant = await new_customer(api)
        body = shape(tenant) | {"id": f"sub_of_{tenant}", "status": "active"}
        bare = {"id": f"evt_{tenant}", "type": "customer.subscription.created"}

        await send(api, bare | {"created": START.timestamp(), "data": {"object": body}})

        assert await status(api, tenant) == "active"
        assert (await mirrored(api, tenant)).interval == "year"


async def test_an_organizations_destination_is_heard(api, acme):
    thin = thin_event("v1.customer.subscription.updated", f"sub_of_{acme}", day(1))

    outcomes = await send(api, *(each | {"context": "acct_own"} for each in (update(acme), thin)))

    assert (outcomes, await parked(api)) == (["applied", "parked"], ["needs_fetch"])

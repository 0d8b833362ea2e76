from tests.billing.gateways.mirrors import assert_pro_ends, day, new_customer, parked, subscriptions
from tests.support import asaas_events as asaas
from tests.support import stripe_events as stripe


async def stored(owner, tenant):
    return await owner.fetchval(
        "SELECT count(*) FROM quotum.gateway_events WHERE customer_id = $1", tenant
    )


async def test_live_mirrors_are_still_right_once_their_old_events_are_gone(
    api, worker, prune, owner
):
    paid, owing, paused, pix = [await new_customer(api) for _ in range(4)]
    failure = stripe.update(paid, "past_due", at=day(1))
    pause = {"pause_collection": {"behavior": "void"}}
    await stripe.send(
        api,
        *(stripe.update(tenant) for tenant in (paid, owing, paused)),
        failure,
        stripe.update(paid, at=day(2)),
        stripe.update(owing, "past_due", at=day(1)),
        stripe.update(paused, at=day(1), **pause),
        stripe.update(paused, at=day(2), start=day(31), end=day(400), **pause),
        stripe.update("stranger"),
        stripe.event("customer.created", {"id": "cus_1", "object": "customer"}),
    )
    await asaas.send(
        api,
        asaas.event("CREATED", asaas.subscription(pix)),
        asaas.event("RECEIVED", asaas.payment(pix)),
        asaas.event("OVERDUE", asaas.payment(pix, "2027-02-15"), day(32)),
    )

    assert (await prune(worker, day(90))).changed == 0
    assert (await prune(worker, day(91))).changed == 3
    assert (await stored(owner, paid), await parked(api)) == (1, ["unknown_tenant"])

    assert await stripe.send(api, failure) == ["stale"]
    await stripe.send(
        api,
        stripe.update(owing, "past_due", at=day(91)),
        stripe.update(paused, at=day(91), start=day(31), end=day(400), **pause),
        stripe.update(paid, "past_due", at=day(91)),
    )
    await asaas.send(api, asaas.event("OVERDUE", asaas.payment(pix, "2027-04-15"), day(91)))
    assert [await api.plan(tenant) for tenant in (owing, paused, pix)] == ["free"] * 3
    await assert_pro_ends(api, paid, day(98))


async def test_late_word_of_a_subscription_that_ended_long_ago_does_not_revive_it(
    api, worker, prune, owner
):
    canceled, ran_out, deleted = tenants = [await new_customer(api) for _ in range(3)]
    first = {tenant: stripe.update(tenant) for tenant in (canceled, ran_out)}
    await stripe.send(
        api,
        *first.values(),
        stripe.update(canceled, "canceled", at=day(1)),
        stripe.update(ran_out, at=day(1), cancel_at=day(3)),
    )
    await asaas.send(
        api,
        asaas.event("CREATED", asaas.subscription(deleted)),
        asaas.event("CONFIRMED", asaas.payment(deleted)),
        asaas.event("DELETED", asaas.subscription(deleted, deleted=True), day(1)),
    )
    await api.set_clock(day(40))
    await worker.sweep("downgrade")

    await prune(worker, day(200))

    assert [await stored(owner, tenant) for tenant in tenants] == [0, 1, 0]
    await stripe.send(api, *first.values())
    await asaas.send(api, asaas.event("RECEIVED", asaas.payment(deleted), day(200)))
    assert [await api.plan(tenant) for tenant in tenants] == ["free"] * 3
    assert [len(await subscriptions(api, tenant)) for tenant in tenants] == [1] * 3

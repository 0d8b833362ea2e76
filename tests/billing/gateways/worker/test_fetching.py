import asyncio

from tests.billing.gateways.mirrors import assert_pro_ends, day, new_customer, parked, status
from tests.billing.gateways.worker.observing import inbox_size, once, troubled
from tests.support import asaas_events
from tests.support.deployment import catalog_data
from tests.support.processes import quotum
from tests.support.stripe_events import event, invoice, send, subscription, thin_event, update
from tests.support.waiting import eventually

THIN = "v1.customer.subscription.updated"


async def test_events_of_one_second_end_in_stripes_current_state(api, stripe, work):
    tenants = [await new_customer(api) for _ in range(2)]
    async with work(**stripe.settings) as worker:
        for tenant, order in zip(
            tenants, [("active", "unpaid"), ("unpaid", "active")], strict=True
        ):
            # Without a fetch, `active` would win the tie.
            stripe.holds(subscription(tenant, "unpaid"))
            await send(api, *(update(tenant, each) for each in order))
        await worker.idle()

    assert [await status(api, each) for each in tenants] == ["unpaid", "unpaid"]


async def test_a_thin_event_or_a_failed_invoice_is_answered_by_a_fetch(api, acme, stripe, work):
    async with work(**stripe.settings) as worker:
        # The last says nothing new, and is dated by a clock that is ahead of ours.
        for price, at in [
            ("price_enterprise", 0),
            ("price_pro_monthly", 0),
            ("price_pro_monthly", 1),
        ]:
            stripe.holds(subscription(acme, "active", price))
            await send(api, thin_event(THIN, "sub_of_acme", day(0, seconds=at)))
            await worker.idle()
            assert (await api.plan(acme), await parked(api)) == (price.split("_")[1], [])

        await api.set_clock(day(3))
        stripe.holds(subscription(acme, "past_due"))
        await send(api, event("invoice.payment_failed", invoice(acme), day(1)))
        await worker.idle()

    await assert_pro_ends(api, acme, day(8))


async def test_a_subscription_has_one_fetch_at_a_time_which_an_event_may_overtake(
    api, acme, stripe, work
):
    other, is_released = await new_customer(api), asyncio.Event()
    stripe.holds(subscription(acme), subscription(other, "active", "price_enterprise"))
    once(stripe, is_released.wait)

    async def is_fetching():
        return stripe.requests

    async def other_is_fetched():
        return await api.plan(other) == "enterprise"

    async with work(**stripe.settings) as worker, work(**stripe.settings):
        await send(api, update(acme))
        await eventually(is_fetching)
        stripe.holds(subscription(acme, "unpaid"))
        await send(api, *(update(acme, "unpaid", at=day(0, seconds=n)) for n in (1, 2, 3)))
        await send(api, update(other))
        await eventually(other_is_fetched)
        assert stripe.requests.count("GET /v1/subscriptions/sub_of_acme") == 1

        is_released.set()
        await worker.idle()

    assert stripe.requests.count("GET /v1/subscriptions/sub_of_acme") == 2
    # The first answer, `active`, never took effect.
    statuses = [each.to_status for each in await api.events(acme) if each.subscription_id]
    assert (len(statuses), await status(api, acme)) == (2, "unpaid")


async def test_a_fetch_that_fails_is_shown_and_retried_and_the_event_stands(
    api, owner, acme, stripe, work
):
    stranger = await new_customer(api)
    stripe.holds(subscription(acme, "active", "price_enterprise"))
    stripe.broken["GET /v1/subscriptions/sub_of_acme"] = 503
    async with work(**stripe.settings) as worker:
        await send(api, update(acme), update(stranger))
        await worker.idle()
        assert [await api.plan(each) for each in (acme, stranger)] == ["pro", "pro"]
        assert sorted(await troubled(api)) == [
            (
                "failed",
                "Stripe has no subscription sub_of_" + stranger + ". Check the key's account.",
            ),
            ("pending", "Stripe answered with status 503. Try again later."),
        ]

        stripe.broken.clear()
        await api.set_clock(day(0, minutes=1))
        await worker.idle()
        assert await api.plan(acme) == "enterprise"

        # An answer that agrees with its event is not stored.
        before = await inbox_size(owner)
        stripe.holds(subscription(acme))
        await send(api, update(acme, at=day(1)))
        await worker.idle()
        assert await inbox_size(owner) == before + 1


async def test_parked_events_apply_once_their_tenant_or_price_is_known(api, deployment, acme, work):
    await api.new_tenant(id="linked")
    async with work() as worker:
        await send(
            api,
            update("cus_new"),
            update("cus_linked"),
            update("cus_payer", metadata={"tenant_id": "named"}),
            update(acme, "active", "price_new"),
        )
        await asaas_events.send(
            api, asaas_events.event("RECEIVED", asaas_events.payment("cus_loja"))
        )
        await worker.idle()
        assert len(await parked(api)) == 5

        await api.new_tenant(id="new", stripe_customer_id="cus_new")
        await api.new_tenant(id="named")
        await api.new_tenant(id="loja", asaas_customer_id="cus_loja")
        await api.UpdateTenant(
            tenant={"id": "linked", "stripe_customer_id": "cus_linked"},
            update_mask={"paths": ["stripe_customer_id"]},
        )
        await worker.idle()
        assert {await api.plan(each) for each in ("new", "named", "loja", "linked")} == {"pro"}
        assert await parked(api) == ["unknown_plan"]

        catalog = catalog_data()
        catalog["plans"]["enterprise"]["prices"][0]["stripe_price_id"] = "price_new"
        await deployment.apply(catalog)
        await worker.idle()

    assert (await api.plan(acme), await parked(api)) == ("enterprise", [])


async def test_a_replayed_event_is_followed_by_a_fetch(api, stripe, work):
    stripe.holds(subscription("cus_1"))
    async with work(**stripe.settings) as worker:
        await send(api, thin_event(THIN, "sub_of_cus_1"))
        await worker.idle()
        stripe.holds(subscription("cus_1", "active", "price_enterprise"))

        await api.new_tenant(id="acme", stripe_customer_id="cus_1")
        await worker.idle()

    assert (await api.plan("acme"), await parked(api)) == ("enterprise", [])


async def test_an_asaas_event_is_followed_by_a_fetch_of_every_charge(api, acme, asaas, work):
    held = asaas_events.subscription(acme)
    asaas.holds(held)
    asaas.bills(
        *(
            asaas_events.payment(acme, f"{year}-01-15", status="PENDING")
            for year in range(2028, 2128)
        ),
        asaas_events.payment(acme, status="RECEIVED"),
    )
    async with work(**asaas.settings) as worker:
        await asaas_events.send(api, asaas_events.event("CREATED", held))
        await worker.idle()

    assert await status(api, acme) == "active"


async def test_a_fetch_shows_that_a_payment_was_undone_though_no_event_said_so(
    api, acme, asaas, work
):
    held, charge = asaas_events.subscription(acme), asaas_events.payment(acme)
    asaas.holds(held)
    asaas.bills({**charge, "status": "OVERDUE"})
    await asaas_events.send(api, asaas_events.event("RECEIVED", charge))
    await api.set_clock(day(10))

    async with work(**asaas.settings) as worker:
        await worker.idle()

    assert await api.plan(acme) == "free"


async def test_a_parked_cancellation_applies_once_its_subscription_is_imported(
    api, deployment, work, tmp_path
):
    await api.new_tenant(id="old")
    rows = tmp_path / "rows.csv"
    rows.write_text("tenant_id,plan,stripe_subscription_id\nold,pro,sub_of_cus_1\n")
    async with work() as worker:
        assert await send(api, update("cus_1", "canceled")) == ["parked"]
        await worker.idle()

        (await quotum("import", rows, env=deployment.env)).succeeded()
        await worker.idle()

    assert await api.plan("old") == "free"

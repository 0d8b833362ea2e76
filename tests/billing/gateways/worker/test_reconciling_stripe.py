from starlette.responses import HTMLResponse, JSONResponse

from tests.billing.gateways.mirrors import day, logged, mirrored, new_customer, parked, status
from tests.billing.gateways.worker.observing import counts, inbox_size, once, skip_fetches
from tests.support.deployment import catalog_data
from tests.support.fake_stripe import price
from tests.support.processes import quotum
from tests.support.stripe_events import send, subscription, update

RECONCILED = "subscription.reconciled"


async def test_each_difference_on_any_page_is_repaired_and_logged_once(api, owner, stripe, work):
    ended, upgraded, unheard, same = tenants = [await new_customer(api) for _ in range(4)]
    await send(api, update(ended), update(upgraded), update(same), update("cus_gone"))
    await skip_fetches(owner)
    stripe.holds(
        subscription(ended, "canceled"),
        *(subscription(f"cus_{n}", "active", "price_of_another_product") for n in range(100)),
        subscription(upgraded, "active", "price_enterprise"),
        subscription(unheard),
        subscription(same),
        subscription("cus_stranger"),
        subscription("cus_gone", "canceled"),
    )
    async with work(**stripe.settings) as worker:
        run = await worker.sweep("reconcile")

        assert counts(run) == ("succeeded", 106, 3, 0)
        assert [await api.plan(each) for each in tenants] == ["free", "enterprise", "pro", "pro"]
        assert [len(await api.events(each, RECONCILED)) for each in tenants] == [1, 1, 1, 0]
        [repair] = await api.events(upgraded, RECONCILED)
        assert (repair.actor, repair.correlation_id) == ("sweep:reconcile", run.id)
        assert list(repair.data["fields"]) == ["plan"]
        assert repair.data["changes"]["plan"]["to"] == repair.data["plan"]
        assert repair.data["changes"]["plan"]["from"] != repair.data["plan"]
        assert "sub_of_cus_stranger is parked for unknown_tenant." in run.findings
        # Stripe rations reads, so nothing is fetched one by one.
        asked = [each for each in stripe.requests if "/subscriptions" in each]
        assert asked == ["GET /v1/subscriptions"] * 2

        before = await inbox_size(owner), [await logged(api, each) for each in tenants]
        await api.set_clock(day(1))
        assert counts(await worker.sweep("reconcile")) == ("succeeded", 106, 0, 0)
        assert (await inbox_size(owner), [await logged(api, each) for each in tenants]) == before

    # What was parked has been kept up to date, so it grants nothing that has ended since.
    async with work() as worker:
        gone = await api.new_tenant(stripe_customer_id="cus_gone")
        stranger = await api.new_tenant(stripe_customer_id="cus_stranger")
        await worker.idle()
    assert [await api.plan(gone), await api.plan(stranger), await parked(api)] == [
        "free",
        "pro",
        [],
    ]


async def test_an_imported_subscription_is_matched_by_its_stripe_id(
    api, deployment, stripe, work, tmp_path
):
    (tmp_path / "in.csv").write_text(
        "tenant_id,plan,status,stripe_subscription_id\n"
        "acme,pro,active,sub_of_cus_1\n"
        "mistaken,pro,canceled,sub_of_cus_2\n"
    )
    (await quotum("import", tmp_path / "in.csv", env=deployment.env)).succeeded()
    imported = await mirrored(api, "acme")
    stripe.holds(subscription("cus_1"), subscription("cus_2"))
    async with work(**stripe.settings) as worker:
        run = await worker.sweep("reconcile")
        assert ((await mirrored(api, "acme")).id, await api.plan("acme")) == (imported.id, "pro")
        assert run.findings == ["sub_of_cus_2 has ended in Quotum, but Stripe still runs it."]

        stripe.holds(subscription("cus_1", "canceled"))
        await worker.sweep("reconcile")

    assert (await status(api, "acme"), await api.plan("acme")) == ("canceled", "free")


async def test_a_downgrade_stands_until_stripe_says_active(api, acme, stripe, work):
    stripe.holds(subscription(acme, "past_due"))
    async with work(**stripe.settings) as worker:
        await send(api, update(acme, "past_due"))
        await worker.idle()
        await api.set_clock(day(7))
        await worker.sweep("downgrade")

        assert (await worker.sweep("reconcile")).changed == 0
        # Its period rolls on, which is news, but not of a payment.
        await api.set_clock(day(32))
        stripe.holds(subscription(acme, "past_due", start=day(31)))
        assert (await worker.sweep("reconcile")).changed == 1
        assert (await status(api, acme), await api.plan(acme)) == ("unpaid", "free")

        stripe.holds(subscription(acme, "active", start=day(31)))
        await worker.sweep("reconcile")

    assert (await status(api, acme), await api.plan(acme)) == ("active", "pro")


async def test_a_page_does_not_undo_an_event_that_overtook_it(api, acme, stripe, work):
    stripe.holds(subscription(acme))

    async def stop_paying():
        stripe.broken["GET /v1/subscriptions/"] = 503  # So that no fetch can cover up for it.
        await send(api, update(acme, "unpaid"))

    once(stripe, stop_paying)
    async with work(**stripe.settings) as worker:
        assert counts(await worker.sweep("reconcile")) == ("succeeded", 1, 0, 0)

    assert await status(api, acme) == "unpaid"


async def test_prices_that_differ_from_the_catalog_are_reported(stripe, work):
    stripe.sells(
        price("price_pro_monthly", 5900), price("price_pro_yearly", 49000, "month", "usd", 6)
    )
    del stripe.prices["price_enterprise"]
    async with work(**stripe.settings) as worker:
        assert sorted((await worker.sweep("reconcile")).findings) == [
            "Stripe has no price 'price_enterprise'.",
            "price_pro_monthly is 5900 BRL each month at Stripe, and 4900 BRL each month in the"
            " catalog.",
            "price_pro_yearly is 49000 USD each 6 months at Stripe, and 49000 BRL each year in the"
            " catalog.",
        ]

        stripe.broken["GET /v1/prices"] = 403
        run = await worker.sweep("reconcile")

    assert run.status == "succeeded"
    assert run.findings[0].startswith("The prices could not be compared. Stripe refused the key.")


async def test_a_failed_or_empty_listing_cancels_nobody(api, acme, stripe, work):
    stripe.holds(subscription(acme))
    async with work(**stripe.settings) as worker:
        await send(api, update(acme))
        await worker.idle()
        before = await logged(api, acme)

        for fault, saying in [
            (500, "status 500"),
            (404, "status 404"),
            (HTMLResponse("<h1>Sign in</h1>"), "cannot be read"),
            (JSONResponse([]), "cannot be read"),
            (JSONResponse({"data": None}), "cannot be read"),
            (JSONResponse({"data": [7], "has_more": True}), "cannot be read"),
        ]:
            stripe.broken["GET"] = fault
            run = await worker.sweep("reconcile")
            assert (run.status, saying in run.error) == ("failed", True), run.error

        stripe.broken.clear()
        stripe.subscriptions.clear()
        run = await worker.sweep("reconcile")

    assert run.findings == ["Stripe has no subscription sub_of_acme. Its mirror was left alone."]
    assert (await status(api, acme), await logged(api, acme)) == ("active", before)


async def test_a_bad_item_fails_alone_and_once(api, owner, stripe, work):
    malformed, odd_price, fine, *unlisted = [await new_customer(api) for _ in range(5)]
    await send(api, *(update(each) for each in (malformed, *unlisted)))
    await skip_fetches(owner)
    oddly_priced = subscription(odd_price)
    oddly_priced["items"]["data"][0]["price"]["unit_amount"] = "a lot"
    stripe.holds(
        subscription(fine),
        oddly_priced,
        subscription(malformed, items=None),
        subscription("cus_1", id="sub_\0"),
    )
    stripe.broken = {f"GET /v1/subscriptions/sub_of_{each}": 500 for each in unlisted}
    del stripe.prices["price_enterprise"]
    async with work(**stripe.settings) as worker:
        run = await worker.sweep("reconcile")

    assert counts(run) == ("succeeded", 6, 2, 5)
    assert {await api.plan(each) for each in (malformed, odd_price, fine, *unlisted)} == {"pro"}
    for named in (malformed, odd_price, *unlisted, "price_enterprise"):
        assert sum(named in each for each in run.findings) == 1


async def test_a_price_for_three_months_is_a_quarterly_one(deployment, stripe, work):
    catalog = catalog_data()
    catalog["plans"]["pro"]["prices"][0]["interval"] = "quarter"
    await deployment.apply(catalog)
    stripe.sells(price("price_pro_monthly", 4900, interval_count=3))
    async with work(**stripe.settings) as worker:
        assert (await worker.sweep("reconcile")).findings == []

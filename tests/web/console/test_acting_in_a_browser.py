import re

import pytest
from playwright.async_api import expect

from tests.support.browser import watched_page
from tests.support.console import links
from tests.support.operator import Operator

REPEATED = "had been sent before, so nothing was done again"


@pytest.fixture
def at(api, page):
    return lambda path: Operator.signed_in(page, api, path)


@pytest.fixture
async def tenant(api):
    return await api.new_tenant()


@pytest.fixture
async def sale(api, tenant):
    customer = (await api.CreateCustomer(tenant_id=tenant, customer={"name": "Shop"})).customer
    for product in (
        {"name": "Report", "price_minor": 700, "currency": "JPY"},
        {"name": "Hosting", "price_minor": 4950, "currency": "USD"},
    ):
        made = (await api.CreateProduct(tenant_id=tenant, product=product)).product
    terms = {"customer_id": customer.id, "product_id": made.id, "quantity": 1}
    return (await api.CreateRecurringSale(tenant_id=tenant, recurring_sale=terms)).recurring_sale


async def prices(api, tenant):
    sales = (await api.ListRecurringSales(tenant_id=tenant)).recurring_sales
    return [(each.unit_price_minor, each.currency) for each in sales]


async def test_a_grant_is_given_once_after_back_and_reload_and_again_from_a_new_form(
    api, at, page, tenant
):
    typed = {"Quantity": "50", "Reason": "Outage"}
    operator = await at(f"/grant?tenant={tenant}")
    await operator.send("Give the grant", typed)

    await page.go_back()
    await expect(page.get_by_label("Quantity")).to_have_value("50")
    await operator.send("Give the grant")
    await operator.sees(REPEATED)
    await page.go_back()
    await page.reload()
    await operator.send("Give the grant", typed)
    assert len(await api.events(tenant, "grant.created")) == 1

    await operator.click("Grant units", check=False)
    await operator.send("Give the grant", typed)
    assert len(await api.events(tenant, "grant.created")) == 2


async def test_a_form_changed_after_back_warns_and_then_acts_once(api, at, page, tenant):
    operator = await at(f"/grant?tenant={tenant}")
    await operator.send("Give the grant", {"Quantity": "50", "Reason": "Outage"})
    await page.go_back()
    page.expect_error("status of 422")

    async with page.expect_request(lambda request: request.method == "POST") as first:
        await operator.send("Give the grant", {"Quantity": "5"})
    await operator.sees("with other values, and that still stands")
    token = await page.locator("[name=form_token]").input_value()
    await page.reload()
    await expect(page.locator("[name=form_token]")).to_have_value(token)
    assert token not in (await first.value).post_data
    await operator.send("Give the grant")

    assert [each.quantity for each in (await api.ListGrants(tenant_id=tenant)).grants] == [50, 5]


async def test_a_correction_sent_again_leaves_newer_usage(api, at, page, tenant):
    operator = await at(f"/correction?tenant={tenant}")
    await page.get_by_label("Dimension").select_option("api_calls")
    await operator.send("Set the count", {"Right count": "7", "Reason": "Counted twice"})
    await api.consume(tenant, api_calls=30)

    await page.go_back()
    await expect(page.get_by_label("Right count")).to_have_value("")
    await operator.send("Set the count", {"Right count": "7"})

    await operator.sees(REPEATED)
    assert await api.used(tenant, "api_calls") == 37


async def test_an_override_sent_again_does_not_undo_a_later_one(api, at, page, tenant):
    operator = await at(f"/override?tenant={tenant}")
    typed = {"Dimension or feature": "api_calls", "Value": "7", "Reason": "Pilot"}
    await operator.send("Set the override", typed)
    later = await Operator.signed_in(
        await page.context.new_page(), api, "/override?tenant=" + tenant
    )
    await later.send("Set the override", typed | {"Value": "9"})

    await page.go_back()
    await operator.send("Set the override", typed)

    assert await api.remaining(tenant, "api_calls") == 9


async def test_a_new_sale_is_made_once(api, at, page, tenant, sale):
    operator = await at(f"/sale/edit?tenant={tenant}")
    await page.get_by_label("Search customers").fill("sho")
    await expect(page.locator("#customer_id")).to_have_value(sale.customer_id)
    await page.locator("#product_id").select_option(sale.product_id)
    await operator.send("Save", {"Unit price": "10"})

    await page.go_back()
    await page.locator("#customer_id").select_option(sale.customer_id)
    await operator.send("Save")

    await operator.sees(REPEATED)
    assert await prices(api, tenant) == [(4950, "USD"), (1000, "USD")]


async def test_an_edit_sent_again_does_not_undo_a_later_one(api, at, page, tenant, sale):
    operator = await at(f"/sale/edit?tenant={tenant}&id={sale.id}")
    await operator.send("Save", {"Quantity": "2"})
    await api.UpdateRecurringSale(
        tenant_id=tenant,
        recurring_sale={"id": sale.id, "quantity": 9},
        update_mask={"paths": ["quantity"]},
    )

    await page.go_back()
    await operator.send("Save")

    await operator.sees(REPEATED, "$445.50")


async def test_an_order_is_reprocessed_once(companies, console, at, page):
    path = links(await console.get("/console/orders?tenant=fernhill&status=open"), "order")[0]
    operator = await at(path.removeprefix("/console"))
    await operator.send("Reprocess from its sales")

    await page.go_back()
    await operator.send("Reprocess from its sales")

    await operator.sees(REPEATED)


async def test_a_replay_is_made_once_and_is_never_said_to_be_queued(
    api, companies, console, at, page, owner
):
    path = links(await console.get("/console/deliveries?status=failed"), "delivery")[0]
    operator = await at(path.removeprefix("/console"))
    await operator.send("Replay")
    await operator.sees("The replay was recorded.")
    await page.reload()
    await expect(page.get_by_role("status")).to_have_count(0)

    await page.go_back()
    await operator.send("Replay")

    replays = "SELECT count(*) FROM quotum.billing_events WHERE type = 'delivery.replayed'"
    assert await owner.fetchval(replays) == 1


async def test_a_grant_is_revoked_and_an_override_ended_with_a_reason(api, at, page, tenant):
    await api.CreateGrant(tenant_id=tenant, dimension="api_calls", quantity=50, reason="Slip")
    operator = await at(f"/override?tenant={tenant}")
    typed = {"Dimension or feature": "api_calls", "Value": "7", "Reason": "Slip"}
    await operator.send("Set the override", typed)
    page.expect_error("status of 422")

    for link, button, event, left, after in (
        ("Revoke", "Revoke the grant", "grant.revoked", 7, "Revoked"),
        ("End", "End the override", "override.deleted", 100, "no longer in force"),
    ):
        async with page.expect_navigation():
            await page.get_by_role("link").filter(has_text=re.compile(f"^{link}$")).first.click()
        address = page.url
        await operator.send(button, check=True)
        await operator.sees("This is required.")
        await operator.send(button, {"Reason": "Wrong tenant"})

        assert await api.remaining(tenant, "api_calls") == left
        assert [each.reason for each in await api.events(tenant, event)] == ["Wrong tenant"]
        await page.goto(address)
        await operator.sees(after)
        await operator.click("Usage", check=False)


async def test_a_sale_is_deleted(api, at, page, tenant, sale):
    operator = await at(f"/sale?tenant={tenant}&id={sale.id}")
    await operator.click("Delete")
    await operator.send("Delete the sale")

    await operator.sees("The sale was deleted.")
    assert await prices(api, tenant) == []
    await page.go_back()
    await operator.sees("This sale has been deleted.")


async def test_a_misspelled_feature_is_refused_until_it_is_said_to_be_new(api, at, page, tenant):
    operator = await at(f"/override?tenant={tenant}")
    await page.get_by_label("Kind").select_option("feature")
    page.expect_error("status of 422")

    typed = {"Dimension or feature": "SSO", "Value": "true", "Reason": "Pilot"}
    await operator.send("Set the override", typed, check=True)

    await expect(page.locator("#name-error")).to_contain_text(re.compile("Did you mean .sso."))
    assert not await api.events(tenant, "override.set")
    await page.get_by_label("The name is right").check()
    await operator.send("Set the override")
    assert (await api.GetEntitlements(tenant_id=tenant)).features["SSO"] is True


async def test_a_form_outlasts_its_sign_in(api, at, page, tenant, owner):
    operator = await at(f"/grant?tenant={tenant}")
    await owner.execute("UPDATE quotum.sign_ins SET ends_at = now()")
    page.expect_error("status of (403|422)")
    reason = 'An "outage" <b>\r\nof two days'

    await operator.send("Give the grant", {"Quantity": "50", "Reason": reason}, check=True)
    await operator.sees("the form was not sent")
    await operator.send("Sign in", {"API key": "mistyped"})
    await operator.send("Sign in", {"API key": api.key}, check=True)
    assert not await api.events(tenant, "grant.created")
    await operator.send("Send it now")

    assert [each.reason for each in await api.events(tenant, "grant.created")] == [reason]


async def test_a_search_that_finds_nobody_drops_the_customer(at, page, tenant, sale):
    operator = await at(f"/sale/edit?tenant={tenant}&id={sale.id}")
    page.expect_error("status of 422")

    await page.get_by_label("Search customers").fill("nobody")
    await expect(page.locator("#customer_id-hint")).to_have_text("0 found.")
    await operator.send("Save")

    await operator.sees("Choose a customer.")


async def test_another_product_does_not_show_the_old_ones_price(api, at, page, tenant, sale):
    operator = await at(f"/sale/edit?tenant={tenant}&id={sale.id}")

    for query, price in (("report", ""), ("hosting", "49.50"), ("report", "")):
        await page.get_by_label("Search products").fill(query)
        await expect(page.locator("#product_id option:checked")).to_contain_text(query.title())
        await expect(page.get_by_label("Unit price")).to_have_value(price)
    await operator.send("Save")

    assert await prices(api, tenant) == [(700, "JPY")]


async def test_without_javascript_the_picker_and_the_price_are_as_shown(api, browser, tenant, sale):
    hosting = {"name": "More hosting", "price_minor": 9900, "currency": "USD"}
    other = (await api.CreateProduct(tenant_id=tenant, product=hosting)).product
    async with watched_page(browser, java_script_enabled=False) as page:
        operator = await Operator.signed_in(page, api, f"/sale/edit?tenant={tenant}&id={sale.id}")
        page.expect_error("status of 422")
        await operator.send("Search", {"Search products": "nothing"})
        await expect(page.locator("#product_id")).to_have_value("")
        await operator.send("Search", {"Search products": "more"})
        await page.locator("#product_id").select_option(other.id)

        await operator.send("Save")
        await operator.sees("More hosting costs $99.00")
        await operator.send("Save")

        await operator.sees("More hosting for Shop", "1 \N{MULTIPLICATION SIGN} $49.50")


async def test_a_parked_event_is_dismissed_with_a_reason(api, companies, at, page, owner):
    (event,) = (await api.ListParkedEvents()).events
    await page.set_viewport_size({"width": 360, "height": 740})
    operator = await at("/parked")
    await operator.sees(event.gateway_customer_id)
    await operator.click(f"Dismiss {event.id}")
    await operator.send("Dismiss the event", {"Reason": "Not ours"})

    await operator.sees("The event was dismissed.", "Nothing is parked.")
    reason = "SELECT reason FROM quotum.billing_events WHERE type = 'gateway_event.dismissed'"
    assert await owner.fetchval(reason) == "Not ours"
    await page.go_back()
    await operator.sees("no longer parked")

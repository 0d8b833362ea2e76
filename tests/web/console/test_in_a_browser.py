import pytest
from playwright.async_api import expect

from tests.support.browser import assert_accessible
from tests.support.operator import Operator


@pytest.fixture
def open_at(api, companies, page):
    async def sign_in(path):
        operator = Operator(page)
        page.on("dialog", lambda dialog: dialog.accept())
        await page.goto(f"{api.replica.http_url}/console{path}")
        await assert_accessible(page)
        await operator.send("Sign in", {"API key": api.key}, check=True)
        return operator

    return sign_in


async def test_finding_a_tenant_and_adjusting_its_limits(open_at, page):
    operator = await open_at("")
    await operator.sees("10,680 of 12,500", "Saltwick Freight", "Trial warning")
    await operator.send("Search", {"Find a tenant": "analy"}, check=True)
    await operator.click("Fernhill Analytics")
    await operator.sees("Near the limit", "Goodwill after an outage", "Agreed at renewal")

    await operator.click("Grant units", check=False)
    page.expect_error("status of 422")
    await operator.send("Give the grant", {"Quantity": "lots", "Reason": "Launch"}, check=True)
    await expect(page.get_by_label("Quantity")).to_be_focused()
    await page.get_by_label("Expires").press_sequentially("1231")
    await page.get_by_role("button", name="Give the grant").click()
    await expect(page.get_by_label("Expires")).to_be_focused()  # Half a date is not "no end".
    await operator.send("Give the grant", {"Quantity": "7500", "Expires (UTC)": "2030-01-02T03:04"})
    await operator.sees("The grant was given.", "of 20,000", "Launch, until 2 Jan 2030, 03:04")
    await operator.click("Override")
    typed = {"Dimension or feature": "projects", "Value": "77", "Reason": "Pilot"}
    await operator.send("Set the override", typed)
    await operator.click("Correct usage")
    await operator.send("Set the count", {"Right count": "9000", "Reason": "Counted twice"})
    await operator.sees("9,000 of 20,000", "14 of 77")

    await operator.click("Subscriptions")
    await operator.sees("pro, version", "Active")
    await operator.click("Timeline")
    await operator.sees("quota.usage_set", "Counted twice", "by ")
    await operator.send("Sign out")
    await operator.sees("API key")


async def test_repairing_work_on_a_phone_in_the_dark(open_at, page):
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.emulate_media(color_scheme="dark")
    operator = await open_at("/deliveries?status=failed")
    await operator.click("payment.failed")
    await operator.sees("503")
    await operator.send("Replay")
    await operator.sees("Pending")

    await operator.click("Parked events")
    await operator.sees("Unknown tenant")
    await operator.click("Cost batches")
    await operator.click("gpu_seconds")
    page.expect_error("status of 422")
    await operator.send("Retry", {"Reason": "Invoiced by hand"})
    await operator.sees("has no Stripe customer id")
    await operator.send("Void")
    await operator.sees("Voided")
    await operator.click("Catalog")
    await operator.sees("$29.00", "Superseded")


async def test_selling_and_getting_paid(open_at, page):
    operator = await open_at("/sales?tenant=fernhill")
    await operator.click("New sale")
    for kind, query, name in (("customer", "wren", "Wrenfield"), ("product", "relatorio", "Relat")):
        await page.get_by_label(f"Search {kind}s").fill(query)
        await expect(page.locator(f"#{kind}_id option:checked")).to_contain_text(name)
    typed = {"Quantity": "3", "Unit price": "1000.5", "Discount (%)": "10"}
    await operator.send("Save", typed, check=True)
    await operator.sees("2.701,35", "R$", "10%")
    await operator.click("Edit", check=False)
    await operator.send("Save", {"Discount (%)": "20"})
    await operator.sees("2.401,20")

    await operator.click("Orders", check=False)
    await operator.send("Filter", {"Text": "wren"}, check=True)
    await page.reload()
    await expect(page.locator("tbody tr")).to_have_count(1)
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Export CSV").click()
    assert '"2701.35"' in (await (await download.value).path()).read_text()
    await operator.click("Wrenfield Garden Supply")
    await operator.send("Reprocess from its sales")
    await operator.send("Mark as paid")
    await operator.sees("Paid", "2.401,20")

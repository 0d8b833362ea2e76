import pytest
from playwright.async_api import expect

from quotum.accounts.tenants.model import Tenant
from quotum.accounts.tenants.store import create_tenant
from quotum.base.caller import Caller
from quotum.web import widgets
from quotum.web.widgets.demo_tenants import SEEDING_ACTOR
from tests.support.browser import assert_accessible
from tests.support.pricing import price_list
from tests.support.stripe_events import http_client


@pytest.fixture
async def url(api):
    async with api.replica.backend.database.writing(Caller(SEEDING_ACTOR)) as tx:
        await create_tenant(tx, Tenant("demo", name="Demo"))
    return f"{api.replica.http_url}/widgets/demo"


async def test_the_page_shows_the_tenants_of_quotum_dev_and_no_others(api, page, url):
    await api.new_tenant(id="demo-of-my-own")

    await page.goto(url)
    await page.get_by_text("100 left").wait_for()
    assert await page.locator("#tenant option").all_inner_texts() == ["Demo"]
    await page.locator("#language").select_option("pt-BR")
    await page.locator("#theme").select_option("dark")
    await assert_accessible(page)
    await page.get_by_role("button", name="api_calls").click()
    await page.get_by_role("dialog").get_by_role("button", name="Escolher Pro").click()

    assert "opens checkout: pro" in await page.locator("output").inner_text()
    assert await api.used("demo", "api_calls") == 0
    async with http_client(api.replica.http_url) as http:
        for path in ("token", "denial", "labels"):
            refused = await http.get(f"{url}/{path}?tenant_id=demo-of-my-own&dimension=seats")
            assert (refused.status_code, refused.json()["reason"]) == (403, "NOT_A_DEMO_TENANT")


async def test_it_shows_credits_by_member_and_the_ways_out(api, deployment, page, url):
    await deployment.apply(price_list())
    await api.subscribe("demo", "team", quantity=1)
    await api.consume("demo", by={"member": "ana"}, images=5)
    await api.consume("demo", by={"member": "bo"}, images=1)
    await api.SetBudget(tenant_id="demo", dimension="member_credits", entity="bo", limit=10)
    dialog = page.get_by_role("dialog")

    await page.goto(url)
    await expect(page.locator(".legend bdi")).to_have_text(["Images"])
    await page.locator("#group-by").select_option("entity.member")
    await expect(page.locator(".legend bdi")).to_have_text(["ana", "bo"])
    await page.locator("#entity").select_option("member=ana")
    await page.get_by_role("button", name="credits", exact=True).click()
    await dialog.get_by_role("button", name="Buy 500 credits").click()
    await expect(page.locator("output")).to_contain_text("opens checkout: credits_500")

    await page.locator("#entity").select_option("member=bo")
    await expect(page.locator(".legend bdi")).to_have_text(["bo"])
    await page.get_by_role("button", name="member_credits").click()
    await expect(dialog).to_contain_text("admin")


@pytest.mark.parametrize("failing", ["**/v1/usage?*", "**/demo/tenants*"])
async def test_the_message_of_an_outage_ends_with_it(page, url, failing):
    page.expect_error("status of 503")
    await page.route(failing, lambda route: route.fulfill(status=503, json={"message": "Away."}))
    await page.goto(url)
    await expect(page.locator("output")).to_have_text("Away.")

    await page.unroute(failing)
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    await page.get_by_text("100 left").wait_for()
    assert await page.locator("output").text_content() == ""


@pytest.mark.parametrize("environment", ["production", "staging", "test"])
def test_it_exists_only_in_development(deployment, environment):
    routes = widgets.routes(deployment.settings(environment=environment))

    assert [route.path for route in routes] == [
        f"/widgets/v1/{name}" for name in ("{name}.js", "usage", "history")
    ]

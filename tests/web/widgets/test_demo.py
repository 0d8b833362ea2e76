import pytest

from quotum.accounts.tenants.model import Tenant
from quotum.accounts.tenants.store import create_tenant
from quotum.base.caller import Caller
from quotum.web import widgets
from quotum.web.widgets.demo_tenants import SEEDING_ACTOR
from tests.support.browser import assert_accessible
from tests.support.stripe_events import http_client


async def test_the_page_shows_the_tenants_of_quotum_dev_and_no_others(api, page):
    async with api.replica.backend.database.writing(Caller(SEEDING_ACTOR)) as tx:
        await create_tenant(tx, Tenant("demo", name="Demo"))
    await api.new_tenant(id="demo-of-my-own")
    url = f"{api.replica.http_url}/widgets/demo"

    await page.goto(url)
    await page.get_by_text("100 left").wait_for()
    assert await page.locator("#tenant option").all_inner_texts() == ["Demo"]
    await page.locator("#language").select_option("pt-BR")
    await page.locator("#theme").select_option("dark")
    await assert_accessible(page)
    await page.get_by_role("button", name="api_calls").click()
    await page.get_by_role("dialog").get_by_role("link", name="Escolher Pro").click()

    assert "/billing/plans/pro" in await page.locator("output").inner_text()
    assert await api.used("demo", "api_calls") == 0
    async with http_client(api.replica.http_url) as http:
        for path in ("token", "denial"):
            refused = await http.get(f"{url}/{path}?tenant_id=demo-of-my-own&dimension=seats")
            assert (refused.status_code, refused.json()["reason"]) == (403, "NOT_A_DEMO_TENANT")


@pytest.mark.parametrize("environment", ["production", "staging", "test"])
def test_it_exists_only_in_development(deployment, environment):
    routes = widgets.routes(deployment.settings(environment=environment))

    assert [route.path for route in routes] == [
        f"/widgets/v1/{name}" for name in ("{name}.js", "usage", "history")
    ]

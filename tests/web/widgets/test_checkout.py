"""The way from a widget's button to Stripe, by the examples of docs/guides/widgets.md."""

import pytest

from quotum_client import AsyncClient
from tests.billing.checkout.test_checkout import shop, stripe  # noqa: F401
from tests.support.examples import example
from tests.web.widgets.host import Host, text_of


@pytest.fixture
def settings(origin):
    return {"widget_origins": origin}


async def configure(host, tenant, checkout):
    await host.page.evaluate(
        f"""(tenant) => {{
            quotum.configure({{ tenant, getToken: () => mint(tenant), checkout: {checkout} }});
            return quotum.refresh();
        }}""",
        tenant,
    )


async def test_a_pack_and_a_plan_are_bought_through_the_backend(shop, page, origin):  # noqa: F811
    api, backend = shop.api, {}
    exec(example("docs/guides/widgets.md", "async def open_checkout"), backend)

    async def answer(route):
        async with AsyncClient(api.replica.grpc_address, api_key=api.key) as quotum:
            made = await backend["open_checkout"](quotum, "acme", route.request.post_data_json)
        # Stripe's page is not to be visited.
        await route.fulfill(json={"url": f"{origin}/paying/{shop.pages.at(made['url'])['id']}"})

    async def lines_after(choose):
        host = await Host.open(page, api, origin)
        await configure(host, "acme", example("docs/guides/widgets.md", "async function checkout"))
        await choose(host)
        await page.wait_for_url("**/paying/*")
        return shop.pages.parameters[page.url.rpartition("/")[2]]["line_items"]

    async def a_pack(host):
        dialog = page.locator("quotum-limit-dialog")
        await dialog.evaluate("dialog => dialog.setAttribute('currency', 'brl')")
        assert "R$50, paid once" in await host.try_to_use("acme", credits=6)
        await page.get_by_role("button", name="Buy 500 credits").click()

    async def a_plan(_):
        await page.get_by_role("button", name="Choose team").click()

    await page.route("**/checkout", answer)

    assert (await lines_after(a_pack))[0]["price"] == "price_credits_brl"
    assert (await lines_after(a_plan))[0]["price"] == "price_team"


async def test_a_checkout_is_opened_once_and_its_failure_is_told(api, host):
    page, tenant = host.page, await api.new_tenant()
    await page.evaluate("window.calls = []")
    await configure(host, tenant, "(action) => new Promise((end) => calls.push([action, end]))")
    await host.try_to_use(tenant, projects=4)
    choose = host.dialog.get_by_role("button", name="Choose Pro")

    for _ in range(2):
        await choose.dispatch_event("click")
    told = {"kind": "upgrade", "plan": "pro", "interval": "month", "currency": "BRL"}
    assert await page.evaluate("calls.map(([action]) => action)") == [
        told | {"dimension": "projects"}
    ]
    await page.evaluate("calls[0][1]('javascript:alert(1)')")

    assert await text_of(page.get_by_role("alert")) == "Checkout could not be opened. Try again."
    assert "must return the url" in await page.evaluate("failure")
    await choose.click()
    await page.evaluate("calls[1][1]()")
    assert await host.dialog.count() == 0

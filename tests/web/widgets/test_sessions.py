from datetime import UTC, datetime, timedelta

import pytest

from quotum.accounts.keys import widget_tokens as tokens
from tests.support.browser import assert_accessible, watched_page
from tests.web.widgets.host import Host, serving_host, text_of


async def assert_no_data(host):
    assert await host.meter("projects") == "Projects Usage is unavailable"
    assert await host.banner() == ""
    assert await text_of(host.page.locator("quotum-plan-table .content")) == "Plans are unavailable"
    assert await host.page.get_by_role("meter").count() == 0


async def test_an_expired_token_is_replaced_and_a_bad_one_shows_nothing(api, host, monkeypatch):
    page, tenant = host.page, await api.new_tenant()
    first = (await api.CreateWidgetToken(tenant_id=tenant)).token
    await host.show(tenant)
    await host.refresh()
    assert host.minted == 1

    page.expect_error("status of 401")
    monkeypatch.setattr(tokens, "_real_time", lambda: datetime.now(UTC) + timedelta(minutes=16))
    await api.consume(tenant, projects=3)
    await host.refresh()
    assert (host.minted, await host.meter("projects")) == (2, "Projects 3 of 3 Limit reached")

    page.expect_error("status of 403")
    await host.show(tenant, token_of=await api.new_tenant())
    await assert_no_data(host)
    await assert_accessible(page)

    keep = "([tenant, t]) => (quotum.configure({ tenant, getToken: () => t }), quotum.refresh())"
    wrong = {first: "has expired", api.key: "never an API key", "<h1>Sign in": "your route answers"}
    for token, cause in wrong.items():
        await page.evaluate(keep, [tenant, token])
        await assert_no_data(host)
        assert cause in await page.evaluate("failure")


async def test_a_meter_is_never_left_with_room_that_has_gone(api, host):
    page, tenant = host.page, await api.new_tenant()
    page.expect_error("No address")
    await page.evaluate(
        """(tenant) => {
            const upgradeUrl = () => { throw new Error("No address") };
            quotum.configure({ tenant, getToken: () => mint(tenant), upgradeUrl });
        }""",
        tenant,
    )
    await api.consume(tenant, projects=3)
    await host.refresh()
    assert await host.meter("projects") == "Projects 3 of 3 Limit reached"

    shown_on_return = await page.evaluate(
        """async () => {
            const main = document.querySelector("main"), reading = quotum.refresh();
            await new Promise((resolve) => setTimeout(resolve));
            main.remove();
            await reading;
            document.body.append(main);
            return main.querySelector("quotum-meter").shadowRoot.textContent;
        }"""
    )
    assert shown_on_return == "API callsLoading…"
    await host.refresh()


@pytest.fixture
async def timed_host(browser, api, origin):
    """In a tab of its own, since a false clock cannot be taken out again."""
    async with watched_page(browser) as page:
        await page.clock.install(time="2027-01-15T11:00:00Z")
        await page.clock.pause_at("2027-01-15T12:00:00Z")
        yield await Host.open(page, api, origin)


async def test_it_polls_forgets_on_failure_and_recovers_by_itself(api, timed_host):
    host, page, tenant = timed_host, timed_host.page, await api.new_tenant()
    await host.show(tenant)
    await api.consume(tenant, projects=1)
    await page.clock.fast_forward(60_000)
    await page.get_by_text("2 left").wait_for()

    page.expect_error("ERR_FAILED")
    await page.route("**/usage?*", lambda route: route.abort(), times=1)
    await host.refresh()
    await assert_no_data(host)
    await page.clock.fast_forward(5_000)
    await page.get_by_text("2 left").wait_for()

    await page.evaluate(
        """async (tenant) => {
            const token = await mint(tenant);
            quotum.configure({ tenant, getToken: () => (quotum.configure(null), token) });
            await quotum.refresh();
        }""",
        tenant,
    )
    await assert_no_data(host)


async def test_a_page_of_another_origin_gets_no_data(api, page):
    page.expect_error("blocked by CORS policy|ERR_FAILED")
    async with serving_host() as unlisted:
        host = await Host.open(page, api, unlisted)

    await host.show(await api.new_tenant())

    await assert_no_data(host)
    assert "QUOTUM_WIDGET_ORIGINS" in await page.evaluate("failure")

import pytest

from tests.support.asaas_events import TOKEN
from tests.support.browser import watching
from tests.support.stripe_events import SECRET
from tests.web.widgets.host import Host, serving_host


def pytest_collection_modifyitems(items):
    """Puts all of the suite's browser tests first, the console's too. Idle workers steal from the
    end of a queue, so those at its start stay with one worker and share one Chromium."""
    items.sort(key=lambda item: "browser" not in item.fixturenames)


@pytest.fixture(scope="session")
async def origin():
    async with serving_host() as url:
        yield url


@pytest.fixture
async def api(warm_api, origin):
    return await warm_api(
        widget_origins=f"{origin}, https://*.example.com, HTTPS://Shop.test:443/",
        stripe_webhook_secrets=SECRET,
        asaas_webhook_token=TOKEN,
    )


@pytest.fixture(scope="session")
async def tab(browser):
    async with await browser.new_context(locale="en-US", timezone_id="UTC") as context:
        yield await context.new_page()


@pytest.fixture
async def page(tab):
    """One tab serves all these tests, since opening it costs more than most of them."""
    async with watching(tab):
        yield tab
    await tab.goto("about:blank")
    await tab.unroute_all()
    await tab.emulate_media(color_scheme="light")
    await tab.set_viewport_size({"width": 1280, "height": 720})


@pytest.fixture
async def host(page, api, origin):
    return await Host.open(page, api, origin)

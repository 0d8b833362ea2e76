"""Follows the paywall's README, in a browser."""

import subprocess
import sys

import pytest
from playwright.async_api import expect

from tests.support.browser import assert_accessible, watched_page
from tests.support.examples import ROOT


@pytest.fixture
def url():
    command = [sys.executable, ROOT / "examples/paywall/demo.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            yield demo.stdout.readline().split()[1]
        finally:
            demo.terminate()
    assert demo.returncode == 0


async def test_a_person_signs_up_is_denied_pays_and_goes_on(browser, url):
    async def press(name, within=None):
        await (within or page).get_by_role("button", name=name, exact=True).click()

    async def status_of(name):
        async with page.expect_response(f"**/{name.lower()}?*") as answer:
            await press(name)
        return (await answer.value).status

    async with watched_page(browser) as page:
        for status in (403, 429, 402):
            page.expect_error(f"status of {status}")
        dialog, searches = page.get_by_role("dialog"), page.locator("[dimension=searches] .meter")
        await page.goto(url)
        await press("Sign up")
        assert [await status_of("Search") for _ in range(4)] == [200, 200, 200, 429]

        await press("Buy 10 searches", dialog)
        await press("Pay $2.00")
        assert await status_of("Search") == 200
        await expect(searches).to_contain_text("9 left")
        await assert_accessible(page)
        for choice in ({}, {"plan": "gold"}, {"pack": "gold"}, {"plan": "free"}):
            assert (await page.request.post(f"{url}/checkout", data=choice)).status == 400

        assert await status_of("Export") == 402
        await press("Choose Pro", dialog)
        await page.get_by_role("button", name="Pay $9.00").wait_for()
        assert (await page.request.get(f"{url}/export")).status == 402
        await press("Pay $9.00")
        assert await status_of("Export") == 200

        await press("Manage billing")
        await press("Cancel it now")
        assert await status_of("Export") == 402

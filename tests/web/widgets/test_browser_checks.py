import pytest
from starlette.responses import HTMLResponse

from tests.support.browser import assert_accessible, watching
from tests.support.http_server import serving_app


async def test_the_checks_catch_a_bad_page_under_a_strict_policy(tab):
    bad = HTMLResponse(
        "<!doctype html><html lang=en><title>Bad</title><main><h1>Bad</h1><input></main>"
        "<script>document.title = 'Ran'</script>",
        headers={"content-security-policy": "default-src 'none'"},
    )

    async def visit(url):
        async with watching(tab) as page:
            await page.goto(url)
            with pytest.raises(AssertionError, match="label: <input>"):
                await assert_accessible(page)

    async with serving_app(bad) as url:
        with pytest.raises(AssertionError, match=r"logged errors.*inline script"):
            await visit(url)

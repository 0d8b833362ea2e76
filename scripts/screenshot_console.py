"""Makes docs/images/console.png from the demo data of `quotum dev`.

Run it as `python -m scripts.screenshot_console`. Given a folder, it also saves every page there,
wide and narrow, light and dark.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.support.browser import running_browser, watched_page
from tests.support.processes import dev_stack

IMAGE = Path(__file__).parent.parent / "docs/images/console.png"
OF_A_TENANT = (
    "tenant members subscriptions purchases events grant override correction sales sale/edit orders"
)
OTHERS = "tenants near-limits past-due deliveries parked batches catalog sign-in"
# Each is the first row of a list.
DETAILS = {
    "member": "members?tenant=fernhill",
    "sale": "sales?tenant=fernhill",
    "order": "orders?tenant=fernhill",
    "delivery": "deliveries?status=failed",
    "batch": "batches?state=failed",
}


async def save_every_page(page, console, folder):
    urls = {"overview": console} | {name: f"{console}/{name}" for name in OTHERS.split()}
    urls |= {name: f"{console}/{name}?tenant=fernhill" for name in OF_A_TENANT.split()}
    urls["paused"] = f"{console}/tenant?tenant=quillon"
    for name, listing in DETAILS.items():
        await page.goto(f"{console}/{listing}")
        urls[name] = await page.locator("tbody a").first.evaluate("link => link.href")
    folder.mkdir(parents=True, exist_ok=True)
    for name, url in urls.items():
        await page.goto(url)
        for size, width, height in (("wide", 1280, 800), ("narrow", 375, 1100)):
            await page.set_viewport_size({"width": width, "height": height})
            for scheme in ("light", "dark"):
                await page.emulate_media(color_scheme=scheme)
                path = folder / f"{size}-{scheme}-{name.replace('/', '-')}.png"
                await page.screenshot(path=path, full_page=True)


async def main():
    with tempfile.TemporaryDirectory() as data_dir:
        async with (
            dev_stack(Path(data_dir) / "stack") as stack,
            running_browser() as browser,
            watched_page(browser, viewport={"width": 1280, "height": 1316}) as page,
        ):
            console = f"{stack.facts['http_url']}/console"
            await page.goto(f"{console}/tenant?tenant=fernhill&by=entity.member")
            await page.get_by_label("API key").fill(stack.facts["admin_key"])
            async with page.expect_navigation():
                await page.keyboard.press("Enter")
            await page.screenshot(path=IMAGE)
            for folder in sys.argv[1:]:
                await save_every_page(page, console, Path(folder))
            await stack.stop()


asyncio.run(main())

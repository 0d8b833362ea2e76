"""Makes the pictures in docs/images from the demo data of `quotum dev`.

Run it as `python -m scripts.take_screenshots`. Given a folder, it also saves the console's pages
there, wide and narrow, light and dark.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.support.browser import running_browser, watched_page
from tests.support.processes import dev_stack

IMAGES = Path(__file__).parent.parent / "docs/images"
MARGIN = 16
OF_A_TENANT = (
    "tenant members subscriptions purchases events grant override correction sales sale/edit orders"
)
OTHERS = "tenants near-limits past-due deliveries parked batches catalog events sign-in"
# Each is reached by the first such link on another page.
DETAILS = {
    "member": ("members?tenant=fernhill", "tbody a"),
    "sale": ("sales?tenant=fernhill", "tbody a"),
    "order": ("orders?tenant=fernhill", "tbody a"),
    "delivery": ("deliveries?status=failed", "tbody a"),
    "batch": ("batches?state=failed", "tbody a"),
    "revoke": ("tenant?tenant=fernhill", "[href*='grant/revoke']"),
    "end": ("tenant?tenant=fernhill", "[href*='override/end']"),
    "dismiss": ("parked", "[href*='parked/dismiss']"),
}


async def save_every_page(page, console, folder):
    urls = {"overview": console} | {name: f"{console}/{name}" for name in OTHERS.split()}
    urls |= {f"its-{name}": f"{console}/{name}?tenant=fernhill" for name in OF_A_TENANT.split()}
    urls["paused"] = f"{console}/tenant?tenant=quillon"
    for name, (listing, link) in DETAILS.items():
        await page.goto(f"{console}/{listing}")
        urls[name] = await page.locator(link).first.evaluate("link => link.href")
    urls["delete"] = urls["sale"].replace("/sale?", "/sale/delete?")
    folder.mkdir(parents=True, exist_ok=True)
    for name, url in urls.items():
        await page.goto(url)
        for size, width, height in (("wide", 1280, 800), ("narrow", 375, 1100)):
            await page.set_viewport_size({"width": width, "height": height})
            for scheme in ("light", "dark"):
                await page.emulate_media(color_scheme=scheme)
                path = folder / f"{size}-{scheme}-{name.replace('/', '-')}.png"
                await page.screenshot(path=path, full_page=True)


async def save_widgets(browser, url):
    window = {"viewport": {"width": 860, "height": 1200}, "device_scale_factor": 1.5}
    async with watched_page(browser, timezone_id="UTC", **window) as page:
        await page.goto(f"{url}/widgets/demo?tenant=fernhill")
        await page.get_by_label("Stacked by").select_option("entity.member")
        await page.locator("#chart").get_by_text("ana").first.wait_for()
        first, last = [await page.locator(each).bounding_box() for each in ("main", "#chart")]
        clip = {"x": 0, "y": first["y"] - MARGIN, "width": window["viewport"]["width"]}
        clip["height"] = last["y"] + last["height"] + MARGIN - clip["y"]
        await page.screenshot(path=IMAGES / "widgets.png", clip=clip)


async def main():
    with tempfile.TemporaryDirectory() as data_dir:
        async with (
            dev_stack(Path(data_dir) / "stack") as stack,
            running_browser() as browser,
            watched_page(browser, viewport={"width": 1280, "height": 1334}) as page,
        ):
            console = f"{stack.facts['http_url']}/console"
            await page.goto(f"{console}/tenant?tenant=fernhill&by=entity.member")
            await page.get_by_label("API key").fill(stack.facts["admin_key"])
            async with page.expect_navigation():
                await page.keyboard.press("Enter")
            await page.screenshot(path=IMAGES / "console.png")
            await save_widgets(browser, stack.facts["http_url"])
            for folder in sys.argv[1:]:
                await save_every_page(page, console, Path(folder))
            await stack.stop()


asyncio.run(main())

"""Draws docs/images/widgets.png from a real server. Run `python -m scripts.screenshot_widgets`."""

import asyncio
import tempfile
from pathlib import Path

from quotum.base.settings import Settings
from quotum.dev import binaries
from quotum.dev.postgres import running_postgres
from tests.support.browser import running_browser, watched_page
from tests.support.deployment import Deployment
from tests.web.widgets.host import Host, serving_host

IMAGE = Path(__file__).parent.parent / "docs/images/widgets.png"
SCENE = """
<div style="display: grid; gap: 16px; padding: 20px; background: #f6f7fa">
  <quotum-banner dimensions="api_calls"></quotum-banner>
  <div style="display: grid; grid-template-columns: 1fr 1fr; gap: 28px 44px; padding: 24px;
      border: 1px solid #e1e5ec; border-radius: 10px; background: white">
    <quotum-meter dimension="api_calls"></quotum-meter>
    <quotum-meter dimension="tokens"></quotum-meter>
    <quotum-meter dimension="projects"></quotum-meter>
    <quotum-meter dimension="seats"></quotum-meter>
  </div>
</div>
"""


async def draw(deployment: Deployment) -> None:
    async with (
        serving_host(policy="") as origin,
        deployment.server(widget_origins=origin) as api,
        running_browser() as browser,
        watched_page(browser, timezone_id="UTC", device_scale_factor=1.5) as page,
    ):
        tenant = await api.new_tenant("pro")
        await api.consume(tenant, api_calls=860, tokens=1840, projects=7, seats=10)
        await page.set_viewport_size({"width": 760, "height": 600})
        host = await Host.open(page, api, origin, SCENE)
        await host.show(tenant)
        await page.locator("main > div").screenshot(path=IMAGE)


async def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_postgres(Path(folder), binaries.postgres_bin(Settings().postgres_bin)) as postgres,
    ):
        await draw(await Deployment.create(postgres))


if __name__ == "__main__":
    asyncio.run(main())

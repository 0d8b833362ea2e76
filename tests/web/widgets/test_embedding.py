"""The examples of docs/guides/widgets.md: from a script tag, and from the packed package."""

import asyncio
import json
import tarfile

import pytest

from quotum_client import AsyncClient
from tests.support.browser import WEB
from tests.support.examples import example
from tests.support.node import npm_ci, run
from tests.web.widgets.host import text_of

MAIN = """
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Usage } from "./usage.tsx";
import { app } from "./vue.js";

const root = createRoot(document.querySelector("#react"));
window.draw = (dimension) =>
  root.render(<StrictMode><Usage tenant="acme" dimension={dimension} /></StrictMode>);
draw("api_calls");
app.mount("#vue");
"""
MISUSE = """
import { configure } from "@quotum/widgets";
const opened: boolean | undefined = document.querySelector("quotum-limit-dialog")?.show({});
// @ts-expect-error
configure({ tenant: "acme" });
// @ts-expect-error
<quotum-meter />;
"""


def documented(api, containing):
    block = example("docs/guides/widgets.md", containing)
    return block.replace("https://quotum.example.com", api.replica.http_url)


@pytest.fixture
async def visit(api, page, origin):
    """Opens a page of an application whose backend makes tokens as documented."""
    await api.consume(await api.new_tenant(id="acme"), api_calls=85, projects=1)
    backend = {}
    exec(documented(api, "async def widget_token"), backend)
    async with AsyncClient(api.replica.grpc_address, api_key=api.key) as quotum:
        token = await backend["widget_token"](quotum, "acme")
    # FastAPI sends the string that a route returns as JSON.
    await page.route("**/widget-token", lambda route: route.fulfill(body=json.dumps(token)))

    async def open_page(markup):
        await page.context.grant_permissions(["local-network-access"])
        kind = "text/html; charset=utf-8"
        await page.route("**/app", lambda route: route.fulfill(body=markup, content_type=kind))
        await page.goto(f"{origin}/app")

    return open_page


async def test_one_script_tag_is_enough(api, page, visit):
    await visit(documented(api, "<script"))

    assert await page.get_by_role("meter").get_attribute("aria-valuetext") == "85 of 100"
    assert await page.get_by_role("link").get_attribute("href") == "/billing?plan="


def build(folder):
    npm_ci(WEB)
    run(WEB, "npm", "pack", "--pack-destination", folder)
    with tarfile.open(next(folder.glob("*.tgz"))) as packed:
        packed.extractall(folder / "node_modules/@quotum", filter="data")
    (folder / "node_modules/@quotum/package").rename(folder / "node_modules/@quotum/widgets")
    for name in ("react", "react-dom", "vue", "@types"):
        (folder / "node_modules" / name).symlink_to(WEB / "node_modules" / name)
    tools = WEB / "node_modules/.bin"
    run(folder, "node", "--input-type=module", "-e", "import '@quotum/widgets'")
    checks = ["--strict", "--noEmit", "--jsx", "react-jsx", "--module", "preserve"]
    run(folder, tools / "tsc", *checks, "usage.tsx", "misuse.tsx")
    bundling = ["--bundle", "--jsx=automatic", "--alias:vue=vue/dist/vue.esm-bundler.js"]
    run(folder, tools / "esbuild", "main.jsx", *bundling, "--outfile=bundle.js")


async def test_the_package_works_inside_react_and_vue(api, page, visit, tmp_path):
    (tmp_path / "usage.tsx").write_text(documented(api, "useEffect"))
    (tmp_path / "vue.js").write_text(documented(api, "createApp"))
    (tmp_path / "main.jsx").write_text(MAIN)
    (tmp_path / "misuse.tsx").write_text(MISUSE)
    await asyncio.to_thread(build, tmp_path)

    await visit("<div id=react></div><div id=vue></div>")
    await page.add_script_tag(path=tmp_path / "bundle.js")

    await page.locator("#react").get_by_text("15 left").wait_for()
    assert (
        await text_of(page.locator("#vue .meter")) == "Projects 1 of 3 2 left Seats 0 of 1 1 left"
    )
    await page.evaluate("draw('tokens')")
    await page.locator("#react").get_by_text("Not in your plan").wait_for()

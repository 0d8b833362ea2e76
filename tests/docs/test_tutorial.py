"""Follows docs/tutorial.md from top to bottom, as a reader would."""

import asyncio
import os
import re
import shlex
import socket
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from playwright.async_api import expect

from tests.support import stripe_events
from tests.support.examples import ROOT, assert_shows, blocks_of, paste, pretend_installed
from tests.support.fake_checkout import one_time_price
from tests.support.fake_stripe import fake_stripe
from tests.support.processes import QUOTUM, dev_stack

PAGE = "docs/tutorial.md"
LOADED = ". .quotum/dev.env\n"


class Reader:
    """Takes each block in turn, with free ports in place of the page's."""

    def __init__(self, folder, page):
        self.folder, self.page = folder, page
        self.blocks = blocks_of(PAGE)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.ports = {"8000": str(free.getsockname()[1])}
        self._text = self._unread = (ROOT / PAGE).read_text()

    def take(self):
        return self._with_ports(self.blocks.pop(0))

    def save(self):
        text = self.take()
        (self.folder / re.search(r"(?:#|<!--) (\w+\.\w+)", text)[1]).write_text(text)

    async def type(self, before=LOADED):
        await assert_shows(before + self.take(), self.take(), self.folder)

    async def open(self, member):
        address = f"http://127.0.0.1:8000/?member={member}"
        assert f"<{address}>" in self._text
        await self.page.goto(self._with_ports(address))

    async def draw(self):
        async with self.page.expect_response("**/draw?*") as answer:
            await self.page.get_by_role("button", name="Draw an image").click()
        return (await answer.value).status

    async def sees(self, words, within="quotum-meter"):
        """The page must say so too, after what was last seen."""
        self._unread = self._unread[self._unread.index(f"`{words}`") :]
        await expect(self.page.locator(within).get_by_text(words, exact=True).first).to_be_visible()

    @asynccontextmanager
    async def serving(self, script):
        app = await asyncio.create_subprocess_exec(
            *("bash", "-ec", LOADED + script.replace("uvicorn", "exec uvicorn")),
            cwd=self.folder,
            env={"PATH": f"{QUOTUM.parent}{os.pathsep}{os.environ['PATH']}"},
            stderr=asyncio.subprocess.PIPE,
        )
        try:
            await app.stderr.readuntil(b"Uvicorn running")
            yield
        finally:
            if app.returncode is None:
                app.kill()
            print((await app.communicate())[1].decode())

    def _with_ports(self, text):
        return re.sub(r"\b80[08]0\b", lambda port: self.ports[port[0]], text)


async def test_the_tutorial_gives_what_it_says(tmp_path, page):
    reader = Reader(tmp_path, page)
    assert "pip install" in reader.take()
    pretend_installed(tmp_path)
    reader.save()
    variable, *command, catalog = shlex.split(reader.take())
    assert command == ["quotum", "dev", "--catalog"]

    # Stripe's key and secret are given from the start, which spares the last step's restart.
    env = dict([variable.split("=")], QUOTUM_STRIPE_WEBHOOK_SECRETS=stripe_events.SECRET)
    async with (
        fake_stripe() as stripe,
        dev_stack(
            tmp_path / ".quotum",
            *("--catalog", tmp_path / catalog),
            env=env | stripe.env,
        ) as stack,
    ):
        reader.ports["8080"] = stack.facts["http_url"].rpartition(":")[2]
        assert reader.take() in stack.stdout
        await reader.type(before="")
        await reader.type()
        reader.save()
        reader.save()
        start_app = reader.take()
        async with reader.serving(start_app):
            await use_up_the_credits(reader)
            await buy_a_pack(reader)
        add_checkout(reader)
        async with reader.serving(start_app):
            await pay_at_stripe(reader, stripe, stack)
        await page.close()
        await stack.stop()

    assert reader.blocks == []


async def use_up_the_credits(reader):
    reader.page.expect_error("status of 429")
    await reader.open("ana")
    await reader.sees("40 of 100")
    await reader.sees("40 of 60")
    await reader.draw()
    await expect(reader.page.locator("output")).to_have_text("✿")
    await reader.sees("60 of 60")
    await reader.draw()
    await reader.sees("Limit reached", within="dialog")
    await expect(reader.page.locator("dialog")).to_contain_text("You can try again")
    await reader.open("bo")
    await reader.sees("0 of 60")
    assert [await reader.draw(), await reader.draw()] == [200, 200]
    await reader.sees("100 of 100")
    await reader.draw()
    await reader.sees("500 credits", within="dialog")
    await expect(reader.page.get_by_role("button", name="Buy")).to_have_count(0)


async def buy_a_pack(reader):
    reader.save()
    await reader.type(before="")
    await reader.page.reload()
    await reader.sees("100 of 600")
    await reader.sees("Bought")
    await reader.draw()
    await reader.sees("120 of 600")
    await reader.type()
    await reader.open("ana")
    await reader.sees("120 of 600")
    assert await reader.draw() == 429
    await reader.type()


def add_checkout(reader):
    app, html = reader.folder / "app.py", reader.folder / "index.html"
    app.write_text(app.read_text() + reader.take())
    html.write_text(re.sub(r"getToken.*\n", lambda line: line[0] + reader.take(), html.read_text()))


async def pay_at_stripe(reader, stripe, stack):
    page = reader.page
    stripe.billing.now = datetime.now(UTC).replace(microsecond=0)
    stripe.sells(one_time_price("price_credits_500", 500))
    await paste(LOADED + reader.take(), reader.folder)

    async def stay_here(route):
        """Stripe's page is not to be visited."""
        made = await route.fetch()
        assert stripe.checkout.at(await made.text())
        await route.fulfill(body=f"{page.url}&paying")

    await page.route("**/checkout?*", stay_here)
    await reader.open("cy")
    await reader.draw()
    await page.get_by_role("button", name="Buy").click()
    await page.wait_for_url("**&paying")
    [session] = stripe.checkout.sessions.values()
    await stripe_events.send(stack.api, stripe.checkout.pay(session))
    await page.goto(stripe.checkout.parameters[session["id"]]["success_url"])
    await expect(page.locator("quotum-meter dd")).to_have_text("500 left")

"""Somebody at the console, in a browser."""

from tests.support.browser import assert_accessible


class Operator:
    """Checks each page that it reaches."""

    def __init__(self, page):
        self.page = page

    @classmethod
    async def signed_in(cls, page, api, path):
        operator = cls(page)
        page.on("dialog", lambda dialog: dialog.accept())
        await page.goto(f"{api.replica.http_url}/console{path}")
        if "/sign-in" in page.url:
            await operator.send("Sign in", {"API key": api.key})
        return operator

    async def click(self, name, role="link", check=True):
        async with self.page.expect_navigation():
            await self.page.get_by_role(role, name=name, exact=True).first.click()
        if check:
            await assert_accessible(self.page)
            assert await self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    async def send(self, button, typed=None, check=False):
        for label, text in (typed or {}).items():
            await self.page.get_by_label(label, exact=True).fill(text)
        await self.click(button, "button", check)

    async def sees(self, *texts):
        shown = await self.page.locator("main").inner_text()
        assert all(text in shown for text in texts), shown

"""An application's page, at an origin of its own, that holds widgets."""

from google.protobuf.json_format import MessageToDict
from starlette.responses import HTMLResponse

from tests.support.http_server import serving_app

STRICT = "default-src 'none'; script-src http://127.0.0.1:*; connect-src http://127.0.0.1:*"
DIMENSIONS = ("api_calls", "emails", "tokens", "projects", "seats")
EVERY_WIDGET = (
    "<quotum-banner></quotum-banner>"
    + "".join(f"<quotum-meter dimension={each}></quotum-meter>" for each in DIMENSIONS)
    + "<quotum-plan-table></quotum-plan-table><button>Run</button>"
    + "<quotum-limit-dialog></quotum-limit-dialog>"
)
_BLANK = """<!doctype html><html lang=en><meta charset=utf-8><meta name=color-scheme
    content="light dark"><title>Host</title><header><h1>Host</h1></header><main></main>"""
_LOAD = """async ([url, markup]) => {
    document.body.style.cssText = "margin: 0; font-family: system-ui, sans-serif";
    document.querySelector("main").innerHTML = markup;
    addEventListener("quotum-error", (event) => (window.failure = event.detail.message));
    window.quotum = await import(`${url}/widgets/v1/widgets.js`);
}"""
_SHOW = """([tenant, owner, options]) => {
    quotum.configure({
        tenant,
        getToken: () => mint(owner),
        upgradeUrl: ({ plan, interval }) => `/upgrade/${plan ?? ""}?${interval ?? ""}`,
        paymentUrl: "/pay",
        ...options,
    });
    return quotum.refresh();
}"""


def serving_host(policy=STRICT):
    return serving_app(HTMLResponse(_BLANK, headers={"content-security-policy": policy}))


async def text_of(locator):
    """What is on the screen, on one line."""
    return " ".join(" ".join(await locator.all_inner_texts()).split())


class Host:
    def __init__(self, page, api):
        self.page, self.api, self.minted = page, api, 0
        self.entities = {}
        self.dialog = page.get_by_role("dialog")

    @classmethod
    async def open(cls, page, api, origin, markup=EVERY_WIDGET):
        if not hasattr(page, "host"):
            await page.expose_function("mint", lambda tenant: page.host._mint(tenant))
        host = page.host = cls(page, api)
        await page.goto(origin)
        await page.evaluate(_LOAD, [api.replica.http_url, markup])
        return host

    async def show(self, tenant, token_of=None, **options):
        await self.page.evaluate(_SHOW, [tenant, token_of or tenant, options])

    async def refresh(self):
        await self.page.evaluate("quotum.refresh()")

    async def deny(self, denial):
        show = "denial => document.querySelector('quotum-limit-dialog').show(denial)"
        return await self.page.evaluate(show, denial)

    async def try_to_use(self, tenant, **fields):
        """Shows the denial. The dialog has read the usage by the time that this returns."""
        assert await self.deny(MessageToDict(await self.api.consume(tenant, **fields)))
        await self.refresh()
        return await text_of(self.dialog)

    async def table(self):
        return [await text_of(row) for row in await self.page.get_by_role("row").all()]

    async def meter(self, dimension):
        return await text_of(self.page.locator(f"[dimension={dimension}] .meter"))

    async def banner(self):
        return await text_of(self.page.locator(".notice"))

    async def _mint(self, tenant):
        self.minted += 1
        return (await self.api.CreateWidgetToken(tenant_id=tenant, entities=self.entities)).token

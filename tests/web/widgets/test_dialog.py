import httpx
from google.protobuf.json_format import MessageToDict
from playwright.async_api import expect

from quotum_client import AsyncClient
from quotum_client.asgi import QuotaMiddleware
from tests.support.browser import assert_accessible
from tests.support.deployment import catalog_data
from tests.support.examples import example
from tests.support.subscriptions import hold
from tests.web.widgets.host import text_of


async def problem(api, tenant, **items):
    async with AsyncClient(api.replica.grpc_address, api_key=api.key) as quotum:
        app = QuotaMiddleware(None, quotum, lambda scope: (tenant, items))
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return await client.post("http://app/reports")


async def test_a_problem_document_opens_it_for_the_keyboard(api, host):
    page, tenant = host.page, await api.new_tenant()
    await api.consume(tenant, api_calls=90)
    await host.show(tenant)
    denied = await problem(api, tenant, api_calls=25)
    await page.route("**/reports", lambda to: to.fulfill(status=429, body=denied.text))
    page.expect_error("status of 429")
    await page.get_by_role("button", name="Run").focus()

    await page.evaluate(f"async () => {{ {example('docs/guides/widgets.md', 'dialog.show')} }}")

    assert await text_of(host.dialog) == (
        "This would exceed your limit Needs 25, and 10 are left."
        " API calls 90 of 100 10 left Resets Feb 1 You can try again on Feb 1."
        " Has room for this Pro R$49 / month API calls 1,000 / month Close Choose Pro"
    )
    await assert_accessible(page)
    await page.keyboard.press("Escape")
    assert await host.dialog.count() == 0
    assert await page.evaluate("document.activeElement.textContent") == "Run"

    assert await host.deny(denied.json())
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await page.wait_for_url("**/upgrade/pro?month")


async def test_each_kind_of_denial_is_explained(api, host, deployment):
    async def told(tenant, how=None, **items):
        assert await host.deny(MessageToDict(await api.consume(tenant, **items), **how or {}))
        return await text_of(host.dialog)

    tenant, unpaid = await api.new_tenant(), (await hold(api, unpaid=True)).tenant
    allowed = await api.consume(tenant, projects=3)
    await host.show(tenant)
    others = [{"reason": each} for each in ("unavailable", "rate_limit_exceeded", 1, True)]
    for other in (MessageToDict(allowed), None, "<h1>502</h1>", 7, *others):
        assert await host.deny(other) is False
    assert await host.dialog.count() == 0

    for how in ({}, {"preserving_proto_field_name": True}, {"use_integers_for_enums": True}):
        assert await told(tenant, how, projects=1) == (
            "Limit reached Nothing more can be used for now. Projects 3 of 3"
            " Has room for this Pro R$49 / month Projects 20 Close Choose Pro"
        )
    assert "Your plan allows none" in await told(tenant, emails=1)
    assert "Your plan does not include Tokens." in await told(tenant, tokens=1)
    assert (await told(tenant, seats=999)).endswith("1 left Close See plans")
    await host.deny((await problem(api, tenant, seats=2**63 - 1)).text)
    assert "Needs 9,223,372,036,854,775,807," in await text_of(host.dialog)

    await host.show(unpaid)
    assert await host.dialog.count() == 0
    assert await told(unpaid, tokens=1) == (
        "Not in your plan Your plan does not include Tokens."
        " Pro starts once it is paid. Until then, you are on Free. Close Go to payment"
    )

    catalog = {**catalog_data(), "default_plan": None}
    in_pesos = {"amount_minor": 4_000_050, "currency": "COP", "interval": "month"}
    catalog["plans"]["pro"]["prices"].append(in_pesos)
    await deployment.apply(catalog)
    await host.show(tenant)
    await host.page.locator("quotum-limit-dialog").evaluate(
        "dialog => { dialog.lang = 'pt'; dialog.setAttribute('currency', 'COP') }"
    )
    planless = await told(tenant, seats=2)
    assert planless.startswith("Nenhum plano ativo Escolha um plano")
    assert "Pro COP 40.000,50 / mês" in planless


async def test_what_a_grant_has_left_is_told_after_a_downgrade(api, host):
    tenant = await api.new_tenant()
    await api.SetUsage(tenant_id=tenant, dimension="api_calls", used=500, reason="test")
    await api.grant(tenant, "api_calls", 50)
    await host.show(tenant)
    denial = (await problem(api, tenant, api_calls=60)).json()
    of_last_release = {name: value for name, value in denial.items() if name != "remaining"}

    for each in denial, of_last_release:
        await host.deny(each)
        await host.refresh()
        assert "Needs 60, and 50 are left." in await text_of(host.dialog)


async def test_an_open_dialog_follows_an_upgrade_and_a_reset(api, host):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=90, projects=3)
    await host.show(tenant)
    await host.deny((await problem(api, tenant, api_calls=25)).text)

    await api.grant(tenant, "api_calls", 5)
    await host.refresh()
    assert "Needs 25, and 15 are left. API calls 90 of 105" in await text_of(host.dialog)

    await api.set_clock("2027-02-01T00:00")
    await host.refresh()
    assert await text_of(host.dialog) == (
        "More is available now Close this and try again."
        " API calls 0 of 105 105 left Resets Mar 1 Close"
    )

    for items in {"projects": 1}, {"tokens": 1}:
        assert (await host.try_to_use(tenant, **items)).endswith("Choose Pro")
        pro = await hold(api, tenant=tenant)
        await host.refresh()
        assert (await text_of(host.dialog)).startswith("More is available now")
        await pro.CancelSubscription()


async def test_it_opens_at_its_title_on_a_low_screen(api, host):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=100)
    await host.page.set_viewport_size({"width": 640, "height": 320})
    await host.show(tenant)

    for _ in range(2):
        await host.try_to_use(tenant, api_calls=1)
        await expect(host.dialog.get_by_role("heading")).to_be_in_viewport(ratio=1, timeout=1000)
        await expect(host.dialog.get_by_role("link")).to_be_in_viewport(ratio=1, timeout=1000)
        assert await host.dialog.evaluate("dialog => (dialog.scrollTop = 999, dialog.scrollTop)")

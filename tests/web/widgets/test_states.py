from tests.support.browser import assert_accessible
from tests.support.deployment import catalog_data
from tests.support.subscriptions import hold
from tests.web.widgets.host import text_of


async def colour(host, dimension):
    fill = host.page.locator(f"[dimension={dimension}] [part=fill]")
    return await fill.evaluate("fill => getComputedStyle(fill).backgroundColor")


async def test_each_state_of_usage_is_told_in_words_and_colour(api, host):
    page, tenant = host.page, await api.new_tenant()
    assert await host.meter("api_calls") == "API calls Loading…"
    assert await page.get_by_role("meter").count() == 0

    await api.consume(tenant, api_calls=79)
    await host.show(tenant)
    assert await host.meter("api_calls") == "API calls 79 of 100 21 left Resets Feb 1"
    assert await host.meter("emails") == "Emails 0 of 0 Your plan allows none"
    assert await host.meter("tokens") == "Tokens Not in your plan"
    assert await host.banner() == ""

    await api.consume(tenant, api_calls=1, projects=2)
    await host.refresh()
    assert (
        await host.meter("api_calls") == "API calls 80 of 100 Near the limit 20 left Resets Feb 1"
    )
    assert await host.banner() == (
        "API calls: near the limit 80 of 100 used · 20 left · Resets Feb 1 See plans"
    )
    await page.get_by_role("button", name="Dismiss").press("Enter")
    await host.refresh()
    assert await host.banner() == ""

    await api.consume(tenant, seats=1)
    await api.SetUsage(tenant_id=tenant, dimension="emails", used=2, reason="test")
    await host.refresh()
    assert await host.meter("seats") == "Seats 1 of 1 Limit reached"
    assert await host.meter("emails") == "Emails 2 of 0 Over the limit 2 over"
    assert await host.banner() == "Emails: over the limit 2 of 0 used · 2 over See plans"
    assert len({await colour(host, each) for each in ("projects", "api_calls", "seats")}) == 3
    await assert_accessible(page)

    await page.emulate_media(color_scheme="dark")
    await page.set_viewport_size({"width": 320, "height": 640})
    await page.evaluate("document.documentElement.lang = 'pt-BR'")
    assert await host.meter("api_calls") == (
        "API calls 80 de 100 Perto do limite Restam 20 Renova em 1 de fev."
    )
    assert await host.meter("projects") == "Projects 2 de 3 Resta 1"
    assert "R$ 49 / mês" in await text_of(page.get_by_role("columnheader"))
    assert await page.evaluate("document.documentElement.scrollWidth") == 320
    await page.evaluate("document.body.style.background = '#121212'")
    await assert_accessible(page)

    await page.evaluate("document.body.style.setProperty('--quotum-danger', 'rgb(1, 2, 3)')")
    assert await colour(host, "seats") == "rgb(1, 2, 3)"


async def test_meters_follow_the_server_in_the_odd_cases(api, host, deployment):
    tenant = await api.new_tenant("enterprise")
    await api.consume(tenant, api_calls=2**63 - 1, seats=100)
    await deployment.apply({**catalog_data(), "policy": {"warn_at_percent": 50}})
    await host.show(tenant)
    assert await host.meter("api_calls") == (
        "API calls 9,223,372,036,854,775,807 used Unlimited Resets Feb 1"
    )
    assert await host.page.locator("[dimension=api_calls] .bar").count() == 0
    assert await host.meter("seats") == "Seats 100 of 200 Near the limit 100 left"

    granted = await api.new_tenant()
    await api.SetUsage(tenant_id=granted, dimension="api_calls", used=150, reason="test")
    await api.grant(granted, "api_calls", 10)
    await host.show(granted)
    assert "150 of 110 Near the limit 10 left" in await host.meter("api_calls")

    await deployment.apply({**catalog_data(), "default_plan": None})
    await host.refresh()
    assert await host.meter("seats") == "Seats No active plan"


async def test_the_banner_tells_of_a_trial_and_of_a_failed_payment(api, host):
    trial, paying = await hold(api, trial=True), await hold(api)
    await api.set_clock("2027-01-26T11:59:59")
    await host.show(trial.tenant)
    assert await host.banner() == ""

    await api.set_clock("2027-01-26T12:00:00")
    await host.refresh()
    assert await host.banner() == "Your Pro trial is ending It ends on Jan 29, 12:00 PM. Choose Pro"

    await paying.pay(succeeded=False)
    await host.show(paying.tenant)
    assert await host.banner() == (
        "Your payment failed Pay by Feb 2, 12:00 PM to keep Pro. Go to payment"
    )
    assert await host.page.locator(".notice a").get_attribute("href") == "/pay"

    await api.set_clock("2027-02-02T12:00:00")
    await host.refresh()
    assert await host.banner() == (
        "Your Pro plan ended because it was not paid You are now on Free. Choose Pro"
    )
    assert await host.page.locator(".notice a").get_attribute("href") == "/upgrade/pro?"

    await host.show(trial.tenant)
    assert await text_of(host.page.get_by_role("columnheader", name="Pro")) == "Pro R$49 / month"


async def test_the_plan_table_shows_the_catalog_as_text(api, host, deployment):
    page, catalog, markup = host.page, catalog_data(), "<img src=x onerror=alert(1)>"
    catalog["plans"]["enterprise"] |= {"name": markup, "limits_per_seat": {"emails": 5}}
    catalog["plans"]["pro"]["features"]["constructor"] = 2500
    await deployment.apply(catalog)
    await host.show(await api.new_tenant(), labels={"seats": {"en": "<b>Members</b>"}})

    assert await host.table() == [
        f"Free No charge Pro R$49 / month 14-day trial {markup} R$999 per seat / month",
        "API calls 100 / month 1,000 / month Unlimited",
        "Emails 0 / day 50 / day 5,000 + 5 per seat / day",
        "Tokens \N{EN DASH} Not included 5,000 / billing period 1,000,000 / billing period",
        "Projects 3 20 Unlimited",
        "<b>Members</b> 1 10 200",
        "SSO \N{EN DASH} Not included \N{EN DASH} Not included Included",
        "Support community email phone",
        "Constructor \N{EN DASH} Not included 2,500 \N{EN DASH} Not included",
        f"Current plan Choose Pro Choose {markup}",
    ]
    await page.get_by_role("button", name="Yearly").press("Space")
    assert "R$490 / year" in await text_of(page.get_by_role("columnheader"))
    await page.evaluate(
        "addEventListener('quotum-action', (e) => { window.chosen = e.detail; e.preventDefault() })"
    )
    for key in ("Tab", "Tab", "Enter"):
        await page.keyboard.press(key)
    chosen = {"kind": "upgrade", "plan": "pro", "interval": "year", "url": "/upgrade/pro?year"}
    assert await page.evaluate("[chosen, location.pathname]") == [chosen, "/"]

    await host.show(await api.new_tenant(), upgradeUrl="javascript:alert(1)")
    assert await page.get_by_role("link").count() == 0


async def test_a_limit_that_is_only_observed_raises_no_alarm(api, host):
    tenant = await api.new_tenant()
    await api.override(tenant, "OBSERVE", "api_calls", observe=True)
    await api.consume(tenant, api_calls=120, projects=1)

    await host.show(tenant)

    assert await host.meter("api_calls") == "API calls 120 of 100 Not enforced Resets Feb 1"
    assert await colour(host, "api_calls") == await colour(host, "projects")
    assert await host.banner() == ""


async def test_a_dismissed_notice_returns_when_the_limit_is_reached_again(api, host):
    tenant = await api.new_tenant()
    await api.consume(tenant, projects=3)
    await host.show(tenant)
    await host.page.get_by_role("button", name="Dismiss").click()
    await host.refresh()
    assert await host.banner() == ""

    for change in api.release, api.consume:
        await change(tenant, projects=1)
        await host.refresh()

    assert (await host.banner()).startswith("Projects: limit reached")

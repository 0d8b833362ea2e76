"""What the banner and the plan table say of a subscription, whoever runs it."""

from tests.billing.gateways.mirrors import day, new_customer
from tests.support import asaas_events as asaas
from tests.support import stripe_events as stripe
from tests.support.deployment import catalog_data
from tests.support.subscriptions import hold
from tests.web.widgets.host import text_of

ON_HOLD = "Payment needed Your plan is on hold until it is paid. Go to payment"
ENDED = "Your Pro plan ended because it was not paid You are now on Free. Choose Pro"


async def banner_of(host, tenant):
    await host.show(tenant)
    return await host.banner()


async def test_a_higher_plan_that_awaits_payment_raises_no_alarm(api, host):
    tenant = await api.new_tenant("pro")
    await hold(api, "enterprise", tenant, unpaid=True)
    awaited = "Enterprise starts once it is paid"

    assert await banner_of(host, tenant) == f"{awaited} Until then, you are on Pro. Go to payment"
    assert await host.page.locator(".danger").count() == 0
    await host.page.get_by_role("button", name="Dismiss").click()
    assert await host.banner() == ""
    told = await host.try_to_use(tenant, projects=21)
    assert told.startswith("This would exceed your limit")
    assert awaited in told


async def test_a_subscription_that_ended_unpaid_is_offered_again(api, host):
    lost = await hold(api)
    await lost.pay(succeeded=False)
    await api.set_clock(day(7))

    assert await banner_of(host, lost.tenant) == ENDED
    assert (await host.try_to_use(lost.tenant, tokens=1)).endswith(
        "You are now on Free. Pro R$49 / month Tokens 5,000 / billing period Close Choose Pro"
    )


async def test_the_banner_follows_stripe(api, host):
    tenant = await new_customer(api)

    async def after(status, days):
        await api.set_clock(day(days))
        await stripe.send(api, stripe.update(tenant, status, at=day(days)))
        return await banner_of(host, tenant)

    assert (await after("incomplete", 0)).startswith("Pro starts once it is paid")
    assert await after("active", 1) == ""
    assert await after("past_due", 2) == (
        "Your payment failed Pay by Jan 24, 12:00 PM to keep Pro. Go to payment"
    )
    await api.set_clock(day(9))
    assert await banner_of(host, tenant) == ON_HOLD
    assert await host.page.get_by_role("button", name="Dismiss").count() == 0
    assert await host.try_to_use(tenant, tokens=1) == ON_HOLD.replace("Go", "Close Go")
    assert await after("canceled", 10) == ENDED


async def test_the_banner_follows_asaas(api, host):
    tenant = await new_customer(api)
    second, third = (asaas.payment(tenant, due) for due in ("2027-02-15", "2027-03-15"))

    async def after(verb, body, days):
        await api.set_clock(day(days))
        await asaas.send(api, asaas.event(verb, body, day(days)))
        return await banner_of(host, tenant)

    assert (await after("CREATED", asaas.subscription(tenant), 0)).startswith("Pro starts once")
    assert await after("RECEIVED", asaas.payment(tenant), 0) == ""
    assert (await after("OVERDUE", second, 32)).startswith("Your payment failed Pay by Feb 2")
    assert await after("RECEIVED", second, 33) == ""
    await after("OVERDUE", third, 60)
    await api.set_clock(day(68))
    assert await banner_of(host, tenant) == ON_HOLD
    assert await after("DELETED", asaas.subscription(tenant, deleted=True), 69) == ENDED


async def test_the_current_column_has_the_subscribers_own_terms(api, host, deployment):
    tenant, catalog = await new_customer(api), catalog_data()
    await stripe.send(api, stripe.update(tenant))
    pro = catalog["plans"]["pro"]
    pro["limits"]["api_calls"], pro["features"]["support"] = 9000, "chat"
    pro["prices"][0] |= {"amount_minor": 5900, "stripe_price_id": "price_dearer"}
    await deployment.apply(catalog)

    await host.show(await api.new_tenant())
    assert "Pro R$59 / month" in (await host.table())[0]
    assert "API calls 100 / month 9,000 / month Unlimited" in await host.table()

    for changes in {}, {"visible": False}:
        pro |= changes
        await deployment.apply(catalog)
        await host.show(tenant)
        table = await host.table()
        assert table[0] == "Free No charge Pro R$49 / month Enterprise R$999 / month"
        assert table[1] == "API calls 100 / month 1,000 / month Unlimited"
        assert table[-2:] == [
            "Support community email phone",
            "Choose Free Current plan Choose Enterprise",
        ]


async def test_a_subscriber_can_switch_interval(api, host):
    page, monthly = host.page, await api.new_tenant("pro")
    await host.show((await hold(api, interval="year")).tenant)
    assert await text_of(page.locator(".wide th.held")) == "Pro R$490 / year"

    await host.show(monthly)
    assert await text_of(page.locator(".wide th.held")) == "Pro R$49 / month"
    await page.get_by_role("button", name="Yearly").click()

    assert "Current plan" not in (await host.table())[-1]
    switch = page.get_by_role("link", name="Switch to yearly")
    assert await switch.get_attribute("href") == "/upgrade/pro?year"


async def test_a_currency_may_be_in_lower_case(api, host, deployment):
    catalog = catalog_data()
    in_dollars = {"amount_minor": 900, "currency": "USD", "interval": "month"}
    catalog["plans"]["pro"]["prices"].insert(0, in_dollars)
    await deployment.apply(catalog)
    await host.show(await api.new_tenant())
    assert "Pro $9 / month" in (await host.table())[0]

    table = host.page.locator("quotum-plan-table")
    await table.evaluate("table => table.setAttribute('currency', 'brl')")

    assert "Pro R$49 / month" in (await host.table())[0]

import re
from fractions import Fraction

import pytest

from quotum.base.caller import Caller
from quotum.base.errors import Refused
from quotum.billing.purchases.packs import find_pack
from quotum.billing.purchases.purchases import grant_pack, take_back
from quotum.web.console import chart, lists
from tests.support.browser import assert_accessible
from tests.support.pricing import price_list


@pytest.fixture
async def priced(api, deployment):
    await api.set_clock("2030-03-01T12:00")
    await deployment.apply(price_list())


@pytest.fixture
async def show(api, console, page):
    url = api.replica.http_url
    cookies = [
        {"name": name, "value": value, "url": url} for name, value in console.cookies.items()
    ]
    await page.context.add_cookies(cookies)

    async def go(path):
        assert (await page.goto(f"{url}/console/{path}")).ok

    return go


async def words(locator):
    return " ".join((await locator.inner_text()).split())


async def meter(page, name):
    heading = page.get_by_role("heading", name=name, exact=True)
    return await words(page.get_by_role("article").filter(has=heading))


async def rows(page, table):
    found = page.get_by_role("group", name=table, exact=True).locator("tr")
    return [" ".join(each.split()) for each in await found.all_inner_texts()]


async def click(page, name):
    async with page.expect_navigation():
        await page.get_by_role("link", name=name, exact=True).click()


async def charted(page, table):
    await page.get_by_text("Show as a table").click()
    return await rows(page, table)


async def test_a_credit_meter_has_its_parts_and_the_binding_cap_with_its_reset(
    api, priced, show, page
):
    tenant = await api.new_tenant("pro", time_zone="America/Sao_Paulo")
    await api.consume(tenant, credits=300)
    await api.set_clock("2030-04-02T12:30")
    await api.grant(tenant, "credits", 500, prepaid=True)
    await api.grant(tenant, "credits", 20)
    await api.consume(tenant, images=25, small_tokens=1000)

    await show(f"tenant?tenant={tenant}")

    shown = await meter(page, "credits")
    assert "Rolled over 599.75 left Included 1,000 left Bought 500 left Granted 20 left" in shown
    assert "Resets 1 May 2030, 09:00 America/Sao_Paulo" in shown
    assert "299.75 can be used now. Resets 2 Apr 2030, 14:30 America/Sao_Paulo" in shown
    assert "images 25 used 4 each" in shown
    assert "Resets 1 May 2030, 00:00 America/Sao_Paulo" in await meter(page, "requests")

    await api.grant(tenant, "minutes", 50, prepaid=True)
    await api.consume(tenant, minutes=30)
    await page.reload()
    assert "Included 70 left Bought 50 left Overage 400 left" in await meter(page, "minutes")


async def test_a_meter_names_the_pause_or_cancellation_that_put_it_over(api, priced, show, page):
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "pro")
    held = {
        "tenant_id": tenant,
        "subscription_id": (await api.GetEntitlements(tenant_id=tenant)).subscription_id,
        "reason": "Asked",
    }
    await api.consume(tenant, projects=9, jobs=1, requests=2000)
    await api.PauseSubscription(**held)

    await show(f"tenant?tenant={tenant}")
    assert "The pro subscription is paused. It allowed 20." in await meter(page, "projects")
    assert "It allowed any amount." in await meter(page, "requests")
    assert "subscription" not in await meter(page, "jobs")

    await api.CancelSubscription(**held)
    await api.set_clock("2030-04-02")
    await api.SetUsage(tenant_id=tenant, dimension="requests", used=1500, reason="Found")
    await page.reload()
    assert "was canceled on 1 Mar 2030. It allowed 20." in await meter(page, "projects")
    assert "subscription" not in await meter(page, "requests")

    await api.override(tenant, "LIMIT", "projects", limit=2)
    await page.reload()
    assert "subscription" not in await meter(page, "projects")


async def test_usage_is_charted_by_the_tenants_days_and_stacked(api, priced, show, page):
    tenant = await api.new_tenant("pro", time_zone="Asia/Tokyo")
    await api.consume(tenant, by={"member": "<b>"}, properties={"model": "xl"}, images=10, jobs=3)
    await api.set_clock("2030-03-01T15:00")
    await api.release(tenant, jobs=2)
    for number in range(1, 7):
        await api.consume(tenant, by={"member": f"m{number}"}, credits=number)

    await show(f"tenant?tenant={tenant}")
    by_action = ["Day images credits", "2 Mar 2030 0 21", "1 Mar 2030 40 0"]
    assert await charted(page, "credits by day and action") == by_action
    await click(page, "By member")
    assert await charted(page, "credits by day and member") == [
        "Day <b> m6 m5 m4 m3 All others",
        "2 Mar 2030 0 6 5 4 3 3",
        "1 Mar 2030 40 0 0 0 0 0",
    ]
    first, *stacked = [
        await each.bounding_box() for each in await page.locator(".chart rect").all()
    ]
    height = first["y"] + first["height"] - stacked[-1]["y"]
    assert height / first["height"] == pytest.approx(21 / 40, abs=0.02)
    await assert_accessible(page)
    await click(page, "By model")
    assert (await charted(page, "credits by day and model"))[0] == "Day xl Not named"
    await click(page, "jobs")
    assert (await charted(page, "jobs by day and action"))[1:] == ["2 Mar 2030 -2", "1 Mar 2030 3"]


async def test_the_meters_outlive_a_chart_that_fails(api, console, monkeypatch):
    path = f"/console/tenant?tenant={await api.new_tenant()}"
    assert "Give `action`" in (await console.get(f"{path}&by=colour")).text

    async def too_slow(*_):
        raise Refused("QUERY_TOO_SLOW", "Too slow.")

    monkeypatch.setattr(chart, "daily_series", too_slow)
    shown = (await console.get(path)).text
    assert "The chart cannot be shown. Too slow." in shown
    assert "100 left" in shown


async def test_members_come_fullest_first_and_each_has_its_own_meters(api, priced, show, page):
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "team", quantity=2)
    await api.override(tenant, "LIMIT", "member_credits", limit=100, entity="b/o", reason="Intern")
    await api.consume(tenant, by={"member": "ana"}, credits=600)
    await api.consume(tenant, by={"member": "b/o"}, credits=90)
    await api.SetBudget(tenant_id=tenant, dimension="member_credits", entity="ana", limit=1200)
    await api.renew(tenant, "one", "credits", wanted=20, by={"member": "ana"})

    await show(f"tenant?tenant={tenant}")
    budgets = await rows(page, "Budgets, and overrides for one entity")
    assert budgets[1].startswith("member_credits ana Budget Set by the customer 1,200")
    assert re.match(r"credits, to test lease_one .* Open .* 20 0", (await rows(page, "Leases"))[1])
    await click(page, "Members")
    assert (await rows(page, "Members"))[1:] == [
        "b/o 90 of 100 Near the limit 1 Apr 2030, 12:00 UTC",
        "ana 620 of 1,200 1 Apr 2030, 12:00 UTC",
    ]
    await click(page, "b/o")
    own = await meter(page, "member_credits of b/o")
    assert "90 of 100" in own
    assert "Intern" in own
    assert "member_credits binds: 10 can be used now" in await meter(page, "credits")
    assert (await charted(page, "credits by day and action"))[1:] == ["1 Mar 2030 90"]
    await assert_accessible(page)


async def test_a_count_for_each_member_is_not_corrected_and_no_rpc_is_advised(api, priced, console):
    path = f"/console/correction?tenant={await api.new_tenant('team')}"

    refusal = await console.submit(path, dimension="member_credits", used="0", reason="Typo")

    assert "has a count for each member. Those cannot be corrected here" in refusal.text
    assert "RecordUsage" not in refusal.text


async def test_the_catalog_says_whom_a_cap_counts_for(priced, console):
    assert "Caps credits for each member" in (await console.get("/console/catalog")).text


async def test_a_grant_is_offered_on_no_action_or_cap(api, priced, console):
    form = await console.get(f"/console/grant?tenant={await api.new_tenant()}")

    offered = set(re.findall(r'<option value="(\w+)"', form.text))

    assert offered == {"credits", "requests", "projects", "jobs", "minutes"}


async def test_purchases_show_what_is_left_and_what_was_refunded(
    api, priced, show, page, monkeypatch
):
    monkeypatch.setattr(lists, "PAGE_SIZE", 1)
    tenant = await api.new_tenant()
    async with api.replica.backend.database.writing(Caller("test")) as tx:
        tx = await tx.with_gates([tenant])
        pack = await find_pack(tx, "credits_500")
        await grant_pack(tx, tenant, "cs_1", "credits_500", pack, 2, "Paid")
        second = await grant_pack(tx, tenant, "cs_2", "credits_500", pack, 1, "Paid")
        await take_back(tx, second, Fraction(1, 5), "Refunded")

    await show(f"purchases?tenant={tenant}")

    assert "400 of 500 credits left 100 refunded" in (await rows(page, "Purchases"))[1]
    await click(page, "Next page")
    assert "cs_1 1 Mar 2030, 12:00 1,000 of 1,000" in (await rows(page, "Purchases"))[1]


@pytest.fixture(params=["2030-03-01T00:10", "2030-03-31T23:50"])
async def any_day(api, request):
    await api.set_clock(request.param)


async def test_the_demo_data_shows_all_of_it(any_day, companies, console):
    pages = {
        "tenant?tenant=fernhill": (
            "10,680</strong> of 12,500",
            "<dt>Bought</dt><dd>2,000 left",
            "daily_credits binds",
            "By member",
            "By model",
            "Set by the customer",
            "lease_demo",
        ),
        "tenant?tenant=quillon": ("is paused",),
        "members?tenant=fernhill": ("of 700",),
        "purchases?tenant=fernhill": ("cs_demo",),
    }

    for path, expected in pages.items():
        text = (await console.get(f"/console/{path}")).text
        assert [each for each in expected if each not in text] == [], path
        assert "<dt>Rolled over</dt><dd>0 left" not in text or "quillon" in path

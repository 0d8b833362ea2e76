import pytest
from playwright.async_api import expect

from tests.support.browser import assert_accessible
from tests.support.pricing import price_list
from tests.support.stripe_events import http_client
from tests.web.widgets.host import Host, text_of

ANA, BO = {"member": "ana"}, {"member": "bo"}
CHART = "<quotum-usage dimension=credits group-by=action days=3></quotum-usage>"


@pytest.fixture
async def team(api, deployment):
    """In São Paulo, the first two uses are on 1 March, and the last on the 3rd."""
    await api.set_clock("2030-03-01T12:00")
    await deployment.apply(price_list())
    tenant = await api.new_tenant(time_zone="America/Sao_Paulo")
    await api.subscribe(tenant, "team", quantity=2)
    await api.consume(tenant, by=ANA, properties={"model": "<b>x</b>"}, images=5)
    await api.set_clock("2030-03-02T02:59")
    await api.consume(tenant, by=BO, large_tokens=3001)
    await api.set_clock("2030-03-04T02:00")
    await api.consume(tenant, by=BO, images=1)
    return tenant


@pytest.fixture
async def chart(page, api, origin):
    return await Host.open(page, api, origin, CHART)


async def rows(page):
    await page.locator("[data-state=ok]").wait_for()
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent).join('|'))"
    return await page.get_by_role("row").evaluate_all(cells)


async def change(page, name, value):
    await page.locator("quotum-usage").evaluate("(e, to) => e.setAttribute(...to)", [name, value])


async def test_the_tenants_days_are_stacked_and_told_in_a_table(chart, page, team):
    await chart.show(team)

    assert await rows(page) == [
        "Day|Images|Large tokens|Total",
        "Mar 1|20|9.003|29.003",
        "Mar 2|0|0|0",
        "Mar 3|4|0|4",
        "Total|24|9.003|33.003",
    ]
    assert await text_of(page.locator(".ticks")) == "40 20 0"
    full = (await page.locator(".day").first.bounding_box())["height"]
    heights = [(await each.bounding_box())["height"] for each in await page.locator(".day *").all()]
    assert [round(40 * each / full) for each in heights] == [20, 9, 4]
    await assert_accessible(page)


async def test_it_follows_its_attributes_the_language_and_new_use(chart, page, api, team):
    await chart.show(team, labels={"entity.member:ana": "Ana Lima"})
    await change(page, "group-by", "entity.member")
    assert (await rows(page))[0] == "Day|Ana Lima|bo|Total"

    await change(page, "group-by", "property.model")
    await change(page, "lang", "pt-BR")
    assert (await rows(page))[:2] == [
        "Dia|<b>x</b>|Não informado|Total",
        "1 de mar.|20|9,003|29,003",
    ]

    await api.consume(team, by=ANA, credits=100)
    await chart.refresh()
    await expect(page.locator(".count")).to_have_text("133 nos últimos 3 dias")


async def test_a_member_sees_only_their_own_use(chart, page, team):
    chart.entities = ANA
    await change(page, "group-by", "entity.member")
    await chart.show(team)

    found = await rows(page)
    assert (found[0], found[-1]) == ("Day|ana|Total", "Total|20|20")
    await expect(page.get_by_text("Only your own use")).to_be_visible()


async def test_small_groups_are_one_and_long_names_fit_a_phone(chart, page, api, team):
    for size in range(1, 8):
        await api.consume(team, properties={"size": str(size) * 200}, requests=2**53 + size)
    await page.set_viewport_size({"width": 320, "height": 640})
    for name, value in {"dimension": "requests", "group-by": "property.size", "days": "92"}.items():
        await change(page, name, value)
    await chart.show(team)

    found = await rows(page)
    assert found[0].endswith("333|Others|Total")
    assert found[-1].endswith(f"|{2**54 + 3:,}|{7 * 2**53 + 28:,}")
    assert await page.evaluate("document.documentElement.scrollWidth") == 320


async def test_a_late_answer_never_shows_under_another_tenant(chart, page, api, team):
    held = []
    await page.route(f"**/history?tenant_id={team}&*", lambda route: held.append(route))
    async with page.expect_request("**/history?*"):
        await chart.show(team)
    await chart.show(await api.new_tenant())
    await page.get_by_text("Nothing was used").wait_for()

    async with page.expect_event("requestfinished"):
        await held[0].continue_()
    await chart.refresh()

    assert "Images" not in await text_of(page.locator(".chart"))


async def test_a_bad_attribute_is_told_to_the_page_and_can_be_mended(chart, page, team):
    page.expect_error("status of 400")
    await change(page, "group-by", "member")
    await chart.show(team)

    await page.get_by_text("Usage is unavailable").wait_for()
    assert "entity.KIND" in await page.evaluate("failure")
    await change(page, "group-by", "")
    assert (await rows(page))[:2] == ["Day|Total", "Mar 1|29.003"]


async def test_the_route_refuses_what_the_token_or_the_limits_do_not_allow(api, team, origin):
    token = (await api.CreateWidgetToken(tenant_id=team)).token
    async with http_client(api.replica.http_url) as http:

        async def get(secret=token, sent_from=origin, **changes):
            headers = {"authorization": f"Bearer {secret}", "origin": sent_from}
            query = {"tenant_id": team, "dimension": "credits", **changes}
            return await http.get("/widgets/v1/history", params=query, headers=headers)

        assert len((await get()).json()["days"]) == 30
        assert "access-control-allow-origin" not in (await get(sent_from="https://a.test")).headers
        assert (await get(api.key)).status_code == 401
        assert (await get(tenant_id=await api.new_tenant())).status_code == 403
        assert (await get(dimension="credit")).json()["reason"] == "UNKNOWN_DIMENSION"
        for days in ("0", "93", "-1", "1.5", "²", "9" * 5000):
            assert "from 1 to 92" in (await get(days=days)).json()["message"]

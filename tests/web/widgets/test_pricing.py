from google.protobuf.json_format import MessageToDict

from tests.support.browser import assert_accessible
from tests.support.pricing import price_list
from tests.support.stripe_events import bought, pack_session, send
from tests.web.widgets.host import Host, text_of
from tests.web.widgets.test_dialog import problem

METERS = ("credits", "images", "daily_credits", "session_credits", "requests_per_minute")
MARKUP = "".join(f"<quotum-meter dimension={each}></quotum-meter>" for each in METERS) + (
    "<quotum-plan-table></quotum-plan-table><quotum-limit-dialog></quotum-limit-dialog>"
)


async def test_pools_caps_and_actions_are_shown_as_what_they_are(api, deployment, page, origin):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())
    tenant = await api.new_tenant()
    await api.consume(tenant, images=1)
    host = await Host.open(page, api, origin, MARKUP)

    await host.show(tenant)

    assert [await host.meter(each) for each in METERS] == [
        "Credits 4 of 150 146 left Resets Apr 1"
        " Daily credits 4 of 5 Near the limit 1 left Resets Mar 2",
        "Images 1 used 4 Credits per unit Resets Apr 1",
        "Daily credits 4 of 5 Near the limit 1 left Resets Mar 2",
        "Session credits Unlimited",
        "Requests per minute 0 of 10 10 left",
    ]
    table = await text_of(page.locator(".wide"))
    assert "Small tokens 0.00025 Credits per unit" in table
    assert "Session credits No cap 400 / 5 hr session No cap" in table
    assert "Requests per minute 10 / 1 min No cap" in table
    assert await host.deny(MessageToDict(await api.consume(tenant, images=1)))
    assert "Daily credits 4 of 5 1 left Resets Mar 2" in await text_of(host.dialog)


async def test_a_member_sees_their_own_meter_and_budget(api, deployment, page, origin):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())
    tenant, ana = await api.new_tenant("team"), {"member": "ana"}
    await api.SetBudget(tenant_id=tenant, dimension="member_credits", entity="ana", limit=100)
    await api.consume(tenant, by=ana, credits=30)
    markup = MARKUP + "<quotum-meter dimension=member_credits></quotum-meter>"
    host = await Host.open(page, api, origin, markup)

    await host.show(tenant)
    assert await host.meter("member_credits") == "Member credits Usage is unavailable"

    host.entities = ana
    await host.show(tenant)
    assert await host.meter("member_credits") == "Member credits 30 of 100 70 left Resets Apr 1"
    assert await host.deny(MessageToDict(await api.consume(tenant, by=ana, credits=71)))
    assert "exceed your budget An admin" in await text_of(host.dialog)
    assert await text_of(host.dialog.locator(".actions")) == "Close"
    assert "Buy" not in await text_of(host.dialog)
    assert await text_of(page.locator("[dimension=credits] .cap")) == (
        "A budget applies first Member credits 30 of 100 70 left Resets Apr 1"
    )

    host.entities = {"member": "bo"}
    await host.show(tenant, budgetUrl="/budgets")
    assert await text_of(page.locator("[dimension=credits] .cap")) == (
        "Your own limit Member credits 0 of 1,500 1,500 left Resets Apr 1"
    )
    assert "Member credits 30 of 100" in await host.try_to_use(tenant, by=ana, credits=71)
    assert await host.dialog.get_by_role("link").get_attribute("href") == "/budgets"


async def test_a_credit_meter_shows_where_what_is_left_came_from(api, deployment, page, origin):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, credits=300)
    await api.set_clock("2030-04-01T09:30")
    await send(api, bought(pack_session(tenant)))
    await api.consume(tenant, small_tokens=400_001)
    host = await Host.open(page, api, origin, MARKUP)

    await host.show(tenant)

    assert await text_of(page.locator("[dimension=credits] .content")) == (
        "Credits 101 of 2,200 2,099 left Resets May 1"
        " Rolled over 599 left Included 1,000 left Bought 500 left"
        " This limit applies first Session credits 101 of 400 299 left Resets Apr 1, 2:30 PM"
    )
    await assert_accessible(page)


async def test_a_lapsed_reservation_leaves_the_parts_with_the_total(api, deployment, page, origin):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())
    tenant = await api.new_tenant("pro")
    await send(api, bought(pack_session(tenant)))
    held = await api.reserve(tenant, credits=300)
    assert held.reservation_id
    await api.set_clock("2030-03-03T00:00")
    host = await Host.open(page, api, origin, MARKUP)

    await host.show(tenant)

    assert (await text_of(page.locator("[dimension=credits] .content"))).startswith(
        "Credits 0 of 1,500 1,500 left Resets Apr 1 Included 1,000 left Bought 500 left"
    )


async def test_a_pack_is_the_way_past_a_daily_cap(api, deployment, page, origin):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())
    tenant = await api.new_tenant()
    await api.consume(tenant, credits=5)
    host = await Host.open(page, api, origin, MARKUP + "<quotum-banner></quotum-banner>")
    await host.show(tenant)
    assert (await host.banner()).startswith("Daily credits: limit reached")

    assert await host.try_to_use(tenant, images=1) == (
        "Limit reached Nothing more can be used for now. Daily credits 5 of 5 Resets Mar 2"
        " You can try again on Mar 2. 500 credits $10, paid once Buy"
        " Has room for this pro $20 / month Daily credits No cap Close Choose pro"
    )
    await assert_accessible(page)
    await send(api, bought(pack_session(tenant)))
    await host.refresh()

    assert (await text_of(host.dialog)).startswith("More is available now")
    assert await host.banner() == ""
    assert "Extra units can go past it" in await host.meter("daily_credits")
    assert "try again" not in await host.try_to_use(tenant, requests=11)


async def test_a_pool_that_is_named_beside_its_action_has_no_room_yet(
    api, deployment, page, origin
):
    await deployment.apply(price_list())
    tenant = await api.new_tenant("pro")
    await api.SetUsage(tenant_id=tenant, dimension="credits", used=994, reason="test")
    host = await Host.open(page, api, origin, MARKUP)
    await host.show(tenant)

    await host.deny((await problem(api, tenant, credits=5, images=1)).text)
    await host.refresh()

    assert "It needs more than is left. Credits 994 of 1,000" in await text_of(host.dialog)

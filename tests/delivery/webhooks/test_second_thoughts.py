"""What is announced when the facts change between a sweep and its delivery."""

from tests.support.receivers import smtp_server
from tests.support.subscriptions import hold
from tests.support.workers import working


def told(partner):
    return sorted(each.json["data"]["tenant_id"] for each in partner.received)


async def test_the_plan_that_holds_after_the_last_day_decides_what_is_a_renewal(api, worker):
    for tenant, first, then in (("up", "free", "pro"), ("down", "pro", "free")):
        await hold(api, tenant=await api.new_tenant(id=tenant), valid_until="2027-02-20")
        await (await hold(api, first, tenant)).ChangePlan(plan=then, at_period_end=True)
    await hold(api, tenant=await api.new_tenant(id="lesser"), valid_until="2027-02-20")
    await hold(api, "free", "lesser", valid_until="2027-12-31")
    await api.set_clock("2027-02-21T08:00")

    await worker.sweep("membership-expiry")

    assert [each.tenant_id for each in await api.events("", "membership.expired")] == [
        "down",
        "lesser",
    ]


async def test_deleting_a_renewal_or_a_twin_does_not_lose_the_expiry(api, worker, partner):
    for tenant in ("renewed", "twins"):
        await hold(api, tenant=await api.new_tenant(id=tenant), valid_until="2027-01-31")
    twin = await hold(api, "enterprise", "twins", valid_until="2027-01-31")
    await partner.subscribe(api, "membership.expired")
    partner.status = 500
    await api.set_clock("2027-02-01T08:00")
    await worker.sweep("membership-expiry")
    await worker.idle()

    partner.status, partner.received = 200, []
    renewal = await hold(api, tenant="renewed", valid_until="2028-01-31")
    await twin.DeleteSubscription()
    await api.set_clock("2027-02-01T09:00")
    await worker.idle()
    assert told(partner) == ["twins"]

    await renewal.DeleteSubscription()
    await worker.sweep("membership-expiry")
    await worker.idle()

    assert told(partner) == ["renewed", "twins"]


async def test_of_reminders_that_were_held_up_only_the_latest_goes_out(deployment, redis_url, api):
    held = await hold(api, tenant=await api.new_tenant(email="payer@example.com"))
    await held.pay(succeeded=False)
    async with smtp_server() as mail, working(deployment, redis_url, smtp_url=mail.url) as worker:
        mail.refusal = "451 Later"
        for day in (16, 18, 20):
            await api.set_clock(f"2027-01-{day}T13:00")
            await worker.sweep("dunning")
            await worker.idle()

        mail.refusal = None
        await api.set_clock("2027-01-20T18:00")
        await worker.idle()

    assert len(mail.received) == 1

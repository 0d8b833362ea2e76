"""An expiry goes out by two channels, and only while it is still true."""

from tests.delivery.webhooks.deliveries import (
    SHARED_TOKEN,
    deliveries,
    expire_memberships,
    member,
    state,
)
from tests.support.receivers import dead_port
from tests.support.subscriptions import hold
from tests.support.workers import working


async def test_a_membership_renewed_or_deleted_before_delivery_succeeds_is_dropped(
    deployment, redis_url, api, partner, mailbox
):
    await partner.subscribe(api, "membership.expired")
    await partner.subscribe(api, format=SHARED_TOKEN)
    held = {name: await member(api, name) for name in ("renewed", "moved", "deleted", "unpaid")}
    partner.status, mailbox.refusal = 500, "451 Later"
    async with working(deployment, redis_url, smtp_url=mailbox.url) as worker:
        await expire_memberships(api, worker)
        await hold(api, tenant="renewed", valid_until="2028-01-31")
        await hold(api, tenant="moved")
        await hold(api, tenant="unpaid", valid_until="2028-01-31", unpaid=True)
        await held["deleted"].DeleteSubscription()
        partner.status, mailbox.refusal = 200, None
        partner.received.clear()

        await api.set_clock("2027-02-01T08:01:00")
        await worker.idle()
        for dropped in await deliveries(api, tenant_id="renewed"):
            await api.ReplayDelivery(delivery_id=dropped.id)
        await worker.idle()

    assert {(each.tenant_id, state(each), each.detail) for each in await deliveries(api)} == {
        ("renewed", "dropped", "The membership was renewed."),
        ("moved", "dropped", "The membership was renewed."),
        ("deleted", "dropped", "The subscription was deleted."),
        ("unpaid", "delivered", ""),
    }
    assert (len(partner.received), mailbox.recipients) == (2, ["unpaid@example.com"])


async def test_the_mail_goes_out_while_the_partner_is_down(
    deployment, redis_url, api, mailbox, own_ports
):
    await member(api, "ana")
    with dead_port() as port:
        own_ports.add(port)
        await api.CreateEndpoint(
            endpoint={"url": f"http://127.0.0.1:{port}", "format": SHARED_TOKEN}
        )
        async with working(deployment, redis_url, smtp_url=mailbox.url) as worker:
            await expire_memberships(api, worker)

    states = {each.kind: state(each) for each in await deliveries(api)}
    assert states == {"mail": "delivered", "webhook": "pending"}
    assert mailbox.recipients == ["ana@example.com"]


async def test_the_webhook_goes_out_while_smtp_is_down_and_the_mail_follows(
    deployment, redis_url, api, partner, mailbox
):
    await partner.subscribe(api, format=SHARED_TOKEN)
    await member(api, "ana")
    with dead_port() as port:
        async with working(deployment, redis_url, smtp_url=f"smtp://127.0.0.1:{port}") as worker:
            await expire_memberships(api, worker)
    states = {each.kind: state(each) for each in await deliveries(api)}
    assert states == {"mail": "pending", "webhook": "delivered"}

    await api.set_clock("2027-02-01T08:01:00")
    async with working(deployment, redis_url, smtp_url=mailbox.url) as worker:
        await worker.idle()
    assert (len(partner.received), len(mailbox.received)) == (1, 1)

"""Makes deliveries, and reads how they went."""

from quotum_client.v1 import webhook_service_pb2 as pb
from tests.support.subscriptions import hold

SHARED_TOKEN = "WEBHOOK_FORMAT_SHARED_TOKEN"
LAST_DAY = "2027-01-31"
DAY_AFTER = "2027-02-01T08:00:00"


async def member(api, tenant, **fields):
    await api.new_tenant(id=tenant, **{"email": f"{tenant}@example.com", **fields})
    return await hold(api, tenant=tenant, valid_until=LAST_DAY)


async def expire_memberships(api, worker):
    await api.set_clock(DAY_AFTER)
    await worker.sweep("membership-expiry")
    await worker.idle()


async def deliveries(api, **filters):
    return list((await api.ListDeliveries(**filters)).deliveries)


def state(delivery):
    return pb.DeliveryStatus.Name(delivery.status).removeprefix("DELIVERY_STATUS_").lower()


async def tried(api, worker, endpoint):
    """Sends a test, and returns its delivery after the first attempt."""
    sent = (await api.SendTestWebhook(endpoint_id=endpoint.id)).delivery
    await worker.idle()
    return (await api.GetDelivery(delivery_id=sent.id)).delivery


async def queue_events(owner, count):
    await owner.execute(
        "INSERT INTO quotum.billing_events"
        " (tenant_id, type, actor, correlation_id, occurred_at, data)"
        " SELECT '', 'payment.failed', 'test', 'test', quotum.business_time(), '{}'"
        " FROM generate_series(1, $1)",
        count,
    )

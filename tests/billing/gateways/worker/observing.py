"""Steers a worker's gateway jobs, and reads what they leave behind."""

from quotum_client.v1.webhook_service_pb2 import DeliveryStatus


async def inbox_size(owner):
    return await owner.fetchval("SELECT count(*) FROM quotum.gateway_events")


async def skip_fetches(owner):
    """Leaves the events so far unfetched, so that only a sweep can find a difference."""
    await owner.execute("DELETE FROM quotum.outbox")


async def troubled(api):
    """The status and detail of each job that has failed at least once."""
    return [
        (DeliveryStatus.Name(each.status).removeprefix("DELIVERY_STATUS_").lower(), each.detail)
        for each in (await api.ListDeliveries()).deliveries
        if each.kind != "mail"
    ]


def counts(run):
    return run.status, run.selected, run.changed, run.failed


def once(fake, action):
    """Awaits `action()` while the fake's next answer is on its way."""

    async def before_answering():
        fake.before_answering = None
        await action()

    fake.before_answering = before_answering

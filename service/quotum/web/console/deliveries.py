"""Webhooks and e-mails, their attempts, and replaying them."""

from functools import partial

from starlette.responses import Response

from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Kind, Status
from quotum.delivery.webhooks import history
from quotum.delivery.webhooks.endpoints import get_endpoint
from quotum.web.console.envelopes import envelope_of
from quotum.web.console.lists import Listing, columns, from_snapshots
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect

_LISTING = Listing(
    "deliveries",
    columns(
        "id kind queue tenant_id status attempts detail created_at finished_at",
        type=lambda job: job.payload.get("type"),
    ),
    "tenant status",
)


async def deliveries(visit: Visit) -> Response:
    status = visit.choice("status", Status)
    # The overview counts jobs of every kind, and leads here.
    read = partial(history.list_deliveries, every_job=status in (Status.PENDING, Status.FAILED))
    fetch = from_snapshots(visit, read, "", visit.tenant_id, status)
    return await _LISTING.show(visit, fetch, statuses=list(Status))


async def delivery(visit: Visit) -> Response:
    form = visit.form()
    async with visit.reading() as tx:
        job = await outbox.get_job(tx, visit.query("id"))
        attempts = await outbox.attempts_of(tx, job.id)
        endpoint = await get_endpoint(tx, job.queue) if job.kind is Kind.WEBHOOK else None
        envelope = await envelope_of(tx, job, endpoint)
    if visit.posted:
        with form.noting_errors():
            async with visit.database.writing(visit.caller) as tx:
                if await form.is_first(tx, f"replay {job.id}", job.tenant_id):
                    await history.replay(tx, job.id)
            return redirect("delivery", id=job.id, done="replay")
    return visit.render(
        "delivery", form, job=job, attempts=attempts, endpoint=endpoint, envelope=envelope
    )


routes = [route("deliveries", deliveries), route("delivery", delivery, posts=True)]

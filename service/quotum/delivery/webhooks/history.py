"""Chooses deliveries by endpoint or tenant. A misspelt id must not pass for "none failed"."""

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.store import erased_among, get_tenant
from quotum.base import fields
from quotum.base.db.pages import Page
from quotum.base.db.transactions import Transaction
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Job, Status
from quotum.delivery.webhooks.endpoints import get_endpoint


async def list_deliveries(
    tx: Transaction,
    endpoint_id: str,
    tenant_id: str,
    status: Status | None,
    page_size: int,
    page_token: str,
    every_job: bool = False,
) -> Page[Job]:
    if endpoint_id:
        await get_endpoint(tx, endpoint_id)
    if fields.line("tenant_id", tenant_id) and not await erased_among(tx, [tenant_id]):
        await get_tenant(tx, tenant_id)
    return await outbox.list_deliveries(
        tx, endpoint_id, tenant_id, status, page_size, page_token, every_job
    )


async def replay(tx: Transaction, delivery_id: str) -> Job:
    job = await outbox.replay(tx, delivery_id)
    data = {"delivery_id": job.id}
    await log.append(tx, Event(EventType.DELIVERY_REPLAYED, job.tenant_id, data=data))
    return job


async def replay_failed(tx: Transaction, endpoint_id: str) -> int:
    if endpoint_id:
        await get_endpoint(tx, endpoint_id)
    if count := await outbox.replay_failed(tx, endpoint_id):
        data = {"endpoint_id": endpoint_id, "count": count}
        await log.append(tx, Event(EventType.DELIVERY_REPLAYED, data=data))
    return count

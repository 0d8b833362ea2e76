"""Where a delivery goes and what it says, without secrets. Both are as they would be now."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.transactions import Transaction
from quotum.base.errors import NotFound
from quotum.base.outbox.model import Job, Kind
from quotum.delivery.webhooks import formats
from quotum.delivery.webhooks.delivering import NOBODY
from quotum.delivery.webhooks.endpoints import Endpoint

_PLAIN_WORDS = re.compile(r"|v[0-9]|[a-z]{1,12}([-_.][a-z]{1,12})?")


@dataclass(frozen=True, slots=True)
class Envelope:
    address: str
    payload: str


async def envelope_of(tx: Transaction, job: Job, endpoint: Endpoint | None) -> Envelope:
    tenant = NOBODY
    with suppress(NotFound):  # It was erased.
        tenant = await get_tenant(tx, job.tenant_id) if job.tenant_id else tenant
    address, payload = "", job.payload
    if endpoint:
        address = _without_secrets(endpoint.url)
        payload = json.loads(
            formats.shared_token_body(tenant.email, tenant.register_number)
            if endpoint.format is formats.Format.SHARED_TOKEN
            else formats.standard_body(job)
        )
    elif job.kind is Kind.MAIL:
        address = await _customer_address(tx, job) if "order_id" in payload else tenant.email
    return Envelope(address, json.dumps(payload, indent=2, ensure_ascii=False))


def _without_secrets(url: str) -> str:
    """Many receivers put a token in the path or the query."""
    parts = urlsplit(url)
    path = "/".join(each if _PLAIN_WORDS.fullmatch(each) else "…" for each in parts.path.split("/"))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}{parts.query and '?…'}"


async def _customer_address(tx: Transaction, job: Job) -> str:
    address = await tx.value(
        """
        SELECT email FROM quotum.customers WHERE tenant_id = :tenant_id AND id = (
            SELECT customer_id FROM quotum.orders WHERE (tenant_id, id) = (:tenant_id, :order_id)
        )
        """,
        tenant_id=job.tenant_id,
        order_id=job.payload["order_id"],
    )
    return address or ""

"""What a noisy tenant has or does, for the tests of neighbours and for their benchmark."""

import asyncio
import uuid
from datetime import timedelta

from tests.support import stripe_events as stripe
from tests.support.api import items
from tests.support.deployment import catalog_data

WIDE = {f"d{n}": 1 for n in range(100)}


def crowded_catalog(catalog=None):
    """With 50 more plans, and the dimensions of WIDE, which are unlimited on Pro."""
    catalog = catalog or catalog_data()
    catalog["dimensions"] |= {name: {"kind": "flow", "window": "month"} for name in WIDE}
    catalog["plans"]["pro"]["limits"] |= dict.fromkeys(WIDE, "unlimited")
    catalog["plans"] |= {f"p{n}": {"name": f"P{n}", "limits": {"emails": n}} for n in range(50)}
    return catalog


def uses(tenant, count, seconds=None, **quantities):
    """Requests for a batch. With `seconds`, they reserve."""
    one = {"tenant_id": tenant, "items": items(**quantities)}
    one["reserve_for"] = seconds and timedelta(seconds=seconds)
    return [{**one, "idempotency_key": uuid.uuid4().hex} for _ in range(count)]


async def add_grants(owner, tenant, dimension, count):
    await owner.execute(
        """
        INSERT INTO quotum.grants (
            tenant_id, id, dimension, quantity, remaining, expires_at, reason, created_at
        )
        SELECT $1, 'grant_' || n, $2, 1, 1, 'infinity', '', '2020-01-01'
        FROM generate_series(1, $3) AS n
        """,
        tenant,
        dimension,
        count,
    )


async def add_entries(owner, tenant, count):
    await owner.execute(
        """
        INSERT INTO quotum.ledger (
            tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
            operation, idempotency_key, reference, actor, correlation_id
        )
        SELECT $1, 'api_calls', now(), 1, n, now(), now(), 'consume', n, '', 'test', ''
        FROM generate_series(1, $2) AS n
        """,
        tenant,
        count,
    )


def gated_calls(api, tenant, customer):
    """Each kind of call that waits for the gate of a tenant with an overdue reservation."""
    return {
        "ListUsage": lambda: api.ListUsage(tenant_id=tenant),
        "ListGrants": lambda: api.ListGrants(tenant_id=tenant),
        "ExplainTenant": lambda: api.ExplainTenant(tenant_id=tenant),
        "UpdateTenant": lambda: api.UpdateTenant(tenant={"id": tenant, "name": "Acme"}),
        "CreateGrant": lambda: api.grant(tenant, "api_calls", 1),
        "gateway event": lambda: stripe.send(api, stripe.update(customer)),
    }


def started(calls):
    return [asyncio.ensure_future(call) for call in calls]

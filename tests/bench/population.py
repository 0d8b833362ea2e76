"""A database filled for the benchmark, and the audit of it afterwards."""

from collections import Counter
from contextlib import asynccontextmanager

from tests.support.deployment import Deployment, catalog_data, connected

LIMIT = 10**12


@asynccontextmanager
async def populated(postgres, tenants, entries_each=0, catalog=None):
    """Subscribed tenants on the real clock, each with that many past decisions."""
    deployment = await Deployment.create(postgres, frozen_at=None)
    await deployment.apply(catalog or roomy_catalog())
    await fill(deployment, tenants, entries_each)
    try:
        yield deployment
    finally:
        await deployment.drop()


def roomy_catalog():
    catalog = catalog_data()
    catalog["plans"]["pro"]["limits"]["api_calls"] = LIMIT
    return catalog


async def fill(deployment, tenants, entries_each=0):
    deployment.tenants = [f"tenant-{n}" for n in range(tenants)]
    deployment.entries_each = entries_each
    async with connected(deployment.superuser_url) as superuser:
        for setting in ("fsync", "synchronous_commit", "full_page_writes"):
            assert await superuser.fetchval(f"SHOW {setting}") == "on"
        await superuser.execute(_TENANTS, deployment.tenants)
        await superuser.execute(_SUBSCRIPTIONS)
        if entries_each:
            await superuser.execute(_HISTORY, entries_each)
        await superuser.execute("VACUUM ANALYZE")
        await superuser.execute("CHECKPOINT")


async def audit(deployment, consumers):
    """Each tenant's counters and ledger must equal the allowed answers that its callers got."""
    told = sum((consumer.allowed for consumer in consumers), Counter())
    told += Counter(dict.fromkeys(deployment.tenants, deployment.entries_each))
    async with connected(deployment.owner_url) as owner:
        for table, column in (("counters", "used"), ("ledger", "quantity")):
            stored = await owner.fetch(
                f"SELECT tenant_id, sum({column})::bigint FROM quotum.{table} GROUP BY 1"
            )
            assert dict(map(tuple, stored)) == told, f"the {table} differ from the answers"
    print(f"  counters and ledger equal the answers: {told.total():,} units")


_TENANTS = """
    INSERT INTO quotum.tenants (
        id, name, email, time_zone, locale, stripe_customer_id, asaas_customer_id, created_at
    )
    SELECT id, id, '', 'UTC', 'en', '', '', now() FROM unnest($1::text[]) AS id
"""
_SUBSCRIPTIONS = """
    INSERT INTO quotum.subscriptions (
        tenant_id, id, plan, plan_version, status, billing_interval, billing_anchor, created_at
    )
    SELECT tenants.id, 'sub_' || tenants.id, 'pro', version, 'active', 'month', now(), now()
    FROM quotum.tenants JOIN quotum.plans ON plans.id = 'pro'
"""
_HISTORY = """
    WITH counted AS (
        INSERT INTO quotum.counters
        SELECT id, 'api_calls', month, month + interval '1 month', month, $1::integer, 'ok'
        FROM quotum.tenants, date_trunc('month', now()) AS month
        RETURNING *
    ), entered AS (
        INSERT INTO quotum.ledger (
            tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
            operation, idempotency_key, reference, actor, correlation_id
        )
        SELECT tenant_id, dimension, window_start, 1, n, now(), now(),
            'consume', md5(tenant_id || n), '', 'bench', md5(n || tenant_id)
        FROM generate_series(1, $1) AS n, counted ORDER BY n
        RETURNING *
    )
    INSERT INTO quotum.decisions (tenant_id, idempotency_key, fingerprint, quotas, decided_at)
    SELECT tenant_id, idempotency_key, decode(correlation_id, 'hex'), ARRAY[
        -- By name, since 0.1.0's type has fewer fields.
        jsonb_populate_record(NULL::quotum.quota, jsonb_build_object(
            'dimension', dimension, 'used', used_after, 'in_plan', true, 'allowance', 0,
            'level', 'ok', 'window_start', window_start, 'window_end', window_start,
            'remaining', 0, 'reserved', 0
        ))
    ], now()
    FROM entered
"""

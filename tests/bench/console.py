"""Whether the console's pages take longer with ten times the tenants and events."""

import time
from contextlib import AsyncExitStack
from statistics import median

from tests.bench.population import populated
from tests.support.console import console_at, links
from tests.support.deployment import connected
from tests.support.processes import serving

SIZES = (10_000, 100_000)
LOADS_A_ROUND = 5
TENANT = "tenant=tenant-50"

PAGES = [
    *("", "/near-limits", "/past-due", "/tenants", "/events", "/parked", "/catalog"),
    *(f"/tenants?query={each}" for each in ("tenant-", "company", "billing", "tenant-50", "zzz")),
    *(f"/tenants?query={each}" for each in ("c4ca4", "-50.inv")),
    *(
        f"/events?{each}"
        for each in ("type=trial.expired", "actor=bench", "actor=x", "to=2001-01-01")
    ),
    *(f"/deliveries?status={each}" for each in ("", "pending", "failed", "dropped")),
    *(f"/batches?state={each}" for each in ("", "failed", "held", "stuck")),
    *(f"/{each}?{TENANT}" for each in ("tenant", "subscriptions", "events", "sales", "orders")),
    *(f"/{each}?{TENANT}" for each in ("deliveries", "batches", "grant", "override", "correction")),
    f"/events?{TENANT}&type=trial.expired",
    f"/sale/edit?{TENANT}",
]
DETAILS = {"delivery": "deliveries", "batch": "batches", "sale": "sales", "order": "orders"}


async def console(postgres, report):
    async with AsyncExitStack() as stack:
        sites = []
        for tenants in SIZES:
            print(f"  filling {tenants:,} tenants, {tenants * 10:,} events", flush=True)
            deployment = await stack.enter_async_context(populated(postgres, 0))
            await fill(deployment, tenants)
            server = await stack.enter_async_context(serving(deployment.env, deployment.admin_key))
            site = await stack.enter_async_context(
                console_at(server.http_url, deployment.admin_key)
            )
            site.paths = {page or "/": f"/console{page}" for page in PAGES}
            for name, listing in DETAILS.items():
                listed = await site.get(f"/console/{listing}?{TENANT}")
                site.paths[f"/{name}"] = links(listed, name)[0]
            sites.append(site)
        times = {name: await _compare(sites, name, report.rounds) for name in sites[0].paths}
    worst = max(times, key=lambda name: median(b / a for a, b in zip(*times[name], strict=True)))
    small, large = times[worst]
    print(f"  {worst} grew most")
    report.ratio("The page that slows most at ten times the size", large, small, at_most=2)
    slowest = max(median(large) for _, large in times.values())
    report.figure("The slowest page", slowest, f"{slowest:.0f} ms")


async def _compare(sites, name, rounds):
    """The first round warms up, and is not kept."""
    turns = [[await _milliseconds(site, name) for site in sites] for _ in range(rounds + 1)]
    small, large = zip(*turns[1:], strict=True)
    print(f"  {name:46}{median(small):>8.1f} ms{median(large):>8.1f} ms", flush=True)
    return small, large


async def _milliseconds(site, name):
    started = time.perf_counter()
    for _ in range(LOADS_A_ROUND):
        assert (await site.get(site.paths[name])).status_code == 200, name
    return (time.perf_counter() - started) * 1000 / LOADS_A_ROUND


async def fill(deployment, tenants):
    async with connected(deployment.superuser_url) as superuser:
        # Without triggers and foreign keys, which would take most of the time.
        await superuser.execute("SET session_replication_role = replica")
        await superuser.execute(_FILL.format(tenants=tenants))
        await superuser.execute("VACUUM ANALYZE")
        await superuser.execute("CHECKPOINT")


# One tenant in 50 is past due, near a limit, and has a failed delivery, batch and gateway event.
_FILL = """
    CREATE TEMP VIEW each AS
    SELECT n, 'tenant-' || n AS tenant, n % 50 = 0 AS is_troubled,
        CASE WHEN n % 50 = 0 THEN 900 ELSE 10 END AS used,
        date_trunc('month', now(), 'UTC') AS month
    FROM generate_series(1, {tenants}) AS n;

    INSERT INTO quotum.tenants
    SELECT tenant, 'Company ' || md5(tenant), 'billing@' || tenant || '.invalid', 'UTC', 'en', NULL,
        'cus_' || n, '', now()
    FROM each;
    INSERT INTO quotum.subscriptions (
        tenant_id, id, plan, plan_version, status, past_due_since, billing_interval, billing_anchor,
        created_at
    )
    SELECT tenant, 'sub_' || n, 'pro', 1, CASE WHEN is_troubled THEN 'past_due' ELSE 'active' END,
        CASE WHEN is_troubled THEN now() END, 'month', now(), now()
    FROM each;
    ALTER TABLE quotum.counters DISABLE TRIGGER barrier;
    INSERT INTO quotum.counters
    SELECT tenant, 'api_calls', month, month + interval '1 month', month, used, 'ok' FROM each;
    ALTER TABLE quotum.counters ENABLE ALWAYS TRIGGER barrier;
    INSERT INTO quotum.ledger (
        tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
        operation, idempotency_key, reference, actor, correlation_id
    )
    SELECT tenant, 'api_calls', month, used, used, now(), now(), 'consume', n, '', 'bench', n
    FROM each;
    INSERT INTO quotum.billing_events (tenant_id, type, actor, correlation_id, occurred_at, data)
    SELECT tenant, CASE WHEN is_troubled AND turn = 5 THEN 'quota.warning'
        ELSE 'quota.window_opened' END, 'bench', n, now(), jsonb_object('{{dimension, api_calls}}')
    FROM generate_series(1, 10) AS turn, LATERAL (SELECT * FROM each WHERE turn > 0 OFFSET 0) AS e;
    INSERT INTO quotum.outbox (
        tenant_id, kind, queue, payload, status, created_at, due_at, finished_at
    )
    SELECT tenant, 'mail', 'mail', jsonb_object('{{type, dunning.notice_sent}}'),
        CASE n % 50 WHEN 0 THEN 'failed' WHEN 1 THEN 'pending' ELSE 'delivered' END, now(), now(),
        CASE WHEN n % 50 <> 1 THEN now() END
    FROM each;
    INSERT INTO quotum.cost_batches (
        tenant_id, window_reference, identifier, event_name, customer_id, value, stamped_at, state,
        first_sent_at, unsettled_since, created_at, contents_sha256
    )
    SELECT tenant, n, n, 'calls', 'cus_' || n, used, now(),
        CASE WHEN is_troubled THEN 'failed' ELSE 'settled' END, now(), now(), now(), ''
    FROM each;
    INSERT INTO quotum.gateway_events (
        gateway, id, type, source, as_of, subject, customer_id, named_tenant, outcome, parked_for,
        received_at
    )
    SELECT 'stripe', n, 'invoice.payment_failed', 'event', now(), n, n, '',
        CASE WHEN is_troubled THEN 'parked' ELSE 'applied' END,
        CASE WHEN is_troubled THEN 'unknown_tenant' END, now()
    FROM each;

    INSERT INTO quotum.customers (tenant_id, id, name, email, created_at)
    SELECT tenant, 'cst', 'Shop', '', now() FROM each;
    INSERT INTO quotum.products SELECT tenant, 'prd', 'Hosting', 900, 'USD', '', now()
    FROM each;
    INSERT INTO quotum.recurring_sales (
        tenant_id, id, customer_id, product_id, quantity, unit_price_minor, discount_percent,
        total_minor, currency, starts_on, payment_method, payment_link, bills_from, created_at
    )
    SELECT tenant, 'sale', 'cst', 'prd', 1, 900, 0, 900, 'USD', month, '', '', month, now()
    FROM each;
    INSERT INTO quotum.orders (tenant_id, id, customer_id, currency, due_on, created_at)
    SELECT tenant, 'ord', 'cst', 'USD', month, now() FROM each;
    INSERT INTO quotum.order_items
    SELECT tenant, 'sale', month AT TIME ZONE 'UTC', 'ord', 'prd', 'Hosting', 1, 900, 0, 900, 1,
        '', ''
    FROM each;
"""

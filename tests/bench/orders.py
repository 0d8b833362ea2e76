"""Whether the orders sweep grows in step with what is due, and what a list's last page costs."""

from functools import partial

from tests.bench.load import median_microseconds
from tests.bench.population import populated
from tests.bench.sweeps import MAX_ROUNDS, own_redis, sweep_beside
from tests.support.deployment import connected
from tests.support.processes import running, serving

SIZES = (10_000, 100_000)
PAGE = 100
LISTS = ("ListCustomers", "ListRecurringSales", "ListOrders")

# One tenant, with a customer for each sale.
_DUE_SALES = """
    WITH product AS (
        INSERT INTO quotum.products VALUES ('tenant-0', 'p', 'Tea', 1000, 'BRL', '', now())
    ), customers AS (
        INSERT INTO quotum.customers (tenant_id, id, name, email, created_at)
        SELECT 'tenant-0', md5(n::text), 'Customer ' || n, '', now()
        FROM generate_series(1, $1) AS n
        RETURNING id
    )
    INSERT INTO quotum.recurring_sales
    SELECT 'tenant-0', md5(id), id, 'p', 1, 1000, 0, 1000, 'BRL', extract(day FROM today), today,
        NULL, NULL, '', '', today, 0, today, now()
    FROM customers, LATERAL (SELECT (now() AT TIME ZONE 'UTC')::date) AS clock (today)
"""


async def orders(postgres, report):
    megabytes, pages = {due: [] for due in SIZES}, {}

    async def seconds(due):
        async with (
            populated(postgres, 1) as deployment,
            connected(deployment.superuser_url) as admin,
        ):
            await admin.execute(_DUE_SALES, due)
            await admin.execute("VACUUM ANALYZE")
            await admin.execute("CHECKPOINT")
            env = deployment.env | {"QUOTUM_REDIS_URL": redis_url}
            async with running("worker", env=env) as worker:
                await worker.logged("working")
                megabytes[due].append(await sweep_beside("orders", None, worker, env, due))
            assert await admin.fetchval("SELECT sum(total_minor) FROM quotum.orders") == due * 1000
            if due == SIZES[-1] and not pages:
                await admin.execute("VACUUM ANALYZE")
                pages.update(await _time_pages(deployment, report))
            took = await admin.fetchval("SELECT ended_at - started_at FROM quotum.sweep_runs")
            return took.total_seconds()

    with own_redis() as redis_url:
        contenders = {f"{due:,} due": partial(seconds, due) for due in SIZES}
        small, large = (await report.interleave(contenders, "s", MAX_ROUNDS)).values()
    report.growth("bill ten times the sales", small, large, *megabytes.values())
    for name, (first, last) in pages.items():
        report.ratio(f"{name}: the last page against the first", last, first, at_most=2)


async def _time_pages(deployment, report):
    times = {}
    async with serving(deployment.env, deployment.admin_key) as server:
        for name in LISTS:
            call, token = partial(getattr(server.api, name), tenant_id="tenant-0"), ""
            for size in [1000] * (SIZES[-1] // 1000 - 1) + [1000 - PAGE]:
                token = (await call(page_size=size, page_token=token)).next_page_token
            assert not (await call(page_size=PAGE, page_token=token)).next_page_token
            contenders = {
                f"{name}, {which} page": partial(
                    median_microseconds, partial(call, page_size=PAGE, page_token=start), 0.2
                )
                for which, start in (("first", ""), ("last", token))
            }
            times[name] = (await report.interleave(contenders, "µs")).values()
    return times

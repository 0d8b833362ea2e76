"""What properties cost a decision, and whether reports keep up with the ledger's size."""

import asyncio
import itertools
import random
import tempfile
import time
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import psutil

from quotum.limits.reports.summing import sum_usage
from quotum_client import AsyncClient
from tests.bench.clients import CALLERS
from tests.bench.decisions import TENANTS
from tests.bench.load import calls_per_second, median_microseconds
from tests.bench.population import populated
from tests.support.deployment import connected
from tests.support.processes import running, serving
from tests.support.usage import sums

SIZES = (100_000, 1_000_000)
PROPERTIES = [
    {"model": model, "region": region, "feature": feature}
    for model, region, feature in itertools.product(
        ("small", "medium", "large"), ("eu", "us", "asia"), ("chat", "search", "agent", "batch")
    )
]

# Evenly over a month, by three models and twenty members.
_USES = """
    INSERT INTO quotum.ledger (
        tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
        operation, idempotency_key, reference, actor, correlation_id, labels
    )
    SELECT $1, 'api_calls', '2026-03-01', 1, n, instant, instant, 'consume', md5(n::text), '',
        'bench', '',
        jsonb_build_object('property.model', 'm' || n % 3, 'entity.member', 'e' || n % 20)
    FROM generate_series(0, $2 - 1) AS n,
        LATERAL (SELECT timestamptz '2026-03-01Z' + interval '744 hours' * n / $2) AS at (instant)
"""


async def properties(postgres, report):
    async with (
        populated(postgres, TENANTS) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
        AsyncClient(server.address, api_key=deployment.admin_key) as client,
    ):

        async def consume(choices):
            tenant, chosen = random.choice(deployment.tenants), random.choice(choices)
            return await client.consume(tenant, {"api_calls": 1}, properties=chosen)

        contenders = {
            name: partial(calls_per_second, partial(consume, choices), report.seconds, CALLERS)
            for name, choices in {"three properties": PROPERTIES, "none": [None]}.items()
        }
        three, none = (await report.interleave(contenders, "calls/s")).values()
    report.ratio("Decisions with three properties, against none", three, none, at_least=0.85)


async def queries(postgres, report):
    async with (
        populated(postgres, len(SIZES)) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
        deployment.database() as database,
    ):
        sizes = dict(zip(deployment.tenants, SIZES, strict=True))
        for tenant, size in sizes.items():
            await _add_uses(deployment, tenant, size)
        started = time.perf_counter()
        await sum_usage(database)
        each = (time.perf_counter() - started) / sum(SIZES) * 1e6

        async def month(tenant):
            span = {"start": "2026-03-01", "end": "2026-04-01", "bucket": "day"}
            found = await sums(server.api, tenant, "api_calls", "property.model", **span)
            assert (len(found), sum(found.values())) == (31 * 3, sizes[tenant])
            return True

        contenders = {
            f"{size:,} uses": partial(median_microseconds, partial(month, tenant), report.seconds)
            for tenant, size in sizes.items()
        }
        small, large = (await report.interleave(contenders, "µs")).values()
    report.ratio("A month by day and model, with ten times the uses", large, small, at_most=2)
    report.figure("Time to sum an entry", each, f"{each:.1f} µs")


async def export(postgres, report):
    async with AsyncExitStack() as stack:
        contenders, megabytes = {}, {size: [] for size in SIZES}
        for size in SIZES:
            deployment = await stack.enter_async_context(populated(postgres, 1))
            await _add_uses(deployment, deployment.tenants[0], size)
            server = await stack.enter_async_context(serving(deployment.env, deployment.admin_key))
            env = {"QUOTUM_ADDRESS": server.address, "QUOTUM_API_KEY": deployment.admin_key}
            contenders[f"{size:,} uses"] = partial(_export_seconds, env, size, megabytes[size])
        small, large = (await report.interleave(contenders, "s", fresh_rounds=3)).values()
    report.growth("export ten times the uses", small, large, *megabytes.values())


async def _export_seconds(env, size, megabytes):
    with tempfile.TemporaryDirectory() as folder:
        path, started = Path(folder, "usage.csv"), time.perf_counter()
        async with running("usage", "export", "--output", path, env=env) as command:
            process, peak = psutil.Process(command.pid), 0
            while command.process.poll() is None:
                peak = max(peak, process.memory_info().rss / 10**6)
                await asyncio.sleep(0.05)
            (await command.finished()).succeeded()
        megabytes.append(peak)
        elapsed = time.perf_counter() - started
        with path.open() as rows:
            assert sum(1 for _ in rows) == size + 1
    return elapsed


async def _add_uses(deployment, tenant, size):
    print(f"  adding {size:,} uses", flush=True)
    async with connected(deployment.superuser_url) as superuser:
        await superuser.execute(_USES, tenant, size)
        await superuser.execute("VACUUM ANALYZE quotum.ledger")

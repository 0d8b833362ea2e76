"""Whether a sweep's time grows in step with what is due, and what it costs those beside it."""

import asyncio
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil

from quotum.base.settings import Settings
from quotum.dev import binaries
from quotum.dev.valkey import running_valkey
from tests.base.sweeps.scenes import downgrades, numbered, seed_overdue
from tests.bench.load import Consumer
from tests.bench.population import LIMIT
from tests.support.deployment import Deployment, catalog_data, connected
from tests.support.processes import running, serving

SIZES = (10_000, 100_000)
MAX_ROUNDS = 3
CALLERS = 4
LOOK_EVERY_SECONDS = 0.05


@contextmanager
def own_redis():
    program = binaries.valkey_server(Settings().valkey_server)
    with tempfile.TemporaryDirectory() as folder, running_valkey(Path(folder), program) as valkey:
        yield valkey.url


async def sweeps(postgres, report, sizes=SIZES):
    megabytes, consumers = {due: [] for due in sizes}, []
    with own_redis() as redis_url:
        contenders = {
            f"{due:,} due": partial(_seconds, postgres, redis_url, due, megabytes[due], consumers)
            for due in sizes
        }
        seconds = await report.interleave(contenders, "s", MAX_ROUNDS)
    small, large = seconds.values()
    report.growth("sweep ten times the subscriptions", small, large, *megabytes.values())
    decided, failed = sum(c.allowed.total() for c in consumers), sum(c.failed for c in consumers)
    report.figure("Failed decisions beside a sweep", failed, f"{failed} of {decided:,}", at_most=0)


async def _seconds(postgres, redis_url, due, megabytes, consumers):
    """The decisions are for the very tenants who are being downgraded."""
    deployment = await Deployment.create(postgres, frozen_at=None)
    try:
        catalog = catalog_data()
        catalog["plans"]["free"]["limits"]["api_calls"] = LIMIT
        await deployment.apply(catalog)
        env = deployment.env | {"QUOTUM_REDIS_URL": redis_url}
        async with connected(deployment.superuser_url) as superuser:
            await seed_overdue(superuser, due)
            await superuser.execute("VACUUM ANALYZE")
            await superuser.execute("CHECKPOINT")
            async with (
                running("worker", env=env) as worker,
                serving(env, deployment.admin_key) as server,
            ):
                await worker.logged("working")
                tenants = [numbered(number + 1) for number in range(due)]
                consumers.append(Consumer([server.api.channel], deployment.admin_key, tenants))
                megabytes.append(await sweep_beside("downgrade", consumers[-1], worker, env, due))
            assert await downgrades(superuser) == (due, due, due)
            took = await superuser.fetchval("SELECT ended_at - started_at FROM quotum.sweep_runs")
        return took.total_seconds()
    finally:
        await deployment.drop()


async def sweep_beside(name, consumer, worker, env, due):
    """Returns the worker's peak memory in megabytes."""
    process, peak = psutil.Process(worker.pid), 0
    deadline = time.monotonic() + 60 + due / 100

    async def call():
        while consumer and not is_over:
            await consumer()

    is_over = False
    callers = asyncio.gather(*(call() for _ in range(CALLERS)))
    try:
        async with running("sweep", name, env=env) as command:
            (await command.finished()).succeeded()
        while "sweep ended" not in worker.stderr:
            assert time.monotonic() < deadline, worker.stderr
            peak = max(peak, process.memory_info().rss)
            await asyncio.sleep(LOOK_EVERY_SECONDS)
    finally:
        is_over = True
        await callers
    return peak / 10**6

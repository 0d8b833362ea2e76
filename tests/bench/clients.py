"""The Python client against a Redis rate limiter, and against a bare stub."""

import asyncio
import random
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import quantiles

import limits
import psutil
import redis.asyncio
from limits.aio.storage import RedisStorage
from limits.aio.strategies import FixedWindowRateLimiter

from quotum.base.settings import Settings
from quotum.dev import binaries
from quotum.dev.valkey import running_valkey
from quotum_client import AsyncClient
from tests.bench.decisions import TENANTS, crowds
from tests.bench.load import Consumer, calls_per_second, median_microseconds
from tests.bench.population import LIMIT, audit, populated
from tests.support.processes import serving, sidecar

CALLERS = 256
# Each is a contender, and Quotum is held against the best of them in each round.
POOL_SIZES = (32, CALLERS)
SEEN_TENANTS = 100_000
CHECKS_IN_A_ROW = 1000


class ClientConsumer:
    def __init__(self, client, tenants, dimension="api_calls"):
        self._client, self._tenants, self._dimension = client, tenants, dimension
        self.allowed = Counter()

    async def __call__(self):
        tenant = random.choice(self._tenants)
        await self._client.consume(tenant, {self._dimension: 1})
        self.allowed[tenant] += 1
        return True


async def client(postgres, report):
    async with AsyncExitStack() as stack:
        deployment = await stack.enter_async_context(populated(postgres, TENANTS))
        server = await stack.enter_async_context(serving(deployment.env, deployment.admin_key))
        _, pooled = await stack.enter_async_context(limiters())
        key = (await server.api.new_key("consume", "read")).key
        quotum = await stack.enter_async_context(AsyncClient(server.address, api_key=key))
        consumers = []
        for crowd, tenants in crowds(deployment).items():
            ours, stub = (
                ClientConsumer(quotum, tenants),
                Consumer([server.api.channel], key, tenants),
            )
            rivals = {name: partial(hit, each, tenants) for name, each in pooled.items()}
            consumers += [ours, stub]
            await _compare_crowds(report, crowd, ours, rivals)
            await _compare_one_caller(report, crowd, ours, stub, [*rivals.values()][-1])
        await _compare_feature_checks(report, quotum, server.api, deployment.tenants[0])
        await audit(deployment, consumers)


async def _compare_crowds(report, crowd, ours, rivals):
    tails = {name: [] for name in ("Quotum", *rivals)}
    print(f"  {CALLERS} callers, {crowd} ", end="")
    rates = await report.interleave(
        {
            name: partial(_rate, call, report.seconds, tails[name])
            for name, call in {"Quotum": ours, **rivals}.items()
        },
        "calls/s",
    )
    tails = {name: values[1:] for name, values in tails.items()}
    report.print_medians(tails, "ms at p99")
    best_rates = map(max, zip(*(rates[name] for name in rivals), strict=True))
    best_tails = map(min, zip(*(tails[name] for name in rivals), strict=True))
    report.ratio(f"Throughput against limits, {crowd}", rates["Quotum"], best_rates, at_least=1.5)
    report.ratio(f"p99 latency against limits, {crowd}", tails["Quotum"], best_tails, at_most=2)


async def _rate(call, seconds, tails):
    times = []

    async def timed():
        started = time.perf_counter()
        assert await call()
        times.append(time.perf_counter() - started)
        return True

    rate = await calls_per_second(timed, seconds, CALLERS)
    tails.append(quantiles(times, n=100)[-1] * 1000)
    return rate


async def _compare_one_caller(report, crowd, ours, stub, rival):
    print(f"  one caller, {crowd} ", end="")
    calls = {"client": ours, "bare stub": stub, "limits": rival}
    times = await report.interleave(
        {name: partial(median_microseconds, call, report.seconds) for name, call in calls.items()},
        "µs",
    )
    measure = "One caller's latency against"
    report.ratio(
        f"{measure} a bare stub, {crowd}", times["client"], times["bare stub"], at_most=1.2
    )
    report.ratio(f"{measure} limits, {crowd}", times["client"], times["limits"])


async def _compare_feature_checks(report, quotum, api, tenant):
    async def check_many():
        for _ in range(CHECKS_IN_A_ROW):
            await quotum.has_feature(tenant, "sso")
        await asyncio.sleep(0)  # As any application does, or the watch would go unheard.
        return True

    async def cached():
        return await median_microseconds(check_many, report.seconds) / CHECKS_IN_A_ROW

    rpc = partial(median_microseconds, partial(api.plan, tenant), report.seconds)
    print("  a feature check ", end="")
    times = await report.interleave({"cached": cached, "RPC": rpc}, "µs")
    report.ratio(
        "A cached feature check against an RPC", times["RPC"], times["cached"], at_least=50
    )


@asynccontextmanager
async def limiters():
    """Valkey's address, and a limiter for each size of pool."""
    assert redis.utils.HIREDIS_AVAILABLE
    program = binaries.valkey_server(Settings().valkey_server)
    with tempfile.TemporaryDirectory() as folder, running_valkey(Path(folder), program) as valkey:
        pools = {
            # The plain pool is the faster, but it fails the callers who find it empty.
            size: (
                redis.asyncio.BlockingConnectionPool
                if size < CALLERS
                else redis.asyncio.ConnectionPool
            ).from_url(valkey.url, max_connections=size, socket_timeout=None)
            for size in POOL_SIZES
        }
        yield (
            valkey.url,
            {
                f"limits, {size} connections": FixedWindowRateLimiter(
                    RedisStorage(
                        f"async+{valkey.url}", implementation="redispy", connection_pool=pool
                    )
                )
                for size, pool in pools.items()
            },
        )
        for pool in pools.values():
            await pool.aclose()


MONTHLY = limits.RateLimitItemPerMonth(LIMIT)


def hit(limiter, tenants):
    return limiter.hit(MONTHLY, random.choice(tenants), "api_calls")


async def sidecar_memory(postgres, report):
    async with (
        populated(postgres, SEEN_TENANTS) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
        sidecar(server.address, deployment.admin_key) as relay,
    ):
        unseen, megabytes = list(deployment.tenants), []

        async def caller():
            while unseen:
                tenant = unseen.pop()
                if len(unseen) % (SEEN_TENANTS // 10) == 0:
                    megabytes.append(psutil.Process(relay.pid).memory_info().rss / 1e6)
                    print(f"  {len(unseen):>7,} to go: {megabytes[-1]:.1f} MB", flush=True)
                assert (await relay.api.consume(tenant, api_calls=1)).allowed
                assert await relay.api.plan(tenant) == "pro"

        await asyncio.gather(*(caller() for _ in range(32)))
        peak = max(megabytes)
        measure = f"The sidecar's memory with {SEEN_TENANTS:,} tenants seen"
        report.figure(measure, peak, f"{peak:.0f} MB", at_most=150)

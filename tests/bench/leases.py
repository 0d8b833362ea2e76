"""Leased decisions against a Redis rate limiter, and what they cost Postgres and the holder."""

import asyncio
import os
import random
import sys
import time
from collections import Counter
from functools import partial
from statistics import fmean, quantiles

import limits
import psutil

from quotum_client import AsyncClient, Client
from tests.bench.capacity import SIZES, microseconds
from tests.bench.clients import CALLERS, MONTHLY, SEEN_TENANTS, ClientConsumer, hit, limiters
from tests.bench.decisions import TENANTS, crowds
from tests.bench.load import calls_per_second
from tests.bench.population import audit, populated
from tests.support.deployment import connected
from tests.support.processes import family, serving

# A tenant gets its lease once it has been seen to be busy, and loses it while a rival runs. So each
# round begins with a lead-in, which lasts until this share of the calls is leased.
LEASED_SHARE, LONGEST_LEAD_IN_SECONDS = 0.995, 10
COST_SECONDS = 15
ONE = {"api_calls": 1}


async def leases(postgres, report):
    async with (
        populated(postgres, TENANTS) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
        limiters() as (url, rivals),
    ):
        key = (await server.api.new_key("consume")).key
        run = _Run(report, {"address": server.address, "api_key": key, "lease": set(ONE)})
        for crowd, tenants in crowds(deployment).items():
            await run.compare_crowds(crowd, tenants, rivals)
        await run.compare_one_caller(deployment.tenants[0], url, [*rivals.values()][-1])
        await run.compare_costs(deployment)
        await audit(deployment, [run])


class _Run:
    def __init__(self, report, options):
        self._report, self._options = report, options
        self.allowed = Counter()

    async def _rate(self, tenants, seconds, lead_ins=None, **options):
        async with AsyncClient(**self._options | options) as client:
            if lead_ins is not None:
                lead_ins.append(await self._lead_in(client, tenants))
            consumer = ClientConsumer(client, tenants)
            rate = await calls_per_second(consumer, seconds, CALLERS)
        self.allowed += consumer.allowed
        return rate

    async def _lead_in(self, client, tenants):
        async def call():
            tenant = random.choice(tenants)
            leased.append((await client.consume(tenant, ONE)).leased)
            self.allowed[tenant] += 1

        started, leased = time.perf_counter(), [False]
        while (
            fmean(leased) < LEASED_SHARE and time.perf_counter() < started + LONGEST_LEAD_IN_SECONDS
        ):
            leased.clear()
            await calls_per_second(call, 0.5, CALLERS)
        return time.perf_counter() - started

    async def compare_crowds(self, crowd, tenants, rivals):
        report, lead_ins = self._report, []
        contenders = {"leased": partial(self._rate, tenants, report.seconds, lead_ins)} | {
            name: partial(calls_per_second, partial(hit, each, tenants), report.seconds, CALLERS)
            for name, each in rivals.items()
        }
        print(f"  {CALLERS} callers, {crowd} ", end="")
        ours, *theirs = (await report.interleave(contenders, "calls/s")).values()
        best = map(max, zip(*theirs, strict=True))
        report.ratio(f"Leased throughput against limits, {crowd}", ours, best, at_least=10)
        report.figure("  the longest lead-in", max(lead_ins), f"{max(lead_ins):.1f} s")

    async def compare_one_caller(self, tenant, url, rival):
        sync_rival = limits.strategies.FixedWindowRateLimiter(limits.storage.RedisStorage(url))

        async def leased():
            async with AsyncClient(**self._options) as client:
                times = await self._times(partial(client.consume, tenant, ONE))
            self.allowed[tenant] += len(times)
            return times

        async def sync_leased():
            with Client(**self._options) as client:
                times = await self._times(partial(client.consume, tenant, ONE), is_sync=True)
            self.allowed[tenant] += len(times)
            return times

        sync_hit = partial(sync_rival.hit, MONTHLY, tenant, "api_calls")
        await self._compare_times(
            "async", leased, partial(self._times, partial(hit, rival, [tenant]))
        )
        await self._compare_times("sync", sync_leased, partial(self._times, sync_hit, is_sync=True))

    async def _times(self, call, *, is_sync=False):
        times, end = [], time.perf_counter() + self._report.seconds
        while (started := time.perf_counter()) < end:
            assert call() if is_sync else await call()
            times.append(time.perf_counter() - started)
        return times

    async def _compare_times(self, kind, ours, theirs):
        tails = {"leased": [], "limits": []}

        async def median(name, measure):
            percentiles = quantiles(await measure(), n=100)
            tails[name].append(percentiles[98] * 1e6)
            return percentiles[49] * 1e6

        print(f"  one {kind} caller ", end="")
        contenders = {"leased": ours, "limits": theirs}
        medians = await self._report.interleave(
            {name: partial(median, name, each) for name, each in contenders.items()}, "µs"
        )
        tails = {name: values[1:] for name, values in tails.items()}
        self._report.print_medians(tails, "µs at p99")
        measure = f"One {kind} caller's %s latency against limits"
        self._report.ratio(measure % "median", *medians.values(), at_most=0.1)
        self._report.ratio(measure % "p99", *tails.values(), at_most=1)

    async def compare_costs(self, deployment):
        """From a holder's start to its close, so opening and ending the leases are counted."""
        costs = {}
        async with connected(deployment.superuser_url) as superuser:
            postmaster = psutil.Process(await superuser.fetchval("SELECT pg_backend_pid()")).ppid()

            async def totals():
                _, *stored = await superuser.fetchrow(SIZES)
                return microseconds(family(postmaster)), sum(stored), self.allowed.total()

            for name, lease in (("leased", set(ONE)), ("batched", ())):
                before = await totals()
                await self._rate(deployment.tenants, COST_SECONDS, lease=lease)
                cpu, stored, calls = (a - b for a, b in zip(await totals(), before, strict=True))
                costs[name] = cpu / calls, stored / calls
        for measure, leased, batched in zip(
            ("µs of Postgres's CPU", "bytes stored"), *costs.values(), strict=True
        ):
            shown = f"1/{batched / leased:.0f} ({leased:.1f}, {batched:.0f})"
            self._report.figure(
                f"Leased against batched: {measure}", leased / batched, shown, at_most=0.05
            )


# A process of its own, which imports only the client. Every tenth tenant is busy.
_HOLDER = """
import asyncio, sys
from quotum_client import AsyncClient

async def main():
    unseen = iter(range(int(sys.argv[1])))
    async with AsyncClient(lease={"api_calls"}, timeout=60) as client:
        async def caller():
            for n in unseen:
                for _ in range(1 if n % 10 else 8):
                    await client.consume(f"tenant-{n}", {"api_calls": 1})
        await asyncio.gather(*(caller() for _ in range(256)))
    print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))

asyncio.run(main())
"""


async def holder_memory(postgres, report):
    async with (
        populated(postgres, SEEN_TENANTS) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
    ):
        joined = {"QUOTUM_ADDRESS": server.address, "QUOTUM_API_KEY": deployment.admin_key}
        holder = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", _HOLDER, str(SEEN_TENANTS)),
            env=os.environ | joined,
            stdout=asyncio.subprocess.PIPE,
        )
        peak = int((await holder.communicate())[0]) * 1024 / 1e6
        measure = f"A holder's memory with {SEEN_TENANTS:,} tenants seen"
        report.figure(measure, peak, f"{peak:.0f} MB", at_most=150)

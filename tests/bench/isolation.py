"""Three servers at SERIALIZABLE against three at READ COMMITTED, beside other work."""

import asyncio
import random
from contextlib import AsyncExitStack, asynccontextmanager

from tests.bench.decisions import TENANTS
from tests.bench.gateway_traffic import GATEWAY_SETTINGS, GatewayTraffic
from tests.bench.load import Consumer, calls_per_second
from tests.bench.population import audit, populated
from tests.support.metrics import scraped_at
from tests.support.processes import serving

SERVERS = 3
READS_PER_SECOND = 100


async def isolation(postgres, report):
    async with AsyncExitStack() as stack:
        sides = {
            level: await stack.enter_async_context(_side(postgres, level))
            for level in ("read_committed", "serializable")
        }

        def contender(deployment, servers, consumer, events):
            async def run():
                async with events.posting(), _reading(servers, deployment.tenants):
                    return await calls_per_second(consumer, 2 * report.seconds)

            return run

        rates = await report.interleave(
            {n: contender(*side) for n, side in sides.items()}, "calls/s"
        )
        measure = "Three servers at SERIALIZABLE, against READ COMMITTED"
        report.ratio(measure, rates["serializable"], rates["read_committed"], at_least=0.8)
        report.figure("  Failed calls", sum(side[2].failed for side in sides.values()), at_most=0)
        for level, (*_, events) in sides.items():
            await events.report(report, f", {level}")
        servers = sides["serializable"][1]
        for work in ("decision", "entitlements", "gateway_event"):
            retried = [
                (await scraped_at(each.http_url))["serialization_failures_total", work]
                for each in servers
            ]
            report.figure(f"  Transactions retried: {work}", int(sum(retried)))


@asynccontextmanager
async def _side(postgres, level):
    async with populated(postgres, TENANTS) as deployment, AsyncExitStack() as stack:
        env = deployment.env | GATEWAY_SETTINGS | {"QUOTUM_ISOLATION": level}
        servers = [
            await stack.enter_async_context(serving(env, deployment.admin_key))
            for _ in range(SERVERS)
        ]
        channels = [each.api.channel for each in servers]
        consumer = Consumer(channels, deployment.admin_key, deployment.tenants)
        yield deployment, servers, consumer, GatewayTraffic(deployment, servers)
        await audit(deployment, [consumer])


@asynccontextmanager
async def _reading(servers, tenants):
    """A read that fails ends the benchmark."""

    async def keep_reading():
        while True:
            api = random.choice(servers).api
            reads.create_task(api.GetEntitlements(tenant_id=random.choice(tenants)))
            await asyncio.sleep(1 / READS_PER_SECOND)

    async with asyncio.TaskGroup() as reads:
        schedule = reads.create_task(keep_reading())
        yield
        schedule.cancel()

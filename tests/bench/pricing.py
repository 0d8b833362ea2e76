"""What actions, caps, rolling windows and rollover cost a decision."""

import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

from quotum_client import AsyncClient
from tests.bench.clients import CALLERS, ClientConsumer
from tests.bench.decisions import TENANTS, crowds
from tests.bench.load import calls_per_second, median_microseconds
from tests.bench.population import LIMIT, audit, populated, roomy_catalog
from tests.support.api import items
from tests.support.deployment import connected
from tests.support.processes import serving

RATE = 4
SLICES = 50
FEW_USES, MANY_USES = 100, 100_000
IDLE_DAYS = 400
DAYS_CARRIED = 30
FIRST_CALLS = 100

_LIMITED = {
    "credits": {"kind": "flow", "window": "billing_month"},
    "daily_credits": {"caps": "credits", "window": "day"},
    "credits_per_minute": {"caps": "credits", "window": {"rolling": "60s"}},
    "rolling": {"kind": "flow", "window": {"rolling": "1d"}},
    "carried": {"kind": "flow", "window": "day"},
}


def _priced_catalog():
    catalog = roomy_catalog()
    catalog["dimensions"] |= {**_LIMITED, "images": {"costs": {"credits": RATE}}}
    for plan in (catalog["plans"]["free"], catalog["plans"]["pro"]):
        plan["limits"] |= dict.fromkeys(_LIMITED, LIMIT)
        plan["rollover"] = {"carried": {"windows": DAYS_CARRIED}}
    return catalog


@asynccontextmanager
async def served(postgres, catalog):
    async with (
        populated(postgres, TENANTS, catalog=catalog) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
        AsyncClient(server.address, api_key=deployment.admin_key) as client,
    ):
        yield deployment, server.api, client


async def pricing(postgres, report):
    await _actions(postgres, report)
    async with served(postgres, _priced_catalog()) as (deployment, api, client):
        await _full_rolling_window(report, deployment.tenants, api, client)
        await _first_call(report, deployment.tenants, api, client)


def batched(report, consumer):
    return calls_per_second(consumer, report.seconds, CALLERS)


async def _actions(postgres, report):
    async with (
        served(postgres, roomy_catalog()) as (plain, _, plain_client),
        served(postgres, _priced_catalog()) as (priced, _, client),
    ):
        rows = []
        for crowd, tenants in crowds(plain).items():
            consumers = {
                "plain": ClientConsumer(plain_client, tenants),
                "plain, beside pools and caps": ClientConsumer(client, tenants),
                "an action": ClientConsumer(client, tenants, "images"),
            }
            rows.append(consumers)
            print(f"  {crowd} ", end="")
            contenders = {name: partial(batched, report, c) for name, c in consumers.items()}
            usual, beside, action = (await report.interleave(contenders, "calls/s")).values()
            report.ratio(f"An action on a pool with two caps, {crowd}", action, usual, at_least=0.5)
            report.ratio(f"A plain decision beside those, {crowd}", beside, usual, at_least=0.95)
        await audit(plain, [row["plain"] for row in rows])
        async with connected(priced.owner_url) as owner:
            spent = await owner.fetchval(
                "SELECT sum(used) FROM quotum.counters WHERE dimension = 'credits'"
            )
        assert spent == RATE * sum(row["an action"].allowed.total() for row in rows)


async def _full_rolling_window(report, tenants, api, client):
    """Measuring adds uses, so each round takes a new tenant for the window that holds few."""
    full, *others = tenants[: report.rounds + 2]
    uses = {full: MANY_USES} | dict.fromkeys(others, FEW_USES)
    print(f"  filling a rolling window with {MANY_USES:,} uses ", end="", flush=True)
    now = datetime.now(UTC)
    for age in range(SLICES, 0, -1):
        await api.set_clock(now - age * timedelta(days=1) / 60)
        for tenant, count in uses.items():
            keys = [f"{age}-{n}" for n in range(count // SLICES)]
            request = {"tenant_id": tenant, "items": items(rolling=1)}
            for start in range(0, len(keys), 1000):
                await api.BatchCheckAndConsume(
                    requests=[request | {"idempotency_key": k} for k in keys[start : start + 1000]]
                )
    await api.SetTestClock()
    assert {tenant: await api.used(tenant, "rolling") for tenant in uses} == uses

    def rate(tenant):
        return batched(report, ClientConsumer(client, [tenant], "rolling"))

    contenders = {"few uses": lambda: rate(others.pop()), "many uses": lambda: rate(full)}
    few, many = (await report.interleave(contenders, "calls/s")).values()
    measure = f"A rolling window with {MANY_USES:,} uses against {FEW_USES}"
    report.ratio(measure, many, few, at_least=0.9)


async def _first_call(report, tenants, api, client):
    busy, *idle = tenants
    each_round = min(FIRST_CALLS, len(idle) // (report.rounds + 1))
    idle = idle[: each_round * (report.rounds + 1)]
    last = idle[0]
    for tenant in idle:
        await client.consume(tenant, {"carried": 1})
    await api.set_clock(datetime.now(UTC) + timedelta(days=IDLE_DAYS))

    async def first_calls():
        times = []
        for _ in range(each_round):
            started = time.perf_counter()
            await client.consume(idle.pop(), {"carried": 1})
            times.append(time.perf_counter() - started)
        return median(times) * 1e6

    print("  one caller ", end="")
    plain = partial(median_microseconds, ClientConsumer(client, [busy]), report.seconds)
    times = await report.interleave({"plain": plain, "first call": first_calls}, "µs")
    measure = f"Latency of the first call after {IDLE_DAYS} idle days of rollover"
    report.ratio(measure, times["first call"], times["plain"], at_most=3)
    assert await api.remaining(last, "carried") == (DAYS_CARRIED + 1) * LIMIT - 1

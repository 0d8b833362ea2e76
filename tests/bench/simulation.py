"""Whether a simulation keeps up with deciding, grows in step, and leaves decisions alone.

BENCH_SIMULATION_USES turns the larger size down from a million.
"""

import asyncio
import json
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from quotum_client import AsyncClient
from tests.bench.clients import CALLERS, ClientConsumer
from tests.bench.load import Consumer
from tests.bench.population import populated, roomy_catalog
from tests.support.deployment import connected
from tests.support.processes import running, serving

USES = int(os.environ.get("BENCH_SIMULATION_USES", "1000000"))
TENANTS = 1000

_OTHERS = "datname = current_database() AND pid <> pg_backend_pid()"
_SIMULATION = f"SELECT max(pid) FROM pg_stat_activity WHERE {_OTHERS} AND query LIKE '%pg_temp.%'"
_WAITING = f"""
    SELECT count(*) FROM pg_stat_activity WHERE {_OTHERS} AND $1 = ANY (pg_blocking_pids(pid))
"""


async def simulation(postgres, report):
    """The uses are real calls, in batches. The catalog denies a tenth, among nearly all tenants."""
    async with (
        populated(postgres, TENANTS) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
        AsyncClient(server.address, api_key=deployment.admin_key) as client,
    ):
        consumer = ClientConsumer(client, deployment.tenants)
        beside = Consumer([server.api.channel], deployment.admin_key, deployment.tenants)
        deciding, figures = 0, []
        for uses in (USES // 10, USES):
            deciding += await _decide(consumer, uses - consumer.allowed.total())
            limit = uses * 9 // 10 // TENANTS
            run, told = await _simulate(deployment, limit)
            allowed = consumer.allowed + beside.allowed
            assert {each["tenant_id"]: each["count"] for each in told["denied"]} == {
                tenant: used - limit for tenant, used in allowed.items() if used > limit
            }
            figures.append(run)
            print(f"  {uses:,} uses: decided in {deciding:.1f} s, simulated in {run.seconds:.1f} s")
            if uses < USES:
                watched, _ = await _simulate(deployment, limit, beside)

    small, large = figures
    report.ratio(
        "Time to simulate ten times the uses", [large.seconds], [small.seconds], at_most=12
    )
    report.ratio(
        f"Simulating {USES:,} uses, against deciding", [large.seconds], [deciding], at_most=1
    )
    for name in large.megabytes:
        more = large.megabytes[name] - small.megabytes[name]
        shown = f"{more:.1f} MB, to {large.megabytes[name]:.0f}"
        report.figure(f"Growth of {name}'s memory for it", more, shown, at_most=10)
    shown = f"{beside.failed} of {beside.allowed.total():,}"
    report.figure("Failed decisions beside a simulation", beside.failed, shown, at_most=0)
    report.figure("Sessions seen waiting for its locks", watched.waits, at_most=0)


async def _decide(consumer, uses):
    left = iter(range(uses))

    async def caller():
        for _ in left:
            assert await consumer()

    began = time.perf_counter()
    await asyncio.gather(*(caller() for _ in range(CALLERS)))
    return time.perf_counter() - began


class _Run:
    def __init__(self):
        self.seconds, self.waits = 0, 0
        self.megabytes = {"the command": 0, "its session": 0}

    async def watch(self, superuser, command, beside):
        session = None
        while command.process.poll() is None:
            session = session or await superuser.fetchval(_SIMULATION)
            for name, pid in zip(self.megabytes, (command.pid, session), strict=False):
                with suppress(psutil.NoSuchProcess):
                    if pid:
                        memory = psutil.Process(pid).memory_info()
                        own = (memory.rss - memory.shared) / 2**20
                        self.megabytes[name] = max(self.megabytes[name], own)
            if beside:
                *_, waits = await asyncio.gather(
                    *(beside() for _ in range(8)), superuser.fetchval(_WAITING, session)
                )
                self.waits += waits
            await asyncio.sleep(0.02)


async def _simulate(deployment, limit, beside=None):
    catalog, run = roomy_catalog(), _Run()
    catalog["plans"]["pro"]["limits"]["api_calls"] = limit
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "catalog.yaml")
        file.write_text(yaml.dump(catalog, sort_keys=False))
        arguments = ("catalog", "simulate", file, "--format", "json")
        async with connected(deployment.superuser_url) as superuser:
            began = time.perf_counter()
            async with running(*arguments, env=deployment.env) as command:
                await run.watch(superuser, command, beside)
                run.seconds = time.perf_counter() - began
                return run, json.loads((await command.finished()).succeeded())

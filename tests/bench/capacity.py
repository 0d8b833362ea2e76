"""What a decision costs in CPU time, log and storage."""

from contextlib import suppress

import psutil

from quotum_client import AsyncClient
from tests.bench.clients import CALLERS, ClientConsumer
from tests.bench.decisions import TENANTS
from tests.bench.load import Consumer, calls_per_second
from tests.bench.population import audit, populated
from tests.support.deployment import connected
from tests.support.processes import family, serving

SIZES = """
    SELECT pg_current_wal_lsn() - '0/0' AS "log",
        pg_total_relation_size('quotum.ledger') AS "ledger, with its indexes",
        pg_total_relation_size('quotum.decisions') AS "stored answer, with its indexes",
        pg_total_relation_size('quotum.reservations') AS "leases, with their indexes"
"""


def microseconds(processes):
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # Its ended children too.
    return total * 1e6


async def capacity(postgres, report):
    async with (
        populated(postgres, TENANTS) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
        AsyncClient(server.address, api_key=deployment.admin_key) as client,
        connected(deployment.superuser_url) as superuser,
    ):
        backend = psutil.Process(await superuser.fetchval("SELECT pg_backend_pid()"))
        unary = Consumer([server.api.channel], deployment.admin_key, deployment.tenants)
        batched = ClientConsumer(client, deployment.tenants)

        async def totals():
            sizes = await superuser.fetchrow(SIZES)
            return {
                "µs of the server's CPU": microseconds(family(server.pid)),
                "µs of Postgres's CPU": microseconds(family(backend.ppid())),
                **{f"bytes of {name}": float(size) for name, size in sizes.items()},
            }

        await calls_per_second(batched, seconds=2, callers=CALLERS)  # Opens every tenant's window.
        for name, consumer, callers in (
            ("batched by the client", batched, CALLERS),
            ("64 unary callers", unary, 64),
            ("one caller", unary, 1),
        ):
            before, earlier = await totals(), consumer.allowed.total()
            rate = await calls_per_second(consumer, report.rounds * report.seconds * 2, callers)
            decided = consumer.allowed.total() - earlier
            report.figure(f"Decisions a second, {name}", rate, f"{rate:,.0f}")
            stored = 0
            for measure, after in (await totals()).items():
                each = (after - before[measure]) / decided
                report.figure(f"  {measure}", each, f"{each:,.0f}")
                stored += each if "indexes" in measure else 0
            if consumer is batched:
                report.figure("  bytes stored in all", stored, f"{stored:,.0f}", at_most=633)
        await audit(deployment, [unary, batched])

"""A server that is offered ten times what it can decide."""

import asyncio
import itertools
import math
import random
import time
from collections import Counter
from contextlib import asynccontextmanager
from functools import partial
from statistics import median, quantiles

import psutil

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.bench.decisions import TENANTS
from tests.bench.flood import Flood
from tests.bench.population import audit, populated
from tests.support.processes import serving
from tests.support.waiting import eventually

TIMES = 10
CONNECTIONS = 16
TICK_SECONDS = 0.005
SERIAL = b"############"
# Requests in a call, and the numbers of calls in flight among which the peak is sought.
SHAPES = {"unary calls": (1, (64, 256)), "batches of 128": (128, (3, 8))}


class Crowd:
    """Sends requests for one unit under fresh keys, and tallies what it is told."""

    def __init__(self, server, key, tenants, size):
        self._server, self._key, self.size = server, key, size
        drawn = (random.choices(tenants, k=size) for _ in range(4 * len(tenants) // size))
        self._calls = (
            (tenants, template.replace(SERIAL, b"%012x" % serial))
            for serial, (tenants, template) in enumerate(
                itertools.cycle((each, self._template(each)) for each in drawn)
            )
        )
        self.allowed, self.decided, self.megabytes = Counter(), 0, 0

    def _template(self, tenants):
        requests = [
            pb.CheckAndConsumeRequest(
                tenant_id=tenant,
                idempotency_key=f"{random.getrandbits(80):020x}{SERIAL.decode()}",
                items=[pb.Item(dimension="api_calls", quantity=1)],
            )
            for tenant in tenants
        ]
        batch = pb.BatchCheckAndConsumeRequest(requests=requests)
        return (requests[0] if self.size == 1 else batch).SerializeToString()

    def _allowed_in(self, answer):
        if self.size == 1:
            return [pb.CheckAndConsumeResponse.FromString(answer).allowed]
        results = pb.BatchCheckAndConsumeResponse.FromString(answer).results
        return [each.response.allowed for each in results]

    def _ended(self, tenants, seconds, answer):
        allowed = answer and list(itertools.compress(tenants, self._allowed_in(answer)))
        if allowed:
            self.allowed.update(allowed)
            self.decided += len(allowed)
        (self.answered if allowed else self.refused).append(seconds)

    @asynccontextmanager
    async def _connected(self, connections, on_end):
        method = "CheckAndConsume" if self.size == 1 else "BatchCheckAndConsume"
        host, port = self._server.address.split(":")
        flood = partial(Flood, f"/quotum.v1.EntitlementService/{method}", self._key, on_end)
        connect = asyncio.get_running_loop().create_connection
        floods = [(await connect(flood, host, port))[1] for _ in range(connections)]
        self.answered, self.refused = [], []
        yield floods
        await eventually(lambda: asyncio.sleep(0, not any(each.open for each in floods)), 60)
        for each in floods:
            each.transport.close()

    async def closed_loop(self, in_flight, seconds):
        """Decisions a second, when each answer brings the next call."""
        ended = asyncio.Event()
        async with self._connected(1, lambda *end: (self._ended(*end), ended.set())) as (flood,):
            before, started = self.decided, time.perf_counter()
            while (elapsed := time.perf_counter() - started) < seconds:
                flood.send(itertools.islice(self._calls, in_flight - len(flood.open)))
                await ended.wait()
                ended.clear()
            return (self.decided - before) / elapsed

    async def open_loop(self, per_second, seconds):
        """Requests sent and decided in a second, when calls come on time whatever is answered."""
        async with self._connected(CONNECTIONS, self._ended) as floods:
            turns = itertools.cycle(floods)
            before, started, sent = self.decided, time.perf_counter(), 0
            while (elapsed := time.perf_counter() - started) < seconds:
                due = int(elapsed * per_second / self.size) - sent
                sent += next(turns).send(itertools.islice(self._calls, due))
                self.megabytes = max(self.megabytes, self._resident())
                await asyncio.sleep(TICK_SECONDS)
            return sent * self.size / elapsed, (self.decided - before) / elapsed

    def _resident(self):
        return psutil.Process(self._server.pid).memory_info().rss / 1e6


async def overload(postgres, report):
    for shape, (size, in_flight) in SHAPES.items():
        async with (
            populated(postgres, TENANTS) as deployment,
            serving(deployment.env, deployment.admin_key) as server,
        ):
            crowd = Crowd(server, deployment.admin_key, deployment.tenants, size)
            await crowd.closed_loop(in_flight[0], seconds=3)  # Opens every tenant's window.
            await flood_rounds(report, crowd, shape, in_flight)
            await audit(deployment, [crowd])


async def flood_rounds(report, crowd, shape, in_flight):
    rounds = [await _round(crowd, in_flight, report.seconds) for _ in range(report.rounds)]
    peak, crowded, offered, kept, refusal, slow_refusal, answer = zip(*rounds, strict=True)
    report.print_medians({"peak": peak, "offered": offered, "kept": kept}, "a second")
    measure = f"Throughput with ten times the callers, {shape}"
    report.ratio(measure, crowded, peak, at_least=0.7)
    report.ratio(f"Load offered against the peak, {shape}", offered, peak, at_least=9.5)
    report.ratio("Throughput under it, against the peak", kept, peak, at_least=0.7)
    for measure, seconds in (
        ("Its median time to refuse", refusal),
        ("Its p99 time to refuse", slow_refusal),
        ("Its median time to allow", answer),
    ):
        report.figure(measure, median(seconds), f"{median(seconds) * 1000:.0f} ms")
    most = crowd.megabytes
    report.figure("The server's memory under it", most, f"{most:.0f} MB", at_most=200)


async def _round(crowd, in_flight, seconds):
    peak = max([await crowd.closed_loop(each, seconds) for each in in_flight])
    crowded = await crowd.closed_loop(TIMES * in_flight[0], seconds)
    offered, kept = await crowd.open_loop(TIMES * peak, 3 * seconds)
    refusals = quantiles(crowd.refused, n=100) if len(crowd.refused) > 1 else [math.nan] * 99
    return peak, crowded, offered, kept, refusals[49], refusals[98], median(crowd.answered)

"""A quiet tenant's p99 beside each kind of noisy neighbour, against its p99 alone."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

import grpc

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.bench.population import populated, roomy_catalog
from tests.support import noise
from tests.support import stripe_events as stripe
from tests.support.api import Api
from tests.support.deployment import connected
from tests.support.guards import insert, install
from tests.support.processes import serving

MOST_MILLISECONDS = 500
QUIET_SECONDS = 0.5  # For the last noise to die down.
ALONE = "nobody"


async def neighbours(postgres, report):
    async with populated(postgres, 1) as deployment, connected(deployment.owner_url) as owner:
        await deployment.apply(noise.crowded_catalog(roomy_catalog()))
        env = deployment.env | {"QUOTUM_STRIPE_WEBHOOK_SECRETS": stripe.SECRET}
        async with (
            serving(env, deployment.admin_key) as server,
            # A connection of its own, as another application's would be.
            grpc.aio.insecure_channel(
                server.address, [("grpc.use_local_subchannel_pool", 1)]
            ) as channel,
        ):
            noisy = Neighbours(deployment, Api(channel, deployment.admin_key), owner)
            await noisy.move_in()
            kinds = {
                ALONE: noisy.nobody,
                "a locked tenant with 144 calls waiting": noisy.locked_tenant,
                "a locked counter": partial(noisy.locked_rows, "counters"),
                "locked grants": partial(noisy.locked_rows, "grants"),
                "an open guarded insert and a catalog apply": noisy.open_insert,
                "denials with 1,000 grants and 50 plans": noisy.denials,
                "10,000 reservations lapsing": noisy.lapses,
                "consuming and refunding 1,000 grants": noisy.refunds,
                "an export of 150,000 entries": noisy.export,
                "batches of 1,000 requests": partial(noisy.flood, {"api_calls": 1}),
                "batches of 1,000 requests of 100 items": partial(noisy.flood, noise.WIDE),
            }
            slowest = []
            p99 = partial(_p99, server.api, deployment.tenants[0], report.seconds, slowest)
            times = await report.interleave(
                {name: partial(p99, kind) for name, kind in kinds.items()}, "ms", report.rounds
            )
    alone = median(times.pop(ALONE))
    for name, values in times.items():
        shown = f"{median(values):.0f} ms, {median(values) / alone:.1f}x alone"
        report.figure(f"p99 beside {name}", median(values), shown, at_most=MOST_MILLISECONDS)
    most = max(slowest)
    report.figure("The slowest call beside any", most, f"{most:.0f} ms", at_most=MOST_MILLISECONDS)


async def _p99(api, tenant, seconds, slowest, neighbour):
    """Of a decision, which needs the lane, and a read, which needs the pool, in turn."""
    times = []
    await asyncio.sleep(QUIET_SECONDS)
    async with neighbour() as unfinished:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end or (unfinished and unfinished()):
            for call in (api.consume(tenant, api_calls=1), api.ListUsage(tenant_id=tenant)):
                started = time.perf_counter()
                await call
                times.append(time.perf_counter() - started)
    slowest.append(max(times) * 1000)
    return sorted(times)[len(times) * 99 // 100] * 1000


@asynccontextmanager
async def _repeating(*calls):
    async def repeat(call):
        while True:
            try:
                await call()
            except grpc.aio.AioRpcError as error:
                if error.code() is not grpc.StatusCode.UNAVAILABLE:
                    raise
                await asyncio.sleep(0.1)

    tasks = noise.started(map(repeat, calls))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        for task in tasks:
            with suppress(asyncio.CancelledError):
                await task


class Neighbours:
    """Each kind is a context, within which it makes its noise. It may yield a function that
    tells whether it needs more time."""

    def __init__(self, deployment, api, owner):
        self._deployment, self._api, self._owner = deployment, api, owner

    async def move_in(self):
        await self._api.new_tenant("pro", id="large")
        await noise.add_entries(self._owner, "large", 150_000)
        await self._api.new_tenant(id="granted")
        await noise.add_grants(self._owner, "granted", "emails", 1000)
        await self._api.consume("granted", emails=1)
        await self._owner.execute("CREATE TABLE projects (tenant text)")
        await install(self._owner, "projects")

    def nobody(self):
        return _repeating()

    @asynccontextmanager
    async def locked_tenant(self):
        customer = f"cus_{time.monotonic_ns()}"
        tenant = await self._with_overdue_reservations(1, stripe_customer_id=customer)
        calls = [*noise.gated_calls(self._api, tenant, customer).values()] * 24
        gate = f"SELECT FROM quotum.tenants WHERE id = '{tenant}' FOR UPDATE"
        async with self._holding(gate), _repeating(*calls):
            yield

    @asynccontextmanager
    async def locked_rows(self, table):
        rows = f"SELECT FROM quotum.{table} WHERE tenant_id = 'granted' FOR UPDATE"
        calls = [partial(self._api.consume, "granted", emails=1)] * 24
        async with self._holding(rows), _repeating(*calls):
            yield

    @asynccontextmanager
    async def open_insert(self):
        catalog = noise.crowded_catalog(roomy_catalog())
        catalog["plans"]["free"]["name"] = f"Free {time.monotonic_ns()}"
        async with self._holding(insert("large")):
            applying = asyncio.ensure_future(self._deployment.apply(catalog))
            yield
        await applying

    def denials(self):
        return _repeating(self._batch(noise.uses("granted", 128, emails=5000)))

    @asynccontextmanager
    async def lapses(self):
        tenant = await self._with_overdue_reservations(10_000)
        decision = asyncio.ensure_future(self._api.consume(tenant, api_calls=1))
        yield lambda: not decision.done()
        await decision

    def refunds(self):
        async def consume_and_refund():
            key = str(time.monotonic_ns())
            if (await self._api.consume("granted", key, emails=100)).allowed:
                await self._api.refund("granted", key)

        return _repeating(*[consume_and_refund] * 10)

    def export(self):
        return _repeating(
            *[partial(self._api.ExportTenant, tenant_id="large", page_size=1000)] * 24
        )

    @asynccontextmanager
    async def flood(self, quantities):
        """It lasts until its first batch is answered. Replays cost less, so all keys are new."""
        request = pb.BatchCheckAndConsumeRequest(requests=noise.uses("large", 1000, **quantities))
        send = self._api.channel.unary_unary("/quotum.v1.EntitlementService/BatchCheckAndConsume")

        def call():
            prefix = time.monotonic_ns()
            for n, each in enumerate(request.requests):
                each.idempotency_key = f"{prefix}-{n}"
            metadata = [("authorization", f"Bearer {self._api.key}")]
            return send(request.SerializeToString(), metadata=metadata)

        first = call()
        async with _repeating(*[call] * 7):
            yield lambda: not first.done()
        print("" if await first.code() is grpc.StatusCode.OK else "(a batch was refused)", end="")

    def _batch(self, requests):
        return partial(self._api.BatchCheckAndConsume, requests=requests)

    async def _with_overdue_reservations(self, count, **fields):
        await self._api.set_clock(datetime.now(UTC) - timedelta(minutes=2))
        tenant = await self._api.new_tenant("pro", **fields)
        for _ in range(0, count, 1000):
            await self._batch(noise.uses(tenant, min(count, 1000), seconds=60, api_calls=1))()
        await self._api.SetTestClock()
        return tenant

    @asynccontextmanager
    async def _holding(self, statement):
        await self._owner.execute(f"BEGIN; {statement}")
        try:
            yield
        finally:
            await self._owner.execute("ROLLBACK")

"""Whatever fails, and at whichever step, Stripe's totals end up as the ledger's."""

import asyncio
import signal
from contextlib import aclosing, asynccontextmanager, suppress
from itertools import count
from random import Random

import pytest
import redis

from quotum.base.caller import Caller
from quotum.base.db.failures import database_away
from quotum.base.db.transactions import Database
from quotum.base.errors import Unavailable
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.base.sweeps.schedule import Sweep
from quotum.billing.gateways.apis import open_apis
from quotum_jobs.dispatch import hand_over
from quotum_jobs.sweeps import WORK
from quotum_jobs.workbench import Workbench
from tests.billing.settlement.scenes import payer, states
from tests.billing.settlement.test_windows import key_for, window
from tests.support.patience import PATIENT
from tests.support.processes import running
from tests.support.workers import reaching_workers, working

LEDGER = "SELECT 'cus_' || tenant_id, sum(quantity) FROM quotum.ledger GROUP BY 1"


class Faulty(Database):
    """Strikes once, at the commit of its nth writing transaction."""

    fault, steps_left, sweeping = None, -1, None
    aclose = Database.close

    @asynccontextmanager
    async def writing(self, *arguments):
        self.steps_left -= 1
        fault = self.fault if self.steps_left == 0 else None
        async with super().writing(*arguments) as tx:
            yield tx
            if fault == "the connection dies before COMMIT":
                await tx.execute("SELECT pg_terminate_backend(pg_backend_pid())")
            if fault == "killed before COMMIT":
                await self._kill()
        if fault == "the answer to COMMIT is lost":
            raise database_away()
        if fault == "killed after COMMIT":
            await self._kill()

    async def _kill(self):
        self.sweeping.cancel()
        await asyncio.sleep(0)


async def sweep(bench, owner, fault=None, step=0):
    """Returns whether the fault struck."""
    database = bench.database
    database.steps_left = -1
    await owner.execute("UPDATE quotum.sweep_runs SET status = 'failed', ended_at = now()")
    async with database.writing(Caller("test")) as tx:
        run = await runs.take_up(tx, await runs.request(tx, Sweep.SETTLEMENT))
    database.fault, database.steps_left = fault, step
    database.sweeping = asyncio.create_task(WORK[Sweep.SETTLEMENT](bench, Progress(database, run)))
    with suppress(*([asyncio.CancelledError, Unavailable] if fault else [])):
        await database.sweeping
    return database.steps_left <= 0


@pytest.mark.parametrize(
    "fault",
    [
        "killed before COMMIT",
        "killed after COMMIT",
        "the connection dies before COMMIT",
        "the answer to COMMIT is lost",
    ],
)
async def test_a_fault_at_any_step_loses_and_doubles_nothing(
    deployment, redis_url, api, acme, owner, stripe, fault
):
    random, tenants, refundable = Random(fault), [acme, await payer(api, "b")], []
    settings = deployment.settings(**stripe.settings, cost_window_redis_url=redis_url)
    async with aclosing(Faulty(deployment.runtime_url)) as database, open_apis(settings) as apis:
        bench = Workbench(settings, database, apis)
        for step in count(1):
            if refundable and random.random() < 0.5:
                await api.refund(*refundable.pop(random.randrange(len(refundable))))
            for tenant in tenants:
                await api.consume(tenant, str(step), tokens=random.randint(1, 99))
                refundable.append((tenant, str(step)))
            with redis.Redis.from_url(redis_url) as theirs:
                window(theirs, key_for("cus_redis"), quantity=1)
            stripe.meters.lose_replies = random.choice([0, 1, 5])
            stripe.failures = random.choices([None, 429, 500], k=3)

            has_struck = await sweep(bench, owner, fault, step)
            stripe.meters.lose_replies, stripe.failures = 0, []
            await sweep(bench, owner)

            assert stripe.meters.totals() == dict(await owner.fetch(LEDGER)) | {"cus_redis": step}
            if not has_struck:
                break

    assert step > 8
    found = await states(api)
    assert set(found) <= {"settled", "unbilled nothing_to_report"}
    assert len(await api.events("", "cost_batch.settled")) == found.count("settled")


async def test_a_worker_killed_while_stripe_records_its_batches_doubles_none(
    deployment, redis_url, api, acme, owner, stripe
):
    async def kill():
        victim.send(signal.SIGKILL)

    for number in range(8):
        await api.consume(await payer(api, f"t{number}"), tokens=number + 1)
    stripe.meters.while_recording = kill
    env = deployment.env | stripe.env | {"QUOTUM_REDIS_URL": redis_url}
    async with (
        running("worker", env=env, limits=PATIENT) as victim,
        reaching_workers(deployment, redis_url) as way,
    ):
        killed = await hand_over(way.database, way.broker, Sweep.SETTLEMENT)
        await victim.finished()
    assert stripe.meters.events
    assert await states(api) == ["unknown"] * 8

    await owner.execute("UPDATE quotum.sweep_runs SET leased_until = now()")
    async with working(deployment, redis_url, **stripe.settings) as worker:
        await worker.ended(killed)

    assert stripe.meters.totals() == dict(await owner.fetch(LEDGER))
    assert await states(api) == ["settled"] * 8

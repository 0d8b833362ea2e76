"""A worker in the test's own process."""

import ssl
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import cache
from unittest.mock import patch

from quotum.base.caller import Caller
from quotum.base.outbox.courier import Courier
from quotum.base.sweeps import runs
from quotum.base.sweeps.schedule import Sweep
from quotum.delivery.mail import templates
from quotum.delivery.webhooks.destinations import resolve_by_dns
from quotum_jobs.broker import Broker
from quotum_jobs.dispatch import hand_over
from quotum_jobs.worker import running_worker
from tests.support.waiting import eventually

# Most of a worker's start is reading the root certificates and compiling the letters.
_tls_context = cache(ssl.create_default_context)
_letter = cache(templates._checked)

_IS_DUE = """
    SELECT EXISTS (
        SELECT FROM quotum.outbox WHERE status = 'pending' AND due_at <= quotum.business_time()
    )
"""


class Workers:
    def __init__(self, database, broker):
        self.database, self.broker = database, broker
        self.courier = None

    async def sweep(self, name):
        """Returns the run, once it has ended."""
        return await self.ended(await hand_over(self.database, self.broker, Sweep(name)))

    async def ended(self, run_id):
        has_ended = "SELECT true FROM quotum.sweep_runs WHERE id = $1 AND ended_at IS NOT NULL"
        await eventually(lambda: self.database.call(has_ended, run_id))
        async with self.database.reading(Caller("test")) as tx:
            run, _ = await runs.get_run(tx, run_id)
        return run

    async def idle(self):
        """Waits until no job is due. Those that wait for a retry need the clock moved."""

        async def look():
            is_due = await self.database.call(_IS_DUE)
            if is_due and self.courier and not self.courier._draining:
                await self.courier._look()  # Sooner than it would by itself.
            return not is_due

        await eventually(look)


@asynccontextmanager
async def reaching_workers(deployment, redis_url):
    """For workers that run elsewhere."""
    async with deployment.database() as database:
        with closing(Broker(redis_url)) as broker:
            yield Workers(database, broker)


@asynccontextmanager
async def working(deployment, redis_url, *, schedule=False, resolve=resolve_by_dns, **settings):
    settings = deployment.settings(redis_url=redis_url, **settings)

    def courier(*arguments):
        workers.courier = Courier(*arguments)
        return workers.courier

    async with AsyncExitStack() as stack:
        workers = await stack.enter_async_context(reaching_workers(deployment, redis_url))
        with (
            patch("ssl.create_default_context", _tls_context),
            patch.object(templates, "_checked", _letter),
            patch.multiple(
                "quotum_jobs.worker", Database=deployment.open_database, Courier=courier
            ),
        ):
            worker = running_worker(settings, schedule=schedule, resolve=resolve)
            await stack.enter_async_context(worker)
        yield workers


class WarmWorker:
    """Outlives a test, if the next wants the same. Close it before a test that must have none."""

    def __init__(self):
        self._stack, self._wanted = AsyncExitStack(), None

    async def working(self, deployment, redis_url, **settings):
        if (wanted := (deployment, redis_url, settings)) != self._wanted:
            await self.aclose()
            worker = working(deployment, redis_url, **settings)
            self._workers, self._wanted = await self._stack.enter_async_context(worker), wanted
        return self._workers

    async def aclose(self):
        self._wanted = None
        await self._stack.aclose()

"""Plays the cron, far more often than any would, and waits at the end for all work to be done."""

import asyncio
import itertools
from contextlib import closing

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.errors import Unavailable
from quotum.base.sweeps.schedule import Sweep
from quotum.dev.cluster import RUNTIME
from quotum_jobs.broker import Broker
from quotum_jobs.dispatch import hand_over
from tests.drills.waiting import until

EVERY_SECONDS = 0.2

# A run that is queued is never asked for again, so only the workers can make up for a lost message.
_HAS_ROOM = """
    SELECT count(*) < 2 AND count(*) FILTER (WHERE status = 'queued') = 0
    FROM quotum.sweep_runs WHERE sweep = :sweep AND ended_at IS NULL
"""
_NEXT_RETRY = """
    SELECT max(due_at) FROM quotum.outbox
    WHERE status = 'pending' AND due_at > quotum.business_time()
"""


async def keep_handing_over(stack):
    others = [each for each in Sweep if each is not Sweep.SETTLEMENT]
    turns = (each for n in itertools.cycle(others) for each in (Sweep.SETTLEMENT, n))
    with closing(Broker(stack.redis_url)) as broker:
        while True:
            primary, database = stack.postgres.primary, Database(stack.postgres.url(RUNTIME))
            try:
                while stack.postgres.primary is primary:
                    await _hand_over_if_room(database, broker, next(turns))
                    await asyncio.sleep(EVERY_SECONDS)
            except Unavailable:  # Like a cron, it starts afresh.
                await asyncio.sleep(EVERY_SECONDS)
            finally:
                await database.close()


async def _hand_over_if_room(database, broker, sweep):
    async with database.reading(Caller("drills")) as tx:
        has_room = await tx.value(_HAS_ROOM, sweep=sweep)
    if has_room:
        await hand_over(database, broker, sweep)


async def finish_work(stack):
    """With the load over. The test clock skips the waits between a delivery's attempts."""
    async with stack.postgres.connected() as connection, stack.admin() as api:

        async def has_none(rows):
            if due_at := await connection.fetchval(_NEXT_RETRY):
                await api.SetTestClock(now=due_at)
            return not await connection.fetchval(f"SELECT EXISTS (SELECT FROM quotum.{rows})")

        async def sweeps_end():
            unfinished = "sweep_runs WHERE ended_at IS NULL"
            await until("every sweep to end", lambda: has_none(unfinished), 0.1)

        async def is_settled():
            await hand_over(database, broker, Sweep.SETTLEMENT)
            await sweeps_end()
            return await has_none("cost_batches WHERE state IN ('pending', 'unknown')")

        with closing(Broker(stack.redis_url)) as broker:
            database = Database(stack.postgres.url(RUNTIME))
            try:
                await sweeps_end()
                await until("all usage to be sent", is_settled)
            finally:
                await database.close()
        await until("the outbox to empty", lambda: has_none("outbox WHERE status = 'pending'"), 0.1)

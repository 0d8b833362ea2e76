"""Hands sweeps to the workers: when asked, on time, and again if their message was lost."""

from datetime import datetime
from zoneinfo import ZoneInfo

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.sweeps import runs
from quotum.base.sweeps.schedule import Sweep, last_due
from quotum_jobs.broker import Broker


async def hand_over(database: Database, broker: Broker, sweep: Sweep) -> str:
    async with database.writing(Caller("worker")) as tx:
        run_id = await runs.request(tx, sweep)
    await broker.send(run_id)
    return run_id


async def relay_lost_runs(database: Database, broker: Broker) -> None:
    async with database.writing(Caller("worker")) as tx:
        lost = await runs.requeue_lost(tx)
    for run_id in lost:
        await broker.send(run_id)


async def start_due_sweeps(database: Database, broker: Broker, time_zone: ZoneInfo) -> None:
    """It asks the record, so a time that passed while no worker ran is made up for."""
    async with database.reading(Caller("worker")) as tx:
        requested = await runs.last_requests(tx)
    for sweep in Sweep:
        if sweep not in requested or requested[sweep] < last_due(sweep, datetime.now(time_zone)):
            await hand_over(database, broker, sweep)

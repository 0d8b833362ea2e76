"""`quotum sweep`."""

import asyncio
import sys
import time
from contextlib import closing
from typing import Annotated

import typer

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.errors import Unavailable
from quotum.base.settings import load_settings
from quotum.base.sweeps import runs
from quotum.base.sweeps.runs import Run
from quotum.base.sweeps.schedule import Sweep
from quotum.cli.progress import progress
from quotum.cli.running import with_database

LOOK_EVERY_SECONDS = 0.1


def sweep(
    name: Annotated[Sweep, typer.Argument(metavar="NAME", help=", ".join(Sweep))],
    wait: Annotated[
        bool, typer.Option("--wait", help="Return when it has ended. Exit 1 if anything failed.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(min=0, help="Seconds to wait while no worker has it in hand.")
    ] = 30,
) -> None:
    """Hand a sweep to the workers."""
    # Here, since Redis's library is slow to load.
    from quotum_jobs.broker import Broker
    from quotum_jobs.dispatch import hand_over

    async def work(database: Database, caller: Caller) -> Run | None:
        with closing(Broker(load_settings().broker_url())) as broker:
            run_id = await hand_over(database, broker, name)
        print(f"Queued {name} as {run_id}.", flush=True)
        return await _ended(database, caller, run_id, timeout) if wait else None

    if run := with_database(work):
        print(f"{run.selected} selected, {run.changed} changed, {run.failed} failed.")
        for finding in run.findings:
            print(f"  {finding}")
        if run.error or run.failed:
            sys.exit(
                f"The sweep failed. {run.error or 'Its failed items are tried again next time.'}"
            )


async def _ended(database: Database, caller: Caller, run_id: str, timeout_seconds: float) -> Run:
    last_held, shown = time.monotonic(), 0
    with progress("Swept", None) as advance:
        while True:
            try:
                async with database.reading(caller) as tx:
                    run, is_held = await runs.get_run(tx, run_id)
            except Unavailable:
                # The run outlives a failover, so the wait for it should too.
                if time.monotonic() - last_held > timeout_seconds:
                    raise
                await asyncio.sleep(LOOK_EVERY_SECONDS)
                continue
            if run.ended_at:
                return run
            advance(run.selected - shown)
            shown = run.selected
            if is_held:
                last_held = time.monotonic()
            elif time.monotonic() - last_held > timeout_seconds:
                raise Unavailable(
                    "NO_WORKER",
                    f"No worker took the sweep in {timeout_seconds:g} seconds, and it stays"
                    " queued. Start `quotum worker` with the same database and Redis.",
                )
            await asyncio.sleep(LOOK_EVERY_SECONDS)

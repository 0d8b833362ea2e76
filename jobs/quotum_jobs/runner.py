"""Runs the sweeps that messages name, each under a lease on its row."""

import asyncio

import structlog

from quotum.base.caller import Caller
from quotum.base.repeating import repeat, surviving
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.base.sweeps.runs import Run
from quotum.base.sweeps.schedule import Sweep
from quotum.base.telemetry import tracing
from quotum_jobs.sweeps import WORK
from quotum_jobs.workbench import Workbench

STOP_TIMEOUT_SECONDS = 3

_log = structlog.get_logger()


class Runner:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._database = bench.database
        self._caller = Caller("worker")
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, run_id: str) -> None:
        task = asyncio.create_task(self._take_up(run_id))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def stop(self) -> None:
        """Hands unfinished runs back, so that another worker need not wait out their leases."""
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=STOP_TIMEOUT_SECONDS)

    async def _take_up(self, run_id: str) -> None:
        # After trouble here the lease runs out, and the relay names the run again.
        with surviving("run a sweep", run_id=run_id):
            async with self._database.writing(self._caller) as tx:
                run = await runs.take_up(tx, run_id)
            if run is None:
                return
            lease = asyncio.create_task(self._keep_lease(run))
            try:
                with tracing.span(f"sweep {run.sweep}", {"quotum.run_id": run.id}) as span:
                    ended = await self._carry_out(run)
                    if ended.error or ended.failed:
                        tracing.fail(span, "SWEEP_FAILED")
            except asyncio.CancelledError:
                async with self._database.writing(self._caller) as tx:
                    await runs.hand_back(tx, run)
                raise
            finally:
                lease.cancel()

    async def _keep_lease(self, run: Run) -> None:
        async def renew() -> None:
            async with self._database.writing(self._caller) as tx:
                await runs.renew(tx, run)

        await repeat("renew a sweep's lease", renew, runs.LEASE_SECONDS / 4)

    async def _carry_out(self, run: Run) -> Run:
        progress = Progress(self._database, run)
        _log.info("sweep started", sweep=run.sweep, run_id=run.id)
        with surviving("finish a sweep", sweep=run.sweep, run_id=run.id) as trouble:
            await WORK[Sweep(run.sweep)](self._bench, progress)
        async with self._database.writing(self._caller) as tx:
            await runs.finish(tx, run, progress.findings, "".join(trouble))
            run, _ = await runs.get_run(tx, run.id)
        _log.info(
            "sweep ended",
            sweep=run.sweep,
            run_id=run.id,
            status=run.status,
            selected=run.selected,
            changed=run.changed,
            failed=run.failed,
        )
        return run

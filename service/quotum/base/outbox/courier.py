"""Carries out the outbox. Each queue goes at its own pace, so none can hold up another."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from typing import NamedTuple

import structlog
from prometheus_client import Counter

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.ids import new_id
from quotum.base.outbox import leases
from quotum.base.outbox.leases import Finished
from quotum.base.outbox.model import Job, Result, Status
from quotum.base.repeating import repeat, surviving
from quotum.base.telemetry import tracing

LOOK_EVERY_SECONDS = 0.25

_log = structlog.get_logger()
_ATTEMPTS = Counter(
    "quotum_outbox_attempts", "Attempts at jobs, by the status they left.", ["kind", "status"]
)


class Handler(NamedTuple):
    attempt: Callable[[Job], Awaitable[Result]]
    at_once: int
    """For each queue of its kind."""


class Courier:
    def __init__(self, database: Database, handlers: Mapping[str, Handler]) -> None:
        self._database = database
        self._handlers = handlers
        self._worker = new_id("wrk")
        self._caller = Caller("worker")
        self._draining: dict[str, asyncio.Task[None]] = {}
        self._held: set[str] = set()
        self._is_stopping = False
        for kind in handlers:
            for status in Status:
                _ATTEMPTS.labels(kind, status)

    async def run(self) -> None:
        """Until it is cancelled."""
        try:
            await asyncio.gather(
                repeat("look for due jobs", self._look, LOOK_EVERY_SECONDS),
                repeat("renew leases", self._renew, leases.LEASE_SECONDS / 4),
            )
        finally:
            for task in self._draining.values():
                task.cancel()

    async def finish(self, timeout_seconds: float) -> None:
        """Takes no more jobs, and waits for the attempts under way."""
        self._is_stopping = True
        if self._draining:
            await asyncio.wait(self._draining.values(), timeout=timeout_seconds)

    async def _look(self) -> None:
        async with self._database.reading(self._caller) as tx:
            due = await leases.due_queues(tx)
        for queue, kind in due:
            # A kind that this release does not know is left for the one that wrote it.
            if queue not in self._draining and kind in self._handlers:
                self._draining[queue] = asyncio.create_task(
                    self._drain(queue, self._handlers[kind])
                )

    async def _renew(self) -> None:
        if self._held:
            async with self._database.writing(self._caller) as tx:
                await leases.renew(tx, self._worker, self._held)

    async def _drain(self, queue: str, handler: Handler) -> None:
        attempts: dict[str, asyncio.Task[Finished]] = {}
        try:
            while True:
                with surviving("exchange jobs") as trouble:
                    await self._exchange(queue, handler, attempts)
                if not attempts:
                    return
                if trouble:
                    await asyncio.sleep(1)
                await asyncio.wait(
                    attempts.values(),
                    timeout=LOOK_EVERY_SECONDS,
                    return_when=asyncio.FIRST_COMPLETED,
                )
        finally:
            del self._draining[queue]
            for task in attempts.values():
                task.cancel()

    async def _exchange(
        self, queue: str, handler: Handler, attempts: dict[str, asyncio.Task[Finished]]
    ) -> None:
        """Hands in what has finished and takes as many new jobs, in one transaction."""
        finished = [task.result() for task in attempts.values() if task.done()]
        room = 0 if self._is_stopping else handler.at_once - len(attempts) + len(finished)
        if not (finished or room):
            return
        async with self._database.writing(self._caller) as tx:
            await tx.keep_to_indexes()
            if finished:
                await leases.record(tx, self._worker, finished)
            under_way = attempts.keys() - {each.job.id for each in finished}
            jobs = await leases.claim(tx, self._worker, queue, room, besides=under_way)
        for each in finished:
            del attempts[each.job.id]
            self._held.discard(each.job.id)
            _report(each)
        for job in jobs:
            self._held.add(job.id)
            attempts[job.id] = asyncio.create_task(_attempt(handler, job, tx.now))


async def _attempt(handler: Handler, job: Job, now: datetime) -> Finished:
    started = time.monotonic()
    with tracing.span(f"attempt {job.kind}", {"quotum.job_id": job.id}) as span:
        with surviving("attempt a job", job_id=job.id) as trouble:
            result = await handler.attempt(job)
        if trouble:
            result = Result(Status.PENDING, trouble[0])
        if result.status in (Status.PENDING, Status.FAILED):
            tracing.fail(span, "ATTEMPT_FAILED")
    return Finished(job, result, now, round((time.monotonic() - started) * 1000))


def _report(finished: Finished) -> None:
    _ATTEMPTS.labels(finished.job.kind, finished.status).inc()
    emit = {Status.PENDING: _log.warning, Status.FAILED: _log.error}.get(
        finished.status, _log.debug
    )
    emit(
        "job will be retried" if finished.status is Status.PENDING else f"job {finished.status}",
        job_id=finished.job.id,
        kind=finished.job.kind,
        queue=finished.job.queue,
        detail=finished.result.detail,
    )

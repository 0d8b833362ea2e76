"""Gathers concurrent requests into batches, each decided in one transaction."""

import asyncio
import contextvars
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from asyncpg import LockNotAvailableError
from prometheus_client import Histogram

from quotum.base.db.link import Link
from quotum.base.errors import Unavailable
from quotum.limits.decisions.exchange import Answer, exchange
from quotum.limits.decisions.requests import Request

MAX_BATCH_SIZE = 128
MAX_BATCH_ITEMS = 1024
BATCH_TIMEOUT_SECONDS = 5
GATHERED_SIZE = 24
QUIET_TURNS = 12

_BUSY: Answer = ("busy",)

_BATCH_SIZE = Histogram(
    "quotum_decision_batch_size",
    "Requests decided in one transaction.",
    buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256),
)


@dataclass(slots=True)
class Waiting:
    request: Request
    answer: asyncio.Future[Answer]
    since: float
    is_patient: bool
    """Whether it waits for a gate that is held for long."""


class Lane:
    """Keeps one transaction in flight. Whatever arrives meanwhile forms the next batch.

    Batches run in the lane's own task, so a caller that gives up cancels nobody else's request.
    A request whose tenant's gate is held elsewhere is handed to `on_busy`.
    """

    def __init__(self, url: str, on_busy: Callable[[Waiting], None], *, waits: bool) -> None:
        self._link = Link(url, BATCH_TIMEOUT_SECONDS)
        self._on_busy = on_busy
        self._waits = waits
        self._queue: deque[Waiting] = deque()
        self._arrival = asyncio.Event()
        self._task = asyncio.create_task(self._run(), context=contextvars.Context())

    def __len__(self) -> int:
        return len(self._queue)

    def add(self, waiting: Waiting) -> None:
        self._queue.append(waiting)
        self._arrival.set()

    async def close(self) -> None:
        self._task.cancel()
        self._link.close()
        with suppress(asyncio.CancelledError):
            await self._task

    async def _run(self) -> None:
        while True:
            await self._arrival.wait()
            self._arrival.clear()
            while batch := self._next_batch():
                _BATCH_SIZE.observe(len(batch))
                await self._settle(batch)
                await self._gather_while_busy()

    async def _gather_while_busy(self) -> None:
        """gRPC hands over one call every few turns of the loop, however many it holds. So under
        load, let the loop turn for as long as that brings more. An idle server skips this."""
        quiet_turns = 0
        while 0 < (queued := len(self._queue)) < GATHERED_SIZE and quiet_turns < QUIET_TURNS:
            await asyncio.sleep(0)
            quiet_turns = 0 if len(self._queue) > queued else quiet_turns + 1

    def _next_batch(self) -> list[Waiting]:
        batch: list[Waiting] = []
        items = 0
        while self._queue and len(batch) < MAX_BATCH_SIZE and items < MAX_BATCH_ITEMS:
            waiting = self._queue.popleft()
            if not waiting.answer.done():
                batch.append(waiting)
                items += len(waiting.request.items) or 1
        return batch

    async def _settle(self, batch: list[Waiting]) -> None:
        try:
            answers = await self._decide([waiting.request for waiting in batch], self._waits)
        except Exception as error:
            if len(batch) == 1 or isinstance(error, Unavailable):
                for waiting in batch:
                    if not waiting.answer.done():
                        waiting.answer.set_exception(_own_copy(error))
            else:
                # Nobody foresaw this fault, so halve the batch until its cause fails alone.
                await self._settle(batch[: len(batch) // 2])
                await self._settle(batch[len(batch) // 2 :])
            return
        for waiting, answer in zip(batch, answers, strict=True):
            if waiting.answer.done():
                continue
            if answer[0] == _BUSY[0]:
                self._on_busy(waiting)
            else:
                waiting.answer.set_result(answer)

    async def _decide(self, requests: list[Request], wait: bool) -> Sequence[Answer]:
        with suppress(LockNotAvailableError):
            return await exchange(self._link, requests, wait)
        return await self._decide(requests, wait=False) if wait else [_BUSY] * len(requests)


def _own_copy(error: Exception) -> Exception:
    """One exception raised in many tasks would collect all their tracebacks."""
    if not isinstance(error, Unavailable):
        return error
    return Unavailable(error.reason, error.message)

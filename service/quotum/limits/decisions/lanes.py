"""Gathers concurrent requests into batches, each decided in one transaction."""

import asyncio
import contextvars
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from asyncpg import LockNotAvailableError, PostgresError, UniqueViolationError
from prometheus_client import Histogram

from quotum.base.db.failures import SERIALIZATION_FAILURES, is_conflict
from quotum.base.db.link import Link
from quotum.base.errors import Unavailable
from quotum.limits.decisions.answers import Answer
from quotum.limits.decisions.queue import FairQueue, Waiting
from quotum.limits.decisions.requests import Request, encoded

BATCH_TIMEOUT_SECONDS = 5
GATHERED_SIZE = 24
QUIET_TURNS = 12
ATTEMPTS = 3
# How long a batch may be halved in search of the requests that others' locks hold up.
SEARCH_SECONDS = 0.25
# For this long after a repeated key or a locked counter, batches look for those first.
CAREFUL_SECONDS = 10

BUSY, BEHIND = "busy", "behind"
"""Not answers: its rows are locked, or its tenant has had its share of the batch."""
_NOT_ANSWERS = frozenset((BUSY, BEHIND))
_DECIDE = "CALL quotum.decide_in_lane($1, $2, $3, $4, $5, $6, $7, NULL)"

_BATCH_SIZE = Histogram(
    "quotum_decision_batch_size",
    "Requests decided in one transaction.",
    buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256),
)


HeldUp = dict[str, tuple[str, list[Waiting]]]
"""By tenant: the first reason, and the requests in order."""


class Lane:
    """Keeps one transaction in flight. Whatever arrives meanwhile forms the next batch.

    Batches run in the lane's own task, so a caller that gives up cancels nobody else's request.
    A tenant's requests that cannot be answered yet are handed to `on_held_up`, with the reason.
    """

    def __init__(
        self,
        url: str,
        number: int,
        is_serializable: bool,
        on_held_up: Callable[[str, list[Waiting]], None],
    ) -> None:
        self._link = Link(url, BATCH_TIMEOUT_SECONDS)
        self._number = number
        self._is_serializable = is_serializable
        self._on_held_up = on_held_up
        self._careful_until = 0.0
        self.queue = FairQueue()
        self._arrival = asyncio.Event()
        self._task = asyncio.create_task(self._run(), context=contextvars.Context())

    def __len__(self) -> int:
        return self.queue.size

    def add(self, *waiting: Waiting) -> None:
        self.queue.add(*waiting)
        self._arrival.set()

    def put_back(self, held_up: list[Waiting], pause_seconds: float) -> None:
        tenant_id = held_up[0].request[0]
        self.queue.put_back(tenant_id, held_up)
        asyncio.get_running_loop().call_later(pause_seconds, self._resume, tenant_id)

    def _resume(self, tenant_id: str) -> None:
        self.queue.resume(tenant_id)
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
            while batch := self.queue.next_batch():
                _BATCH_SIZE.observe(len(batch))
                held_up: HeldUp = {}
                await self._answer(batch, held_up, time.monotonic() + SEARCH_SECONDS)
                for reason, requests in held_up.values():
                    self._on_held_up(reason, requests)
                await self._gather_while_busy()

    async def _gather_while_busy(self) -> None:
        """gRPC hands over one call every few turns of the loop, however many it holds. So under
        load, let the loop turn for as long as that brings more. An idle server skips this."""
        quiet_turns = 0
        while 0 < (queued := self.queue.size) < GATHERED_SIZE and quiet_turns < QUIET_TURNS:
            await asyncio.sleep(0)
            quiet_turns = 0 if self.queue.size > queued else quiet_turns + 1

    async def _answer(self, batch: list[Waiting], held_up: HeldUp, search_until: float) -> None:
        try:
            answers = await self._decide([waiting.request for waiting in batch])
        except Exception as error:
            is_held_up = isinstance(error, LockNotAvailableError) or is_conflict(error)
            halves = _halves(batch)
            if is_held_up and (not all(halves) or time.monotonic() > search_until):
                answers = [(BUSY,)] * len(batch)
            elif len(batch) == 1 or isinstance(error, Unavailable):
                for waiting in batch:
                    if not waiting.answer.done():
                        waiting.answer.set_exception(_own_copy(error))
                return
            else:
                # Halve the batch until the cause fails alone.
                middle = len(batch) // 2
                for half in halves if all(halves) else (batch[:middle], batch[middle:]):
                    await self._answer(half, held_up, search_until)
                return
        for waiting, answer in zip(batch, answers, strict=True):
            if waiting.answer.done():
                continue
            if answer[0] in _NOT_ANSWERS:
                held_up.setdefault(waiting.request[0], (answer[0], []))[1].append(waiting)
            else:
                waiting.answer.set_result(answer)

    async def _decide(self, requests: list[Request], attempt: int = 1) -> Sequence[Answer]:
        is_careful = time.monotonic() < self._careful_until
        try:
            answers: Sequence[Answer] = await self._link.value(
                _DECIDE, self._number, self._is_serializable, is_careful, *encoded(requests)
            )
            return answers
        except PostgresError as error:
            if isinstance(error, UniqueViolationError | LockNotAvailableError):
                self._careful_until = time.monotonic() + CAREFUL_SECONDS
            elif is_conflict(error):
                SERIALIZATION_FAILURES.labels("decision").inc()
            else:
                raise
            if attempt == ATTEMPTS or (is_careful and isinstance(error, LockNotAvailableError)):
                raise
        return await self._decide(requests, attempt + 1)


def _halves(batch: list[Waiting]) -> tuple[list[Waiting], list[Waiting]]:
    """Each tenant is in one of them. Those that were held up before are the likeliest cause."""
    tenants = list(dict.fromkeys(waiting.request[0] for waiting in batch))
    last = {waiting.request[0] for waiting in batch if waiting.held_up_since}
    if len(last) in (0, len(tenants)):
        last = set(tenants[len(tenants) // 2 :])
    return (
        [waiting for waiting in batch if waiting.request[0] not in last],
        [waiting for waiting in batch if waiting.request[0] in last],
    )


def _own_copy(error: Exception) -> Exception:
    """One exception raised in many tasks would collect all their tracebacks."""
    if not isinstance(error, Unavailable):
        return error
    return Unavailable(error.reason, error.message)

"""Routes each request to a lane, and keeps a stuck tenant from holding up the others."""

import asyncio
import collections
import time
from collections.abc import Iterable, Sequence
from itertools import groupby
from zlib import crc32

from prometheus_client import Counter

from quotum.base.db.failures import tenant_busy
from quotum.base.db.retrying import Retrier
from quotum.base.db.transactions import LOCK_TIMEOUT_SECONDS
from quotum.base.errors import Unavailable
from quotum.limits.decisions.answers import Answer, Decision, Outcome, decision
from quotum.limits.decisions.lanes import BUSY, Lane
from quotum.limits.decisions.queue import MAX_BATCH_SIZE, Waiting
from quotum.limits.decisions.requests import Operation, Request

# A request whose tenant's gate is held is tried again, after pauses that grow to this.
LONGEST_PAUSE_SECONDS = 0.05
TURN_AFTER_SECONDS = 0.02
# How long one request of a batch may keep the others' answers waiting.
BRIEF_WAIT_SECONDS = 0.25

_DECISIONS = Counter("quotum_decisions", "Decisions made.", ["operation", "outcome"])
_WOULD_DENY = Counter(
    "quotum_would_deny",
    "Uses past a limit, which observe mode or RecordUsage let through.",
    ["operation", "dimension", "reason"],
)
_COUNTS = {(op, outcome): _DECISIONS.labels(op, outcome) for op in Operation for outcome in Outcome}


def server_full() -> Unavailable:
    return Unavailable(
        "SERVER_FULL", "The server is full. Wait a moment and try again, with the same key."
    )


class Decider:
    def __init__(self, url: str, retrier: Retrier, lanes: int, max_queued: int) -> None:
        self._lanes = [
            Lane(url, number, retrier.is_serializable, self._try_later) for number in range(lanes)
        ]
        self._retrier = retrier
        self._loop = asyncio.get_running_loop()
        self._max_queued = max_queued
        self._tenant_share = max(max_queued // 2, MAX_BATCH_SIZE)
        self.long_batch = asyncio.Lock()
        """Held while a long batch is read, so that only one at a time takes from the event loop."""
        self._turns: dict[str, asyncio.Task[None]] = {}

    async def decide(self, request: Request) -> Decision:
        lane = self._lane_of(request[0])
        if lane.queue.size >= self._max_queued:
            raise server_full()
        answer: asyncio.Future[Answer] = self._loop.create_future()
        lane.add(Waiting(request, answer, is_patient=True))
        decided = decision(request[0], await answer)
        _count(request[2].operation, decided, 1)
        return decided

    def require_room(self, requests: int, tenant_ids: Iterable[str]) -> set[str]:
        """Returns those of a batch's tenants that it would take past their share of the queue.

        Refusing a batch whole, before it is read, is far cheaper than refusing each request.
        """
        queued = sum(map(len, self._lanes))
        if not queued or queued + requests <= min(self._tenant_share, self._max_queued):
            return set()
        if queued + requests > self._max_queued:
            raise server_full()
        wanted = collections.Counter(tenant_ids)
        crowding = {
            tenant_id
            for tenant_id, more in wanted.items()
            if (own := len(self._lane_of(tenant_id).queue.of(tenant_id)))
            and own + more > self._tenant_share
        }
        if wanted and len(crowding) == len(wanted):
            raise server_full()
        return crowding

    async def decide_all(self, requests: Sequence[Request]) -> list[Decision | Exception]:
        """Their answers leave together, so one whose tenant is stuck fails rather than waits."""
        new_answer = self._loop.create_future
        waiting = [Waiting(request, new_answer(), False) for request in requests]
        if len(self._lanes) == 1:
            self._lanes[0].add(*waiting)
        else:
            for each in waiting:
                self._lane_of(each.request[0]).add(each)
        results: list[Decision | Exception] = []
        try:
            for each in waiting:
                try:
                    results.append(decision(each.request[0], await each.answer))
                except Exception as error:
                    results.append(error)
        except asyncio.CancelledError:
            for each in waiting:
                if not (each.answer.cancel() or each.answer.cancelled()):
                    each.answer.exception()  # Or asyncio would log it as overlooked.
            raise
        _count_all(requests, results)
        return results

    async def close(self) -> None:
        for lane in self._lanes:
            await lane.close()
        for turn in self._turns.values():
            turn.cancel()

    def _lane_of(self, tenant_id: str) -> Lane:
        """Every replica picks the same one, which Python's own `hash` would not."""
        return self._lanes[crc32(tenant_id.encode()) % len(self._lanes)]

    def _try_later(self, reason: str, held_up: list[Waiting]) -> None:
        tenant_id, now = held_up[0].request[0], time.monotonic()
        lane = self._lane_of(tenant_id)
        for waiting in held_up:
            waiting.held_up_since = waiting.held_up_since or now
            if now - waiting.held_up_since > LOCK_TIMEOUT_SECONDS:
                _give_up(waiting, reason)
        waited = now - held_up[0].held_up_since
        if waited > BRIEF_WAIT_SECONDS:
            for waiting in held_up + lane.queue.of(tenant_id):
                if not waiting.is_patient:
                    _give_up(waiting, reason)
        pause = min(0.002 + waited / 2, LONGEST_PAUSE_SECONDS) if reason == BUSY else 0
        lane.put_back(held_up, pause)
        if reason == BUSY and waited > TURN_AFTER_SECONDS and tenant_id not in self._turns:
            self._turns[tenant_id] = asyncio.create_task(self._hold_turn(held_up[-1]))

    async def _hold_turn(self, waiting: Waiting) -> None:
        try:
            async with self._retrier.turn_of(waiting.request[0]):
                await asyncio.wait([waiting.answer], timeout=BRIEF_WAIT_SECONDS)
        finally:
            del self._turns[waiting.request[0]]


def _give_up(waiting: Waiting, reason: str) -> None:
    if not waiting.answer.done():
        waiting.answer.set_exception(tenant_busy() if reason == BUSY else _tenant_behind())


def _tenant_behind() -> Unavailable:
    """It shares a lock's reason, by which clients know that the replica is not at fault."""
    return Unavailable(
        "LOCK_TIMEOUT",
        "This tenant's overdue reservations, settlements or refunds are still being worked"
        " through. Try again, with the same idempotency key.",
    )


def _count_all(requests: Sequence[Request], results: Sequence[Decision | Exception]) -> None:
    """A run of like decisions is counted at once, since each increment takes a lock."""
    alike = groupby(
        (
            (request[2].operation, result)
            for request, result in zip(requests, results, strict=True)
            if isinstance(result, Decision)
        ),
        lambda pair: (pair[0], pair[1].outcome, pair[1].would_deny, pair[1].dimension),
    )
    for _, run in alike:
        first, *others = run
        _count(*first, 1 + len(others))


def _count(operation: Operation, decided: Decision, times: int) -> None:
    _COUNTS[operation, decided.outcome].inc(times)
    if decided.would_deny and decided.outcome is Outcome.ALLOWED:
        _WOULD_DENY.labels(operation, decided.dimension, decided.would_deny).inc(times)

"""Routes each request to a lane, and keeps a stuck tenant from holding up the others."""

import asyncio
import time
from collections.abc import Sequence

from prometheus_client import Counter

from quotum.base.db.failures import tenant_busy
from quotum.base.db.transactions import LOCK_TIMEOUT_SECONDS
from quotum.base.errors import Unavailable
from quotum.limits.decisions.answers import Decision, Outcome, decision
from quotum.limits.decisions.exchange import Answer
from quotum.limits.decisions.lanes import Lane, Waiting
from quotum.limits.decisions.requests import Operation, Request

RETRY_SECONDS = 0.05
# How long a tenant's requests go to the siding after its gate was last found held.
SIDING_SECONDS = 1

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
    """A lane waits only briefly for a gate. A tenant whose gate stays held, as by a frozen replica,
    moves to the siding: a lane that never waits, where its requests are tried again and again."""

    def __init__(self, url: str, lanes: int, max_queued: int) -> None:
        self._lanes = [Lane(url, self._set_aside, waits=True) for _ in range(lanes)]
        self._siding = Lane(url, self._set_aside, waits=False)
        self._loop = asyncio.get_running_loop()
        self._max_queued = max_queued
        self._stuck_until: dict[str, float] = {}
        self._to_retry: list[Waiting] = []

    async def decide(self, request: Request) -> Decision:
        return _decided(request, await self._enqueue(request, time.monotonic(), is_patient=True))

    def require_room(self, requests: int) -> None:
        """Refusing a batch whole, before it is read, is far cheaper than refusing each request."""
        queued = sum(map(len, self._lanes))
        if queued and queued + requests > self._max_queued:
            raise server_full()

    async def decide_all(self, requests: Sequence[Request]) -> list[Decision | Exception]:
        """Their answers leave together, so one whose tenant is stuck fails rather than waits."""
        now = time.monotonic()
        answers = [self._enqueue(request, now, is_patient=False) for request in requests]
        results: list[Decision | Exception] = []
        try:
            for request, answer in zip(requests, answers, strict=True):
                try:
                    results.append(_decided(request, await answer))
                except Exception as error:
                    results.append(error)
        except asyncio.CancelledError:
            for answer in answers:
                if not (answer.cancel() or answer.cancelled()):
                    answer.exception()  # Or asyncio would log it as overlooked.
            raise
        return results

    def _enqueue(self, request: Request, now: float, *, is_patient: bool) -> asyncio.Future[Answer]:
        lane = self._lanes[hash(request.tenant_id) % len(self._lanes)]
        if self._stuck_until and self._stuck_until.get(request.tenant_id, 0) > now:
            lane = self._siding
        answer: asyncio.Future[Answer] = self._loop.create_future()
        if len(lane) >= self._max_queued:
            answer.set_exception(server_full())
        else:
            lane.add(Waiting(request, answer, now, is_patient))
        return answer

    async def close(self) -> None:
        for lane in (*self._lanes, self._siding):
            await lane.close()

    def _set_aside(self, waiting: Waiting) -> None:
        now = time.monotonic()
        if len(self._stuck_until) >= self._max_queued:
            self._forget_the_freed(now)
        self._stuck_until[waiting.request.tenant_id] = now + SIDING_SECONDS
        if not waiting.is_patient or now - waiting.since > LOCK_TIMEOUT_SECONDS:
            waiting.answer.set_exception(tenant_busy())
            return
        if not self._to_retry:
            self._loop.call_later(RETRY_SECONDS, self._retry)
        self._to_retry.append(waiting)

    def _retry(self) -> None:
        self._forget_the_freed(time.monotonic())
        for waiting in self._to_retry:
            self._siding.add(waiting)
        self._to_retry = []

    def _forget_the_freed(self, now: float) -> None:
        self._stuck_until = {tenant: end for tenant, end in self._stuck_until.items() if end > now}


def _decided(request: Request, answer: Answer) -> Decision:
    decided = decision(request.tenant_id, answer)
    _COUNTS[request.operation, decided.outcome].inc()
    if decided.would_deny and decided.outcome is Outcome.ALLOWED:
        _WOULD_DENY.labels(request.operation, decided.dimension, decided.would_deny).inc()
    return decided

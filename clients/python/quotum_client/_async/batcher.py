"""Lets concurrent calls share batches. There is no timer: a batch is whatever is waiting."""

import asyncio
import contextvars
import time
from collections import deque
from collections.abc import Iterable

from grpc import StatusCode

from quotum_client import _batches, _tracing
from quotum_client._async.transport import attempt
from quotum_client._errors import QuotumError, own_copy, queue_full, too_late
from quotum_client._replicas import Replicas
from quotum_client._wire import CONSUME, CONSUME_BATCH
from quotum_client.v1.entitlement_service_pb2 import CheckAndConsumeRequest, CheckAndConsumeResponse


class _Call:
    __slots__ = ("answer", "deadline", "request", "trace")

    def __init__(
        self,
        request: CheckAndConsumeRequest,
        deadline: float,
        answer: asyncio.Future[CheckAndConsumeResponse],
    ) -> None:
        self.request = request
        self.deadline = deadline
        self.answer = answer
        self.trace = _tracing.current()

    def is_wanted(self) -> bool:
        return not self.answer.done()


class Batcher:
    def __init__(self, replicas: Replicas, max_queued: int) -> None:
        self._replicas = replicas
        self._max_queued = max_queued
        self._queue: deque[_Call] = deque()
        self._in_flight = 0
        self._is_starting = False
        self._sent: dict[asyncio.Task[None] | None, list[_Call]] = {}
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = float("inf")

    async def decide(
        self, request: CheckAndConsumeRequest, deadline: float
    ) -> CheckAndConsumeResponse:
        if not self._in_flight:
            return await self._send_alone(request, deadline)
        if len(self._queue) >= self._max_queued:
            raise queue_full()
        call = _Call(request, deadline, asyncio.get_running_loop().create_future())
        self._queue.append(call)
        if deadline < self._alarm_at:
            self._set_alarm(deadline)
        if not self._is_starting:
            self._start_batch()
        return await call.answer

    async def _send_alone(
        self, request: CheckAndConsumeRequest, deadline: float
    ) -> CheckAndConsumeResponse:
        """In the caller's own task, so that an idle client adds no delay."""
        self._in_flight += 1
        try:
            answer: CheckAndConsumeResponse = await attempt(
                self._replicas, CONSUME, request, deadline
            )
            return answer
        finally:
            self._in_flight -= 1
            self._start_batch()

    def _start_batch(self) -> None:
        """It leaves on the loop's next turn, with all that callers have added by then."""
        if self._queue and not self._is_starting and self._in_flight < _batches.MAX_IN_FLIGHT:
            self._in_flight += 1
            self._is_starting = True
            task = asyncio.create_task(self._send_batch(), context=contextvars.Context())
            self._sent[task] = []

    async def _send_batch(self) -> None:
        task = asyncio.current_task()
        self._sent[task] = batch = _batches.take(self._queue)
        self._is_starting = False
        self._start_batch()
        failure = QuotumError(StatusCode.INTERNAL, "INTERNAL", "The batch got no proper answer.")
        try:
            if batch:
                deadline = max([call.deadline for call in batch])
                request = _batches.packed(batch)
                trace = _tracing.of_batch([call.trace for call in batch])
                response = await attempt(self._replicas, CONSUME_BATCH, request, deadline, trace)
                _share_out(batch, _batches.unpacked(response))
        except QuotumError as error:
            failure = error
        finally:
            for call in batch:
                if not call.answer.done():
                    call.answer.set_exception(own_copy(failure))
            del self._sent[task]
            self._in_flight -= 1
            self._start_batch()

    def _set_alarm(self, deadline: float) -> None:
        """One timer serves every deadline, which is cheaper than one for each call."""
        if self._alarm is not None:
            self._alarm.cancel()
        self._alarm_at = deadline
        self._alarm = asyncio.get_running_loop().call_later(
            max(deadline - time.monotonic(), 0.002), self._expire
        )

    def _expire(self) -> None:
        now, self._alarm_at = time.monotonic(), float("inf")
        calls = [*self._queue, *(call for batch in self._sent.values() for call in batch)]
        for call in calls:
            if call.deadline <= now and call.is_wanted():
                call.answer.set_exception(too_late())
        self._queue = deque(call for call in self._queue if call.is_wanted())
        if deadlines := [call.deadline for call in calls if call.is_wanted()]:
            self._set_alarm(min(deadlines))


def _share_out(
    batch: list[_Call], results: Iterable[CheckAndConsumeResponse | QuotumError]
) -> None:
    for call, result in zip(batch, results, strict=False):
        if call.answer.done():
            continue
        if isinstance(result, QuotumError):
            call.answer.set_exception(result)
        else:
            call.answer.set_result(result)

"""Lets threads share batches. There is no thread of its own: callers take turns to send."""

import threading
import time
from collections import deque

from quotum_client import _batches, _tracing
from quotum_client._errors import QuotumError, own_copy, queue_full, too_late
from quotum_client._replicas import Replicas
from quotum_client._sync.transport import attempt
from quotum_client._wire import CONSUME, CONSUME_BATCH
from quotum_client.v1.entitlement_service_pb2 import CheckAndConsumeRequest, CheckAndConsumeResponse


class _Call:
    __slots__ = ("has_left", "is_sender", "request", "result", "trace", "wake")

    def __init__(self, request: CheckAndConsumeRequest) -> None:
        self.request = request
        self.trace = _tracing.current()
        self.result: CheckAndConsumeResponse | QuotumError | None = None
        self.is_sender = self.has_left = False
        self.wake = threading.Lock()
        self.wake.acquire()

    def is_wanted(self) -> bool:
        return not self.has_left


class Batcher:
    def __init__(self, replicas: Replicas, max_queued: int) -> None:
        self._replicas = replicas
        self._max_queued = max_queued
        self._queue: deque[_Call] = deque()
        self._senders = 0
        self._lock = threading.Lock()

    def decide(self, request: CheckAndConsumeRequest, deadline: float) -> CheckAndConsumeResponse:
        call = _Call(request)
        try:
            if not self._join(call):
                call.wake.acquire(timeout=min(max(deadline - time.monotonic(), 0), 86400))
            with self._lock:
                call.has_left = not call.is_sender
                batch = self._take(call) if call.is_sender else []
            if batch:
                self._send(batch, deadline)
        finally:
            self._leave(call)
        if isinstance(call.result, CheckAndConsumeResponse):
            return call.result
        raise call.result or too_late()

    def _join(self, call: _Call) -> bool:
        """Whether it may send at once."""
        with self._lock:
            if self._senders < _batches.MAX_IN_FLIGHT:
                self._senders += 1
                call.is_sender = True
                return True
            if len(self._queue) >= self._max_queued:
                raise queue_full()
            self._queue.append(call)
            return False

    def _take(self, sender: _Call) -> list[_Call]:
        self._queue.appendleft(sender)
        return _batches.take(self._queue)

    def _leave(self, call: _Call) -> None:
        """A sender hands its turn to the call that has waited longest."""
        with self._lock:
            call.has_left = True
            if not call.is_sender:
                return
            while self._queue:
                if (waiting := self._queue.popleft()).is_wanted():
                    waiting.is_sender = True
                    waiting.wake.release()
                    return
            self._senders -= 1

    def _send(self, batch: list[_Call], deadline: float) -> None:
        """Under the sender's deadline. Those who have longer are told to try again."""
        try:
            if len(batch) == 1:
                batch[0].result = attempt(self._replicas, CONSUME, batch[0].request, deadline)
                return
            request, trace = _batches.packed(batch), _tracing.of_batch([e.trace for e in batch])
            response = attempt(self._replicas, CONSUME_BATCH, request, deadline, trace)
            for call, result in zip(batch, _batches.unpacked(response), strict=False):
                call.result = result
        except QuotumError as error:
            for call in batch:
                call.result = own_copy(error)
        finally:
            for call in batch[1:]:
                call.wake.release()

"""Bounds the calls in flight, in number and in time."""

import asyncio
import time

from prometheus_client import Gauge

from quotum.limits.decisions.decider import server_full

TICK_SECONDS = 0.01

_IN_FLIGHT = Gauge("quotum_rpc_in_flight", "gRPC calls being answered.")


class Admission:
    """One timer watches every deadline, which is cheaper than a timer for each call."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._loop = asyncio.get_running_loop()
        self._deadlines: dict[asyncio.Task[object], float] = {}
        self._is_ticking = False
        _IN_FLIGHT.set_function(lambda: len(self._deadlines))

    def enter(self, deadline: float) -> asyncio.Task[object]:
        """The current task is cancelled by that monotonic time, unless it has left."""
        if len(self._deadlines) >= self._limit:
            raise server_full()
        task = asyncio.current_task(self._loop)
        assert task is not None
        self._deadlines[task] = deadline
        if not self._is_ticking:
            self._is_ticking = True
            self._loop.call_later(TICK_SECONDS, self._tick)
        return task

    def has_expired(self, task: asyncio.Task[object]) -> bool:
        return task not in self._deadlines

    def leave(self, task: asyncio.Task[object]) -> None:
        self._deadlines.pop(task, None)

    def _tick(self) -> None:
        next_tick = time.monotonic() + TICK_SECONDS
        for task in [task for task, deadline in self._deadlines.items() if deadline < next_tick]:
            self.leave(task)
            task.cancel()
        self._is_ticking = bool(self._deadlines)
        if self._is_ticking:
            self._loop.call_later(TICK_SECONDS, self._tick)

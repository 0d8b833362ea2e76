"""Bounds the calls in flight, in number and in time."""

import asyncio
import time
from collections import Counter

from prometheus_client import Gauge

from quotum.limits.decisions.decider import server_full

TICK_SECONDS = 0.01
LEAST_TENANT_SHARE = 16

_IN_FLIGHT = Gauge("quotum_rpc_in_flight", "Calls being answered.")


class Admission:
    """One timer watches every deadline, which is cheaper than a timer for each call."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._loop = asyncio.get_running_loop()
        self._deadlines: dict[asyncio.Task[object], float] = {}
        self._tenant_share = max(limit // 4, LEAST_TENANT_SHARE)
        self._tenants: dict[asyncio.Task[object], str] = {}
        self._calls_of: Counter[str] = Counter()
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

    def charge(self, task: asyncio.Task[object], tenant_id: str) -> None:
        """Once the server is half full, a tenant gets no more than half of what is left."""
        if 2 * len(self._deadlines) > self._limit and tenant_id:
            if self._calls_of[tenant_id] >= self._tenant_share:
                raise server_full()
            self._calls_of[tenant_id] += 1
            self._tenants[task] = tenant_id

    def has_expired(self, task: asyncio.Task[object]) -> bool:
        return task not in self._deadlines

    def leave(self, task: asyncio.Task[object]) -> None:
        self._deadlines.pop(task, None)
        if self._tenants and (tenant_id := self._tenants.pop(task, None)):
            self._calls_of[tenant_id] -= 1
            if not self._calls_of[tenant_id]:
                del self._calls_of[tenant_id]

    def _tick(self) -> None:
        next_tick = time.monotonic() + TICK_SECONDS
        for task in [task for task, deadline in self._deadlines.items() if deadline < next_tick]:
            self.leave(task)
            task.cancel()
        self._is_ticking = bool(self._deadlines)
        if self._is_ticking:
            self._loop.call_later(TICK_SECONDS, self._tick)

"""Runs work at the deployment's isolation, again and again until no conflict undoes it."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import TypeVar

from quotum.base.caller import Caller
from quotum.base.db.connections import POOL_SIZE
from quotum.base.db.failures import (
    LOCK_NOT_AVAILABLE,
    SERIALIZATION_FAILURES,
    is_conflict,
    sqlstate,
)
from quotum.base.db.transactions import LOCK_TIMEOUT_SECONDS, TAKE_TURN, Database, Transaction
from quotum.base.errors import Unavailable
from quotum.base.settings import Isolation

FIRST_PAUSE_SECONDS = 0.004
LONGEST_PAUSE_SECONDS = 0.1
TURN_SECONDS = 0.25
# Until work is known to be a tenant's, it is outside that tenant's share of the pool. So all such
# work has half of the pool, and hardly waits for a lock.
FIRST_ATTEMPTS_AT_ONCE = POOL_SIZE // 2
FIRST_WAIT_SECONDS = 0.01
BRIEF_WAIT_SECONDS = 0.05
# While tables are small, any two writers that overlap share a page of an index, and one is undone.
# So for this long after a conflict they take turns, across all replicas.
LANE_SECONDS = 10

Result = TypeVar("Result")
Work = Callable[[Transaction], Awaitable[Result]]


class Retrier:
    def __init__(self, database: Database, turns: Database, isolation: Isolation) -> None:
        """`turns` is a pool of its own, since a turn is held beside the work that needs it."""
        self.database = database
        self.is_serializable = isolation is Isolation.SERIALIZABLE
        self._turns = turns
        self._first_attempts = asyncio.Semaphore(FIRST_ATTEMPTS_AT_ONCE)
        self._lane = asyncio.Lock()  # So that those who wait for the lane hold no connection.
        self._use_lane_until = 0.0

    @asynccontextmanager
    async def turn_of(self, tenant_id: str) -> AsyncIterator[None]:
        """Keeps the tenant's other writers out, if its turn comes soon enough.

        A SERIALIZABLE transaction that waits for a gate is undone by whoever held it, and so would
        never get past a steady queue of writers. This queues for it, on another connection.
        """
        async with AsyncExitStack() as stack:
            with suppress(Unavailable):
                async with AsyncExitStack() as waiting:
                    tx = await waiting.enter_async_context(self._turns.reading(Caller("turn")))
                    await tx.wait_for_locks_at_most(TURN_SECONDS)
                    await tx.execute(TAKE_TURN, tenant_id=tenant_id)
                    stack.push_async_callback(_end_quietly, waiting.pop_all())
            yield

    async def read(self, name: str, caller: Caller, work: Work[Result]) -> Result:
        async def attempt(_: int) -> Result:
            async with (
                self.database.serializable(caller, writes=False)
                if self.is_serializable
                else self.database.reading(caller)
            ) as tx:
                return await work(tx)

        return await retried(name, attempt)

    async def write(self, name: str, caller: Caller, work: Work[Result]) -> Result:
        """The work takes its own gates, and does nothing outside its transaction."""
        gates: set[str] = set()
        was_held_up = False

        async def attempt(number: int) -> Result:
            nonlocal was_held_up
            # One that waits for a tenant's lock must not keep the lane from the others.
            in_lane = not was_held_up and time.monotonic() < self._use_lane_until
            try:
                async with AsyncExitStack() as stack:
                    await stack.enter_async_context(
                        self.database.writers.of(min(gates, default=""))
                        if gates or was_held_up
                        else self._first_attempts
                    )
                    if number > 1 and gates:
                        await stack.enter_async_context(self.turn_of(min(gates)))
                    if in_lane:
                        await stack.enter_async_context(self._lane)
                    tx = await stack.enter_async_context(
                        self.database.serializable(caller, writes=True, in_lane=in_lane)
                        if self.is_serializable
                        else self.database.writing(caller)
                    )
                    await tx.wait_for_locks_at_most(
                        BRIEF_WAIT_SECONDS if gates else FIRST_WAIT_SECONDS
                    )
                    return await work(replace(tx, wanted_gates=gates))
            except Unavailable as error:
                was_held_up = sqlstate(error.__cause__ or error) == LOCK_NOT_AVAILABLE
                if self.is_serializable and not was_held_up:
                    self._use_lane_until = time.monotonic() + LANE_SECONDS
                raise

        return await retried(name, attempt)


async def retried(name: str, attempt: Callable[[int], Awaitable[Result]]) -> Result:
    """Gives up, as unavailable, after as long as a lock may be waited for."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    for number in count():
        try:
            return await attempt(number)
        except Unavailable as error:
            cause = error.__cause__ or error
            if is_conflict(cause):
                SERIALIZATION_FAILURES.labels(name).inc()
            elif sqlstate(cause) != LOCK_NOT_AVAILABLE:
                raise
            if time.monotonic() > deadline:
                raise
        longest = min(FIRST_PAUSE_SECONDS * 2 ** min(number, 8), LONGEST_PAUSE_SECONDS)
        await asyncio.sleep(random.uniform(0, longest))
    raise AssertionError


async def _end_quietly(turn: AsyncExitStack) -> None:
    """The work is done, so a turn that was lost meanwhile must not fail it."""
    with suppress(Unavailable):
        await turn.aclose()

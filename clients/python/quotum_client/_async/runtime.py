"""What asyncio does its own way. `_sync/runtime.py` has the same names for threads."""

import asyncio
import contextvars
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import grpc

Answer = TypeVar("Answer")
Send = Callable[[], Awaitable[Answer]]

GRPC = grpc.aio
FAIL_FAST = {"wait_for_ready": False}
ChannelClosed = asyncio.CancelledError
Event = asyncio.Event
sleep = asyncio.sleep
shield = asyncio.shield

# How long a task may make leased calls, which wait for nothing, before others get a turn.
SLICE_SECONDS = 0.0002

# The loop holds its tasks only weakly.
_running: set[asyncio.Task[None]] = set()


def is_caller_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


async def is_set_within(event: Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


class Background:
    """Work beside the callers. It needs no `at_exit`, since asyncio cancels it at the end."""

    def __init__(
        self, work: Callable[[], Coroutine[Any, Any, None]], at_exit: object = None
    ) -> None:
        self._task = asyncio.create_task(work(), context=contextvars.Context())
        _running.add(self._task)
        self._task.add_done_callback(_running.discard)

    async def finish(self) -> None:
        await asyncio.wait([self._task])
        if not self._task.cancelled():
            self._task.result()


@asynccontextmanager
async def alongside(work: Callable[[Event], Coroutine[Any, Any, None]]) -> AsyncIterator[None]:
    """Runs `work` beside the block. Its event is set when the block ends, and it is waited for."""
    ended = Event()
    running = Background(lambda: work(ended))
    try:
        yield
    finally:
        ended.set()
        await running.finish()


class Turns:
    """Keeps a tight loop of leased calls from starving the event loop. Past `ends`, give way."""

    def __init__(self) -> None:
        self.ends = 0.0

    def expect_renewal(self, due: float) -> None:
        """The loop turns often enough whenever it is due."""

    async def give_way(self) -> None:
        if self.ends:  # The loop has not turned since an earlier call.
            await sleep(0)
        if not self.ends:
            asyncio.get_running_loop().call_soon(self._note_turn)
        self.ends = time.monotonic() + SLICE_SECONDS

    def _note_turn(self) -> None:
        self.ends = 0.0

"""What asyncio does its own way. `_sync/runtime.py` has the same names for threads."""

import asyncio
import contextvars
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


@asynccontextmanager
async def alongside(work: Callable[[Event], Coroutine[Any, Any, None]]) -> AsyncIterator[None]:
    """Runs `work` beside the block. Its event is set when the block ends, and it is waited for."""
    ended = Event()
    task = asyncio.create_task(work(ended), context=contextvars.Context())
    _running.add(task)
    task.add_done_callback(_running.discard)
    try:
        yield
    finally:
        ended.set()
        await shield(task)

"""What asyncio does its own way. `_sync/runtime.py` has the same names for threads."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import grpc

Answer = TypeVar("Answer")
Send = Callable[[], Awaitable[Answer]]

GRPC = grpc.aio
FAIL_FAST = {"wait_for_ready": False}
ChannelClosed = asyncio.CancelledError
sleep = asyncio.sleep
shield = asyncio.shield


def is_caller_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())

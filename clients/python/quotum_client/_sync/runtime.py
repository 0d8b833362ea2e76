"""What threads do their own way. `_async/runtime.py` has the same names for asyncio."""

import time
from collections.abc import Callable
from typing import TypeVar

import grpc

Answer = TypeVar("Answer")
Send = Callable[[], Answer]

GRPC = grpc
FAIL_FAST: dict[str, bool] = {}
ChannelClosed = ValueError
sleep = time.sleep


def shield(answer: Answer) -> Answer:
    """Nothing cancels a thread."""
    return answer


def is_caller_cancelled() -> bool:
    return False

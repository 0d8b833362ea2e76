"""What threads do their own way. `_async/runtime.py` has the same names for asyncio."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import grpc

Answer = TypeVar("Answer")
Send = Callable[[], Answer]

GRPC = grpc
FAIL_FAST: dict[str, bool] = {}
ChannelClosed = ValueError
Event = threading.Event
sleep = time.sleep


def shield(answer: Answer) -> Answer:
    """Nothing cancels a thread."""
    return answer


def is_caller_cancelled() -> bool:
    return False


def is_set_within(event: Event, seconds: float) -> bool:
    return event.wait(seconds)


@contextmanager
def alongside(work: Callable[[Event], None]) -> Iterator[None]:
    ended = Event()
    thread = threading.Thread(target=work, args=[ended], name="quotum-hold", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()

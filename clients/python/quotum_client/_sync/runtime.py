"""What threads do their own way. `_async/runtime.py` has the same names for asyncio."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.util import Finalize
from typing import TypeVar

import grpc

Answer = TypeVar("Answer")
Send = Callable[[], Answer]

GRPC = grpc
FAIL_FAST: dict[str, bool] = {}
ChannelClosed = ValueError
Event = threading.Event
sleep = time.sleep

# A renewal that is this late may be waiting for the interpreter, behind threads that never block.
LATE_SECONDS = 0.25
TIGHT_SECONDS, PAUSE_SECONDS = 0.0001, 0.002


def shield(answer: Answer) -> Answer:
    """Nothing cancels a thread."""
    return answer


def is_caller_cancelled() -> bool:
    return False


def is_set_within(event: Event, seconds: float) -> bool:
    return event.wait(seconds)


class Background:
    """Work beside the callers. `at_exit` is called if the program ends before it is finished."""

    def __init__(self, work: Callable[[], None], at_exit: Callable[[], None] | None = None) -> None:
        # Unlike atexit, this also runs in a worker of multiprocessing.
        self._at_exit = at_exit and Finalize(None, at_exit, exitpriority=0)
        self._thread = threading.Thread(target=work, name="quotum-client", daemon=True)
        self._thread.start()

    def finish(self) -> None:
        if self._at_exit:
            self._at_exit.cancel()
        self._thread.join()


@contextmanager
def alongside(work: Callable[[Event], None]) -> Iterator[None]:
    ended = Event()
    running = Background(lambda: work(ended))
    try:
        yield
    finally:
        ended.set()
        running.finish()


class Turns:
    """Keeps tight loops of leased calls from starving renewals. Past `ends`, give way."""

    def __init__(self) -> None:
        self.ends = float("inf")
        self._last_call = 0.0

    def expect_renewal(self, due: float) -> None:
        self.ends = max(due, time.monotonic()) + LATE_SECONDS

    def give_way(self) -> None:
        previous, self._last_call = self._last_call, time.monotonic()
        if self._last_call < previous + TIGHT_SECONDS:
            time.sleep(PAUSE_SECONDS)

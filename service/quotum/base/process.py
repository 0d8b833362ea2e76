"""What a long-running process does, whichever kind it is."""

import asyncio
import gc
import signal
from importlib.metadata import version

from prometheus_client import Gauge

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)

_INFO = Gauge("quotum_build_info", "Always 1: what this process runs.", ["role", "version"])


def announce(role: str) -> None:
    _INFO.labels(role, version("quotum")).set(1)


def spare_the_collector() -> None:
    """For a process that has started and will now serve: each call makes many short-lived objects,
    and at the default thresholds the collector keeps walking them and the imported modules."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)


def stop_signal() -> asyncio.Event:
    """An event that is set when the process is asked to stop."""
    stop = asyncio.Event()
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop

"""Loopback ports for the stores, kept from run to run so that saved URLs go on working."""

import socket
from collections.abc import Callable
from pathlib import Path

from quotum.base.errors import Refused

LOOPBACK = "127.0.0.1"
START_ATTEMPTS = 3


def start_on_free_port(start: Callable[[int], None], last_port_file: Path) -> None:
    """Calls `start` with the last run's port if it is free, or else with another."""
    try:
        port = _bind(int(last_port_file.read_text())) or _bind(0)
    except (OSError, ValueError, OverflowError):
        port = _bind(0)
    for attempt in range(1, START_ATTEMPTS + 1):
        try:
            start(port)
            break
        except Refused:
            # Another process can take the port between our look and the server's bind.
            if _bind(port) or attempt == START_ATTEMPTS:
                raise
            port = _bind(0)
    last_port_file.write_text(f"{port}\n")


def _bind(port: int) -> int:
    """The port that a server would get if it asked for this one, or 0 if it would fail."""
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        return 0

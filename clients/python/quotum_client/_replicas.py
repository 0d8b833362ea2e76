"""Spreads calls over servers, and says when to try again."""

import os
import random
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import grpc

from quotum_client._errors import QuotumError, Unavailable, closed, too_late
from quotum_client._wire import FAILED_OPEN_HEADER, Method

# A frozen server never fails a call, so no attempt gets all of a long deadline.
ATTEMPT_SECONDS = 2
ATTEMPT_SHARE = 0.2
REST_SECONDS = 1
FIRST_WAIT_SECONDS = 0.02
LONGEST_WAIT_SECONDS = 0.5

CHANNEL_OPTIONS = (
    # One name can stand for many replicas.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.initial_reconnect_backoff_ms", 100),
    # Despite its name, how long a connection may take to open: 20 seconds unless set.
    ("grpc.min_reconnect_backoff_ms", 3000),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.enable_retries", 0),
    ("grpc.use_local_subchannel_pool", 1),
)

Metadata = tuple[tuple[str, str], ...]


class Replica:
    def __init__(self, channel: Any) -> None:
        self.channel = channel
        self.rests_until = 0.0
        self._calls: dict[Method, Any] = {}

    def call(self, method: Method) -> Any:
        if method not in self._calls:
            self._calls[method] = self.channel.unary_unary(method.path, *_codecs(method))
        return self._calls[method]

    def stream(self, method: Method) -> Any:
        return self.channel.unary_stream(method.path, *_codecs(method))

    def note(self, error: QuotumError) -> None:
        """One that did not answer is passed over for a while. A stuck tenant is no fault of its."""
        if isinstance(error, Unavailable) and error.reason != "LOCK_TIMEOUT":
            is_silent = error.code is grpc.StatusCode.DEADLINE_EXCEEDED
            self.rests_until = time.monotonic() + REST_SECONDS * (5 if is_silent else 1)


def key_from_environment() -> str:
    key, path = os.environ.get("QUOTUM_API_KEY", ""), os.environ.get("QUOTUM_API_KEY_FILE")
    if key and path:
        raise ValueError("Set QUOTUM_API_KEY or QUOTUM_API_KEY_FILE, not both.")
    try:
        return Path(path).read_text("utf-8-sig", "replace") if path else key
    except OSError as error:
        raise ValueError(f"Cannot read QUOTUM_API_KEY_FILE: {error.strerror}.") from None


class Replicas:
    """It connects at the first call, so a client can be made before the event loop or a fork."""

    def __init__(self, api_key: str | None, open_channels: Callable[[], Sequence[Any]]) -> None:
        key = (api_key or key_from_environment()).strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError("The API key holds a character that no key has. Copy it again.")
        self.credentials: Metadata = (("authorization", f"Bearer {key}"),) if key else ()
        self.is_closed = False
        self._open_channels = open_channels
        self._all: list[Replica] = []
        self._turn = random.getrandbits(16)
        self._unreported = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._all) or 1

    def pick(self) -> Replica:
        if self.is_closed or not self._all:
            self._open()
        if len(self._all) == 1:
            return self._all[0]
        now = time.monotonic()
        ready = [each for each in self._all if each.rests_until <= now]
        self._turn += 1
        return ready[self._turn % len(ready)] if ready else min(self._all, key=_rests_until)

    def close(self) -> list[Any]:
        """Returns the channels that were opened."""
        with self._lock:
            self.is_closed = True
            return [each.channel for each in self._all]

    def owe_report(self, failed_open: int) -> None:
        with self._lock:
            self._unreported += failed_open

    def metadata(self) -> tuple[Metadata, int]:
        """Also how many uses it reports as failed open. They are owed again if it is lost."""
        if not self._unreported:
            return self.credentials, 0
        with self._lock:
            count, self._unreported = self._unreported, 0
        return (*self.credentials, (FAILED_OPEN_HEADER, str(count))), count

    def _open(self) -> None:
        with self._lock:
            if self.is_closed:
                raise closed()
            self._all = self._all or [Replica(channel) for channel in self._open_channels()]


def targets(address: str | Sequence[str] | None) -> list[str]:
    address = address or os.environ.get("QUOTUM_ADDRESS", "")
    found = (address if isinstance(address, str) else ",".join(address)).replace(",", " ").split()
    if not found:
        raise ValueError("Give Quotum's address as HOST:PORT, or set QUOTUM_ADDRESS.")
    return found


def attempt_seconds(method: Method, deadline: float) -> float:
    remaining = deadline - time.monotonic()
    if remaining <= 0:
        raise too_late()
    share = max(ATTEMPT_SECONDS, remaining * ATTEMPT_SHARE)
    return min(remaining, share) if method.can_repeat and not method.may_be_slow else remaining


def wait_seconds(error: Unavailable, failures: int, deadline: float) -> float:
    """How long to wait before the next attempt. It raises the error if there is to be none."""
    wait = min(FIRST_WAIT_SECONDS * 2 ** min(failures - 1, 16), LONGEST_WAIT_SECONDS)
    wait *= random.uniform(0.5, 1)
    if error.reason == "QUEUE_FULL" or time.monotonic() + wait >= deadline:
        raise error
    return float(wait)


def _rests_until(replica: Replica) -> float:
    return replica.rests_until


def _codecs(method: Method) -> tuple[Any, Any]:
    return method.request_type.SerializeToString, method.response_type.FromString

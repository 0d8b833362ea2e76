"""What calls to either gateway share: their pace, and how they fail."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from quotum.base.errors import Unavailable
from quotum.plans.subscriptions.model import Gateway

PAGE_SIZE = 100
TIMEOUT_SECONDS = 15
RETRY_WAITS_SECONDS = (0.25, 1, 4)

Answer = TypeVar("Answer")


class GatewayFailure(Unavailable):
    """Holds none of the gateway's own words, which can quote a part of the key."""

    def __init__(self, gateway: Gateway, status: int | None) -> None:
        self.status = status
        name, settings = gateway.title(), f"QUOTUM_{gateway.upper()}_API"
        if status is None:
            message = f"{name} did not answer. Check the network and {settings}_BASE."
        elif self.is_refusal:
            message = f"{name} refused the key. Check {settings}_KEY and what it may do."
        elif status < 300:
            message = f"{name}'s answer cannot be read. Check {settings}_BASE."
        else:
            message = f"{name} answered with status {status}. Try again later."
        super().__init__("GATEWAY_FAILED", message)

    @property
    def is_refusal(self) -> bool:
        return self.status in (401, 403)

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status == 429 or self.status >= 500


class Pace:
    """Spaces a process's calls out, and repeats those whose failure may pass."""

    def __init__(self, calls_per_second: float) -> None:
        self._gap_seconds = 1 / calls_per_second
        self._next_turn = 0.0

    async def call(self, method: str, request: Callable[[], Awaitable[Answer]]) -> Answer:
        """Only a read is repeated: the reason for a write may be gone by then."""
        for wait_seconds in RETRY_WAITS_SECONDS if method.upper() == "GET" else ():
            try:
                return await self._in_turn(request)
            except GatewayFailure as failure:
                if not failure.may_pass:
                    raise
            self._next_turn = max(self._next_turn, time.monotonic() + wait_seconds)
        return await self._in_turn(request)

    async def _in_turn(self, request: Callable[[], Awaitable[Answer]]) -> Answer:
        now = time.monotonic()
        turn = max(now, self._next_turn)
        self._next_turn = turn + self._gap_seconds
        await asyncio.sleep(turn - now)
        return await request()


async def unless_missing(call: Awaitable[Answer]) -> Answer | None:
    try:
        return await call
    except GatewayFailure as failure:
        if failure.status != 404:
            raise
        return None

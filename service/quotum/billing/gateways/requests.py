"""What calls to either gateway share: their pace, and how they fail."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiolimiter import AsyncLimiter
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential

from quotum.base.errors import Unavailable
from quotum.plans.subscriptions.model import Gateway

PAGE_SIZE = 100
TIMEOUT_SECONDS = 15
READ_ATTEMPTS = 4
FIRST_WAIT_SECONDS = 0.25

Answer = TypeVar("Answer")


class GatewayFailure(Unavailable):
    """Holds none of the gateway's own words, which can quote a part of the key."""

    def __init__(
        self, gateway: Gateway, status: int | None, kind: str = "", parameter: str = ""
    ) -> None:
        self.status = status
        self.kind, self.parameter = kind, parameter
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
        # A capacity of one allows no burst.
        self._limiter = AsyncLimiter(1, 1 / calls_per_second)
        self._paused_until = 0.0

    async def call(self, method: str, request: Callable[[], Awaitable[Answer]]) -> Answer:
        """Only a read is repeated: the reason for a write may be gone by then."""
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda e: isinstance(e, GatewayFailure) and e.may_pass),
            stop=stop_after_attempt(READ_ATTEMPTS if method.upper() == "GET" else 1),
            wait=wait_exponential(FIRST_WAIT_SECONDS, exp_base=4),
            sleep=self._pause,
            reraise=True,
        )
        return await retrying(self._in_turn, request)

    async def _pause(self, seconds: float) -> None:
        """A gateway that is failing gets a rest from every caller."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def _in_turn(self, request: Callable[[], Awaitable[Answer]]) -> Answer:
        while (rest_seconds := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(rest_seconds)
        async with self._limiter:
            return await request()


async def unless_missing(call: Awaitable[Answer]) -> Answer | None:
    try:
        return await call
    except GatewayFailure as failure:
        if failure.status != 404:
            raise
        return None

"""Background duties, which outlive any one failure."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import structlog

from quotum.base.errors import QuotumError

WAIT_AFTER_TROUBLE_SECONDS = 2

_log = structlog.get_logger()


@contextmanager
def surviving(duty: str, **context: object) -> Iterator[list[str]]:
    """Logs an error instead of raising it. The list then holds a message that is safe to show."""
    trouble: list[str] = []
    try:
        yield trouble
    except QuotumError as error:
        trouble.append(error.message)
        _log.warning(f"could not {duty}", reason=error.reason, cause=error.message, **context)
    except Exception:
        trouble.append("Quotum failed. The worker's log has the cause.")
        _log.exception(f"could not {duty}", **context)


async def repeat(duty: str, step: Callable[[], Awaitable[None]], every_seconds: float) -> None:
    while True:
        with surviving(duty) as trouble:
            await step()
        await asyncio.sleep(WAIT_AFTER_TROUBLE_SECONDS if trouble else every_seconds)

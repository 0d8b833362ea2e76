"""Serves HTTP on the running event loop."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp

from quotum.base.listening import listen

DRAIN_SECONDS = 10


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process stops its servers itself, in order."""
        yield


@asynccontextmanager
async def hosting(app: ASGIApp, host: str, port: int) -> AsyncIterator[int]:
    """Yields the port."""
    server = _Server(
        uvicorn.Config(
            app,
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
    )
    with listen(host, port, "--http-port") as socket:
        port = socket.getsockname()[1]
        task = asyncio.create_task(server.serve([socket]))
        try:
            yield port
        finally:
            server.should_exit = True
            await task

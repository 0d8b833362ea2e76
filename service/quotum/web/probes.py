"""Routes for orchestrators. They need no key."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import structlog
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from quotum.base.db.watchdog import Watchdog
from quotum.base.listening import join_address, listen
from quotum_client._hosting import hosting

_log = structlog.get_logger()


def routes(watchdog: Watchdog, is_draining: Callable[[], bool]) -> list[Route]:
    async def healthz(request: Request) -> Response:
        return PlainTextResponse("alive\n")

    async def readyz(request: Request) -> Response:
        if is_draining():
            return PlainTextResponse("shutting down\n", 503)
        if not watchdog.is_up:
            return PlainTextResponse("the database is away or read-only\n", 503)
        return PlainTextResponse("ready\n")

    return [Route("/healthz", healthz), Route("/readyz", readyz)]


@asynccontextmanager
async def serving_probes(
    watchdog: Watchdog, host: str, port: int, is_draining: Callable[[], bool]
) -> AsyncIterator[None]:
    """For a worker, which serves nothing else but its own metrics."""

    async def metrics(request: Request) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    app = Starlette(routes=[*routes(watchdog, is_draining), Route("/metrics", metrics)])
    async with hosting(app, listen(host, port, "--http-port")) as port:
        _log.info("serving", http_url=f"http://{join_address(host, port)}")
        yield

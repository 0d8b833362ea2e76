"""The route for Prometheus. It needs no key, and shows no tenant's data."""

import asyncio
from contextlib import suppress

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.base.errors import Unavailable
from quotum.web.backlog import read_backlog

READ_TIMEOUT_SECONDS = 3


async def metrics(request: Request) -> Response:
    """While the database is away, the process's own metrics are still served."""
    backend: Backend = request.app.state.backend
    own, stored = generate_latest(), b""
    if backend.watchdog.is_up:
        # Rolling back waits for the database, and the scrape must not wait with it.
        reading = asyncio.create_task(_stored_metrics(backend))
        with suppress(TimeoutError, Unavailable):
            stored = await asyncio.wait_for(asyncio.shield(reading), READ_TIMEOUT_SECONDS)
        reading.cancel()
    return Response(own + stored, media_type=CONTENT_TYPE_LATEST)


async def _stored_metrics(backend: Backend) -> bytes:
    async with backend.database.reading(Caller("metrics")) as tx:
        return generate_latest(await read_backlog(tx))


routes = [Route("/metrics", metrics)]

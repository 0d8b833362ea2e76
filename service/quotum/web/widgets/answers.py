"""Answers in JSON that no cache keeps, or with a refusal."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response

from quotum.base.db.failures import database_away
from quotum.base.errors import (
    Forbidden,
    NotFound,
    QuotumError,
    Refused,
    Unauthenticated,
    Unavailable,
)

TIMEOUT_SECONDS = 8

_STATUSES = {Unauthenticated: 401, Forbidden: 403, NotFound: 404, Refused: 409, Unavailable: 503}


def as_json(
    read: Callable[[Request], Coroutine[Any, Any, object]],
) -> Callable[[Request], Coroutine[Any, Any, Response]]:
    async def endpoint(request: Request) -> Response:
        # Rolling back waits for the database, and the browser must not wait with it.
        work = asyncio.create_task(read(request))
        try:
            return _json(await asyncio.wait_for(asyncio.shield(work), TIMEOUT_SECONDS))
        except TimeoutError:
            return _refusal(database_away())
        except QuotumError as error:
            return _refusal(error)
        finally:
            work.cancel()

    return endpoint


def _refusal(error: QuotumError) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
    return _json({"reason": error.reason, "message": error.message}, status)


def _json(body: object, status: int = 200) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    if status == 401:
        headers["www-authenticate"] = "Bearer"
    return Response(to_json(body), status, headers, "application/json")

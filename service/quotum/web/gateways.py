"""The routes to which gateways post, since they cannot speak gRPC."""

import asyncio
from functools import partial

import structlog
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.base.db.failures import database_away
from quotum.base.errors import QuotumError, Unauthenticated, Unavailable
from quotum.billing.gateways.payloads import MAX_PAYLOAD_BYTES, PayloadTooLarge
from quotum.billing.gateways.receiving import SIGNATURE_HEADERS, receive
from quotum.plans.subscriptions.model import Gateway

# Asaas waits ten seconds.
TIMEOUT_SECONDS = 8

_STATUSES = {PayloadTooLarge: 413, Unauthenticated: 401, Unavailable: 503}

_log = structlog.get_logger()


async def _post(gateway: Gateway, request: Request) -> Response:
    caller = Caller(gateway.value)
    # Rolling back waits for the database, and the gateway must not wait with it.
    work = asyncio.create_task(_answer(gateway, request, caller))
    try:
        return await asyncio.wait_for(asyncio.shield(work), TIMEOUT_SECONDS)
    except TimeoutError:
        return _refusal(database_away(), gateway, caller)
    except QuotumError as error:
        return _refusal(error, gateway, caller)
    except ClientDisconnect:
        return Response(status_code=400)
    finally:
        work.cancel()


async def _answer(gateway: Gateway, request: Request, caller: Caller) -> Response:
    backend: Backend = request.app.state.backend
    payload = bytearray()
    async for chunk in request.stream():
        payload += chunk
        if len(payload) > MAX_PAYLOAD_BYTES:
            break
    signature = request.headers.get(SIGNATURE_HEADERS[gateway], "")
    receipt = await receive(
        backend.retrier, backend.settings, caller, gateway, bytes(payload), signature
    )
    return JSONResponse(
        {"outcome": receipt.outcome, "parked_for": receipt.parked_for, "warnings": receipt.warnings}
    )


def _refusal(error: QuotumError, gateway: Gateway, caller: Caller) -> Response:
    _log.warning(
        "gateway event refused",
        gateway=gateway,
        reason=error.reason,
        correlation_id=caller.correlation_id,
    )
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
    return JSONResponse({"reason": error.reason, "message": error.message}, status)


routes = [
    Route(f"/gateways/{gateway}", partial(_post, gateway), methods=["POST"]) for gateway in Gateway
]

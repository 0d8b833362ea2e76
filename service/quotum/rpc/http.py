"""The API on the HTTP port, and who may reach it there."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from grpc import StatusCode
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from quotum.base.settings import Settings, origin_pattern
from quotum.rpc import ofrep
from quotum.rpc.calls import CORRELATION_HEADER
from quotum.rpc.spans import traced
from quotum_client._connect import Answer, Call, Connect, Refusal, Scope, forbidden
from quotum_client._wire import GET_ENTITLEMENTS, REASON_TRAILER

# Written by `make stubs`.
_OPENAPI = Path(__file__).with_name("openapi.json")


def routes(settings: Settings, answers: Mapping[str, Answer]) -> list[Route]:
    admit = partial(_admit, settings)
    answers = {path: traced("connectrpc", path, answer) for path, answer in answers.items()}
    cors = _cors(settings)
    flags = partial(ofrep.evaluate, answers[GET_ENTITLEMENTS.path], admit)
    return [
        Route("/quotum.v1.{method:path}", Connect(answers, admit), middleware=cors),
        Route("/openapi.json", partial(_describe, settings), middleware=cors),
        *(
            Route(path, flags, methods=["POST", "OPTIONS"], middleware=cors)
            for path in ("/ofrep/v1/evaluate/flags", "/ofrep/v1/evaluate/flags/{key:path}")
        ),
    ]


async def _describe(settings: Settings, request: Request) -> Response:
    """Like gRPC's reflection, it needs no key."""
    try:
        _admit(settings, request.scope, Call(request.scope))
    except Refusal as refusal:
        return Response(refusal.body(), refusal.status, dict(refusal.headers), "application/json")
    return FileResponse(_OPENAPI, media_type="application/json")


def _admit(settings: Settings, scope: Scope, call: Call) -> None:
    if not settings.serves_http_api:
        message = (
            "This server has its API on gRPC alone. Set QUOTUM_HTTP_API=true to serve it here."
        )
        raise Refusal(StatusCode.UNIMPLEMENTED, "HTTP_API_OFF", message, 404)
    wants_certificate = settings.tls_client_ca and settings.has_tls_on_http
    if wants_certificate and not scope["state"]["has_certificate"]:
        message = "Present a client certificate that QUOTUM_TLS_CLIENT_CA has signed."
        raise Refusal(StatusCode.UNAUTHENTICATED, "MISSING_CERTIFICATE", message)
    # Only browsers send it.
    origin = call.headers.get("origin")
    if origin and not re.fullmatch(origin_pattern(settings.http_api_origins), origin):
        raise forbidden(
            "ORIGIN_NOT_ALLOWED",
            "A web page would show its API key to every visitor. Call from your server or, if"
            " that is intended, add the page's origin to QUOTUM_HTTP_API_ORIGINS.",
        )


def _cors(settings: Settings) -> list[Middleware]:
    if not (settings.serves_http_api and settings.http_api_origins):
        return []
    return [
        Middleware(
            CORSMiddleware,
            allow_origin_regex=origin_pattern(settings.http_api_origins),
            allow_methods=["POST"],
            allow_headers=["*"],
            expose_headers=[CORRELATION_HEADER, REASON_TRAILER, "etag"],
        )
    ]

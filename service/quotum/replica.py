"""One server replica: gRPC and HTTP over one backend."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import structlog

from quotum.backend import Backend, open_backend
from quotum.base.listening import join_address
from quotum.base.process import announce
from quotum.base.settings import Settings
from quotum.rpc import http
from quotum.rpc.calls import http_load
from quotum.rpc.server import serving_grpc, unary_answers
from quotum.rpc.services import Watch
from quotum.rpc.tls import certificates_of
from quotum.web.server import serving_http

_log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Replica:
    backend: Backend
    grpc_address: str
    http_url: str


@asynccontextmanager
async def running_replica(settings: Settings, watch: Watch | None = None) -> AsyncIterator[Replica]:
    """On leaving, it reports itself not ready and finishes the calls that it has."""
    announce("server")
    draining = asyncio.Event()
    async with AsyncExitStack() as stack:
        backend = await stack.enter_async_context(open_backend(settings))
        answers, certificates = unary_answers(backend, watch), certificates_of(settings)
        tls = certificates.for_http() if certificates and settings.has_tls_on_http else None
        load = http_load(settings.max_calls_in_flight, answers)
        http_port = await stack.enter_async_context(
            serving_http(backend, http.routes(settings, answers), tls, load, draining.is_set)
        )
        grpc_port = await stack.enter_async_context(serving_grpc(backend, answers, certificates))
        replica = Replica(
            backend,
            join_address(settings.host, grpc_port),
            f"{'https' if tls else 'http'}://{join_address(settings.host, http_port)}",
        )
        _log.info(
            "serving",
            grpc_address=replica.grpc_address,
            http_url=replica.http_url,
            environment=settings.environment.value,
        )
        try:
            yield replica
        finally:
            draining.set()
            _log.info("draining")

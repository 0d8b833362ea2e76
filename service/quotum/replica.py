"""One server replica: gRPC and HTTP over one backend."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import structlog

from quotum.backend import Backend, open_backend
from quotum.base.listening import join_address
from quotum.base.process import announce
from quotum.base.settings import Settings
from quotum.rpc.server import serving_grpc
from quotum.web.server import serving_http

_log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Replica:
    backend: Backend
    grpc_address: str
    http_url: str


@asynccontextmanager
async def running_replica(settings: Settings) -> AsyncIterator[Replica]:
    """On leaving, it reports itself not ready and finishes the calls that it has."""
    announce("server")
    draining = asyncio.Event()
    async with (
        open_backend(settings) as backend,
        serving_http(backend, draining.is_set) as http_port,
        serving_grpc(backend) as grpc_port,
    ):
        replica = Replica(
            backend,
            join_address(settings.host, grpc_port),
            f"http://{join_address(settings.host, http_port)}",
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

"""The gRPC server, with health and reflection."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from google.rpc import error_details_pb2  # noqa: F401  Lets reflection describe errors.
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from quotum.backend import Backend
from quotum.base.listening import join_address, listen
from quotum.base.settings import Settings
from quotum.rpc import (
    catalog_service,
    checkouts,  # noqa: F401  Adds its methods to SubscriptionService.
    entitlement_service,
    gateway_service,
    operations_service,
    order_records,  # noqa: F401  Adds its methods to OrderService.
    order_service,
    settlement_service,
    subscription_service,
    tenant_entities,  # noqa: F401  Adds its methods to TenantService.
    tenant_limits,  # noqa: F401  Adds its methods to TenantService.
    tenant_service,
    usage_service,
    webhook_service,
)
from quotum.rpc.admission import Admission
from quotum.rpc.calls import MAX_CALL_SECONDS, Endpoint
from quotum.rpc.services import Watch
from quotum.rpc.spans import traced
from quotum.rpc.streams import answer_stream
from quotum.rpc.tls import Certificates
from quotum_client._connect import Answer
from quotum_client._wire import SERVER_OPTIONS, method_for

SERVICES = (
    catalog_service.service,
    entitlement_service.service,
    gateway_service.service,
    operations_service.service,
    order_service.service,
    settlement_service.service,
    subscription_service.service,
    tenant_service.service,
    usage_service.service,
    webhook_service.service,
)

# A client looks its servers up again only when it reconnects, so it would never find a new one.
MAX_CONNECTION_AGE_MS = 300_000


def unary_answers(backend: Backend, watch: Watch | None = None) -> dict[str, Answer]:
    """By path. gRPC and HTTP share these, and so share their limits and metrics."""
    admission = Admission(backend.settings.max_calls_in_flight)
    return {
        method_for(method.descriptor).path: Endpoint(
            backend, admission, watch(method) if watch else method
        ).answer
        for service in SERVICES
        for method in service.methods
    }


@asynccontextmanager
async def serving_grpc(
    backend: Backend, answers: Mapping[str, Answer], certificates: Certificates | None
) -> AsyncIterator[int]:
    """Yields the port. On leaving, it takes no new call and finishes those that it has."""
    options = (*SERVER_OPTIONS, ("grpc.max_connection_age_ms", MAX_CONNECTION_AGE_MS))
    server = grpc.aio.server(handlers=_handlers(backend, answers), options=options)
    names = [service.descriptor.full_name for service in SERVICES]
    checks = health.aio.HealthServicer()

    async def report(is_up: bool) -> None:
        statuses = health_pb2.HealthCheckResponse
        for name in ("", *names):
            await checks.set(name, statuses.SERVING if is_up else statuses.NOT_SERVING)

    await report(backend.watchdog.is_up)
    backend.watchdog.listeners.append(report)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )

    port = _add_port(server, backend.settings, certificates)
    await server.start()
    try:
        yield port
    finally:
        await checks.enter_graceful_shutdown()
        await backend.changes.close()  # A watch never ends by itself.
        await server.stop(grace=MAX_CALL_SECONDS)


def _add_port(
    server: grpc.aio.Server, settings: Settings, certificates: Certificates | None
) -> int:
    # gRPC's own error would not say why.
    listen(settings.host, settings.grpc_port, "--grpc-port").close()
    address = join_address(settings.host, settings.grpc_port)
    if certificates is None:
        return server.add_insecure_port(address)
    return server.add_secure_port(address, certificates.credentials())


def _handlers(backend: Backend, answers: Mapping[str, Answer]) -> list[grpc.GenericRpcHandler]:
    def unary(path: str) -> "grpc.RpcMethodHandler[Any, Any]":
        return grpc.unary_unary_rpc_method_handler(traced("grpc", path, answers[path]))

    return [
        grpc.method_handlers_generic_handler(
            service.descriptor.full_name,
            {
                each.descriptor.name: unary(method_for(each.descriptor).path)
                for each in service.methods
            }
            | {
                stream.descriptor.name: grpc.unary_stream_rpc_method_handler(
                    partial(answer_stream, backend, stream)
                )
                for stream in service.streams
            },
        )
        for service in SERVICES
    ]

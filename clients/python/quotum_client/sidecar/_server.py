"""Runs the sidecar until it is told to stop."""

import asyncio
import signal
import socket
import sys
from argparse import Namespace
from contextlib import nullcontext, suppress

import grpc
import uvloop
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import Gauge, start_http_server

from quotum_client import AsyncClient
from quotum_client._connect import Call, Connect, Scope, forbidden
from quotum_client._hosting import hosting
from quotum_client._wire import ENTITLEMENTS, SERVER_OPTIONS
from quotum_client.sidecar._relay import Relay

DRAIN_SECONDS = 5

_CACHED = Gauge("quotum_sidecar_cached_tenants", "Tenants whose entitlements are held.")


def run(options: Namespace) -> None:
    try:
        client = AsyncClient(
            options.upstream,
            tls=options.credentials or False,
            fail_open=options.fail_open,
            lease=options.lease,
            max_usage_age=options.max_usage_age,
            max_stale=options.max_stale,
        )
    except ValueError as error:
        sys.exit(str(error))
    _CACHED.set_function(lambda: len(client._cache))
    if options.metrics_listen:
        host, port = options.metrics_listen
        try:
            metrics, _ = start_http_server(port, host)
        except OSError as error:
            sys.exit(f"Cannot serve metrics on {host}:{port}: {error.strerror}. Choose another.")
        print(f"Metrics are at http://{host}:{metrics.server_port}/metrics", flush=True)
    sys.exit(uvloop.run(_serve(client, options.listen, _http_listener(options.http_listen))))


def _http_listener(address: tuple[str, int] | None) -> socket.socket | None:
    if address is None:
        return None
    host, port = address
    try:
        listener = socket.create_server(
            address, family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        sys.exit(f"Cannot serve HTTP on {host}:{port}: {error.strerror}. Choose another.")
    print(f"HTTP is served at http://{host}:{listener.getsockname()[1]}", flush=True)
    return listener


def _refuse_browsers(scope: Scope, call: Call) -> None:
    """The sidecar asks for no key, so any page that is open on this machine could call it."""
    if "origin" in call.headers:
        raise forbidden("ORIGIN_NOT_ALLOWED", "The sidecar takes no calls from web pages.")


async def _serve(
    client: AsyncClient, address: str, http: socket.socket | None = None
) -> str | None:
    """Returns why it could not, if so."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    relay = Relay(client)
    server = grpc.aio.server(handlers=[relay.handler()], options=SERVER_OPTIONS)
    # It stays healthy while Quotum is away: restarting it would only lose the cache.
    checks = health.aio.HealthServicer()
    await checks.set(ENTITLEMENTS.full_name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    names = [ENTITLEMENTS.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)

    is_socket, port = address.startswith("unix:"), 0
    with suppress(RuntimeError):
        port = 0 if is_socket and _is_answered(address) else server.add_insecure_port(address)
    if not port:
        return f"Cannot listen on {address}. Stop what uses it, or choose another with --listen."
    web = hosting(Connect(relay.answers(), _refuse_browsers), http) if http else nullcontext()
    async with client, web:
        await server.start()
        shown = address if is_socket else f"{address.rpartition(':')[0]}:{port}"
        print(f"The sidecar is listening on {shown}", flush=True)
        await stop.wait()
        relay.is_stopping = True  # A watch never ends by itself.
        await checks.enter_graceful_shutdown()
        await server.stop(DRAIN_SECONDS)
    return None


def _is_answered(address: str) -> bool:
    """gRPC would take a live socket's path from under its owner."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(address.removeprefix("unix:").removeprefix("//")) == 0

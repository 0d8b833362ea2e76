"""The sidecar: EntitlementService for a pod's own callers, in any language."""

import argparse
import ipaddress
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from quotum_client._replicas import key_from_environment
from quotum_client.sidecar._tls import credentials

# Its interface is the command, and `main` is only that command's entry point.
__all__: list[str] = []

_MAX_SOCKET_PATH_BYTES = 107


def main(arguments: Sequence[str] | None = None, prog: str | None = None) -> None:
    parser = _parser(prog)
    options = parser.parse_args(arguments)
    if not options.upstream:
        parser.error("give --upstream HOST:PORT, or set QUOTUM_ADDRESS")
    try:
        key, options.credentials = key_from_environment(), credentials(options)
    except ValueError as error:
        parser.error(str(error))
    if not key.strip():
        parser.error("set QUOTUM_API_KEY, or QUOTUM_API_KEY_FILE, to the key that it calls with")
    if not (options.allow_remote or _is_local(options.listen)):
        parser.error(
            f"{options.listen} is not loopback, and whoever reaches the sidecar acts with its key."
            " Use 127.0.0.1:PORT or unix:PATH, or give --allow-remote."
        )
    if options.http_listen and not (options.allow_remote or _is_loopback(options.http_listen[0])):
        parser.error(
            "--http-listen is not loopback, and whoever reaches the sidecar acts with its key."
            " Use 127.0.0.1:PORT, or give --allow-remote."
        )
    try:
        from quotum_client.sidecar._server import run
    except ImportError as error:
        sys.exit(f"{error}. Install the client with its extra: pip install '.[sidecar]'")
    run(options)


def _parser(prog: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog, description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add(
        "--upstream",
        metavar="HOST:PORT",
        default=os.environ.get("QUOTUM_ADDRESS"),
        help="Quotum's replicas, with commas between them; QUOTUM_ADDRESS unless given",
    )
    add("--listen", type=_listening, default="127.0.0.1:50052", help="HOST:PORT or unix:PATH")
    add("--http-listen", type=_host_and_port, metavar="HOST:PORT", help="serve HTTP and JSON there")
    add(
        "--allow-remote",
        action="store_true",
        help="let --listen and --http-listen go beyond loopback",
    )
    add("--metrics-listen", type=_host_and_port, metavar="HOST:PORT", help="serve /metrics there")
    add(
        "--fail-open",
        action="append",
        default=[],
        metavar="DIMENSION",
        help="allow its use while Quotum is away; repeatable",
    )
    add(
        "--lease",
        action="append",
        default=[],
        metavar="DIMENSION",
        help="serve its requests that have no idempotency key from leases; repeatable",
    )
    add("--max-stale", type=_seconds, default=300, help="seconds to serve reads with Quotum away")
    add("--max-usage-age", type=_seconds, default=1, help="seconds that cached usage may be old")
    add("--tls", action="store_true", help="reach the upstream by TLS")
    add("--tls-ca", type=Path, metavar="FILE", help="trust this authority; implies --tls")
    add("--tls-cert", type=Path, metavar="FILE", help="for mutual TLS; implies --tls")
    add("--tls-key", type=Path, metavar="FILE", help="that certificate's key")
    return parser


def _host_and_port(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    is_ambiguous = ":" in host and not host.startswith("[")
    if is_ambiguous or not (host and port.isdecimal() and int(port) < 2**16):
        raise argparse.ArgumentTypeError("write it as HOST:PORT, with IPv6 in brackets")
    return host.strip("[]"), int(port)


def _listening(text: str) -> str:
    if not text.startswith("unix:"):
        _host_and_port(text)
    elif not (path := text.removeprefix("unix:").removeprefix("//")):
        raise argparse.ArgumentTypeError("write it as unix:PATH")
    elif len(os.fsencode(path)) > _MAX_SOCKET_PATH_BYTES:
        raise argparse.ArgumentTypeError("a socket needs a shorter path")
    return text


def _is_local(address: str) -> bool:
    return address.startswith("unix:") or _is_loopback(_host_and_port(address)[0])


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError("write a number of seconds")
    return float(text)

"""Addresses to listen on."""

import socket

from quotum.base.errors import Refused


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listen(host: str, port: int, flag: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise Refused(
            "CANNOT_LISTEN",
            f"Cannot listen on {join_address(host, port)}: {cause}. Stop what uses the port, or"
            f" choose another with {flag} (0 picks a free one).",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

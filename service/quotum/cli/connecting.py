"""Makes a client of the API from the environment."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

from quotum_client import Client
from quotum_client._replicas import key_from_environment
from quotum_client.sidecar._tls import credentials

_TRUTHS = {"true": True, "1": True, "false": False, "0": False, "": False}


def address() -> str:
    found = os.environ.get("QUOTUM_ADDRESS", "").strip()
    if not found:
        sys.exit(
            "Set QUOTUM_ADDRESS to a server's gRPC address, as HOST:PORT, and QUOTUM_API_KEY to a"
            " key. For `quotum dev`, run `. .quotum/dev.env`."
        )
    if re.match("https?://", found) or not found.isprintable():
        sys.exit("Set QUOTUM_ADDRESS to the gRPC port, as HOST:PORT. It is not a URL.")
    return found


def admin_key() -> str:
    return os.environ.get("QUOTUM_ADMIN_KEY", "")


def connect(key: str | None = None) -> Client:
    """With no key at all it still connects, since a sidecar needs none."""
    try:
        key = key or key_from_environment() or admin_key()
        return Client(address(), api_key=key, tls=credentials(_tls_options()) or False)
    except ValueError as error:
        # The sidecar's checks name its flags.
        line = re.sub(r"--tls-(\w+)", lambda m: f"QUOTUM_CLIENT_TLS_{m[1].upper()}", str(error))
        sys.exit(f"{line[0].upper()}{line[1:].rstrip('.')}.")


def _tls_options() -> Namespace:
    """QUOTUM_TLS_* are the server's, and one shell may hold both."""
    wanted = _TRUTHS.get(os.environ.get("QUOTUM_CLIENT_TLS", "").lower())
    if wanted is None:
        raise ValueError("Set QUOTUM_CLIENT_TLS to true or false.")
    files = {
        "tls_ca": os.environ.get("QUOTUM_CLIENT_TLS_CA"),
        "tls_cert": os.environ.get("QUOTUM_CLIENT_TLS_CERT"),
        "tls_key": os.environ.get("QUOTUM_CLIENT_TLS_KEY"),
    }
    return Namespace(tls=wanted, **{name: Path(e) if e else None for name, e in files.items()})

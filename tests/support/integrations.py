"""What the tests of the middleware and of the interceptors share."""

import socket
from contextlib import contextmanager

from tests.support.examples import example


@contextmanager
def dead_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


def documented(containing, api, monkeypatch):
    """Runs an example against that server, and returns the names that it defines."""
    monkeypatch.setenv("QUOTUM_ADDRESS", api.replica.grpc_address)
    monkeypatch.setenv("QUOTUM_API_KEY", api.key)
    names = {}
    exec(example("docs/guides/integrations.md", containing), names)
    return names

"""Serves HTTP on the running event loop, for the server and the sidecar alike."""

import asyncio
import resource
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from typing import Any

import uvicorn

from quotum_client._http1 import SENDING_SECONDS, Connection, Load

DRAIN_SECONDS = 10
# Longer than load balancers keep an idle connection, so that they are the ones to close it.
IDLE_SECONDS = 65
MAX_CONNECTIONS = 10_000
ACCEPTS_AT_ONCE = 128


class _Server(uvicorn.Server):
    """It accepts for itself. Uvloop takes one connection in a turn of the loop, however long the
    turn, so a busy server would leave new callers and probes waiting."""

    def __init__(self, config: uvicorn.Config, tls: ssl.SSLContext | None, load: Load) -> None:
        super().__init__(config)
        self._tls: dict[str, Any] = (
            {"ssl": tls, "ssl_handshake_timeout": SENDING_SECONDS} if tls else {}
        )
        # The rest of the process needs files too.
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._most = min(MAX_CONNECTIONS, files * 3 // 4) if files > 0 else MAX_CONNECTIONS
        # Calls must not take every connection, or probes and gateways would find none.
        self._load = replace(load, max_calls=min(load.max_calls, self._most * 3 // 4 or 1))
        self._opening: set[asyncio.Task[None]] = set()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process stops its servers itself, in order."""
        yield

    @contextmanager
    def accepting(self, listener: socket.socket) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        with listener:
            listener.setblocking(False)
            listener.listen(self.config.backlog)
            loop.add_reader(listener.fileno(), self._accept, listener)
            try:
                yield
            finally:
                loop.remove_reader(listener.fileno())
                for task in self._opening:
                    task.cancel()

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):  # Nobody else is waiting.
            for _ in range(ACCEPTS_AT_ONCE):
                accepted, _ = listener.accept()
                if self._make_room():
                    task = asyncio.create_task(self._open(accepted))
                    self._opening.add(task)
                    task.add_done_callback(self._opening.discard)
                else:
                    accepted.close()

    def _make_room(self) -> bool:
        """Idle callers and slow senders give way, so that they cannot shut others out."""
        connections = self.server_state.connections
        if len(connections) + len(self._opening) < self._most:
            return True
        for each in connections:
            if each not in self._load.answering:
                connections.discard(each)
                each.transport.abort()
                return True
        return False

    async def _open(self, accepted: socket.socket) -> None:
        connection = Connection(self.config, self.server_state, {})
        connection.load = self._load
        loop = asyncio.get_running_loop()
        with suppress(OSError):  # The caller has gone, or has failed the handshake.
            accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await loop.connect_accepted_socket(lambda: connection, accepted, **self._tls)


@asynccontextmanager
async def hosting(
    app: Callable[..., Any],
    listener: socket.socket,
    tls: ssl.SSLContext | None = None,
    load: Load | None = None,
) -> AsyncIterator[int]:
    """Yields the port."""
    config = uvicorn.Config(
        app,
        http=Connection,
        ws="none",
        interface="asgi3",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    config.load()
    server = _Server(config, tls, load or Load())
    task = asyncio.create_task(server.serve(sockets=[]))
    try:
        with server.accepting(listener):
            yield listener.getsockname()[1]
    finally:
        server.should_exit = True
        await task

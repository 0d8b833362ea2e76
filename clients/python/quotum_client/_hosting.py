"""Serves HTTP on the running event loop, for the server and the sidecar alike."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

DRAIN_SECONDS = 10
# How long a caller has to send the whole of a request.
SENDING_SECONDS = 8
# Longer than load balancers keep an idle connection, so that they are the ones to close it.
IDLE_SECONDS = 65

_TOO_SLOW = b"HTTP/1.1 408 Request Timeout\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"


class _Protocol(H11Protocol):
    """Uvicorn's own would wait for a slow sender for ever."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.app_state = {"has_certificate": bool(transport.get_extra_info("peercert"))}
        self._time(is_sending=True)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._time(is_sending=self.conn.their_state in (h11.IDLE, h11.SEND_BODY))

    def connection_lost(self, exc: Exception | None) -> None:
        self._time(is_sending=False)
        super().connection_lost(exc)

    def _time(self, *, is_sending: bool) -> None:
        if is_sending:
            self._timer = self._timer or self.loop.call_later(SENDING_SECONDS, self._give_up)
        elif self._timer:
            self._timer.cancel()
            self._timer = None

    def _give_up(self) -> None:
        if self.conn.our_state is h11.SEND_RESPONSE or self.conn.trailing_data[0]:
            self.transport.write(_TOO_SLOW)
        self.transport.close()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process stops its servers itself, in order."""
        yield


@asynccontextmanager
async def hosting(
    app: Callable[..., Any], listener: socket.socket, tls: ssl.SSLContext | None = None
) -> AsyncIterator[int]:
    """Yields the port."""
    config = uvicorn.Config(
        app,
        http=_Protocol,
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
    config.ssl = tls
    server = _Server(config)
    with listener:
        port = listener.getsockname()[1]
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield port
        finally:
            server.should_exit = True
            await task

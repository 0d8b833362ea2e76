"""One HTTP/1.1 connection. It adds to uvicorn's the bounds that a public port needs."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from quotum_client._connect import server_full

# How long a caller has to send the whole of a request.
SENDING_SECONDS = 8
# How long a caller may leave an answer unread.
READING_SECONDS = 30
MAX_HEAD_BYTES = 64 * 1024
MAX_PIPELINED = 16
# A connection is not read for this long after a refusal, or refusing could take all the time.
REST_SECONDS = 1


def _response(status: int, body: bytes, *headers: tuple[str, str]) -> bytes:
    lines = (f"{name}: {text}\r\n" for name, text in (("content-length", len(body)), *headers))
    return STATUS_LINE[status] + "".join(lines).encode() + b"\r\n" + body


_CLOSE = ("connection", "close")
_TOO_SLOW = _response(408, b"", _CLOSE)
_NOT_HTTP = _response(400, b"The request is not valid HTTP/1.1.\n", _CLOSE)
_HEAD_TOO_LARGE = _response(431, b"The limit for a request's headers is 64 KiB.\n", _CLOSE)
_FULL = _response(
    503,
    server_full().body(),
    ("content-type", "application/json"),
    ("retry-after", str(REST_SECONDS)),
    *server_full().headers,
)
# Stands for a request that has its answer, so that uvicorn drops the body.
_ANSWERED: Any = SimpleNamespace(
    scope=None, response_started=True, response_complete=True, message_event=asyncio.Event()
)


@dataclass(frozen=True, slots=True)
class Load:
    """What a port's connections share. With `max_calls` being answered, further calls are refused
    before the app sees them, at a small part of the cost."""

    max_calls: int = 0
    counters: Mapping[bytes, Callable[[], None]] = field(default_factory=dict)
    """Counts a refusal, for each path that may be refused so."""
    answering: set["Connection"] = field(default_factory=set)


class Connection(HttpToolsProtocol):
    load: Load
    _timer: asyncio.TimerHandle | None = None
    _unread: asyncio.TimerHandle | None = None
    _is_sending = True
    _head_bytes = 0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.app_state = {"has_certificate": bool(transport.get_extra_info("peercert"))}
        self._set_timers()

    def connection_lost(self, exc: Exception | None) -> None:
        self.load.answering.discard(self)
        self._stop_timer()
        self._unset_keepalive_if_required()
        self.resume_writing()
        super().connection_lost(exc)

    def pause_writing(self) -> None:
        """A caller that never read would keep its place among the calls for ever."""
        super().pause_writing()
        self._unread = self.loop.call_later(READING_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._unread:
            self._unread.cancel()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._head_bytes += len(data)
        try:
            while data:
                data = self._parse(data)
        except httptools.HttpParserError:
            self._close_with(_NOT_HTTP)
            return
        if self._head_bytes > MAX_HEAD_BYTES:
            self._close_with(_HEAD_TOO_LARGE)
        else:
            self._set_timers()

    def _parse(self, data: bytes) -> bytes:
        """The parser skips the body of a request that offers an upgrade, as Java's do. This
        returns such a request without its offer, to be parsed again."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            verb, version = self.parser.get_method(), self.parser.get_http_version().encode()
            kept = [b"%b: %b\r\n" % each for each in self.headers if each[0] != b"upgrade"]
            if len(kept) == len(self.headers):  # CONNECT
                raise httptools.HttpParserError from None
            self.parser = httptools.HttpRequestParser(self)
            rest: bytes = data[offer.args[0] :]
            return b"%b %b HTTP/%b\r\n%b\r\n%b" % (verb, self.url, version, b"".join(kept), rest)
        return b""

    def on_message_begin(self) -> None:
        self._is_sending = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        if len(self.pipeline) >= MAX_PIPELINED:
            raise httptools.HttpParserError
        load = self.load
        if len(load.answering) >= load.max_calls and self.url in load.counters and self._is_plain():
            load.counters[self.url]()
            self.cycle = _ANSWERED
            self.transport.write(_FULL)
            self.flow.pause_reading()
            self.loop.call_later(REST_SECONDS, self._read_again)
        else:
            super().on_headers_complete()

    def _read_again(self) -> None:
        if not self.transport.is_closing():
            self.flow.resume_reading()

    def _is_plain(self) -> bool:
        """Whether a fixed answer will do. A browser needs the app's CORS headers."""
        return (
            (self.cycle is None or self.cycle.response_complete)
            and self.parser.get_method() == b"POST"
            and self.parser.should_keep_alive()
            and not (self.expect_100_continue or self.flow.write_paused)
            and b"origin" not in dict(self.headers)
        )

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        self._is_sending, self._head_bytes = False, 0
        self._stop_timer()
        if not self.cycle.response_complete:
            self.load.answering.add(self)
            super().on_message_complete()

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self.load.answering.discard(self)
            if not self._is_sending:
                self.cycle = _ANSWERED  # An idle connection need not keep its last request.
        super().on_response_complete()

    def _set_timers(self) -> None:
        """Uvicorn would wait for ever for a slow sender, and after a body that it dropped."""
        if self._is_sending:
            self._timer = self._timer or self.loop.call_later(
                SENDING_SECONDS, self._close_with, _TOO_SLOW
            )
        elif self not in self.load.answering:
            self.timeout_keep_alive_task = self.loop.call_later(
                self.timeout_keep_alive, self.timeout_keep_alive_handler
            )

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _close_with(self, response: bytes) -> None:
        """It stays silent if the caller would take that for the answer to another request."""
        has_answer = self.cycle and self.cycle.scope is self.scope and self.cycle.response_started
        if self.scope and not has_answer and self not in self.load.answering:
            self.transport.write(response)
        self.transport.close()

"""Unary calls over HTTP, by the Connect protocol. gRPC's handlers answer them, unchanged."""

import base64
import difflib
import json
import re
import zlib
from collections.abc import Awaitable, Callable, Mapping, MutableMapping, Sequence
from typing import Any

from google.rpc.error_details_pb2 import ErrorInfo
from grpc import StatusCode

from quotum_client._wire import REASON_TRAILER

# As in gRPC.
MAX_BODY_BYTES = 4 * 1024 * 1024
# Of all the bodies that are still arriving. They are held before any key is checked.
MAX_ARRIVING_BYTES = 16 * MAX_BODY_BYTES

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]
Headers = Sequence[tuple[str, str]]
Answer = Callable[[bytes, Any, bool], Awaitable[bytes]]
"""Takes the request, a context like gRPC's, and whether the messages are JSON."""

_JSON, _PROTOBUF = "application/json", "application/proto"
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
}


class Refusal(Exception):
    """An error as HTTP tells it."""

    def __init__(
        self, code: StatusCode, reason: str, message: str, status: int = 0, headers: Headers = ()
    ) -> None:
        self.code, self.reason, self.message = code, reason, message
        self.status = status or _STATUSES.get(code, 500)
        self.headers = [(REASON_TRAILER, reason), *headers]

    def body(self) -> bytes:
        info = {"reason": self.reason, "domain": "quotum"}
        packed = (
            base64.b64encode(ErrorInfo(reason=self.reason, domain="quotum").SerializeToString())
            .rstrip(b"=")
            .decode()
        )
        detail = {"type": ErrorInfo.DESCRIPTOR.full_name, "value": packed, "debug": info}
        error = {"code": self.code.name.lower(), "message": self.message, "details": [detail]}
        return json.dumps(error).encode()


class Call:
    """One HTTP request, with as much of gRPC's context as the handlers use."""

    _arriving_bytes = 0

    def __init__(self, scope: Scope) -> None:
        self.headers = {name.decode(): text.decode("latin-1") for name, text in scope["headers"]}
        self._code, self._details = StatusCode.OK, ""
        self._trailers: dict[str, Any] = {}

    def invocation_metadata(self) -> Any:
        return self.headers.items()

    def time_remaining(self) -> float | None:
        milliseconds = self.headers.get("connect-timeout-ms")
        return int(milliseconds) / 1000 if milliseconds else None

    def code(self) -> StatusCode:
        return self._code

    def set_code(self, code: StatusCode) -> None:
        self._code = code

    def set_details(self, details: str) -> None:
        self._details = details

    def set_trailing_metadata(self, trailers: Sequence[tuple[str, Any]]) -> None:
        self._trailers = {name: text for name, text in trailers if not name.endswith("-bin")}

    async def answered_by(self, answer: Answer, payload: bytes, *, is_json: bool) -> bytes:
        if not re.fullmatch("[0-9]{1,10}", self.headers.get("connect-timeout-ms", "1")):
            raise _malformed("Connect-Timeout-Ms must be a whole number of milliseconds.")
        response = await answer(payload, self, is_json)
        if self._code is not StatusCode.OK:
            reason = self._trailers.pop(REASON_TRAILER)
            raise Refusal(self._code, reason, self._details, 0, [*self._trailers.items()])
        return response

    async def body(self, receive: Receive, limit: int = MAX_BODY_BYTES) -> bytes:
        if int(self.headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        body, has_more = bytearray(), True
        while has_more:
            if body and Call._arriving_bytes + len(body) > MAX_ARRIVING_BYTES:
                raise server_full()
            Call._arriving_bytes += len(body)
            try:
                part = await receive()
            finally:
                Call._arriving_bytes -= len(body)
            if part["type"] != "http.request":
                raise _malformed("The request was cut off.")
            body += part.get("body", b"")
            has_more = part.get("more_body", False)
            if len(body) > limit:
                raise _too_large(limit)
        encoding = self.headers.get("content-encoding", "identity").lower()
        return bytes(body) if encoding == "identity" else _unzipped(encoding, body, limit)


class Connect:
    """An ASGI app. `answers` has each method by its path, and `admit` may raise a Refusal."""

    def __init__(self, answers: Mapping[str, Answer], admit: Callable[[Scope, Call], None]) -> None:
        self._answers = answers
        self._admit = admit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        call = Call(scope)
        kind = call.headers.get("content-type", "").partition(";")[0].strip().lower()
        headers: Headers = ()
        try:
            self._admit(scope, call)
            answer = self._answer_for(scope["method"], scope["path"], kind)
            payload = await call.body(receive)
            status, body = 200, await call.answered_by(answer, payload, is_json=kind == _JSON)
        except Refusal as refusal:
            status, kind, body, headers = refusal.status, _JSON, refusal.body(), refusal.headers
        headers = (("content-type", kind), ("content-length", str(len(body))), *headers)
        encoded = [(name.encode(), text.encode()) for name, text in headers]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": body})

    def _answer_for(self, verb: str, path: str, kind: str) -> Answer:
        if path not in self._answers:
            nearest = difflib.get_close_matches(path[:100], self._answers, 1, 0.9)
            services = ", ".join(sorted({each.split("/")[1] for each in self._answers}))
            hint = f"Send POST /SERVICE/METHOD, for {services}. Streams need gRPC."
            hint = f"Did you mean {nearest[0]}?" if nearest else hint
            message = f"No unary method is served at this path. {hint}"
            raise Refusal(StatusCode.UNIMPLEMENTED, "UNKNOWN_METHOD", message, 404)
        if verb != "POST":
            raise _malformed("Send the request with POST.", 405, ("allow", "POST"))
        if kind not in (_JSON, _PROTOBUF):
            message = f"Send the header `Content-Type: {_JSON}`, or {_PROTOBUF} for protobuf."
            raise _malformed(message, 415, ("accept-post", f"{_JSON}, {_PROTOBUF}"))
        return self._answers[path]


def _unzipped(encoding: str, body: bytearray, limit: int) -> bytes:
    if encoding != "gzip":
        raise _malformed("Compress with gzip, or not at all.", 415, ("accept-encoding", "gzip"))
    unzipper = zlib.decompressobj(wbits=31)
    try:
        payload = unzipper.decompress(body, limit + 1)
    except zlib.error:
        payload = b""
    if len(payload) > limit:
        raise _too_large(limit)
    if not unzipper.eof or unzipper.unused_data:
        raise _malformed("The body is not one whole gzip stream.")
    return payload


def _malformed(message: str, status: int = 0, *headers: tuple[str, str]) -> Refusal:
    return Refusal(StatusCode.INVALID_ARGUMENT, "MALFORMED_REQUEST", message, status, headers)


def _too_large(limit: int) -> Refusal:
    message = f"The request is too large. The limit is {limit:,} bytes."
    return Refusal(StatusCode.RESOURCE_EXHAUSTED, "REQUEST_TOO_LARGE", message, 413)


def server_full() -> Refusal:
    message = "The server is full. Wait a moment and try again, with the same key."
    return Refusal(StatusCode.UNAVAILABLE, "SERVER_FULL", message)


def forbidden(reason: str, message: str) -> Refusal:
    return Refusal(StatusCode.PERMISSION_DENIED, reason, message)

"""ASGI middleware that charges requests, and answers denials with RFC 9457 problem documents."""

import json
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from quotum_client._async.client import AsyncClient
from quotum_client._charges import Charge, check_pair, collect_async
from quotum_client._refusals import Refusal, refusal_for
from quotum_client._sync.client import Client

__all__ = ["QuotaMiddleware"]

_Scope = MutableMapping[str, Any]
_Message = MutableMapping[str, Any]
_Receive = Callable[[], Awaitable[_Message]]
_Send = Callable[[_Message], Awaitable[None]]

# Room for a framework's debug page.
_MAX_HELD_BYTES = 1024 * 1024
_MAX_HELD_MESSAGES = 64
_POLICY_VIOLATION, _TRY_AGAIN_LATER = 1008, 1013
_MAX_CLOSE_REASON_BYTES = 123
_DENIAL_EXTENSION = "websocket.http.response"


class QuotaMiddleware:
    def __init__(
        self,
        app: Callable[[_Scope, _Receive, _Send], Awaitable[None]],
        client: AsyncClient | Client | None = None,
        charge: Callable[[_Scope], Charge | Awaitable[Charge]] | None = None,
    ) -> None:
        """
        Args:
            client: What charges go through. You close it.
            charge: Maps the scope of a request or a WebSocket handshake to `(tenant_id, items)`,
                which entities and then properties may follow, or to None if it is free. It runs on
                the event loop, so it must not block.
        """
        check_pair(client, charge)
        self.app = app
        self._client = client
        self._charge = charge

    async def __call__(self, scope: _Scope, receive: _Receive, send: _Send) -> None:
        if scope["type"] not in ("http", "websocket"):
            await self.app(scope, receive, send)
            return
        reply = _Reply(send)
        try:
            if self._client is not None and self._charge is not None:
                decision = await collect_async(self._client, self._charge(scope))
                scope.setdefault("state", {})["quota_decision"] = decision
            await self.app(scope, receive, reply.send)
        except Exception as error:
            # In mid-response, only a broken connection tells the caller that the body is not whole.
            refusal = refusal_for(error) if reply.can_refuse else None
            if refusal is None:
                await reply.flush()
                raise
            await _refuse(scope, send, refusal, is_open_socket=reply.last_sent is not None)
        else:
            await reply.flush()


class _Reply:
    """Holds back a 500, because frameworks send theirs first and raise its cause afterwards."""

    def __init__(self, send: _Send) -> None:
        self.last_sent: str | None = None
        self._send = send
        self._held: list[_Message] = []
        self._held_bytes = 0

    @property
    def can_refuse(self) -> bool:
        return self.last_sent in (None, "websocket.accept", "websocket.send")

    async def send(self, message: _Message) -> None:
        kind = message["type"]
        if self._held or (kind == "http.response.start" and message["status"] == 500):
            self._held.append(message)
            self._held_bytes += len(message.get("body", b""))
            if self._held_bytes > _MAX_HELD_BYTES or len(self._held) > _MAX_HELD_MESSAGES:
                await self.flush()
            return
        # Early hints and the like come before a response, and do not start it.
        if kind == "http.response.start" or kind.startswith("websocket."):
            self.last_sent = kind
        await self._send(message)

    async def flush(self) -> None:
        held, self._held = self._held, []
        for message in held:
            self.last_sent = message["type"]
            await self._send(message)


async def _refuse(scope: _Scope, send: _Send, refusal: Refusal, is_open_socket: bool) -> None:
    if scope["type"] == "http":
        await _send_problem(send, "http.response", refusal)
    elif not is_open_socket and _DENIAL_EXTENSION in (scope.get("extensions") or ()):
        await _send_problem(send, _DENIAL_EXTENSION, refusal)
    else:
        code = _TRY_AGAIN_LATER if refusal.retry_after_seconds else _POLICY_VIOLATION
        reason = str(refusal.facts["reason"]).encode()[:_MAX_CLOSE_REASON_BYTES]
        await send(
            {"type": "websocket.close", "code": code, "reason": reason.decode(errors="ignore")}
        )


async def _send_problem(send: _Send, kind: str, refusal: Refusal) -> None:
    status = refusal.status
    problem = {"type": "about:blank", "title": status.phrase, "status": status.value}
    body = json.dumps({**problem, "detail": refusal.detail, **refusal.facts}).encode()
    headers = [
        (b"content-type", b"application/problem+json"),
        (b"content-length", b"%d" % len(body)),
        (b"cache-control", b"no-store"),
    ]
    if refusal.retry_after_seconds:
        headers.append((b"retry-after", b"%d" % refusal.retry_after_seconds))
    await send({"type": f"{kind}.start", "status": status.value, "headers": headers})
    await send({"type": f"{kind}.body", "body": body})

"""Answers EntitlementService's methods through a client."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import grpc
from google.protobuf.any_pb2 import Any as AnyMessage
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode
from grpc.aio import ServicerContext
from prometheus_client import Counter

from quotum_client import AsyncClient, QuotumError, Unavailable, _tracing
from quotum_client import _wire as wire
from quotum_client._base import FALLBACK_SECONDS
from quotum_client._cache import named
from quotum_client._codecs import Malformed, from_protobuf, read_json, write_json
from quotum_client._connect import Answer
from quotum_client._errors import queue_full, translated
from quotum_client._wire import Method
from quotum_client.v1 import entitlement_service_pb2 as pb

MAX_CALL_SECONDS = 10
# Giving up this far into the caller's deadline leaves time to tell it so, or to fall back.
DEADLINE_SHARE = 0.8
MAX_CALLS = 2048
MAX_BATCH_REQUESTS = 1000
# Each takes one of a server's places.
MAX_WATCHERS = 100
WRITE_TIMEOUT_SECONDS = 5

_LEASABLE_FIELDS = {"tenant_id", "items", "entities", "properties"}

_CALLS = Counter("quotum_sidecar_calls", "Calls answered.", ["method", "code"])
_FAILED_OPEN = Counter("quotum_sidecar_failed_open", "Uses allowed without an answer.")
_LEASED = Counter("quotum_sidecar_leased", "Uses allowed from a lease.")
_STALE = Counter("quotum_sidecar_stale_reads", "Reads served stale, with Quotum away.")

Context = ServicerContext[bytes, bytes]


class Relay:
    def __init__(self, client: AsyncClient) -> None:
        self.is_stopping = False
        self._client = client
        self._calls = self._watchers = 0

    def answers(self) -> dict[str, Answer]:
        """The unary methods by path, for gRPC and HTTP alike."""
        own: dict[Method, Callable[[Any, float], Awaitable[Any]]] = {
            wire.CONSUME: self._consume,
            wire.CONSUME_BATCH: self._consume_all,
            wire.GET_ENTITLEMENTS: self._read,
        }
        answers: dict[str, Answer] = {}
        for descriptor in wire.ENTITLEMENTS.methods:
            method, name = wire.method_for(descriptor), descriptor.name
            # A series that first appeared at 1 would hide the first failure from an alert.
            for code in (StatusCode.OK, StatusCode.INTERNAL, StatusCode.UNAVAILABLE):
                _CALLS.labels(name, code.name)
            if method is not wire.WATCH:
                answer = own.get(method) or partial(self._client._call, method)
                answers[method.path] = partial(self._answer, name, method, answer)
        return answers

    def handler(self) -> grpc.GenericRpcHandler:
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            path.rpartition("/")[2]: grpc.unary_unary_rpc_method_handler(answer)
            for path, answer in self.answers().items()
        }
        handlers["WatchEntitlements"] = grpc.unary_stream_rpc_method_handler(self._watch)
        return grpc.method_handlers_generic_handler(wire.ENTITLEMENTS.full_name, handlers)

    async def _answer(
        self,
        name: str,
        method: Method,
        answer: Callable[[Any, float], Awaitable[Any]],
        payload: bytes,
        context: Context,
        is_json: bool = False,
    ) -> bytes:
        remaining = context.time_remaining()
        timeout = MAX_CALL_SECONDS if remaining is None else remaining * DEADLINE_SHARE
        _tracing.passed_on.set(_tracing.received(context.invocation_metadata()))
        self._calls += 1
        try:
            if self._calls > MAX_CALLS:
                raise queue_full()
            request = await _parsed(method, payload, is_json)
            response = await answer(request, min(timeout, MAX_CALL_SECONDS))
        except QuotumError as error:
            _CALLS.labels(name, _fail(context, error).name).inc()
            return b""
        finally:
            self._calls -= 1
        _CALLS.labels(name, StatusCode.OK.name).inc()
        return await write_json(response) if is_json else bytes(response.SerializeToString())

    async def _consume(
        self, request: pb.CheckAndConsumeRequest, timeout: float
    ) -> pb.CheckAndConsumeResponse:
        if self._client._may_fail_open(request, None):
            timeout = min(timeout, FALLBACK_SECONDS)
        if items := self._leasable(request):
            decision = await self._client._decide_leased(
                request.tenant_id, items, request.entities, request.properties, timeout, None
            )
            response = decision.response
        else:
            response = await self._client._decide(request, timeout, None)
        if response.leased:
            _LEASED.inc()
        if response.failed_open:
            _FAILED_OPEN.inc()
        return response

    def _leasable(self, request: pb.CheckAndConsumeRequest) -> dict[str, int] | None:
        """Its items, if a lease may serve it. One for leased dimensions needs no key of its own."""
        items = {each.dimension: each.quantity for each in request.items}
        if request.idempotency_key or not (items and self._client._leased.issuperset(items)):
            return None
        is_plain = {field.name for field, _ in request.ListFields()} <= _LEASABLE_FIELDS
        if is_plain and len(items) == len(request.items) and min(items.values()) > 0:
            return items
        request.idempotency_key = wire.new_key()
        return None

    async def _consume_all(
        self, batch: pb.BatchCheckAndConsumeRequest, timeout: float
    ) -> pb.BatchCheckAndConsumeResponse:
        async def result(request: pb.CheckAndConsumeRequest) -> pb.BatchResult:
            try:
                return pb.BatchResult(response=await self._consume(request, timeout))
            except QuotumError as error:
                code = _code(error).value[0]
                return pb.BatchResult(
                    error=pb.BatchError(code=code, reason=error.reason, message=error.message)
                )

        if len(batch.requests) > MAX_BATCH_REQUESTS:
            message = f"A batch takes at most {MAX_BATCH_REQUESTS} requests."
            raise QuotumError(StatusCode.INVALID_ARGUMENT, "TOO_MANY_REQUESTS", message)
        results = await asyncio.gather(*map(result, batch.requests))
        return pb.BatchCheckAndConsumeResponse(results=results)

    async def _read(
        self, request: pb.GetEntitlementsRequest, timeout: float
    ) -> pb.GetEntitlementsResponse:
        if self._client._cache.stale(request.tenant_id, named(request.entities)):
            timeout = min(timeout, FALLBACK_SECONDS)
        response = await self._client.get_entitlements(
            request.tenant_id, entities=request.entities, timeout=timeout
        )
        if response.stale:
            _STALE.inc()
        return response

    async def _watch(self, payload: bytes, context: Context) -> None:
        try:
            await self._pass_on_news(await _parsed(wire.WATCH, payload), context)
        except QuotumError as error:
            _CALLS.labels("WatchEntitlements", _fail(context, error).name).inc()

    async def _pass_on_news(self, request: pb.WatchEntitlementsRequest, context: Context) -> None:
        if self._watchers >= MAX_WATCHERS:
            raise _away("TOO_MANY_WATCHERS", f"A sidecar takes {MAX_WATCHERS} watchers.")
        replicas = self._client._replicas
        stream = replicas.pick().stream(wire.WATCH)(request, metadata=replicas.credentials)
        self._watchers += 1
        try:
            async for news in stream:
                if self.is_stopping:
                    raise _away("SHUTTING_DOWN", "This sidecar is shutting down. Watch again.")
                # The cache's own stream may be behind this one, and the watcher will read next.
                self._client._cache.apply(news)
                async with asyncio.timeout(WRITE_TIMEOUT_SECONDS):
                    await context.write(news.SerializeToString())
        except TimeoutError:
            message = "You stopped reading. Forget what you hold, and watch again."
            raise _away("WATCHER_TOO_SLOW", message) from None
        except grpc.RpcError as error:
            raise translated(error) from None
        finally:
            self._watchers -= 1
            stream.cancel()


def _away(reason: str, message: str) -> Unavailable:
    return Unavailable(StatusCode.UNAVAILABLE, reason, message)


async def _parsed(method: Method, payload: bytes, is_json: bool = False) -> Any:
    kind = method.request_type
    try:
        return await read_json(kind, payload) if is_json else from_protobuf(kind, payload)
    except Malformed as error:
        raise QuotumError(StatusCode.INVALID_ARGUMENT, error.reason, str(error)) from None


def _code(error: QuotumError) -> StatusCode:
    """The caller's own deadline has not passed, so it is told that a retry is safe."""
    is_away = isinstance(error, Unavailable) or error.reason == "CLIENT_CLOSED"
    return StatusCode.UNAVAILABLE if is_away else error.code


def _fail(context: Context, error: QuotumError) -> StatusCode:
    code, info = _code(error), AnyMessage()
    info.Pack(ErrorInfo(reason=error.reason, domain="quotum"))
    status = Status(code=code.value[0], message=error.message, details=[info])
    context.set_code(code)
    context.set_details(error.message)
    context.set_trailing_metadata(
        (
            (wire.REASON_TRAILER, error.reason),
            ("grpc-status-details-bin", status.SerializeToString()),
        )
    )
    return code

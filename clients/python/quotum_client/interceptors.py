"""Interceptors for your own gRPC servers. They charge calls, and answer denials with a status."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import quote

import grpc

from quotum_client._async.client import AsyncClient
from quotum_client._charges import Charge, check_pair, collect, collect_async
from quotum_client._refusals import Refusal, refusal_for
from quotum_client._sync.client import Client

__all__ = ["AsyncQuotaInterceptor", "QuotaInterceptor"]

# Each takes a request, or an iterator of them, and a context.
_Behavior = Callable[[Any, Any], Any]

_SHAPES: dict[tuple[bool, bool], tuple[str, Callable[..., Any]]] = {
    (False, False): ("unary_unary", grpc.unary_unary_rpc_method_handler),
    (False, True): ("unary_stream", grpc.unary_stream_rpc_method_handler),
    (True, False): ("stream_unary", grpc.stream_unary_rpc_method_handler),
    (True, True): ("stream_stream", grpc.stream_stream_rpc_method_handler),
}


class QuotaInterceptor(grpc.ServerInterceptor):
    """For `grpc.server`."""

    def __init__(
        self, client: Client | None = None, charge: Callable[[str, Any, Any], Charge] | None = None
    ) -> None:
        """
        Args:
            client: What charges go through. You close it.
            charge: Maps a call's method, request and context to `(tenant_id, items)`, which
                entities and then properties may follow, or to None if it is free. The request is
                None if the caller streams.
        """
        check_pair(client, charge)
        if isinstance(client, AsyncClient) or inspect.iscoroutinefunction(charge):
            raise TypeError("A threaded server needs a Client, and a charge that is not async.")
        self._client = client
        self._charge = charge

    def intercept_service(
        self, continuation: Callable[[Any], Any], handler_call_details: grpc.HandlerCallDetails
    ) -> Any:
        handler = continuation(handler_call_details)
        if handler is None:
            return None

        def pay(request: Any, context: Any) -> None:
            if self._client is not None and self._charge is not None:
                message = None if handler.request_streaming else request
                collect(self._client, self._charge(handler_call_details.method, message, context))

        return _with_behavior(handler, _in_thread(handler, pay))


class AsyncQuotaInterceptor(grpc.aio.ServerInterceptor):
    """For `grpc.aio.server`. It takes what QuotaInterceptor does, and their async forms too."""

    def __init__(
        self,
        client: AsyncClient | Client | None = None,
        charge: Callable[[str, Any, Any], Charge | Awaitable[Charge]] | None = None,
    ) -> None:
        check_pair(client, charge)
        self._client = client
        self._charge = charge

    async def intercept_service(
        self,
        continuation: Callable[[Any], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(handler_call_details)
        if handler is None:
            return None
        behavior, loop = _behavior(handler), asyncio.get_running_loop()

        async def pay(request: Any, context: Any) -> None:
            if self._client is not None and self._charge is not None:
                message = None if handler.request_streaming else request
                told = self._charge(handler_call_details.method, message, context)
                await collect_async(self._client, told)

        def pay_from_thread(request: Any, context: Any) -> None:
            asyncio.run_coroutine_threadsafe(pay(request, context), loop).result()

        async def answer(request: Any, context: Any) -> Any:
            async with _refusing_async(context):
                await pay(request, context)
                return await behavior(request, context)

        async def stream(request: Any, context: Any) -> AsyncIterator[Any]:
            async with _refusing_async(context):
                await pay(request, context)
                async with aclosing(behavior(request, context)) as responses:
                    async for response in responses:
                        yield response

        # gRPC picks how to run a behavior by its kind, so the wrapper must be of the same.
        if inspect.iscoroutinefunction(behavior):
            return _with_behavior(handler, answer)
        if inspect.isasyncgenfunction(behavior):
            return _with_behavior(handler, stream)
        return _with_behavior(handler, _in_thread(handler, pay_from_thread, _set_status))


def _behavior(handler: Any) -> Any:
    name, _ = _SHAPES[handler.request_streaming, handler.response_streaming]
    return getattr(handler, name)


def _with_behavior(handler: Any, behavior: _Behavior) -> Any:
    _, make = _SHAPES[handler.request_streaming, handler.response_streaming]
    return make(behavior, handler.request_deserializer, handler.response_serializer)


def _abort(context: Any, refusal: Refusal) -> None:
    context.set_trailing_metadata(_trailers(context, refusal))
    context.abort(refusal.code, refusal.detail)


def _set_status(context: Any, refusal: Refusal) -> None:
    """From a thread of an asyncio server, an abort would race with messages still being sent."""
    context.set_trailing_metadata(_trailers(context, refusal))
    context.set_code(refusal.code)
    context.set_details(refusal.detail)


def _in_thread(
    handler: Any, pay: _Behavior, refuse: Callable[[Any, Refusal], None] = _abort
) -> _Behavior:
    behavior = _behavior(handler)

    @contextmanager
    def refusing(context: Any) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (refusal := refusal_for(error)) is None:
                raise
            refuse(context, refusal)

    def answer(request: Any, context: Any, *send_response: Any) -> Any:
        with refusing(context):
            pay(request, context)
            return behavior(request, context, *send_response)

    def stream(request: Any, context: Any) -> Iterator[Any]:
        with refusing(context):
            pay(request, context)
            yield from behavior(request, context)

    # The health service's Watch is one that takes a callback and returns no iterator.
    takes_callback = getattr(behavior, "experimental_non_blocking", False) and refuse is _abort
    wrapper: _Behavior = stream if handler.response_streaming and not takes_callback else answer
    for option in ("experimental_non_blocking", "experimental_thread_pool"):
        if hasattr(behavior, option):
            setattr(wrapper, option, getattr(behavior, option))
    return wrapper


@asynccontextmanager
async def _refusing_async(context: Any) -> AsyncIterator[None]:
    try:
        yield
    except Exception as error:
        if (refusal := refusal_for(error)) is None:
            raise
        await context.abort(refusal.code, refusal.detail, _trailers(context, refusal))


def _trailers(context: Any, refusal: Refusal) -> tuple[tuple[str, Any], ...]:
    """After the handler's own, where its context can tell them."""
    own = context.trailing_metadata() if hasattr(context, "trailing_metadata") else None
    facts = {f"quota-{name.replace('_', '-')}": value for name, value in refusal.facts.items()}
    facts["retry-after"] = refusal.retry_after_seconds
    told = ((name, _text(value)) for name, value in facts.items() if value not in (None, ()))
    return (*(own or ()), *told)


def _text(value: str | int | bool | tuple[str, ...] | None) -> str:
    """Metadata takes only printable ASCII."""
    if isinstance(value, tuple):
        return ",".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else quote(str(value), safe=":")

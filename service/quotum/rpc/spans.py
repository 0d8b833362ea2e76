"""A span for each unary call. It holds nothing of the request."""

from collections.abc import Awaitable, Callable

from grpc import StatusCode
from grpc.aio import ServicerContext

from quotum.base.telemetry import tracing

Answer = Callable[[bytes, ServicerContext[bytes, bytes]], Awaitable[bytes]]

# The others are the caller's mistakes.
_SERVER_FAULTS = (StatusCode.INTERNAL, StatusCode.UNAVAILABLE)


def traced(method: str, answer: Answer) -> Answer:
    attributes = {"rpc.system.name": "grpc", "rpc.method": method}

    async def within_span(payload: bytes, context: ServicerContext[bytes, bytes]) -> bytes:
        with tracing.span(method, attributes, dict(context.invocation_metadata() or ())) as span:
            response = await answer(payload, context)
            code = context.code() or StatusCode.OK
            span.set_attribute("rpc.response.status_code", code.name)
            if code in _SERVER_FAULTS:
                tracing.fail(span, code.name)
            return response

    return within_span if tracing.is_on() else answer

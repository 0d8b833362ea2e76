"""A span for each unary call. It holds nothing of the request."""

from grpc import StatusCode
from grpc.aio import ServicerContext

from quotum.base.telemetry import tracing
from quotum_client._connect import Answer

# The others are the caller's mistakes.
_SERVER_FAULTS = (StatusCode.INTERNAL, StatusCode.UNAVAILABLE)


def traced(system: str, path: str, answer: Answer) -> Answer:
    method = path.removeprefix("/")
    attributes = {"rpc.system.name": system, "rpc.method": method}

    async def within_span(
        payload: bytes, context: ServicerContext[bytes, bytes], is_json: bool = False
    ) -> bytes:
        with tracing.span(method, attributes, dict(context.invocation_metadata() or ())) as span:
            assert span
            response = await answer(payload, context, is_json)
            code = context.code() or StatusCode.OK
            span.set_attribute("rpc.response.status_code", code.name)
            if code in _SERVER_FAULTS:
                tracing.fail(span, code.name)
            return response

    return within_span if tracing.is_on() else answer

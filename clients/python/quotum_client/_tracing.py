"""The W3C trace context of a call. OpenTelemetry is used only if the program uses it."""

import sys
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

Trace = tuple[tuple[str, str], ...]
"""Its headers, `traceparent` first. Empty outside a trace."""

passed_on: ContextVar[Trace | None] = ContextVar("trace", default=None)
"""The sidecar's caller's."""


def current() -> Trace:
    if (given := passed_on.get()) is not None:
        return given
    current_span = getattr(sys.modules.get("opentelemetry.trace"), "get_current_span", None)
    if current_span is None or not (span := current_span().get_span_context()).is_valid:
        return ()
    parent = "traceparent", f"00-{span.trace_id:032x}-{span.span_id:016x}-{span.trace_flags:02x}"
    return (parent, ("tracestate", span.trace_state.to_header())) if span.trace_state else (parent,)


def received(metadata: Iterable[Any] | None) -> Trace:
    """Without what gRPC would refuse to send, which would fail a whole batch."""
    found = {name: value for name, value in metadata or () if name.startswith("trace")}
    if "traceparent" not in found:
        return ()
    headers = ((name, found.get(name, "")) for name in ("traceparent", "tracestate"))
    trace = tuple((name, value) for name, value in headers if value)
    is_fit = all(len(v) <= 512 and v.isascii() and v.isprintable() for _, v in trace)
    return trace if is_fit else ()


def of_batch(traces: Iterable[Trace]) -> Trace:
    """A call has one parent. That of a caller who is being sampled is worth the most."""
    return max(filter(None, traces), key=_is_sampled, default=())


def _is_sampled(trace: Trace) -> bool:
    return trace[0][1][-1] in "13579bdf"

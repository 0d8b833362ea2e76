"""OpenTelemetry traces, which cost nothing unless an OTLP endpoint is set."""

import logging
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING

import structlog

from quotum.base.errors import Invalid, QuotumError

# Each function imports its own part, since only those who trace should pay for loading it.
if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

FLUSH_TIMEOUT_SECONDS = 3

_log = structlog.get_logger()
_tracer: "Tracer | None" = None


def is_on() -> bool:
    return _tracer is not None


@contextmanager
def exporting_traces() -> Iterator[None]:
    """Follows the standard OTEL_* variables. On leaving, it sends what is left."""
    global _tracer
    if not _otlp("ENDPOINT") or os.environ.get("OTEL_TRACES_EXPORTER") == "none":
        yield
        return
    from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as by_grpc
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as by_http
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    protocol = _otlp("PROTOCOL") or "http/protobuf"
    if protocol not in ("http/protobuf", "grpc"):
        raise Invalid(
            "INVALID_SETTING", "OTEL_EXPORTER_OTLP_PROTOCOL: set it to http/protobuf or grpc."
        )
    logging.getLogger("opentelemetry.util.re").addFilter(_refuse_headers)
    usual = Resource.create({"service.name": "quotum", "service.version": version("quotum")})
    provider = TracerProvider(
        resource=usual.merge(OTELResourceDetector().detect()), shutdown_on_exit=False
    )
    try:
        exporter = by_grpc.OTLPSpanExporter() if protocol == "grpc" else by_http.OTLPSpanExporter()
        provider.add_span_processor(BatchSpanProcessor(exporter))
    except ValueError as error:
        raise Invalid("INVALID_SETTING", f"Correct the OTEL_* variables: {error}") from None
    _tracer = provider.get_tracer("quotum")
    try:
        yield
    finally:
        _tracer = None
        # A collector that is away would hold up the exit for as long as Kubernetes waits for it.
        flush = threading.Thread(target=provider.shutdown, daemon=True)
        flush.start()
        flush.join(FLUSH_TIMEOUT_SECONDS)
        if flush.is_alive():
            _log.warning("dropped the last spans, which the collector did not take in time")


@contextmanager
def hidden_from_imports() -> Iterator[None]:
    """redis-py loads OpenTelemetry's SDK wherever it finds it, for metrics that we leave off."""
    hidden = "opentelemetry" not in sys.modules
    if hidden:
        sys.modules["opentelemetry"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hidden:
            del sys.modules["opentelemetry"]


def _refuse_headers(complaint: logging.LogRecord) -> bool:
    """The library would go on without a malformed header, and log it with its secret."""
    raise Invalid(
        "INVALID_SETTING", "OTEL_EXPORTER_OTLP_HEADERS: write it as NAME=VALUE,NAME=VALUE."
    )


@contextmanager
def span(
    name: str, attributes: Mapping[str, str], headers: Mapping[str, object] | None = None
) -> Iterator["Span | None"]:
    """Given a request's headers, it continues the caller's trace. Logs within name the trace."""
    if _tracer is None:
        yield None
        return
    from opentelemetry import propagate, trace

    with (
        _tracer.start_as_current_span(
            name,
            propagate.extract(headers or {}),
            trace.SpanKind.INTERNAL if headers is None else trace.SpanKind.SERVER,
            attributes,
            # An exception's text may quote a secret or a user's data.
            record_exception=False,
            set_status_on_exception=False,
        ) as current,
        structlog.contextvars.bound_contextvars(
            trace_id=trace.format_trace_id(current.get_span_context().trace_id)
        ),
    ):
        try:
            yield current
        except Exception as error:
            fail(current, error.reason if isinstance(error, QuotumError) else type(error).__name__)
            raise


def fail(failed: "Span | None", kind: str) -> None:
    if failed is None:
        return
    from opentelemetry.trace import StatusCode

    failed.set_attribute("error.type", kind)
    failed.set_status(StatusCode.ERROR)


def _otlp(name: str) -> str | None:
    return os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.environ.get(
        f"OTEL_EXPORTER_OTLP_{name}"
    )

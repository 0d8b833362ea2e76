"""What every call goes through: admission, its key, a deadline, errors, logs and metrics."""

import asyncio
import re
import time
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

import structlog
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from grpc.aio import ServicerContext
from prometheus_client import Counter, Histogram

from quotum.accounts.keys import widget_tokens
from quotum.accounts.keys.scopes import other_tenant, require
from quotum.backend import Backend
from quotum.base.caller import Caller, new_correlation_id
from quotum.base.db.shares import CALLS_AT_ONCE, Shares
from quotum.base.errors import Invalid, QuotumError, Unauthenticated, Unavailable
from quotum.rpc.admission import Admission
from quotum.rpc.services import Method
from quotum.rpc.statuses import status_code, status_details
from quotum_client._codecs import Malformed, from_protobuf, read_json, write_json
from quotum_client._http1 import Load
from quotum_client._wire import FAILED_OPEN_HEADER, REASON_TRAILER

MAX_CALL_SECONDS = 10
# Giving up this far into the caller's deadline leaves time to tell it that a retry is safe.
DEADLINE_SHARE = 0.9
CORRELATION_HEADER = "x-correlation-id"

_CORRELATION_ID = re.compile(r"[\w.:/+=-]{1,128}", re.ASCII)

_log = structlog.get_logger()
_CALLS = Counter("quotum_rpc_calls", "Calls answered, by gRPC or HTTP.", ["method", "code"])
_FAILED_OPEN = Counter(
    "quotum_failed_open", "Uses that clients allowed without an answer, as they reported later."
)
_SECONDS = Histogram(
    "quotum_rpc_duration_seconds",
    "Time to answer a call.",
    ["method"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10),
)


def _declare_faults(service: ServiceDescriptor) -> None:
    """A series that first appeared at 1 would hide the first failure from an alert."""
    for method in service.methods:
        for code in (StatusCode.INTERNAL, StatusCode.UNAVAILABLE):
            _CALLS.labels(method.name, code.name)


def http_load(max_calls: int, paths: Iterable[str]) -> Load:
    """Lets the HTTP port refuse the calls that admission would, and count them alike."""
    counters = {
        path.encode(): _CALLS.labels(path.rpartition("/")[2], StatusCode.UNAVAILABLE.name).inc
        for path in paths
    }
    return Load(max_calls, counters)


class Endpoint:
    """Answers one method. It takes and returns bytes, so that bad ones get a proper error."""

    def __init__(self, backend: Backend, admission: Admission, method: Method) -> None:
        self._backend = backend
        self._admission = admission
        self._method = method
        self._name = method.descriptor.name
        self._request_type = GetMessageClass(method.descriptor.input_type)
        self._names_a_tenant = "tenant_id" in method.descriptor.input_type.fields_by_name
        self._shares = Shares(CALLS_AT_ONCE)
        self._successes = _CALLS.labels(self._name, StatusCode.OK.name)
        self._seconds = _SECONDS.labels(self._name)
        _declare_faults(method.descriptor.containing_service)

    async def answer(
        self, payload: bytes, context: ServicerContext[bytes, bytes], is_json: bool = False
    ) -> bytes:
        started = time.monotonic()
        metadata: dict[str, Any] = dict(context.invocation_metadata() or ())
        correlation_id = metadata.get(CORRELATION_HEADER)
        if correlation_id is None or not _CORRELATION_ID.fullmatch(correlation_id):
            correlation_id = new_correlation_id()
        try:
            task = self._admission.enter(started + _time_allowed(context))
            try:
                secret = secret_in(metadata)
                if self._method.takes_widget_tokens and secret.startswith(widget_tokens.PREFIX):
                    viewer = widget_tokens.viewer_of(self._backend.settings, secret)
                    caller = viewer.as_caller(correlation_id)
                else:
                    caller = await self._backend.keyring.authenticate(secret, correlation_id)
                if FAILED_OPEN_HEADER in metadata:
                    _count_failed_open(metadata[FAILED_OPEN_HEADER])
                response = await self._handle(task, caller, payload, is_json)
            except asyncio.CancelledError:
                if self._admission.has_expired(task) and task.uncancel() == 0:
                    raise _no_answer_in_time() from None
                raise
            finally:
                self._admission.leave(task)
        except Exception as error:
            # An error kept in a variable would form a cycle with its traceback, and hold the
            # request in memory until the collector came.
            fail(context, reported(error, self._name, correlation_id), correlation_id)
            return b""
        else:
            self._successes.inc()
            return await write_json(response) if is_json else response.SerializeToString()
        finally:
            self._seconds.observe(time.monotonic() - started)

    async def _handle(
        self, call: asyncio.Task[object], caller: Caller, payload: bytes, is_json: bool
    ) -> Message:
        require(caller, *self._method.scopes)
        kind = self._request_type
        request = await read_json(kind, payload) if is_json else from_protobuf(kind, payload)
        tenant_id = request.tenant_id if self._names_a_tenant else caller.bound_tenant
        if caller.bound_tenant and tenant_id != caller.bound_tenant:
            raise other_tenant()
        self._admission.charge(call, tenant_id)

        if self._method.is_decision:
            return await self._method.handler(self._backend, caller, request)
        # Rolling back waits for the database, and the caller must not wait with it.
        task = asyncio.create_task(self._handle_in_share(tenant_id, caller, request))
        try:
            response = await asyncio.shield(task)
        finally:
            task.cancel()
        _log.info(
            "call answered",
            method=self._name,
            actor=caller.actor,
            correlation_id=caller.correlation_id,
        )
        return response

    async def _handle_in_share(self, tenant_id: str, caller: Caller, request: Message) -> Message:
        async with self._shares.of(tenant_id) if tenant_id else nullcontext():
            return await self._method.handler(self._backend, caller, request)


def reported(error: Exception, method: str, correlation_id: str) -> QuotumError:
    """Logs and counts it, and returns what the caller may be told."""
    log = _log.bind(method=method, correlation_id=correlation_id)
    if isinstance(error, Malformed):
        error = Invalid(error.reason, str(error))
    if isinstance(error, QuotumError):
        # An outage fails every call. Metrics count those; a line for each would deepen it.
        emit = log.debug if isinstance(error, Unavailable) else log.info
        emit("call refused", reason=error.reason)
    else:
        log.error("call failed", exc_info=error)
        error = QuotumError(
            "INTERNAL", f"Quotum failed. Its log has the cause, under {correlation_id}."
        )
    _CALLS.labels(method, status_code(error).name).inc()
    return error


def fail(context: ServicerContext[bytes, bytes], error: QuotumError, correlation_id: str) -> None:
    context.set_code(status_code(error))
    context.set_details(error.message)
    context.set_trailing_metadata(
        (
            (CORRELATION_HEADER, correlation_id),
            (REASON_TRAILER, error.reason),
            status_details(error),
        )
    )


def _count_failed_open(count: str) -> None:
    if re.fullmatch(r"[0-9]{1,12}", count):
        _FAILED_OPEN.inc(int(count))


def _no_answer_in_time() -> Unavailable:
    return Unavailable(
        "NO_ANSWER_IN_TIME",
        "The database, or a gateway that the call needs, did not answer in time. Try again, with"
        " the same idempotency key.",
    )


def secret_in(metadata: dict[str, str]) -> str:
    scheme, _, secret = metadata.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise Unauthenticated(
            "MISSING_API_KEY",
            "Send an API key as the header or metadata `authorization: Bearer KEY`.",
        )
    return secret.strip()


def _time_allowed(context: ServicerContext[bytes, bytes]) -> float:
    remaining = context.time_remaining()
    if remaining is None:
        return MAX_CALL_SECONDS
    return min(remaining * DEADLINE_SHARE, MAX_CALL_SECONDS)

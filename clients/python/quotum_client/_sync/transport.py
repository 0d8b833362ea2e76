# Generated from _async/transport.py by `make stubs`. Edit that file.
"""Sends a call, and sends it again while no answer comes."""

from functools import partial
from itertools import count
from typing import Any

import grpc

from quotum_client import _tracing
from quotum_client._errors import Unavailable, closed, translated
from quotum_client._replicas import Replica, Replicas, attempt_seconds, wait_seconds
from quotum_client._sync import runtime
from quotum_client._sync.runtime import Answer, Send
from quotum_client._wire import PROBE, Method


def attempt(
    replicas: Replicas,
    method: Method,
    request: Any,
    deadline: float,
    trace: _tracing.Trace | None = None,
) -> Any:
    """`trace` is for a call made on behalf of others."""
    replica = replicas.pick()
    if not method.can_repeat and len(replicas) > 1:
        replica = persist(partial(_live_replica, replicas, deadline), deadline)
    timeout = attempt_seconds(method, deadline)
    metadata, reported = replicas.metadata()
    metadata += _tracing.current() if trace is None else trace
    # One that cannot be sent twice waits for a connection instead.
    patience = runtime.FAIL_FAST if method.can_repeat else {"wait_for_ready": True}
    try:
        return replica.call(method)(request, timeout=timeout, metadata=metadata, **patience)
    except grpc.RpcError as cause:
        error = translated(cause)
    except runtime.ChannelClosed:
        # Closing a channel ends its calls, which is no reason to cancel their callers.
        if replicas.is_closed and not runtime.is_caller_cancelled():
            raise closed() from None
        raise
    replica.note(error)
    if error.reason == "NO_ANSWER":
        replicas.owe_report(reported)
    raise error


def _live_replica(replicas: Replicas, deadline: float) -> Replica:
    """For a call that gets one attempt, which must not be spent on a replica that is gone."""
    replica = replicas.pick()
    try:
        replica.call(PROBE)(PROBE.request_type(), timeout=attempt_seconds(PROBE, deadline))
    except grpc.RpcError as cause:
        if isinstance(error := translated(cause), Unavailable):
            replica.note(error)
            raise error from None
    return replica


def persist(send: Send[Answer], deadline: float, most: int | None = None) -> Answer:
    for failures in count(1):
        try:
            return send()
        except Unavailable as error:
            if failures == most:
                raise
            wait = wait_seconds(error, failures, deadline)
        runtime.sleep(wait)
    raise AssertionError

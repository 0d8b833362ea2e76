"""The API's methods, and the metadata that goes with calls."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message_factory import GetMessageClass

from quotum_client.v1 import entitlement_service_pb2 as pb

REASON_TRAILER = "x-quotum-reason"
FAILED_OPEN_HEADER = "x-quotum-failed-open"

# Each costs about 20 kB.
_MAX_WAITING_CALLS = 2560
# For the server and the sidecar alike.
SERVER_OPTIONS = (
    # On by default, which would let a second server share a used port in silence.
    ("grpc.so_reuseport", 0),
    ("grpc.enable_channelz", 0),
    # Refusing a small call in Python costs half as much as answering it, so under overload the
    # calls that Python has not yet seen must be cut off by gRPC, which cancels them.
    ("grpc.server.max_pending_requests", _MAX_WAITING_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", _MAX_WAITING_CALLS),
    # So one caller's burst, however large, waits on its own side instead.
    ("grpc.max_concurrent_streams", _MAX_WAITING_CALLS),
)

_READS = ("Get", "List", "Explain", "Export", "Query", "Read")
# They take no idempotency key, yet a repeat has no further effect.
_REPEATABLE = (
    "BatchCheckAndConsume",
    "SettleReservation",
    "ExtendReservation",
    "RenewLeases",
    "ApplyGatewayEvent",
)


@dataclass(frozen=True, slots=True, eq=False)
class Method:
    path: str
    request_type: Any
    response_type: Any
    takes_key: bool
    only_reads: bool
    can_repeat: bool
    may_be_slow: bool = False
    """The server limits its time, and a new attempt would only start the work again."""


@cache
def method_for(descriptor: MethodDescriptor) -> Method:
    takes_key = "idempotency_key" in descriptor.input_type.fields_by_name
    only_reads = descriptor.name.startswith(_READS)
    return Method(
        f"/{descriptor.containing_service.full_name}/{descriptor.name}",
        GetMessageClass(descriptor.input_type),
        GetMessageClass(descriptor.output_type),
        takes_key,
        only_reads,
        takes_key or only_reads or descriptor.name in _REPEATABLE,
        descriptor.name == "QueryUsage",
    )


def new_key() -> str:
    return os.urandom(16).hex()


# Only whether it answers matters, so the health service's own messages are not needed.
PROBE = Method(
    "/grpc.health.v1.Health/Check", Empty, Empty, takes_key=False, only_reads=True, can_repeat=True
)
ENTITLEMENTS = pb.DESCRIPTOR.services_by_name["EntitlementService"]
CONSUME, CONSUME_BATCH, EXTEND, GET_ENTITLEMENTS, RECORD, RENEW_LEASES, SETTLE, WATCH = (
    method_for(ENTITLEMENTS.methods_by_name[name])
    for name in (
        "CheckAndConsume",
        "BatchCheckAndConsume",
        "ExtendReservation",
        "GetEntitlements",
        "RecordUsage",
        "RenewLeases",
        "SettleReservation",
        "WatchEntitlements",
    )
)

"""The one translation from errors to gRPC statuses."""

from google.protobuf.any_pb2 import Any
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode

from quotum.base import errors

ERROR_DOMAIN = "quotum"

_CODES = {
    errors.Invalid: StatusCode.INVALID_ARGUMENT,
    errors.NotFound: StatusCode.NOT_FOUND,
    errors.Conflict: StatusCode.ALREADY_EXISTS,
    errors.Refused: StatusCode.FAILED_PRECONDITION,
    errors.Unauthenticated: StatusCode.UNAUTHENTICATED,
    errors.Forbidden: StatusCode.PERMISSION_DENIED,
    errors.Unavailable: StatusCode.UNAVAILABLE,
}


def status_code(error: errors.QuotumError) -> StatusCode:
    return next(
        (code for kind, code in _CODES.items() if isinstance(error, kind)), StatusCode.INTERNAL
    )


def status_details(error: errors.QuotumError) -> tuple[str, bytes]:
    """The trailer in which gRPC clients look for a `google.rpc.Status`."""
    info = Any()
    info.Pack(ErrorInfo(reason=error.reason, domain=ERROR_DOMAIN))
    status = Status(code=status_code(error).value[0], message=error.message, details=[info])
    return "grpc-status-details-bin", status.SerializeToString()

"""Converts values that several services share to and from protobuf."""

import re
from collections.abc import Collection, Mapping
from dataclasses import is_dataclass
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from typing import Any, TypeVar

from google.protobuf.duration_pb2 import Duration
from google.protobuf.struct_pb2 import Struct
from google.protobuf.timestamp_pb2 import Timestamp

from quotum.base.errors import Invalid

Choice = TypeVar("Choice", bound=Enum)


def required(request: Any, field: str) -> None:
    if not request.HasField(field):
        raise Invalid("MISSING_FIELD", f"{field} is required.")


def optional(message: Any, field: str) -> Any:
    """None if the field can be told to be unset, and is."""
    is_unset = message.DESCRIPTOR.fields_by_name[field].has_presence and not message.HasField(field)
    return None if is_unset else getattr(message, field)


def fields_of(record: Any, **others: Any) -> dict[str, Any]:
    """For the message whose fields have a dataclass's names."""
    return {name: _field(getattr(record, name)) for name in record.__dataclass_fields__} | others


def _field(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_field, value))
    if is_dataclass(value):
        return fields_of(value)
    return value.isoformat() if type(value) is date else value


def instant(request: Any, field: str) -> datetime | None:
    if not request.HasField(field):
        return None
    try:
        moment: datetime = getattr(request, field).ToDatetime(UTC)
    except (ValueError, OverflowError):
        raise Invalid("INVALID_FIELD", f"{field} is not a valid Timestamp.") from None
    return moment


def required_instant(request: Any, field: str) -> datetime:
    required(request, field)
    moment = instant(request, field)
    assert moment
    return moment


def day(request: Any, field: str) -> date | None:
    text = getattr(request, field)
    if not text:
        return None
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(text)
    except ValueError:
        pass
    raise Invalid("INVALID_FIELD", f"{field} must be a date, written as YYYY-MM-DD.")


def duration(request: Any, field: str) -> timedelta | None:
    if not request.HasField(field):
        return None
    try:
        length: timedelta = getattr(request, field).ToTimedelta()
    except (ValueError, OverflowError):
        raise Invalid("INVALID_FIELD", f"{field} is not a valid Duration.") from None
    return length


def choice(request: Any, field: str, kind: type[Choice]) -> Choice | None:
    """The member whose name ends the protobuf value's. None if it is unspecified."""
    number = getattr(request, field)
    value = request.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number.get(number)
    if value is None:
        raise Invalid("INVALID_FIELD", f"{field} has the unknown value {number}.")
    return next((each for each in kind if value.name.endswith(f"_{each.name}")), None)


def update_mask(request: Any, values: Any, changeable: Collection[str]) -> set[str]:
    """Left out, it names the fields that are set."""
    given = (field.name for field, _ in values.ListFields() if field.name in changeable)
    return set(request.update_mask.paths or given)


def span(length: timedelta) -> Duration:
    message = Duration()
    message.FromTimedelta(length)
    return message


def timestamp(moment: datetime | None) -> Timestamp | None:
    if moment is None:
        return None
    stamp = Timestamp()
    stamp.FromDatetime(moment)
    return stamp


def struct(values: Mapping[str, Any]) -> Struct:
    message = Struct()
    message.update(values)
    return message


def subscription_status(status: str | None) -> str | None:
    return status and f"SUBSCRIPTION_STATUS_{status.upper()}"

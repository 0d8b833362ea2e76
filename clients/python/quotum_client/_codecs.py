"""Reads and writes the API's messages, as protobuf or as its JSON mapping."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from typing import Any, NoReturn

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

# JSON is mapped in Python, so a longer message gets a thread, and other calls go on meanwhile.
LONG_BYTES = 16 * 1024
MAX_DEPTH = 32
# A Value keeps its number as a float.
MAX_EXACT = 2**53

# The library reads these loosely: it would take true or 1.5 for an enum's first value, round a long
# number in a string, and skip what is not base64.
_WHOLE = re.compile(r"-?[0-9]+"), "a whole number"
_FORMS = {
    FieldDescriptor.TYPE_INT32: _WHOLE,
    FieldDescriptor.TYPE_INT64: _WHOLE,
    FieldDescriptor.TYPE_ENUM: (re.compile(r"[A-Z][A-Z0-9_]*|-?[0-9]+"), "a value's name"),
    FieldDescriptor.TYPE_BYTES: (re.compile(r"[A-Za-z0-9+/_-]*={0,2}"), "base64"),
    "google.protobuf.Duration": (re.compile(r"-?[0-9]+(\.[0-9]{1,9})?s"), "seconds, like 1.5s"),
    "google.protobuf.Timestamp": (
        re.compile(r"[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])"),
        "an instant, like 2030-01-31T12:00:00Z",
    ),
}
_SCALAR_READERS: dict[int, dict[type, Any]] = {
    FieldDescriptor.TYPE_STRING: {str: str},
    FieldDescriptor.TYPE_BOOL: {bool: bool},
    FieldDescriptor.TYPE_INT64: {
        int: int,
        str: lambda text: int(text if _WHOLE[0].fullmatch(text) else ""),
    },
}
_SCALAR_WRITERS = {
    FieldDescriptor.TYPE_STRING: str,
    FieldDescriptor.TYPE_BOOL: bool,
    FieldDescriptor.TYPE_INT32: int,
    FieldDescriptor.TYPE_INT64: str,
}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Malformed(ValueError):
    """The bytes are not a request. Its text says why."""

    reason = "MALFORMED_REQUEST"


def from_protobuf(kind: type[Message], payload: bytes) -> Any:
    try:
        return kind.FromString(payload)
    except DecodeError:
        raise Malformed(f"The bytes sent are not a valid {kind.DESCRIPTOR.name}.") from None


def from_json(kind: type[Message], text: bytes | str) -> Any:
    """Fields may be spelled `tenant_id` or `tenantId`."""
    fields = json_object(text)
    # The library takes three times as long. It reads whatever is not plain, and words every error.
    with suppress(KeyError, ValueError, TypeError):
        return kind(**_plain(kind.DESCRIPTOR, fields))
    try:
        _check_shape(kind.DESCRIPTOR, fields)
        return json_format.ParseDict(fields, kind(), max_recursion_depth=MAX_DEPTH)
    except Exception as error:  # The library lets errors of many kinds through.
        cause = ascii(" ".join(str(error).split())[:400])[1:-1]
        raise Malformed(f"The JSON is not a valid {kind.DESCRIPTOR.name}: {cause}") from None


def json_object(text: bytes | str) -> dict[str, Any]:
    try:
        found = json.loads(
            text, object_pairs_hook=_once_each, parse_float=_exactly, parse_constant=_no_constant
        )
    except RecursionError:
        raise Malformed(f"The JSON is nested too deeply. The limit is {MAX_DEPTH}.") from None
    except (ValueError, ArithmeticError) as error:
        raise Malformed(f"The request is not valid JSON: {str(error)[:200]}.") from None
    if not isinstance(found, dict):
        raise Malformed("The request must be a JSON object. Send {} if it has no fields.")
    return found


def to_json(message: Message) -> bytes:
    """With the fields that are false, zero or empty, so that `allowed` is always there."""
    return _encode(_writer(message.DESCRIPTOR)(message)).encode()


def _by_library(message: Message) -> Any:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


@cache
def _writer(kind: Any) -> Callable[[Any], Any]:
    """Gives what the library does, several times faster: it looks at a message's type only once."""
    if kind.full_name == "google.protobuf.Timestamp":
        return lambda instant: instant.ToJsonString()
    writers = {field: _field_writer(field) for field in kind.fields}
    if kind.file.package == "google.protobuf" or None in writers.values():
        return _by_library
    plan: Any = {field: (field.json_name, write) for field, write in writers.items()}
    defaults = _by_library(GetMessageClass(kind)())

    def write_message(message: Message) -> dict[str, Any]:
        fields: dict[str, Any] = defaults.copy()
        for field, value in message.ListFields():
            name, write = plan[field]
            fields[name] = write(value)
        return fields

    return write_message


def _field_writer(field: Any) -> Callable[[Any], Any] | None:
    """None for a kind of field that is left to the library."""
    if inner := field.message_type:
        if _is_map(field):
            key, value = inner.fields
            if key.type != key.TYPE_STRING or not (write_value := _field_writer(value)):
                return None
            return lambda entries: {name: write_value(entries[name]) for name in entries}
        write: Any = lambda message: _writer(inner)(message)  # noqa: E731  A type may hold itself.
    elif field.enum_type:
        names = {each.number: each.name for each in field.enum_type.values}
        write = lambda number: names.get(number, number)  # noqa: E731
    else:
        write = _SCALAR_WRITERS.get(field.type)
    if write and field.is_repeated:
        return lambda values: [write(each) for each in values]
    return write  # type: ignore[no-any-return]


async def read_json(kind: type[Message], payload: bytes) -> Any:
    if len(payload) > LONG_BYTES:
        return await asyncio.to_thread(from_json, kind, payload)
    return from_json(kind, payload)


async def write_json(message: Message) -> bytes:
    if message.ByteSize() > LONG_BYTES:
        return await asyncio.to_thread(to_json, message)
    return to_json(message)


def _plain(kind: Any, fields: dict[str, Any]) -> dict[str, Any]:
    """Arguments for the message's class, if it is all texts, integers, booleans and the like."""
    known, arguments = _plain_fields(kind), {}
    for spelling, value in fields.items():
        name, is_repeated, read = known[spelling]
        if name in arguments or is_repeated != (type(value) is list):
            raise ValueError
        arguments[name] = (
            [read[type(each)](each) for each in value] if is_repeated else read[type(value)](value)
        )
    return arguments


@cache
def _plain_fields(kind: Any) -> dict[str, tuple[str, bool, Any]]:
    """By each spelling: the name, whether it repeats, and what reads each type of JSON value."""
    known = {}
    for field in kind.fields:
        nested = {dict: partial(_plain, field.message_type)}
        read = nested if _is_ours(field) else _SCALAR_READERS.get(field.type)
        is_rival = field.containing_oneof and len(field.containing_oneof.fields) > 1
        if read and not is_rival:
            entry = field.name, field.is_repeated, read
            known[field.name] = known[field.json_name] = entry
    return known


def _is_ours(field: Any) -> bool:
    """Whether it holds a message of the API's own, which JSON writes as an object of fields."""
    inner = field.message_type
    return bool(inner and inner.file.package == field.file.package and not _is_map(field))


def _check_shape(kind: Any, fields: dict[str, Any]) -> None:
    """The library would take "" or [] for a message, true for an enum, or both spellings."""
    for name, value in fields.items():
        if field := kind.fields_by_camelcase_name.get(name):
            if field.name != name and field.name in fields:
                raise ValueError(f"{name} is given in both of its spellings")
        elif not (field := kind.fields_by_name.get(name)):
            known = ", ".join(each.json_name for each in kind.fields) or "none"
            raise ValueError(f'{kind.name} has no field named "{name[:60]}". It has {known}.')
        values = value if field.is_repeated and isinstance(value, list) else [value]
        if field.is_repeated and isinstance(value, dict) and _is_map(field):
            field, values = field.message_type.fields_by_name["value"], list(value.values())
        inner = field.message_type
        if form := _FORMS.get(inner.full_name if inner else field.type):
            for each in values:
                if each is not None and not form[0].fullmatch(str(each)):
                    raise ValueError(f"{name} takes {form[1]}, not {json.dumps(each)[:40]}")
        elif inner and inner.file.package == kind.file.package:
            for each in values:
                if not isinstance(each, dict | None):
                    raise ValueError(f"{name} takes an object")
                _check_shape(inner, each or {})
        elif inner and inner.full_name == "google.protobuf.Value":
            for each in values:
                if isinstance(each, int) and abs(each) > MAX_EXACT:
                    raise ValueError(f"{name} would be rounded. Its limit is {MAX_EXACT}.")


def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Otherwise the last of two values would win in silence."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has the same name twice")
    return found


def _exactly(text: str) -> int | float:
    """A float would round a long number, or a slight fraction, to another whole number."""
    number = Decimal(text)
    if number.adjusted() < 30 and number == number.to_integral_value():
        return int(number)
    if float(number).is_integer() or number.adjusted() >= 30:
        raise ValueError(f"{text[:40]} has too many digits")
    return float(number)


def _no_constant(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a number")

"""Runs a command's work through the API, as any client would."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import typer

from quotum.cli import connecting
from quotum.cli.printing import instant, printable, say
from quotum_client import QuotumError, Unavailable, v1
from quotum_client._codecs import Malformed, from_json, to_json
from quotum_client._wire import Method, method_for, new_key

TIMEOUT_SECONDS = 10
PAGE_SIZE = 1000

_EXPORT_AGAIN = "For `quotum usage export`, delete the cursor file and export to a new file."
_NEXT_STEPS = {
    "MISSING_API_KEY": "Set QUOTUM_API_KEY. `quotum key create` makes a key.",
    "INVALID_API_KEY": "Check that the key is one of this server's, and is not revoked.",
    "MISSING_SCOPE": "Set QUOTUM_API_KEY to a key that has it. `quotum key create` makes one.",
    "TENANT_NOT_FOUND": "See `quotum tenant list`, or add it with `quotum tenant create`.",
    "GRANT_NOT_FOUND": "See `quotum grant list TENANT`.",
    "OVERRIDE_NOT_FOUND": "See `quotum override list TENANT`, and check --kind and --entity.",
    "UNKNOWN_DIMENSION": "`quotum call GetCatalog` shows the dimensions.",
    "CURSOR_EXPIRED": _EXPORT_AGAIN
    + " No row will repeat, but those that were removed are missed.",
    "CURSOR_OF_ANOTHER_HISTORY": _EXPORT_AGAIN + " Load it in place of the rows of those days.",
    "INVALID_CURSOR": _EXPORT_AGAIN + " It starts at the oldest entry, so rows may repeat.",
    "UNKNOWN_PLAN": "`quotum call GetCatalog` shows the plans.",
}


@cache
def methods() -> dict[str, Method]:
    """The unary ones, by their short names."""
    names = [each.name for each in iter_modules(v1.__path__) if each.name.endswith("_pb2")]
    return {
        each.name: method_for(each)
        for name in names
        for service in import_module(f"{v1.__name__}.{name}").DESCRIPTOR.services_by_name.values()
        for each in service.methods
        if not each.server_streaming
    }


def request_for(method: Method, text: bytes | str) -> Any:
    try:
        request = from_json(method.request_type, text)
    except Malformed as error:
        raise typer.BadParameter(str(error)) from None
    if method.takes_key and not request.idempotency_key:
        request.idempotency_key = new_key()
    return request


def call(name: str, /, **fields: object) -> Any:
    """The fields are as in the API's JSON, and None leaves one out."""
    method = methods()[name]
    return send(method, request_for(method, json.dumps(fields)))


def send(
    method: Method, request: Any, timeout: float = TIMEOUT_SECONDS, *, may_be_admin: bool = True
) -> Any:
    """The admin key comes second, so that a wrong QUOTUM_API_KEY is never passed over."""

    def attempt(key: str | None) -> Any:
        with connecting.connect(key) as client:
            return client._call(method, request, timeout)

    try:
        try:
            return attempt(None)
        except QuotumError as error:
            if error.reason == "MISSING_SCOPE" and may_be_admin and connecting.admin_key():
                return attempt(connecting.admin_key())
            raise
    except QuotumError as error:
        sys.exit("\n".join(map(printable, _complaint(error, method, request))))


def _complaint(error: QuotumError, method: Method, request: Any) -> Iterator[str]:
    yield str(error)
    if error.reason == "NO_ANSWER":
        yield (
            f"Check that a server's gRPC port is at {connecting.address()}. Set"
            " QUOTUM_CLIENT_TLS=true only if it uses TLS, and QUOTUM_CLIENT_TLS_CA for an"
            " authority of your own."
        )
    elif step := _NEXT_STEPS.get(error.reason):
        yield step
    if isinstance(error, Unavailable) and not method.only_reads:
        yield "The call may have had its effect. " + (
            f"Repeat it with the idempotency key {request.idempotency_key}, and it counts once."
            if method.takes_key
            else "Look before you repeat it."
        )


def print_json(answer: Any) -> None:
    # In ASCII, which is valid whatever the terminal's encoding, and cannot steer it.
    print(json.dumps(json.loads(to_json(answer)), indent=2))


def show(answer: Any, format: str, *lines: str) -> None:
    if format == "json":
        print_json(answer)
    else:
        for line in lines:
            say(line)


def show_list(
    name: str,
    format: str,
    heading: Sequence[str],
    rows: Callable[[Any], Iterator[Sequence[object]]],
    **fields: object,
) -> None:
    """Every page of it. `rows` makes a table's rows of one page."""
    whole, token = methods()[name].response_type(), None
    while token != "":
        page = call(name, **fields, page_size=PAGE_SIZE, page_token=token)
        if format == "json":
            whole.MergeFrom(page)
        else:
            for row in [heading, *rows(page)] if token is None else rows(page):
                say(*row)
        token = page.next_page_token
    whole.ClearField("next_page_token")
    show(whole, format)


def moment(message: Any, field: str) -> datetime | None:
    return getattr(message, field).ToDatetime(UTC) if message.HasField(field) else None


def time_cell(message: Any, field: str) -> str:
    found = moment(message, field)
    return instant(found) if found else ""


def word(message: Any, field: str) -> str:
    """An enum's value without its prefix, such as `past_due`."""
    enum, number = message.DESCRIPTOR.fields_by_name[field].enum_type, getattr(message, field)
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    value = enum.values_by_number.get(number)  # A newer server may have more.
    return str(value.name.removeprefix(prefix).lower() if value else number)

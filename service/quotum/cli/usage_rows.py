"""The ledger's entries as the rows of an export."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from google.protobuf.timestamp_pb2 import Timestamp

from quotum.base.spreadsheets import as_text
from quotum_client.v1.usage_service_pb2 import LedgerFeedEntry

RowFormat = Literal["csv", "jsonl"]

# Loaders depend on these names and on their order.
COLUMNS = (
    "id",
    "tenant_id",
    "dimension",
    "quantity",
    "operation",
    "occurred_at",
    "recorded_at",
    "idempotency_key",
    "refunded_key",
    "reference",
    "entities",
    "properties",
    "pools",
)

_to_line = json.JSONEncoder(separators=(",", ":")).encode
_to_cell = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def header(format: RowFormat) -> bytes:
    return f"{','.join(COLUMNS)}\n".encode() if format == "csv" else b""


def rows(format: RowFormat, entries: Iterable[LedgerFeedEntry]) -> bytes:
    if format == "jsonl":
        objects = (dict(zip(COLUMNS, _values(each), strict=True)) for each in entries)
        return "".join(f"{_to_line(each)}\n" for each in objects).encode()
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(map(_cell, COLUMNS, _values(each)) for each in entries)
    return text.getvalue().encode()


def _values(entry: LedgerFeedEntry) -> Sequence[Any]:
    return (
        entry.id,
        entry.tenant_id,
        entry.dimension,
        entry.quantity,
        entry.operation,
        _time(entry.occurred_at),
        _time(entry.recorded_at),
        entry.idempotency_key,
        entry.refunded_key,
        entry.reference,
        _sorted(entry.entities),
        _sorted(entry.properties),
        _sorted(entry.pools),
    )


def _time(moment: Timestamp) -> str:
    return f"{moment.ToDatetime().isoformat(timespec='microseconds')}Z"


def _sorted(named: Mapping[str, str]) -> dict[str, str]:
    return {name: named[name] for name in sorted(named)}


def _cell(column: str, value: str | dict[str, str]) -> str:
    if isinstance(value, str):
        return value if column == "quantity" else as_text(value)
    # Some spreadsheets would begin a cell after a semicolon. Its escape leaves the JSON exact.
    return _to_cell(value).replace(";", r"\u003b") if value else "{}"

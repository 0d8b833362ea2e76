"""A list as a page, or all of it as CSV."""

import csv
import io
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from operator import attrgetter
from typing import Any

from starlette.responses import Response, StreamingResponse

from quotum.base.db.pages import Page
from quotum.base.errors import Invalid
from quotum.base.spreadsheets import as_text
from quotum.web.console.visit import Visit

PAGE_SIZE = 50
EXPORT_PAGE_SIZE = 500

Fetch = Callable[[int, str], Awaitable[Page[Any]]]
"""Takes a page's size and token, and reads it in a transaction of its own."""
Columns = Mapping[str, Callable[[Any], object]]


def columns(paths: str, **computed: Callable[[Any], object]) -> Columns:
    """From attribute paths, separated by spaces. Each is headed by its last part."""
    return {path.rpartition(".")[2]: attrgetter(path) for path in paths.split()} | computed


def from_snapshots(
    visit: Visit, read: Callable[..., Awaitable[Page[Any]]], *filters: object
) -> Fetch:
    async def fetch(size: int, token: str) -> Page[Any]:
        async with visit.reading() as tx:
            return await read(tx, *filters, size, token)

    return fetch


@dataclass(frozen=True, slots=True)
class Listing:
    name: str
    """Of its template and its file."""
    columns: Columns
    filters: str = ""
    """The parameters that it heeds, separated by spaces."""

    def check(self, visit: Visit) -> None:
        """A list that ignored a filter would pass for a filtered one."""
        known, given = self.filters.split(), visit.request.query_params
        for name in given:
            if len(given.getlist(name)) > 1:
                raise Invalid("INVALID_FIELD", f"The address has {name!r} twice. Keep one.")
            if given[name] and name not in (*known, "after", "format", "done"):
                others = f"Its filters are: {', '.join(known)}." if known else "It has none."
                raise Invalid("INVALID_FIELD", f"This list has no filter {name!r}. {others}")
        if visit.query("format") not in ("", "csv"):
            raise Invalid("INVALID_FIELD", "format must be csv, or left out.")

    async def show(self, visit: Visit, fetch: Fetch, **values: Any) -> Response:
        self.check(visit)
        if wants_csv(visit):
            return await self.export(fetch)
        return visit.render(self.name, page=await fetch(PAGE_SIZE, visit.query("after")), **values)

    async def export(self, fetch: Fetch) -> Response:
        # Before the headers are sent, so that a bad filter gets a proper error.
        first = await fetch(EXPORT_PAGE_SIZE, "")
        headers = {"Content-Disposition": f'attachment; filename="{self.name}.csv"'}
        return StreamingResponse(self._chunks(first, fetch), headers=headers, media_type="text/csv")

    async def _chunks(self, page: Page[Any], fetch: Fetch) -> AsyncIterator[str]:
        yield "\ufeff" + _lines([list(self.columns)])  # Excel needs the mark to read UTF-8.
        while True:
            yield _lines([read(item) for read in self.columns.values()] for item in page.items)
            if not page.next_token:
                return
            page = await fetch(EXPORT_PAGE_SIZE, page.next_token)


def wants_csv(visit: Visit) -> bool:
    return visit.query("format") == "csv"


def _lines(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return buffer.getvalue()


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool() | int():
            return json.dumps(value)
        case Mapping():
            return as_text(json.dumps(value, ensure_ascii=False))
        case Decimal():
            return f"{value:f}"
        case datetime():
            return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return as_text(str(value))

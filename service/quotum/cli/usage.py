"""`quotum usage`."""

import json
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import typer

from quotum.cli import api, arguments
from quotum.cli.arguments import Format, Tenant, Timeout
from quotum.cli.printing import printable, say
from quotum.cli.progress import progress
from quotum.cli.usage_files import Bookmark, bookmarked, writing
from quotum.cli.usage_rows import RowFormat, rows
from quotum_client.v1.usage_service_pb2 import ReadLedgerResponse

# The server gives up on a slow report first, and says why.
TIMEOUT_SECONDS = 30

_SUFFIXES: dict[str, RowFormat] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_STARTS = {"hour": "%Y-%m-%d %H:%M%z", "day": "%Y-%m-%d", "month": "%Y-%m"}

app = typer.Typer(no_args_is_help=True, help="Sum a tenant's usage, or export that of all.")


@app.command()
def show(
    tenant_id: Tenant,
    dimension: Annotated[str, typer.Argument(metavar="DIMENSION", help="Such as api_calls.")],
    by: Annotated[
        Literal["hour", "day", "month"] | None,
        typer.Option(
            case_sensitive=False, help="In the tenant's calendar. One total unless given."
        ),
    ] = None,
    group_by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY", help="action, entity.KIND or property.NAME. Up to three times."
        ),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN",
            callback=arguments.instant,
            help="A date, which means 00:00 UTC, or a time with its zone.",
        ),
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN", callback=arguments.instant, help="The first instant to leave out."
        ),
    ] = None,
    format: Format = "text",
) -> None:
    """Sum a tenant's usage of a dimension, net of refunds."""
    keys, method = list(dict.fromkeys(group_by or ())), api.methods()["QueryUsage"]
    fields = {
        "tenant_id": tenant_id,
        "dimension": dimension,
        "bucket": by and f"USAGE_BUCKET_{by.upper()}",
        "group_by": keys,
        "start_time": since,
        "end_time": until,
    }
    answer = api.send(method, api.request_for(method, json.dumps(fields)), TIMEOUT_SECONDS)
    if format == "json":
        api.print_json(answer)
        return
    zone = ZoneInfo(answer.time_zone)
    say(*([by] if by else []), *keys, "quantity")
    for row in answer.rows:
        start = [row.start_time.ToDatetime(zone).strftime(_STARTS[by])] if by else []
        say(*start, *("(other)" if row.is_other else row.group[key] for key in keys), row.quantity)


@app.command()
def export(
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            dir_okay=False,
            help="The file to add the rows to. Standard output unless given.",
        ),
    ] = None,
    cursor: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Keeps the place for the next run. The output's name plus .cursor unless given.",
        ),
    ] = None,
    format: Annotated[
        RowFormat | None,
        typer.Option(
            case_sensitive=False,
            help="Unless given: by the output's name, or as the last time, or csv.",
        ),
    ] = None,
    timeout: Timeout = TIMEOUT_SECONDS,
) -> None:
    """Write all tenants' usage as CSV or JSON Lines, from where the last run stopped."""
    try:
        if output and str(output) != "-":
            format = format or _SUFFIXES.get(output.suffix.lower())
            output, cursor = _file("--output", output), cursor or Path(f"{output}.cursor")
        else:
            output = None
        cursor = cursor and _file("--cursor", cursor)
        if output and str(output) in (f"{cursor}{each}" for each in ("", ".new", ".lock")):
            raise typer.BadParameter("Give the output and the cursor different files.")
        with bookmarked(cursor, format) as bookmark:
            _export(bookmark, output, timeout)
    except BrokenPipeError:
        sys.exit("The reader of standard output has stopped. The cursor was not moved.")
    except OSError as error:
        where = error.filename or output or "standard output"
        sys.exit(printable(f"Cannot use {where}: {error.strerror}. Fix that, and run this again."))


def _file(option: str, path: Path) -> Path:
    if path.exists() and not path.is_file():
        raise typer.BadParameter("Give an ordinary file, or leave it out.", param_hint=option)
    if not path.parent.is_dir():
        raise typer.BadParameter(f"Make the folder {str(path.parent)!r} first.", param_hint=option)
    return Path(arguments.text(option, str(path.resolve())))


def _export(bookmark: Bookmark, output: Path | None, timeout: float) -> None:
    method, count = api.methods()["ReadLedger"], 0

    def fetch(cursor: str) -> ReadLedgerResponse:
        request = api.request_for(method, json.dumps({"cursor": cursor}))
        page: ReadLedgerResponse = api.send(method, request, timeout)
        return page

    # Before the output is made, so that a wrong key or address leaves none behind.
    first = fetch(bookmark.position.cursor)
    with (
        writing(bookmark, output) as writer,
        progress("Exporting", len(first.entries) + first.entries_left) as advance,
    ):
        for page in _pages(first, fetch):
            writer.write(rows(bookmark.position.format, page.entries), page.next_cursor)
            count += len(page.entries)
            advance(len(page.entries))
        writer.finish()
    reach = f", up to {as_of}" if (as_of := api.time_cell(first, "as_of")) else ""
    print(f"Exported {count:,} {'row' if count == 1 else 'rows'}{reach}.", file=sys.stderr)


def _pages(
    page: ReadLedgerResponse, fetch: Callable[[str], ReadLedgerResponse]
) -> Iterator[ReadLedgerResponse]:
    """Up to where the feed ended at first, or a busy deployment's export would never end."""
    end = int(page.entries[-1].id) + page.entries_left if page.entries else 0
    with ThreadPoolExecutor(1) as ahead:
        while page.entries and int(page.entries[-1].id) < end:
            coming = ahead.submit(fetch, page.next_cursor)
            yield page
            page = coming.result()
    yield page

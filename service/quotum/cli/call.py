"""`quotum call`."""

import re
import sys
from difflib import get_close_matches
from typing import Annotated

import typer

from quotum.cli import api
from quotum.cli.arguments import Timeout
from quotum_client._wire import WATCH, Method


def _list_methods(wanted: bool) -> None:
    if wanted:
        print(*(method.path.removeprefix("/") for method in api.methods().values()), sep="\n")
        raise typer.Exit


def call(
    name: Annotated[
        str,
        typer.Argument(
            metavar="METHOD", help="Such as GetTenant, or quotum.v1.TenantService/GetTenant."
        ),
    ],
    request: Annotated[
        str, typer.Argument(metavar="JSON", help="The request, or - to read standard input.")
    ] = "{}",
    timeout: Timeout = api.TIMEOUT_SECONDS,
    _: Annotated[
        bool,
        typer.Option("--list", callback=_list_methods, is_eager=True, help="List the methods."),
    ] = False,
) -> None:
    """Call any method of the API with JSON, and print its answer as JSON."""
    method = _method(name)
    text = sys.stdin.buffer.read() if request == "-" else request
    api.print_json(api.send(method, api.request_for(method, text), timeout))


def _method(name: str) -> Method:
    parts = _parts(name)
    method = api.methods().get(parts[-1])
    if method and _parts(method.path)[-len(parts) :] == parts:
        return method
    if parts[-1] == _parts(WATCH.path)[-1]:
        raise typer.BadParameter(
            f"{parts[-1]} is a stream. Call GetEntitlements instead.", param_hint="METHOD"
        )
    known = {short.lower(): each for short, each in api.methods().items()}
    nearest = get_close_matches(parts[-1].lower(), known, n=1)
    guess = f" Did you mean {'/'.join(_parts(known[nearest[0]].path)[-2:])}?" if nearest else ""
    raise typer.BadParameter(
        f"There is no method {name!r}.{guess} See `quotum call --list`.", param_hint="METHOD"
    )


def _parts(name: str) -> list[str]:
    return re.split("[./]", name.removeprefix("/"))

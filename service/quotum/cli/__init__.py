"""The `quotum` command."""

import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from quotum.base.errors import QuotumError

# By their headings in the help. Each is a function, or a Typer with commands of its own.
_GROUPS = {
    "Call the API": {"consume": "consume:consume", "call": "call:call"},
    "Look after tenants": {
        "tenant": "tenants:app",
        "subscribe": "subscriptions:subscribe",
        "grant": "grants:app",
        "override": "overrides:app",
        "explain": "explain:explain",
        "usage": "usage:app",
    },
    "Set up": {
        "migrate": "servers:migrate",
        "catalog": "catalog:app",
        "key": "keys:app",
        "import": "imports:import_",
        "guard": "guards:app",
    },
    "Run": {
        "dev": "servers:dev",
        "serve": "servers:serve",
        "worker": "servers:worker",
        "sidecar": "servers:sidecar",
    },
    "Operate": {
        "audit": "audit:audit",
        "sweep": "sweeps:sweep",
        "delivery": "deliveries:app",
        "settlement": "settlement:app",
        "encryption": "encryption:app",
    },
}
_HEADINGS = {name: heading for heading, names in _GROUPS.items() for name in names}
_PASS_THROUGH: dict[str, Any] = {
    "add_help_option": False,
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
}


@cache
def _load(name: str) -> Any:
    heading, parent = _HEADINGS[name], typer.Typer()
    found = resolve_name(f"{__name__}.{_GROUPS[heading][name]}")
    if isinstance(found, typer.Typer):
        parent.add_typer(found, name=name, rich_help_panel=heading)
    else:
        settings = _PASS_THROUGH if name == "sidecar" else {}
        parent.command(name, rich_help_panel=heading, **settings)(found)
    return typer.main.get_group(parent).commands[name]


class _Commands(Mapping[str, Any]):
    """Imports a command when it is asked for, so `consume` does not wait for the server's code."""

    def __getitem__(self, name: str) -> Any:
        return _load(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_HEADINGS)

    def __len__(self) -> int:
        return len(_HEADINGS)


class _Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _Commands()
        super().__init__(**settings)


app = typer.Typer(
    cls=_Root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("quotum"))
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Exact, durable quota decisions. Settings are QUOTUM_* environment variables."""


def main() -> None:
    # Output quotes users' text, which the terminal's encoding may lack.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except Exception as error:
        from quotum.base.db.diagnosis import diagnosis

        line = diagnosis(error) or (error.message if isinstance(error, QuotumError) else None)
        if line is None:
            raise
        sys.exit("\n".join([line, *getattr(error, "__notes__", ())]))

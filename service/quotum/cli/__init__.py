"""The `quotum` command."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from quotum.base.db.diagnosis import diagnosis
from quotum.base.errors import QuotumError
from quotum.cli import (
    audit,
    catalog,
    deliveries,
    encryption,
    explain,
    guards,
    imports,
    keys,
    servers,
    settlement,
    sweeps,
    tenants,
)

_PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(servers.dev)
app.command()(servers.serve)
app.command()(servers.worker)
app.command(add_help_option=False, context_settings=_PASS_THROUGH)(servers.sidecar)
app.command()(servers.migrate)
app.command()(sweeps.sweep)
app.command()(explain.explain)
app.command()(audit.audit)
app.command("import")(imports.import_)
app.add_typer(catalog.app, name="catalog")
app.add_typer(encryption.app, name="encryption")
app.add_typer(guards.app, name="guard")
app.add_typer(keys.app, name="key")
app.add_typer(tenants.app, name="tenant")
app.add_typer(settlement.app, name="settlement")
app.add_typer(deliveries.app, name="delivery")


def _show_version(wanted: bool) -> None:
    if wanted:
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
        line = diagnosis(error) or (error.message if isinstance(error, QuotumError) else None)
        if line is None:
            raise
        sys.exit("\n".join([line, *getattr(error, "__notes__", ())]))

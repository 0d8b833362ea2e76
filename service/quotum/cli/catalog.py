"""`quotum catalog`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.cli import arguments, simulation
from quotum.cli.progress import progress
from quotum.cli.running import with_database
from quotum.plans.catalog import applying
from quotum.plans.catalog.diff import Change
from quotum.plans.catalog.reading import read_catalog
from quotum.plans.catalog.schema import json_schema
from quotum.plans.subscriptions import versions

app = typer.Typer(no_args_is_help=True, help="Check, compare, simulate and apply the plan catalog.")

File = Annotated[Path, typer.Argument(help="A catalog in YAML.")]


@app.command()
def check(file: File) -> None:
    """Validate a catalog. Needs no database."""
    catalog = read_catalog(file)
    print(f"{file} is valid: {len(catalog.plans)} plans, {len(catalog.dimensions)} dimensions.")


@app.command()
def diff(file: File) -> None:
    """Show what applying a catalog would change. Exits 1 if it would be refused."""
    catalog = read_catalog(file)

    async def work(database: Database, caller: Caller) -> None:
        async with database.reading(caller) as tx:
            changes, obstacles = await applying.preview(tx, catalog)
        _show(changes)
        if obstacles:
            sys.exit("\n".join(["Applying it would be refused:", *obstacles]))

    with_database(work)


app.command()(simulation.simulate)


@app.command()
def apply(file: File) -> None:
    """Make a catalog the one in force."""
    catalog = read_catalog(file)

    async def work(database: Database, caller: Caller) -> None:
        async with database.writing(caller) as tx:
            changes = await applying.apply_catalog(tx, catalog)
        _show(changes)
        if changes:
            print("Applied.")
        async with database.reading(caller) as tx:
            outdated = await versions.count_outdated(tx)
        if outdated:
            _show_outdated(outdated)
            print("`quotum catalog migrate` moves them to the newest.")

    with_database(work)


@app.command()
def migrate(
    plan: Annotated[str, typer.Option(help="Only this plan's subscriptions.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
) -> None:
    """Move subscriptions to the newest version of their plans."""
    plan = arguments.text("--plan", plan)

    async def work(database: Database, caller: Caller) -> None:
        async with database.reading(caller) as tx:
            outdated = await versions.count_outdated(tx, plan)
        if not outdated:
            print("Every subscription is on its plan's newest version.")
            return
        _show_outdated(outdated)
        if not dry_run:
            moved = 0
            with progress("Moving", sum(outdated.values())) as advance:
                async for count in versions.move_outdated(database, caller, plan):
                    moved += count
                    advance(count)
            print(f"Moved {moved}.")

    with_database(work)


@app.command()
def schema() -> None:
    """Print the catalog's JSON Schema, for editors."""
    print(json.dumps(json_schema(), indent=2))


def _show(changes: list[Change]) -> None:
    print("\n".join(map(str, changes)) or "No changes.")


def _show_outdated(outdated: dict[str, int]) -> None:
    for plan, count in outdated.items():
        print(f"{count} subscription(s) hold an older version of {plan}.")

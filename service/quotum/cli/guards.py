"""`quotum guard`."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, TypeVar

import typer
import uvloop

from quotum.base.db.connections import DriverConnection
from quotum.base.errors import NotFound
from quotum.base.settings import load_settings
from quotum.cli import arguments
from quotum.cli.progress import progress
from quotum.limits.guards import managing
from quotum.limits.guards.managing import Binding

MAX_LINES = 100

app = typer.Typer(no_args_is_help=True, help="Enforce limits on your own tables' rows.")

Result = TypeVar("Result")


@app.command()
def install(
    table: Annotated[str, typer.Option(help="Such as projects, or app.projects.")],
    tenant_column: Annotated[str, typer.Option(help="Of type text, uuid or integer.")],
    dimension: Annotated[str, typer.Option(help="The stock that its rows count toward.")],
    where: Annotated[
        str | None, typer.Option(help="Which rows count, such as 'deleted_at IS NULL'.")
    ] = None,
    amount_column: Annotated[
        str | None, typer.Option(help="Sum this integer column, rather than count rows.")
    ] = None,
    entity_column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND=COLUMN",
            help="For caps that count per KIND, such as workspace=workspace_id. Once a kind.",
        ),
    ] = None,
    print_sql: Annotated[
        bool, typer.Option("--print-sql", help="Only print it as SQL, for your migration tool.")
    ] = False,
) -> None:
    """Count a table's rows toward a limit, and have Postgres refuse one too many."""
    binding = Binding(
        arguments.text("--table", table),
        arguments.text("--tenant-column", tenant_column),
        arguments.text("--dimension", dimension),
        where and arguments.text("--where", where),
        amount_column and arguments.text("--amount-column", amount_column),
        _entity_columns(entity_column or ()),
    )
    if print_sql:
        print("-- Run at READ COMMITTED, with the rights of Quotum's owner and of the table's.")
        print(binding.as_sql())
        return

    async def work(owner: DriverConnection) -> None:
        with progress("Counting rows", None):
            name = await managing.install(owner, binding)
        print(f"Guarding {name} for {dimension}.")
        await _print_excesses(owner, dimension)

    _as_owner(work)


@app.command("list")
def list_all() -> None:
    """List the guards."""
    guards = _as_owner(managing.list_guards)
    heading = ["table", "tenant column", "dimension", "where", "amount column", "state"]
    has_entities = any(each.entity_columns for each, _ in guards)
    print(*heading, *(["entity columns"] if has_entities else []), sep="\t")
    for each, trouble in guards:
        optional = [each.condition or "", each.amount_column or "", trouble or "on"]
        if has_entities:
            optional.append(", ".join(each.entity_options()))
        print(each.table, each.tenant_column, each.dimension, *optional, sep="\t")


@app.command()
def remove(
    table: Annotated[str | None, typer.Option(help="Only this table's.")] = None,
    dimension: Annotated[str | None, typer.Option(help="Only this dimension's.")] = None,
) -> None:
    """Remove guards. With its last one gone, a dimension keeps its counts and takes calls again."""
    if not (table or dimension):
        raise typer.BadParameter("Give --table, --dimension or both.")
    table = table and arguments.text("--table", table)
    dimension = dimension and arguments.text("--dimension", dimension)
    removed = _as_owner(lambda owner: managing.remove(owner, table, dimension))
    if not removed:
        raise NotFound("GUARD_NOT_FOUND", "There is no such guard. See `quotum guard list`.")
    print(f"Removed, for {', '.join(removed)}.")


@app.command()
def verify(
    repair: Annotated[
        bool, typer.Option("--repair", help="Set the counters to what the rows say.")
    ] = False,
) -> None:
    """Compare counters with rows. Exit 1 if they differ, or a guard is off."""

    async def work(owner: DriverConnection) -> list[str]:
        guards = await managing.list_guards(owner)
        faults = [
            f"The guard on {each.table} is off: {trouble}. Install it again, or remove it."
            for each, trouble in guards
            if trouble
        ]
        for dimension in dict.fromkeys(guard.binding.dimension for guard in guards):
            with progress(f"Counting {dimension}", None):
                found = await managing.differences(owner, dimension)
                if found and repair:
                    await managing.repair(owner, dimension)
            state = "repaired" if repair else "differ from the rows"
            print(f"{dimension}: {f'{len(found)} counter(s) {state}' if found else 'exact'}.")
            _print_some([f"{d.counter}: counted {d.used}, has {d.in_rows}" for d in found])
            await _print_excesses(owner, dimension)
            if found and not repair:
                faults.append(f"To correct {dimension}, run `quotum guard verify --repair`.")
        if not guards:
            print("No guard is installed.")
        return faults

    if faults := _as_owner(work):
        sys.exit("\n".join(faults))


def _entity_columns(options: Sequence[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for option in options:
        kind, _, column = arguments.text("--entity-column", option).partition("=")
        if not (kind and column) or kind in columns:
            raise typer.BadParameter(
                "Give KIND=COLUMN once for each kind, such as workspace=workspace_id.",
                param_hint="--entity-column",
            )
        columns[kind] = column
    return columns


async def _print_excesses(owner: DriverConnection, dimension: str) -> None:
    found = await managing.excesses(owner, dimension)
    if over := [each for each in found if each.limit is not None]:
        tenants = {each.counter.tenant_id for each in over}
        print(
            f"{len(tenants)} tenant(s) are over the limit. They keep their rows, and can add none:"
        )
        _print_some([f"{each.counter} has {each.used}, limit {each.limit}" for each in over])
    if unknown := [each for each in found if each.limit is None]:
        print(
            f"{len(unknown)} id(s) are unknown. Their rows stay, and count once they are tenants:"
        )
        _print_some([f"{each.counter} has {each.used}" for each in unknown])


def _print_some(lines: Sequence[str]) -> None:
    for line in lines[:MAX_LINES]:
        print(f"  {line}")
    if len(lines) > MAX_LINES:
        print(f"  and {len(lines) - MAX_LINES} more")


def _as_owner(work: Callable[[DriverConnection], Awaitable[Result]]) -> Result:
    async def run() -> Result:
        async with managing.as_owner(load_settings().owner_url()) as owner:
            return await work(owner)

    return uvloop.run(run())

"""`quotum tenant`."""

import json
from typing import Annotated

import typer

from quotum.admin.privacy.erasing import erase_tenant
from quotum.admin.privacy.exporting import export_page
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.pages import MAX_PAGE_SIZE
from quotum.base.db.transactions import Database
from quotum.cli import arguments
from quotum.cli.progress import progress
from quotum.cli.running import with_database

app = typer.Typer(no_args_is_help=True, help="Export or erase a tenant's data.")


@app.command()
def export(tenant_id: str) -> None:
    """Print all that is stored under a tenant, as JSON Lines."""
    tenant_id = arguments.text("TENANT_ID", tenant_id)

    async def work(database: Database, caller: Caller) -> None:
        token = None
        with progress("Exporting records", None) as advance:
            while token != "":
                async with database.reading(caller) as tx:
                    page = await export_page(tx, tenant_id, MAX_PAGE_SIZE, token or "")
                for record in page.items:
                    print(json.dumps({"kind": record.kind, "record": json.loads(record.json)}))
                advance(len(page.items))
                token = page.next_token

    with_database(work)


@app.command()
def erase(
    tenant_id: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Remove all that is stored under a tenant but its billing events. It cannot be undone."""
    tenant_id = fields.identifier("TENANT_ID", arguments.text("TENANT_ID", tenant_id))
    if not yes:
        typer.confirm(f"Erase {tenant_id!r} for good?", abort=True, err=True)

    async def work(database: Database, caller: Caller) -> None:
        async with database.writing(caller, [tenant_id]) as tx:
            await erase_tenant(tx, tenant_id)

    with_database(work)
    print(f"Erased {tenant_id}.")

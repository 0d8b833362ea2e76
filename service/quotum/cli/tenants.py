"""`quotum tenant`.

`export` and `erase` import the database's code themselves, which the others need not wait for.
"""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from quotum.base.caller import Caller
from quotum.cli import api, arguments
from quotum.cli.arguments import Format, Key, Tenant

app = typer.Typer(no_args_is_help=True, help="Create and list tenants, or export or erase one.")


@app.command()
def create(
    tenant_id: Tenant,
    name: Annotated[str, typer.Option(help="For people to read.")] = "",
    email: Annotated[str, typer.Option(help="Where notices go.")] = "",
    time_zone: Annotated[str, typer.Option(help="Such as America/Sao_Paulo. Else UTC.")] = "",
    locale: Annotated[str, typer.Option(help="Such as pt-BR. Else en.")] = "",
    key: Key = None,
    format: Format = "text",
) -> None:
    """Add a tenant, under your application's own id for it."""
    if not tenant_id:
        raise typer.BadParameter("It is empty. Give the tenant an id.", param_hint="TENANT")
    details = {"name": name, "email": email, "time_zone": time_zone, "locale": locale}
    answer = api.call("CreateTenant", tenant={"id": tenant_id, **details}, idempotency_key=key)
    api.show(answer, format, f"Created {answer.tenant.id}.")


@app.command("list")
def list_all(format: Format = "text") -> None:
    """List every tenant, by id."""

    def rows(page: Any) -> Iterator[tuple[object, ...]]:
        for each in page.tenants:
            yield each.id, each.name, each.email, each.time_zone, api.time_cell(each, "created_at")

    api.show_list("ListTenants", format, ("id", "name", "email", "time zone", "created"), rows)


@app.command()
def export(tenant_id: Tenant) -> None:
    """Print all that is stored under a tenant, as JSON Lines."""
    from quotum.admin.privacy.exporting import export_page
    from quotum.base.db.pages import MAX_PAGE_SIZE
    from quotum.base.db.transactions import Database
    from quotum.cli.progress import progress
    from quotum.cli.running import with_database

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
    tenant_id: Tenant, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Remove all that is stored under a tenant but its billing events. It cannot be undone."""
    from quotum.admin.privacy.erasing import erase_tenant
    from quotum.base import fields
    from quotum.base.db.transactions import Database
    from quotum.cli.running import with_database

    tenant_id = fields.identifier("TENANT_ID", arguments.text("TENANT_ID", tenant_id))
    if not yes:
        typer.confirm(f"Erase {tenant_id!r} for good?", abort=True, err=True)

    async def work(database: Database, caller: Caller) -> None:
        async with database.writing(caller, [tenant_id]) as tx:
            await erase_tenant(tx, tenant_id)

    with_database(work)
    print(f"Erased {tenant_id}.")

"""`quotum key`."""

import sys
from typing import Annotated

import typer

from quotum.accounts.keys import keys
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.pages import MAX_PAGE_SIZE
from quotum.base.db.transactions import Database
from quotum.cli import arguments
from quotum.cli.running import with_database

app = typer.Typer(no_args_is_help=True, help="Make, list and revoke API keys.")


@app.command()
def create(
    scope: Annotated[list[str], typer.Option(help="What it allows, such as admin. Repeatable.")],
    tenant: Annotated[str, typer.Option(help="Bind it to this tenant.")] = "",
    name: Annotated[str, typer.Option(help="What it is for.")] = "",
) -> None:
    """Make a key and print its secret. This is how the first admin key is made."""
    tenant, name = arguments.text("--tenant", tenant), arguments.text("--name", name)

    async def work(database: Database, caller: Caller) -> keys.NewKey:
        async with database.writing(caller, [fields.line("--tenant", tenant)]) as tx:
            return await keys.create_key(tx, scope, tenant, name)

    key = with_database(work)
    print(f"Made {key.id}. Its secret is shown only this once:", file=sys.stderr)
    print(key.secret)


@app.command("list")
def list_all() -> None:
    """List keys, without their secrets."""

    async def work(database: Database, caller: Caller) -> None:
        async with database.reading(caller) as tx:
            found = await keys.list_keys(tx, "", MAX_PAGE_SIZE, "")
            listed = list(found.items)
            while found.next_token:
                found = await keys.list_keys(tx, "", MAX_PAGE_SIZE, found.next_token)
                listed += found.items
        print("id", "state", "scopes", "tenant", "name", sep="\t")
        for key in listed:
            state = "revoked" if key.revoked_at else "live"
            print(key.id, state, ",".join(key.scopes), key.tenant_id, key.name, sep="\t")

    with_database(work)


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(help="The key's id, not its secret.")]) -> None:
    """End a key, on every replica within five seconds."""
    key_id = arguments.text("KEY_ID", key_id)
    with_database(lambda database, caller: keys.revoke_key(database, caller, key_id))
    print(f"Revoked {key_id}.")

"""`quotum encryption`."""

import sys

import typer

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.sealing import Sealer
from quotum.base.settings import load_settings
from quotum.cli.running import with_database
from quotum.delivery.webhooks.resealing import Resealed, reseal

app = typer.Typer(no_args_is_help=True, help="Look after the key that encrypts stored secrets.")


@app.command()
def rotate() -> None:
    """Encrypt every stored secret again, with the first of QUOTUM_ENCRYPTION_KEYS."""

    async def work(database: Database, caller: Caller) -> Resealed:
        async with database.writing(caller) as tx:
            return await reseal(tx, Sealer(load_settings()))

    resealed = with_database(work)
    print(f"Endpoints whose secrets were encrypted again: {resealed.endpoints}.")
    if resealed.unopened:
        sys.exit(
            f"None of QUOTUM_ENCRYPTION_KEYS opens the secret of {', '.join(resealed.unopened)}."
            " Add the key that sealed it to the end of the list and run this again, or give each"
            " a new secret with RotateEndpointSecret and an overlap of zero."
        )
    print("Drop the other keys in an hour, when the last widget token that they signed has ended.")

"""`quotum settlement`."""

import asyncio
import sys
import time
from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated

import typer

from quotum.accounts.tenants.store import get_tenant
from quotum.base.caller import Caller
from quotum.base.db.pages import MAX_PAGE_SIZE
from quotum.base.db.transactions import Database
from quotum.base.settings import load_settings
from quotum.billing.gateways.apis import open_apis, stripe_among
from quotum.billing.gateways.stripe.meters import Meters
from quotum.billing.settlement import repairs, store
from quotum.billing.settlement.model import Batch, State
from quotum.billing.settlement.verifying import Verification
from quotum.cli import arguments
from quotum.cli.arguments import Reason
from quotum.cli.progress import progress
from quotum.cli.running import with_database

app = typer.Typer(no_args_is_help=True, help="List, repair and verify the usage sent to Stripe.")

Tenant = Annotated[str, typer.Option(help="Only this tenant's.")]
BatchId = Annotated[str, typer.Argument(help="The cost batch's id.")]


@app.command("list")
def list_all(
    state: Annotated[State | None, typer.Option(case_sensitive=False)] = None,
    tenant: Tenant = "",
    limit: Annotated[int, typer.Option(min=1, max=MAX_PAGE_SIZE)] = 100,
) -> None:
    """List cost batches, newest first."""

    async def work(database: Database, caller: Caller) -> Iterable[Batch]:
        async with database.reading(caller) as tx:
            tenant_id = arguments.text("--tenant", tenant)
            return (
                await store.list_batches(tx, tenant_id, [state] if state else [], limit, "")
            ).items

    batches = with_database(work)
    columns = "id state tenant customer event_name value timestamp reason detail"
    print(*columns.split(), sep="\t")
    for each in batches:
        whose = each.tenant_id, each.customer_id, each.event_name
        what = f"{each.value:f}", each.stamped_at.isoformat()
        print(each.id, each.state, *whose, *what, each.reason, each.detail, sep="\t")


@app.command()
def retry(batch_id: BatchId, reason: Reason = "") -> None:
    """Have the next sweep send a held, failed or voided batch."""

    async def work(database: Database, caller: Caller) -> Batch:
        async with database.writing(caller) as tx:
            return await repairs.retry(tx, *_texts(batch_id, reason))

    print(f"{batch_id} is {with_database(work).state}. The next settlement sweep sends it.")


@app.command()
def void(
    batch_id: BatchId,
    reason: Reason,
    timeout: Annotated[float, typer.Option(min=0, help="Seconds to wait for Stripe.")] = 30,
) -> None:
    """Take a batch off the invoice, cancelling it at Stripe if it was sent."""

    async def work(database: Database, caller: Caller) -> Batch:
        async with database.writing(caller) as tx:
            batch = await repairs.void(tx, *_texts(batch_id, reason))
        deadline = time.monotonic() + timeout
        while batch.state is State.VOIDING and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
            async with database.reading(caller) as tx:
                batch = await store.get_batch(tx, batch_id)
        return batch

    batch = with_database(work)
    if batch.state is State.VOIDING:
        sys.exit(
            f"{batch_id} is still voiding. It waits for a sweep that is sending it. If there is"
            " none, check that a worker runs and reaches Stripe."
        )
    if batch.state is not State.VOIDED:
        sys.exit(f"{batch_id} is {batch.state}. {batch.detail}")
    print(f"{batch_id} is voided.")


@app.command()
def verify(
    tenant: Tenant = "",
    days: Annotated[int, typer.Option(min=1, max=34, help="How far back to compare.")] = 31,
) -> None:
    """Compare the ledger, the batches and Stripe. Exit 1 on any difference."""

    async def work(database: Database, caller: Caller) -> tuple[int, bool]:
        async with database.reading(caller) as tx:
            if tenant:
                await get_tenant(tx, arguments.text("--tenant", tenant))
            backlog = (await store.measure(tx))["batches"]
        differences = 0
        async with open_apis(load_settings()) as apis:
            with progress("Compared", None) as advance:
                start = tx.now - timedelta(days=days)
                verification = Verification(database, caller, start, tx.now, tenant, advance)
                checks = [verification.ledger(), verification.prepaid(), verification.payers()]
                if stripe := stripe_among(apis):
                    meters = Meters(stripe)
                    checks += [verification.meters(meters), verification.summaries(meters)]
                for check in checks:
                    async for words in check:
                        differences += 1
                        print(words)
        for state, count in sorted(backlog.items()):
            print(f"Not settled yet: {count} {state}.")
        return differences, stripe is not None

    differences, has_asked_stripe = with_database(work)
    if not has_asked_stripe:
        sys.exit("Stripe was not compared. Set QUOTUM_STRIPE_API_KEY.")
    if differences:
        sys.exit(f"Differences: {differences}.")
    print("The ledger, the batches and Stripe agree.")


def _texts(batch_id: str, reason: str) -> tuple[str, str]:
    return arguments.text("BATCH_ID", batch_id), arguments.text("--reason", reason)

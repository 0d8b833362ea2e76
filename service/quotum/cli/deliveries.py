"""`quotum delivery`."""

from typing import Annotated

import typer

from quotum.base.caller import Caller
from quotum.base.db.pages import MAX_PAGE_SIZE
from quotum.base.db.transactions import Database
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Job, Status
from quotum.cli import arguments
from quotum.cli.running import with_database
from quotum.delivery.webhooks import history

app = typer.Typer(no_args_is_help=True, help="List and replay webhooks and e-mails.")

EndpointId = Annotated[str, typer.Option(help="Only this endpoint's.")]


@app.command("list")
def list_all(
    status: Annotated[Status | None, typer.Option(case_sensitive=False)] = None,
    endpoint: EndpointId = "",
    tenant: Annotated[str, typer.Option(help="Only those about this tenant.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=MAX_PAGE_SIZE)] = 100,
) -> None:
    """List deliveries, newest first."""
    endpoint, tenant = arguments.text("--endpoint", endpoint), arguments.text("--tenant", tenant)

    async def work(database: Database, caller: Caller) -> list[Job]:
        async with database.reading(caller) as tx:
            page = await history.list_deliveries(tx, endpoint, tenant, status, limit, "")
        return list(page.items)

    _print_jobs(with_database(work))


@app.command()
def show(delivery_id: Annotated[str, typer.Argument(help="The delivery's id.")]) -> None:
    """Show a delivery, and every attempt at it."""

    async def work(database: Database, caller: Caller) -> None:
        async with database.reading(caller) as tx:
            job = await outbox.get_job(tx, arguments.text("DELIVERY_ID", delivery_id))
            attempts = await outbox.attempts_of(tx, job.id)
        _print_jobs([job])
        print("\nattempt", "at", "ms", "code", "detail", sep="\t")
        for each in attempts:
            at = each.attempted_at.isoformat(timespec="seconds")
            print(each.number, at, each.duration_ms, each.status_code or "", each.detail, sep="\t")

    with_database(work)


@app.command()
def replay(
    delivery_id: Annotated[str, typer.Argument(help="Its id, unless you give --failed.")] = "",
    failed: Annotated[bool, typer.Option("--failed", help="Every failed delivery.")] = False,
    endpoint: EndpointId = "",
) -> None:
    """Send a delivery again, under the same id."""
    if failed == bool(delivery_id) or (endpoint and not failed):
        raise typer.BadParameter("Name a delivery, or give --failed and perhaps --endpoint.")

    async def work(database: Database, caller: Caller) -> int:
        async with database.writing(caller) as tx:
            if delivery_id:
                await history.replay(tx, arguments.text("DELIVERY_ID", delivery_id))
                return 1
            return await history.replay_failed(tx, arguments.text("--endpoint", endpoint))

    print(f"Queued {with_database(work)} for the workers.")


def _print_jobs(jobs: list[Job]) -> None:
    print("id", "status", "to", "type", "tenant", "attempts", "detail", sep="\t")
    for job in jobs:
        kind = job.payload.get("type", job.kind)
        print(
            job.id, job.status, job.queue, kind, job.tenant_id, job.attempts, job.detail, sep="\t"
        )

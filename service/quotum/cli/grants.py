"""`quotum grant`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from quotum.cli import api, arguments
from quotum.cli.arguments import Expires, Format, Key, Reason, Tenant
from quotum.cli.printing import until

app = typer.Typer(no_args_is_help=True, help="Give units on top of a plan, or take them back.")


@app.command()
def create(
    tenant_id: Tenant,
    item: Annotated[str, typer.Argument(metavar="DIMENSION=N", help="Such as api_calls=500.")],
    reason: Reason,
    expires: Expires = None,
    prepaid: Annotated[
        bool, typer.Option("--prepaid", help="It has been paid for, so it is never billed.")
    ] = False,
    key: Key = None,
    format: Format = "text",
) -> None:
    """Give a tenant units on top of its plan."""
    [(dimension, quantity)] = arguments.quantities("DIMENSION=N", [item], "api_calls=500").items()
    answer = api.call(
        "CreateGrant",
        tenant_id=tenant_id,
        dimension=dimension,
        quantity=quantity,
        reason=reason,
        expires_at=expires,
        prepaid=prepaid,
        idempotency_key=key,
    )
    made = answer.grant
    what = f"{made.quantity} {made.dimension} to {made.tenant_id}"
    api.show(answer, format, f"Granted {what} as {made.id}{until(api.moment(made, 'expires_at'))}.")


@app.command("list")
def list_all(tenant_id: Tenant, format: Format = "text") -> None:
    """List a tenant's grants, oldest first."""

    def rows(page: Any) -> Iterator[tuple[object, ...]]:
        for each in page.grants:
            units = each.dimension, each.quantity, each.remaining
            expires = api.time_cell(each, "expires_at")
            yield each.id, api.word(each, "status"), *units, expires, each.reason

    heading = "id", "status", "dimension", "quantity", "remaining", "expires", "reason"
    api.show_list("ListGrants", format, heading, rows, tenant_id=tenant_id)


@app.command()
def revoke(
    tenant_id: Tenant,
    grant_id: Annotated[str, typer.Argument(metavar="GRANT", help="The grant's id.")],
    reason: Reason,
    format: Format = "text",
) -> None:
    """End a grant. What it has paid for stays paid."""
    answer = api.call("RevokeGrant", tenant_id=tenant_id, grant_id=grant_id, reason=reason)
    api.show(answer, format, f"{answer.grant.id} is {api.word(answer.grant, 'status')}.")

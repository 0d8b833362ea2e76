"""`quotum subscribe`."""

from typing import Annotated

import typer

from quotum.cli import api, arguments
from quotum.cli.arguments import Format, Key, Tenant


def subscribe(
    tenant_id: Tenant,
    plan: Annotated[str, typer.Argument(metavar="PLAN", help="A plan of the catalog.")],
    trial: Annotated[bool, typer.Option("--trial", help="Start with the plan's trial.")] = False,
    interval: Annotated[str, typer.Option(help="week, month, quarter or year.")] = "",
    seats: Annotated[
        int | None, typer.Option(min=0, max=arguments.MAX_NUMBER, help="1 unless given.")
    ] = None,
    add_on: Annotated[list[str] | None, typer.Option(metavar="NAME=N", help="Repeatable.")] = None,
    valid_until: Annotated[
        str, typer.Option(metavar="YYYY-MM-DD", help="Its last day, in the tenant's zone.")
    ] = "",
    key: Key = None,
    format: Format = "text",
) -> None:
    """Start a subscription that no gateway charges for.

    A tenant may hold several, and the highest plan wins. To move one: `quotum call ChangePlan`.
    """
    answer = api.call(
        "CreateSubscription",
        tenant_id=tenant_id,
        plan=plan,
        trial=trial,
        interval=interval,
        quantity=seats,
        add_ons=arguments.quantities("--add-on", add_on, "more_calls=2"),
        valid_until=valid_until,
        idempotency_key=key,
    )
    made = answer.subscription
    line = f"Subscribed {made.tenant_id} to {made.plan}: {made.id} is {api.word(made, 'status')}."
    api.show(answer, format, line)

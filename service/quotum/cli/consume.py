"""`quotum consume`."""

import json
from collections.abc import Iterator
from typing import Annotated

import typer

from quotum.cli import api, arguments
from quotum.cli.arguments import Format, Key, Tenant, Timeout
from quotum.cli.printing import instant, of
from quotum_client import Decision, QuotaExceeded
from quotum_client._wire import CONSUME
from quotum_client.v1.entitlement_service_pb2 import Quota

DENIED = 3


def consume(
    tenant_id: Tenant,
    items: Annotated[
        list[str],
        typer.Argument(metavar="DIMENSION=N", help="What to use, such as api_calls=1."),
    ],
    key: Key = None,
    entity: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND=ID", help="Who uses it, such as member=ana. Once a kind."),
    ] = None,
    properties: Annotated[
        list[str] | None,
        typer.Option(
            "--property",
            metavar="NAME=VALUE",
            help="A note to group usage by, such as model=large.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only tell what the answer would be.")
    ] = False,
    reference: Annotated[str, typer.Option(help="Your own note, kept in the ledger.")] = "",
    timeout: Timeout = api.TIMEOUT_SECONDS,
    format: Format = "text",
) -> None:
    """Use units of a tenant's limits, all or none. Exit 0 if allowed, and 3 if denied."""
    quantities = arguments.quantities("DIMENSION=N", items, "api_calls=1")
    fields = {
        "tenant_id": tenant_id,
        "items": [{"dimension": name, "quantity": each} for name, each in quantities.items()],
        "entities": arguments.pairs("--entity", entity, "member=ana"),
        "properties": arguments.pairs("--property", properties, "model=large"),
        "idempotency_key": key,
        "dry_run": dry_run,
        "reference": reference,
    }
    request = api.request_for(CONSUME, json.dumps(fields))
    decision = Decision(request, api.send(CONSUME, request, timeout, may_be_admin=False))
    quotas = map(_quota, (*decision.quotas, *decision.related_quotas))
    api.show(decision.response, format, *_verdict(decision, dry_run), *quotas)
    raise typer.Exit(0 if decision.allowed else DENIED)


def _verdict(decision: Decision, dry_run: bool) -> Iterator[str]:
    try:
        decision.raise_if_denied()
    except QuotaExceeded as denial:
        yield from _denial(denial)
        return
    if dry_run:
        yield "It would be allowed. Nothing was counted."
    elif decision.replayed:
        yield "Allowed before, under the same key. Nothing more was counted."
    elif decision.failed_open:
        yield "Allowed by the sidecar, since Quotum is away. It may not have been counted."
    else:
        yield f"Allowed, under the key {decision.idempotency_key}."
    if decision.would_deny:
        yield f"{decision.response.would_deny_dimension} is only observed, or it would have denied."


def _denial(denial: QuotaExceeded) -> Iterator[str]:
    if denial.reason == "no_subscription":
        yield "Denied. The tenant has no plan. `quotum subscribe` gives it one."
    else:
        yield f"Denied. {denial}"
    if denial.payment_required:
        yield "A higher plan waits for a payment, or was lost for want of one."
    if denial.upgrade_plan:
        yield f"The plan {denial.upgrade_plan} would allow it."
    if denial.packs:
        yield f"The pack {' or '.join(denial.packs)} would allow it."
    if denial.resets_at:
        yield f"It would be allowed at {instant(denial.resets_at)}."


def _quota(quota: Quota) -> str:
    if quota.HasField("limit"):
        state = f"limit {quota.limit}, {quota.exact_remaining or quota.remaining} left"
    else:
        state = "unlimited" if quota.unlimited else "not in the plan"
    return f"  {quota.dimension}{of(quota.entity)}: {quota.exact_used or quota.used} used, {state}"

"""Asks SQL for a tenant's rights."""

import json
from collections.abc import Mapping
from typing import Any

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.retrying import Retrier, retried
from quotum.base.db.transactions import Transaction, unknown_tenant
from quotum.limits.rights.entities import checked, require_kinds
from quotum.limits.rights.model import Entitlements, Quota, Spending
from quotum.plans.subscriptions.model import Status
from quotum.plans.subscriptions.store import newest_subscription

_READ = "CALL quotum.read_entitlements($1, $2, $3, $4, NULL)"


async def get_entitlements(
    tx: Transaction, tenant_id: str, entities: Mapping[str, str] | None = None
) -> Entitlements:
    named = checked(entities or {})
    row = await tx.row(
        "SELECT * FROM quotum.entitlements(:tenant_id, :now, CAST(:entities AS jsonb))",
        entities=named and json.dumps(named),
        tenant_id=fields.identifier("tenant_id", tenant_id),
        now=tx.now,
    )
    if row is None:
        raise unknown_tenant(tenant_id)
    require_kinds(named or (), row["kinds_of_entity"])
    newest = row["has_only_idle_subscriptions"] and await newest_subscription(tx, tenant_id)
    return _entitlements(row, newest.status if newest else row["status"])


async def read_entitlements(
    retrier: Retrier, caller: Caller, tenant_id: str, entities: Mapping[str, str]
) -> Entitlements:
    """In one round trip, unless the status is that of a subscription that grants nothing."""
    named = checked(entities)
    arguments = (
        fields.identifier("tenant_id", tenant_id),
        named and json.dumps(named),
        caller.bound_tenant,
    )
    row = await retried(
        "entitlements", lambda _: retrier.database.call(_READ, *arguments, retrier.is_serializable)
    )
    if row["as_of"] is None:
        raise unknown_tenant(tenant_id)
    require_kinds(entities, row["kinds_of_entity"])
    if not row["has_only_idle_subscriptions"]:
        return _entitlements(row, row["status"])
    return await retrier.read(
        "entitlements", caller, lambda tx: get_entitlements(tx, tenant_id, entities)
    )


def _entitlements(row: Any, status: str | None) -> Entitlements:
    return Entitlements(
        row["plan"],
        row["plan_version"],
        row["subscription_id"],
        Status(status) if status else None,
        row["features"],
        {name: zero for name, zero in row["blank_features"].items() if name not in row["features"]},
        list(map(Quota._make, row["quotas"])),
        row["valid_until"],
        row["payment_required"],
        row["as_of"],
        row["spending"] and Spending._make(row["spending"]),
    )

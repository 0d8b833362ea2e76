"""Asks SQL for a tenant's rights."""

from typing import Any

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction, unknown_tenant
from quotum.limits.rights.model import Entitlements, Quota
from quotum.plans.subscriptions.model import Status
from quotum.plans.subscriptions.store import newest_subscription

_AT_A_GLANCE = """
    SELECT found.* FROM set_config('quotum.bound_tenant', $2, true) AS binding,
        quotum.entitlements($1, CASE WHEN binding IS NOT NULL THEN quotum.business_time() END) found
"""


async def get_entitlements(tx: Transaction, tenant_id: str) -> Entitlements:
    row = await tx.row(
        "SELECT * FROM quotum.entitlements(:tenant_id, :now)",
        tenant_id=fields.identifier("tenant_id", tenant_id),
        now=tx.now,
    )
    if row is None:
        raise unknown_tenant(tenant_id)
    newest = row["has_only_idle_subscriptions"] and await newest_subscription(tx, tenant_id)
    return _entitlements(row, newest.status if newest else row["status"])


async def glance_at_entitlements(
    database: Database, caller: Caller, tenant_id: str
) -> Entitlements | None:
    """In one round trip. None if they need a transaction after all."""
    fields.identifier("tenant_id", tenant_id)
    row = await database.glance(_AT_A_GLANCE, tenant_id, caller.bound_tenant)
    if row is None or row["has_overdue_holds"] or row["has_only_idle_subscriptions"]:
        return None
    return _entitlements(row, row["status"])


def _entitlements(row: Any, status: str | None) -> Entitlements:
    return Entitlements(
        row["plan"],
        row["plan_version"],
        row["subscription_id"],
        Status(status) if status else None,
        row["features"],
        list(map(Quota._make, row["quotas"])),
        row["valid_until"],
        row["payment_required"],
        row["as_of"],
    )

"""Tells the tenants that `quotum dev` made up from those that a developer added or imported."""

from dataclasses import dataclass

from quotum.accounts.events.model import EventType
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Forbidden

SEEDING_ACTOR = "dev"


@dataclass(frozen=True, slots=True)
class DemoTenant:
    id: str
    name: str


async def demo_tenants(tx: Transaction) -> list[DemoTenant]:
    rows = await tx.rows(
        """
        SELECT tenants.id, name FROM quotum.billing_events AS events
        JOIN quotum.tenants ON tenants.id = tenant_id
        WHERE type = :created AND actor = :actor
        ORDER BY events.id LIMIT 100
        """,
        created=EventType.TENANT_CREATED,
        actor=SEEDING_ACTOR,
    )
    return [DemoTenant(**row) for row in rows]


async def require_demo_tenant(tx: Transaction, tenant_id: str) -> None:
    if all(tenant.id != tenant_id for tenant in await demo_tenants(tx)):
        raise Forbidden(
            "NOT_A_DEMO_TENANT",
            "This page shows only the tenants that `quotum dev` made. For another, call"
            " CreateWidgetToken.",
        )

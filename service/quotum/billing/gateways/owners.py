"""Finds the tenant whom a gateway's events concern."""

from collections.abc import Sequence
from dataclasses import replace

from quotum.accounts.tenants.store import get_tenant, update_tenant
from quotum.base.db.transactions import Transaction
from quotum.billing.gateways.reports import Checkout, GatewayEvent
from quotum.plans.subscriptions.model import Gateway


async def find_tenant(
    tx: Transaction, gateway: Gateway, subject: str, history: Sequence[GatewayEvent]
) -> str | None:
    """A mirrored subscription stays with its tenant. Metadata comes before the customer, who may
    pay for several tenants. A Checkout's reference comes last, since a buyer can edit it."""
    newest_first = sorted(history, key=lambda each: (each.as_of, each.id), reverse=True)
    found: str | None = await tx.value(
        f"""
        SELECT coalesce(
            (
                SELECT tenant_id FROM quotum.subscriptions
                WHERE (gateway, gateway_subscription_id) = (:gateway, :subject) LIMIT 1
            ),
            (
                SELECT id FROM quotum.tenants WHERE id = ANY (:named)
                ORDER BY array_position(:named, id) LIMIT 1
            ),
            (
                SELECT min(id) FROM quotum.tenants
                WHERE {gateway}_customer_id = ANY (:customers) AND {gateway}_customer_id <> ''
            ),
            (SELECT min(id) FROM quotum.tenants WHERE id = ANY (:referred))
        )
        """,
        gateway=gateway,
        subject=subject,
        named=[each.named_tenant for each in newest_first if each.named_tenant],
        customers=list({each.customer_id for each in history}),
        referred=[
            each.report.client_reference_id for each in history if isinstance(each.report, Checkout)
        ],
    )
    return found


async def tenants_of_customer(
    tx: Transaction, gateway: Gateway, customer: str, named_tenant: str
) -> list[str]:
    """The tenant named, if it exists. Otherwise all for whom the customer is known to have paid."""
    named = await tx.values("SELECT id FROM quotum.tenants WHERE id = :id", id=named_tenant)
    if named or not customer:
        return named
    return await tx.values(
        f"""
        SELECT id FROM quotum.tenants
        WHERE {gateway}_customer_id = :customer AND {gateway}_customer_id <> ''
        UNION SELECT tenant_id FROM quotum.gateway_events
        WHERE (gateway, customer_id) = (:gateway, :customer) AND tenant_id <> ''
        """,
        gateway=gateway,
        customer=customer,
    )


async def link_customer(tx: Transaction, gateway: Gateway, tenant_id: str, customer: str) -> None:
    """Gives the tenant the customer's id, if it has none and no other tenant has that one."""
    field = f"{gateway}_customer_id"
    tenant = await get_tenant(tx, tenant_id)
    if not customer or getattr(tenant, field):
        return
    # Two tenants of one customer may be linked at the same moment.
    await tx.execute("SELECT pg_advisory_xact_lock(hashtextextended(:id, 1))", id=customer)
    if not await tx.value(
        f"SELECT true FROM quotum.tenants WHERE {field} = :id AND {field} <> ''", id=customer
    ):
        await update_tenant(tx, replace(tenant, **{field: customer}), [field])  # type: ignore[arg-type]

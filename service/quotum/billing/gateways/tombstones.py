"""Keeps a gateway's later word of an erased tenant from being stored."""

from collections.abc import Sequence

from quotum.base.db.transactions import Transaction
from quotum.billing.gateways.owners import find_tenant
from quotum.billing.gateways.reports import Checkout, GatewayEvent
from quotum.plans.subscriptions.model import Gateway
from quotum.plans.subscriptions.store import stored_mirror


async def is_buried(tx: Transaction, realm: str, *ids: str) -> bool:
    found = await tx.value(
        "SELECT true FROM quotum.tombstones WHERE realm = :realm AND id = ANY (:ids) LIMIT 1",
        realm=realm,
        ids=list(ids),
    )
    return bool(found)


async def concerns_the_erased(
    tx: Transaction, gateway: Gateway, subject: str, history: Sequence[GatewayEvent]
) -> bool:
    """By the order in which `find_tenant` looks: a customer may also pay for a tenant who stays."""
    named = [each.named_tenant for each in history]
    referred = [e.report.client_reference_id for e in history if isinstance(e.report, Checkout)]
    buried = await tx.values(
        """
        SELECT DISTINCT CASE
            WHEN (realm, id) = (:gateway, :subject) THEN 'subscription'
            WHEN realm = 'tenant' AND id = ANY (:named) THEN 'named'
            ELSE 'other'
        END
        FROM quotum.tombstones
        WHERE realm = 'tenant' AND id = ANY (:tenants) OR realm = :gateway AND id = ANY (:theirs)
        """,
        gateway=gateway,
        subject=subject,
        named=named,
        tenants=named + referred,
        theirs=[subject, *(each.customer_id for each in history)],
    )
    if not buried or "subscription" in buried:
        return bool(buried)
    tenant_id = await find_tenant(tx, gateway, subject, history)
    if "named" in buried and tenant_id not in named:
        return await stored_mirror(tx, gateway, subject) is None
    return tenant_id is None


async def forget(tx: Transaction, gateway: Gateway, subject: str) -> None:
    """Only the events' own ids stay, to tell a repeat."""
    await tx.execute(
        """
        UPDATE quotum.gateway_events SET subject = '', customer_id = '', named_tenant = '',
            report = NULL, outcome = 'ignored', parked_for = NULL
        WHERE (gateway, subject) = (:gateway, :subject) AND subject <> ''
        """,
        gateway=gateway,
        subject=subject,
    )

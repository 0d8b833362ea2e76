"""Erases a tenant, or one of its entities. Billing events stay, less the entities' ids."""

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.store import erased_among
from quotum.base import fields
from quotum.base.db.transactions import Transaction, unknown_tenant
from quotum.base.errors import Refused
from quotum.limits.rights.entities import entity_id, require_stored_kinds
from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.store import stored_for_tenants


async def erase_tenant(tx: Transaction, tenant_id: str) -> None:
    if tenant_id not in tx.gated:
        if await erased_among(tx, [tenant_id]):
            return
        raise unknown_tenant(tenant_id)
    for stored in await stored_for_tenants(tx, [tenant_id]):
        if stored.gateway and not Change.caught_up(stored, tx.now).after.status.is_final:
            raise Refused(
                "LIVE_GATEWAY_SUBSCRIPTION",
                f"{stored.gateway.title()} could still charge this tenant. Cancel"
                f" {stored.gateway_subscription_id} there, and erase it once that has ended.",
            )
    if await tx.value("SELECT quotum.has_unsettled_usage(:id)", id=tenant_id):
        raise Refused(
            "UNSETTLED_USAGE",
            "Some of its usage has not reached Stripe. Run the settlement sweep, and retry or void"
            " what `quotum settlement list --tenant` then shows as not settled.",
        )
    await tx.execute("SELECT quotum.erase_tenant(:id)", id=tenant_id)
    await log.append(tx, Event(EventType.TENANT_ERASED, tenant_id))


async def erase_entity(tx: Transaction, tenant_id: str, kind: str, entity: str) -> None:
    await require_stored_kinds(tx, [fields.identifier("kind", kind)])
    is_erased = await tx.value(
        "SELECT quotum.erase_entity(:id, :kind, :entity)",
        id=tenant_id,
        kind=kind,
        entity=entity_id("entity", entity),
    )
    if not is_erased:
        raise Refused(
            "ENTITY_HAS_GUARDED_ROWS",
            "Rows of a guarded table still name that entity. Delete or move them first.",
        )
    await log.append(tx, Event(EventType.ENTITY_ERASED, tenant_id, data={"kind": kind}))

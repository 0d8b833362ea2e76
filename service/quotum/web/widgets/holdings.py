"""The plan that a tenant has, on its own terms, and a higher one that it has not paid for."""

from dataclasses import dataclass
from enum import StrEnum, auto

from quotum.base.db.transactions import Transaction
from quotum.limits.rights.model import Entitlements
from quotum.plans.catalog.model import Catalog, Plan, Price
from quotum.plans.subscriptions.model import Status, Subscription
from quotum.plans.subscriptions.store import get_subscription

_VERSION = """
    SELECT name, features, included_per_seat, limits.*
    FROM quotum.plans JOIN quotum.plan_versions AS held ON held.plan = plans.id, LATERAL (
        SELECT coalesce(json_object_agg(dimension, allowance), '{}') AS limits,
            coalesce(json_object_agg(dimension, per_seat) FILTER (WHERE per_seat > 0), '{}')
                AS limits_per_seat
        FROM quotum.plan_limits WHERE (plan, version) = (held.plan, held.version)
    ) AS limits
    WHERE plans.id = :plan AND held.version = :version
"""
_PRICE_PAID = """
    SELECT amount_minor, currency, billing_interval AS interval
    FROM quotum.stripe_items JOIN quotum.prices ON stripe_price_id = price_id
    WHERE (tenant_id, subscription_id, plan) = (:tenant_id, :id, :plan) AND until IS NULL
    ORDER BY since DESC, position LIMIT 1
"""


class UnpaidState(StrEnum):
    """The most pressing comes first."""

    ON_HOLD = auto()
    AWAITED = auto()
    ENDED = auto()


@dataclass(frozen=True, slots=True)
class Unpaid:
    plan: str
    plan_name: str
    state: UnpaidState


async def held_plan(
    tx: Transaction, rights: Entitlements, catalog: Catalog, held: Subscription | None
) -> Plan | None:
    """It may be an earlier version, hidden, or no longer in the catalog."""
    version = await tx.row(_VERSION, plan=rights.plan, version=rights.plan_version)
    if version is None or rights.plan is None:
        return None
    plan = catalog.plans.get(rights.plan, Plan()).model_copy(update=dict(version))
    if held and held.gateway_subscription_id:
        whose = {"tenant_id": held.tenant_id, "id": held.gateway_subscription_id}
        if row := await tx.row(_PRICE_PAID, plan=rights.plan, **whose):
            return plan.model_copy(update={"prices": _with_paid(plan, Price(**row))})
    return plan


def _with_paid(plan: Plan, paid: Price) -> tuple[Price, ...]:
    """A subscriber goes on paying a price that has left the catalog, and keeps its currency."""
    alike = (each for each in plan.prices if each.currency == paid.currency)
    return (paid, *(each for each in alike if each.interval is not paid.interval))


async def unpaid_plan(tx: Transaction, tenant_id: str, rights: Entitlements) -> Unpaid | None:
    if not rights.payment_required:
        return None
    rows = await tx.rows(
        """
        SELECT lost.id, plans.name
        FROM quotum.unpaid_subscriptions(:tenant_id, :plan, :now) AS unpaid (id)
        JOIN quotum.subscriptions AS lost ON (lost.tenant_id, lost.id) = (:tenant_id, unpaid.id)
        JOIN quotum.plans ON plans.id = lost.plan
        ORDER BY lost.ended_at DESC NULLS FIRST, lost.sequence DESC LIMIT 10
        """,
        tenant_id=tenant_id,
        plan=rights.plan,
        now=tx.now,
    )
    found = []
    for row in rows:
        lost = await get_subscription(tx, tenant_id, row["id"])
        found.append(Unpaid(lost.plan, row["name"], _state(lost, rights)))
    return min(found, key=lambda each: list(UnpaidState).index(each.state), default=None)


def _state(lost: Subscription, rights: Entitlements) -> UnpaidState:
    if lost.status.is_final:
        return UnpaidState.ENDED
    # Nothing is on hold for a tenant that another subscription serves.
    if lost.status is Status.INCOMPLETE or rights.subscription_id:
        return UnpaidState.AWAITED
    return UnpaidState.ON_HOLD

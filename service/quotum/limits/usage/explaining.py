"""Lays out what goes into each of a tenant's limits. The results are those that decisions use."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import RowMapping

from quotum.base.db.pages import MAX_PAGE_SIZE
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid
from quotum.limits.grants.grants import active_grants
from quotum.limits.rights.model import Entitlements, Quota
from quotum.limits.rights.overrides import (
    Kind,
    Override,
    budgets_and_entity_overrides,
    overrides_in_force,
)
from quotum.limits.rights.reading import get_entitlements
from quotum.limits.usage.entries import Entry, Spending, latest_entries, spending
from quotum.limits.usage.leases import Lease, latest_leases
from quotum.limits.usage.sources import Balance, Source, balance_of, sources_of
from quotum.plans.catalog.windows import TimedWindow
from quotum.plans.subscriptions.model import Subscription
from quotum.plans.subscriptions.store import get_subscription, newest_subscription

DEFAULT_ENTRIES = 20
MAX_RESERVATIONS = 100
MAX_ADJUSTMENTS = 100
MAX_LEASES = 100

_TERMS = """
    SELECT dimensions.id AS dimension, costs, caps, applies_to, is_exact, window_kind,
        window_seconds, (terms).is_observed, (counter).credit, trim_scale(carried) AS carried,
        trim_scale(quotum.granted(counter)) AS granted,
        trim_scale(coalesce((counter).unreported, 0)) AS unreported,
        quotum.room((terms).allowance, quotum.charged(counter), (counter).credit) AS room,
        trim_scale(plan_room) AS plan_room,
        trim_scale(CASE WHEN (terms).included IS NULL THEN plan_room
            ELSE least(plan_room, quotum.included_room(counter))
        END) AS included_room,
        trim_scale(greatest(carried - quotum.spent(counter), 0)) AS carried_room,
        (terms).budget, quotum.budget_room(counter) AS budget_room,
        CASE WHEN (terms).allowance < 'Infinity' THEN
            trim_scale((terms).renewed + carried - (terms).allowance)
        END AS used_earlier,
        limits.plan, limits.version, limits.allowance, per_seat,
        coalesce((subscription).quantity, 1) AS seats,
        ARRAY(
            SELECT ROW(add_on, quantity, quotum.capped(added))
            FROM quotum.add_on_limits(subscription, dimensions.id) ORDER BY add_on
        ) AS add_ons
    FROM quotum.rights(:tenant_id, :now) AS rights
    CROSS JOIN quotum.dimensions
    CROSS JOIN LATERAL (
        SELECT quotum.open_counter(
            :tenant_id, dimensions.id, :now, coalesce(CAST(:entities AS jsonb) ->> per, '')
        ) AS counter OFFSET 0
    ) AS each
    CROSS JOIN LATERAL (SELECT (counter).terms, quotum.carried_units(counter) AS carried) AS parts
    CROSS JOIN quotum.room((terms).allowance, quotum.charged(counter), 0) AS plan_room
    LEFT JOIN quotum.plan_limits AS limits
        ON (limits.plan, version, dimension) = (rights.plan, plan_version, dimensions.id)
"""
_ENTITY_CAPS = """
    SELECT id AS dimension, caps, per, quotum.capped((terms).renewed) AS limit,
        quotum.capped((terms).budget) AS budget
    FROM quotum.dimensions, LATERAL (
        SELECT (quotum.newcomer(:tenant_id, id, :now)).terms WHERE per IS NOT NULL OFFSET 0
    ) AS newcomer
    WHERE least((terms).renewed, (terms).budget) < 'Infinity' ORDER BY position
"""


class Reservation(NamedTuple):
    reservation_id: str
    quantity: int
    reserved_until: datetime
    reference: str


class BindingCap(NamedTuple):
    dimension: str
    usable: Decimal
    is_budget: bool
    resets_at: datetime | None
    """The end of its open window."""


class EntityCap(NamedTuple):
    """What holds for each entity that has no override or budget of its own."""

    dimension: str
    caps: str
    per: str
    limit: int | None
    budget: int | None


@dataclass(frozen=True, slots=True)
class Limit:
    quota: Quota
    is_observed: bool
    sources: Sequence[Source]
    balance: Balance | None
    holds: Sequence[Reservation]
    costs: Mapping[str, str]
    caps: str | None
    rolling: TimedWindow | None
    spent_by: Sequence[Spending]
    binding_cap: BindingCap | None
    unreported: Decimal
    """The part of its usage that lapsed leases held."""

    @property
    def is_pooled(self) -> bool:
        """Whether it is a pool, or a cap on one."""
        return self.quota.exact_used is not None

    @property
    def is_plain_action(self) -> bool:
        """Whether only its pools limit it."""
        return [each.kind for each in self.sources] == ["pools"]


@dataclass(frozen=True, slots=True)
class Explanation:
    entitlements: Entitlements
    subscription: Subscription | None
    limits: Sequence[Limit]
    overrides: Sequence[Override]
    entries: Sequence[Entry]
    entity_caps: Sequence[EntityCap]
    adjustments: Sequence[Override]
    """The first of its budgets, and of its overrides for one entity."""
    has_more_adjustments: bool
    leases: Sequence[Lease]
    has_more_leases: bool


async def explain(tx: Transaction, tenant_id: str, entry_count: int = 0) -> Explanation:
    if entry_count < 0:
        raise Invalid("INVALID_FIELD", "entry_count cannot be negative.")
    rights = await get_entitlements(tx, tenant_id)
    held = await (
        get_subscription(tx, tenant_id, rights.subscription_id)
        if rights.subscription_id
        else newest_subscription(tx, tenant_id)
    )
    overrides = await overrides_in_force(tx, tenant_id)
    entries = await latest_entries(
        tx, tenant_id, min(entry_count or DEFAULT_ENTRIES, MAX_PAGE_SIZE)
    )
    limits = await limits_of(tx, tenant_id, rights.quotas, with_details=True)
    caps = [
        EntityCap(**row) for row in await tx.rows(_ENTITY_CAPS, tenant_id=tenant_id, now=tx.now)
    ]
    adjustments = await budgets_and_entity_overrides(tx, tenant_id, MAX_ADJUSTMENTS + 1)
    shown = adjustments[:MAX_ADJUSTMENTS]
    leases = await latest_leases(tx, tenant_id, MAX_LEASES + 1)
    return Explanation(
        entitlements=rights,
        subscription=held,
        limits=limits,
        overrides=overrides,
        entries=entries,
        entity_caps=caps,
        adjustments=shown,
        has_more_adjustments=shown != adjustments,
        leases=leases[:MAX_LEASES],
        has_more_leases=len(leases) > MAX_LEASES,
    )


async def limits_of(
    tx: Transaction,
    tenant_id: str,
    quotas: Sequence[Quota],
    entities: Mapping[str, str] | None = None,
    with_details: bool = False,
) -> list[Limit]:
    """`quotas` were read for those entities. `holds` and `spent_by` are the slow details."""
    named = json.dumps(dict(entities or {}))
    rows = await tx.rows(_TERMS, tenant_id=tenant_id, entities=named, now=tx.now)
    terms = {row["dimension"]: row for row in rows}
    overridden = {
        (each.name, entity): each
        for entity in {"", *(entities or {}).values()}
        for each in await overrides_in_force(tx, tenant_id, entity)
        if each.kind is Kind.LIMIT
    }
    resets = {quota.dimension: quota.window_end for quota in quotas}
    grants, caps = defaultdict(list), defaultdict(list)
    for grant in await active_grants(tx, tenant_id):
        grants[grant.dimension].append(grant)
    pools = []
    for quota in quotas:
        row = terms[quota.dimension]
        if row["caps"]:
            caps[row["caps"]].append(row)
        elif row["is_exact"] and quota.used:
            pools.append(quota.dimension)
    spent = await spending(tx, tenant_id, pools) if with_details else {}
    reserved = await _reservations(tx, tenant_id) if with_details else {}

    def limit(quota: Quota) -> Limit:
        key = quota.dimension
        row = terms[key]
        override = overridden.get((key, quota.entity or "")) or overridden.get((key, ""))
        is_rolling = row["window_kind"] == "rolling"
        return Limit(
            quota=quota,
            is_observed=row["is_observed"],
            sources=list(sources_of(quota, row, override, grants[key])),
            balance=balance_of(row, grants[key]),
            holds=reserved.get(key, ()),
            costs=row["costs"],
            caps=row["caps"],
            rolling=TimedWindow("rolling", row["window_seconds"]) if is_rolling else None,
            spent_by=spent.get(key, ()),
            binding_cap=_binding_cap(row, caps[key], resets),
            unreported=row["unreported"],
        )

    return list(map(limit, quotas))


def _binding_cap(
    capped: RowMapping, caps: Sequence[RowMapping], resets: Mapping[str, datetime | None]
) -> BindingCap | None:
    """The cap or budget that would deny first, if any would before the dimension's own limit."""
    binding, least = None, Decimal("Infinity") if capped["is_observed"] else capped["room"]
    for each in (capped, *caps):
        from_grants = capped["credit"] if each["applies_to"] == "allowance" else 0
        for room, is_budget in (each["room"], False), (each["budget_room"], True):
            if room is not None and room + from_grants < least and not each["is_observed"]:
                least = room + from_grants
                name = each["dimension"]
                binding = BindingCap(name, least.normalize(), is_budget, resets.get(name))
    return binding


async def _reservations(tx: Transaction, tenant_id: str) -> dict[str, list[Reservation]]:
    rows = await tx.rows(
        f"""
        SELECT * FROM (
            SELECT item.dimension, id AS reservation_id, quantity, expires_at AS reserved_until,
                reference,
                row_number() OVER (PARTITION BY item.dimension ORDER BY expires_at, id) AS turn
            FROM quotum.reservations AS reservation,
                quotum.decision_of(:id, reservation.idempotency_key) AS decision,
                quotum.outstanding(decision) AS item
            WHERE reservation.tenant_id = :id AND status = 'open' AND holder IS NULL
        ) AS held
        WHERE turn <= {MAX_RESERVATIONS} ORDER BY turn
        """,
        id=tenant_id,
    )
    reserved = defaultdict(list)
    for row in rows:
        reserved[row["dimension"]].append(Reservation(*(row[name] for name in Reservation._fields)))
    return reserved

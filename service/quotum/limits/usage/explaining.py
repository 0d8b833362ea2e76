"""Lays out what goes into each of a tenant's limits. The results are those that decisions use."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import RowMapping

from quotum.base.db.pages import MAX_PAGE_SIZE
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid
from quotum.limits.grants.grants import active_grants
from quotum.limits.rights.model import Entitlements, Quota
from quotum.limits.rights.overrides import Kind, Override, overrides_in_force
from quotum.limits.rights.reading import get_entitlements
from quotum.plans.catalog.model import MAX_QUANTITY
from quotum.plans.subscriptions.model import Subscription
from quotum.plans.subscriptions.store import get_subscription, newest_subscription

DEFAULT_ENTRIES = 20
MAX_RESERVATIONS = 100

_TERMS = """
    SELECT dimensions.id AS dimension, ((counter).terms).is_observed,
        CAST(ceil((counter).granted) AS bigint) AS granted,
        limits.plan, limits.version, limits.allowance, per_seat,
        coalesce((subscription).quantity, 1) AS seats,
        ARRAY(
            SELECT ROW(add_on, quantity, quotum.capped(added))
            FROM quotum.add_on_limits(subscription, dimensions.id) ORDER BY add_on
        ) AS add_ons
    FROM quotum.rights(:tenant_id, :now) AS rights
    CROSS JOIN quotum.dimensions
    CROSS JOIN LATERAL (
        SELECT quotum.open_counter(:tenant_id, dimensions.id, :now) AS counter OFFSET 0
    ) AS each
    LEFT JOIN quotum.plan_limits AS limits
        ON (limits.plan, version, dimension) = (rights.plan, plan_version, dimensions.id)
"""


class Source(NamedTuple):
    kind: str
    name: str
    units: int | None
    """None is unlimited."""
    detail: str
    expires_at: datetime | None = None


class Reservation(NamedTuple):
    reservation_id: str
    quantity: int
    reserved_until: datetime
    reference: str


class Entry(NamedTuple):
    dimension: str
    operation: str
    quantity: int
    used_after: int
    occurred_at: datetime
    recorded_at: datetime
    idempotency_key: str
    reference: str
    actor: str


@dataclass(frozen=True, slots=True)
class Limit:
    quota: Quota
    is_observed: bool
    sources: Sequence[Source]
    holds: Sequence[Reservation]


@dataclass(frozen=True, slots=True)
class Explanation:
    entitlements: Entitlements
    subscription: Subscription | None
    limits: Sequence[Limit]
    overrides: Sequence[Override]
    entries: Sequence[Entry]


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
    entries = await tx.rows(
        """
        SELECT dimension, operation, CAST(quantity AS bigint),
            CAST(ceil(used_after) AS bigint) AS used_after,
            occurred_at, recorded_at, idempotency_key, reference, actor
        FROM quotum.ledger WHERE tenant_id = :id ORDER BY id DESC LIMIT :limit
        """,
        id=tenant_id,
        limit=min(entry_count or DEFAULT_ENTRIES, MAX_PAGE_SIZE),
    )
    limits = await _limits(tx, tenant_id, rights.quotas, overrides)
    return Explanation(rights, held, limits, overrides, [Entry(**row) for row in entries])


async def _limits(
    tx: Transaction, tenant_id: str, quotas: Sequence[Quota], overrides: Sequence[Override]
) -> list[Limit]:
    rows = await tx.rows(_TERMS, tenant_id=tenant_id, now=tx.now)
    terms = {row["dimension"]: row for row in rows}
    sources = defaultdict(list[Source], {key: _bought(row) for key, row in terms.items()})
    for each in overrides:
        if each.kind is Kind.LIMIT:
            units = None if each.value is None else int(each.value)
            sources[each.name].append(Source("override", "", units, each.reason, each.expires_at))
    for key, row in terms.items():
        if row["granted"]:
            sources[key].append(Source("spent_grants", "", row["granted"], "in this window"))
    for grant in await active_grants(tx, tenant_id):
        sources[grant.dimension].append(
            Source("grant", grant.id, grant.remaining, grant.reason, grant.expires_at)
        )
    reserved = await _reservations(tx, tenant_id)
    return [
        Limit(q, terms[q.dimension]["is_observed"], sources[q.dimension], reserved[q.dimension])
        for q in quotas
    ]


def _bought(row: RowMapping) -> list[Source]:
    sources = []
    if plan := row["plan"]:
        sources.append(Source("plan", plan, row["allowance"], f"version {row['version']}"))
    if per_seat := row["per_seat"]:
        units = min(per_seat * row["seats"], MAX_QUANTITY)
        sources.append(Source("seats", plan, units, f"{per_seat} for each of {row['seats']}"))
    for add_on, quantity, added in row["add_ons"]:
        sources.append(Source("add_on", add_on, added, f"quantity {quantity}"))
    return sources


async def _reservations(tx: Transaction, tenant_id: str) -> dict[str, list[Reservation]]:
    rows = await tx.rows(
        f"""
        SELECT * FROM (
            SELECT dimension, id AS reservation_id, quantity, expires_at AS reserved_until,
                reference,
                row_number() OVER (PARTITION BY dimension ORDER BY expires_at, id) AS turn
            FROM quotum.reservations AS reservation,
                quotum.decision_of(:id, reservation.idempotency_key) AS decision,
                quotum.outstanding(decision)
            WHERE reservation.tenant_id = :id AND status = 'open'
        ) AS held
        WHERE turn <= {MAX_RESERVATIONS} ORDER BY turn
        """,
        id=tenant_id,
    )
    reserved = defaultdict(list)
    for row in rows:
        reserved[row["dimension"]].append(Reservation(*(row[name] for name in Reservation._fields)))
    return reserved

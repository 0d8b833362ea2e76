"""Tenants that were warned of a limit, or lost or changed a plan, and are near a limit now.

It goes by billing events, since an index on counters would slow decisions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from quotum.accounts.events.model import EventType
from quotum.accounts.events.search import EventFilter, find_events
from quotum.base.db.pages import Page
from quotum.base.db.transactions import Transaction
from quotum.limits.rights.model import Quota

WARNINGS = (EventType.QUOTA_WARNING, EventType.QUOTA_EXHAUSTED)
LOWERINGS = (
    EventType.PLAN_CHANGED,
    EventType.SUBSCRIPTION_CANCELED,
    EventType.SUBSCRIPTION_DELETED,
    EventType.SUBSCRIPTION_DOWNGRADED,
    EventType.SUBSCRIPTION_EXPIRED,
    EventType.SUBSCRIPTION_PAUSED,
    EventType.TRIAL_EXPIRED,
)
"""These can lower any of a tenant's limits, and no warning follows until it uses more."""

# Each quota is listed under the last event that concerns it.
_QUOTAS = """
    SELECT event.tenant_id, event.type, event.occurred_at,
        (SELECT name FROM quotum.tenants WHERE id = event.tenant_id), quota
    FROM unnest(CAST(:tenant_ids AS text[]), CAST(:ids AS bigint[])) WITH ORDINALITY
        AS wanted (tenant, number, place),
    LATERAL (
        SELECT * FROM quotum.billing_events WHERE (tenant_id, id) = (tenant, number) LIMIT 1
    ) AS event,
    unnest(CASE WHEN event.type = ANY (:warnings) THEN ARRAY[quotum.quota(quotum.open_counter(
        tenant, data ->> 'dimension', :now, coalesce(data ->> 'entity', '')
    ))] ELSE (SELECT quotas FROM quotum.entitlements(tenant, :now)) END) AS quota
    WHERE CASE WHEN event.type = ANY (:warnings) THEN quota.in_plan AND quota.level <> 'ok'
        ELSE quota.used > 0 AND (quota.level <> 'ok' OR NOT quota.in_plan) END
        AND NOT EXISTS (
            SELECT FROM quotum.billing_events AS later
            WHERE later.tenant_id = tenant AND later.id > number AND CASE
                WHEN later.type = ANY (:lowerings) THEN quota.entity IS NULL
                ELSE later.type = ANY (:warnings) AND later.data ->> 'dimension' = quota.dimension
                    AND coalesce(later.data ->> 'entity', '') = coalesce(quota.entity, '')
            END
            OFFSET 0
        )
    ORDER BY place, quota.dimension
"""


@dataclass(frozen=True, slots=True)
class NearLimit:
    tenant_id: str
    tenant_name: str
    quota: Quota
    warned_at: datetime
    cause: str
    """The type of the event that may have lowered the limit. Empty after a warning."""


async def list_near_limits(
    tx: Transaction,
    page_size: int,
    page_token: str,
    types: Sequence[EventType] = WARNINGS + LOWERINGS,
) -> Page[NearLimit]:
    """Newest first. It examines `page_size` events, so even an empty page can have a next."""
    events = await find_events(tx, EventFilter(types=types), page_size, page_token)
    rows = await tx.rows(
        _QUOTAS,
        tenant_ids=[each.tenant_id for each in events.items],
        ids=[each.id for each in events.items],
        warnings=list(WARNINGS),
        lowerings=list(LOWERINGS),
        now=tx.now,
    )
    near = [
        NearLimit(
            row["tenant_id"],
            row["name"],
            Quota._make(row["quota"]),
            row["occurred_at"],
            row["type"] if row["type"] in LOWERINGS else "",
        )
        for row in rows
        if row["name"] is not None
    ]
    return Page(near, events.next_token)

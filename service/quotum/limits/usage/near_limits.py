"""Tenants that were warned of a limit and are still near it.

It goes by billing events, since an index on counters would slow decisions.
"""

from dataclasses import dataclass
from datetime import datetime

from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.limits.rights.model import Quota

_LEVELS = "('quota.warning', 'quota.exhausted')"


@dataclass(frozen=True, slots=True)
class NearLimit:
    tenant_id: str
    tenant_name: str
    quota: Quota
    warned_at: datetime


async def list_near_limits(tx: Transaction, page_size: int, page_token: str) -> Page[NearLimit]:
    """Newest first. It examines `page_size` warnings, so even an empty page can have a next."""
    cursor = Cursor(page_size, page_token, 2**63 - 1)
    await tx.keep_to_indexes()
    rows = await tx.rows(
        f"""
        SELECT id, tenant_id, occurred_at,
            (SELECT name FROM quotum.tenants WHERE id = warning.tenant_id),
            (
                SELECT quotum.quota(quotum.open_counter(tenant_id, dimension, :now, entity))
                WHERE NOT EXISTS (
                    SELECT FROM quotum.billing_events AS later
                    WHERE later.tenant_id = warning.tenant_id AND later.id > warning.id
                        -- Not the bare column, or this would search every later warning.
                        AND type || '' IN {_LEVELS} AND data ->> 'dimension' = warning.dimension
                        AND coalesce(data ->> 'entity', '') = warning.entity
                )
            ) AS quota
        FROM (
            SELECT id, tenant_id, occurred_at, data ->> 'dimension' AS dimension,
                coalesce(data ->> 'entity', '') AS entity
            FROM quotum.billing_events
            WHERE type IN {_LEVELS} AND id < :after ORDER BY id DESC LIMIT :limit
        ) AS warning
        ORDER BY id DESC
        """,
        after=cursor.after,
        limit=cursor.limit,
        now=tx.now,
    )
    page = cursor.page(rows, lambda row: row["id"])
    warned = [
        NearLimit(row["tenant_id"], row["name"], Quota._make(row["quota"]), row["occurred_at"])
        for row in page.items
        if row["quota"] and row["name"] is not None
    ]
    near = [each for each in warned if each.quota.in_plan and each.quota.level != "ok"]
    return Page(near, page.next_token)

"""Subscriptions whose payment has failed."""

from dataclasses import dataclass
from datetime import UTC, datetime

from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction


@dataclass(frozen=True, slots=True)
class PastDue:
    tenant_id: str
    tenant_name: str
    plan: str
    past_due_since: datetime
    grace_ends_at: datetime
    sequence: int


async def list_past_due(tx: Transaction, page_size: int, page_token: str) -> Page[PastDue]:
    """Those whose grace ends first come first."""
    cursor = Cursor(page_size, page_token, (datetime(1900, 1, 1, tzinfo=UTC), 0))
    rows = await tx.rows(
        """
        SELECT tenant_id, plan, past_due_since, sequence,
            (SELECT name FROM quotum.tenants WHERE id = tenant_id) AS tenant_name,
            quotum.grace_deadline(held, (SELECT grace_days FROM quotum.catalog)) AS grace_ends_at
        FROM quotum.subscriptions AS held
        WHERE status = 'past_due' AND (past_due_since, sequence) > (:since, :sequence)
        ORDER BY past_due_since, sequence LIMIT :limit
        """,
        since=cursor.after[0],
        sequence=cursor.after[1],
        limit=cursor.limit,
    )
    return cursor.page([PastDue(**row) for row in rows], lambda e: (e.past_due_since, e.sequence))

"""Usage by window."""

from dataclasses import dataclass
from datetime import UTC, datetime

from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.plans.catalog.store import require_dimension

_AFTER_ALL = datetime(9999, 1, 1, tzinfo=UTC)
_BEFORE_ALL = datetime(1900, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class UsageWindow:
    dimension: str
    used: int
    window_start: datetime | None
    window_end: datetime | None


async def list_usage(
    tx: Transaction, tenant_id: str, dimension: str, page_size: int, page_token: str
) -> Page[UsageWindow]:
    """A rolling window has none to list: its counters are only slices. Nor has a cap with `per`."""
    await get_tenant(tx, tenant_id)
    if dimension:
        await require_dimension(tx, dimension)
    cursor = Cursor(page_size, page_token, ("", _AFTER_ALL))
    rows = await tx.rows(
        """
        SELECT dimension, CAST(ceil(used) AS bigint) AS used,
            nullif(window_start, '-infinity') AS window_start,
            nullif(window_end, 'infinity') AS window_end
        FROM quotum.counters
        WHERE tenant_id = :tenant_id AND entity = '' AND (
            dimension > :last_dimension
            OR dimension = :last_dimension AND isfinite(window_start) AND window_start < :last_start
        ) AND dimension = ANY (ARRAY(
            SELECT id FROM quotum.dimensions
            WHERE :dimension IN ('', id) AND window_kind IS DISTINCT FROM 'rolling' AND per IS NULL
        ))
        ORDER BY dimension, counters.window_start DESC LIMIT :limit
        """,
        tenant_id=tenant_id,
        dimension=dimension,
        last_dimension=cursor.after[0],
        last_start=cursor.after[1],
        limit=cursor.limit,
    )
    return cursor.page(
        [UsageWindow(**row) for row in rows],
        lambda window: (window.dimension, window.window_start or _BEFORE_ALL),
    )

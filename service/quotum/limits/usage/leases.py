"""Reads what is leased, and what holders that stopped renewing never reported."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from quotum.base.db.transactions import Transaction
from quotum.limits.usage.entries import Posting, shown_postings

UNENDED = "holder IS NOT NULL AND status <> 'settled'"
"""The rows of `quotum.reservations` that the index `reservations_leased` has."""

# Leases lapse lazily, so an overdue one may still be stored as open.
_HAS_LAPSED = "(status = 'lapsed' OR expires_at <= :now)"


class Lease(NamedTuple):
    id: str
    holder: str
    dimension: str
    held: int
    reported: int
    renewed_at: datetime
    lapsed: bool
    postings: Sequence[Posting]


class Totals(NamedTuple):
    dimension: str
    leased: Decimal
    unreported: Decimal


async def latest_leases(tx: Transaction, tenant_id: str, count: int) -> list[Lease]:
    """The open ones come first."""
    rows = await tx.rows(
        f"""
        SELECT id, holder, dimension, held, reported, renewed_at, {_HAS_LAPSED} AS lapsed,
            {shown_postings("quotum.at_rates(postings, held)")} AS postings
        FROM quotum.reservations WHERE tenant_id = :id AND {UNENDED}
        ORDER BY lapsed, renewed_at DESC, id LIMIT :limit
        """,
        id=tenant_id,
        now=tx.now,
        limit=count,
    )
    return [Lease(**row)._replace(postings=[*map(Posting._make, row["postings"])]) for row in rows]


async def totals(tx: Transaction) -> list[Totals]:
    """Of all tenants, for each flow and action."""
    rows = await tx.rows(
        f"""
        SELECT dimension, coalesce(sum(held) FILTER (WHERE NOT lapsed), 0) AS leased,
            coalesce(sum(held) FILTER (WHERE lapsed), 0) AS unreported
        FROM (
            SELECT dimension, held, {_HAS_LAPSED} AS lapsed FROM quotum.reservations WHERE {UNENDED}
            UNION ALL
            SELECT id, 0, false FROM quotum.dimensions WHERE kind <> 'stock' AND caps IS NULL
        ) AS blocks
        GROUP BY dimension
        """,
        now=tx.now,
    )
    return [Totals(**row) for row in rows]

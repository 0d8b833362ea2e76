"""Every version that a plan has had."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction


@dataclass(frozen=True, slots=True)
class PlanVersion:
    plan: str
    version: int
    status: str
    """current, superseded or retired."""
    limits: Mapping[str, int | None]
    limits_per_seat: Mapping[str, int]
    included: Mapping[str, int]
    features: Mapping[str, bool | int | str]
    created_at: datetime


async def list_versions(tx: Transaction, page_size: int, page_token: str) -> Page[PlanVersion]:
    """By plan, newest first."""
    cursor = Cursor(page_size, page_token, ("", 0))
    rows = await tx.rows(
        """
        SELECT old.plan, old.version, features, included, created_at, limits.*, CASE
            WHEN retired THEN 'retired' WHEN old.version = plans.version THEN 'current'
            ELSE 'superseded'
        END AS status
        FROM quotum.plan_versions AS old JOIN quotum.plans ON id = plan, LATERAL (
            SELECT coalesce(json_object_agg(dimension, allowance ORDER BY dimension), '{}') limits,
                coalesce(json_object_agg(dimension, per_seat) FILTER (WHERE per_seat > 0), '{}')
                    AS limits_per_seat
            FROM quotum.plan_limits WHERE (plan, version) = (old.plan, old.version)
        ) AS limits
        WHERE old.plan > :plan OR old.plan = :plan AND old.version < CAST(:version AS bigint)
        ORDER BY old.plan, old.version DESC LIMIT :limit
        """,
        plan=cursor.after[0],
        version=cursor.after[1],
        limit=cursor.limit,
    )
    return cursor.page([PlanVersion(**row) for row in rows], lambda e: (e.plan, e.version))

"""Reads the newest part of a tenant's ledger."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from quotum.base.db.transactions import Transaction

MAX_ENTRIES_SUMMED = 20_000

# An index by window would slow every decision, so the sum stops at the newest entries.
_SPENDING = """
    WITH pools AS MATERIALIZED (
        SELECT quotum.open_counter(:id, pool, :now) AS counter
        FROM unnest(CAST(:pools AS text[])) AS pool
    ), posted AS (
        SELECT entry.dimension AS spender, posting.dimension, posting.entity,
            posting.window_start, sum(amount) AS amount
        FROM (
            SELECT * FROM quotum.ledger WHERE tenant_id = :id ORDER BY id DESC LIMIT :limit
        ) AS entry, unnest(
            quotum.posting(dimension, '', window_start, quantity) || postings
        ) AS posting
        WHERE operation <> 'carried_forward' AND posting.dimension = ANY (:pools)
        GROUP BY 1, 2, 3, 4
    )
    SELECT (counter).dimension AS pool, spender, trim_scale(spent) AS spent
    FROM pools, LATERAL (
        SELECT coalesce(spender, '') AS spender, CASE
            WHEN spender IS NULL THEN quotum.used(counter) - coalesce(sum(amount), 0)
            ELSE sum(amount)
        END AS spent
        FROM posted WHERE quotum.counts(
            counter, quotum.posting(dimension, entity, window_start, amount), :now
        )
        GROUP BY ROLLUP (posted.spender)
    ) AS shares
    WHERE spent <> 0 ORDER BY spender = '', spent DESC, spender
"""


class Posting(NamedTuple):
    dimension: str
    amount: Decimal
    rate: Decimal
    entity: str


class Entry(NamedTuple):
    dimension: str
    operation: str
    quantity: Decimal
    used_after: Decimal
    occurred_at: datetime
    recorded_at: datetime
    idempotency_key: str
    reference: str
    actor: str
    postings: Sequence[Posting]


class Spending(NamedTuple):
    dimension: str
    """An action, the pool itself, or empty for what is older than the entries summed."""
    amount: Decimal


def shown_postings(postings: str) -> str:
    """SQL for those as rows of `Posting`, less what a cap with `per` counted for no entity."""
    return f"""ARRAY(
        SELECT ROW(dimension, trim_scale(amount), trim_scale(rate), entity) FROM unnest({postings})
        WHERE entity <> '' OR dimension NOT IN (
            SELECT id FROM quotum.dimensions WHERE per IS NOT NULL
        )
    )"""


async def latest_entries(tx: Transaction, tenant_id: str, count: int) -> list[Entry]:
    rows = await tx.rows(
        f"""
        SELECT dimension, operation, trim_scale(quantity) AS quantity,
            trim_scale(used_after) AS used_after,
            occurred_at, recorded_at, idempotency_key, reference, actor,
            {shown_postings("postings")} AS postings
        FROM quotum.ledger WHERE tenant_id = :id ORDER BY id DESC LIMIT :limit
        """,
        id=tenant_id,
        limit=count,
    )
    return [Entry(**row)._replace(postings=[*map(Posting._make, row["postings"])]) for row in rows]


async def spending(tx: Transaction, tenant_id: str, pools: list[str]) -> dict[str, list[Spending]]:
    """What each pool's open window went on, the largest part first. The parts sum to its usage."""
    spent = defaultdict(list)
    if pools:
        values = {"id": tenant_id, "pools": pools, "now": tx.now, "limit": MAX_ENTRIES_SUMMED}
        for row in await tx.rows(_SPENDING, **values):
            spent[row["pool"]].append(Spending(row["spender"], row["spent"]))
    return spent

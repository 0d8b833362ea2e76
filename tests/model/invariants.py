"""What must add up in the database after every step, whatever the model says."""

_IMBALANCES = """
    SELECT 'ledger and counter' AS between, to_jsonb(pair)::text AS found FROM (
        SELECT * FROM quotum.counters FULL JOIN (
            SELECT tenant_id, dimension, window_start, sum(quantity) AS total,
                (array_agg(used_after ORDER BY id DESC))[1] AS last_balance,
                sum(quantity) FILTER (WHERE operation IN ('reserve', 'unreserve', 'lapse')) AS held
            FROM quotum.ledger GROUP BY 1, 2, 3
        ) AS entries USING (tenant_id, dimension, window_start)
        WHERE (used, used, reserved) IS DISTINCT FROM (total, last_balance, coalesce(held, 0))
    ) AS pair
    UNION ALL
    SELECT 'open reservations and reserved', to_jsonb(pair)::text FROM (
        SELECT * FROM quotum.counters FULL JOIN (
            SELECT tenant_id, dimension, window_start, sum(quantity) AS held
            FROM quotum.reservations JOIN quotum.ledger USING (tenant_id, idempotency_key)
            WHERE status = 'open' GROUP BY 1, 2, 3
        ) AS holds USING (tenant_id, dimension, window_start)
        WHERE reserved IS DISTINCT FROM coalesce(held, 0)
    ) AS pair
    UNION ALL
    SELECT 'spent grants and granted', to_jsonb(pair)::text FROM (
        SELECT * FROM (
            SELECT tenant_id, dimension, sum(granted) AS granted FROM quotum.counters GROUP BY 1, 2
        ) AS counted FULL JOIN (
            SELECT tenant_id, dimension, sum(quantity - remaining) AS spent
            FROM quotum.grants GROUP BY 1, 2
        ) AS given USING (tenant_id, dimension)
        WHERE coalesce(granted, 0) <> coalesce(spent, 0)
    ) AS pair
"""


async def imbalances(connection):
    return [tuple(row) for row in await connection.fetch(_IMBALANCES)]

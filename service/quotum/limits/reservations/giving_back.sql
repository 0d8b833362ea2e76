-- Gives units back to where they came from: to grants first, the last drawn on before the others,
-- and to the window that counted them. The caller holds the gate.
CREATE OR REPLACE FUNCTION quotum.give_back(
    tenant text,
    entries quotum.entry[],
    refund_key text,
    actor text,
    correlation_id text,
    moment timestamptz
) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH entry AS MATERIALIZED (
        SELECT * FROM unnest(entries) WITH ORDINALITY WHERE quantity <> 0
    ), returned AS (
        SELECT consumption_key, dimension, window_start, -sum(quantity) AS quantity
        FROM entry GROUP BY 1, 2, 3
    ), undrawn AS MATERIALIZED (
        SELECT returned.consumption_key, returned.dimension, returned.window_start, share.*
        FROM returned, LATERAL (
            SELECT grant_id, least(
                draws.quantity,
                returned.quantity + draws.quantity
                    - sum(draws.quantity) OVER (ORDER BY expires_at DESC, sequence DESC)
            ) AS quantity
            FROM quotum.draws, LATERAL (
                SELECT * FROM quotum.grants WHERE (tenant_id, id) = (tenant, grant_id) OFFSET 0
            ) AS source
            WHERE (draws.tenant_id, idempotency_key) = (tenant, returned.consumption_key)
                AND source.dimension = returned.dimension
        ) AS share
        WHERE share.quantity > 0
    ), lessened AS (
        UPDATE quotum.draws SET quantity = draws.quantity - undrawn.quantity FROM undrawn
        WHERE (tenant_id, idempotency_key, draws.grant_id)
            = (tenant, consumption_key, undrawn.grant_id)
    ), restored AS (
        UPDATE quotum.grants SET remaining = remaining + total
        FROM (SELECT grant_id, sum(quantity) AS total FROM undrawn GROUP BY 1) AS totals
        WHERE (tenant_id, id) = (tenant, grant_id)
    ), counted AS (
        UPDATE quotum.counters SET
            used = used + totals.change,
            reserved = reserved + totals.unreserved,
            granted = granted - (
                SELECT coalesce(sum(quantity), 0) FROM undrawn
                WHERE (dimension, window_start) = (totals.dimension, totals.window_start)
            ),
            clearance = NULL
        FROM (
            SELECT dimension, window_start, sum(quantity) AS change,
                coalesce(sum(quantity) FILTER (WHERE operation IN ('unreserve', 'lapse')), 0)
                    AS unreserved
            FROM entry GROUP BY 1, 2
        ) AS totals
        WHERE (tenant_id, counters.dimension, counters.window_start)
            = (tenant, totals.dimension, totals.window_start)
        RETURNING totals.dimension, totals.window_start, used - change AS used_before
    )
    INSERT INTO quotum.ledger (
        tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
        operation, idempotency_key, reference, actor, correlation_id, refunded_key
    )
    SELECT tenant, dimension, window_start, quantity,
        used_before + sum(quantity) OVER (PARTITION BY dimension, window_start ORDER BY ordinality),
        occurred_at, moment, operation, coalesce(refund_key, consumption_key), reference, actor,
        correlation_id, CASE WHEN refund_key IS NOT NULL THEN consumption_key END
    FROM entry JOIN counted USING (dimension, window_start)
    ORDER BY ordinality;
END
$$;

-- What a consumption still has counted, in the order of its items.
CREATE OR REPLACE FUNCTION quotum.outstanding(decision quotum.decisions)
RETURNS TABLE (
    place integer, dimension text, window_start timestamptz, occurred_at timestamptz, quantity bigint
)
LANGUAGE sql IMMUTABLE AS $$
    SELECT i, decision.quotas[i].dimension, coalesce(decision.quotas[i].window_start, '-infinity'),
        least(decision.occurred_at, decision.decided_at), decision.outstanding[i]
    FROM generate_subscripts(decision.outstanding, 1) AS i
$$;

-- The first of the items that asks for more than is outstanding.
CREATE OR REPLACE FUNCTION quotum.first_excess(decision quotum.decisions, items quotum.item[])
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (
        SELECT item.dimension
        FROM unnest(items) WITH ORDINALITY AS item
        LEFT JOIN quotum.outstanding(decision) AS counted USING (dimension)
        WHERE item.quantity BETWEEN 0 AND coalesce(counted.quantity, 0) IS NOT TRUE
            OR (SELECT count(*) FROM unnest(items) WHERE dimension = item.dimension) > 1
        ORDER BY ordinality LIMIT 1
    );
END
$$;

-- The windows of a consumption as they now stand. It announces what `risen` has made firm.
CREATE OR REPLACE FUNCTION quotum.quotas_after(
    decision quotum.decisions, risen bigint[], request quotum.request_v1, moment timestamptz
) RETURNS quotum.quota[]
LANGUAGE plpgsql AS $$
DECLARE
    warn_at_percent integer := (SELECT warn_at_percent FROM quotum.catalog);
    counted record;
    standing quotum.standing;
    counter quotum.counters;
    quotas quotum.quota[] := '{}';
BEGIN
    FOR counted IN
        SELECT place, (
            SELECT counters FROM quotum.counters
            WHERE (tenant_id, dimension, window_start)
                = (decision.tenant_id, each.dimension, each.window_start)
        ) AS counter
        FROM quotum.outstanding(decision) AS each
    LOOP
        CONTINUE WHEN (counted.counter).tenant_id IS NULL; -- Retention has removed the window.
        standing := quotum.standing_now(decision.tenant_id, (counted.counter).dimension, moment);
        standing.counter := counted.counter;
        quotas := quotas || quotum.quota(standing, warn_at_percent);
        CONTINUE WHEN risen[counted.place] > 0 IS NOT TRUE;

        counter := quotum.announce(
            standing, risen[counted.place], warn_at_percent, request.actor, request.correlation_id,
            moment
        );
        IF counter IS DISTINCT FROM counted.counter THEN
            UPDATE quotum.counters SET
                announced_level = counter.announced_level, announced_limit = counter.announced_limit
            WHERE (tenant_id, dimension, window_start)
                = (counter.tenant_id, counter.dimension, counter.window_start);
        END IF;
    END LOOP;
    RETURN quotas;
END
$$;

-- What a consumption takes from grants is noted under its key, so that it can go back there.

-- The grant that expires soonest pays first. It fails if they hold less than was decided on.
CREATE OR REPLACE FUNCTION quotum.draw_grants(draws quotum.draw[], moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    draw quotum.draw;
    source text;
    share numeric;
BEGIN
    FOREACH draw IN ARRAY draws LOOP
        WHILE draw.amount > 0 LOOP
            SELECT id, least(remaining, draw.amount) INTO STRICT source, share FROM quotum.grants
            WHERE (tenant_id, dimension) = (draw.tenant_id, draw.dimension)
                AND is_open AND expires_at > moment AND prepaid = draw.is_prepaid IS NOT FALSE
            ORDER BY expires_at, sequence LIMIT 1;
            UPDATE quotum.grants SET remaining = remaining - share
            WHERE (tenant_id, id) = (draw.tenant_id, source);
            INSERT INTO quotum.draws AS earlier VALUES (
                draw.tenant_id, draw.idempotency_key, source, share, draw.dimension, draw.window_start,
                moment, draw.unpaid_before
            )
            ON CONFLICT (tenant_id, idempotency_key, grant_id)
            DO UPDATE SET quantity = earlier.quantity + share;
            draw.amount := draw.amount - share;
        END LOOP;
    END LOOP;
END
$$;

-- What open reservations hold of a counter's prepaid units. The ledger has only the rest.
CREATE OR REPLACE FUNCTION quotum.reserved_prepaid(counter quotum.counters) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF counter.reserved = 0 THEN
        RETURN 0;
    END IF;
    RETURN (
        SELECT coalesce(sum(quantity), 0)
        FROM quotum.reservations JOIN quotum.draws USING (tenant_id, idempotency_key)
        WHERE (tenant_id, draws.dimension, draws.window_start)
                = (counter.tenant_id, counter.dimension, counter.window_start)
            AND status = 'open' AND holder IS NULL AND unpaid_before IS NOT NULL
    );
END
$$;

-- What these entries give back to each grant, the last drawn on first. It changes nothing.
-- Prepaid draws on a metered dimension are left to redraw().
CREATE OR REPLACE FUNCTION quotum.returned_draws(tenant text, entries quotum.entry[])
RETURNS TABLE (
    key text, dimension text, window_start timestamptz, grant_id text, usable_until timestamptz,
    amount numeric, usable numeric
)
LANGUAGE sql STABLE AS $$
    SELECT key, dimension, window_start, grant_id, usable_until, share.amount,
        quotum.usable_part(share.amount, remaining - share.amount + sum(share.amount) OVER (
            PARTITION BY grant_id ORDER BY key, window_start
        ))
    FROM (
        SELECT coalesce(refunded_key, idempotency_key) COLLATE "C" AS key, posting.dimension,
            posting.window_start, -sum(posting.amount) AS amount
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting GROUP BY 1, 2, 3
    ) AS returned, LATERAL (
        SELECT grant_id, remaining,
            CASE WHEN revoked_at IS NULL THEN expires_at ELSE '-infinity' END AS usable_until,
            least(
                draws.quantity,
                returned.amount + draws.quantity
                    - sum(draws.quantity) OVER (ORDER BY expires_at DESC, sequence DESC)
            ) AS amount
        FROM quotum.draws, LATERAL (
            SELECT * FROM quotum.grants WHERE (tenant_id, id) = (tenant, grant_id) OFFSET 0
        ) AS source
        WHERE (draws.tenant_id, idempotency_key) = (tenant, key) AND source.dimension = returned.dimension
            AND unpaid_before IS NULL
    ) AS share
    WHERE share.amount > 0
$$;

-- Returns how much went back, by the counter that had drawn it.
CREATE OR REPLACE FUNCTION quotum.restore_grants(tenant text, entries quotum.entry[])
RETURNS quotum.posting[]
LANGUAGE plpgsql AS $$
DECLARE
    share record;
    restored quotum.posting[] := '{}';
BEGIN
    FOR share IN SELECT * FROM quotum.returned_draws(tenant, entries) LOOP
        UPDATE quotum.draws SET quantity = quantity - share.amount
        WHERE (tenant_id, idempotency_key, grant_id) = (tenant, share.key, share.grant_id);
        UPDATE quotum.grants SET remaining = remaining + share.amount
        WHERE (tenant_id, id) = (tenant, share.grant_id);
        restored := restored || quotum.posting(share.dimension, '', share.window_start, share.amount);
    END LOOP;
    RETURN restored;
END
$$;

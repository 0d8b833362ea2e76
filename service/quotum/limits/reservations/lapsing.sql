-- No sweep is needed for a reservation to lapse. Whatever writes a tenant's usage lapses its overdue
-- ones first, and GetEntitlements shows the counters as that would leave them.

CREATE OR REPLACE FUNCTION quotum.next_lapse(tenant text) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT min(expires_at) FROM quotum.reservations WHERE tenant_id = tenant AND status = 'open');
END
$$;

-- The entries that would lapse the tenant's overdue reservations, or the `most` oldest of them.
-- A lease's block may have been used, so it is counted again at once, as forfeited.
CREATE OR REPLACE FUNCTION quotum.lapse_entries(
    tenant text, moment timestamptz, most integer, OUT ids text[], OUT entries quotum.entry[]
)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT array_agg(DISTINCT (overdue).id), array_agg(entry ORDER BY sign) INTO ids, entries
    FROM (
        SELECT reservations AS overdue FROM quotum.reservations
        WHERE tenant_id = tenant AND status = 'open' AND expires_at <= moment
        ORDER BY expires_at LIMIT most
    ) AS oldest
    JOIN (VALUES ('lapse', -1), ('forfeit', 1)) AS part (operation, sign) ON sign < 0 OR (overdue).holder <> ''
    CROSS JOIN quotum.held_by(overdue) AS decision
    CROSS JOIN quotum.later_entries(
        decision, part.operation, sign, decision.outstanding, (overdue).reference, 'clock', ''
    ) AS entry;
END
$$;

-- The caller holds the gate.
CREATE OR REPLACE FUNCTION quotum.lapse(tenant text, moment timestamptz, most integer DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    overdue record := quotum.lapse_entries(tenant, moment, most);
BEGIN
    IF overdue.ids IS NULL THEN
        RETURN;
    END IF;
    PERFORM quotum.give_back(quotum.request('lapse', tenant, NULL, NULL, 'clock', ''), overdue.entries, moment);
    WITH lapsed AS (
        UPDATE quotum.reservations SET status = 'lapsed'
        WHERE tenant_id = tenant AND id = ANY (overdue.ids) RETURNING idempotency_key, holder
    )
    UPDATE quotum.decisions SET
        is_undone = true, outstanding = array_fill(0, ARRAY[cardinality(outstanding)])
    WHERE tenant_id = tenant AND idempotency_key = ANY (ARRAY(SELECT idempotency_key FROM lapsed WHERE holder IS NULL));
    PERFORM quotum.count_reservations(tenant, -cardinality(overdue.ids));
END
$$;

-- A batch's share of the work, so that no backlog holds up a lane. Returns the tenants with more.
CREATE OR REPLACE FUNCTION quotum.lapse_some(tenants text[], moment timestamptz) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    overdue text[] := ARRAY(SELECT id FROM unnest(tenants) AS id WHERE quotum.next_lapse(id) <= moment);
BEGIN
    PERFORM quotum.lapse(id, moment, 2 + 400 / cardinality(overdue)) FROM unnest(overdue) AS id;
    RETURN ARRAY(SELECT id FROM unnest(overdue) AS id WHERE quotum.next_lapse(id) <= moment);
END
$$;

-- For those that may not write usage themselves.
CREATE OR REPLACE FUNCTION quotum.catch_up_reservations(tenant text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off
SET jit = off
AS $$
BEGIN
    PERFORM FROM quotum.tenants
    WHERE id = tenant AND quotum.may_reach(id) AND quotum.next_lapse(id) <= quotum.business_time()
    FOR NO KEY UPDATE;
    IF FOUND THEN
        PERFORM quotum.lapse(tenant, quotum.business_time());
    END IF;
END
$$;

-- The tenant's open counters as lapsing would leave them, for a reader that writes nothing.
-- `expires_at` is the first expiry among the grants that would be restored.
CREATE OR REPLACE FUNCTION quotum.as_if_lapsed(
    tenant text, moment timestamptz, INOUT counters quotum.counters[], OUT expires_at timestamptz
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    entries quotum.entry[] := (quotum.lapse_entries(tenant, moment, NULL)).entries;
    dimensions text[];
    change record;
    counter quotum.counters;
    closed quotum.posting[];
    carried numeric;
BEGIN
    IF entries IS NULL THEN
        RETURN;
    END IF;
    dimensions := ARRAY(SELECT dimension FROM unnest(counters));
    FOR change IN
        SELECT quotum.posting(posting.dimension, entity, posting.window_start, sum(amount)) AS posting,
            coalesce(sum(amount) FILTER (WHERE operation = 'forfeit'), 0) AS forfeited,
            0 AS restored, 0 AS usable, NULL::timestamptz AS usable_until
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting
        GROUP BY posting.dimension, entity, posting.window_start
        UNION ALL
        SELECT quotum.posting(dimension, '', window_start, 0), 0, amount, usable, usable_until
        FROM quotum.returned_draws(tenant, entries)
    LOOP
        CONTINUE WHEN array_position(dimensions, (change.posting).dimension) IS NULL;
        counter := counters[array_position(dimensions, (change.posting).dimension)];
        IF quotum.counts(counter, change.posting, moment) IS NOT TRUE THEN
            IF counter.carried IS NOT NULL THEN
                change.posting.amount := (change.posting).amount + change.restored
                    - CASE WHEN (counter.terms).included IS NULL THEN 0 ELSE change.forfeited END;
                closed := closed || change.posting;
            END IF;
        ELSIF counter.window_start = (change.posting).window_start THEN
            counter.used := counter.used + (change.posting).amount;
            counter.reserved := counter.reserved + (change.posting).amount - change.forfeited;
            counter.unreported := coalesce(counter.unreported, 0) + change.forfeited;
            counter.granted := counter.granted - change.restored;
        ELSE
            counter.other_used := counter.other_used + (change.posting).amount;
            counter.other_reserved := counter.other_reserved + (change.posting).amount;
            counter.other_granted := counter.other_granted - change.restored;
        END IF;
        IF change.usable_until > moment AND change.usable > 0 THEN
            counter.credit := counter.credit + change.usable;
            expires_at := least(expires_at, change.usable_until);
        END IF;
        counters[array_position(dimensions, counter.dimension)] := counter;
    END LOOP;

    -- What lapses in a closed window is carried after all.
    FOR change IN SELECT dimension, min(window_start) AS window_start FROM unnest(closed) GROUP BY 1 LOOP
        counter := counters[array_position(dimensions, change.dimension)];
        SELECT quotum.carried_units(again) - quotum.carried_units(counter) INTO carried
        FROM quotum.carried_again(
            ROW(tenant, change.dimension, '', NULL, change.window_start), closed, counter
        ) AS again
        WHERE window_start = counter.window_start;
        counter.terms.allowance := (counter.terms).allowance + coalesce(carried, 0);
        counters[array_position(dimensions, change.dimension)] := counter;
    END LOOP;
END
$$;

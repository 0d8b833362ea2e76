-- Working out a tenant's rights costs more than counting. So each consumption leaves a clearance on
-- its counter: how far the counter may rise, and for how long, with nothing to decide or announce.
-- The shortcuts know no rules. They only check that clearance, and answer NULL to anything else.

CREATE OR REPLACE FUNCTION quotum.clearance(
    quota quotum.quota,
    credit bigint,
    warn_at_percent integer,
    revision bigint,
    moment timestamptz,
    rights_change_at timestamptz,
    is_guards boolean DEFAULT false
) RETURNS quotum.clearance
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        revision,
        moment,
        least(quota.window_end, rights_change_at, 'infinity'),
        CASE
            WHEN quota.allowance IS NULL THEN 9223372036854775807
            WHEN quota.level = 'ok' THEN least(
                quotum.warning_usage(quota.allowance, warn_at_percent), quota.allowance - credit
            ) - 1
            ELSE quota.allowance - credit - 1
        END,
        quota.allowance,
        quota.level,
        is_guards
    )::quotum.clearance
$$;

-- For a lone request, which would spend most of its time setting up a batch's queries.
CREATE OR REPLACE FUNCTION quotum.shortcut(request quotum.request_v1) RETURNS quotum.quota[]
LANGUAGE plpgsql AS $$
DECLARE
    item quotum.item := request.items[1];
    tenant_revision bigint;
    moment timestamptz;
    quota quotum.quota;
BEGIN
    IF (
        request.operation = 'consume' AND request.occurred_at IS NULL
        AND cardinality(request.items) = 1 AND item.quantity > 0 AND quotum.is_permitted(request)
    ) IS NOT TRUE THEN
        RETURN NULL;
    END IF;
    SELECT revision INTO tenant_revision
    FROM quotum.tenants WHERE id = request.tenant_id FOR NO KEY UPDATE;
    moment := quotum.business_time();

    UPDATE quotum.counters SET used = used + item.quantity
    WHERE tenant_id = request.tenant_id AND dimension = item.dimension
        AND window_start = (
            SELECT max(window_start) FROM quotum.counters
            WHERE tenant_id = request.tenant_id AND dimension = item.dimension
        )
        AND (clearance).revision = tenant_revision + (SELECT revision FROM quotum.catalog)
        AND NOT (clearance).is_guards
        AND (clearance).valid_from <= moment AND moment < (clearance).valid_until
        AND item.quantity <= (clearance).ceiling - used
        AND NOT EXISTS (
            SELECT FROM quotum.decisions
            WHERE tenant_id = request.tenant_id AND idempotency_key = request.idempotency_key
        )
    RETURNING dimension, used, true, (clearance).allowance, (clearance).level,
        nullif(window_start, '-infinity'), nullif(window_end, 'infinity'),
        (clearance).allowance - used, 0
    INTO quota;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    INSERT INTO quotum.decisions (
        tenant_id, idempotency_key, fingerprint, quotas, decided_at, outstanding
    ) VALUES (
        request.tenant_id, request.idempotency_key, request.fingerprint, ARRAY[quota], moment,
        ARRAY[item.quantity]
    );
    INSERT INTO quotum.ledger (
        tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
        operation, idempotency_key, reference, actor, correlation_id
    ) VALUES (
        request.tenant_id, item.dimension, coalesce(quota.window_start, '-infinity'),
        item.quantity, quota.used, moment, moment, request.operation, request.idempotency_key,
        request.reference, request.actor, request.correlation_id
    );
    RETURN ARRAY[quota];
END
$$;

CREATE OR REPLACE FUNCTION quotum.lines(joined text) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE joined WHEN '' THEN '{""}' ELSE string_to_array(joined COLLATE "C", E'\n') END
$$;

-- For many at once. It counts all of a counter's requests or none, so the outcome is that of going
-- in order. A key that repeats within the batch fails it.
CREATE OR REPLACE FUNCTION quotum.batch_shortcut(
    plain quotum.plain_v1, gated text[], revisions bigint[], moment timestamptz
) RETURNS quotum.counted_v1
LANGUAGE plpgsql AS $$
DECLARE
    catalog_revision bigint := (SELECT revision FROM quotum.catalog);
    keys text[] := quotum.lines(plain.idempotency_keys);
    quantities bigint[] := quotum.lines(plain.quantities)::bigint[];
    notes text[] := quotum.lines(plain.notes);
    actors text[] := quotum.lines(plain.actors);
    correlation_ids text[] := quotum.lines(plain.correlation_ids);
    counted quotum.counted_v1;
BEGIN
    WITH asked AS (
        SELECT tenant_id, dimension, max(so_far) AS total, array_agg(place) AS places,
            array_agg(so_far) AS sums
        FROM (
            SELECT *, sum(quantities[place]) OVER (
                PARTITION BY tenant_id, dimension ORDER BY place ROWS UNBOUNDED PRECEDING
            ) AS so_far
            FROM (
                SELECT unnest(quotum.lines(plain.tenant_ids)) COLLATE "C" AS tenant_id,
                    unnest(quotum.lines(plain.dimensions)) COLLATE "C" AS dimension,
                    generate_series(1, cardinality(keys)) AS place
            ) AS each
        ) AS summed
        GROUP BY 1, 2
        HAVING every((quantities[place] > 0) IS TRUE AND (
            SELECT true FROM quotum.decisions AS first
            WHERE (first.tenant_id, first.idempotency_key) = (summed.tenant_id, keys[place])
        ) IS NULL)
    ), cleared AS (
        UPDATE quotum.counters SET used = used + total
        FROM asked
        WHERE counters.ctid = (
                SELECT ctid FROM quotum.counters
                WHERE (tenant_id, dimension) = (asked.tenant_id, asked.dimension)
                ORDER BY window_start DESC LIMIT 1
            )
            AND (clearance).revision
                = catalog_revision + revisions[array_position(gated, asked.tenant_id)]
            AND NOT (clearance).is_guards
            AND (clearance).valid_from <= moment AND moment < (clearance).valid_until
            AND total <= (clearance).ceiling - used
            AND quotum.may_reach(asked.tenant_id)
        RETURNING asked.tenant_id, asked.dimension, places, sums, used - total::bigint AS used_before,
            window_start, window_end, (clearance).allowance, (clearance).level
    ), entries AS MATERIALIZED (
        SELECT tenant_id, dimension, window_start, allowance, level,
            nullif(window_start, '-infinity') AS opens, nullif(window_end, 'infinity') AS closes,
            unnest(places) AS place, used_before + unnest(sums)::bigint AS used
        FROM cleared
    ), remembered AS (
        INSERT INTO quotum.decisions (
            tenant_id, idempotency_key, fingerprint, quotas, decided_at, outstanding
        )
        SELECT tenant_id, keys[place], substr(plain.fingerprints, place * 16 - 15, 16), ARRAY[ROW(
            dimension, used, true, allowance, level, opens, closes, allowance - used, 0
        )::quotum.quota], moment, ARRAY[quantities[place]]
        FROM entries
    ), entered AS (
        INSERT INTO quotum.ledger (
            tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
            operation, idempotency_key, reference, actor, correlation_id
        )
        SELECT tenant_id, dimension, window_start, quantities[place], used, moment, moment,
            'consume', keys[place], notes[place], actors[place], correlation_ids[place]
        FROM entries
    )
    SELECT array_agg(place), array_agg(used), array_agg(allowance), array_agg(level::text),
        array_agg(opens), array_agg(closes)
    INTO counted FROM entries;
    RETURN counted;
END
$$;

-- Those that the shortcut left, in order.
CREATE OR REPLACE FUNCTION quotum.left_over(plain quotum.plain_v1, counted integer[])
RETURNS quotum.request_v1[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT ROW(
            'consume', tenant_id, key, substr(plain.fingerprints, place::integer * 16 - 15, 16),
            ARRAY[ROW(dimension, quantity)::quotum.item], NULL, note, actor, correlation_id, '',
            NULL, NULL
        )::quotum.request_v1
        FROM unnest(
            quotum.lines(plain.tenant_ids), quotum.lines(plain.idempotency_keys),
            quotum.lines(plain.dimensions), quotum.lines(plain.quantities)::bigint[],
            quotum.lines(plain.notes), quotum.lines(plain.actors), quotum.lines(plain.correlation_ids)
        ) WITH ORDINALITY AS each (tenant_id, key, dimension, quantity, note, actor, correlation_id, place)
        WHERE place <> ALL (coalesce(counted, '{}'))
    );
END
$$;

-- Step 3. Reads the counters, and works out afresh the terms that are stale. `revisions` has the
-- revision of each tenant's rights, by its id.
CREATE OR REPLACE FUNCTION quotum.refresh(keys quotum.counter_key[], revisions jsonb, moment timestamptz)
RETURNS quotum.counters[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    counters quotum.counters[] := ARRAY(
        SELECT (
            SELECT CASE WHEN revision = (revisions -> key.tenant_id)::bigint AND valid_until > moment
                THEN stored
            END
            FROM quotum.counters AS stored
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                AND window_start <= key.instant
            ORDER BY window_start DESC LIMIT 1
        )
        FROM unnest(keys) AS key
    );
    stale integer[] := array_positions(counters, NULL);
    loaded quotum.counters[];
BEGIN
    IF cardinality(stale) > 0 THEN
        loaded := quotum.load_counters(ARRAY(SELECT keys[slot] FROM unnest(stale) AS slot), moment);
        FOR place IN 1..cardinality(stale) LOOP
            counters[stale[place]] := loaded[place];
        END LOOP;
    END IF;
    RETURN counters;
END
$$;

-- Locks the stored counters, and returns the slots of those that another transaction holds.
CREATE OR REPLACE FUNCTION quotum.held_counters(keys quotum.counter_key[]) RETURNS integer[]
LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT key.ordinality FROM unnest(keys) WITH ORDINALITY AS key, LATERAL (
            SELECT ctid AS place FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                AND window_start <= key.instant
            ORDER BY window_start DESC LIMIT 1
        ) AS latest
        WHERE (SELECT true FROM quotum.counters WHERE ctid = place FOR NO KEY UPDATE SKIP LOCKED) IS NULL
    );
END
$$;

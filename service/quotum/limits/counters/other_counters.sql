-- What a posting means for counters that it does not reach.

CREATE OR REPLACE FUNCTION quotum.is_spent(counter quotum.counters, moment timestamptz) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT quotum.has_passed(
        counter, CASE WHEN counter.announced_at IS NULL THEN moment ELSE moment - interval '1 hour' END
    )
$$;

-- A new billing period cuts short the window that was open. And since the windows of a dimension
-- share its grants, the terms that the others have cached no longer hold. Short windows that have
-- passed are removed, once they are not needed to remember an event.
CREATE OR REPLACE FUNCTION quotum.update_other_windows(posted quotum.counter_key[], moment timestamptz)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM quotum.counters WHERE ctid = ANY (ARRAY(
        SELECT place FROM unnest(posted) AS key, LATERAL (
            SELECT ctid AS place FROM quotum.counters AS short
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                AND quotum.is_spent(short, moment)
            OFFSET 0
        ) AS found
    ));
    UPDATE quotum.counters AS other SET revision = NULL, window_end = CASE
        WHEN other.window_start < key.window_start THEN least(window_end, key.window_start)
        ELSE window_end
    END
    FROM unnest(posted) AS key, LATERAL (
        SELECT ctid AS place FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
            AND window_start <> key.window_start
            AND (
                revision IS NOT NULL AND valid_until > moment
                OR window_start < key.window_start AND window_end > key.window_start
            )
        OFFSET 0
    ) AS found
    WHERE other.ctid = place;
END
$$;

-- A change in a closed window changes what the later ones took over.
CREATE OR REPLACE FUNCTION quotum.carry_forward(closed quotum.counter_key) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE quotum.counters SET carried = new.carried, revision = NULL
    FROM quotum.carried_again(closed) AS new
    WHERE counters.carried <> new.carried AND counters.ctid = (
        SELECT ctid FROM quotum.counters
        WHERE (tenant_id, dimension, entity, window_start)
            = (new.tenant_id, new.dimension, new.entity, new.window_start)
    );
END
$$;

-- What is left under a spend cap is cached by each dimension that shares it.
CREATE OR REPLACE FUNCTION quotum.forget_spend_limits(spenders quotum.counter_key[], moment timestamptz)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE quotum.counters SET revision = NULL WHERE ctid = ANY (ARRAY(
        SELECT place FROM unnest(spenders) AS key, quotum.meters, LATERAL (
            SELECT ctid AS place FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, meters.dimension, '')
                AND revision IS NOT NULL AND valid_until > moment AND (terms).shared_price IS NOT NULL
            OFFSET 0
        ) AS found
        WHERE meters.dimension <> key.dimension
    ));
END
$$;

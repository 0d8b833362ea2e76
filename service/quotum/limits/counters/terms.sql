-- A tenant's counter for one dimension at one instant, and its plan's limit. No row means no such
-- dimension. For a tenant that is tailored, tailored() completes it.
CREATE OR REPLACE FUNCTION quotum.standing(
    tenant text,
    plan text,
    plan_version integer,
    subscription quotum.subscriptions,
    time_zone text,
    counted text,
    instant timestamptz
) RETURNS SETOF quotum.standing
LANGUAGE sql STABLE AS $$
    SELECT
        dimensions.kind,
        coalesce(allowed.in_plan, false),
        allowed.allowance,
        CASE
            -- The usual case, settled here to spare the call.
            WHEN latest.window_end > instant AND (
                dimensions.window_kind IN ('billing_period', 'billing_month') IS NOT TRUE
            ) THEN latest.counter
            ELSE quotum.counter_at(
                tenant, counted, dimensions.window_kind, time_zone, subscription, latest.counter,
                instant
            )
        END,
        dimensions.observe,
        0::bigint,
        dimensions.is_guarded
    FROM quotum.dimensions
    LEFT JOIN quotum.allowance(plan, plan_version, subscription.quantity, counted) AS allowed
        ON true
    LEFT JOIN (
        SELECT counters AS counter, window_end
        FROM quotum.counters
        WHERE tenant_id = tenant AND dimension = counted AND window_start <= instant
        ORDER BY window_start DESC
        LIMIT 1
    ) AS latest ON true
    WHERE dimensions.id = counted
$$;

-- The whole of it, for all but a batch of decisions. NULL if the tenant or dimension is unknown.
CREATE OR REPLACE FUNCTION quotum.standing_now(tenant text, counted text, moment timestamptz)
RETURNS quotum.standing
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan -- Planning it takes several times as long as running it.
SET enable_seqscan = off
AS $$
BEGIN
    RETURN (
        SELECT CASE WHEN is_tailored
            THEN quotum.tailored(standing, subscription, moment) ELSE standing
        END
        FROM (SELECT * FROM quotum.rights(tenant, moment) LIMIT 1) AS rights, LATERAL (
            SELECT standing FROM quotum.standing(
                tenant, plan, plan_version, subscription, time_zone, counted, moment
            ) AS standing
            LIMIT 1
        ) AS planned
    );
END
$$;

-- What is left of the window's own allowance. NULL if it is unlimited.
CREATE OR REPLACE FUNCTION quotum.allowance_left(standing quotum.standing) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN standing.allowance IS NOT NULL OR NOT standing.in_plan THEN greatest(
        quotum.capped_sum(coalesce(standing.allowance, 0), (standing.counter).granted)
            - (standing.counter).used,
        0
    ) END
$$;

-- That and the grants, as far as the counter can still rise.
CREATE OR REPLACE FUNCTION quotum.remaining(standing quotum.standing) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN standing.credit > 0 AND standing.allowance IS NOT NULL THEN least(
        quotum.capped_sum(quotum.allowance_left(standing), standing.credit),
        9223372036854775807 - (standing.counter).used
    ) ELSE quotum.allowance_left(standing) END
$$;

-- A window that grants have paid into keeps its limit when the last of them ends.
CREATE OR REPLACE FUNCTION quotum.is_covered(standing quotum.standing) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT standing.in_plan OR (standing.counter).granted > 0
$$;

-- Usage past a lowered allowance is not charged to grants, so more may remain than limit - used.
CREATE OR REPLACE FUNCTION quotum.quota(standing quotum.standing, warn_at_percent integer)
RETURNS quotum.quota
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    counter quotum.counters := standing.counter;
    ceiling bigint := quotum.capped_sum(standing.allowance, counter.granted);
    remaining bigint := quotum.remaining(standing);
BEGIN
    IF standing.credit > 0 THEN
        ceiling := quotum.capped_sum(ceiling, standing.credit);
    ELSIF NOT standing.in_plan THEN
        standing.in_plan := quotum.is_covered(standing);
        ceiling := CASE WHEN standing.in_plan THEN counter.granted END;
        remaining := CASE WHEN standing.in_plan THEN remaining END;
    END IF;
    RETURN ROW(
        counter.dimension,
        counter.used,
        standing.in_plan,
        ceiling,
        CASE
            WHEN NOT standing.in_plan OR remaining = 0 THEN 'exhausted'::quotum.usage_level
            WHEN counter.used >= quotum.warning_usage(ceiling, warn_at_percent) THEN 'warning'
            ELSE 'ok'
        END,
        nullif(counter.window_start, '-infinity'),
        nullif(counter.window_end, 'infinity'),
        remaining,
        counter.reserved
    );
END
$$;

CREATE OR REPLACE FUNCTION quotum.with_usage(standing quotum.standing, used bigint)
RETURNS quotum.standing
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    counter quotum.counters := standing.counter;
BEGIN
    counter.used := used;
    standing.counter := counter;
    RETURN standing;
END
$$;

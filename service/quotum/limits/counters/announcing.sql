-- The billing events that tell of usage. These only make them up: post() appends them.

CREATE OR REPLACE FUNCTION quotum.usage_event(
    type text, request quotum.request, quota quotum.quota, quantity numeric DEFAULT NULL,
    reason text DEFAULT ''
) RETURNS quotum.event
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ROW(
        request.tenant_id, type, request.actor, reason, request.correlation_id,
        jsonb_strip_nulls(jsonb_build_object(
            'dimension', quota.dimension,
            'quantity', quantity::text,
            'used', quota.used::text,
            'limit', quota.allowance::text,
            'window_start', quotum.rfc3339(quota.window_start),
            'window_end', quotum.rfc3339(quota.window_end)
        ))
    )::quotum.event;
END
$$;

-- Without what is only reserved, which announces nothing.
CREATE OR REPLACE FUNCTION quotum.firm_quota(counter quotum.counters) RETURNS quotum.quota
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    counter.used := counter.used - counter.reserved;
    RETURN quotum.quota(counter);
END
$$;

-- The events that a change from `before` calls for, and the counter with those noted as announced.
CREATE OR REPLACE FUNCTION quotum.announce(
    request quotum.request, before quotum.counters, INOUT counter quotum.counters,
    OUT events quotum.event[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    quota quotum.quota := quotum.firm_quota(counter);
    has_risen boolean := counter.used - counter.reserved > before.used - before.reserved;
    known quotum.usage_level := coalesce(counter.announced_level, 'ok');
    type text;
    event quotum.event;
BEGIN
    -- A flow's level is told once in a window for each limit, a stock's whenever it comes anew.
    IF known > 'ok'
        AND ((counter.terms).is_stock OR counter.announced_limit IS DISTINCT FROM quota.allowance)
    THEN
        known := least(known, (CASE WHEN has_risen THEN quotum.firm_quota(before) ELSE quota END).level);
    END IF;
    counter.announced_level := greatest(known, CASE WHEN has_risen THEN quota.level END);
    counter.announced_limit := quota.allowance;
    counter.headroom := quotum.headroom(counter);

    FOREACH type IN ARRAY array_remove(ARRAY[
        CASE WHEN before.announced_level IS NULL AND isfinite(counter.window_start)
            THEN 'quota.window_opened' END,
        CASE WHEN known < 'warning' AND counter.announced_level >= 'warning' THEN 'quota.warning' END,
        CASE WHEN known < 'exhausted' AND counter.announced_level = 'exhausted' THEN 'quota.exhausted' END
    ], NULL) LOOP
        event := quotum.usage_event(type, request, quota);
        IF (counter.terms).is_observed THEN
            event.data := event.data || '{"observed": true}';
        END IF;
        events := events || event;
    END LOOP;
END
$$;

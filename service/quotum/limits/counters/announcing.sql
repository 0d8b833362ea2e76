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
            'entity', quota.entity,
            'quantity', trim_scale(quantity)::text,
            'used', quota.used::text,
            'limit', quota.allowance::text,
            'window_start', quotum.rfc3339(quota.window_start),
            'window_end', quotum.rfc3339(quota.window_end)
        ))
    )::quotum.event;
END
$$;

-- A short window appends each type of event once an hour at most.
CREATE OR REPLACE FUNCTION quotum.throttle(
    INOUT counter quotum.counters, due quotum.event[], moment timestamptz, OUT events quotum.event[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    event quotum.event;
    type text;
BEGIN
    IF (counter.terms).lingers IS NULL THEN
        events := due;
        RETURN;
    END IF;
    FOREACH event IN ARRAY due LOOP
        type := concat(event.type, event.data ->> 'percent');
        CONTINUE WHEN quotum.has_passed(counter, moment)
            OR (counter.announced_at ->> type)::timestamptz > moment - interval '1 hour'
            OR EXISTS (
                SELECT FROM quotum.counters
                WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
                    AND (announced_at ->> type)::timestamptz > moment - interval '1 hour'
            );
        counter.announced_at := coalesce(counter.announced_at, '{}') || jsonb_build_object(type, moment);
        events := events || event;
    END LOOP;
END
$$;

-- The events that a change from `before` calls for, and the counter with those noted as announced.
CREATE OR REPLACE FUNCTION quotum.announce(
    request quotum.request, before quotum.counters, moment timestamptz, INOUT counter quotum.counters,
    OUT events quotum.event[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    quota quotum.quota := quotum.firm_quota(counter);
    change numeric := (counter.used - counter.reserved) - (before.used - before.reserved);
    known quotum.usage_level := coalesce(counter.announced_level, 'ok');
    type text;
    alerted record;
    told record;
    due quotum.event[] := '{}';
BEGIN
    -- A flow's level is told once in a window for each limit, a stock's whenever it comes anew.
    IF known > 'ok'
        AND ((counter.terms).is_stock OR counter.announced_limit IS DISTINCT FROM quota.allowance)
    THEN
        known := least(known, (CASE WHEN change < 0 THEN quota ELSE quotum.firm_quota(before) END).level);
    END IF;
    counter.announced_level := greatest(known, CASE WHEN change > 0 THEN quota.level END);
    counter.announced_limit := quota.allowance;
    counter.headroom := CASE WHEN (counter.terms).needs_entity THEN 0 ELSE quotum.headroom(counter) END;

    FOREACH type IN ARRAY array_remove(ARRAY[
        CASE WHEN before.announced_level IS NULL AND isfinite(counter.window_start)
            AND (counter.terms).lingers IS NULL AND (counter.terms).per IS NULL
            AND NOT quotum.is_idle_cap(counter)
            THEN 'quota.window_opened' END,
        CASE WHEN known < 'warning' AND counter.announced_level >= 'warning' THEN 'quota.warning' END,
        CASE WHEN known < 'exhausted' AND counter.announced_level = 'exhausted' THEN 'quota.exhausted' END
    ], NULL) LOOP
        due := due || quotum.usage_event(type, request, quota);
    END LOOP;
    IF (counter.terms).alert_at_percent IS NOT NULL OR (counter.terms).alert_below IS NOT NULL THEN
        alerted := quotum.alert(request, before, change > 0, counter);
        counter := alerted.counter;
        due := due || alerted.events;
    END IF;
    FOR place IN 1..CASE WHEN (counter.terms).is_observed THEN cardinality(due) ELSE 0 END LOOP
        due[place].data := due[place].data || '{"observed": true}';
    END LOOP;
    IF request.operation = 'record' AND quotum.denial(before, counter.used - before.used) IS NOT NULL THEN
        due := due || quotum.usage_event(
            'quota.recorded_past_limit', request, quotum.quota(counter), counter.used - before.used
        );
    END IF;

    IF cardinality(due) > 0 THEN
        told := quotum.throttle(counter, due, moment);
        counter := told.counter;
        events := told.events;
    END IF;
END
$$;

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

CREATE OR REPLACE FUNCTION quotum.exactly(exact text, rounded bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$ SELECT coalesce(exact::numeric, rounded) $$;

-- Without what is only reserved, which announces nothing.
CREATE OR REPLACE FUNCTION quotum.firm_quota(counter quotum.counters) RETURNS quotum.quota
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    counter.used := counter.used - counter.reserved;
    counter.other_used := counter.other_used - counter.other_reserved;
    RETURN quotum.quota(counter);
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

-- The alerts that the catalog asks for. Each comes again only after usage has been on its other
-- side. The counter's headroom stops short of the next.
CREATE OR REPLACE FUNCTION quotum.alert(
    request quotum.request, before quotum.counters, has_risen boolean, INOUT counter quotum.counters,
    OUT events quotum.event[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    was quotum.quota := quotum.firm_quota(before);
    quota quotum.quota := quotum.firm_quota(counter);
    told integer := coalesce(counter.announced_percent, 0);
    percent integer;
    threshold numeric;
    low bigint := (counter.terms).alert_below;
    event quotum.event;
BEGIN
    counter.announced_percent := NULL;
    FOREACH percent IN ARRAY coalesce((counter.terms).alert_at_percent, '{}') LOOP
        threshold := quota.allowance * 0.01 * percent;
        IF quotum.exactly(quota.exact_used, quota.used) >= threshold THEN
            IF percent <= told AND quotum.exactly(was.exact_used, was.used) >= threshold THEN
                counter.announced_percent := percent;
                CONTINUE;
            ELSIF has_risen THEN
                event := quotum.usage_event('quota.threshold_reached', request, quota);
                event.data := event.data || jsonb_build_object('percent', percent);
                events := events || event;
                counter.announced_percent := percent;
                CONTINUE;
            END IF;
        END IF;
        counter.headroom := least(counter.headroom, threshold - coalesce(counter.other_used, 0));
    END LOOP;

    -- Whole numbers serve here, since what remains is rounded down.
    counter.announced_low := counter.announced_low AND was.remaining < low AND quota.remaining < low;
    IF quota.remaining < low AND has_risen AND counter.announced_low IS NOT TRUE THEN
        event := quotum.usage_event('quota.low', request, quota);
        event.data := event.data || jsonb_build_object('remaining', quota.remaining::text, 'below', low::text);
        events := events || event;
        counter.announced_low := true;
    ELSIF counter.announced_low IS NOT TRUE THEN
        counter.headroom := least(counter.headroom, counter.used - counter.reserved + quota.remaining - low);
    END IF;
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
    has_risen boolean := counter.used - counter.reserved > before.used - before.reserved;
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
        known := least(known, (CASE WHEN has_risen THEN quotum.firm_quota(before) ELSE quota END).level);
    END IF;
    counter.announced_level := greatest(known, CASE WHEN has_risen THEN quota.level END);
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
        alerted := quotum.alert(request, before, has_risen, counter);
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

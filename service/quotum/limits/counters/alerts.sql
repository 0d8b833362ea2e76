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

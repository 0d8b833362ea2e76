-- Gateways count periods in UTC, and so does Quotum. An import keeps the calendar that it came with.
CREATE OR REPLACE FUNCTION quotum.billing_zone(held quotum.subscriptions) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(CASE WHEN held.gateway_status IS NULL THEN held.billing_time_zone END, 'UTC')
$$;

CREATE OR REPLACE FUNCTION quotum.months_after(anchor timestamptz, months integer, time_zone text)
RETURNS timestamptz
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE months
        WHEN 0 THEN anchor -- It may lie in an hour that the clocks repeat.
        ELSE (anchor AT TIME ZONE time_zone + months * interval '1 month') AT TIME ZONE time_zone
    END
$$;

-- The run of whole months from the anchor that holds the instant. Each bound is counted from the
-- anchor itself, so 31 January leads to 28 February and then to 31 March.
CREATE OR REPLACE FUNCTION quotum.anchored_months(
    anchor timestamptz, months integer, instant timestamptz, time_zone text
) RETURNS tstzrange
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    origin timestamp := anchor AT TIME ZONE time_zone;
    target timestamp := instant AT TIME ZONE time_zone;
    elapsed integer := months * floor((
        12 * (date_part('year', target) - date_part('year', origin))
        + date_part('month', target) - date_part('month', origin)
    ) / months);
BEGIN
    IF quotum.months_after(anchor, elapsed, time_zone) > instant THEN
        elapsed := elapsed - months;
    END IF;
    RETURN tstzrange(
        quotum.months_after(anchor, elapsed, time_zone),
        quotum.months_after(anchor, elapsed + months, time_zone)
    );
END
$$;

-- The same, for runs that begin at a known bound. They keep to the anchor if the bound is on it,
-- since only the anchor remembers a 31st.
CREATE OR REPLACE FUNCTION quotum.months_from(
    bound timestamptz, anchor timestamptz, months integer, instant timestamptz, time_zone text
) RETURNS tstzrange
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF anchor > bound
        OR anchor < bound AND lower(quotum.anchored_months(anchor, months, bound, time_zone)) <> bound
    THEN
        anchor := bound;
    END IF;
    RETURN quotum.anchored_months(anchor, months, instant, time_zone);
END
$$;

-- A week has none.
CREATE OR REPLACE FUNCTION quotum.months_in(billing_interval text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE billing_interval WHEN 'week' THEN 0 WHEN 'quarter' THEN 3 WHEN 'year' THEN 12 ELSE 1 END
$$;

CREATE OR REPLACE FUNCTION quotum.weeks_after(anchor timestamptz, weeks integer, time_zone text)
RETURNS timestamptz
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE weeks
        WHEN 0 THEN anchor
        ELSE (anchor AT TIME ZONE time_zone + weeks * interval '7 days') AT TIME ZONE time_zone
    END
$$;

-- The period of that interval which holds the instant, among those that follow from a known bound.
CREATE OR REPLACE FUNCTION quotum.period_from(
    bound timestamptz, anchor timestamptz, billing_interval text, instant timestamptz, time_zone text
) RETURNS tstzrange
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    weeks integer;
BEGIN
    IF billing_interval <> 'week' THEN
        RETURN quotum.months_from(bound, anchor, quotum.months_in(billing_interval), instant, time_zone);
    END IF;
    weeks := ((instant AT TIME ZONE time_zone)::date - (bound AT TIME ZONE time_zone)::date) / 7;
    IF quotum.weeks_after(bound, weeks, time_zone) > instant THEN
        weeks := weeks - 1;
    END IF;
    RETURN tstzrange(
        quotum.weeks_after(bound, weeks, time_zone), quotum.weeks_after(bound, weeks + 1, time_zone)
    );
END
$$;

-- Until a renewal is reported, periods follow from the anchor. NULL before the first period.
CREATE OR REPLACE FUNCTION quotum.billing_period(held quotum.subscriptions, instant timestamptz)
RETURNS tstzrange
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    anchor timestamptz := held.billing_anchor;
    time_zone text := quotum.billing_zone(held);
BEGIN
    IF instant >= held.next_plan_at AND held.next_interval <> held.billing_interval THEN
        -- Only fewer months fit the old anchor.
        IF quotum.months_in(held.next_interval) NOT BETWEEN 1 AND quotum.months_in(held.billing_interval) THEN
            anchor := held.next_plan_at;
        END IF;
        RETURN quotum.period_from(anchor, anchor, held.next_interval, instant, time_zone);
    ELSIF instant >= held.period_end THEN
        RETURN quotum.period_from(held.period_end, anchor, held.billing_interval, instant, time_zone);
    ELSIF instant >= held.period_start THEN
        RETURN tstzrange(held.period_start, held.period_end);
    ELSIF instant >= held.billing_anchor AND held.gateway = 'asaas'
        AND held.period_start IS NOT NULL
    THEN
        -- Its cycles need not be months, so its anchor is where the period before began.
        RETURN tstzrange(held.billing_anchor, held.period_start);
    ELSIF instant >= held.billing_anchor THEN
        RETURN quotum.period_from(anchor, anchor, held.billing_interval, instant, time_zone)
            * tstzrange(NULL, held.period_start);
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION quotum.first_period_start(held quotum.subscriptions) RETURNS timestamptz
LANGUAGE sql IMMUTABLE AS $$
    SELECT least(held.period_start, held.billing_anchor)
$$;

-- What "at period end" means. A payment made during the trial is for the period after it.
CREATE OR REPLACE FUNCTION quotum.paid_period_end(held quotum.subscriptions, instant timestamptz)
RETURNS timestamptz
LANGUAGE sql IMMUTABLE AS $$
    SELECT upper(quotum.billing_period(held, greatest(
        instant,
        quotum.first_period_start(held),
        CASE WHEN held.activated_at IS NOT NULL AND held.period_end = held.trial_ends_at THEN
            held.period_end
        END
    )))
$$;

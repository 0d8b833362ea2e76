-- Which counter an instant belongs to. Stored counters come first and the calendar second, so a
-- change of plan, status or time zone never hands out an allowance twice.

CREATE OR REPLACE FUNCTION quotum.new_counter(
    key quotum.counter_key, window_start timestamptz, window_end timestamptz, calendar_date date
) RETURNS quotum.counters
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    counter quotum.counters;
BEGIN
    counter.tenant_id := key.tenant_id;
    counter.dimension := key.dimension;
    counter.entity := key.entity;
    counter.window_start := window_start;
    counter.window_end := window_end;
    counter.calendar_date := calendar_date;
    counter.used := 0;
    counter.granted := 0;
    counter.reserved := 0;
    RETURN counter;
END
$$;

CREATE OR REPLACE FUNCTION quotum.is_billed(window_kind text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT window_kind IN ('billing_period', 'billing_month') $$;

-- A rolling window is stored as slices, each a sixtieth of its length, which go on counting for that
-- length after their end. Other short windows stop at once. NULL if the window is not short.
CREATE OR REPLACE FUNCTION quotum.lingering(counted quotum.dimensions) RETURNS interval
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN counted.window_kind = 'rolling' THEN make_interval(secs => counted.window_seconds)
        WHEN counted.window_kind IN ('minute', 'hour', 'session') THEN '0'
    END
$$;

-- Whether it is a short window that counts no more. Nothing is posted to those.
CREATE OR REPLACE FUNCTION quotum.has_passed(counter quotum.counters, moment timestamptz) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT counter.window_end + (counter.terms).lingers <= moment IS TRUE
$$;

-- The short window or the slice that would hold an instant, if it had no neighbours.
CREATE OR REPLACE FUNCTION quotum.short_window(counted quotum.dimensions, time_zone text, instant timestamptz)
RETURNS tstzrange
LANGUAGE plpgsql STABLE AS $$
DECLARE
    length interval := CASE counted.window_kind
        WHEN 'session' THEN make_interval(secs => counted.window_seconds)
        WHEN 'rolling' THEN counted.window_seconds * 1000000::bigint / 60 * interval '1 microsecond'
        ELSE ('1 ' || counted.window_kind)::interval
    END;
    start timestamptz := CASE counted.window_kind
        WHEN 'session' THEN instant
        WHEN 'rolling' THEN date_bin(length, instant, 'epoch')
        ELSE date_trunc(counted.window_kind, instant, time_zone)
    END;
BEGIN
    RETURN tstzrange(start, start + length);
END
$$;

-- Whether it was only made up for a request that was then not allowed.
CREATE OR REPLACE FUNCTION quotum.is_unopened_session(counter quotum.counters, moment timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN counter.window_end > moment
        AND (SELECT window_kind = 'session' FROM quotum.dimensions WHERE id = counter.dimension)
        AND NOT EXISTS (
            SELECT FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (counter.tenant_id, counter.dimension, counter.entity, counter.window_start)
        );
END
$$;

-- The billing period or month that holds an instant. NULL if the calendar has to serve instead.
CREATE OR REPLACE FUNCTION quotum.billing_window(
    window_kind text, subscription quotum.subscriptions, instant timestamptz
) RETURNS tstzrange
LANGUAGE plpgsql STABLE AS $$
DECLARE
    period tstzrange := CASE WHEN quotum.is_billed(window_kind) AND subscription.id IS NOT NULL THEN
        quotum.billing_period(subscription, instant)
    END;
    last_week timestamptz;
    month tstzrange;
BEGIN
    IF window_kind = 'billing_period' OR period IS NULL THEN
        RETURN period;
    END IF;
    -- A period may run a little over its months. Those days earn no allowance of their own.
    last_week := greatest(upper(period) - 7 * interval '24 hours', lower(period));
    month := period * quotum.months_from(
        lower(period), subscription.billing_anchor, 1, least(instant, last_week),
        quotum.billing_zone(subscription)
    );
    RETURN CASE WHEN upper(month) > last_week THEN tstzrange(lower(month), upper(period)) ELSE month END;
END
$$;

-- The day, week, month, quarter or year that holds the instant, fitted between its stored neighbours.
-- Each calendar date gets one window: if the zone has changed, the windows at the seam stretch.
CREATE OR REPLACE FUNCTION quotum.calendar_window(
    window_kind text,
    time_zone text,
    instant timestamptz,
    earlier quotum.counters,
    later quotum.counters,
    OUT window_start timestamptz,
    OUT window_end timestamptz,
    OUT calendar_date date
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    unit text := CASE WHEN quotum.is_billed(window_kind) THEN 'month' ELSE window_kind END;
    step interval := CASE unit WHEN 'quarter' THEN '3 months' ELSE '1 ' || unit END;
BEGIN
    calendar_date := date_trunc(unit, instant AT TIME ZONE time_zone);
    calendar_date := least(calendar_date, later.calendar_date - step);
    calendar_date := greatest(calendar_date, earlier.calendar_date + step);
    window_start := CASE
        WHEN calendar_date = earlier.calendar_date + step THEN earlier.window_end
        ELSE greatest(quotum.start_of_day(calendar_date, time_zone), earlier.window_end)
    END;
    window_end := CASE
        WHEN calendar_date + step >= later.calendar_date THEN later.window_start
        ELSE least(quotum.start_of_day((calendar_date + step)::date, time_zone), later.window_start)
    END;
END
$$;

-- The first billing period opens a window of its own. This is when, if that is still to come.
CREATE OR REPLACE FUNCTION quotum.awaited_period_start(
    window_kind text, subscription quotum.subscriptions, instant timestamptz
) RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN quotum.is_billed(window_kind) AND instant < quotum.first_period_start(subscription)
        THEN quotum.first_period_start(subscription)
    END
$$;

-- A counter that began within a billing period lasts as long as the period does.
CREATE OR REPLACE FUNCTION quotum.counter_in(key quotum.counter_key, period tstzrange, latest quotum.counters)
RETURNS quotum.counters
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF latest.window_start >= lower(period) IS NOT TRUE THEN
        RETURN quotum.new_counter(key, lower(period), upper(period), NULL);
    ELSIF latest.window_end <> upper(period) THEN
        latest.window_end := upper(period);
        latest.calendar_date := NULL;
    END IF;
    RETURN latest;
END
$$;

-- The window after which calendar months follow, at an instant with no billing period. Where units
-- roll over, the last period's stays open even if it was never used: a month that began within it
-- would carry its allowance, and get that again if the subscription came back.
CREATE OR REPLACE FUNCTION quotum.outliving_window(
    key quotum.counter_key, counted quotum.dimensions, time_zone text, latest quotum.counters
) RETURNS quotum.counters
LANGUAGE plpgsql STABLE AS $$
DECLARE
    instant timestamptz;
    given record;
    period tstzrange;
BEGIN
    SELECT greatest(created_at, latest.window_start) INTO instant FROM quotum.tenants
    WHERE id = key.tenant_id
        AND EXISTS (SELECT FROM quotum.plan_limits WHERE dimension = counted.id AND rolls_over);
    WHILE instant <= key.instant LOOP
        given := quotum.given_from(key.tenant_id, counted, instant);
        instant := given.until;
        period := coalesce(quotum.billing_window(
            counted.window_kind, given.subscription, least(instant - interval '1 microsecond', key.instant)
        ), period);
    END LOOP;
    IF period IS NOT NULL THEN
        latest := quotum.counter_in(key, period, latest);
    END IF;

    -- A month at most, so that a yearly window does not keep a former payer from the default plan's.
    IF latest.calendar_date IS NULL AND isfinite(latest.window_start)
        AND latest.window_end > quotum.months_after(latest.window_start, 1, 'UTC')
    THEN
        latest.window_end := least(latest.window_end, quotum.months_after(
            quotum.subscribed_until(key.tenant_id, time_zone, latest.window_start), 1, 'UTC'
        ));
    END IF;
    RETURN latest;
END
$$;

-- The counter for an instant: `latest`, the last one stored that starts at or before it, or else
-- a new one with nothing used.
CREATE OR REPLACE FUNCTION quotum.counter_at(
    key quotum.counter_key,
    counted quotum.dimensions,
    time_zone text,
    subscription quotum.subscriptions,
    latest quotum.counters
) RETURNS quotum.counters
LANGUAGE plpgsql STABLE AS $$
DECLARE
    instant timestamptz := key.instant;
    window_kind text := counted.window_kind;
    is_billed boolean := quotum.is_billed(window_kind);
    period tstzrange := CASE WHEN is_billed THEN quotum.billing_window(window_kind, subscription, instant) END;
    later quotum.counters := (
        SELECT counters FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
            AND window_start > instant
        ORDER BY window_start LIMIT 1
    );
    stored_start timestamptz := latest.window_start;
    -- A window that is made up must end by then.
    next_start timestamptz := least(
        later.window_start, quotum.awaited_period_start(window_kind, subscription, instant)
    );
    calendar record;
BEGIN
    -- Only a new billing period opens a window early.
    IF latest.window_start >= lower(period) OR upper(period) <= coalesce(later.window_start, 'infinity') THEN
        latest := quotum.counter_in(key, period, latest);
    ELSIF is_billed AND period IS NULL THEN
        latest := quotum.outliving_window(key, counted, time_zone, latest);
    END IF;
    IF latest.window_end > instant THEN
        latest.window_end := least(
            latest.window_end, CASE latest.window_start WHEN stored_start THEN later.window_start ELSE next_start END
        );
        RETURN latest;
    END IF;
    IF window_kind IS NULL OR window_kind = 'lifetime' THEN
        RETURN quotum.new_counter(key, '-infinity', 'infinity', NULL);
    ELSIF quotum.lingering(counted) IS NOT NULL THEN
        period := quotum.short_window(counted, time_zone, instant)
            * tstzrange(latest.window_end, later.window_start);
        RETURN quotum.new_counter(key, lower(period), upper(period), NULL);
    END IF;

    calendar := quotum.calendar_window(window_kind, time_zone, instant, latest, later);
    RETURN quotum.new_counter(
        key, calendar.window_start, least(calendar.window_end, next_start), calendar.calendar_date
    );
END
$$;

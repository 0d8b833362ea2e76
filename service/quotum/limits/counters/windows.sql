-- Which counter an instant belongs to. Stored counters come first and the calendar second, so a
-- change of plan, status or time zone never hands out an allowance twice.

CREATE OR REPLACE FUNCTION quotum.new_counter(
    key quotum.counter_key, window_start timestamptz, window_end timestamptz, calendar_date date
) RETURNS quotum.counters
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        key.tenant_id, key.dimension, window_start, window_end, calendar_date, 0, NULL, NULL, 0, 0,
        key.entity, NULL, NULL, NULL, NULL, NULL
    )::quotum.counters
$$;

-- The day, month or year that holds the instant, fitted between its stored neighbours. Each
-- calendar date gets one window: if the zone has changed, the windows at the seam stretch.
CREATE OR REPLACE FUNCTION quotum.calendar_window(
    unit text,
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
    step interval := ('1 ' || unit)::interval;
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

-- The counter for an instant: `latest`, the last one stored that starts at or before it, or else
-- a new one with nothing used.
CREATE OR REPLACE FUNCTION quotum.counter_at(
    key quotum.counter_key,
    window_kind text,
    time_zone text,
    subscription quotum.subscriptions,
    latest quotum.counters
) RETURNS quotum.counters
LANGUAGE plpgsql STABLE AS $$
DECLARE
    instant timestamptz := key.instant;
    is_billed boolean := window_kind IN ('billing_period', 'billing_month');
    period tstzrange;
    last_week timestamptz;
    month tstzrange;
    later quotum.counters := (
        SELECT counters FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
            AND window_start > instant
        ORDER BY window_start LIMIT 1
    );
    calendar record;
BEGIN
    IF is_billed AND subscription.id IS NOT NULL THEN
        period := quotum.billing_period(subscription, instant);
        IF window_kind = 'billing_month' AND period IS NOT NULL THEN
            -- A period may run a little over its months. Those days earn no allowance of their own.
            last_week := greatest(upper(period) - 7 * interval '24 hours', lower(period));
            month := period * quotum.months_from(
                lower(period), subscription.billing_anchor, 1, least(instant, last_week),
                quotum.billing_zone(subscription)
            );
            period := CASE
                WHEN upper(month) > last_week THEN tstzrange(lower(month), upper(period)) ELSE month
            END;
        END IF;
    END IF;

    -- A counter that began within this billing period lasts as long as the period does.
    IF latest.window_start >= lower(period) THEN
        IF latest.window_end <> upper(period) THEN
            latest.window_end := least(upper(period), later.window_start);
            latest.calendar_date := NULL;
        END IF;
        RETURN latest;
    END IF;

    -- Only a new billing period opens a window early.
    IF upper(period) <= coalesce(later.window_start, 'infinity') THEN
        RETURN quotum.new_counter(key, lower(period), upper(period), NULL);
    END IF;

    -- A window outlives its subscription by a month at most, so that a yearly one does not keep a
    -- former payer from the default plan's allowances.
    IF is_billed AND period IS NULL AND latest.calendar_date IS NULL
        AND isfinite(latest.window_start)
        AND latest.window_end > quotum.months_after(latest.window_start, 1, 'UTC')
    THEN
        latest.window_end := least(latest.window_end, quotum.months_after(
            quotum.subscribed_until(key.tenant_id, time_zone, latest.window_start), 1, 'UTC'
        ));
    END IF;

    IF latest.window_end > instant THEN
        RETURN latest;
    END IF;
    IF window_kind IS NULL OR window_kind = 'lifetime' THEN
        RETURN quotum.new_counter(key, '-infinity', 'infinity', NULL);
    END IF;

    calendar := quotum.calendar_window(
        CASE WHEN is_billed THEN 'month' ELSE window_kind END, time_zone, instant, latest, later
    );
    IF is_billed AND instant < quotum.first_period_start(subscription) THEN
        calendar.window_end := least(calendar.window_end, quotum.first_period_start(subscription));
    END IF;
    RETURN quotum.new_counter(key, calendar.window_start, calendar.window_end, calendar.calendar_date);
END
$$;

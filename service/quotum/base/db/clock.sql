-- Read it after the gate is held: now() would date from before the wait.
CREATE OR REPLACE FUNCTION quotum.business_time() RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    frozen timestamptz;
BEGIN
    SELECT frozen_at INTO frozen FROM quotum.deployment;
    RETURN coalesce(frozen, clock_timestamp());
END
$$;

-- NULL for an infinite instant.
CREATE OR REPLACE FUNCTION quotum.rfc3339(instant timestamptz) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT (to_jsonb(instant AT TIME ZONE 'UTC') #>> '{}') || 'Z' WHERE isfinite(instant)
$$;

-- Where clocks change at midnight, it comes twice or not at all. The day starts at the earliest.
CREATE OR REPLACE FUNCTION quotum.start_of_day(day date, time_zone text) RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT least(
        day::timestamp AT TIME ZONE time_zone,
        (day - interval '1 second') AT TIME ZONE time_zone + interval '1 second'
    )
$$;

-- Units leave oldest first, whether they are spent, expire or are dropped. So number all the units
-- that a tenant's windows have given, in order: what a window takes over is always one run of them.
-- A counter's `carried` has the number at which that run starts, and then the numbers at which the
-- last few windows' allowances ended. {300, 0, 1000} is 700 units, all from the window before.

CREATE OR REPLACE FUNCTION quotum.last_of(numbers numeric[]) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$ SELECT numbers[cardinality(numbers)] $$;

CREATE OR REPLACE FUNCTION quotum.carried_units(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT least(coalesce(quotum.last_of(counter.carried) - counter.carried[1], 0), counter.carried_kept)
$$;

-- What a window has taken of the units that could be carried. On a metered dimension those are the
-- included ones, of which a dead holder's block takes none.
CREATE OR REPLACE FUNCTION quotum.spent(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT counter.used - counter.granted
        - CASE WHEN (counter.terms).included IS NULL THEN 0 ELSE coalesce(counter.unreported, 0) END
$$;

-- How much later windows have spent of what this one and those before it gave.
CREATE OR REPLACE FUNCTION quotum.spent_later(counter quotum.counters, carriable numeric) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
    given numeric := coalesce(quotum.last_of(counter.carried), 0) + carriable;
BEGIN
    RETURN (
        SELECT coalesce(sum(least(given - carried[1], quotum.carried_units(later), quotum.spent(later))), 0)
        FROM quotum.counters AS later
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start > counter.window_start AND carried[1] < given AND quotum.spent(later) > 0
            AND counter.window_end > (SELECT created_at FROM quotum.tenants WHERE id = counter.tenant_id)
    );
END
$$;

-- What is carried after that many windows have ended on one plan. `promised` units of the first are
-- carried whatever it has used, since later windows have spent them.
CREATE OR REPLACE FUNCTION quotum.rolled(
    carried numeric[], planned quotum.plan_limits, carriable numeric, windows integer, promised numeric
) RETURNS numeric[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    given numeric := quotum.last_of(carried);
    ends numeric[] := carried[2:];
    -- A dozen ages are remembered in any case, for a move to a plan on which units expire.
    ages integer := greatest(planned.rollover_windows, 12);
BEGIN
    IF carriable < 'Infinity' IS NOT TRUE THEN
        RETURN ARRAY[given, given];
    END IF;
    FOR passed IN greatest(windows - ages, 1)..windows LOOP
        ends := ends || (given + passed * carriable);
    END LOOP;
    RETURN greatest(
        least(carried[1], given + carriable - promised),
        ends[cardinality(ends) - planned.rollover_windows],
        quotum.last_of(ends) - planned.rollover_max
    ) || ends[greatest(cardinality(ends) - ages, 1):];
END
$$;

-- When each window ended, from a stored one up to a later counter. A new subscription moves a window
-- in which nothing was used, so each is the one that the tenant had at its last instant.
CREATE OR REPLACE FUNCTION quotum.billed_ends(
    counter quotum.counters, earlier quotum.counters, counted quotum.dimensions, tenant quotum.tenants
) RETURNS timestamptz[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    instant timestamptz := counter.window_start;
    ends timestamptz[] := '{}';
    period tstzrange;
    outliving quotum.counters;
BEGIN
    WHILE instant > coalesce(earlier.window_start, tenant.created_at) LOOP
        ends := instant || ends;
        instant := instant - interval '1 microsecond';
        period := quotum.billing_window(
            counted.window_kind, (quotum.given_from(tenant.id, counted, instant)).subscription, instant
        );
        IF period IS NULL THEN
            outliving := quotum.outliving_window(
                (tenant.id, counted.id, counter.entity, instant, NULL), counted, tenant.time_zone, earlier
            );
        END IF;
        IF period IS NOT NULL OR instant < outliving.window_end THEN
            instant := coalesce(lower(period), outliving.window_start);
            counter.calendar_date := NULL; -- A month can have a window on each side of a period.
        ELSE
            instant := (
                quotum.calendar_window(counted.window_kind, tenant.time_zone, instant, outliving, counter)
            ).window_start;
        END IF;
    END LOOP;
    RETURN ends;
END
$$;

-- What a counter takes over from the stored one before it, through any idle windows between them.
CREATE OR REPLACE FUNCTION quotum.carried_into(
    counter quotum.counters, earlier quotum.counters, counted quotum.dimensions
) RETURNS numeric[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tenant quotum.tenants := (SELECT tenants FROM quotum.tenants WHERE id = counter.tenant_id);
    carried numeric[] := coalesce(earlier.carried, '{0, 0}');
    passing quotum.counters := earlier; -- The window in progress.
    instant timestamptz := coalesce(earlier.window_start, tenant.created_at);
    given record := quotum.given_from(tenant.id, counted, instant);
    ends timestamptz[];
    calendar record;
    windows integer;
BEGIN
    -- A window that ended before the tenant was made gave nothing, though late usage opened it.
    IF earlier.tenant_id IS NOT NULL AND least(earlier.window_end, counter.window_start) <= tenant.created_at THEN
        RETURN quotum.carried_into(counter, NULL, counted);
    END IF;
    carried[1] := quotum.last_of(carried) - quotum.carried_units(earlier)
        + greatest(quotum.spent(earlier), 0);
    IF quotum.is_billed(counted.window_kind) THEN
        ends := quotum.billed_ends(counter, earlier, counted, tenant);
    END IF;
    WHILE instant < counter.window_start LOOP
        IF instant >= given.until THEN
            given := quotum.given_from(tenant.id, counted, instant);
        END IF;
        windows := 1;
        IF ends IS NOT NULL THEN
            passing.window_end := ends[width_bucket(instant, ends) + 1];
        ELSIF passing.window_end > instant IS NOT TRUE THEN
            calendar := quotum.calendar_window(counted.window_kind, tenant.time_zone, instant, passing, counter);
            -- All the idle days on these terms at once, but the last, which a change of zone may stretch.
            IF counted.window_kind = 'day' THEN
                windows := greatest(least(
                    (least(given.until, counter.window_start) AT TIME ZONE tenant.time_zone)::date,
                    counter.calendar_date - 1
                ) - calendar.calendar_date, 1);
            END IF;
            passing.calendar_date := calendar.calendar_date + windows - 1;
            passing.window_end := CASE WHEN windows = 1 THEN calendar.window_end
                ELSE quotum.start_of_day(passing.calendar_date + 1, tenant.time_zone)
            END;
        END IF;

        IF given.carriable IS NULL THEN
            carried[1] := greatest(carried[1], quotum.last_of(carried));
        END IF;
        instant := least(passing.window_end, given.until, counter.window_start);
        CONTINUE WHEN instant NOT IN (passing.window_end, counter.window_start);
        carried := quotum.rolled(
            carried, given.planned, given.carriable, windows,
            CASE WHEN earlier.tenant_id IS NULL THEN 0 ELSE quotum.spent_later(earlier, given.carriable) END
        );
        earlier := NULL;
    END LOOP;
    RETURN carried;
END
$$;

-- Carried units end when the plan has no rollover, and do not come back with one that has.
CREATE OR REPLACE FUNCTION quotum.has_lost_rollover(
    counter quotum.counters, counted quotum.dimensions, moment timestamptz
) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    given record := quotum.given_from(counter.tenant_id, counted, counter.window_start);
BEGIN
    WHILE given.carriable IS NOT NULL AND given.until <= moment AND given.until < counter.window_end LOOP
        given := quotum.given_from(counter.tenant_id, counted, given.until);
    END LOOP;
    RETURN given.carriable IS NULL;
END
$$;

-- The windows after a closed one, with what each takes over now that it has changed. `changes` are
-- postings that are not stored yet, and `open` is a last counter that may not be either.
CREATE OR REPLACE FUNCTION quotum.carried_again(
    closed quotum.counter_key, changes quotum.posting[] DEFAULT NULL, open quotum.counters DEFAULT NULL
) RETURNS SETOF quotum.counters
LANGUAGE plpgsql STABLE AS $$
DECLARE
    counted quotum.dimensions := (SELECT dimensions FROM quotum.dimensions WHERE id = closed.dimension);
    earlier quotum.counters;
    counter quotum.counters;
BEGIN
    FOREACH counter IN ARRAY array_append(ARRAY(
        SELECT stored FROM quotum.counters AS stored
        WHERE (tenant_id, dimension, entity) = (closed.tenant_id, closed.dimension, closed.entity)
            AND window_start >= closed.window_start AND window_start < open.window_start IS NOT FALSE
        ORDER BY window_start
    ), open) LOOP
        IF earlier.tenant_id IS NOT NULL AND counter.carried IS NOT NULL THEN
            counter.carried := quotum.carried_into(counter, earlier, counted);
            RETURN NEXT counter;
        END IF;
        earlier := counter;
        earlier.used := earlier.used + (
            SELECT coalesce(sum(amount), 0) FROM unnest(changes)
            WHERE (dimension, window_start) = (counter.dimension, counter.window_start)
        );
    END LOOP;
END
$$;

-- A subscription that comes back within its period goes on in the last window that was used. What
-- the period's own window had used by then still counts.
CREATE OR REPLACE FUNCTION quotum.charged_earlier(
    counter quotum.counters, subscription quotum.subscriptions
) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((
        SELECT used - granted FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start = lower(quotum.billing_period(subscription, counter.window_start))
            AND window_start < counter.window_start AND used > granted
    ), 0);
END
$$;

-- A rolling window is judged together with its other slices. A short window that has passed limits
-- nothing, unless the plan gives none of what was used.
CREATE OR REPLACE FUNCTION quotum.with_short_window(counter quotum.counters, moment timestamptz)
RETURNS quotum.counters
LANGUAGE plpgsql STABLE AS $$
DECLARE
    lingers interval := (counter.terms).lingers;
BEGIN
    IF quotum.has_passed(counter, moment) THEN
        IF (counter.terms).allowance > 0 OR (counter.terms).role = 'cap' THEN
            counter.terms.allowance := 'Infinity';
        END IF;
        counter.terms.budget := NULL;
    ELSIF lingers > '0' THEN
        SELECT sum(used), sum(granted), sum(reserved), least(counter.valid_until, min(window_end) + lingers)
        INTO counter.other_used, counter.other_granted, counter.other_reserved, counter.valid_until
        FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start <> counter.window_start AND window_end > moment - lingers;
    END IF;
    RETURN counter;
END
$$;

-- A closed window has the greater of today's allowance and the one with which it ended. Units that
-- it took over come on top, less those that later windows have spent.
CREATE OR REPLACE FUNCTION quotum.with_history(
    counter quotum.counters, latest quotum.counters, counted quotum.dimensions, rolls_over boolean,
    moment timestamptz
) RETURNS quotum.counters
LANGUAGE plpgsql STABLE AS $$
DECLARE
    ended record;
    carried numeric := 0;
BEGIN
    IF rolls_over AND counter.window_start IS DISTINCT FROM latest.window_start THEN
        counter.carried := quotum.carried_into(counter, latest, counted);
    END IF;
    IF counter.carried_kept IS NULL AND counter.carried IS NOT NULL
        AND quotum.has_lost_rollover(counter, counted, moment)
    THEN
        counter.carried_kept := least(greatest(quotum.charged(counter), 0), quotum.carried_units(counter));
    END IF;
    carried := quotum.carried_units(counter);
    IF counter.window_end <= moment THEN
        ended := quotum.given_from(counter.tenant_id, counted, counter.window_end - interval '1 microsecond');
        counter.terms.allowance := greatest((counter.terms).allowance, ended.allowance);
        counter.terms.included := greatest((counter.terms).included, ended.included);
        IF rolls_over THEN
            carried := carried - quotum.spent_later(counter, coalesce(ended.carriable, 0));
        END IF;
    END IF;
    counter.terms.allowance := (counter.terms).allowance + carried;
    RETURN counter;
END
$$;

-- Finds or makes up each counter, and works out its terms. Nothing else turns rights into a limit:
-- add-ons add to the plan's, an override replaces the two, and carried units and grants come on top.
-- A counter is NULL if its tenant or dimension is unknown, or if it was named by a start that it lacks.
CREATE OR REPLACE FUNCTION quotum.load_counters(keys quotum.counter_key[], moment timestamptz)
RETURNS quotum.counters[]
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan -- Planning it takes several times as long as running it.
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    read record;
    counted quotum.dimensions;
    counter quotum.counters;
    role text;
    renewed numeric;
    needs_entity boolean;
    extra numeric;
    earlier numeric;
    loaded quotum.counters[] := '{}';
BEGIN
    FOR read IN
        SELECT key, rights.*, found.counted, given.*,
            EXISTS (SELECT FROM quotum.meters) AS has_meters,
            (SELECT true FROM quotum.plan_limits WHERE dimension = key.dimension AND rolls_over LIMIT 1)
                AS rolls_over,
            grants.remaining AS granted, grants.prepaid, overrides.has_spend_cap,
            (SELECT true FROM quotum.meters WHERE dimension = key.dimension AND until IS NULL) AS is_metered,
            least(rights.changes_at, grants.expires_at, overrides.expires_at) AS holds_until,
            coalesce(overrides.observes::boolean, (found.counted).observe) AS is_observed,
            overrides.budget::numeric, overrides.is_personal,
            (
                SELECT counters FROM quotum.counters
                WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                    AND window_start <= coalesce(key.window_start, key.instant)
                ORDER BY window_start DESC LIMIT 1
            ) AS latest
        FROM unnest(keys) AS key
        LEFT JOIN LATERAL (SELECT * FROM quotum.rights(key.tenant_id, moment) LIMIT 1) AS rights ON true
        LEFT JOIN LATERAL (
            SELECT dimensions AS counted FROM quotum.dimensions WHERE id = key.dimension LIMIT 1
        ) AS found ON true,
        LATERAL (
            SELECT sum(remaining) AS remaining, sum(remaining) FILTER (WHERE prepaid) AS prepaid,
                min(expires_at) AS expires_at
            FROM quotum.grants
            WHERE (tenant_id, dimension) = (key.tenant_id, key.dimension)
                AND is_open AND expires_at > moment
        ) AS grants,
        LATERAL (
            -- An entity's setting comes before the tenant's, and one dimension's before that of all.
            SELECT min(ends_at) AS expires_at,
                (array_agg(value ORDER BY entity DESC) FILTER (WHERE kind = 'limit'))[1] AS allowance,
                (array_agg(value ORDER BY entity DESC) FILTER (WHERE kind = 'budget'))[1] AS budget,
                (array_agg(value ORDER BY entity DESC, name DESC) FILTER (WHERE kind = 'observe'))[1]
                    AS observes,
                bool_or(kind = 'limit' AND entity <> '') AS is_personal,
                bool_or(kind = 'spend_cap') AS has_spend_cap
            FROM quotum.overrides_at(key.tenant_id, moment)
            WHERE entity IN (key.entity, '') AND kind IN ('limit', 'observe', 'budget', 'spend_cap')
                AND name IN (key.dimension, '')
        ) AS overrides,
        quotum.given(
            key.dimension, rights.plan, plan_version, subscription, quotum.overridden(overrides.allowance)
        ) AS given
    LOOP
        counted := read.counted;
        counter := read.latest;
        IF read.revision IS NULL OR counted.id IS NULL THEN
            counter := NULL;
        ELSIF (read.key).window_start IS NULL THEN
            counter := quotum.counter_at(read.key, counted, read.time_zone, read.subscription, counter);
            counter.valid_until := least(
                counter.window_end,
                quotum.awaited_period_start(counted.window_kind, read.subscription, (read.key).instant)
            );
        ELSIF counter.window_start <> (read.key).window_start THEN
            counter := NULL;
        ELSIF counter.revision IS DISTINCT FROM read.revision THEN
            counter.valid_until := '-infinity'; -- It may no longer be the open window.
        END IF;

        IF counter.tenant_id IS NOT NULL THEN
            role := quotum.role(counted);
            IF role = 'cap' AND counted.kind = 'stock' THEN
                counted.is_guarded := (SELECT is_guarded FROM quotum.dimensions WHERE id = counted.caps);
            END IF;
            extra := read.extra;
            IF counted.kind = 'stock' AND read.granted > 0 THEN
                extra := coalesce(extra, 0) + read.granted;
            END IF;
            renewed := quotum.allowance(read.planned, read.seats, extra, role IS NOT NULL);
            needs_entity := NULL;
            IF counted.per IS NOT NULL AND counter.entity = '' THEN
                needs_entity := renewed < 'Infinity' AND NOT (counted.optional OR read.is_observed);
                renewed := 'Infinity';
                read.budget := NULL;
            END IF;
            earlier := 0;
            IF counted.window_kind = 'billing_period' AND renewed > 0 THEN
                earlier := least(quotum.charged_earlier(counter, read.subscription), renewed);
                extra := CASE WHEN earlier > 0 THEN coalesce(extra, 0) - earlier ELSE extra END;
            END IF;
            counter.terms := ROW(
                renewed - earlier, read.budget, read.warn_at_percent, counted.kind = 'stock',
                read.is_observed, counted.is_guarded, read.has_meters AND NOT counted.is_guarded,
                counted.is_exact, role, counted.per, needs_entity, quotum.lingering(counted), read.plan,
                read.seats, extra, renewed, read.holds_until,
                CASE WHEN (read.planned).rolls_over THEN least(
                    (read.planned).rollover_max, (read.planned).rollover_windows * renewed, 'Infinity'
                ) END,
                nullif(counted.alert_at_percent, '{}'), counted.alert_below,
                CASE WHEN read.is_metered THEN
                    quotum.included(counted.id, read.plan, read.plan_version, (read.subscription).quantity)
                END,
                NULL, NULL
            );
            counter.prepaid_credit := CASE WHEN read.is_metered THEN read.prepaid END;
            counter.credit := CASE counted.kind WHEN 'flow' THEN coalesce(read.granted, 0) ELSE 0 END;
            counter.revision := read.revision;
            counter.valid_until := least(counter.valid_until, read.holds_until);
            counter.headroom := NULL;
            IF (counter.terms).lingers IS NOT NULL THEN
                counter := quotum.with_short_window(counter, moment);
            ELSIF read.rolls_over OR counter.window_end <= moment AND read.is_personal IS NOT TRUE THEN
                counter := quotum.with_history(counter, read.latest, counted, read.rolls_over, moment);
            END IF;
            IF read.is_metered THEN
                counter.terms.included := quotum.included_in(counter, (counter.terms).included);
            END IF;
            IF read.is_metered AND read.has_spend_cap THEN
                counter := quotum.with_spend_cap(counter, read.plan_version, (read.key).instant, moment);
            END IF;
        END IF;
        loaded := array_append(loaded, counter);
    END LOOP;
    RETURN loaded;
END
$$;

CREATE OR REPLACE FUNCTION quotum.open_counter(tenant text, counted text, moment timestamptz, entity text DEFAULT '')
RETURNS quotum.counters
LANGUAGE sql STABLE AS $$
    SELECT (quotum.load_counters(
        ARRAY[ROW(tenant, counted, entity, moment, NULL)::quotum.counter_key], moment
    ))[1]
$$;

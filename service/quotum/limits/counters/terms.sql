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

-- Finds or makes up each counter, and works out its terms. Nothing else turns rights into a limit:
-- add-ons add to the plan's, an override replaces the two, and grants come on top.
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
    counter quotum.counters;
    seats bigint;
    extra numeric;
    earlier numeric;
    loaded quotum.counters[] := '{}';
BEGIN
    FOR read IN
        SELECT key, rights.*, dimensions.kind, dimensions.window_kind, dimensions.is_guarded,
            EXISTS (SELECT FROM quotum.meters) AS has_meters,
            grants.remaining AS granted,
            least(rights.changes_at, grants.expires_at, overrides.expires_at) AS valid_until,
            overrides.allowance AS override,
            coalesce(overrides.observes_this, overrides.observes_all, dimensions.observe) AS is_observed,
            CASE WHEN (subscription).add_ons <> '{}' THEN
                (SELECT sum(added) FROM quotum.add_on_limits(subscription, dimensions.id))
            END AS added,
            (
                SELECT plan_limits FROM quotum.plan_limits
                WHERE (plan, version, dimension) = (rights.plan, plan_version, dimensions.id)
            ) AS planned,
            (
                SELECT counters FROM quotum.counters
                WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                    AND window_start <= coalesce(key.window_start, key.instant)
                ORDER BY window_start DESC LIMIT 1
            ) AS latest
        FROM unnest(keys) AS key
        LEFT JOIN LATERAL (SELECT * FROM quotum.rights(key.tenant_id, moment) LIMIT 1) AS rights ON true
        LEFT JOIN LATERAL (
            SELECT * FROM quotum.dimensions WHERE id = key.dimension LIMIT 1
        ) AS dimensions ON true,
        LATERAL (
            SELECT sum(remaining) AS remaining, min(expires_at) AS expires_at FROM quotum.grants
            WHERE (tenant_id, dimension) = (key.tenant_id, key.dimension)
                AND is_open AND expires_at > moment
        ) AS grants,
        LATERAL (
            SELECT min(expires_at) AS expires_at,
                min(coalesce((value #>> '{}')::numeric, 'Infinity')) FILTER (WHERE kind = 'limit')
                    AS allowance,
                bool_or(value = 'true') FILTER (WHERE kind = 'observe' AND name <> '') AS observes_this,
                bool_or(value = 'true') FILTER (WHERE name = '') AS observes_all
            FROM quotum.overrides
            WHERE tenant_id = key.tenant_id AND kind IN ('limit', 'observe')
                AND name IN (key.dimension, '') AND expires_at > moment
        ) AS overrides
    LOOP
        counter := read.latest;
        IF read.revision IS NULL OR read.kind IS NULL THEN
            counter := NULL;
        ELSIF (read.key).window_start IS NULL THEN
            counter := quotum.counter_at(
                read.key, read.window_kind, read.time_zone, read.subscription, counter
            );
            -- The first billing period opens a window of its own.
            counter.valid_until := least(counter.window_end, CASE
                WHEN read.window_kind IN ('billing_period', 'billing_month')
                    AND (read.key).instant < quotum.first_period_start(read.subscription)
                THEN quotum.first_period_start(read.subscription)
            END);
        ELSIF counter.window_start <> (read.key).window_start THEN
            counter := NULL;
        ELSIF counter.revision IS DISTINCT FROM read.revision THEN
            counter.valid_until := '-infinity'; -- It may no longer be the open window.
        END IF;

        IF counter.tenant_id IS NOT NULL THEN
            seats := CASE WHEN read.override IS NULL THEN coalesce((read.subscription).quantity, 1) END;
            extra := coalesce(read.override, read.added);
            IF read.kind = 'stock' AND read.granted > 0 THEN
                extra := coalesce(extra, 0) + read.granted;
            END IF;
            IF read.window_kind = 'billing_period' AND quotum.allowance(read.planned, seats, extra) > 0 THEN
                earlier := least(
                    quotum.charged_earlier(counter, read.subscription),
                    quotum.allowance(read.planned, seats, extra)
                );
                extra := CASE WHEN earlier > 0 THEN coalesce(extra, 0) - earlier ELSE extra END;
            END IF;
            counter.terms := ROW(
                quotum.allowance(read.planned, seats, extra), read.warn_at_percent,
                read.kind = 'stock', read.is_observed, read.is_guarded,
                read.has_meters AND NOT read.is_guarded, read.plan, seats, extra
            );
            counter.credit := CASE read.kind WHEN 'flow' THEN coalesce(read.granted, 0) ELSE 0 END;
            counter.revision := read.revision;
            counter.valid_until := least(counter.valid_until, read.valid_until);
            counter.headroom := NULL;
        END IF;
        loaded := array_append(loaded, counter);
    END LOOP;
    RETURN loaded;
END
$$;

CREATE OR REPLACE FUNCTION quotum.open_counter(tenant text, counted text, moment timestamptz)
RETURNS quotum.counters
LANGUAGE sql STABLE AS $$
    SELECT (quotum.load_counters(
        ARRAY[ROW(tenant, counted, '', moment, NULL)::quotum.counter_key], moment
    ))[1]
$$;

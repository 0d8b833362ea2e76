-- Ranks the entities of a cap by the share of their own limit that they have used.

-- In units of 1e-40, so that it is exact enough to page by. A limit of 0 is full before any use.
CREATE OR REPLACE FUNCTION quotum.share(used numeric, ceiling numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN ceiling > 0 THEN div(used * 1e40, ceiling) WHEN used > 0 THEN 1e70 ELSE 1e40 END
$$;

-- The counter of an entity that has used nothing, and has no terms of its own. No id has a line break.
CREATE OR REPLACE FUNCTION quotum.newcomer(tenant text, cap text, moment timestamptz) RETURNS quotum.counters
LANGUAGE sql STABLE AS $$ SELECT quotum.open_counter(tenant, cap, moment, E'\n') $$;

CREATE OR REPLACE FUNCTION quotum.full_at(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$ SELECT least((counter.terms).renewed, (counter.terms).budget) $$;

-- The stored windows that are open. There are several only after a change of period or time zone.
CREATE OR REPLACE FUNCTION quotum.open_windows(newcomer quotum.counters, counted quotum.dimensions, moment timestamptz)
RETURNS tstzrange[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    key quotum.counter_key := ROW(newcomer.tenant_id, newcomer.dimension, newcomer.entity, moment, NULL);
    rights record;
    stored quotum.counters;
    windows tstzrange[] := '{}';
BEGIN
    SELECT * INTO rights FROM quotum.rights(key.tenant_id, moment);
    stored.window_end := newcomer.window_start;
    stored.window_start := 'infinity';
    LOOP
        stored := (
            SELECT counters FROM quotum.counters
            WHERE tenant_id = key.tenant_id AND dimension = key.dimension AND entity_used IS NOT NULL
                AND (window_end, window_start) > (stored.window_end, stored.window_start)
            ORDER BY window_end, window_start LIMIT 1
        );
        EXIT WHEN stored.tenant_id IS NULL;
        IF stored.window_start <= moment
            AND (quotum.counter_at(key, counted, rights.time_zone, rights.subscription, stored)).entity = stored.entity
        THEN
            windows := windows || tstzrange(stored.window_start, stored.window_end);
        END IF;
    END LOOP;
    RETURN windows;
END
$$;

CREATE OR REPLACE FUNCTION quotum.is_latest(counter quotum.counters, moment timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN quotum.next_window_start(counter) <= moment IS NOT TRUE;
END
$$;

-- The `most` that follow the last of a page. Entities that share a window and a limit are read off an
-- index in order. Those with terms of their own, and those of rolling and session windows, are sorted.
CREATE OR REPLACE FUNCTION quotum.fullest_entities(
    tenant text, cap text, last_share numeric, last_used numeric, last_entity text, most integer, moment timestamptz
) RETURNS TABLE (share numeric, used numeric, quota quotum.quota)
LANGUAGE plpgsql STABLE
SECURITY DEFINER -- Under a row policy, a comparison of numerics cannot bound an index scan.
SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
#variable_conflict use_column
DECLARE
    counted quotum.dimensions := (SELECT dimensions FROM quotum.dimensions WHERE id = cap);
    newcomer quotum.counters := quotum.newcomer(tenant, cap, moment);
    usual numeric := quotum.full_at(newcomer);
    -- Set if each entity has windows of its own. Those that end after it count.
    since timestamptz := CASE WHEN counted.window_seconds IS NOT NULL THEN moment - (newcomer.terms).lingers END;
    windows tstzrange[] := CASE WHEN since IS NULL THEN quotum.open_windows(newcomer, counted, moment) END;
    -- Where the last page ended, among the entities that have the usual limit.
    is_usual boolean := quotum.share(last_used, usual) = last_share;
    below_used numeric := CASE WHEN is_usual THEN last_used ELSE (last_share + 1) * greatest(usual, 1e-9) * 1e-40 END;
    below_entity text := CASE WHEN is_usual THEN last_entity ELSE '' END;
BEGIN
    IF quotum.may_reach(tenant) IS NOT TRUE THEN
        RAISE insufficient_privilege;
    END IF;
    RETURN QUERY
    WITH own AS MATERIALIZED (
        SELECT entity, jsonb_object_agg(kind, value) AS terms FROM quotum.overrides_at(tenant, moment)
        WHERE entity > '' AND name = cap AND kind IN ('limit', 'budget') GROUP BY entity
    ), alike AS MATERIALIZED (
        SELECT array_agg(entity) AS entities,
            quotum.full_at(quotum.open_counter(tenant, cap, moment, min(entity))) AS ceiling
        FROM own GROUP BY terms
    ), candidates (entity, used, ceiling) AS MATERIALIZED (
        SELECT named, (
            SELECT coalesce(sum(used), 0) FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (tenant, cap, named) AND (
                window_end > since
                OR tstzrange(window_start, window_end) = ANY (windows) AND quotum.is_latest(counters, moment)
            )
        ), ceiling
        FROM alike, unnest(entities) AS named
        UNION ALL
        SELECT entity, sum(entity_used), usual FROM quotum.counters
        -- The first condition spares the scan, which might go by the primary key.
        WHERE since IS NOT NULL AND (tenant_id, dimension) = (tenant, cap) AND window_end > since AND entity_used > 0
            AND entity NOT IN (SELECT entity FROM own)
        GROUP BY entity
        UNION ALL
        SELECT entity, entity_used, usual FROM unnest(windows) AS open, LATERAL (
            SELECT entity, entity_used FROM quotum.counters
            WHERE (tenant_id, dimension, window_end, window_start) = (tenant, cap, upper(open), lower(open))
                AND entity_used > 0 AND (entity_used, entity) < (below_used, below_entity)
                AND (quotum.share(entity_used, usual), entity_used, entity) < (last_share, last_used, last_entity)
                AND entity NOT IN (SELECT entity FROM own) AND quotum.is_latest(counters, moment)
            ORDER BY entity_used DESC, entity DESC LIMIT most
        ) AS fullest
    ), page AS (
        SELECT array_agg(share) AS shares, array_agg(used) AS uses,
            array_agg(ROW(tenant, cap, entity, moment, NULL)::quotum.counter_key) AS keys
        FROM (
            SELECT * FROM candidates, quotum.share(used, ceiling) AS share
            WHERE (share, used, entity COLLATE "C") < (last_share, last_used, last_entity)
            ORDER BY share DESC, used DESC, entity COLLATE "C" DESC LIMIT most
        ) AS ranked
    )
    SELECT shares[place], uses[place], quotum.quota(loaded[place])
    FROM page, quotum.load_counters(keys, moment) AS loaded, generate_subscripts(keys, 1) AS place
    ORDER BY place;
END
$$;

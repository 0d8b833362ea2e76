-- Compares a guarded dimension's counters with the rows, and makes them agree.

-- A query for the tenant and the amount of each row that counts. The row comes once with an empty
-- kind and entity, and again for each entity column.
CREATE OR REPLACE FUNCTION quotum.guarded_rows(guard quotum.guards, source text, sign text DEFAULT '')
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT format(
        'SELECT %1$I, %2$s%3$s, %6$s FROM %4$s AS guarded WHERE %1$I IS NOT NULL AND (%5$s)',
        guard.tenant_column,
        sign,
        -- A negative amount must not make room.
        coalesce('greatest(' || quote_ident(guard.amount_column) || ', 0)', '1'),
        source,
        guard.condition,
        coalesce(
            'unnest(ARRAY['''', ' || string_agg(quote_literal(key), ', ') || ']), unnest(ARRAY['''', '
                || string_agg(quote_ident(value) || '::text COLLATE "C"', ', ') || '])',
            $plain$text '', text ''$plain$
        )
    )
    FROM jsonb_each_text(guard.entity_columns)
$$;

-- A query that sums such rows for each tenant, as a usage_change has them. Its tenant is compared
-- byte by byte, since a column's own collation may hold two ids equal.
CREATE OR REPLACE FUNCTION quotum.sums_with_entities(guarded_rows text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT format($sql$
        SELECT tenant, coalesce(sum(change) FILTER (WHERE kind = ''), 0) AS change,
            jsonb_agg(jsonb_build_object('kind', kind, 'entity', entity, 'change', change))
                FILTER (WHERE kind <> '') AS entities
        FROM (
            SELECT tenant::text COLLATE "C" AS tenant, kind, entity, sum(amount) AS change
            FROM (%s) AS each (tenant, amount, kind, entity) WHERE kind = '' OR entity <> ''
            GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
        ) AS shares
        GROUP BY tenant$sql$, guarded_rows)
$$;

-- What each counter has in the dimension's tables. An erased tenant's rows can never count again.
CREATE OR REPLACE FUNCTION quotum.guarded_totals(counted text) RETURNS quotum.counter_change[]
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp
SET row_security = off
SET jit = off
AS $$
DECLARE
    totals quotum.counter_change[];
BEGIN
    EXECUTE format(
        'SELECT ARRAY('
        '    SELECT total FROM (%s) AS sums,'
        '        quotum.counter_changes(ROW(tenant, $1, quotum.capped(sums.change), entities)) AS total'
        '    WHERE NOT EXISTS (SELECT FROM quotum.tombstones WHERE (realm, id) = (''tenant'', tenant))'
        ')',
        quotum.sums_with_entities(concat($none$SELECT text '', 0, text '', text '' WHERE false$none$, (
            SELECT string_agg(format(
                ' UNION ALL SELECT tenant::text COLLATE "C", amount, kind, entity'
                ' FROM (%s) AS each (tenant, amount, kind, entity)',
                quotum.guarded_rows(guards, relation::text)
            ), '')
            FROM quotum.guards JOIN pg_class ON pg_class.oid = relation WHERE dimension = counted
        )))
    ) INTO totals USING counted;
    RETURN totals;
END
$$;

CREATE OR REPLACE FUNCTION quotum.guard_differences(counted text, totals quotum.counter_change[])
RETURNS TABLE (tenant_id text, dimension text, entity text, used bigint, in_rows bigint)
LANGUAGE sql STABLE AS $$
    SELECT tenant_id, dimension, entity, sum(used), sum(in_rows) FROM (
        SELECT tenant_id, dimension, entity, 0 AS used, change AS in_rows FROM unnest(totals)
        UNION ALL SELECT tenant_id, dimension, entity, used, 0 FROM quotum.counters
        UNION ALL SELECT tenant_id, dimension, entity, used, 0 FROM quotum.unclaimed_usage
    ) AS each
    WHERE dimension = ANY (ARRAY(SELECT quotum.with_its_caps(counted)))
    GROUP BY 1, 2, 3 HAVING sum(used) <> sum(in_rows) ORDER BY 1, 2, 3
$$;

CREATE OR REPLACE FUNCTION quotum.recounted(INOUT counter quotum.counters, change bigint)
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    counter.used := counter.used + change;
    counter.revision := NULL;
END
$$;

-- Counts what exists, whatever the limit. Each stock that changes, or whose caps do, is audited.
CREATE OR REPLACE FUNCTION quotum.count_existing(changes quotum.counter_change[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    moment timestamptz := quotum.business_time();
    read record;
    request quotum.request;
    counter quotum.counters;
    counters quotum.counters[] := '{}';
    entry quotum.entry;
    entries quotum.entry[];
    events quotum.event[];
BEGIN
    PERFORM set_config('quotum.is_guarding', 'on', true);
    PERFORM quotum.lock_guarded_counters(ARRAY(
        SELECT DISTINCT ROW(tenant_id, quotum.stock_of(dimension), 0, NULL)::quotum.usage_change
        FROM unnest(changes)
    ));
    INSERT INTO quotum.counters (tenant_id, dimension, entity, window_start, window_end, used)
    SELECT tenant_id, dimension, entity, '-infinity', 'infinity', 0 FROM unnest(changes)
    WHERE (SELECT true FROM quotum.tenants WHERE id = tenant_id)
    ON CONFLICT DO NOTHING;

    FOR read IN
        SELECT stored AS counter, change
        FROM unnest(changes) JOIN quotum.counters AS stored USING (tenant_id, dimension, entity)
        JOIN quotum.dimensions ON id = dimension WHERE caps IS NOT NULL
    LOOP
        counters := array_append(counters, quotum.recounted(read.counter, read.change));
    END LOOP;
    -- A stock is written even if only its caps change, which tells an older snapshot to retry.
    FOR read IN
        SELECT stored AS counter, change, postings FROM (
            SELECT tenant_id, coalesce(caps, id) AS dimension,
                coalesce(min(change) FILTER (WHERE caps IS NULL), 0) AS change,
                array_agg(ROW(id, entity, '-infinity', change, 1, 1, NULL)::quotum.posting)
                    FILTER (WHERE caps IS NOT NULL) AS postings
            FROM unnest(changes) JOIN quotum.dimensions ON id = dimension GROUP BY 1, 2
        ) AS stocks JOIN quotum.counters AS stored USING (tenant_id, dimension)
    LOOP
        counter := quotum.recounted(read.counter, read.change);
        counters := array_append(counters, counter);
        request := quotum.request(
            'recount', counter.tenant_id, counter.dimension, read.change, 'guard:' || session_user,
            'xact_' || pg_current_xact_id()
        );
        entry := quotum.entry(request, counter, read.change, moment);
        entry.postings := read.postings;
        entries := array_append(entries, entry);
        events := array_append(events, ROW(
            counter.tenant_id, 'quota.usage_set', request.actor, 'counted from guarded rows',
            request.correlation_id, jsonb_build_object(
                'dimension', counter.dimension, 'quantity', read.change::text, 'used', counter.used::text
            )
        )::quotum.event);
    END LOOP;
    PERFORM quotum.post(counters, entries, NULL, events, moment);
    PERFORM set_config('quotum.is_guarding', 'off', true);
END
$$;

-- Writers of the dimension's tables wait until this commits, so none is missed. Returns how many
-- counters differed.
CREATE OR REPLACE FUNCTION quotum.recount_guarded(counted text) RETURNS integer
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '30s'
AS $$
DECLARE
    relation regclass;
    totals quotum.counter_change[];
    changes quotum.counter_change[];
BEGIN
    PERFORM quotum.begin_guard_change();
    FOR relation IN
        SELECT oid FROM quotum.guards JOIN pg_class ON oid = guards.relation
        WHERE dimension = counted ORDER BY id
    LOOP
        EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', relation);
    END LOOP;
    totals := quotum.guarded_totals(counted);

    -- Every gate, taken only now that the slow part is over: no decision or new tenant is under way.
    PERFORM set_config('lock_timeout', '2s', true);
    PERFORM quotum.take_every_gate();
    PERFORM quotum.lapse(tenant_id, quotum.business_time())
    FROM quotum.reservation_counts WHERE open > 0;
    IF EXISTS (SELECT FROM quotum.counters WHERE dimension = counted AND reserved > 0) THEN
        PERFORM quotum.refuse_guard('%s has open reservations. Settle them, or let them lapse.', counted);
    END IF;
    UPDATE quotum.dimensions SET is_guarded = true WHERE id = counted AND NOT is_guarded;

    SELECT array_agg(ROW(tenant_id, dimension, in_rows - used, entity)::quotum.counter_change) INTO changes
    FROM quotum.guard_differences(counted, totals);
    PERFORM quotum.count_existing(changes);
    DELETE FROM quotum.unclaimed_usage WHERE dimension IN (SELECT quotum.with_its_caps(counted));
    INSERT INTO quotum.unclaimed_usage
    SELECT * FROM unnest(totals) WHERE NOT EXISTS (SELECT FROM quotum.tenants WHERE id = tenant_id);
    RETURN coalesce(cardinality(changes), 0);
END
$$;

CREATE OR REPLACE FUNCTION quotum.claim_guarded_rows() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    claimed quotum.counter_change[];
BEGIN
    IF TG_RELID = 'quotum.tenants'::regclass AND EXISTS (SELECT FROM quotum.unclaimed_usage) THEN
        -- Stocks before their caps, as a guard takes them.
        PERFORM FROM quotum.unclaimed_usage
        WHERE tenant_id = ANY (ARRAY(SELECT id FROM made)) AND dimension = quotum.stock_of(dimension)
        ORDER BY tenant_id, dimension FOR UPDATE;
        WITH taken AS (
            DELETE FROM quotum.unclaimed_usage WHERE tenant_id = ANY (ARRAY(SELECT id FROM made))
            RETURNING *
        )
        SELECT array_agg(ROW(tenant_id, dimension, used, entity)::quotum.counter_change) INTO claimed
        FROM taken WHERE used > 0;
        PERFORM quotum.count_existing(claimed);
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER claim_guarded_rows
    AFTER INSERT ON quotum.tenants REFERENCING NEW TABLE AS made
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.claim_guarded_rows();

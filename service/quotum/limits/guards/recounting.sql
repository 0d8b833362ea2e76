-- Compares a guarded dimension's counters with the rows, and makes them agree.

-- A query for the tenant and the amount of each row that counts.
CREATE OR REPLACE FUNCTION quotum.guarded_rows(guard quotum.guards, source text, sign text DEFAULT '')
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT format(
        'SELECT %1$I, %2$s%3$s FROM %4$s AS guarded WHERE %1$I IS NOT NULL AND (%5$s)',
        guard.tenant_column,
        sign,
        -- A negative amount must not make room.
        coalesce('greatest(' || quote_ident(guard.amount_column) || ', 0)', '1'),
        source,
        guard.condition
    )
$$;

-- What each id has in the dimension's tables. An erased tenant's rows can never count again.
CREATE OR REPLACE FUNCTION quotum.guarded_totals(counted text) RETURNS quotum.usage_change[]
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp
SET row_security = off
AS $$
DECLARE
    totals quotum.usage_change[];
BEGIN
    EXECUTE format(
        'SELECT ARRAY('
        '    SELECT ROW(tenant, $1, quotum.capped(sum(amount)))::quotum.usage_change'
        '    FROM (SELECT NULL::text, 0 WHERE false %s) AS each (tenant, amount) GROUP BY tenant'
        '    HAVING NOT EXISTS (SELECT FROM quotum.tombstones WHERE (realm, id) = (''tenant'', tenant))'
        ')',
        (
            SELECT string_agg(format(
                ' UNION ALL SELECT tenant::text COLLATE "C", amount FROM (%s) AS each (tenant, amount)',
                quotum.guarded_rows(guards, relation::text)
            ), '')
            FROM quotum.guards JOIN pg_class ON pg_class.oid = relation WHERE dimension = counted
        )
    ) INTO totals USING counted;
    RETURN totals;
END
$$;

CREATE OR REPLACE FUNCTION quotum.guard_differences(counted text, totals quotum.usage_change[])
RETURNS TABLE (tenant_id text, used bigint, in_rows bigint)
LANGUAGE sql STABLE AS $$
    SELECT tenant_id, sum(used), sum(in_rows) FROM (
        SELECT tenant_id, 0 AS used, change AS in_rows FROM unnest(totals)
        UNION ALL SELECT tenant_id, used, 0 FROM quotum.counters WHERE dimension = counted
        UNION ALL SELECT tenant_id, used, 0 FROM quotum.unclaimed_usage WHERE dimension = counted
    ) AS each
    GROUP BY tenant_id HAVING sum(used) <> sum(in_rows) ORDER BY tenant_id
$$;

-- Counts what exists, whatever the limit. Each change is audited.
CREATE OR REPLACE FUNCTION quotum.count_existing(changes quotum.usage_change[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    moment timestamptz := quotum.business_time();
    read record;
    request quotum.request;
    counter quotum.counters;
    counters quotum.counters[] := '{}';
    entries quotum.entry[];
    events quotum.event[];
BEGIN
    PERFORM set_config('quotum.is_guarding', 'on', true);
    PERFORM quotum.lock_guarded_counters(changes);
    FOR read IN
        SELECT stored AS counter, change
        FROM unnest(changes) AS each JOIN quotum.counters AS stored
            ON (stored.tenant_id, stored.dimension, entity) = (each.tenant_id, each.dimension, '')
    LOOP
        counter := read.counter;
        counter.used := counter.used + read.change;
        counter.revision := NULL;
        request := quotum.request(
            'recount', counter.tenant_id, counter.dimension, read.change, 'guard:' || session_user,
            'xact_' || pg_current_xact_id()
        );
        counters := array_append(counters, counter);
        entries := array_append(entries, quotum.entry(request, counter, read.change, moment));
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
-- tenants differed.
CREATE OR REPLACE FUNCTION quotum.recount_guarded(counted text) RETURNS integer
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '30s'
AS $$
DECLARE
    relation regclass;
    totals quotum.usage_change[];
    changes quotum.usage_change[];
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

    SELECT array_agg(ROW(tenant_id, counted, in_rows - used)::quotum.usage_change) INTO changes
    FROM quotum.guard_differences(counted, totals);
    PERFORM quotum.count_existing(changes);
    DELETE FROM quotum.unclaimed_usage WHERE dimension = counted;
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
    claimed quotum.usage_change[];
BEGIN
    IF TG_RELID = 'quotum.tenants'::regclass AND EXISTS (SELECT FROM quotum.unclaimed_usage) THEN
        WITH taken AS (
            DELETE FROM quotum.unclaimed_usage WHERE tenant_id = ANY (ARRAY(SELECT id FROM made))
            RETURNING *
        )
        SELECT array_agg(ROW(tenant_id, dimension, used)::quotum.usage_change) INTO claimed
        FROM taken WHERE used > 0;
        PERFORM quotum.count_existing(claimed);
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER claim_guarded_rows
    AFTER INSERT ON quotum.tenants REFERENCING NEW TABLE AS made
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.claim_guarded_rows();

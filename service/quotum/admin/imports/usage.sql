-- Adds usage that another system counted to the open windows, whatever the limit. It does so once
-- in the life of a tenant's dimension: its billing event is both the audit and the memory of that.
CREATE OR REPLACE FUNCTION quotum.import_usage(
    tenant_ids text[], dimensions text[], quantities bigint[], correlation text
) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
-- Or, once statistics arrive in mid-import, each tenant's rights would be planned anew.
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    moment timestamptz;
    opened quotum.counters[];
BEGIN
    -- Row policies do not hold in here.
    IF EXISTS (SELECT FROM unnest(tenant_ids) AS id WHERE quotum.may_reach(id) IS NOT TRUE) THEN
        RAISE EXCEPTION 'the credential is bound to another tenant'
            USING ERRCODE = 'insufficient_privilege';
    END IF;
    -- At a stricter level, the reads that follow a gate would date from before the wait.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'importing usage needs READ COMMITTED' USING ERRCODE = 'QT003';
    END IF;
    PERFORM FROM quotum.tenants WHERE id = ANY (tenant_ids) ORDER BY id FOR NO KEY UPDATE;
    moment := quotum.business_time();
    PERFORM quotum.lapse_holds(id, moment) FROM unnest(ARRAY(
        SELECT id FROM quotum.tenants WHERE id = ANY (tenant_ids) AND holds_lapse_at <= moment
    )) AS id;
    IF EXISTS (
        SELECT FROM quotum.dimensions AS known WHERE is_guarded AND id = ANY (import_usage.dimensions)
    ) THEN
        RAISE EXCEPTION 'a guard counts that dimension from its rows' USING ERRCODE = 'QT013';
    END IF;

    WITH found AS MATERIALIZED (
        SELECT wanted.quantity,
            quotum.standing_now(wanted.tenant_id, wanted.dimension, moment) AS standing
        FROM unnest(tenant_ids, dimensions, quantities) AS wanted (tenant_id, dimension, quantity)
        WHERE wanted.quantity > 0 AND NOT EXISTS (
            SELECT FROM quotum.billing_events
            WHERE tenant_id = wanted.tenant_id AND type = 'quota.usage_imported'
                AND data ->> 'dimension' = wanted.dimension
        )
    ), added AS MATERIALIZED (
        SELECT counter.*, fitting.quantity, after.allowance, after.used AS used_after, firm.level
        FROM found,
            LATERAL (SELECT ((standing).counter).*) AS counter,
            LATERAL (
                SELECT least(found.quantity, 9223372036854775807 - counter.used) AS quantity
            ) AS fitting,
            quotum.quota(
                quotum.with_usage(standing, counter.used + fitting.quantity),
                (SELECT warn_at_percent FROM quotum.catalog)
            ) AS after,
            quotum.quota(
                quotum.with_usage(standing, after.used - counter.reserved),
                (SELECT warn_at_percent FROM quotum.catalog)
            ) AS firm
    ), counted AS (
        -- The level reached counts as announced, so that the next decision does not tell of it.
        INSERT INTO quotum.counters (
            tenant_id, dimension, window_start, window_end, calendar_date, used, announced_level,
            announced_limit
        )
        SELECT tenant_id, dimension, window_start, window_end, calendar_date, used_after, level,
            allowance
        FROM added
        ON CONFLICT (tenant_id, dimension, window_start) DO UPDATE SET
            used = excluded.used,
            window_end = excluded.window_end,
            calendar_date = excluded.calendar_date,
            announced_level = excluded.announced_level,
            announced_limit = excluded.announced_limit,
            clearance = NULL
        RETURNING counters AS counter
    ), entered AS (
        INSERT INTO quotum.ledger (
            tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
            operation, idempotency_key, reference, actor, correlation_id
        )
        SELECT tenant_id, dimension, window_start, quantity, used_after, moment, moment,
            'import', '', '', 'import', correlation
        FROM added
    ), logged AS (
        INSERT INTO quotum.billing_events (
            tenant_id, type, actor, reason, correlation_id, occurred_at, data
        )
        SELECT tenant_id, 'quota.usage_imported', 'import', 'imported', correlation, moment,
            jsonb_strip_nulls(jsonb_build_object(
                'dimension', dimension,
                'quantity', quantity::text,
                'used', used_after::text,
                'limit', allowance::text,
                'window_start', quotum.rfc3339(window_start),
                'window_end', quotum.rfc3339(window_end)
            ))
        FROM added
    )
    SELECT coalesce(array_agg(counter), '{}') INTO opened
    FROM counted WHERE isfinite((counter).window_start);
    PERFORM quotum.close_earlier_windows(opened);
END
$$;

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
    refused quotum.answer;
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
    PERFORM quotum.lapse(tenant_id, moment) FROM quotum.reservation_counts
    WHERE tenant_id = ANY (tenant_ids) AND open > 0;
    IF EXISTS (
        SELECT FROM quotum.dimensions AS known WHERE is_guarded AND id = ANY (import_usage.dimensions)
    ) THEN
        RAISE EXCEPTION 'a guard counts that dimension from its rows' USING ERRCODE = 'QT013';
    END IF;

    SELECT * INTO refused FROM unnest(quotum.count_requests(ARRAY(
        SELECT quotum.request('import', wanted.tenant_id, wanted.dimension, quantity, 'import', correlation)
        FROM unnest(tenant_ids, dimensions, quantities) AS wanted (tenant_id, dimension, quantity)
        WHERE quantity > 0 AND NOT EXISTS (
            SELECT FROM quotum.billing_events
            WHERE tenant_id = wanted.tenant_id AND type = 'quota.usage_imported'
                AND data ->> 'dimension' = wanted.dimension
        )
    ), NULL, NULL, (SELECT relations FROM quotum.catalog), moment)) AS answer
    WHERE outcome <> 'allowed' LIMIT 1;
    IF refused.outcome = 'is_cap' THEN
        RAISE invalid_parameter_value
            USING MESSAGE = format('%s is a cap. Import the use of what it caps', refused.dimension);
    ELSIF FOUND THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('cannot count that much %s', refused.dimension);
    END IF;
END
$$;

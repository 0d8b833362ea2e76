-- Moves the open window's counter by a change that no limit decides on. It spends no grant, and
-- gives nothing back to one. The caller holds the gate.
CREATE OR REPLACE FUNCTION quotum.adjust(
    standing quotum.standing,
    change bigint,
    operation text,
    reference text,
    actor text,
    correlation_id text,
    moment timestamptz
) RETURNS quotum.quota
LANGUAGE plpgsql AS $$
DECLARE
    warn_at_percent integer := (SELECT warn_at_percent FROM quotum.catalog);
    is_new boolean := (standing.counter).announced_level IS NULL;
    counter quotum.counters;
BEGIN
    standing := quotum.with_usage(standing, (standing.counter).used + change);
    counter := quotum.announce(standing, change, warn_at_percent, actor, correlation_id, moment);
    counter.clearance := NULL;
    PERFORM quotum.write_counters(ARRAY[counter]);
    INSERT INTO quotum.ledger (
        tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
        operation, idempotency_key, reference, actor, correlation_id
    ) VALUES (
        counter.tenant_id, counter.dimension, counter.window_start, change, counter.used, moment,
        moment, operation, '', reference, actor, correlation_id
    );
    IF is_new THEN
        PERFORM quotum.close_earlier_windows(ARRAY[counter]);
    END IF;
    RETURN quotum.quota(standing, warn_at_percent);
END
$$;

CREATE OR REPLACE FUNCTION quotum.set_usage(
    tenant text,
    counted text,
    used bigint,
    expected_used bigint,
    reason text,
    actor text,
    correlation_id text
) RETURNS quotum.answer_v1
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    moment timestamptz;
    standing quotum.standing;
    quota quotum.quota;
    outcome text;
    change bigint;
BEGIN
    IF NOT quotum.may_reach('') THEN
        RETURN quotum.answer('forbidden');
    END IF;
    UPDATE quotum.tenants SET revision = revision WHERE id = tenant;
    PERFORM quotum.catch_up_holds(tenant);
    moment := quotum.business_time();
    standing := quotum.standing_now(tenant, counted, moment);
    quota := quotum.quota(standing, (SELECT warn_at_percent FROM quotum.catalog));
    outcome := CASE
        WHEN standing.kind IS NULL THEN 'unknown_dimension'
        WHEN standing.is_guarded THEN 'guarded'
        WHEN quota.used <> expected_used THEN 'usage_changed'
        WHEN used < quota.reserved THEN 'below_reserved'
    END;
    IF outcome IS NULL AND used <> quota.used THEN
        change := used - quota.used;
        quota := quotum.adjust(standing, change, 'set', reason, actor, correlation_id, moment);
        PERFORM quotum.audit_usage(
            'quota.usage_set', tenant, quota, change, reason, actor, correlation_id, moment
        );
    END IF;
    RETURN quotum.answer(coalesce(outcome, 'allowed'), counted, ARRAY[quota]);
END
$$;

-- Counts what a statement did to guarded tables, or refuses it. This runs in the application's
-- transaction, which may be long, so it holds only the counters and never a tenant's gate.

-- An older snapshot would show a limit that has since been lowered. Locking a row that has changed
-- tells the transaction to retry, and rolling back lets go of the locks at once.
CREATE OR REPLACE FUNCTION quotum.require_fresh_rights(tenant_ids text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM quotum.tenants WHERE id = ANY (tenant_ids) ORDER BY id FOR SHARE;
    PERFORM FROM quotum.catalog, quotum.deployment FOR SHARE;
    RAISE SQLSTATE 'QT000';
EXCEPTION WHEN SQLSTATE 'QT000' THEN
END
$$;

-- In one order for all, so that statements cannot deadlock here. It makes those that are missing.
CREATE OR REPLACE FUNCTION quotum.lock_guarded_counters(changes quotum.usage_change[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO quotum.counters (tenant_id, dimension, window_start, window_end, used)
    SELECT tenant_id, dimension, '-infinity', 'infinity', 0 FROM unnest(changes)
    WHERE (SELECT true FROM quotum.tenants WHERE id = tenant_id)
    ORDER BY tenant_id, dimension
    ON CONFLICT (tenant_id, dimension, window_start) DO UPDATE SET used = 0 WHERE false;
END
$$;

CREATE OR REPLACE FUNCTION quotum.count_guarded(changes quotum.usage_change[]) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    actor text := 'guard:' || session_user;
    correlation text := 'xact_' || pg_current_xact_id();
    barrier text := set_config('quotum.is_guarding', 'on', true);
    moment timestamptz;
    wanted quotum.usage_change;
BEGIN
    IF cardinality(changes) > 1 THEN
        PERFORM quotum.lock_guarded_counters(changes);
        PERFORM FROM quotum.unclaimed_usage JOIN unnest(changes) USING (tenant_id, dimension)
        WHERE change < 0 ORDER BY tenant_id, dimension FOR UPDATE OF unclaimed_usage;
    END IF;
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM quotum.require_fresh_rights(ARRAY(SELECT tenant_id FROM unnest(changes) WHERE change > 0));
    END IF;
    moment := quotum.business_time();

    FOREACH wanted IN ARRAY changes LOOP
        -- Within its clearance, there is nothing to decide or announce.
        WITH cleared AS (
            UPDATE quotum.counters SET used = used + wanted.change
            WHERE (tenant_id, dimension, window_start) = (wanted.tenant_id, wanted.dimension, '-infinity')
                AND (clearance).is_guards
                AND (clearance).revision = (SELECT revision FROM quotum.catalog)
                    + (SELECT revision FROM quotum.tenants WHERE id = wanted.tenant_id)
                AND (clearance).valid_from <= moment AND moment < (clearance).valid_until
                AND wanted.change <= (clearance).ceiling - used
                AND (wanted.change > 0 OR announced_level = 'ok' AND used >= -wanted.change)
            RETURNING used
        )
        INSERT INTO quotum.ledger (
            tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
            operation, idempotency_key, reference, actor, correlation_id
        )
        SELECT wanted.tenant_id, wanted.dimension, '-infinity', wanted.change, used, moment, moment,
            'guard', '', '', actor, correlation
        FROM cleared;
        IF NOT FOUND THEN
            PERFORM quotum.decide_guarded(wanted, actor, correlation);
        END IF;
    END LOOP;
    barrier := set_config('quotum.is_guarding', 'off', true);
END
$$;

CREATE OR REPLACE FUNCTION quotum.decide_guarded(
    wanted quotum.usage_change, actor text, correlation text
) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    moment timestamptz;
    rights record;
    standing quotum.standing;
    quota quotum.quota;
    denial text;
BEGIN
    IF wanted.change < 0 THEN
        UPDATE quotum.unclaimed_usage SET used = used + wanted.change
        WHERE (tenant_id, dimension) = (wanted.tenant_id, wanted.dimension);
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;
    PERFORM quotum.lock_guarded_counters(ARRAY[wanted]);
    moment := quotum.business_time();
    SELECT *, quotum.standing_now(wanted.tenant_id, wanted.dimension, moment) AS standing
    INTO rights FROM quotum.rights(wanted.tenant_id, moment);
    standing := rights.standing;

    -- A counter is missing if its tenant is, or was a moment ago.
    IF NOT FOUND OR NOT EXISTS (
        SELECT FROM quotum.counters WHERE (tenant_id, dimension) = (wanted.tenant_id, wanted.dimension)
    ) THEN
        IF wanted.change < 0 THEN
            RETURN;
        END IF;
        RAISE EXCEPTION 'there is no tenant %', quote_literal(wanted.tenant_id) USING
            ERRCODE = 'QT011',
            DETAIL = jsonb_build_object('tenant_id', wanted.tenant_id, 'dimension', wanted.dimension),
            HINT = 'Create it in Quotum first, with CreateTenant.';
    END IF;

    denial := CASE WHEN wanted.change > 0 THEN quotum.denial(wanted.change, rights.plan, standing) END;
    IF denial IS NOT NULL AND NOT standing.is_observed THEN
        PERFORM quotum.refuse_rows(wanted, denial, standing, moment);
    END IF;
    quota := quotum.adjust(
        standing, greatest(wanted.change, -(standing.counter).used), 'guard', '', actor, correlation,
        moment
    );
    -- After a fall, the level that is left may not have been announced.
    IF standing.in_plan AND (wanted.change > 0 OR quota.level = 'ok') THEN
        UPDATE quotum.counters SET clearance = quotum.clearance(
            quota, 0, rights.warn_at_percent, rights.revision, moment, rights.changes_at, true
        )
        WHERE (tenant_id, dimension) = (wanted.tenant_id, wanted.dimension);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION quotum.refuse_rows(
    wanted quotum.usage_change, denial text, standing quotum.standing, moment timestamptz
) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    rights record;
    must_pay boolean;
BEGIN
    SELECT * INTO rights FROM quotum.rights(wanted.tenant_id, moment);
    must_pay := quotum.payment_required(wanted.tenant_id, rights.plan, moment);
    RAISE EXCEPTION 'quota exceeded: % would be %, and %',
        wanted.dimension, (standing.counter).used::numeric + wanted.change,
        coalesce('the limit is ' || standing.allowance, 'is not in the plan')
    USING ERRCODE = 'QT010', DETAIL = jsonb_build_object(
        'tenant_id', wanted.tenant_id,
        'dimension', wanted.dimension,
        'reason', denial,
        'used', (standing.counter).used,
        'requested', wanted.change,
        'limit', standing.allowance,
        'payment_required', must_pay,
        'upgrade_plan', CASE WHEN NOT must_pay THEN quotum.upgrade_plan(
            rights.plan, rights.subscription, rights.is_tailored,
            ARRAY[ROW(wanted.dimension, wanted.change)::quotum.item], ARRAY[standing], moment
        ) END
    );
END
$$;

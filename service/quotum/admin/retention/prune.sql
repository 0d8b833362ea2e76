-- Retention reads tables by runs of pages: an index on age would slow every decision.

-- What old entries posted to a counter becomes one entry, so that the ledger still adds up to the
-- counters. Its id is negative, which lists it first.
CREATE OR REPLACE FUNCTION quotum.fold_ledger(first tid, beyond tid, cutoff timestamptz)
RETURNS bigint
LANGUAGE sql AS $$
    DELETE FROM quotum.ledger
    WHERE ctid >= first AND ctid < beyond AND operation = 'carried_forward' AND quantity = 0
        AND coalesce(prepaid, 0) = 0;

    WITH folded AS (
        DELETE FROM quotum.ledger
        WHERE ctid >= first AND ctid < beyond AND recorded_at < cutoff
            AND operation <> 'carried_forward' AND id <= (SELECT summed_through FROM quotum.ledger_positions)
            AND NOT (
                (ARRAY(SELECT dimension FROM unnest(postings)) COLLATE "C" || dimension)
                    && ARRAY(SELECT dimension FROM quotum.meters)
                AND quotum.is_unsettled(tenant_id, id)
            )
        RETURNING tenant_id, id, operation, recorded_at
    ), noted AS (
        UPDATE quotum.ledger_positions SET dropped_through = greatest(dropped_through, id),
            dropped_before = greatest(dropped_before, recorded_at + interval '1 microsecond')
        FROM (
            SELECT max(id), max(recorded_at) FROM folded WHERE quotum.is_usage(operation)
        ) AS last (id, recorded_at)
        WHERE id IS NOT NULL
    ), balances AS (
        -- The view still shows what this statement deletes.
        SELECT tenant_id, dimension, entity, window_start, trim_scale(sum(amount)) AS amount,
            sum(prepaid) AS prepaid, max(occurred_at) AS occurred_at, max(recorded_at) AS recorded_at
        FROM folded, LATERAL (
            SELECT dimension, entity, window_start, amount, prepaid, occurred_at
            FROM quotum.postings WHERE (tenant_id, id) = (folded.tenant_id, folded.id) OFFSET 0
        ) AS posting
        GROUP BY tenant_id, dimension, entity, window_start
    ), carried AS (
        INSERT INTO quotum.ledger (
            tenant_id, id, dimension, entity, window_start, quantity, used_after, prepaid, occurred_at,
            recorded_at, operation, idempotency_key, reference, actor, correlation_id
        ) OVERRIDING SYSTEM VALUE
        SELECT tenant_id, -nextval('quotum.ledger_id_seq'), dimension, entity, window_start, amount,
            amount, prepaid, occurred_at, recorded_at, 'carried_forward', '', '', 'sweep:retention', ''
        FROM balances JOIN quotum.dimensions AS counted ON counted.id = dimension
        WHERE quotum.lingering(counted) IS NULL AND (caps IS NULL OR window_start = '-infinity' OR (
            SELECT true FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (balances.tenant_id, balances.dimension, balances.entity, balances.window_start)
        ))
        ON CONFLICT (tenant_id, dimension, entity, window_start) WHERE operation = 'carried_forward'
        DO UPDATE SET
            quantity = ledger.quantity + excluded.quantity,
            used_after = ledger.quantity + excluded.quantity,
            prepaid = coalesce(ledger.prepaid + excluded.prepaid, ledger.prepaid, excluded.prepaid),
            occurred_at = greatest(ledger.occurred_at, excluded.occurred_at),
            recorded_at = greatest(ledger.recorded_at, excluded.recorded_at)
    )
    SELECT count(*) FROM folded
$$;

-- Late usage reaches no further back than this.
CREATE OR REPLACE FUNCTION quotum.late_usage_horizon(moment timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE AS $$ SELECT moment - 35 * interval '24 hours' $$;

CREATE OR REPLACE FUNCTION quotum.late_usage_horizon() RETURNS timestamptz
LANGUAGE sql STABLE AS $$ SELECT quotum.late_usage_horizon(quotum.business_time()) $$;

-- The start of the stored window that follows this one. Rollover starts from the last that is stored.
-- And a period may have grown since its end was stored, so only this shows that it is over.
CREATE OR REPLACE FUNCTION quotum.next_window_start(counter quotum.counters) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT min(window_start) FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start > counter.window_start
    );
END
$$;

-- An entity may never come back, so its last window is over once late usage would open another.
CREATE OR REPLACE FUNCTION quotum.over_since(counter quotum.counters) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    next_start timestamptz := quotum.next_window_start(counter);
    horizon timestamptz := quotum.late_usage_horizon();
    key quotum.counter_key := ROW(counter.tenant_id, counter.dimension, counter.entity, horizon, NULL);
BEGIN
    IF next_start IS NULL AND counter.entity <> '' AND counter.window_end < horizon THEN
        IF (quotum.load_counters(ARRAY[key], quotum.business_time()))[1].window_start > counter.window_start THEN
            RETURN counter.window_end;
        END IF;
    END IF;
    RETURN next_start;
END
$$;

-- A closed window goes together with its balance. That of a cap which limited nothing only repeats
-- what the ledger says, so it goes as soon as late usage cannot reach it.
CREATE OR REPLACE FUNCTION quotum.drop_closed_windows(first tid, beyond tid, cutoff timestamptz)
RETURNS bigint
LANGUAGE sql AS $$
    WITH dropped AS (
        DELETE FROM quotum.counters AS closed
        WHERE ctid >= first AND ctid < beyond AND reserved = 0 AND CASE
            WHEN (terms).role = 'cap' AND (terms).allowance = 'Infinity' AND carried IS NULL THEN
                (SELECT quotum.late_usage_horizon()) > CASE
                    WHEN (SELECT quotum.is_billed(window_kind) FROM quotum.dimensions WHERE id = dimension)
                    THEN quotum.over_since(closed) ELSE window_end
                END
            WHEN window_end < cutoff THEN
                quotum.over_since(closed) < cutoff AND used = coalesce((
                    SELECT quantity FROM quotum.ledger
                    WHERE operation = 'carried_forward' AND (tenant_id, dimension, entity, window_start)
                        = (closed.tenant_id, closed.dimension, closed.entity, closed.window_start)
                ), 0)
        END
        RETURNING tenant_id, dimension, entity, window_start
    ), balances AS (
        DELETE FROM quotum.ledger
        WHERE operation = 'carried_forward'
            AND (tenant_id, dimension, entity, window_start) IN (TABLE dropped)
    )
    SELECT count(*) FROM dropped
$$;

-- Decisions remove the short windows that they pass. These are the last ones of tenants gone idle.
-- An entity that holds none of a stock goes too. Its balance stays until its entries are folded into it.
CREATE OR REPLACE FUNCTION quotum.drop_short_windows(first tid, beyond tid) RETURNS bigint
LANGUAGE sql AS $$
    WITH dropped AS (
        DELETE FROM quotum.counters WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM quotum.counters AS short
            WHERE ctid >= first AND ctid < beyond AND (
                quotum.is_spent(short, (SELECT quotum.business_time()))
                OR entity <> '' AND used = 0 AND window_start = '-infinity'
            )
            FOR UPDATE SKIP LOCKED
        ))
        RETURNING true
    )
    SELECT count(*) FROM dropped
$$;

-- A mirror is worked out from its events, so one may go only once nothing can depend on it.
CREATE OR REPLACE FUNCTION quotum.is_spent(event quotum.gateway_events, cutoff timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- A pack can be refunded at any time, and one that was dismissed must never be granted.
    IF EXISTS (
        SELECT FROM quotum.gateway_events
        WHERE (gateway, subject) = (event.gateway, event.subject) AND subject <> ''
            AND report @> '{"order": {"is_paid": true}}'
    ) THEN
        RETURN false;
    END IF;
    RETURN event.report IS NULL OR event.outcome <> 'parked' AND (
        NOT EXISTS (
            SELECT FROM quotum.subscriptions
            WHERE (gateway, gateway_subscription_id) = (event.gateway, event.subject)
                AND coalesce(ended_at, 'infinity') >= cutoff
        )
        OR EXISTS (
            SELECT FROM quotum.gateway_events
            WHERE (gateway, subject) = (event.gateway, event.subject) AND subject <> ''
                AND as_of > event.as_of AND outcome = 'applied'
                AND report @> '{"status": "active", "is_collection_paused": false}'
        )
    );
END
$$;

-- The runtime role's only way to remove history. It cannot reach what is recent, and only the
-- owner sets how long billing events are kept. Returns how many rows went.
CREATE OR REPLACE FUNCTION quotum.prune(
    relation text, days integer, first_page bigint, pages integer
) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off
AS $$
DECLARE
    first tid := format('(%s,0)', first_page);
    beyond tid := format('(%s,0)', first_page + pages);
    cutoff timestamptz := quotum.business_time() - interval '24 hours' * CASE
        WHEN relation = 'billing_events' THEN (SELECT billing_events_days FROM quotum.deployment)
        WHEN relation IN ('outbox', 'sweep_runs') THEN greatest(days, 1)
        ELSE greatest(days, 35)
    END;
    is_old text := CASE relation
        WHEN 'decisions' THEN $sql$
            decided_at < $3 AND (reservation_id IS NULL OR NOT EXISTS (
                SELECT FROM quotum.reservations
                WHERE (tenant_id, id) = (old.tenant_id, old.reservation_id) AND status = 'open'
            ))
        $sql$
        WHEN 'reservations' THEN $sql$coalesce(renewed_at, created_at) < $3 AND status <> 'open'$sql$
        -- A grant's key stays as long as the grant, so that one payment never buys two.
        WHEN 'idempotent_calls' THEN $sql$created_at < $3 AND operation <> 'grant'$sql$
        WHEN 'gateway_events' THEN 'received_at < $3 AND quotum.is_spent(old, $3)'
        WHEN 'cost_batches' THEN 'created_at < $3 AND NOT is_open'
        -- Rollover reads rights from a stored window on or, before the first, from the tenant's start.
        WHEN 'past_rights' THEN $sql$
            until < $3 AND NOT EXISTS (
                SELECT FROM (SELECT DISTINCT dimension FROM quotum.plan_limits WHERE rolls_over) AS rolling
                WHERE (
                    SELECT min(window_start) FROM quotum.counters
                    WHERE (tenant_id, dimension, entity) = (old.tenant_id, rolling.dimension, '')
                ) BETWEEN old.until AND $3 IS NOT TRUE
            )
        $sql$
        WHEN 'denials' THEN 'window_end < $3'
        WHEN 'alert_notices' THEN 'window_end < $3'
        WHEN 'outbox' THEN 'finished_at < $3'
        -- A rerun of an import reads these, so as to count, revive and overwrite nothing.
        WHEN 'billing_events' THEN $sql$
            occurred_at < $3 AND NOT (
                (actor = 'import' OR type IN ('subscription.created', 'tenant.updated'))
                AND (SELECT true FROM quotum.tenants WHERE id = old.tenant_id) IS NOT NULL
            )
        $sql$
        -- Metrics read each sweep's last run and last success.
        WHEN 'sweep_runs' THEN $sql$
            ended_at < clock_timestamp() - (quotum.business_time() - $3)
            AND ended_at < (SELECT max(ended_at) FROM quotum.sweep_runs WHERE sweep = old.sweep)
            AND ended_at IS DISTINCT FROM (
                SELECT max(ended_at) FROM quotum.sweep_runs
                WHERE sweep = old.sweep AND status = 'succeeded'
            )
        $sql$
    END;
    removed bigint;
BEGIN
    IF cutoff IS NULL OR NOT quotum.may_reach('') THEN
        RETURN 0;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('quotum.prune'));
    IF relation = 'ledger' THEN
        RETURN quotum.fold_ledger(first, beyond, cutoff);
    ELSIF relation = 'counters' THEN
        removed := quotum.drop_closed_windows(first, beyond, cutoff);
        RETURN removed + quotum.drop_short_windows(first, beyond);
    ELSIF is_old IS NULL THEN
        RAISE EXCEPTION 'retention does not cover %', relation
            USING ERRCODE = 'insufficient_privilege';
    END IF;

    PERFORM set_config('quotum.is_pruning', 'on', true);
    EXECUTE format(
        'DELETE FROM quotum.%I AS old WHERE ctid >= $1 AND ctid < $2 AND %s', relation, is_old
    ) USING first, beyond, cutoff;
    GET DIAGNOSTICS removed = ROW_COUNT;
    PERFORM set_config('quotum.is_pruning', 'off', true);
    RETURN removed;
END
$$;

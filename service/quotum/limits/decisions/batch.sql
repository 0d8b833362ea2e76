-- The steps of decide_batch(), in the order in which it takes them.

-- Returns the tenants whose gates this transaction now holds. Every writer locks in order of id,
-- so none can deadlock. A dry run needs its gate only if it may have to lapse a reservation.
CREATE OR REPLACE FUNCTION quotum.lock_gates(
    requests quotum.request_v1[], more_writers text[], wait boolean,
    OUT gated text[], OUT revisions bigint[], OUT first_lapse timestamptz, OUT has_returns boolean
)
LANGUAGE plpgsql AS $$
DECLARE
    writers text[];
    readers text[];
BEGIN
    SELECT array_agg(tenant_id) FILTER (WHERE operation <> 'dry_run') || more_writers,
        coalesce(array_agg(tenant_id) FILTER (WHERE operation = 'dry_run'), '{}'),
        bool_or(subject IS NOT NULL)
    INTO writers, readers, has_returns FROM unnest(requests);
    IF wait THEN
        SELECT coalesce(array_agg(id), '{}'), array_agg(revision), min(holds_lapse_at)
        INTO gated, revisions, first_lapse FROM (
            SELECT id, revision, holds_lapse_at FROM quotum.tenants
            WHERE id = ANY (writers || readers)
                AND (id <> ALL (readers) OR open_holds > 0 OR id = ANY (writers))
            ORDER BY id FOR NO KEY UPDATE
        ) AS held;
    ELSE
        SELECT coalesce(array_agg(id), '{}'), array_agg(revision), min(holds_lapse_at)
        INTO gated, revisions, first_lapse FROM (
            SELECT id, revision, holds_lapse_at FROM quotum.tenants
            WHERE id = ANY (writers || readers)
                AND (id <> ALL (readers) OR open_holds > 0 OR id = ANY (writers))
            FOR NO KEY UPDATE SKIP LOCKED
        ) AS held;
    END IF;
END
$$;

-- Answers the requests that concern an earlier consumption, each in its place. They go before the
-- rest of the batch, as concurrent calls may, so that its one read sees what they gave back.
CREATE OR REPLACE FUNCTION quotum.answer_returns(
    requests quotum.request_v1[], gated text[], moment timestamptz
) RETURNS quotum.answer_v1[]
LANGUAGE plpgsql AS $$
DECLARE
    request quotum.request_v1;
    answers quotum.answer_v1[] := '{}';
BEGIN
    FOREACH request IN ARRAY requests LOOP
        answers := answers || CASE
            WHEN request.subject IS NULL OR quotum.is_permitted(request) IS NOT TRUE
                OR request.tenant_id <> ALL (gated) THEN NULL
            WHEN request.operation = 'settle' THEN quotum.settle_hold(request, moment)
            WHEN request.operation = 'extend' THEN quotum.extend_hold(request, moment)
            WHEN request.operation = 'refund' THEN quotum.refund(request, moment)
        END;
    END LOOP;
    RETURN answers;
END
$$;

-- Everything that is stored about each request, in order. Plain SQL, so it is inlined.
CREATE OR REPLACE FUNCTION quotum.read_batch(requests quotum.request_v1[], moment timestamptz)
RETURNS TABLE (
    operation text,
    tenant_id text,
    idempotency_key text,
    fingerprint bytea,
    items quotum.item[],
    occurred_at timestamptz,
    actor text,
    correlation_id text,
    is_tenant boolean,
    plan text,
    subscription quotum.subscriptions,
    is_tailored boolean,
    holds_lapse_at timestamptz,
    warn_at_percent integer,
    changes_at timestamptz,
    revision bigint,
    first_fingerprint bytea,
    first_answer quotum.answer_v1,
    standings quotum.standing[]
)
LANGUAGE sql STABLE AS $$
    SELECT
        request.operation,
        request.tenant_id,
        request.idempotency_key,
        request.fingerprint,
        request.items,
        request.occurred_at,
        request.actor,
        request.correlation_id,
        rights.time_zone IS NOT NULL,
        rights.plan,
        rights.subscription,
        rights.is_tailored,
        rights.holds_lapse_at,
        rights.warn_at_percent,
        rights.changes_at,
        rights.revision,
        first.fingerprint,
        first.answer,
        ARRAY(
            SELECT (
                SELECT standing FROM quotum.standing(
                    request.tenant_id, rights.plan, rights.plan_version, rights.subscription,
                    rights.time_zone, item.dimension, least(request.occurred_at, moment)
                ) AS standing
            )
            FROM unnest(request.items) AS item
            WHERE rights.time_zone IS NOT NULL AND quotum.is_timely(request.occurred_at, moment)
        )
    FROM unnest(requests) WITH ORDINALITY AS request
    LEFT JOIN LATERAL (SELECT * FROM quotum.rights(request.tenant_id, moment) LIMIT 1) AS rights
        ON true
    LEFT JOIN LATERAL (
        SELECT fingerprint, ROW(
            CASE WHEN is_undone THEN 'undone' ELSE 'replayed' END, would_deny_dimension, NULL, NULL,
            quotas, would_deny, reservation_id, reserved_until
        )::quotum.answer_v1 AS answer
        FROM quotum.decisions
        WHERE tenant_id = request.tenant_id AND idempotency_key = request.idempotency_key
        LIMIT 1
    ) AS first ON true
    ORDER BY request.ordinality
$$;

-- Late usage must see that its own batch has opened the next window early.
CREATE OR REPLACE FUNCTION quotum.cut_short(counter quotum.counters, opened quotum.counters[])
RETURNS quotum.counters
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    counter.window_end := least(counter.window_end, (
        SELECT min(window_start) FROM unnest(opened)
        WHERE (tenant_id, dimension) = (counter.tenant_id, counter.dimension)
            AND window_start > counter.window_start
    ));
    RETURN counter;
END
$$;

CREATE OR REPLACE FUNCTION quotum.write_counters(changed quotum.counters[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO quotum.counters SELECT * FROM unnest(changed)
    ON CONFLICT (tenant_id, dimension, window_start) DO UPDATE SET
        used = excluded.used,
        window_end = excluded.window_end,
        calendar_date = excluded.calendar_date,
        announced_level = excluded.announced_level,
        announced_limit = excluded.announced_limit,
        clearance = excluded.clearance,
        granted = excluded.granted,
        reserved = excluded.reserved;
END
$$;

CREATE OR REPLACE FUNCTION quotum.write_batch(
    requests quotum.request_v1[],
    answers quotum.answer_v1[],
    changed quotum.counters[],
    moment timestamptz
) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM quotum.write_counters(changed);
    WITH accepted AS MATERIALIZED (
        SELECT request, (answer).*
        FROM (SELECT unnest(requests) AS request, unnest(answers) AS answer) AS pair
        WHERE (answer).outcome = 'allowed' AND (request).operation <> 'dry_run'
            AND (request).subject IS NULL
    ), remembered AS (
        INSERT INTO quotum.decisions (
            tenant_id, idempotency_key, fingerprint, quotas, decided_at, outstanding, occurred_at,
            would_deny, would_deny_dimension, reservation_id, reserved_until
        )
        SELECT (request).tenant_id, (request).idempotency_key, (request).fingerprint, quotas, moment,
            CASE
                WHEN (request).operation = 'release' THEN NULL
                WHEN cardinality(quotas) = 1 THEN ARRAY[(request).items[1].quantity]
                ELSE ARRAY(SELECT quantity FROM unnest((request).items))
            END,
            (request).occurred_at, would_deny, dimension, reservation_id, reserved_until
        FROM accepted
    )
    INSERT INTO quotum.ledger (
        tenant_id, dimension, window_start, quantity, used_after, occurred_at, recorded_at,
        operation, idempotency_key, reference, actor, correlation_id
    )
    SELECT
        (request).tenant_id,
        (item).dimension,
        coalesce((quota).window_start, '-infinity'),
        CASE (request).operation WHEN 'release' THEN -(item).quantity ELSE (item).quantity END,
        (quota).used,
        least((request).occurred_at, moment),
        moment,
        (request).operation,
        (request).idempotency_key,
        (request).reference,
        (request).actor,
        (request).correlation_id
    FROM (
        SELECT request, unnest((request).items) AS item, unnest(quotas) AS quota FROM accepted
    ) AS entry;
END
$$;

-- A new billing period cuts short the window that was open.
CREATE OR REPLACE FUNCTION quotum.close_earlier_windows(opened quotum.counters[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    counter quotum.counters;
BEGIN
    FOREACH counter IN ARRAY opened LOOP
        UPDATE quotum.counters SET window_end = counter.window_start
        WHERE tenant_id = counter.tenant_id AND dimension = counter.dimension
            AND window_start < counter.window_start AND window_end > counter.window_start;
    END LOOP;
END
$$;

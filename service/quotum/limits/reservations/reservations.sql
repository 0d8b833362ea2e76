-- Reservations. Their units count as used until they are settled or lapse. Whatever looks at a
-- tenant's usage lapses its overdue ones first, so no sweep is needed. Callers hold the gate.

-- Shorter than any idempotency key is kept, so that a reservation never outlives its decision.
CREATE OR REPLACE FUNCTION quotum.longest_hold() RETURNS interval
LANGUAGE sql IMMUTABLE AS $$ SELECT 30 * interval '24 hours' $$;

CREATE OR REPLACE FUNCTION quotum.hold_objection(request quotum.request_v1) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE
        WHEN request.reserve_for > '0' IS NOT TRUE OR request.occurred_at IS NOT NULL THEN 'malformed'
        WHEN request.reserve_for > quotum.longest_hold() THEN 'hold_too_long'
        WHEN (SELECT open_holds FROM quotum.tenants WHERE id = request.tenant_id) >= 10000
            THEN 'too_many_holds'
    END;
END
$$;

CREATE OR REPLACE FUNCTION quotum.count_holds(tenant text, change integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE quotum.tenants SET open_holds = open_holds + change, holds_lapse_at = (
        SELECT min(expires_at) FROM quotum.reservations WHERE tenant_id = tenant AND status = 'open'
    )
    WHERE id = tenant;
END
$$;

CREATE OR REPLACE FUNCTION quotum.open_hold(
    request quotum.request_v1, moment timestamptz, OUT id text, OUT expires_at timestamptz
)
LANGUAGE plpgsql AS $$
BEGIN
    id := 'res_' || replace(gen_random_uuid()::text, '-', '');
    expires_at := quotum.hold_end(request, moment);
    INSERT INTO quotum.reservations VALUES (
        request.tenant_id, id, request.idempotency_key, request.reference, 'open', moment, expires_at
    );
    PERFORM quotum.count_holds(request.tenant_id, 1);
END
$$;

-- In UTC, where every day has 24 hours.
CREATE OR REPLACE FUNCTION quotum.hold_end(request quotum.request_v1, moment timestamptz)
RETURNS timestamptz
LANGUAGE sql IMMUTABLE AS $$
    SELECT (moment AT TIME ZONE 'UTC' + request.reserve_for) AT TIME ZONE 'UTC'
$$;

CREATE OR REPLACE FUNCTION quotum.lapse_holds(tenant text, moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    lapsed quotum.reservations[];
BEGIN
    WITH overdue AS (
        UPDATE quotum.reservations SET status = 'lapsed'
        WHERE tenant_id = tenant AND status = 'open' AND expires_at <= moment
        RETURNING reservations AS hold
    )
    SELECT coalesce(array_agg(hold), '{}') INTO lapsed FROM overdue;

    PERFORM quotum.give_back(tenant, ARRAY(
        SELECT ROW(
            hold.idempotency_key, dimension, window_start, held.occurred_at, 'lapse', -quantity,
            reference
        )::quotum.entry
        FROM unnest(lapsed) AS hold,
            quotum.outstanding(quotum.decision_of(tenant, hold.idempotency_key)) AS held
    ), NULL, 'clock', '', moment);
    UPDATE quotum.decisions SET
        is_undone = true, outstanding = array_fill(0, ARRAY[cardinality(outstanding)])
    WHERE tenant_id = tenant AND idempotency_key = ANY (ARRAY(SELECT idempotency_key FROM unnest(lapsed)));
    PERFORM quotum.count_holds(tenant, -cardinality(lapsed));
END
$$;

CREATE OR REPLACE FUNCTION quotum.decision_of(tenant text, key text) RETURNS quotum.decisions
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT decisions FROM quotum.decisions WHERE (tenant_id, idempotency_key) = (tenant, key));
END
$$;

-- For readers and for retention, which may not write usage themselves.
CREATE OR REPLACE FUNCTION quotum.catch_up_holds(tenant text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off
SET jit = off
AS $$
BEGIN
    PERFORM FROM quotum.tenants
    WHERE id = tenant AND quotum.may_reach(id) AND holds_lapse_at <= quotum.business_time()
    FOR NO KEY UPDATE;
    IF FOUND THEN
        PERFORM quotum.lapse_holds(tenant, quotum.business_time());
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION quotum.settle_hold(request quotum.request_v1, moment timestamptz)
RETURNS quotum.answer_v1
LANGUAGE plpgsql AS $$
DECLARE
    hold quotum.reservations := (
        SELECT reservations FROM quotum.reservations
        WHERE (tenant_id, id) = (request.tenant_id, request.subject)
    );
    decision quotum.decisions := quotum.decision_of(hold.tenant_id, hold.idempotency_key);
    excess text;
    really_used bigint[];
BEGIN
    IF hold.fingerprint = request.fingerprint THEN
        RETURN quotum.answer('replayed', NULL, quotum.quotas_after(decision, NULL, request, moment));
    ELSIF hold.status IS DISTINCT FROM 'open' THEN
        RETURN quotum.answer(coalesce('hold_' || hold.status, 'unknown_hold'));
    END IF;
    excess := quotum.first_excess(decision, request.items);
    IF excess IS NOT NULL THEN
        RETURN quotum.answer('above_hold', excess);
    END IF;

    really_used := ARRAY(
        SELECT coalesce(item.quantity, 0)
        FROM quotum.outstanding(decision) LEFT JOIN unnest(request.items) AS item USING (dimension)
        ORDER BY place
    );
    -- Two entries, so that the ledger tells what was held apart from what was used.
    PERFORM quotum.give_back(hold.tenant_id, ARRAY(
        SELECT ROW(
            hold.idempotency_key, dimension, window_start, occurred_at, step.operation, step.change,
            hold.reference
        )::quotum.entry
        FROM quotum.outstanding(decision), LATERAL (VALUES
            ('unreserve', -quantity), ('settle', really_used[place])
        ) AS step (operation, change)
        ORDER BY place, step.change
    ), NULL, request.actor, request.correlation_id, moment);
    UPDATE quotum.decisions SET outstanding = really_used, is_undone = 0 = ALL (really_used)
    WHERE (tenant_id, idempotency_key) = (hold.tenant_id, hold.idempotency_key);
    UPDATE quotum.reservations SET status = 'settled', fingerprint = request.fingerprint
    WHERE (tenant_id, id) = (hold.tenant_id, hold.id);
    PERFORM quotum.count_holds(hold.tenant_id, -1);
    RETURN quotum.answer('allowed', NULL, quotum.quotas_after(decision, really_used, request, moment));
END
$$;

CREATE OR REPLACE FUNCTION quotum.extend_hold(request quotum.request_v1, moment timestamptz)
RETURNS quotum.answer_v1
LANGUAGE plpgsql AS $$
DECLARE
    hold quotum.reservations := (
        SELECT reservations FROM quotum.reservations
        WHERE (tenant_id, id) = (request.tenant_id, request.subject)
    );
    answer quotum.answer_v1 := quotum.answer('allowed');
BEGIN
    IF hold.status IS DISTINCT FROM 'open' THEN
        RETURN quotum.answer(coalesce('hold_' || hold.status, 'unknown_hold'));
    ELSIF request.reserve_for > hold.created_at + quotum.longest_hold() - moment THEN
        RETURN quotum.answer('hold_too_long');
    END IF;
    answer.reserved_until := greatest(hold.expires_at, quotum.hold_end(request, moment));
    UPDATE quotum.reservations SET expires_at = answer.reserved_until
    WHERE (tenant_id, id) = (hold.tenant_id, hold.id);
    PERFORM quotum.count_holds(hold.tenant_id, 0);
    RETURN answer;
END
$$;

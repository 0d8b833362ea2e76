-- A reservation's units count as used until it is settled or lapses. Callers hold the gate.

-- Shorter than any idempotency key is kept, so that a reservation never outlives its decision.
CREATE OR REPLACE FUNCTION quotum.longest_reservation() RETURNS interval
LANGUAGE sql IMMUTABLE AS $$ SELECT 30 * interval '24 hours' $$;

-- In UTC, where every day has 24 hours.
CREATE OR REPLACE FUNCTION quotum.reservation_end(request quotum.request, moment timestamptz)
RETURNS timestamptz
LANGUAGE sql IMMUTABLE AS $$
    SELECT (moment AT TIME ZONE 'UTC' + request.reserve_for) AT TIME ZONE 'UTC'
$$;

CREATE OR REPLACE FUNCTION quotum.reservation_of(tenant text, wanted text) RETURNS quotum.reservations
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT reservations FROM quotum.reservations WHERE (tenant_id, id) = (tenant, wanted) AND holder IS NULL
    );
END
$$;

-- What a reservation holds. A lease has no stored decision, so one is made up from its block.
CREATE OR REPLACE FUNCTION quotum.held_by(reservation quotum.reservations) RETURNS quotum.decisions
LANGUAGE plpgsql STABLE AS $$
DECLARE
    decision quotum.decisions;
    quota quotum.quota;
BEGIN
    IF reservation.holder IS NULL THEN
        RETURN quotum.decision_of(reservation.tenant_id, reservation.idempotency_key);
    END IF;
    quota.dimension := reservation.dimension;
    quota.window_start := reservation.window_start;
    decision.tenant_id := reservation.tenant_id;
    decision.idempotency_key := reservation.idempotency_key;
    decision.decided_at := reservation.renewed_at;
    decision.labels := reservation.labels;
    decision.quotas := ARRAY[quota];
    decision.outstanding := ARRAY[reservation.held];
    decision.postings := quotum.at_rates(reservation.postings, reservation.held);
    RETURN decision;
END
$$;

-- `reserving` has the tenant of each reservation that the batch has asked for, this one included.
CREATE OR REPLACE FUNCTION quotum.reservation_obstacle(request quotum.request, reserving text[])
RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE
        WHEN request.reserve_for > '0' IS NOT TRUE OR request.occurred_at IS NOT NULL THEN 'malformed'
        WHEN request.reserve_for > quotum.longest_reservation() THEN 'reservation_too_long'
        WHEN (SELECT open FROM quotum.reservation_counts WHERE tenant_id = request.tenant_id)
            + cardinality(array_positions(reserving, request.tenant_id)) > 10000
            THEN 'too_many_reservations'
    END;
END
$$;

CREATE OR REPLACE FUNCTION quotum.count_reservations(tenant text, change integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO quotum.reservation_counts AS counted VALUES (tenant, change)
    ON CONFLICT (tenant_id) DO UPDATE SET open = counted.open + change;
END
$$;

CREATE OR REPLACE FUNCTION quotum.with_reservation(
    answer quotum.answer, request quotum.request, moment timestamptz
) RETURNS quotum.answer
LANGUAGE plpgsql AS $$
BEGIN
    answer.reservation_id := 'res_' || replace(gen_random_uuid()::text, '-', '');
    answer.reserved_until := quotum.reservation_end(request, moment);
    RETURN answer;
END
$$;

CREATE OR REPLACE FUNCTION quotum.open_reservations(
    requests quotum.request[], answers quotum.answer[], moment timestamptz
) RETURNS SETOF void
LANGUAGE sql AS $$
    WITH opened AS (
        INSERT INTO quotum.reservations
        SELECT tenant_id, reservation_id, idempotency_key, reference, 'open', moment, reserved_until
        FROM unnest(requests, answers) WHERE outcome = 'allowed' AND operation = 'reserve'
        RETURNING tenant_id
    )
    SELECT quotum.count_reservations(tenant_id, count(*)::integer) FROM opened GROUP BY tenant_id
$$;

CREATE OR REPLACE FUNCTION quotum.settle_reservation(request quotum.request, moment timestamptz)
RETURNS quotum.answer
LANGUAGE plpgsql AS $$
DECLARE
    reservation quotum.reservations := quotum.reservation_of(request.tenant_id, request.subject);
    decision quotum.decisions := quotum.decision_of(request.tenant_id, reservation.idempotency_key);
    named record := quotum.named_quantities(request, decision);
    is_repeat boolean := coalesce(reservation.fingerprint = request.fingerprint, false);
    sign integer := CASE WHEN is_repeat THEN 0 ELSE 1 END; -- A repeat only reads the quotas.
    quotas quotum.quota[];
BEGIN
    IF NOT is_repeat AND reservation.status IS DISTINCT FROM 'open' THEN
        RETURN quotum.answer(coalesce('reservation_' || reservation.status, 'unknown_reservation'));
    ELSIF NOT is_repeat AND named.excess IS NOT NULL THEN
        RETURN quotum.answer('above_reservation', named.excess);
    END IF;

    -- Two entries for each item, so that the ledger tells what was held apart from what was used.
    quotas := quotum.give_back(request, ARRAY(
        SELECT entry FROM (VALUES
            ('unreserve', -sign, decision.outstanding), ('settle', sign, named.quantities)
        ) AS part (operation, direction, quantities), quotum.later_entries(
            decision, part.operation, direction, quantities, reservation.reference, request.actor,
            request.correlation_id
        ) AS entry
    ), moment);
    IF is_repeat THEN
        RETURN quotum.answer('replayed', NULL, quotas);
    END IF;
    UPDATE quotum.decisions SET outstanding = named.quantities, is_undone = 0 = ALL (named.quantities)
    WHERE (tenant_id, idempotency_key) = (request.tenant_id, reservation.idempotency_key);
    UPDATE quotum.reservations SET status = 'settled', fingerprint = request.fingerprint
    WHERE (tenant_id, id) = (request.tenant_id, reservation.id);
    PERFORM quotum.count_reservations(request.tenant_id, -1);
    RETURN quotum.answer('allowed', NULL, quotas);
END
$$;

CREATE OR REPLACE FUNCTION quotum.extend_reservation(request quotum.request, moment timestamptz)
RETURNS quotum.answer
LANGUAGE plpgsql AS $$
DECLARE
    reservation quotum.reservations := quotum.reservation_of(request.tenant_id, request.subject);
    answer quotum.answer := quotum.answer('allowed');
BEGIN
    IF request.reserve_for > quotum.longest_reservation() THEN
        RETURN quotum.answer('reservation_too_long');
    ELSIF reservation.status IS DISTINCT FROM 'open' THEN
        RETURN quotum.answer(coalesce('reservation_' || reservation.status, 'unknown_reservation'));
    ELSIF request.reserve_for > reservation.created_at + quotum.longest_reservation() - moment THEN
        RETURN quotum.answer('reservation_too_long');
    END IF;
    answer.reserved_until := greatest(reservation.expires_at, quotum.reservation_end(request, moment));
    UPDATE quotum.reservations SET expires_at = answer.reserved_until
    WHERE (tenant_id, id) = (request.tenant_id, reservation.id);
    RETURN answer;
END
$$;

-- Undoes a consumption, whole or in part. The caller holds the gate.
CREATE OR REPLACE FUNCTION quotum.refund(request quotum.request, moment timestamptz)
RETURNS quotum.answer
LANGUAGE plpgsql AS $$
DECLARE
    tenant text := request.tenant_id;
    first quotum.decisions := quotum.decision_of(tenant, request.idempotency_key);
    decision quotum.decisions := quotum.decision_of(tenant, request.subject);
    named record := quotum.named_quantities(request, decision);
    refunded bigint[] :=
        CASE cardinality(request.dimensions) WHEN 0 THEN decision.outstanding ELSE named.quantities END;
    entries quotum.entry[] := ARRAY(SELECT quotum.later_entries(
        decision, 'refund', -1, refunded, request.reference, request.actor, request.correlation_id,
        request.idempotency_key
    ));
    refusal quotum.answer;
    quotas quotum.quota[];
BEGIN
    IF first.fingerprint IS NOT NULL THEN
        RETURN quotum.replay(request, first.fingerprint, quotum.answer('allowed', NULL, first.quotas));
    ELSIF decision.outstanding IS NULL THEN
        RETURN quotum.answer('unknown_consumption');
    ELSIF (quotum.reservation_of(tenant, decision.reservation_id)).status = 'open' THEN
        RETURN quotum.answer('reservation_open');
    ELSIF named.excess IS NOT NULL THEN
        RETURN quotum.answer('above_consumption', named.excess);
    END IF;
    -- A release or a correction may have taken the units off already.
    SELECT CASE WHEN is_guarded THEN 'guarded' ELSE 'above_usage' END, returned.dimension
    INTO refusal.outcome, refusal.dimension
    FROM (
        SELECT posting.dimension COLLATE "C", entity COLLATE "C", posting.window_start, -sum(amount) AS amount
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting GROUP BY 1, 2, 3
    ) AS returned JOIN quotum.dimensions AS counted ON id = returned.dimension
    WHERE amount > 0 AND (caps IS NULL OR kind = 'stock' AND entity <> '') AND quotum.lingering(counted) IS NULL
        AND (is_guarded OR amount > coalesce((
            SELECT used - reserved FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (tenant, id, returned.entity, returned.window_start)
        ), 0))
    ORDER BY is_guarded DESC, position LIMIT 1;
    IF FOUND THEN
        RETURN refusal;
    END IF;

    quotas := quotum.give_back(request, entries, moment);
    UPDATE quotum.decisions SET is_undone = true, outstanding = ARRAY(
        SELECT counted - gone FROM unnest(outstanding, refunded) AS each (counted, gone)
    )
    WHERE (tenant_id, idempotency_key) = (tenant, request.subject);
    INSERT INTO quotum.decisions (tenant_id, idempotency_key, fingerprint, quotas, decided_at)
    VALUES (tenant, request.idempotency_key, request.fingerprint, quotas, moment);
    RETURN quotum.answer('allowed', NULL, quotas);
END
$$;

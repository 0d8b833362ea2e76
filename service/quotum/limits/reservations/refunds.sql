-- Undoes a consumption, whole or in part. The caller holds the gate.
CREATE OR REPLACE FUNCTION quotum.refund(request quotum.request_v1, moment timestamptz)
RETURNS quotum.answer_v1
LANGUAGE plpgsql AS $$
DECLARE
    tenant text := request.tenant_id;
    first quotum.decisions := quotum.decision_of(tenant, request.idempotency_key);
    decision quotum.decisions := quotum.decision_of(tenant, request.subject);
    entries quotum.entry[];
    excess text;
    quotas quotum.quota[];
BEGIN
    IF first.fingerprint = request.fingerprint THEN
        RETURN quotum.answer('replayed', NULL, first.quotas);
    ELSIF first.fingerprint IS NOT NULL THEN
        RETURN quotum.answer('key_reused');
    ELSIF decision.outstanding IS NULL THEN
        RETURN quotum.answer('unknown_consumption');
    ELSIF EXISTS (
        SELECT FROM quotum.reservations
        WHERE (tenant_id, id) = (tenant, decision.reservation_id) AND status = 'open'
    ) THEN
        RETURN quotum.answer('hold_open');
    END IF;
    excess := quotum.first_excess(decision, request.items);
    IF excess IS NOT NULL THEN
        RETURN quotum.answer('above_consumption', excess);
    END IF;

    entries := ARRAY(
        SELECT ROW(
            request.subject, dimension, window_start, occurred_at, 'refund',
            -CASE cardinality(request.items)
                WHEN 0 THEN counted.quantity ELSE coalesce(item.quantity, 0)
            END,
            request.reference
        )::quotum.entry
        FROM quotum.outstanding(decision) AS counted
        LEFT JOIN unnest(request.items) AS item USING (dimension)
        ORDER BY place
    );
    SELECT id INTO excess FROM unnest(entries) JOIN quotum.dimensions ON id = dimension
    WHERE is_guarded AND quantity < 0 LIMIT 1;
    IF FOUND THEN
        RETURN quotum.answer('guarded', excess);
    END IF;
    -- A release or a correction may have taken the units off already.
    SELECT dimension INTO excess FROM unnest(entries) AS entry
    WHERE -quantity > coalesce((
        SELECT used - reserved FROM quotum.counters
        WHERE (tenant_id, dimension, window_start) = (tenant, entry.dimension, entry.window_start)
    ), 0)
    LIMIT 1;
    IF FOUND THEN
        RETURN quotum.answer('above_usage', excess);
    END IF;

    PERFORM quotum.give_back(
        tenant, entries, request.idempotency_key, request.actor, request.correlation_id, moment
    );
    UPDATE quotum.decisions SET is_undone = true, outstanding = ARRAY(
        SELECT outstanding[i] + entries[i].quantity FROM generate_subscripts(entries, 1) AS i
    )
    WHERE (tenant_id, idempotency_key) = (tenant, request.subject);
    quotas := quotum.quotas_after(decision, NULL, request, moment);
    INSERT INTO quotum.decisions (tenant_id, idempotency_key, fingerprint, quotas, decided_at)
    VALUES (tenant, request.idempotency_key, request.fingerprint, quotas, moment);
    PERFORM quotum.audit_usage(
        'quota.refunded', tenant, quota, -entry.quantity, '', request.actor, request.correlation_id,
        moment
    )
    FROM unnest(entries) AS entry JOIN unnest(quotas) AS quota USING (dimension)
    WHERE entry.quantity < 0;
    RETURN quotum.answer('allowed', NULL, quotas);
END
$$;

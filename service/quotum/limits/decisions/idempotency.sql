-- An allowed answer is stored under its key, and a request that repeats the key gets it again.

CREATE OR REPLACE FUNCTION quotum.replay(request quotum.request, fingerprint bytea, first quotum.answer)
RETURNS quotum.answer
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF request.fingerprint IS DISTINCT FROM fingerprint THEN
        RETURN quotum.answer('key_reused');
    END IF;
    first.outcome := CASE first.outcome WHEN 'undone' THEN 'undone' ELSE 'replayed' END;
    RETURN first;
END
$$;

CREATE OR REPLACE FUNCTION quotum.decision_of(tenant text, key text) RETURNS quotum.decisions
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT decisions FROM quotum.decisions WHERE (tenant_id, idempotency_key) = (tenant, key));
END
$$;

-- Replays the requests that have not been allowed, and whose keys are stored.
CREATE OR REPLACE FUNCTION quotum.recall(requests quotum.request[], answers quotum.answer[])
RETURNS quotum.answer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    read record;
BEGIN
    FOR read IN
        SELECT turn, first.*
        FROM generate_subscripts(requests, 1) AS turn, LATERAL (
            SELECT fingerprint, ROW(
                CASE WHEN is_undone THEN 'undone' END, would_deny_dimension, NULL, NULL, quotas,
                would_deny, reservation_id, reserved_until, related_quotas, NULL, NULL, NULL, NULL
            )::quotum.answer AS answer
            FROM quotum.decisions
            WHERE (tenant_id, idempotency_key) = (requests[turn].tenant_id, requests[turn].idempotency_key)
            LIMIT 1
        ) AS first
        WHERE requests[turn].operation IN ('consume', 'reserve', 'record', 'release')
            AND answers[turn].outcome IN (
                'allowed', 'replayed', 'forbidden', 'busy', 'behind', 'again', 'reservation_too_long'
            ) IS NOT TRUE
    LOOP
        answers[read.turn] := quotum.replay(requests[read.turn], read.fingerprint, read.answer);
    END LOOP;
    RETURN answers;
END
$$;

-- It fails with a unique violation if a key has been used, and so undoes the batch.
CREATE OR REPLACE FUNCTION quotum.remember(
    requests quotum.request[], answers quotum.answer[], moment timestamptz
) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO quotum.decisions (
        tenant_id, idempotency_key, fingerprint, quotas, decided_at, outstanding, occurred_at,
        would_deny, would_deny_dimension, reservation_id, reserved_until, related_quotas, postings, labels
    )
    SELECT tenant_id, idempotency_key, fingerprint, quotas, moment,
        CASE WHEN operation <> 'release' THEN quantities END, occurred_at,
        would_deny, dimension, reservation_id, reserved_until, related_quotas, postings, labels
    FROM unnest(requests, answers)
    WHERE outcome = 'allowed' AND operation <> 'dry_run' AND subject IS NULL;
END
$$;

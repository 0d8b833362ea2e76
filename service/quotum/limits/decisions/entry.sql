-- The runtime role's way to write usage. The settings pin the plans to index lookups: they
-- are made once for a connection, perhaps while the tables are still empty.
CREATE OR REPLACE FUNCTION quotum.decide(
    requests quotum.request_v1[], wait_for_gates boolean, plain quotum.plain_v1 DEFAULT NULL
) RETURNS quotum.answers_v1
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '250ms'
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET enable_mergejoin = off
SET enable_hashjoin = off
SET jit = off
AS $$
DECLARE
    quotas quotum.quota[];
    gates record;
    moment timestamptz;
    counted quotum.counted_v1;
    plain_tenants text[];
BEGIN
    -- At a stricter level, the reads that follow a gate would date from before the wait.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'decisions need READ COMMITTED' USING ERRCODE = 'QT003';
    END IF;
    -- An answer is on disk before it is sent, whatever the server's default.
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;

    IF cardinality(requests) = 1 AND plain.tenant_ids IS NULL AND wait_for_gates THEN
        quotas := quotum.shortcut(requests[1]);
        IF quotas IS NOT NULL THEN
            RETURN ROW(ARRAY[quotum.answer('allowed', NULL, quotas)], NULL)::quotum.answers_v1;
        END IF;
    END IF;

    plain_tenants := quotum.lines(plain.tenant_ids);
    gates := quotum.lock_gates(requests, plain_tenants, wait_for_gates);
    moment := quotum.business_time();
    IF gates.first_lapse <= moment THEN
        PERFORM quotum.lapse_holds(id, moment) FROM unnest(ARRAY(
            SELECT id FROM quotum.tenants WHERE id = ANY (gates.gated) AND holds_lapse_at <= moment
        )) AS id;
    ELSIF plain.tenant_ids IS NOT NULL THEN
        counted := quotum.batch_shortcut(plain, gates.gated, gates.revisions, moment);
    END IF;

    IF cardinality(plain_tenants) > coalesce(cardinality(counted.places), 0) THEN
        requests := requests || quotum.left_over(plain, counted.places);
    END IF;
    IF cardinality(requests) = 0 THEN
        RETURN ROW('{}', counted)::quotum.answers_v1;
    END IF;
    RETURN ROW(
        quotum.decide_batch(requests, gates.gated, gates.has_returns, moment), counted
    )::quotum.answers_v1;
END
$$;

-- What servers call: a whole transaction in one round trip. It commits before anything is sent, so
-- a server that freezes holds no gate.
CREATE OR REPLACE PROCEDURE quotum.decide_v1(
    requests quotum.request_v1[], wait_for_gates boolean, plain quotum.plain_v1,
    OUT answers quotum.answers_v1
)
LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    END IF;
    answers := quotum.decide(requests, wait_for_gates, plain);
    COMMIT;
END
$$;

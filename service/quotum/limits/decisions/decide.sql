-- The way to decide: lock, expand, refresh, apply, post. A lone request is a batch of one.

-- Steps 2 to 5, for calls, guards and imports alike. `keys` has those that earlier passes allowed.
CREATE OR REPLACE FUNCTION quotum.count_requests(
    requests quotum.request[], answers quotum.answer[], revisions jsonb, relations jsonb,
    moment timestamptz, is_careful boolean DEFAULT false, keys text[] DEFAULT NULL, pass integer DEFAULT 1
) RETURNS quotum.answer[]
LANGUAGE plpgsql AS $$
DECLARE
    expanded record := quotum.expand(requests, relations, moment, answers);
    held integer[];
    applied record;
    nothing text;
BEGIN
    IF expanded.keys IS NULL THEN
        RETURN expanded.answers;
    END IF;
    IF is_careful THEN
        held := quotum.held_counters(expanded.keys);
    END IF;
    applied := quotum.apply(
        requests, expanded.steps, expanded.ends, held, is_careful, moment,
        quotum.refresh(expanded.keys, revisions, moment), expanded.answers, keys
    );
    IF applied.entries IS NOT NULL THEN
        -- Unlike PERFORM, an assignment starts no executor.
        nothing := quotum.post(applied.counters, applied.entries, applied.draws, applied.events, moment);
    END IF;
    -- Each pass answers the first request that is left, so it takes no more passes than requests.
    IF applied.deferred IS NOT NULL AND pass < cardinality(requests) THEN
        RETURN quotum.count_requests(
            requests, applied.answers, revisions, relations, moment, is_careful, applied.keys, pass + 1
        );
    END IF;
    RETURN applied.answers;
END
$$;

-- Why a call cannot be counted, whatever its counters hold. Late usage reaches 35 days back, and a
-- caller's clock may run a little ahead.
CREATE OR REPLACE FUNCTION quotum.obstacle(request quotum.request, is_gated boolean, moment timestamptz)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF is_gated IS NOT TRUE THEN
        IF NOT EXISTS (SELECT FROM quotum.tenants WHERE id = request.tenant_id) THEN
            RETURN 'unknown_tenant';
        ELSIF request.operation <> 'dry_run' OR quotum.next_lapse(request.tenant_id) <= moment THEN
            RETURN 'busy';
        END IF;
    END IF;
    RETURN CASE
        WHEN request.operation = ANY (CASE WHEN request.subject IS NULL
            THEN '{consume, reserve, record, release, dry_run}' ELSE '{settle, extend, refund, lease}'
        END::text[]) IS NOT TRUE THEN 'malformed'
        WHEN request.occurred_at
            NOT BETWEEN moment - 35 * interval '24 hours' AND moment + interval '5 minutes' THEN 'untimely'
    END;
END
$$;

-- The runtime role's way to write usage. A bad request gets an answer too, never an exception, so
-- that it cannot fail its neighbours. The settings pin the plans to index lookups: they are made once
-- for a connection, perhaps while the tables are still empty.
--
-- Unless it `is_careful`, it assumes that no key is repeated and no counter is locked, and fails if
-- one is. That is faster, and reading the index of keys would make lanes abort each other.
CREATE OR REPLACE FUNCTION quotum.decide(requests quotum.request[], is_careful boolean)
RETURNS quotum.answer[]
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET lock_timeout = '20ms'
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET enable_mergejoin = off
SET enable_hashjoin = off
SET jit = off
AS $$
DECLARE
    revisions jsonb;
    relations jsonb;
    first_lapse timestamptz;
    moment timestamptz;
    behind text[];
    slow_after timestamptz := clock_timestamp() + interval '50ms';
    reserving text[];
    leasing integer[];
    request quotum.request;
    turn integer := 0;
    outcome text;
    answers quotum.answer[] := array_fill(NULL::quotum.answer, ARRAY[cardinality(requests)]);
BEGIN
    -- An answer is on disk before it is sent, whatever the server's default.
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;

    -- Step 1. It waits for no gate: a tenant whose row is locked is answered 'busy', and tried again.
    SELECT jsonb_object_agg(id, revision + (SELECT revision FROM quotum.catalog)), min(
        (SELECT min(expires_at) FROM quotum.reservations WHERE tenant_id = gates.id AND status = 'open')
    ), (SELECT catalog.relations || '{}' FROM quotum.catalog) -- Which unpacks them once.
    INTO revisions, first_lapse, relations FROM (
        SELECT id, revision FROM quotum.tenants
        WHERE id = ANY (ARRAY(SELECT tenant_id FROM unnest(requests)))
        FOR NO KEY UPDATE SKIP LOCKED
    ) AS gates;
    moment := quotum.business_time();
    IF first_lapse <= moment THEN
        behind := quotum.lapse_some(ARRAY(SELECT jsonb_object_keys(revisions)), moment);
    END IF;

    -- Requests about an earlier consumption go first, as concurrent calls may.
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        -- Row policies do not hold in here, so it checks the binding itself.
        IF (request.bound_tenant IN ('', request.tenant_id) AND quotum.may_reach(request.tenant_id))
            IS NOT TRUE
        THEN
            answers[turn] := quotum.answer('forbidden');
            CONTINUE;
        END IF;
        CONTINUE WHEN request.operation = 'consume' AND revisions ? request.tenant_id
            AND request.occurred_at IS NULL AND request.subject IS NULL AND behind IS NULL;

        outcome := coalesce(
            quotum.obstacle(request, revisions ? request.tenant_id, moment),
            CASE WHEN request.tenant_id = ANY (behind) THEN 'behind' END
        );
        IF outcome IS NOT NULL THEN
            answers[turn] := quotum.answer(outcome);
        ELSIF request.operation = 'lease' THEN
            leasing := array_append(leasing, turn);
        ELSIF request.subject IS NOT NULL THEN
            answers[turn] := CASE request.operation
                WHEN 'settle' THEN quotum.settle_reservation(request, moment)
                WHEN 'extend' THEN quotum.extend_reservation(request, moment)
                ELSE quotum.refund(request, moment)
            END;
            -- Nothing in such a request tells what it costs, so a tenant's share is one of time.
            IF clock_timestamp() > slow_after THEN
                behind := behind || request.tenant_id;
            END IF;
        ELSIF request.operation = 'reserve' OR request.reserve_for IS NOT NULL THEN
            reserving := reserving || request.tenant_id;
            answers[turn] := quotum.answer(quotum.reservation_obstacle(request, reserving));
        END IF;
    END LOOP;

    IF leasing IS NOT NULL THEN
        answers := quotum.renew_leases(requests, leasing, answers, revisions, relations, moment, slow_after);
    END IF;
    IF is_careful THEN
        answers := quotum.recall(requests, answers);
    END IF;
    answers := quotum.count_requests(requests, answers, revisions, relations, moment, is_careful);
    FOR turn IN 1..cardinality(answers) LOOP
        CONTINUE WHEN answers[turn].outcome = 'allowed';
        IF NOT is_careful THEN
            answers := quotum.recall(requests, answers);
        END IF;
        outcome := quotum.announce_denials(requests, answers, moment);
        EXIT;
    END LOOP;
    IF reserving IS NOT NULL THEN
        PERFORM quotum.open_reservations(requests, answers, moment);
    END IF;
    outcome := quotum.remember(requests, answers, moment);
    FOR turn IN 1..CASE WHEN relations IS NULL THEN 0 ELSE cardinality(answers) END LOOP
        CONTINUE WHEN answers[turn].postings IS NULL;
        answers[turn].postings := NULL;
    END LOOP;
    RETURN answers;
END
$$;

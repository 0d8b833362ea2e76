-- Decides a batch of requests in order, and returns an answer for each. A bad request gets an
-- answer too, never an exception, so that it cannot fail its neighbours. It reads in one
-- query, decides in memory and writes at the end.
CREATE OR REPLACE FUNCTION quotum.decide_batch(
    requests quotum.request_v1[], gated text[], has_returns boolean, moment timestamptz
) RETURNS quotum.answer_v1[]
LANGUAGE plpgsql AS $$
DECLARE
    returned quotum.answer_v1[];
    request record;
    turn integer := 0;
    answers quotum.answer_v1[] := '{}';
    answer quotum.answer_v1;
    outcome text;
    culprit text;
    would_deny text;
    observed text;
    fault text;
    denial text;
    item quotum.item;
    standing quotum.standing;
    standings quotum.standing[];
    counter quotum.counters;
    quota quotum.quota;
    quotas quotum.quota[];
    change bigint;
    request_key text;
    counter_key text;
    own_keys text[];
    place integer;
    -- What this batch has done so far, which its one read cannot show.
    request_keys text[] := '{}';
    counter_keys text[] := '{}';
    changed quotum.counters[] := '{}';
    opened quotum.counters[] := '{}';
BEGIN
    IF has_returns THEN
        returned := quotum.answer_returns(requests, gated, moment);
    END IF;

    FOR request IN SELECT * FROM quotum.read_batch(requests, moment) LOOP
        turn := turn + 1;
        IF returned[turn].outcome IS NOT NULL THEN
            answers[turn] := returned[turn];
            CONTINUE;
        END IF;

        request_key := length(request.tenant_id) || ' ' || request.tenant_id
            || request.idempotency_key;
        place := array_position(request_keys, request_key);
        IF place IS NOT NULL THEN
            answer := answers[place];
            answer.outcome := 'replayed';
            request.first_fingerprint := requests[place].fingerprint;
            request.first_answer := answer;
        END IF;

        outcome := CASE
            WHEN quotum.is_permitted(requests[turn]) IS NOT TRUE THEN 'forbidden'
            WHEN NOT request.is_tenant THEN 'unknown_tenant'
            WHEN request.holds_lapse_at <= moment THEN 'busy'
            WHEN request.operation = 'dry_run' THEN NULL
            WHEN request.tenant_id <> ALL (gated) THEN 'busy'
            WHEN request.operation IN ('consume', 'reserve', 'record', 'release') IS NOT TRUE
                OR requests[turn].subject IS NOT NULL THEN 'malformed'
            WHEN request.first_fingerprint = request.fingerprint THEN 'replayed'
            WHEN request.first_fingerprint IS NOT NULL THEN 'key_reused'
            WHEN request.operation = 'reserve' THEN quotum.hold_objection(requests[turn])
        END;
        IF outcome IS NOT NULL OR NOT quotum.is_timely(request.occurred_at, moment) THEN
            answers[turn] := CASE outcome
                WHEN 'replayed' THEN request.first_answer
                ELSE quotum.answer(coalesce(outcome, 'untimely'))
            END;
            CONTINUE;
        END IF;

        -- Check every item before anything is counted. An error outranks a denial.
        culprit := NULL;
        would_deny := NULL;
        observed := NULL;
        own_keys := '{}';
        standings := request.standings;
        FOR i IN 1..cardinality(request.items) LOOP
            item := request.items[i];
            standing := standings[i];
            counter_key := item.dimension || ' '
                || date_part('epoch', (standing.counter).window_start) || ' ' || request.tenant_id;
            place := array_position(counter_keys, counter_key);
            IF place IS NOT NULL THEN
                standing.counter := changed[place];
            END IF;
            IF request.occurred_at IS NOT NULL AND cardinality(opened) > 0 THEN
                standing.counter := quotum.cut_short(standing.counter, opened);
            END IF;
            IF request.is_tailored THEN
                standing := quotum.tailored(standing, request.subscription, moment);
            END IF;
            standings[i] := standing;

            fault := CASE
                WHEN counter_key = ANY (own_keys) THEN 'malformed'
                ELSE quotum.fault(request.operation, item.quantity, standing)
            END;
            own_keys[i] := counter_key;
            denial := CASE
                WHEN request.operation <> 'release' AND (fault IS NULL OR fault = 'overflow')
                THEN quotum.denial(item.quantity, request.plan, standing)
            END;
            CONTINUE WHEN fault IS NULL AND denial IS NULL;

            IF denial IS NOT NULL AND NOT standing.is_observed AND request.operation <> 'record' THEN
                culprit := coalesce(culprit, item.dimension);
                outcome := coalesce(outcome, denial);
            ELSIF fault IS NULL THEN
                observed := coalesce(observed, item.dimension);
                would_deny := coalesce(would_deny, denial);
            ELSIF quotum.is_denial(outcome) IS NOT FALSE THEN
                culprit := item.dimension;
                outcome := fault;
            END IF;
        END LOOP;

        quotas := '{}';
        IF outcome IS NOT NULL OR request.operation = 'dry_run' THEN
            FOREACH standing IN ARRAY standings LOOP
                quotas := quotas || quotum.quota(standing, request.warn_at_percent);
            END LOOP;
            answer := quotum.answer(coalesce(outcome, 'allowed'), coalesce(culprit, observed), quotas);
            answer.would_deny := CASE WHEN outcome IS NULL THEN would_deny END;
            IF quotum.is_denial(outcome) THEN
                answer.payment_required :=
                    quotum.payment_required(request.tenant_id, request.plan, moment);
                answer.upgrade_plan := CASE WHEN NOT answer.payment_required THEN
                    quotum.upgrade_plan(
                        request.plan, request.subscription, request.is_tailored, request.items,
                        standings, moment
                    )
                END;
            END IF;
            answers[turn] := answer;
            CONTINUE;
        END IF;

        FOR i IN 1..cardinality(request.items) LOOP
            standing := standings[i];
            change := request.items[i].quantity;
            IF request.operation = 'release' THEN
                change := -change;
            ELSIF request.operation = 'record' AND would_deny IS NOT NULL THEN
                denial := quotum.denial(change, request.plan, standing);
            END IF;
            IF standing.credit > 0 THEN
                standing := quotum.draw_grants(standing, change, request.idempotency_key, moment);
            END IF;
            counter := standing.counter;
            counter.used := counter.used + change;
            IF request.operation = 'reserve' THEN
                counter.reserved := counter.reserved + change;
                change := 0;
            END IF;
            standing.counter := counter;
            quota := quotum.quota(standing, request.warn_at_percent);
            quotas[i] := quota;

            IF (quota.level = 'ok' AND counter.announced_level = 'ok') IS NOT TRUE THEN
                IF counter.announced_level IS NULL THEN
                    opened := opened || counter;
                END IF;
                counter := quotum.announce(
                    standing, change, request.warn_at_percent, request.actor,
                    request.correlation_id, moment, standings[i]
                );
            END IF;
            IF request.operation = 'record' AND would_deny IS NOT NULL AND denial IS NOT NULL THEN
                PERFORM quotum.audit_usage(
                    'quota.recorded_past_limit', request.tenant_id, quota, change, '',
                    request.actor, request.correlation_id, moment
                );
            END IF;

            counter.clearance := CASE
                WHEN request.operation = 'consume' AND request.occurred_at IS NULL
                    AND standing.in_plan AND counter.reserved = 0
                THEN quotum.clearance(
                    quota, standing.credit, request.warn_at_percent, request.revision, moment,
                    least(request.changes_at, request.holds_lapse_at)
                )
            END;
            place := coalesce(array_position(counter_keys, own_keys[i]), cardinality(changed) + 1);
            counter_keys[place] := own_keys[i];
            changed[place] := counter;
        END LOOP;

        answer := quotum.answer('allowed', observed, quotas);
        answer.would_deny := would_deny;
        IF request.operation = 'reserve' THEN
            SELECT * INTO answer.reservation_id, answer.reserved_until
            FROM quotum.open_hold(requests[turn], moment);
        END IF;
        answers[turn] := answer;
        request_keys[turn] := request_key;
    END LOOP;

    IF cardinality(changed) > 0 THEN
        PERFORM quotum.write_batch(requests, answers, changed, moment);
    END IF;
    IF cardinality(opened) > 0 THEN
        PERFORM quotum.close_earlier_windows(opened);
    END IF;
    RETURN answers;
END
$$;

-- Step 4. Decides the requests in order, in memory. It writes nothing, and returns what to post.

-- What is wrong with one step, whatever the limit. NULL if nothing is.
CREATE OR REPLACE FUNCTION quotum.fault(operation text, counter quotum.counters, amount numeric)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN counter.tenant_id IS NULL THEN 'unknown_dimension'
        WHEN (counter.terms).is_guarded AND operation NOT IN ('dry_run', 'guard') THEN 'guarded'
        WHEN operation = 'release' THEN CASE
            WHEN NOT (counter.terms).is_stock THEN 'not_stock'
            WHEN -amount > counter.used - counter.reserved THEN 'not_held'
        END
        WHEN quotum.overflows(counter, amount) THEN 'overflow'
    END
$$;

-- Checks every step of a request before any is counted. An error outranks a denial. The quotas are
-- as they stand, and `needs` is what another plan would have to give.
CREATE OR REPLACE FUNCTION quotum.judge(
    request quotum.request, steps quotum.step[], counters quotum.counters[], held integer[],
    moment timestamptz, OUT answer quotum.answer, OUT needs quotum.need[]
)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    instant timestamptz := least(request.occurred_at, moment);
    step quotum.step;
    counter quotum.counters;
    fault text;
    denial text;
    is_enforced boolean;
    observed text;
BEGIN
    FOR place IN 1..cardinality(steps) LOOP
        step := steps[place];
        counter := counters[step.slot];
        -- A pass holds one window of each counter, so a request for another waits for the next.
        IF instant < counter.window_start OR instant >= counter.valid_until THEN
            answer := quotum.answer('again');
            RETURN;
        END IF;
        fault := coalesce(
            CASE WHEN request.operation <> 'guard' AND request.quantities[place] > 0 IS NOT TRUE
                THEN 'malformed'
            END,
            quotum.fault(request.operation, counter, step.total),
            CASE WHEN step.slot = ANY (held) AND request.operation <> 'dry_run' THEN 'busy' END
        );
        denial := CASE WHEN step.amount > 0 AND coalesce(fault, 'overflow') = 'overflow' THEN
            quotum.denial(counter, step.total)
        END;
        is_enforced := NOT (counter.terms).is_observed AND request.operation NOT IN ('record', 'import');

        IF denial IS NOT NULL AND is_enforced THEN
            answer.dimension := coalesce(answer.dimension, counter.dimension);
            answer.outcome := coalesce(answer.outcome, denial);
        ELSIF denial IS NOT NULL AND fault IS NULL THEN
            observed := coalesce(observed, counter.dimension);
            answer.would_deny := coalesce(answer.would_deny, denial);
        ELSIF fault IS NOT NULL AND quotum.is_denial(answer.outcome) IS NOT FALSE THEN
            answer.dimension := request.dimensions[place];
            answer.outcome := fault;
        END IF;
        answer.quotas := answer.quotas || quotum.quota(counter);
        IF is_enforced THEN
            needs := needs || ROW(
                counter.dimension, (counter.terms).seats, (counter.terms).extra, quotum.charged(counter),
                counter.credit, CASE WHEN fault IS NULL THEN step.total END
            )::quotum.need;
        END IF;
    END LOOP;

    IF answer.outcome IS NULL THEN
        answer.outcome := 'allowed';
        answer.dimension := observed;
    ELSE
        answer.would_deny := NULL;
    END IF;
END
$$;

-- Counts one step. What the allowance cannot cover is drawn from grants, as far as they reach.
CREATE OR REPLACE FUNCTION quotum.count_step(
    request quotum.request, before quotum.counters, amount numeric,
    OUT counter quotum.counters, OUT events quotum.event[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    drawn numeric := CASE WHEN request.operation IN ('consume', 'reserve', 'record') THEN least(
        greatest(amount - quotum.room((before.terms).allowance, quotum.charged(before), 0), 0),
        before.credit
    ) ELSE 0 END;
    announced record;
BEGIN
    counter := before;
    counter.used := greatest(counter.used + amount, 0);
    counter.granted := counter.granted + drawn;
    counter.credit := counter.credit - drawn;
    IF request.operation = 'reserve' THEN
        counter.reserved := counter.reserved + amount;
    END IF;
    announced := quotum.announce(request, before, counter);
    counter := announced.counter;
    events := announced.events;

    IF request.operation = 'import' THEN -- It tells of the past, so its levels are not news.
        events := ARRAY[
            quotum.usage_event('quota.usage_imported', request, quotum.quota(counter), amount, 'imported')
        ];
    ELSIF request.operation = 'record' AND quotum.denial(before, amount) IS NOT NULL THEN
        events := events
            || quotum.usage_event('quota.recorded_past_limit', request, quotum.quota(counter), amount);
    END IF;
END
$$;

-- The counters that it returns are NULL where nothing was counted.
CREATE OR REPLACE FUNCTION quotum.apply(
    requests quotum.request[], steps quotum.step[], ends integer[], held integer[],
    is_careful boolean, moment timestamptz,
    INOUT counters quotum.counters[], INOUT answers quotum.answer[], INOUT keys text[],
    OUT entries quotum.entry[], OUT draws quotum.draw[], OUT events quotum.event[], OUT deferred text[]
)
LANGUAGE plpgsql AS $$
DECLARE
    request quotum.request;
    turn integer := 0;
    first integer;
    last integer := 0;
    step quotum.step;
    counter quotum.counters;
    needs_judging boolean;
    judged record;
    counted record;
    answer quotum.answer;
    quotas quotum.quota[];
    earlier integer;
    is_counted boolean[] := array_fill(false, ARRAY[cardinality(counters)]);
    -- A flood of denials asks the same few questions.
    question text;
    upgrades jsonb := '{}';
    debts jsonb := '{}';
BEGIN
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        CONTINUE WHEN ends[turn] IS NULL;
        first := last + 1;
        last := ends[turn];

        -- Within its counter's headroom, a step has nothing to judge.
        FOR place IN first..last LOOP
            step := steps[place];
            counter := counters[step.slot];
            needs_judging := (
                step.amount > 0 AND counter.used + step.total < counter.headroom
                AND request.operation = CASE WHEN (counter.terms).is_guarded THEN 'guard' ELSE 'consume' END
                AND least(request.occurred_at, moment) >= counter.window_start
                AND moment < counter.valid_until AND step.slot = ANY (held) IS NOT TRUE
            ) IS NOT TRUE;
            EXIT WHEN needs_judging;
        END LOOP;

        -- A repeat that has nothing to judge is caught when its key is stored.
        IF needs_judging OR is_careful OR deferred IS NOT NULL THEN
            earlier := array_position(keys COLLATE "C", request.idempotency_key || E'\n' || request.tenant_id);
            IF request.tenant_id = ANY (deferred) THEN -- Its requests keep their order.
                answers[turn] := quotum.answer('again');
                CONTINUE;
            ELSIF earlier IS NOT NULL AND request.operation <> 'dry_run' THEN
                answers[turn] := quotum.replay(request, requests[earlier].fingerprint, answers[earlier]);
                CONTINUE;
            END IF;
        END IF;

        IF needs_judging THEN
            judged := quotum.judge(request, steps[first:last], counters, held, moment);
            answer := judged.answer;
            IF answer.outcome = 'again' THEN
                deferred := deferred || request.tenant_id;
            ELSIF quotum.is_denial(answer.outcome) THEN
                question := concat((counter.terms).plan, judged.needs);
                IF NOT upgrades ? question THEN
                    upgrades[question] := to_jsonb(quotum.upgrade_plan((counter.terms).plan, judged.needs));
                END IF;
                IF NOT debts ? request.tenant_id THEN
                    debts[request.tenant_id] :=
                        to_jsonb(quotum.payment_required(request.tenant_id, (counter.terms).plan, moment));
                END IF;
                answer.payment_required := debts -> request.tenant_id;
                answer.upgrade_plan := CASE WHEN NOT answer.payment_required THEN upgrades ->> question END;
            END IF;
            IF answer.outcome <> 'allowed' OR request.operation = 'dry_run' THEN
                answers[turn] := answer;
                CONTINUE;
            END IF;
        END IF;

        quotas := NULL;
        FOR place IN first..last LOOP
            IF first < last THEN
                step := steps[place];
                counter := counters[step.slot];
            END IF;
            IF needs_judging THEN
                counted := quotum.count_step(request, counter, step.amount);
                step.amount := (counted.counter).used - counter.used;
                events := events || counted.events;
                IF (counted.counter).granted > counter.granted THEN
                    draws := draws || ROW(
                        request.tenant_id, request.idempotency_key, counter.dimension,
                        (counted.counter).granted - counter.granted
                    )::quotum.draw;
                END IF;
                counter := counted.counter;
            ELSE
                counter.used := counter.used + step.amount;
            END IF;
            counters[step.slot] := counter;
            is_counted[step.slot] := true;
            entries := array_append(entries, quotum.entry(request, counter, step.amount, moment));
            quotas := array_append(quotas, quotum.quota(counter));
        END LOOP;

        keys[turn] := nullif(request.idempotency_key, '') || E'\n' || request.tenant_id;
        IF needs_judging THEN
            answer.quotas := quotas;
            answers[turn] := CASE request.operation
                WHEN 'reserve' THEN quotum.with_reservation(answer, request, moment) ELSE answer
            END;
        ELSE
            answers[turn] := quotum.answer('allowed', NULL, quotas);
        END IF;
    END LOOP;

    FOREACH earlier IN ARRAY array_positions(is_counted, false) LOOP
        counters[earlier] := NULL;
    END LOOP;
    keys := CASE WHEN deferred IS NOT NULL THEN keys END; -- Only another pass needs them.
END
$$;

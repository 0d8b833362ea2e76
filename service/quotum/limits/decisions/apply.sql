-- Step 4. Decides the requests in order, in memory. It writes nothing, and returns what to post.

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
    prepaid numeric;
    entry quotum.entry;
    postings quotum.posting[];
    posting quotum.posting;
    drawn numeric[]; -- What the last step on each counter took from grants.
    earlier integer;
    -- For each counter, the last turn that changed it, and the last that began with it and was denied.
    counted_in integer[] := array_fill(0, ARRAY[cardinality(counters)]);
    denied_in integer[];
    -- A flood of denials asks the same few questions.
    question text;
    questions text[] := '{}';
    offers quotum.answer[];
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
            -- A denial stands for a repeat of its request until one of its counters changes.
            earlier := denied_in[steps[first].slot];
            IF request.fingerprint = requests[earlier].fingerprint
                AND request.operation = requests[earlier].operation
                AND request.quantities = requests[earlier].quantities -- SQL by hand brings its own fingerprint.
            THEN
                FOR place IN first..last LOOP
                    earlier := CASE WHEN counted_in[steps[place].slot] < earlier THEN earlier END;
                END LOOP;
                IF earlier IS NOT NULL THEN
                    answers[turn] := answers[earlier];
                    CONTINUE;
                END IF;
            END IF;

            judged := quotum.judge(request, steps[first:last], counters, held, moment);
            answer := judged.answer;
            IF answer.outcome = 'again' THEN
                deferred := deferred || request.tenant_id;
            ELSIF quotum.is_denial(answer.outcome) THEN
                question := concat((counter.terms).plan, judged.needs);
                IF question <> ALL (questions) THEN
                    questions := array_append(questions, question);
                    offers := array_append(offers, quotum.offer((counter.terms).plan, judged.needs));
                END IF;
                earlier := array_position(questions, question);
                answer.payment_required := answer.outcome <> 'budget_exceeded' AND coalesce(
                    nullif(answers[denied_in[steps[first].slot]].payment_required, false),
                    quotum.payment_required(request.tenant_id, (counter.terms).plan, moment)
                );
                answer.upgrade_plan :=
                    CASE WHEN NOT answer.payment_required THEN offers[earlier].upgrade_plan END;
                answer.packs := offers[earlier].packs;
                -- Late usage stays in its window however long it waits.
                answer.retry_at := CASE WHEN request.occurred_at IS NULL THEN
                    quotum.retry_at(steps[first:last], counters, moment)
                END;
                denied_in[steps[first].slot] := turn;
            END IF;
            IF answer.outcome <> 'allowed' OR request.operation = 'dry_run' THEN
                answers[turn] := quotum.with_quotas(answer, steps[first:last], counters, moment);
                CONTINUE;
            END IF;
        END IF;

        keys[turn] := nullif(request.idempotency_key, '') || E'\n' || request.tenant_id;
        postings := NULL;
        FOR place IN first..last LOOP
            IF first < last THEN
                step := steps[place];
                counter := counters[step.slot];
            END IF;
            IF needs_judging AND (
                request.operation = 'consume' AND counter.used + step.amount < counter.headroom
                    AND counter.credit = 0 AND step.is_allowance_only IS NOT TRUE
            ) IS NOT TRUE THEN
                -- An import does not say when in its window the use was, so it skips shorter caps.
                CONTINUE WHEN request.operation = 'import'
                    AND counter.window_start > counters[step.capped].window_start;
                IF (counter.terms).shared_price IS NOT NULL THEN
                    step.total := step.amount;
                    counters := quotum.after_spending(counters, step);
                END IF;
                IF step.is_allowance_only THEN
                    step.amount := step.amount - drawn[step.capped];
                END IF;
                counted := quotum.count_step(request, counter, step.amount, CASE WHEN counter.credit > 0 THEN
                    quotum.capped_room(step.slot, steps[place:last], counters)
                END, moment);
                step.amount := (counted.counter).used - counter.used;
                drawn[step.slot] := (counted.counter).granted - counter.granted;
                draws := draws || counted.draws;
                prepaid := CASE WHEN request.operation <> 'reserve' THEN
                    nullif((counted.counter).prepaid - coalesce(counter.prepaid, 0), 0)
                END;
                events := events || counted.events;
                counter := counted.counter;
                counted_in[step.slot] := CASE WHEN quotum.has_passed(counter, moment) THEN 0 ELSE turn END;
            ELSE
                counter.used := counter.used + step.amount;
                prepaid := NULL;
                IF needs_judging THEN
                    drawn[step.slot] := 0;
                END IF;
                counted_in[step.slot] := turn;
            END IF;
            counters[step.slot] := counter;

            IF step.rate IS NULL THEN
                entry := quotum.entry(request, counter, step.amount, moment, prepaid);
            ELSIF counted_in[step.slot] > 0 OR drawn[step.slot] > 0 OR step.capped IS NULL THEN
                posting := ROW(
                    counter.dimension, counter.entity, counter.window_start, step.amount, step.rate,
                    step.item, prepaid
                );
                postings := array_append(postings, posting);
                entry.postings := array_append(entry.postings, posting);
            END IF;
            IF place = last OR steps[place + 1].rate IS NULL THEN
                entries := array_append(entries, entry);
            END IF;
        END LOOP;

        IF first = last AND NOT needs_judging THEN
            answers[turn] := quotum.answer('allowed', NULL, ARRAY[quotum.quota(counter)]);
            CONTINUE;
        ELSIF NOT needs_judging THEN
            answer := quotum.answer('allowed');
        ELSIF request.operation = 'reserve' THEN
            answer := quotum.with_reservation(answer, request, moment);
        END IF;
        answer.postings := postings;
        answers[turn] := quotum.with_quotas(answer, steps[first:last], counters, moment);
    END LOOP;

    FOREACH earlier IN ARRAY array_positions(counted_in, 0) LOOP
        counters[earlier] := NULL;
    END LOOP;
    keys := CASE WHEN deferred IS NOT NULL THEN keys END; -- Only another pass needs them.
END
$$;

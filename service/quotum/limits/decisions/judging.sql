-- Whether a request passes.

-- What entities hold of a stock's cap, whether the batch has their counters or not.
CREATE OR REPLACE FUNCTION quotum.held_by_entities(cap quotum.counters, counters quotum.counters[])
RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(sum(firm), 0) FROM (
            SELECT DISTINCT ON (entity) used - reserved AS firm
            FROM (SELECT 1 AS age, * FROM unnest(counters) UNION ALL SELECT 2, * FROM quotum.counters) AS each
            WHERE (tenant_id, dimension) = (cap.tenant_id, cap.dimension) AND entity <> ''
            ORDER BY entity, age
        ) AS latest
    );
END
$$;

-- What is wrong with one step, whatever the limit. NULL if nothing is.
CREATE OR REPLACE FUNCTION quotum.fault(operation text, counter quotum.counters, amount numeric)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN counter.tenant_id IS NULL THEN 'unknown_dimension'
        WHEN (counter.terms).is_guarded AND operation NOT IN ('dry_run', 'guard') THEN 'guarded'
        WHEN operation = 'release' THEN CASE
            -- A cap may be newer than what is released.
            WHEN (counter.terms).role = 'cap' AND (counter.entity = '' OR NOT (counter.terms).is_stock)
                THEN NULL
            WHEN NOT (counter.terms).is_stock THEN 'not_stock'
            WHEN -amount > counter.used - counter.reserved THEN 'not_held'
        END
        WHEN (counter.terms).needs_entity AND amount > 0 AND operation NOT IN ('import', 'set')
            THEN 'missing_entity'
        WHEN quotum.overflows(counter, amount) THEN 'overflow'
    END
$$;

-- A step's counter. Past a cap on the allowance alone, the capped dimension's grants still pay.
CREATE OR REPLACE FUNCTION quotum.counter_of(step quotum.step, counters quotum.counters[])
RETURNS quotum.counters
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    counter quotum.counters := counters[step.slot];
BEGIN
    IF step.is_allowance_only THEN
        counter.credit := counters[step.capped].credit;
    END IF;
    RETURN counter;
END
$$;

-- The answer with a quota for each item, and one for each pool and cap that the items reach.
CREATE OR REPLACE FUNCTION quotum.with_quotas(
    answer quotum.answer, steps quotum.step[], counters quotum.counters[], moment timestamptz
) RETURNS quotum.answer
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    step quotum.step;
    counter quotum.counters;
    quotas quotum.quota[];
    related quotum.quota[];
    shown integer[] := '{}';
BEGIN
    FOREACH step IN ARRAY steps LOOP
        counter := counters[step.slot];
        IF step.rate IS NULL THEN
            quotas := array_append(quotas, quotum.quota(counter));
        ELSIF step.slot <> ALL (shown) AND (counter.terms).needs_entity IS NULL
            AND NOT quotum.has_passed(counter, moment)
        THEN
            related := array_append(related, quotum.quota(counter));
            shown := array_append(shown, step.slot);
        END IF;
    END LOOP;
    answer.quotas := quotas;
    answer.related_quotas := related;
    RETURN answer;
END
$$;

-- How many prepaid units would make room for that much. None help with a budget on the usage itself.
CREATE OR REPLACE FUNCTION quotum.shortfall(counter quotum.counters, amount numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN quotum.overflows(counter, amount) OR quotum.used(counter) + amount > (counter.terms).budget
            AND (counter.terms).role IS NULL THEN 'Infinity'
        -- A stock's grants raise its limit, so they must first make up for what it holds past that.
        WHEN (counter.terms).is_stock AND (counter.terms).role IS NULL
            THEN counter.used + amount - coalesce((counter.terms).allowance, 0)
        ELSE amount - least(
            quotum.room((counter.terms).allowance, quotum.charged(counter), counter.credit),
            quotum.budget_room(counter)
        )
    END
$$;

-- Checks every step of a request before any is counted. An error outranks a denial. `needs` is what
-- another plan would have to give.
CREATE OR REPLACE FUNCTION quotum.judge(
    request quotum.request, steps quotum.step[], counters quotum.counters[], held integer[],
    moment timestamptz, OUT answer quotum.answer, OUT needs quotum.need[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    instant timestamptz := least(request.occurred_at, moment);
    step quotum.step;
    counter quotum.counters;
    fault text;
    denial text;
    is_enforced boolean;
    observed text;
    payer text;
BEGIN
    FOREACH step IN ARRAY steps LOOP
        counter := quotum.counter_of(step, counters);
        -- A pass holds one window of each counter, so a request for another waits for the next.
        IF instant < counter.window_start OR instant >= counter.valid_until
            OR instant > counter.window_start AND counter.used = 0 AND (counter.terms).lingers = '0'
                AND quotum.is_unopened_session(counter, moment)
        THEN
            answer := quotum.answer('again');
            RETURN;
        END IF;
        fault := coalesce(
            CASE WHEN request.operation <> 'guard' AND request.quantities[step.item] > 0 IS NOT TRUE
                THEN 'malformed'
            END,
            quotum.fault(request.operation, counter, step.total),
            CASE WHEN step.slot = ANY (held) AND request.operation <> 'dry_run' THEN 'busy' END
        );
        -- A release that names no entity frees only what no entity holds.
        IF request.operation = 'release' AND fault IS NULL AND (counter.terms).needs_entity IS NOT NULL
            AND (counter.terms).is_stock AND -step.total > counter.used - counter.reserved
            AND -step.total > counters[step.capped].used - counters[step.capped].reserved
                - quotum.held_by_entities(counter, counters)
        THEN
            fault := 'held_by_entities';
        END IF;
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
            answer.dimension := coalesce(counter.dimension, request.dimensions[step.item]);
            answer.outcome := fault;
        END IF;
        IF is_enforced AND (counter.terms).needs_entity IS NULL
            AND (denial IS NOT NULL OR NOT quotum.has_passed(counter, moment))
        THEN
            payer := CASE WHEN step.is_allowance_only THEN counters[step.capped].dimension
                WHEN (counter.terms).role IS NULL THEN counter.dimension
            END;
            needs := needs || ROW(
                counter.dimension, (counter.terms).role IS NOT NULL, (counter.terms).seats,
                (counter.terms).extra, quotum.carried_units(counter), quotum.charged(counter),
                counter.credit,
                -- No plan helps with an error or with a budget.
                CASE WHEN fault IS NULL AND step.total > quotum.budget_room(counter) IS NOT TRUE
                    THEN step.total
                END,
                payer, CASE WHEN denial IS NOT NULL THEN quotum.shortfall(counter, step.total) END
            )::quotum.need;
        END IF;
        IF (counter.terms).shared_price IS NOT NULL THEN
            counters := quotum.after_spending(counters, step);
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

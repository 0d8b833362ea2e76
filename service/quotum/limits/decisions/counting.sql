-- Counts one step. What the allowance cannot cover, or may not because its caps leave only
-- `capped_room`, is drawn from grants, as far as they reach. On a metered dimension, prepaid grants
-- pay as soon as the included part is used, and so come before the rest of the allowance.
CREATE OR REPLACE FUNCTION quotum.count_step(
    request quotum.request, before quotum.counters, amount numeric, capped_room numeric, moment timestamptz,
    OUT counter quotum.counters, OUT events quotum.event[], OUT draws quotum.draw[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    room numeric := least(quotum.room((before.terms).allowance, quotum.charged(before), 0), capped_room);
    prepaid numeric := 0;
    drawn numeric := 0;
    announced record;
BEGIN
    counter := before;
    counter.used := greatest(counter.used + amount, counter.reserved);
    IF before.credit > 0 AND request.operation IN ('consume', 'reserve', 'record') THEN
        IF before.prepaid_credit > 0 THEN
            prepaid := least(
                greatest(amount - least(quotum.included_room(before), room), 0), before.prepaid_credit
            );
            counter.prepaid := coalesce(counter.prepaid, 0) + prepaid;
            counter.prepaid_credit := counter.prepaid_credit - prepaid;
        END IF;
        drawn := least(
            greatest(amount - prepaid - room, 0), before.credit - coalesce(before.prepaid_credit, 0)
        );
        counter.granted := counter.granted + prepaid + drawn;
        counter.credit := counter.credit - prepaid - drawn;
        IF prepaid > 0 THEN
            draws := ARRAY[ROW(
                request.tenant_id, request.idempotency_key, counter.dimension, counter.window_start, prepaid,
                true, quotum.unpaid(before)
            )::quotum.draw];
        END IF;
        IF drawn > 0 THEN
            draws := draws || ROW(
                request.tenant_id, request.idempotency_key, counter.dimension, counter.window_start, drawn,
                CASE WHEN (counter.terms).included IS NOT NULL THEN false END, NULL
            )::quotum.draw;
        END IF;
    END IF;
    IF request.operation = 'reserve' THEN
        counter.reserved := counter.reserved + amount;
    END IF;
    announced := quotum.announce(request, before, moment, counter);
    counter := announced.counter;
    events := announced.events;

    IF request.operation = 'import' THEN -- It tells of the past, so its levels are not news.
        events := CASE WHEN counter.dimension = request.dimensions[1] THEN ARRAY[
            quotum.usage_event('quota.usage_imported', request, quotum.quota(counter), amount, 'imported')
        ] END;
    END IF;
END
$$;

-- The least room that the enforced caps on a counter's allowance have. NULL if it has none.
CREATE OR REPLACE FUNCTION quotum.capped_room(slot integer, steps quotum.step[], counters quotum.counters[])
RETURNS numeric
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    step quotum.step;
    cap quotum.counters;
    room numeric;
BEGIN
    FOREACH step IN ARRAY steps LOOP
        CONTINUE WHEN (step.capped = slot AND step.is_allowance_only) IS NOT TRUE;
        cap := counters[step.slot];
        CONTINUE WHEN (cap.terms).is_observed;
        room := least(
            room, quotum.room((cap.terms).allowance, quotum.charged(cap), 0), quotum.budget_room(cap)
        );
    END LOOP;
    RETURN room;
END
$$;

-- When a denied request would pass, if nothing else were used.

-- How much of what the reservations with these keys free goes back to grants that have ended by that
-- instant: their own draws, and the latest prepaid ones, as far as included units take their place.
CREATE OR REPLACE FUNCTION quotum.lost_to_grants(
    counter quotum.counters, keys text[], freed numeric, instant timestamptz
) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT greatest(
            sum(drawn.quantity) FILTER (WHERE idempotency_key = ANY (keys)),
            least(coalesce(sum(drawn.quantity), 0), (counter.terms).included - quotum.unpaid(counter) + freed),
            0
        )
        FROM (
            SELECT * FROM quotum.draws
            WHERE tenant_id = counter.tenant_id AND idempotency_key = ANY (keys)
                AND dimension || '' = counter.dimension AND window_start = counter.window_start
            UNION (
                SELECT * FROM quotum.draws
                WHERE (tenant_id, dimension, window_start)
                        = (counter.tenant_id, counter.dimension, counter.window_start)
                    AND counter.prepaid > 0 AND unpaid_before IS NOT NULL
                ORDER BY drawn_at DESC LIMIT 100
            )
        ) AS drawn
        JOIN quotum.grants ON (grants.tenant_id, id) = (drawn.tenant_id, grant_id)
        WHERE revoked_at IS NOT NULL OR expires_at <= instant
    );
END
$$;

-- When enough of the counter's reservations will have lapsed. It looks at the tenant's next hundred,
-- and at its leases: a holder that still renews gives an idle block back within two seconds.
CREATE OR REPLACE FUNCTION quotum.lapses_by(counter quotum.counters, lacking numeric, instant timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    reservation quotum.reservations;
    decision quotum.decisions;
    keys text[];
    freed numeric := 0;
    due timestamptz;
BEGIN
    FOREACH reservation IN ARRAY ARRAY(
        SELECT reservations FROM quotum.reservations
        WHERE tenant_id = counter.tenant_id AND holder IS NOT NULL AND status <> 'settled'
            AND status || '' = 'open' AND renewed_at + quotum.longest_term() > instant
        LIMIT 100
    ) || ARRAY(
        SELECT reservations FROM quotum.reservations
        WHERE tenant_id = counter.tenant_id AND status = 'open' AND holder IS NULL
        ORDER BY expires_at LIMIT 100
    ) LOOP
        IF reservation.holder IS NOT NULL THEN
            reservation.expires_at := instant + interval '2 seconds';
        END IF;
        due := greatest(due, reservation.expires_at);
        decision := quotum.held_by(reservation);
        keys := keys || reservation.idempotency_key;
        SELECT freed - coalesce(sum(posting.amount), 0) INTO freed
        FROM quotum.later_entries(decision, 'lapse', -1, decision.outstanding, '', '', '') AS entry,
            quotum.postings_of(entry) AS posting
        WHERE quotum.counts(counter, posting, reservation.expires_at);
        CONTINUE WHEN freed < lacking;
        IF counter.granted = 0
            OR freed - quotum.lost_to_grants(counter, keys, freed, greatest(instant, due)) >= lacking
        THEN
            RETURN due;
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

-- When the counter will have room for that much on its present terms, or infinity. If only carried
-- units can make it up, this is an instant before which they cannot have.
CREATE OR REPLACE FUNCTION quotum.has_room_at(counter quotum.counters, amount numeric, instant timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    terms quotum.terms := counter.terms;
    budget numeric := quotum.budget(counter) + quotum.credit_past_budget(counter);
    lacking numeric := greatest(
        amount - counter.credit + quotum.charged(counter) - coalesce(terms.allowance, 0),
        amount + quotum.used(counter) - least(budget, 9223372036854775807)
    );
    due timestamptz := counter.window_end;
    windows numeric;
BEGIN
    IF amount > budget THEN
        RETURN 'infinity';
    ELSIF amount > coalesce(terms.renewed, 0) + counter.credit THEN
        windows := ceil(least(lacking, amount - counter.credit) / nullif(terms.renewed, 0));
        due := CASE WHEN amount <= terms.renewed + terms.most_carried + counter.credit AND windows < 10000
            THEN due + (windows - 1) * interval '23 hours' -- No window that rolls over is shorter.
        END;
    ELSIF terms.lingers > '0' THEN
        SELECT coalesce(min(window_end), due) + terms.lingers INTO due FROM (
            SELECT window_end, sum(used - granted) OVER (ORDER BY window_start) AS freed
            FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
                AND window_start < counter.window_start AND window_end > instant - terms.lingers
        ) AS slices
        WHERE freed >= lacking;
    END IF;
    IF counter.reserved > 0 AND amount + counter.used > terms.spend_limit THEN
        lacking := greatest(lacking, least(
            amount + counter.used - trunc(terms.spend_limit - quotum.past_spend_cap(counter, instant), 9),
            amount + quotum.unpaid(counter) - terms.included - coalesce(counter.prepaid_credit, 0)
        ));
    END IF;
    IF lacking > 0 AND lacking <= counter.reserved + coalesce(counter.other_reserved, 0) THEN
        due := least(due, quotum.lapses_by(counter, lacking, instant));
    END IF;
    RETURN coalesce(due, 'infinity');
END
$$;

-- NULL if waiting cannot help. Where the rights change first, it asks again as of that instant.
CREATE OR REPLACE FUNCTION quotum.retry_at(steps quotum.step[], counters quotum.counters[], moment timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    instant timestamptz := moment;
    due timestamptz;
    certain_until timestamptz;
    step quotum.step;
    counter quotum.counters;
    later quotum.counters;
BEGIN
    FOR attempt IN 1..12 LOOP
        due := instant;
        certain_until := 'infinity';
        FOREACH step IN ARRAY steps LOOP
            counter := quotum.counter_of(step, counters);
            certain_until := least(certain_until, (counter.terms).holds_until, CASE
                WHEN step.total > (counter.terms).renewed + counter.credit THEN counter.window_end
            END);
            CONTINUE WHEN (counter.terms).is_observed
                OR quotum.denial(counter, step.total) IS NULL AND NOT quotum.overflows(counter, step.total);
            due := greatest(
                due, least(quotum.has_room_at(counter, step.total, instant), (counter.terms).holds_until)
            );
        END LOOP;
        IF due IN (instant, 'infinity') OR due < certain_until THEN
            RETURN nullif(due, 'infinity');
        END IF;

        instant := due;
        FOREACH step IN ARRAY steps LOOP
            counter := counters[step.slot];
            later := (quotum.load_counters(ARRAY[
                ROW(counter.tenant_id, counter.dimension, counter.entity, instant, NULL)::quotum.counter_key
            ], instant))[1];
            IF later.window_start = counter.window_start THEN -- The batch may have used more than is stored.
                later.used := counter.used;
                later.granted := counter.granted;
            END IF;
            later.credit := least(later.credit, counter.credit); -- It may have drawn on grants, too.
            counters[step.slot] := later;
        END LOOP;
    END LOOP;
    RETURN NULL;
END
$$;

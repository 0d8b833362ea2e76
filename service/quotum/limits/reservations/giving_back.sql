-- What settlements, lapses and refunds share. Callers hold the gate.

-- What a consumption still has counted, in the order of its items.
CREATE OR REPLACE FUNCTION quotum.outstanding(decision quotum.decisions)
RETURNS TABLE (
    place integer, dimension text, window_start timestamptz, occurred_at timestamptz, quantity bigint
)
LANGUAGE sql IMMUTABLE AS $$
    SELECT i, decision.quotas[i].dimension, coalesce(decision.quotas[i].window_start, '-infinity'),
        least(decision.occurred_at, decision.decided_at), decision.outstanding[i]
    FROM generate_subscripts(decision.outstanding, 1) AS i
$$;

-- What the request names of each of the consumption's items, and the first dimension of which it
-- names more than is outstanding.
CREATE OR REPLACE FUNCTION quotum.named_quantities(
    request quotum.request, decision quotum.decisions, OUT quantities bigint[], OUT excess text
)
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    SELECT array_agg(coalesce(named.quantity, 0) ORDER BY place) FILTER (WHERE place IS NOT NULL), (
        array_agg(dimension ORDER BY ordinality) FILTER (WHERE ordinality IS NOT NULL AND (
            named.quantity BETWEEN 0 AND coalesce(counted.quantity, 0) IS NOT TRUE
            OR array_position(request.dimensions, dimension) <> ordinality
        ))
    )[1]
    INTO quantities, excess
    FROM unnest(request.dimensions, request.quantities) WITH ORDINALITY AS named (dimension, quantity)
    FULL JOIN quotum.outstanding(decision) AS counted USING (dimension);
END
$$;

-- What changing each item by `sign` times that quantity posts to other counters, at the rates of the
-- consumption. None holds more than it counted: a cap on the allowance left out what grants paid,
-- and that is what goes back first.
CREATE OR REPLACE FUNCTION quotum.later_postings(
    decision quotum.decisions, sign integer, quantities bigint[]
) RETURNS SETOF quotum.posting
LANGUAGE sql IMMUTABLE AS $$
    SELECT dimension, entity, window_start,
        sign * (least(kept + so_far, counted) - least(kept + so_far - part, counted)), rate, item,
        NULL::numeric
    FROM (
        SELECT *, quantities[item] * rate AS part, sum(amount) OVER counter AS counted,
            sum(quantities[item] * rate) OVER (counter ORDER BY item) AS so_far,
            sum(CASE WHEN sign < 0 THEN (decision.outstanding[item] - quantities[item]) * rate ELSE 0 END)
                OVER counter AS kept
        FROM unnest(decision.postings) WINDOW counter AS (PARTITION BY dimension, entity)
    ) AS posting
$$;

-- The entries that change each of a consumption's items by `sign` times that quantity.
CREATE OR REPLACE FUNCTION quotum.later_entries(
    decision quotum.decisions, operation text, sign integer, quantities bigint[], reference text,
    actor text, correlation_id text, refund_key text DEFAULT NULL
) RETURNS SETOF quotum.entry
LANGUAGE sql IMMUTABLE AS $$
    SELECT decision.tenant_id, operation, dimension, window_start, sign * quantities[place]::numeric,
        NULL::numeric, occurred_at, coalesce(refund_key, decision.idempotency_key), reference, actor,
        correlation_id, CASE WHEN refund_key IS NOT NULL THEN decision.idempotency_key END,
        CASE WHEN decision.postings IS NOT NULL THEN ARRAY(
            SELECT posting FROM quotum.later_postings(decision, sign, quantities) AS posting WHERE item = place
        ) END,
        NULL::numeric, decision.labels
    FROM quotum.outstanding(decision)
$$;

-- Gives units back to where they came from: to grants first, and to the windows that counted them,
-- unless those have passed or are gone. Returns the quota of each entry's own window, in order.
CREATE OR REPLACE FUNCTION quotum.give_back(
    request quotum.request, entries quotum.entry[], moment timestamptz
) RETURNS quotum.quota[]
LANGUAGE plpgsql AS $$
DECLARE
    tenant text := entries[1].tenant_id;
    keys quotum.counter_key[] := ARRAY(
        SELECT DISTINCT quotum.key_of(tenant, posting)
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting
    );
    restored record := quotum.restore_draws(tenant, entries, keys, moment);
    counters quotum.counters[] := restored.counters;
    settled numeric[] := restored.settled;
    prepaid numeric[] := restored.prepaid;
    moved numeric[] := restored.moved;
    entry quotum.entry;
    posting quotum.posting;
    postings quotum.posting[];
    slot integer;
    shown integer[] := '{}';
    counter quotum.counters;
    announced record;
    posted quotum.entry[];
    events quotum.event[];
    quotas quotum.quota[];
BEGIN
    FOREACH entry IN ARRAY entries LOOP
        postings := NULL;
        FOR posting IN SELECT * FROM quotum.postings_of(entry) LOOP
            slot := array_position(keys, quotum.key_of(tenant, posting));
            counter := counters[slot];
            IF posting.rate IS NULL AND slot <> ALL (shown) THEN
                shown := shown || slot;
            END IF;
            CONTINUE WHEN posting.amount = 0 AND coalesce(moved[slot], 0) = 0;
            IF counter.tenant_id IS NULL OR quotum.has_passed(counter, moment) THEN
                -- No counter takes it, but reports still sum what a pool spent.
                IF posting.rate IS NOT NULL AND posting.dimension = ANY (quotum.spendable()) THEN
                    postings := postings || posting;
                END IF;
                CONTINUE;
            END IF;
            IF entry.operation = 'refund' THEN -- A correction may have lowered a cap.
                posting.amount := greatest(posting.amount, counter.reserved - counter.used);
            END IF;
            counter.used := counter.used + posting.amount;
            IF entry.operation IN ('unreserve', 'lapse') THEN
                counter.reserved := counter.reserved + posting.amount;
                counter.used := counter.used + coalesce(moved[slot], 0);
                posting.amount := posting.amount + coalesce(moved[slot], 0);
                moved[slot] := NULL;
            ELSIF entry.operation IN ('settle', 'forfeit') THEN
                IF entry.operation = 'forfeit' THEN
                    counter.unreported := greatest(coalesce(counter.unreported, 0) + posting.amount, 0);
                END IF;
                announced := quotum.announce(request, counters[slot], moment, counter);
                counter := announced.counter;
                events := events || announced.events;
            ELSIF posting.rate IS NULL THEN
                announced := quotum.throttle(counter, ARRAY[
                    quotum.usage_event('quota.refunded', request, quotum.quota(counter), -posting.amount)
                ], moment);
                counter := announced.counter;
                events := events || announced.events;
            END IF;
            IF (counter.terms).spend_limit IS NOT NULL THEN
                counter.revision := NULL;
            END IF;
            counters[slot] := counter;
            -- What is prepaid goes with the usage that it pays for, so that no dispatch parts them.
            IF prepaid[slot] <> 0 THEN
                settled[slot] := settled[slot] - greatest(posting.amount, 0);
                posting.prepaid := nullif(prepaid[slot] - least(greatest(prepaid[slot], 0), settled[slot]), 0);
                prepaid[slot] := prepaid[slot] - coalesce(posting.prepaid, 0);
            END IF;
            IF posting.rate IS NULL THEN
                entry.prepaid := posting.prepaid;
                entry.used_after := quotum.used(counter);
            ELSE
                postings := postings || posting;
            END IF;
        END LOOP;
        CONTINUE WHEN entry.quantity = 0;
        entry.used_after := coalesce(entry.used_after, 0);
        entry.postings := postings;
        posted := array_append(posted, entry);
    END LOOP;

    FOREACH slot IN ARRAY shown LOOP
        CONTINUE WHEN counters[slot].tenant_id IS NULL;
        quotas := array_append(quotas, quotum.quota(counters[slot]));
    END LOOP;
    IF posted IS NOT NULL THEN
        PERFORM quotum.post(
            ARRAY(SELECT stored FROM unnest(counters) AS stored WHERE NOT quotum.has_passed(stored, moment)),
            posted, NULL, events, moment
        );
    END IF;
    RETURN coalesce(quotas, '{}');
END
$$;

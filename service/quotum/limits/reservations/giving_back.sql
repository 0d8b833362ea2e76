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

-- The entries that change each of a consumption's items by `sign` times that quantity.
CREATE OR REPLACE FUNCTION quotum.later_entries(
    decision quotum.decisions, operation text, sign integer, quantities bigint[], reference text,
    actor text, correlation_id text, refund_key text DEFAULT NULL
) RETURNS SETOF quotum.entry
LANGUAGE sql IMMUTABLE AS $$
    SELECT decision.tenant_id, operation, dimension, window_start, sign * quantities[place]::numeric,
        NULL::numeric, occurred_at, coalesce(refund_key, decision.idempotency_key), reference, actor,
        correlation_id, CASE WHEN refund_key IS NOT NULL THEN decision.idempotency_key END
    FROM quotum.outstanding(decision)
$$;

-- Gives units back to where they came from: to grants first, and to the window that counted them.
-- Returns a quota for each window that retention has not removed, in the order of the entries.
CREATE OR REPLACE FUNCTION quotum.give_back(
    request quotum.request, entries quotum.entry[], moment timestamptz
) RETURNS quotum.quota[]
LANGUAGE plpgsql AS $$
DECLARE
    tenant text := entries[1].tenant_id;
    restored quotum.posting[] := quotum.restore_grants(tenant, entries);
    share quotum.posting;
    entry quotum.entry;
    keys quotum.counter_key[] := '{}';
    slots integer[];
    counters quotum.counters[];
    counter quotum.counters;
    announced record;
    posted quotum.entry[];
    events quotum.event[];
    key quotum.counter_key;
BEGIN
    FOREACH entry IN ARRAY entries LOOP
        key := ROW(tenant, entry.dimension, '', NULL, entry.window_start);
        IF array_position(keys, key) IS NULL THEN
            keys := keys || key;
        END IF;
        slots := array_append(slots, array_position(keys, key));
    END LOOP;
    counters := quotum.load_counters(keys, moment);
    FOREACH share IN ARRAY restored LOOP
        key := ROW(tenant, share.dimension, share.entity, NULL, share.window_start);
        counters[array_position(keys, key)].granted :=
            counters[array_position(keys, key)].granted - share.amount;
    END LOOP;

    FOR place IN 1..cardinality(entries) LOOP
        entry := entries[place];
        CONTINUE WHEN entry.quantity = 0 OR counters[slots[place]].tenant_id IS NULL;
        counter := counters[slots[place]];
        counter.used := counter.used + entry.quantity;
        IF entry.operation IN ('unreserve', 'lapse') THEN
            counter.reserved := counter.reserved + entry.quantity;
        ELSIF entry.operation = 'settle' THEN
            announced := quotum.announce(request, counters[slots[place]], counter);
            counter := announced.counter;
            events := events || announced.events;
        ELSE
            events := events
                || quotum.usage_event('quota.refunded', request, quotum.quota(counter), -entry.quantity);
        END IF;
        counters[slots[place]] := counter;
        entry.used_after := counter.used;
        posted := array_append(posted, entry);
    END LOOP;
    IF posted IS NOT NULL THEN
        PERFORM quotum.post(counters, posted, NULL, events, moment);
    END IF;
    RETURN ARRAY(SELECT quotum.quota(stored) FROM unnest(counters) AS stored WHERE tenant_id IS NOT NULL);
END
$$;

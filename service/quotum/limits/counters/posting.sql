CREATE OR REPLACE FUNCTION quotum.entry(
    request quotum.request, counter quotum.counters, quantity numeric, moment timestamptz,
    prepaid numeric DEFAULT NULL
) RETURNS quotum.entry
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        request.tenant_id, request.operation, counter.dimension, counter.window_start, quantity,
        quotum.used(counter), least(request.occurred_at, moment),
        request.idempotency_key, request.reference, request.actor, request.correlation_id,
        request.subject, NULL, prepaid, request.labels
    )::quotum.entry
$$;

CREATE OR REPLACE FUNCTION quotum.posting(
    dimension text, entity text, window_start timestamptz, amount numeric
) RETURNS quotum.posting
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(dimension, entity, window_start, amount, NULL, NULL, NULL)::quotum.posting
$$;

-- The same postings, for that many units of their item.
CREATE OR REPLACE FUNCTION quotum.at_rates(postings quotum.posting[], units numeric) RETURNS quotum.posting[]
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    FOR place IN 1..cardinality(postings) LOOP
        postings[place].amount := postings[place].rate * units;
    END LOOP;
    RETURN postings;
END
$$;

-- All that an entry posts, to its own counter first.
CREATE OR REPLACE FUNCTION quotum.postings_of(entry quotum.entry) RETURNS SETOF quotum.posting
LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest(quotum.posting(entry.dimension, '', entry.window_start, entry.quantity) || entry.postings)
$$;

-- Whether a posting is part of what the counter shows at that instant.
CREATE OR REPLACE FUNCTION quotum.counts(counter quotum.counters, posting quotum.posting, instant timestamptz)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT (posting.dimension, posting.entity) = (counter.dimension, counter.entity) AND (
        posting.window_start = counter.window_start
        OR (counter.terms).lingers > '0' AND posting.window_start + (counter.terms).lingers * 61 / 60 > instant
    )
$$;

CREATE OR REPLACE FUNCTION quotum.key_of(counter quotum.counters) RETURNS quotum.counter_key
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        counter.tenant_id, counter.dimension, counter.entity, NULL, counter.window_start
    )::quotum.counter_key
$$;

CREATE OR REPLACE FUNCTION quotum.key_of(tenant text, posting quotum.posting) RETURNS quotum.counter_key
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(tenant, posting.dimension, posting.entity, NULL, posting.window_start)::quotum.counter_key
$$;

-- Every change of usage is written here. Only erasure and retention touch counters and the ledger
-- otherwise. It passes over NULL counters.
CREATE OR REPLACE FUNCTION quotum.post(
    changed quotum.counters[], entries quotum.entry[], draws quotum.draw[], events quotum.event[],
    moment timestamptz
) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    counter quotum.counters;
    place integer := 0;
    wanted integer := 0;
    updated integer;
    ordered text[];
    new_or_closed quotum.counter_key[];
    carrying quotum.counter_key[];
    spenders quotum.counter_key[];
BEGIN
    FOREACH counter IN ARRAY changed LOOP
        place := place + 1;
        CONTINUE WHEN counter.tenant_id IS NULL;
        wanted := wanted + 1;
        CONTINUE WHEN counter.entity = '' AND counter.valid_until > moment AND NOT (counter.terms).keeps_order;
        IF counter.entity <> '' THEN
            changed[place].entity_used := counter.used;
        END IF;
        IF (counter.terms).keeps_order THEN
            ordered := array_append(ordered, counter.tenant_id);
        END IF;
        IF (counter.terms).shared_price IS NOT NULL THEN
            spenders := spenders || quotum.key_of(counter);
        END IF;
        IF counter.valid_until <= moment THEN
            new_or_closed := new_or_closed || quotum.key_of(counter);
            IF counter.carried IS NOT NULL OR (counter.terms).most_carried IS NOT NULL THEN
                carrying := carrying || quotum.key_of(counter);
            END IF;
        END IF;
    END LOOP;
    -- Settlement keeps one position in each tenant's entries, so their ids must commit in order.
    -- Taking the gate here, before any id is drawn, makes that so whoever calls.
    IF ordered IS NOT NULL THEN
        PERFORM FROM quotum.tenants WHERE id = ANY (ordered) FOR NO KEY UPDATE;
    END IF;

    UPDATE quotum.counters SET
        window_end = new.window_end, calendar_date = new.calendar_date,
        used = new.used, granted = new.granted, reserved = new.reserved,
        carried_kept = new.carried_kept, announced_level = new.announced_level,
        announced_limit = new.announced_limit, announced_at = new.announced_at,
        revision = new.revision, valid_until = new.valid_until, terms = new.terms,
        credit = new.credit, headroom = new.headroom, other_used = new.other_used,
        other_granted = new.other_granted, other_reserved = new.other_reserved,
        entity_used = new.entity_used, prepaid = new.prepaid, prepaid_credit = new.prepaid_credit,
        announced_percent = new.announced_percent, announced_low = new.announced_low,
        unreported = new.unreported
    FROM unnest(changed) AS new
    -- A join's plan would hang on statistics.
    WHERE counters.ctid = (
        SELECT ctid FROM quotum.counters
        WHERE (tenant_id, dimension, entity, window_start)
            = (new.tenant_id, new.dimension, new.entity, new.window_start)
    );
    GET DIAGNOSTICS updated = ROW_COUNT;
    IF updated < wanted THEN
        WITH opened AS (
            INSERT INTO quotum.counters SELECT * FROM unnest(changed) AS new
            WHERE tenant_id IS NOT NULL AND (
                SELECT true FROM quotum.counters
                WHERE (tenant_id, dimension, entity, window_start)
                    = (new.tenant_id, new.dimension, new.entity, new.window_start)
            ) IS NULL
            RETURNING quotum.key_of(counters) AS key
        )
        SELECT new_or_closed || array_agg(key), updated + count(*) INTO new_or_closed, updated FROM opened;
        IF updated < wanted THEN
            RAISE serialization_failure USING MESSAGE = 'a counter has changed since it was read';
        END IF;
    END IF;

    INSERT INTO quotum.ledger (
        tenant_id, operation, dimension, window_start, quantity, used_after, occurred_at,
        idempotency_key, reference, actor, correlation_id, refunded_key, postings, prepaid, labels,
        recorded_at, incarnation
    )
    SELECT *, moment, (SELECT quotum.incarnation()) FROM unnest(entries);

    IF new_or_closed IS NOT NULL THEN
        PERFORM quotum.update_other_windows(new_or_closed, moment);
        PERFORM quotum.carry_forward(closed) FROM unnest(carrying) AS closed;
    END IF;
    IF spenders IS NOT NULL THEN
        PERFORM quotum.forget_spend_limits(spenders, moment);
    END IF;
    IF draws IS NOT NULL THEN
        PERFORM quotum.draw_grants(draws, moment);
    END IF;
    IF events IS NOT NULL THEN
        INSERT INTO quotum.billing_events (
            tenant_id, type, actor, reason, correlation_id, data, occurred_at
        )
        SELECT *, moment FROM unnest(events);
    END IF;
END
$$;

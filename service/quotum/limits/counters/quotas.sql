-- What a counter and its terms come to. These read no table.

-- Usage past a lowered allowance is not charged to grants, so their credit is usable in full.
CREATE OR REPLACE FUNCTION quotum.room(allowance numeric, charged numeric, credit numeric)
RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(coalesce(allowance, 0) - charged, 0) + credit
$$;

-- With the other slices, if its window is a rolling one.
CREATE OR REPLACE FUNCTION quotum.used(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT counter.used + coalesce(counter.other_used, 0)
$$;

CREATE OR REPLACE FUNCTION quotum.granted(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT counter.granted + coalesce(counter.other_granted, 0)
$$;

-- What grants have paid for is never charged to the allowance as well.
CREATE OR REPLACE FUNCTION quotum.charged(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT quotum.used(counter) - quotum.granted(counter)
$$;

-- Infinite if it is unlimited, and NULL if it is not in the plan. A window that grants have paid
-- into keeps that limit when the last of them ends.
CREATE OR REPLACE FUNCTION quotum.whole_limit(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN quotum.granted(counter) = 0 AND counter.credit = 0 THEN (counter.terms).allowance
        ELSE coalesce((counter.terms).allowance, 0) + quotum.granted(counter) + counter.credit
    END
$$;

-- The usage at which the customer's own ceilings stop it. NULL if it has set none.
CREATE OR REPLACE FUNCTION quotum.budget(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT least((counter.terms).budget, trunc((counter.terms).spend_limit, 9))
$$;

-- Of a metered dimension, the usage that is included or else billed.
CREATE OR REPLACE FUNCTION quotum.unpaid(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT counter.used - coalesce(counter.prepaid, 0) - coalesce(counter.unreported, 0)
$$;

CREATE OR REPLACE FUNCTION quotum.included_room(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest((counter.terms).included - quotum.unpaid(counter), 0)
$$;

CREATE OR REPLACE FUNCTION quotum.unbilled_room(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT quotum.included_room(counter) + coalesce(counter.prepaid_credit, 0)
$$;

-- A cap that counts, but limits nothing.
CREATE OR REPLACE FUNCTION quotum.is_idle_cap(counter quotum.counters) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT ((counter.terms).role = 'cap' AND (counter.terms).allowance = 'Infinity') IS TRUE
        AND quotum.budget(counter) IS NULL
$$;

-- A cap has credit only if it is on the allowance, and then grants pay past its budget too.
CREATE OR REPLACE FUNCTION quotum.credit_past_budget(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE (counter.terms).role WHEN 'cap' THEN counter.credit ELSE 0 END
$$;

CREATE OR REPLACE FUNCTION quotum.budget_room(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT quotum.budget(counter) - least(quotum.used(counter), quotum.budget(counter))
        + quotum.credit_past_budget(counter)
$$;

CREATE OR REPLACE FUNCTION quotum.overflows(counter quotum.counters, amount numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT quotum.used(counter) + amount > numeric '9223372036854775807'
$$;

-- The only place that builds a quota. Whole numbers never show more than there is. What most counters
-- lack has its own branches, since Postgres sets up each expression that a transaction reaches.
CREATE OR REPLACE FUNCTION quotum.quota(counter quotum.counters) RETURNS quotum.quota
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    terms quotum.terms := counter.terms;
    whole numeric := terms.allowance;
    remaining numeric;
    ceiling bigint;
BEGIN
    IF terms.lingers > '0' THEN
        counter.used := quotum.used(counter);
        counter.granted := quotum.granted(counter);
        counter.reserved := counter.reserved + coalesce(counter.other_reserved, 0);
        counter.other_used := NULL;
        counter.other_granted := NULL;
        counter.window_end := counter.window_end + terms.lingers;
    END IF;
    remaining := least(
        quotum.room(whole, counter.used - counter.granted, counter.credit),
        numeric '9223372036854775807' - counter.used
    );
    IF counter.granted + counter.credit > 0 THEN
        whole := quotum.whole_limit(counter);
    END IF;
    IF num_nonnulls(terms.budget, terms.spend_limit) > 0 AND whole IS NOT NULL THEN
        whole := least(whole, quotum.budget(counter));
        remaining := least(remaining, quotum.budget_room(counter));
    END IF;
    ceiling := quotum.capped(whole);
    IF ceiling IS NULL THEN
        remaining := NULL;
    END IF;
    RETURN ROW(
        counter.dimension,
        ceil(counter.used),
        whole IS NOT NULL,
        ceiling,
        CASE
            WHEN whole IS NULL OR remaining = 0 THEN 'exhausted'
            WHEN counter.used * 100 >= least(whole, 9223372036854775807) * terms.warn_at_percent
                AND ceiling IS NOT NULL THEN 'warning'
            ELSE quotum.usage_level 'ok'
        END,
        nullif(counter.window_start, '-infinity'),
        nullif(counter.window_end, 'infinity'),
        floor(remaining),
        CASE WHEN counter.reserved > 0 THEN ceil(counter.reserved) END, -- A NULL takes no room.
        CASE WHEN terms.is_exact THEN trim_scale(counter.used) END,
        CASE WHEN terms.is_exact THEN trim_scale(remaining) END,
        nullif(counter.entity, '')
    )::quotum.quota;
END
$$;

-- Why the limit does not allow that much more, or NULL if it does.
CREATE OR REPLACE FUNCTION quotum.denial(counter quotum.counters, amount numeric) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    room numeric := quotum.room((counter.terms).allowance, quotum.charged(counter), counter.credit);
BEGIN
    RETURN CASE
        WHEN quotum.whole_limit(counter) IS NULL THEN
            CASE WHEN (counter.terms).plan IS NULL THEN 'no_subscription' ELSE 'not_in_plan' END
        WHEN quotum.budget_room(counter) < least(amount, room) THEN CASE
            -- No higher budget would make room in a counter that is full.
            WHEN quotum.overflows(counter, quotum.budget_room(counter) + 1e-18) THEN 'limit_exceeded'
            ELSE 'budget_exceeded'
        END
        WHEN amount > room OR room < 'Infinity' AND quotum.overflows(counter, amount)
            THEN 'limit_exceeded'
    END;
END
$$;

-- The usage below which a further use is not denied, draws on no grant and reaches no new level.
-- It holds once the counter's present level has been announced.
CREATE OR REPLACE FUNCTION quotum.headroom(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT least(
        coalesce((counter.terms).allowance, 0) + quotum.granted(counter),
        quotum.budget(counter),
        9223372036854775807,
        CASE WHEN counter.prepaid_credit > 0 OR (counter.terms).shared_price IS NOT NULL THEN
            counter.used + quotum.included_room(counter)
        END,
        CASE counter.announced_level WHEN 'ok' THEN
            quotum.capped(least(quotum.whole_limit(counter), quotum.budget(counter)))
                * 0.01 * (counter.terms).warn_at_percent
        END
    ) - coalesce(counter.other_used, 0)
$$;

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

-- A cap that counts, but limits nothing.
CREATE OR REPLACE FUNCTION quotum.is_idle_cap(counter quotum.counters) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT ((counter.terms).role = 'cap' AND (counter.terms).allowance = 'Infinity') IS TRUE
        AND (counter.terms).budget IS NULL
$$;

-- NULL if the customer has set no budget.
CREATE OR REPLACE FUNCTION quotum.budget_room(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT (counter.terms).budget - least(quotum.used(counter), (counter.terms).budget)
$$;

CREATE OR REPLACE FUNCTION quotum.overflows(counter quotum.counters, amount numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT quotum.used(counter) + amount > numeric '9223372036854775807'
$$;

-- The only place that builds a quota. Whole numbers never show more than there is.
CREATE OR REPLACE FUNCTION quotum.quota(counter quotum.counters) RETURNS quotum.quota
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    used numeric := quotum.used(counter);
    whole numeric := quotum.whole_limit(counter);
    ceiling bigint := quotum.capped(CASE WHEN whole > (counter.terms).budget THEN (counter.terms).budget ELSE whole END);
    remaining numeric := CASE WHEN ceiling IS NOT NULL THEN least(
        quotum.room((counter.terms).allowance, quotum.charged(counter), counter.credit),
        quotum.budget_room(counter), numeric '9223372036854775807' - used
    ) END;
BEGIN
    RETURN ROW(
        counter.dimension,
        ceil(used),
        whole IS NOT NULL,
        ceiling,
        CASE
            WHEN whole IS NULL OR remaining = 0 THEN 'exhausted'
            WHEN used * 100 >= least(whole, (counter.terms).budget, 9223372036854775807) * (counter.terms).warn_at_percent
                AND ceiling IS NOT NULL THEN 'warning'
            ELSE quotum.usage_level 'ok'
        END,
        nullif(counter.window_start, '-infinity'),
        nullif(counter.window_end + coalesce((counter.terms).lingers, '0'), 'infinity'),
        floor(remaining),
        nullif(ceil(counter.reserved + coalesce(counter.other_reserved, 0)), 0), -- A NULL takes no room.
        CASE WHEN (counter.terms).is_exact THEN trim_scale(used) END,
        CASE WHEN (counter.terms).is_exact THEN trim_scale(remaining) END,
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
        WHEN quotum.budget_room(counter) < least(amount, room) THEN 'budget_exceeded'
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
        (counter.terms).budget,
        9223372036854775807,
        CASE counter.announced_level WHEN 'ok' THEN
            quotum.capped(least(quotum.whole_limit(counter), (counter.terms).budget))
                * 0.01 * (counter.terms).warn_at_percent
        END
    ) - coalesce(counter.other_used, 0)
$$;

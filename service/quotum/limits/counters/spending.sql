-- What a metered dimension's usage costs, and the cap that a customer sets on that.

-- What rollover adds to a window's free units: those that it took over, less those that it passed on
-- and that later windows have spent. Late usage would otherwise get them a second time.
CREATE OR REPLACE FUNCTION quotum.rollover_balance(counter quotum.counters) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN quotum.carried_units(counter) - coalesce((
        SELECT quotum.spent_later(counter, coalesce(carriable, 0))
        FROM quotum.dimensions,
            quotum.given_from(counter.tenant_id, dimensions, counter.window_end - interval '1 microsecond')
        WHERE id = counter.dimension
            AND EXISTS (SELECT FROM quotum.plan_limits WHERE dimension = counter.dimension AND rolls_over)
    ), 0);
END
$$;

-- What is included in a window, with what rollover adds. After a move to a lower plan it keeps
-- the most that any plan has included. Decisions and settlement both ask here.
CREATE OR REPLACE FUNCTION quotum.included_in(counter quotum.counters, by_plan numeric) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN quotum.rollover_balance(counter) + greatest(by_plan, (
        SELECT included FROM quotum.included_usage
        WHERE (tenant_id, dimension, window_start)
            = (counter.tenant_id, counter.dimension, counter.window_start)
    ));
END
$$;

-- In minor units, with places enough that no rounding of it reaches the nine that an amount has.
CREATE OR REPLACE FUNCTION quotum.unit_price(price jsonb) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT (price -> 'amount_minor')::numeric(100, 70) / (price -> 'per')::numeric
$$;

-- The overage of the billing period that holds an instant, at the present plan's prices. A window
-- that lies partly in the period counts whole. `open` has counters to take in place of the stored.
CREATE OR REPLACE FUNCTION quotum.spending_at(
    tenant text, instant timestamptz, moment timestamptz, open quotum.counters[] DEFAULT NULL
) RETURNS quotum.spending
LANGUAGE plpgsql STABLE AS $$
DECLARE
    held record;
    month record;
    period tstzrange;
    spending quotum.spending;
BEGIN
    SELECT rights.*, overage INTO held FROM quotum.rights(tenant, moment) AS rights
    JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version);
    month := quotum.calendar_window('month', held.time_zone, instant, NULL, NULL);
    period := coalesce(
        quotum.billing_window('billing_period', held.subscription, instant),
        tstzrange(month.window_start, month.window_end)
    );
    SELECT max(price ->> 'currency'), coalesce(round(sum(units * quotum.unit_price(price)), 40), 0),
        (
            SELECT value::bigint FROM quotum.overrides_at(tenant, moment)
            WHERE (entity, kind) = ('', 'spend_cap')
        ),
        lower(period), upper(period)
    INTO spending
    FROM jsonb_each(held.overage) AS priced (metered, price), LATERAL (
        SELECT sum(greatest(
            coalesce(quotum.unpaid(shown), quotum.unpaid(stored)) - quotum.included_in(
                stored, quotum.included(metered, held.plan, held.plan_version, (held.subscription).quantity)
            ),
            0
        )) AS units
        FROM quotum.counters AS stored LEFT JOIN unnest(open) AS shown USING (dimension, window_start)
        WHERE (stored.tenant_id, stored.dimension, stored.entity) = (tenant, metered COLLATE "C", '')
            AND stored.window_end > lower(period) AND stored.window_start < upper(period)
    ) AS overage;
    RETURN spending;
END
$$;

-- Works out the usage at which this counter would reach the tenant's spend cap.
CREATE OR REPLACE FUNCTION quotum.with_spend_cap(
    counter quotum.counters, held_version integer, instant timestamptz, moment timestamptz
) RETURNS quotum.counters
LANGUAGE plpgsql STABLE AS $$
DECLARE
    overage jsonb := (
        SELECT terms.overage FROM quotum.plan_versions AS terms
        WHERE (plan, version) = ((counter.terms).plan, held_version)
    );
    price numeric := nullif(quotum.unit_price(overage -> counter.dimension), 0);
    spending quotum.spending;
BEGIN
    IF price IS NULL THEN
        RETURN counter;
    END IF;
    instant := coalesce(instant, least(moment, counter.window_end - interval '1 microsecond'));
    spending := quotum.spending_at(counter.tenant_id, instant, moment);
    -- The last term keeps the rounding of a quotient from denying the very last unit.
    counter.terms.spend_limit := counter.used + quotum.unbilled_room(counter)
        + greatest(spending.cap_minor - spending.amount_minor, 0) / price + 1e-20;
    counter.terms.shared_price := CASE WHEN overage - counter.dimension <> '{}' THEN price END;
    counter.terms.holds_until := least((counter.terms).holds_until, spending.period_end, counter.window_end);
    counter.valid_until := least(counter.valid_until, spending.period_end);
    RETURN counter;
END
$$;

-- By how many of this counter's units the overage has passed the cap, as it has if that was lowered.
CREATE OR REPLACE FUNCTION quotum.past_spend_cap(counter quotum.counters, instant timestamptz) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT greatest(amount_minor - cap_minor, 0) / quotum.unit_price(overage -> counter.dimension)
        FROM quotum.spending_at(counter.tenant_id, instant, instant), quotum.rights(counter.tenant_id, instant)
        JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version)
    );
END
$$;

-- What one step spends is no longer there for the tenant's other priced dimensions.
CREATE OR REPLACE FUNCTION quotum.after_spending(counters quotum.counters[], step quotum.step)
RETURNS quotum.counters[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    spender quotum.counters := counters[step.slot];
    spent numeric := (spender.terms).shared_price
        * least(greatest(step.total - quotum.unbilled_room(spender), 0), step.amount);
    other quotum.counters;
BEGIN
    FOR slot IN 1..cardinality(counters) LOOP
        other := counters[slot];
        CONTINUE WHEN slot = step.slot OR other.tenant_id <> spender.tenant_id
            OR (other.terms).shared_price IS NULL;
        counters[slot].terms.spend_limit := greatest(
            (other.terms).spend_limit - spent / (other.terms).shared_price,
            other.used + quotum.unbilled_room(other)
        );
    END LOOP;
    RETURN counters;
END
$$;

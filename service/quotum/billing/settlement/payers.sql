-- Usage belongs to the subscription item that pays for it. That item gives the customer, the
-- invoice's period, and whether an invoice will still come.

-- How sure it is that the item bills that meter, from 1 to 3. NULL if it does not.
CREATE OR REPLACE FUNCTION quotum.meter_match(item quotum.stripe_items, meter_name text)
RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    names text[] := ARRAY(
        SELECT event_name FROM quotum.meter_prices() WHERE price_id = item.price_id
        UNION ALL
        SELECT event_name FROM quotum.stripe_meters
        WHERE id = item.stripe_meter_id AND event_name IS NOT NULL
    );
BEGIN
    IF names <> '{}' THEN
        RETURN CASE WHEN meter_name = ANY (names) THEN 3 END;
    ELSIF item.is_metered IS NOT NULL THEN
        RETURN CASE WHEN item.is_metered THEN 2 END;
    END IF;
    -- 0.1.0 kept only the price. One beside a plan that the catalog does not sell is likely metered.
    RETURN (
        SELECT 1 FROM quotum.subscriptions
        WHERE (gateway, gateway_subscription_id) = ('stripe', item.subscription_id)
            AND NOT EXISTS (SELECT FROM quotum.prices WHERE stripe_price_id = item.price_id)
            AND NOT EXISTS (SELECT FROM quotum.meter_prices() WHERE event_name = meter_name)
        LIMIT 1
    );
END
$$;

-- Stripe gives whole seconds, so usage in the second of a cancellation may have come before it.
CREATE OR REPLACE FUNCTION quotum.item_life(item quotum.stripe_items) RETURNS tstzrange
LANGUAGE sql STABLE AS $$
    SELECT tstzrange(item.since, item.until + item.is_cut_short::integer * interval '1 second')
$$;

-- The item's billing period at that instant, as reported or else as it follows from the nearest.
CREATE OR REPLACE FUNCTION quotum.item_period(item quotum.stripe_items, instant timestamptz)
RETURNS tstzrange
LANGUAGE plpgsql STABLE AS $$
DECLARE
    months integer := 12 * date_part('year', item.period_length)
        + date_part('month', item.period_length);
    period tstzrange;
    next_start timestamptz;
    bound timestamptz;
BEGIN
    SELECT (array_agg(each ORDER BY each DESC) FILTER (WHERE lower(each) <= instant))[1],
        min(lower(each)) FILTER (WHERE lower(each) > instant)
    INTO period, next_start FROM unnest(item.periods) AS each;
    bound := coalesce(upper(period), next_start, item.anchor);
    IF period @> instant THEN
        NULL;
    ELSIF months > 0 THEN
        period := quotum.months_from(bound, item.anchor, months, instant, 'UTC');
    ELSE
        bound := date_bin(item.period_length, instant, bound);
        period := tstzrange(bound, bound + extract(epoch FROM item.period_length) * interval '1 second');
    END IF;
    RETURN period * tstzrange(NULL, next_start);
END
$$;

-- The tenant's items that bill that meter at that instant, the one with the best claim first.
CREATE OR REPLACE FUNCTION quotum.paying_items(
    tenant text, meter_name text, instant timestamptz, granting_subscription text DEFAULT NULL
) RETURNS SETOF quotum.stripe_items
LANGUAGE sql STABLE AS $$
    SELECT item.* FROM quotum.stripe_items AS item, quotum.meter_match(item, meter_name) AS match
    WHERE tenant_id = tenant AND quotum.item_life(item) @> instant AND match IS NOT NULL
    ORDER BY instant >= until IS TRUE, match DESC, instant < trial_end IS TRUE,
        -- A backdated subscription takes nothing from one that was running.
        instant < first_seen_at, subscription_id IS DISTINCT FROM granting_subscription,
        since DESC, subscription_id, price_id
$$;

-- What is sent after this is on no invoice. NULL if the batch has no period.
CREATE OR REPLACE FUNCTION quotum.invoice_deadline(batch quotum.cost_batches, grace interval)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    item quotum.stripe_items;
    period_end timestamptz;
BEGIN
    SELECT * INTO item FROM quotum.paying_items(batch.tenant_id, batch.event_name, batch.stamped_at)
    WHERE customer_id = batch.customer_id LIMIT 1;
    IF NOT FOUND THEN
        RETURN batch.period_end + grace;
    END IF;
    period_end := upper(quotum.item_period(item, batch.stamped_at));
    IF item.is_cut_short AND item.until < period_end THEN
        RETURN item.until - interval '1 microsecond';
    END IF;
    RETURN least(period_end, item.until) + grace;
END
$$;

-- Why a batch that counts as done is not on exactly one invoice of its payer. NULL if it is, or if
-- Quotum is told too little of Stripe's subscriptions to say.
CREATE OR REPLACE FUNCTION quotum.invoice_fault(batch quotum.cost_batches) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    items quotum.stripe_items[] := ARRAY(
        SELECT quotum.paying_items(batch.tenant_id, batch.event_name, batch.stamped_at)
    );
    -- The batch may span a change of payer that was not known when it was made.
    first_payers text[] := ARRAY(
        SELECT customer_id
        FROM quotum.paying_items(batch.tenant_id, batch.event_name, batch.first_used_at)
    );
    item quotum.stripe_items;
BEGIN
    IF batch.state <> 'settled' THEN
        RETURN CASE WHEN (batch.state, batch.reason) = ('unbilled', 'no_customer')
            AND (items <> '{}' OR first_payers <> '{}') THEN 'never_sent' END;
    END IF;
    SELECT * INTO item FROM unnest(items) WHERE customer_id = batch.customer_id LIMIT 1;
    IF NOT FOUND THEN
        -- Stripe bills by customer, so another tenant's item will do.
        SELECT * INTO item FROM quotum.stripe_items AS each
        WHERE customer_id = batch.customer_id AND quotum.item_life(each) @> batch.stamped_at
            AND quotum.meter_match(each, batch.event_name) IS NOT NULL
        ORDER BY is_cut_short LIMIT 1;
        IF FOUND AND items <> '{}' THEN
            RETURN 'wrong_customer';
        ELSIF NOT FOUND THEN
            RETURN CASE WHEN EXISTS (SELECT FROM quotum.stripe_items WHERE is_metered) OR EXISTS (
                SELECT FROM quotum.stripe_items
                WHERE tenant_id = batch.tenant_id OR customer_id = batch.customer_id
            ) THEN 'no_subscription' END;
        END IF;
    END IF;

    IF first_payers <> '{}' AND batch.customer_id <> ALL (first_payers) THEN
        RETURN 'partly_wrong_customer';
    ELSIF item.is_cut_short AND item.until < upper(quotum.item_period(item, batch.stamped_at)) THEN
        IF batch.is_late OR batch.last_sent_at >= upper(quotum.item_life(item)) THEN
            RETURN 'sent_after_the_end';
        ELSIF item.lacks_final_invoice THEN
            RETURN 'no_final_invoice';
        END IF;
    END IF;
    RETURN (
        SELECT 'billed_twice' FROM unnest(items) AS each
        WHERE customer_id = batch.customer_id AND batch.stamped_at >= until IS NOT TRUE
            AND quotum.meter_match(each, batch.event_name) = 3
        HAVING count(DISTINCT subscription_id) > 1
    );
END
$$;

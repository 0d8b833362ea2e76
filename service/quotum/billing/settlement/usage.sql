-- Which ledger entries are metered, and under which terms.

-- What a tenant's entries post to metered dimensions. The meter is that of the time at which the
-- usage happened, so a refund goes where its consumption went. It is NULL for usage that is never sent.
-- The end of a reservation is no usage, but it can change how much of the usage is prepaid.
CREATE OR REPLACE FUNCTION quotum.metered_entries(tenant text, after bigint, through bigint)
RETURNS TABLE (
    id bigint, meter_id uuid, dimension text, window_start timestamptz, quantity numeric,
    prepaid numeric, occurred_at timestamptz, recorded_at timestamptz
)
LANGUAGE sql STABLE AS $$
    SELECT entry.id, meter.id, entry.dimension, window_start,
        CASE WHEN operation IN ('unreserve', 'lapse', 'forfeit') THEN 0 ELSE amount END, coalesce(prepaid, 0),
        occurred_at, recorded_at
    FROM quotum.postings AS entry
    LEFT JOIN LATERAL (
        SELECT meters.id FROM quotum.meters, LATERAL (
            -- Ids only break ties.
            SELECT CASE WHEN operation = 'refund' AND occurred_at IN (since, until) THEN (
                SELECT max(id) FROM quotum.ledger
                WHERE tenant_id = tenant AND idempotency_key = entry.refunded_key
            ) ELSE entry.id END AS origin
        ) AS consumption
        WHERE meters.dimension = entry.dimension AND operation <> 'import' AND entry.id > since_entry
            AND (occurred_at, origin) > (since, since_entry)
            AND (until IS NULL OR (occurred_at, origin) <= (until, until_entry))
        LIMIT 1
    ) AS meter ON true
    WHERE tenant_id = tenant AND entry.id > after AND entry.id <= through
        AND (operation IN ('consume', 'record', 'settle', 'refund', 'import') OR prepaid <> 0)
        AND entry.dimension = ANY (ARRAY(SELECT dimension FROM quotum.meters))
$$;

-- The id after which a tenant's entries have yet to be gathered. NULL if nothing was ever metered.
CREATE OR REPLACE FUNCTION quotum.dispatch_position(tenant text) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        (SELECT last_entry FROM quotum.dispatched WHERE tenant_id = tenant),
        (SELECT min(since_entry) FROM quotum.meters)
    );
END
$$;

CREATE OR REPLACE FUNCTION quotum.is_unsettled(tenant text, entry bigint) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN entry > quotum.dispatch_position(tenant) OR EXISTS (
        SELECT FROM quotum.cost_batches
        WHERE tenant_id = tenant AND is_open AND entry BETWEEN first_entry AND last_entry
    );
END
$$;

-- `span` is the stretch of time around an instant in which no subscription or metered item of the
-- tenant starts, renews or ends. The plan and the seats are the highest subscription's.
--
-- The item that bills the meter gives the customer and the period. Without one, the customer is the
-- highest subscription's, or else the tenant's own, and the period ends with the first invoice that
-- could hold the usage, which another subscription's start does not bring forward.
CREATE OR REPLACE FUNCTION quotum.billing_terms(
    tenant text, meter_name text, instant timestamptz, moment timestamptz,
    OUT span tstzrange, OUT customer text, OUT invoiced_together tstzrange,
    OUT period_end timestamptz, OUT held_plan text, OUT held_version integer, OUT seats bigint,
    OUT is_paying boolean
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    held quotum.subscriptions;
    highest quotum.subscriptions;
    starts timestamptz;
    ends timestamptz;
    bounds timestamptz[] := '{}';
    bound timestamptz;
    highest_ends timestamptz;
    item quotum.stripe_items;
BEGIN
    span := '(,)';
    FOR held IN
        SELECT each.* FROM quotum.subscriptions AS each WHERE tenant_id = tenant
        ORDER BY (status = 'unpaid' AND past_due_since <= instant) IS NOT TRUE,
            (SELECT rank FROM quotum.plans WHERE id = quotum.plan_at(each, instant)) NULLS FIRST,
            instant < trial_ends_at IS NOT TRUE,
            CASE WHEN count(*) OVER () > 1 THEN quotum.amount_given(each, plan, plan_version) END,
            least(billing_anchor, activated_at, created_at), sequence
    LOOP
        starts := least(quotum.first_period_start(held), held.created_at);
        ends := quotum.end_of(held, moment);
        bounds := bounds || ARRAY[starts, ends, quotum.first_period_start(held), held.next_plan_at];
        CONTINUE WHEN instant < starts OR instant >= ends;
        span := span * coalesce(quotum.billing_period(held, instant), '(,)');
        IF num_nonnulls(held.activated_at, held.trial_ends_at) > 0 OR held.status = 'active' THEN
            IF held.plan <> '' THEN -- One that holds only add-ons or metered prices sets no terms.
                highest := held;
            END IF;
            highest_ends := least(ends, upper(quotum.billing_period(held, instant)), CASE
                WHEN instant < quotum.first_period_start(held) THEN quotum.first_period_start(held)
            END);
            period_end := least(period_end, CASE held.gateway WHEN 'stripe' THEN highest_ends END);
        END IF;
    END LOOP;

    FOR item IN
        SELECT * FROM quotum.stripe_items AS each WHERE tenant_id = tenant AND EXISTS (
            SELECT FROM quotum.meters WHERE quotum.meter_match(each, event_name) IS NOT NULL
        )
    LOOP
        bounds := bounds || ARRAY[item.since, item.until];
        IF quotum.item_life(item) @> instant THEN
            span := span * quotum.item_period(item, instant);
        END IF;
    END LOOP;
    FOREACH bound IN ARRAY array_remove(bounds, NULL) LOOP
        span := span * CASE
            WHEN bound <= instant THEN tstzrange(bound, NULL) ELSE tstzrange(NULL, bound)
        END;
    END LOOP;

    SELECT * INTO item
    FROM quotum.paying_items(tenant, meter_name, instant, highest.gateway_subscription_id) LIMIT 1;
    IF FOUND THEN
        invoiced_together := quotum.item_period(item, instant) * quotum.item_life(item);
        period_end := least(upper(invoiced_together), item.until);
    ELSE
        invoiced_together := span;
        period_end := coalesce(period_end, highest_ends);
    END IF;
    customer := coalesce(
        nullif(item.customer_id, ''),
        (
            SELECT nullif(max(customer_id), '') FROM quotum.stripe_items
            WHERE subscription_id = highest.gateway_subscription_id AND highest.gateway = 'stripe'
        ),
        (SELECT stripe_customer_id FROM quotum.tenants WHERE id = tenant),
        ''
    );

    IF highest.id IS NULL THEN
        SELECT default_plan, default_plan_version INTO held_plan, held_version FROM quotum.catalog;
        is_paying := false;
        RETURN;
    END IF;
    held_plan := quotum.plan_at(highest, instant);
    held_version := CASE
        WHEN highest.next_plan_at <= instant THEN highest.next_plan_version ELSE highest.plan_version
    END;
    seats := highest.quantity;
    is_paying := instant < highest.trial_ends_at IS NOT TRUE AND (
        highest.gateway IS NOT NULL
        OR EXISTS (SELECT FROM quotum.prices WHERE plan = held_plan AND amount_minor > 0)
    );
END
$$;

-- The customer that a batch should go to, by what is known now. Empty if there is none.
CREATE OR REPLACE FUNCTION quotum.batch_customer(batch quotum.cost_batches, moment timestamptz)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A window from Redis names a customer, or a tenant, which may not have existed then.
    tenant text := coalesce(batch.customer_reference, batch.tenant_id);
    terms record := quotum.billing_terms(tenant, batch.event_name, batch.stamped_at, moment);
BEGIN
    RETURN coalesce(
        -- A correction follows what it corrects, even to the wrong customer.
        (
            SELECT customer_id FROM quotum.cost_batches
            WHERE batch.value < 0 AND value > 0 AND last_sent_at IS NOT NULL AND state <> 'voided'
                AND (tenant_id, meter_id, window_start) = (tenant, batch.meter_id, batch.window_start)
                AND terms.invoiced_together @> stamped_at
            ORDER BY stamped_at < batch.stamped_at, stamped_at LIMIT 1
        ),
        nullif(terms.customer, ''),
        (SELECT stripe_customer_id FROM quotum.tenants WHERE id = batch.tenant_id),
        ''
    );
END
$$;

-- A subscription forgets its old plan and seats, so what they included is noted now for the windows
-- that they covered. Otherwise usage that awaits dispatch would be billed on the new terms.
-- Past rights cannot tell this: they date a change at a renewal from when word of it came.
CREATE OR REPLACE FUNCTION quotum.keep_included() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    ended timestamptz := least(
        quotum.business_time(),
        CASE WHEN NEW.period_start > OLD.period_start THEN NEW.period_start END,
        OLD.next_plan_at
    );
BEGIN
    INSERT INTO quotum.included_usage AS kept
    SELECT OLD.tenant_id, meters.dimension, last_window.window_start, allowance, 0
    FROM quotum.meters,
        quotum.capped(quotum.included(meters.dimension, OLD.plan, OLD.plan_version, OLD.quantity)) AS allowance,
        LATERAL (
            SELECT window_start FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (OLD.tenant_id, meters.dimension, '')
                -- A window that opens at a renewal or a scheduled change is the new plan's.
                AND window_start <= ended AND window_start IS DISTINCT FROM OLD.next_plan_at
                AND (window_start < NEW.period_start OR NEW.period_start <= OLD.period_start)
                    IS NOT FALSE
            ORDER BY window_start DESC LIMIT 1
        ) AS last_window
    WHERE until IS NULL AND allowance > 0
    ON CONFLICT (tenant_id, dimension, window_start)
    DO UPDATE SET included = greatest(kept.included, excluded.included);
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER keep_included AFTER UPDATE OF plan, plan_version, quantity ON quotum.subscriptions
    FOR EACH ROW WHEN (
        ((OLD.plan, OLD.plan_version) <> (NEW.plan, NEW.plan_version) OR NEW.quantity < OLD.quantity)
        AND OLD.plan <> '' AND OLD.status IN ('active', 'trialing', 'past_due')
    )
    EXECUTE FUNCTION quotum.keep_included();

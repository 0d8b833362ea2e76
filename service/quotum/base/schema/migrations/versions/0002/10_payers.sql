ALTER TABLE quotum.meters ADD stripe_price_ids text[] NOT NULL DEFAULT '{}';

-- A row for each stretch of time in which a Stripe subscription had a price. It is worked out from
-- the subscription's events, and outlives them.
CREATE TABLE quotum.stripe_items (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    subscription_id text COLLATE "C" NOT NULL, -- Stripe's.
    price_id text COLLATE "C" NOT NULL,
    since timestamptz NOT NULL,
    until timestamptz,
    customer_id text COLLATE "C" NOT NULL,
    is_metered boolean, -- NULL if Stripe's word of it was not kept.
    stripe_meter_id text COLLATE "C" NOT NULL,
    first_seen_at timestamptz NOT NULL,
    trial_end timestamptz,
    -- As reported, in order. Others follow from these, the length and the anchor.
    periods tstzrange[] NOT NULL,
    period_length interval NOT NULL,
    anchor timestamptz NOT NULL,
    -- It was ended at once, so no invoice waits for its last usage.
    is_cut_short boolean NOT NULL,
    -- Stripe is known to have made no invoice then either.
    lacks_final_invoice boolean NOT NULL,
    -- Whether settlement has checked the tenant's batches against this row.
    is_reviewed boolean NOT NULL,
    PRIMARY KEY (tenant_id, subscription_id, price_id, since)
);
CREATE INDEX stripe_items_by_subscription ON quotum.stripe_items (subscription_id);
CREATE INDEX stripe_items_by_customer ON quotum.stripe_items (customer_id);
CREATE INDEX stripe_items_by_meter ON quotum.stripe_items (stripe_meter_id) WHERE is_metered;
CREATE INDEX stripe_items_to_review ON quotum.stripe_items (tenant_id) WHERE NOT is_reviewed;

-- An item names its meter by id, and the catalog by event name.
CREATE TABLE quotum.stripe_meters (
    id text COLLATE "C" PRIMARY KEY,
    event_name text COLLATE "C" -- NULL if Stripe does not list it.
);

-- When the first of its usage happened. It is stamped with the last.
ALTER TABLE quotum.cost_batches ADD first_used_at timestamptz;

ALTER TABLE quotum.cost_batches DROP CONSTRAINT sent_means_dated,
    ADD CONSTRAINT sent_means_dated CHECK (
        state NOT IN ('unknown', 'held', 'settled') OR first_sent_at IS NOT NULL
        OR reason = 'too_large'
    );

-- 0.1.0 split a value of more than 15 digits into parts.
UPDATE quotum.cost_batches SET state = 'held', reason = 'too_large'
WHERE state IN ('pending', 'waiting') AND last_sent_at IS NULL AND (tenant_id, first_entry) IN (
    SELECT tenant_id, first_entry FROM quotum.cost_batches GROUP BY 1, 2 HAVING count(first_entry) > 1
);

-- Their signatures have changed.
DROP FUNCTION IF EXISTS quotum.set_meter, quotum.billing_terms, quotum.store_batch;

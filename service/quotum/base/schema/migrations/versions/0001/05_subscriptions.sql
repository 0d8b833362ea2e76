CREATE TABLE quotum.subscriptions (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    id text COLLATE "C" NOT NULL,
    plan text COLLATE "C" NOT NULL,
    plan_version integer NOT NULL,
    status text NOT NULL CHECK (status IN (
        'incomplete', 'trialing', 'active', 'past_due', 'unpaid', 'paused', 'canceled', 'expired'
    )),
    quantity bigint NOT NULL DEFAULT 1 CHECK (quantity >= 0),
    add_ons jsonb NOT NULL DEFAULT '{}', -- The quantity of each.
    billing_interval text NOT NULL CHECK (billing_interval IN ('month', 'year')),
    billing_anchor timestamptz NOT NULL,
    -- A period that does not follow from the anchor: a trial, or one that a gateway reported.
    period_start timestamptz,
    period_end timestamptz,
    trial_ends_at timestamptz,
    -- A membership's last day, in the tenant's zone.
    valid_until date,
    -- Kept after the end only if non-payment caused it.
    past_due_since timestamptz,
    cancel_at timestamptz,
    -- False while a gateway could still take the cancellation back.
    cancel_is_final boolean NOT NULL DEFAULT true,
    pause_at timestamptz,
    next_plan text COLLATE "C",
    next_plan_version integer,
    next_plan_at timestamptz,
    next_interval text CHECK (next_interval IN ('month', 'year')),
    gateway text CHECK (gateway IN ('stripe', 'asaas')),
    gateway_subscription_id text COLLATE "C",
    gateway_status text,
    activated_at timestamptz,
    -- Nobody is notified of what fell due before this.
    imported_at timestamptz,
    ended_at timestamptz,
    created_at timestamptz NOT NULL,
    -- Breaks ties between subscriptions made at one instant of the test clock.
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (plan, plan_version) REFERENCES quotum.plan_versions,
    FOREIGN KEY (next_plan, next_plan_version) REFERENCES quotum.plan_versions MATCH FULL,
    CONSTRAINT final_means_ended CHECK ((status IN ('canceled', 'expired')) = (ended_at IS NOT NULL)),
    CONSTRAINT trials_end CHECK (status <> 'trialing' OR trial_ends_at IS NOT NULL),
    CONSTRAINT grace_has_a_start CHECK (status <> 'past_due' OR past_due_since IS NOT NULL),
    CONSTRAINT plan_changes_have_a_date CHECK ((next_plan IS NULL) = (next_plan_at IS NULL)),
    CONSTRAINT period_is_whole
        CHECK ((period_start IS NULL) = (period_end IS NULL) AND period_start < period_end),
    CONSTRAINT gateways_have_ids CHECK ((gateway IS NULL) = (gateway_subscription_id IS NULL))
);
CREATE INDEX subscriptions_by_gateway_id ON quotum.subscriptions (gateway, gateway_subscription_id)
    WHERE gateway IS NOT NULL;
CREATE UNIQUE INDEX subscriptions_mirrored_once
    ON quotum.subscriptions (gateway, gateway_subscription_id)
    WHERE gateway IS NOT NULL AND ended_at IS NULL;

-- Outlives the subscription, so that deleting one earns no second trial.
CREATE TABLE quotum.trials (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    subscription_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant_id, subscription_id)
);

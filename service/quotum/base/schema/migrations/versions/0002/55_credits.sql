ALTER TABLE quotum.dimensions
    DROP CONSTRAINT dimensions_window_kind_check,
    ADD CONSTRAINT window_is_known CHECK (window_kind IN (
        'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year', 'billing_period',
        'billing_month', 'lifetime', 'rolling', 'session'
    )),
    ADD window_seconds integer CHECK (window_seconds > 0),
    ADD costs jsonb NOT NULL DEFAULT '{}', -- An action's rate in each pool, as text.
    ADD caps text COLLATE "C" REFERENCES quotum.dimensions DEFERRABLE INITIALLY DEFERRED,
    ADD applies_to text NOT NULL DEFAULT 'all' CHECK (applies_to IN ('all', 'allowance')),
    ADD is_exact boolean NOT NULL DEFAULT false, -- A pool or its cap, which can hold a fraction.
    ADD CONSTRAINT some_windows_have_lengths
        CHECK ((window_kind IN ('rolling', 'session')) = (window_seconds IS NOT NULL));

-- What each dimension posts to beside itself. A trigger derives it, and it is NULL if none does.
ALTER TABLE quotum.catalog ADD relations jsonb;

ALTER TABLE quotum.plan_limits
    ADD rolls_over boolean NOT NULL DEFAULT false,
    ADD rollover_windows integer CHECK (rollover_windows > 0),
    ADD rollover_max bigint CHECK (rollover_max > 0);
CREATE INDEX plan_limits_rolling_over ON quotum.plan_limits (dimension) WHERE rolls_over;

-- A tenant's subscriptions and overrides tell its rights from this instant on.
ALTER TABLE quotum.tenants ADD rights_since timestamptz NOT NULL DEFAULT '-infinity';

-- Its rights before that. Between the rows it had the default plan, and nothing else.
CREATE TABLE quotum.past_rights (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants ON DELETE CASCADE,
    since timestamptz NOT NULL,
    until timestamptz NOT NULL,
    plan text COLLATE "C", -- NULL for the default plan.
    plan_version integer,
    subscription jsonb,
    limits jsonb, -- Those that overrides set.
    PRIMARY KEY (tenant_id, until)
);

ALTER TYPE quotum.quota ADD ATTRIBUTE exact_used text, ADD ATTRIBUTE exact_remaining text;

ALTER TABLE quotum.decisions
    ADD related_quotas quotum.quota[],
    -- What its items posted to other counters, so that they are given back at the same rates.
    ADD postings quotum.posting[];

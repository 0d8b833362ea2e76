ALTER TABLE quotum.dimensions
    ADD alert_at_percent integer[] NOT NULL DEFAULT '{}',
    ADD alert_below bigint;

ALTER TABLE quotum.plan_versions
    ADD included_per_seat jsonb NOT NULL DEFAULT '{}',
    ADD overage jsonb NOT NULL DEFAULT '{}'; -- The price of each metered dimension, as in the catalog.

-- A pack that leaves the catalog is retired, since a payment for it may still arrive.
CREATE TABLE quotum.packs (
    id text COLLATE "C" PRIMARY KEY,
    position integer NOT NULL,
    name text NOT NULL,
    grants jsonb NOT NULL,
    expires_after_days integer,
    prices jsonb NOT NULL,
    retired boolean NOT NULL DEFAULT false
);

ALTER TABLE quotum.grants ADD prepaid boolean NOT NULL DEFAULT false;

ALTER TABLE quotum.overrides
    DROP CONSTRAINT kind_is_known,
    ADD CONSTRAINT kind_is_known CHECK (kind IN ('limit', 'feature', 'observe', 'budget', 'spend_cap'));

ALTER TABLE quotum.counters
    ADD prepaid numeric, -- The part of `granted` that prepaid grants paid while it was metered.
    ADD prepaid_credit numeric, -- Cached: their part of `credit`.
    ADD announced_percent integer,
    ADD announced_low boolean;

ALTER TABLE quotum.draws
    ADD dimension text COLLATE "C",
    ADD window_start timestamptz,
    ADD drawn_at timestamptz,
    -- Set for a prepaid draw on a metered dimension: the window's usage before it that was not prepaid.
    ADD unpaid_before numeric;
UPDATE quotum.draws SET
    dimension = quota.dimension, window_start = coalesce(quota.window_start, '-infinity'),
    drawn_at = decided_at
FROM quotum.grants, quotum.decisions, unnest(quotas) AS quota
WHERE (grants.tenant_id, grants.id, grants.dimension) = (draws.tenant_id, grant_id, quota.dimension)
    AND (decisions.tenant_id, decisions.idempotency_key) = (draws.tenant_id, draws.idempotency_key);
SET CONSTRAINTS ALL IMMEDIATE; -- A table whose checks are still pending cannot be indexed.
CREATE INDEX draws_by_window ON quotum.draws (tenant_id, dimension, window_start, drawn_at);

-- The last denial of each limit that a billing event has told of.
CREATE TABLE quotum.denials (
    tenant_id text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions ON DELETE CASCADE,
    entity text COLLATE "C" NOT NULL,
    window_start timestamptz NOT NULL,
    allowance bigint NOT NULL,
    announced_at timestamptz NOT NULL,
    window_end timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, dimension, entity)
);

CREATE TYPE quotum.spending AS (
    currency text,
    amount_minor numeric,
    cap_minor bigint,
    period_start timestamptz,
    period_end timestamptz
);
ALTER TYPE quotum.entitlements ADD ATTRIBUTE spending quotum.spending;

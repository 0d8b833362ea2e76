-- One row. Only the owner sets the environment, so nobody else can bend time in production.
CREATE TABLE quotum.deployment (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    environment text NOT NULL DEFAULT 'production',
    frozen_at timestamptz,
    -- How long billing events are kept. NULL for ever.
    billing_events_days integer CHECK (billing_events_days >= 35),
    -- The revision whose functions are installed, and the oldest whose code may run on them.
    routines_revision text NOT NULL DEFAULT '0000',
    oldest_served_revision text NOT NULL DEFAULT '0000',
    CONSTRAINT production_time_is_real CHECK (environment <> 'production' OR frozen_at IS NULL)
);
INSERT INTO quotum.deployment DEFAULT VALUES;

-- Remembers what a creating call made, so that its idempotency key can return the same thing.
CREATE TABLE quotum.idempotent_calls (
    tenant_id text COLLATE "C" NOT NULL, -- Empty for calls that belong to no tenant.
    operation text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    resource_id text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, operation, idempotency_key)
);

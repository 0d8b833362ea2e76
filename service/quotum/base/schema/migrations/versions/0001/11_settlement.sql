-- A row for each stretch of time in which a dimension reported to one event name. Each bound is an
-- instant with the ledger's last id at it, since a frozen clock gives many entries one instant.
CREATE TABLE quotum.meters (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions ON DELETE CASCADE,
    event_name text COLLATE "C" NOT NULL,
    included bigint NOT NULL CHECK (included >= 0),
    since timestamptz NOT NULL,
    since_entry bigint NOT NULL,
    until timestamptz,
    until_entry bigint,
    CONSTRAINT end_is_whole CHECK ((until IS NULL) = (until_entry IS NULL))
);
CREATE INDEX meters_by_dimension ON quotum.meters (dimension);
CREATE UNIQUE INDEX meters_in_force ON quotum.meters (dimension) WHERE until IS NULL;

-- How far a tenant's ledger has been gathered into batches.
CREATE TABLE quotum.dispatched (
    tenant_id text COLLATE "C" NOT NULL,
    last_entry bigint NOT NULL,
    PRIMARY KEY (tenant_id)
) WITH (fillfactor = 70);

-- How much of a window's included amount has been used.
CREATE TABLE quotum.included_usage (
    tenant_id text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL,
    window_start timestamptz NOT NULL,
    -- The most that any plan has included in this window.
    included bigint NOT NULL,
    used numeric NOT NULL,
    PRIMARY KEY (tenant_id, dimension, window_start),
    FOREIGN KEY (tenant_id, dimension, window_start) REFERENCES quotum.counters
        ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE quotum.cost_batches (
    id text COLLATE "C" PRIMARY KEY DEFAULT 'cb_' || replace(gen_random_uuid()::text, '-', ''),
    tenant_id text COLLATE "C" NOT NULL, -- Empty for a Redis window that names no known tenant.
    window_reference text COLLATE "C" NOT NULL UNIQUE,
    -- How often it has needed a new identifier, because Stripe has used up the one before.
    reissues integer NOT NULL DEFAULT 0,
    identifier text COLLATE "C" NOT NULL,
    event_name text COLLATE "C" NOT NULL,
    customer_id text COLLATE "C" NOT NULL,
    value numeric NOT NULL,
    stamped_at timestamptz NOT NULL,
    period_end timestamptz,
    state text NOT NULL CHECK (state IN (
        'pending', 'waiting', 'unknown', 'held', 'failed', 'voiding', 'settled', 'voided', 'unbilled'
    )),
    is_open boolean GENERATED ALWAYS AS (state NOT IN ('settled', 'voided', 'unbilled')) STORED,
    reason text NOT NULL DEFAULT '',
    detail text NOT NULL DEFAULT '',
    state_before_void text,
    -- Set from the moment at which Stripe may have the identifier.
    first_sent_at timestamptz,
    last_sent_at timestamptz,
    settled_at timestamptz,
    external_reference text NOT NULL DEFAULT '',
    is_late boolean NOT NULL DEFAULT false,
    -- When the oldest of its usage was recorded.
    unsettled_since timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    -- From the ledger: the tenant's entries of this meter, window and period between the two ids.
    meter_id uuid,
    dimension text COLLATE "C",
    window_start timestamptz,
    first_entry bigint,
    last_entry bigint,
    usage numeric,
    -- From Redis.
    customer_reference text COLLATE "C",
    contents_sha256 bytea,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    CONSTRAINT has_one_source CHECK ((meter_id IS NULL) <> (contents_sha256 IS NULL)),
    CONSTRAINT sent_means_dated
        CHECK (state NOT IN ('unknown', 'held', 'settled') OR first_sent_at IS NOT NULL),
    CONSTRAINT voids_can_be_undone CHECK ((state = 'voiding') = (state_before_void IS NOT NULL))
);
CREATE INDEX cost_batches_by_tenant ON quotum.cost_batches (tenant_id, sequence);
CREATE INDEX cost_batches_by_window ON quotum.cost_batches (meter_id, tenant_id, window_start);
CREATE INDEX cost_batches_by_state ON quotum.cost_batches (state, sequence);
CREATE INDEX cost_batches_in_order ON quotum.cost_batches (sequence);
CREATE INDEX cost_batches_open ON quotum.cost_batches (tenant_id) WHERE is_open;
CREATE INDEX cost_batches_by_customer ON quotum.cost_batches (customer_id, event_name, stamped_at);
CREATE UNIQUE INDEX cost_batches_by_identifier ON quotum.cost_batches (identifier);

-- What Stripe has reported about meter events that it had accepted.
CREATE TABLE quotum.meter_errors (
    event_id text COLLATE "C" NOT NULL,
    code text NOT NULL,
    count bigint NOT NULL,
    received_at timestamptz NOT NULL,
    PRIMARY KEY (event_id, code)
);

CREATE TABLE quotum.settlement (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- The start of the last dispatch that reached every tenant, and the ledger's last id then.
    dispatched_at timestamptz,
    dispatched_entry bigint NOT NULL DEFAULT 0,
    -- The one run that may send, for as long as it lives.
    sending_run text,
    sending_start integer,
    -- Totals, which outlive the batches.
    settled bigint NOT NULL DEFAULT 0,
    late bigint NOT NULL DEFAULT 0,
    voided bigint NOT NULL DEFAULT 0,
    void_failures bigint NOT NULL DEFAULT 0
);
INSERT INTO quotum.settlement DEFAULT VALUES;

CREATE TABLE quotum.grants (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    id text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions ON DELETE CASCADE,
    quantity bigint NOT NULL CHECK (quantity > 0),
    -- A stock's grant is never spent.
    remaining bigint NOT NULL CHECK (remaining BETWEEN 0 AND quantity),
    expires_at timestamptz NOT NULL, -- Infinite if it has no expiry.
    reason text NOT NULL,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz,
    is_open boolean GENERATED ALWAYS AS (remaining > 0 AND revoked_at IS NULL) STORED,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tenant_id, id)
) WITH (fillfactor = 80);
CREATE INDEX grants_open ON quotum.grants (tenant_id, expires_at) WHERE is_open;
CREATE INDEX grants_in_order ON quotum.grants (tenant_id, sequence);

-- What a consumption took from a grant, so that it can go back there.
CREATE TABLE quotum.draws (
    tenant_id text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    grant_id text COLLATE "C" NOT NULL,
    quantity bigint NOT NULL CHECK (quantity >= 0),
    PRIMARY KEY (tenant_id, idempotency_key, grant_id),
    FOREIGN KEY (tenant_id, idempotency_key) REFERENCES quotum.decisions
        ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE quotum.overrides (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    kind text NOT NULL CHECK (kind IN ('limit', 'feature', 'observe')),
    name text COLLATE "C" NOT NULL, -- Empty to observe every dimension.
    value jsonb NOT NULL, -- For a limit, a JSON null is unlimited.
    expires_at timestamptz NOT NULL, -- Infinite if it has no expiry.
    reason text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, kind, name)
);

-- What it holds is its decision's `outstanding`.
CREATE TABLE quotum.reservations (
    tenant_id text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    reference text NOT NULL,
    status text NOT NULL CHECK (status IN ('open', 'settled', 'lapsed')),
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    -- The fingerprint of the request that settled it.
    fingerprint bytea,
    PRIMARY KEY (tenant_id, id),
    CONSTRAINT settlements_are_known CHECK ((status = 'settled') = (fingerprint IS NOT NULL))
);
CREATE INDEX reservations_open ON quotum.reservations (tenant_id, expires_at) WHERE status = 'open';

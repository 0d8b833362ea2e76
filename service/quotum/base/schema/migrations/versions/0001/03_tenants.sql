-- A tenant's row is also its gate: whatever writes its usage or rights locks this row first.
CREATE TABLE quotum.tenants (
    id text COLLATE "C" PRIMARY KEY,
    name text NOT NULL,
    email text NOT NULL,
    -- Evaluating the zone fails for a name that this Postgres does not know.
    time_zone text NOT NULL CHECK (timestamptz 'epoch' AT TIME ZONE time_zone IS NOT NULL),
    locale text NOT NULL,
    register_number bigint,
    stripe_customer_id text COLLATE "C" NOT NULL,
    asaas_customer_id text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL,
    revision bigint NOT NULL DEFAULT 0,
    -- These three spare most decisions a look at grants, overrides and reservations.
    tailored_until timestamptz,
    holds_lapse_at timestamptz,
    open_holds integer NOT NULL DEFAULT 0
) WITH (fillfactor = 90);
CREATE UNIQUE INDEX tenants_stripe_customer_id ON quotum.tenants (stripe_customer_id)
    WHERE stripe_customer_id <> '';
CREATE UNIQUE INDEX tenants_asaas_customer_id ON quotum.tenants (asaas_customer_id)
    WHERE asaas_customer_id <> '';

CREATE TABLE quotum.api_keys (
    id text COLLATE "C" PRIMARY KEY,
    secret_sha256 bytea NOT NULL UNIQUE,
    name text NOT NULL,
    scopes text[] NOT NULL,
    tenant_id text COLLATE "C" REFERENCES quotum.tenants,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);
CREATE INDEX api_keys_by_tenant ON quotum.api_keys (tenant_id, id);

-- A use's entities and properties, as {"entity.member": "ana", "property.model": "large"}.
ALTER TABLE quotum.ledger ADD labels jsonb;
ALTER TABLE quotum.decisions ADD labels jsonb;
ALTER TABLE quotum.reservations ADD labels jsonb;

-- It is partial so that no query of one tenant's entries is planned on it.
CREATE INDEX ledger_in_order ON quotum.ledger (id) WITH (fillfactor = 100)
    WHERE operation <> 'carried_forward';

CREATE TABLE quotum.ledger_positions (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    summed_through bigint NOT NULL DEFAULT 0, -- The totals have every entry up to this id, and no other.
    -- Retention has removed no usage with a higher id, and none that was recorded this late.
    dropped_through bigint NOT NULL DEFAULT 0,
    dropped_before timestamptz
);
INSERT INTO quotum.ledger_positions DEFAULT VALUES;

-- What was used on each day, in the time zone that the tenant had when it was summed.
CREATE TABLE quotum.usage_totals (
    tenant_id text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL,
    day date NOT NULL,
    action text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL, -- Of the labels, which can be too long for an index.
    labels jsonb,
    quantity numeric NOT NULL,
    -- Where the ledger has these uses, for a query that needs only part of the day.
    first_at timestamptz NOT NULL,
    last_at timestamptz NOT NULL,
    first_entry bigint NOT NULL,
    last_entry bigint NOT NULL,
    PRIMARY KEY (tenant_id, dimension, day, action, fingerprint)
) WITH (fillfactor = 80);

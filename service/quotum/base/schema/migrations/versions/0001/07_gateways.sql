-- The inbox. A mirrored subscription is worked out afresh from all the rows about it, so the order
-- of their arrival cannot matter.
CREATE TABLE quotum.gateway_events (
    gateway text NOT NULL,
    id text COLLATE "C" NOT NULL,
    type text NOT NULL,
    source text NOT NULL CHECK (source IN ('event', 'fetch', 'import')),
    as_of timestamptz NOT NULL,
    -- The gateway's id for the subscription concerned. Empty if there is none.
    subject text COLLATE "C" NOT NULL,
    customer_id text COLLATE "C" NOT NULL,
    named_tenant text COLLATE "C" NOT NULL,
    -- The few fields that Quotum reads. The rest of the payload is never stored.
    report jsonb,
    tenant_id text COLLATE "C" NOT NULL DEFAULT '', -- Empty until it is known.
    outcome text NOT NULL CHECK (outcome IN ('applied', 'stale', 'ignored', 'parked')),
    parked_for text,
    received_at timestamptz NOT NULL,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (gateway, id),
    CONSTRAINT parked_events_say_why CHECK ((outcome = 'parked') = (parked_for IS NOT NULL))
);
CREATE INDEX gateway_events_by_subject ON quotum.gateway_events (subject) WHERE subject <> '';
CREATE INDEX gateway_events_parked ON quotum.gateway_events (sequence) WHERE outcome = 'parked';
CREATE INDEX gateway_events_by_tenant ON quotum.gateway_events (tenant_id, sequence);

-- A pack that was paid for. Like its grants, it stays until its tenant is erased.
CREATE TABLE quotum.purchases (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    session_id text COLLATE "C" NOT NULL UNIQUE, -- One Checkout Session buys once.
    pack text COLLATE "C" NOT NULL,
    quantity bigint NOT NULL CHECK (quantity > 0),
    grant_ids jsonb NOT NULL, -- By dimension.
    purchased_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, session_id)
);

-- Refunds lower `remaining` by all that they claim. If that had been spent, it is below zero, so
-- that units which come back later make up for it before any can be used.
ALTER TABLE quotum.grants
    ADD refunded bigint NOT NULL DEFAULT 0 CHECK (refunded BETWEEN 0 AND quantity),
    DROP CONSTRAINT grants_check,
    ADD CONSTRAINT spent_is_within_quantity CHECK (remaining + refunded BETWEEN 0 AND quantity);

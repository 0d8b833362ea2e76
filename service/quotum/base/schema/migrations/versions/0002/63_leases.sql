-- A lease is a reservation with a holder. It has no stored decision, since what it holds keeps changing.
ALTER TABLE quotum.reservations
    ADD holder text,
    ADD dimension text COLLATE "C",
    ADD window_start timestamptz,
    ADD postings quotum.posting[], -- The pools and caps that it holds too, at their rates.
    ADD held bigint, -- What the holder may use beyond what it has reported.
    ADD reported bigint,
    ADD revision bigint, -- Of the rights under which it was given.
    ADD renewed_at timestamptz,
    ADD ends_at timestamptz, -- The end of its windows, its billing period or those rights.
    SET (fillfactor = 70);
CREATE INDEX reservations_leased ON quotum.reservations (tenant_id)
    WHERE holder IS NOT NULL AND status <> 'settled';

-- The part of `used` that lapsed leases held. It counts against the limit, and is never billed.
ALTER TABLE quotum.counters ADD unreported numeric;

-- The holder may bring its total to `ceiling`, within so many seconds.
CREATE TYPE quotum.lease_term AS (ceiling bigint, seconds double precision);
ALTER TYPE quotum.answer ADD ATTRIBUTE lease quotum.lease_term;

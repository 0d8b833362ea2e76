CREATE TYPE quotum.posting AS (
    dimension text,
    entity text,
    window_start timestamptz,
    amount numeric,
    rate numeric, -- For each unit of the item that caused it,
    item integer, -- which has this place in its request.
    prepaid numeric -- As in the ledger's own column.
);

-- An entry is usage, as the caller told it. It is also the posting to its own dimension's counter,
-- so a plain use is one row. `postings` has what it did to any other counters.
ALTER TABLE quotum.ledger
    ALTER quantity TYPE numeric, ALTER used_after TYPE numeric, ADD postings quotum.posting[],
    -- How much more of its counter's firm usage is prepaid after this entry, and so is not billed.
    ADD prepaid numeric,
    ADD entity text COLLATE "C" NOT NULL DEFAULT ''; -- Only the balance of a cap can have one.

DROP INDEX quotum.ledger_balances;
CREATE UNIQUE INDEX ledger_balances ON quotum.ledger (tenant_id, dimension, entity, window_start)
    WHERE operation = 'carried_forward';

CREATE VIEW quotum.postings WITH (security_invoker) AS
SELECT tenant_id, id, operation, idempotency_key, refunded_key, occurred_at, recorded_at, posting.*
FROM quotum.ledger, LATERAL (
    SELECT dimension, entity, window_start, quantity AS amount, prepaid
    UNION ALL
    SELECT dimension COLLATE "C", entity COLLATE "C", window_start, amount, prepaid FROM unnest(postings)
    WHERE postings IS NOT NULL
) AS posting;

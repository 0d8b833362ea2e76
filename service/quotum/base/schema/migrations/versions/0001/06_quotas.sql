CREATE TYPE quotum.usage_level AS ENUM ('ok', 'warning', 'exhausted');

-- While the revision holds, the counter may rise to the ceiling with nothing to decide.
CREATE TYPE quotum.clearance AS (
    revision bigint,
    valid_from timestamptz,
    valid_until timestamptz,
    ceiling bigint,
    allowance bigint,
    level quotum.usage_level,
    is_guards boolean -- It serves a guard's writes, and no call.
);

-- A row for each window in which something was used. Stock and lifetime windows are infinite.
CREATE TABLE quotum.counters (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions,
    window_start timestamptz NOT NULL,
    window_end timestamptz NOT NULL,
    -- The local date on which a calendar window begins. NULL for a billing period.
    calendar_date date,
    used bigint NOT NULL CHECK (used >= 0),
    -- The highest level that a billing event has told of. NULL until the window's opening has.
    announced_level quotum.usage_level,
    announced_limit bigint,
    clearance quotum.clearance,
    -- What grants have paid for in this window. It comes on top of the allowance.
    granted bigint NOT NULL DEFAULT 0 CHECK (granted >= 0),
    -- The part of `used` that open reservations hold.
    reserved bigint NOT NULL DEFAULT 0 CHECK (reserved BETWEEN 0 AND used),
    PRIMARY KEY (tenant_id, dimension, window_start),
    CONSTRAINT window_is_not_empty CHECK (window_start < window_end)
) WITH (fillfactor = 70); -- Room in the page keeps updates off the index.

-- The entries of a window add up to its counter.
CREATE TABLE quotum.ledger (
    tenant_id text COLLATE "C" NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    window_start timestamptz NOT NULL,
    quantity bigint NOT NULL,
    used_after bigint NOT NULL,
    occurred_at timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL,
    operation text NOT NULL,
    dimension text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    reference text NOT NULL,
    actor text NOT NULL,
    correlation_id text NOT NULL,
    refunded_key text COLLATE "C",
    PRIMARY KEY (tenant_id, id)
);
CREATE UNIQUE INDEX ledger_balances ON quotum.ledger (tenant_id, dimension, window_start)
    WHERE operation = 'carried_forward';

CREATE TYPE quotum.item AS (dimension text, quantity bigint);

CREATE TYPE quotum.quota AS (
    dimension text,
    used bigint,
    in_plan boolean,
    allowance bigint,
    level quotum.usage_level,
    window_start timestamptz,
    window_end timestamptz,
    remaining bigint,
    reserved bigint
);

-- The answer that each used idempotency key replays.
CREATE TABLE quotum.decisions (
    tenant_id text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    quotas quotum.quota[] NOT NULL,
    decided_at timestamptz NOT NULL,
    -- For each quota, what is still counted and could be given back. NULL if it consumed nothing.
    outstanding bigint[],
    occurred_at timestamptz,
    would_deny text,
    would_deny_dimension text,
    reservation_id text COLLATE "C",
    reserved_until timestamptz,
    -- Units were given back, so replaying "allowed" would hand them out free.
    is_undone boolean NOT NULL DEFAULT false,
    PRIMARY KEY (tenant_id, idempotency_key)
);

-- A counter, stored or yet to be, beside the limit that holds for it.
CREATE TYPE quotum.standing AS (
    kind text,
    in_plan boolean,
    allowance bigint,
    counter quotum.counters,
    is_observed boolean,
    -- What is left of a flow's grants.
    credit bigint,
    is_guarded boolean
);

-- A change to a counter that exists, on behalf of the consumption with that key.
CREATE TYPE quotum.entry AS (
    consumption_key text,
    dimension text,
    window_start timestamptz,
    occurred_at timestamptz,
    operation text,
    quantity bigint,
    reference text
);

-- What servers exchange with decide_v1. Old and new servers overlap in a deploy, so a change of
-- shape takes a new name.
CREATE TYPE quotum.request_v1 AS (
    operation text,
    tenant_id text,
    idempotency_key text,
    fingerprint bytea,
    items quotum.item[],
    occurred_at timestamptz,
    reference text,
    actor text,
    correlation_id text,
    bound_tenant text,
    reserve_for interval,
    -- A reservation's id, or the key of a consumption to refund.
    subject text
);

CREATE TYPE quotum.answer_v1 AS (
    outcome text,
    dimension text,
    upgrade_plan text,
    payment_required boolean,
    quotas quotum.quota[],
    would_deny text,
    reservation_id text,
    reserved_until timestamptz
);

-- Consumptions of one item, now, which are most requests. Each text has a line for each of them: a
-- driver takes longer to encode an array's element than Postgres does to index a row.
CREATE TYPE quotum.plain_v1 AS (
    tenant_ids text,
    idempotency_keys text,
    dimensions text,
    quantities text,
    notes text,
    actors text,
    correlation_ids text,
    fingerprints bytea -- 16 bytes each.
);

-- Those of them that were allowed with nothing to decide, by their places.
CREATE TYPE quotum.counted_v1 AS (
    places integer[],
    used bigint[],
    allowances bigint[],
    levels text[],
    window_starts timestamptz[],
    window_ends timestamptz[]
);

CREATE TYPE quotum.answers_v1 AS (
    -- For the requests sent as rows, and then for the plain ones that were not counted.
    decided quotum.answer_v1[],
    counted quotum.counted_v1
);

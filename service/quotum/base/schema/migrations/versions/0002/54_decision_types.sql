-- What the steps of a decision hand to each other.

CREATE TYPE quotum.request AS (
    tenant_id text,
    idempotency_key text,
    operation text,
    fingerprint bytea,
    dimensions text[],
    quantities bigint[], -- For a lease: the total used, and the block wanted.
    occurred_at timestamptz,
    reference text,
    actor text,
    correlation_id text,
    bound_tenant text,
    reserve_for interval,
    subject text, -- A reservation's or a lease's id, or the key of a consumption to refund.
    entities jsonb, -- Each one's id, by its kind.
    labels jsonb -- As in the ledger. No rule reads them.
);

CREATE TYPE quotum.answer AS (
    outcome text,
    dimension text,
    upgrade_plan text,
    payment_required boolean,
    quotas quotum.quota[],
    would_deny text,
    reservation_id text,
    reserved_until timestamptz,
    related_quotas quotum.quota[],
    retry_at timestamptz,
    packs text[],
    postings quotum.posting[] -- To be stored with it. They are not sent.
);

-- Names a counter by an instant in its window, or a stored one by its window's start.
CREATE TYPE quotum.counter_key AS (
    tenant_id text COLLATE "C",
    dimension text COLLATE "C",
    entity text COLLATE "C",
    instant timestamptz,
    window_start timestamptz
);

-- A counter that a dimension's use posts to.
CREATE TYPE quotum.relation AS (
    dimension text,
    rate numeric, -- NULL for its own.
    per text,
    capped integer, -- For a cap, the place among these of what it caps.
    is_allowance_only boolean,
    -- A guard spells these two out.
    entity text,
    amount numeric
);

-- A posting that a request asks for. The slot is its counter's place among those of the batch.
CREATE TYPE quotum.step AS (
    slot integer,
    amount numeric,
    total numeric, -- With what its request's earlier steps post to the same counter.
    item integer,
    rate numeric, -- NULL for the item's own counter.
    capped integer, -- For a cap, the slot of what it caps.
    is_allowance_only boolean
);

-- What a request needs of one dimension, whatever the plan.
CREATE TYPE quotum.need AS (
    dimension text COLLATE "C",
    is_optional boolean,
    seats bigint,
    extra numeric,
    carried numeric,
    charged numeric,
    credit numeric,
    amount numeric,
    payer text, -- The dimension whose grants would help, if any,
    shortfall numeric -- and how much they would have to add.
);

CREATE TYPE quotum.entry AS (
    tenant_id text,
    operation text,
    dimension text,
    window_start timestamptz,
    quantity numeric,
    used_after numeric,
    occurred_at timestamptz,
    idempotency_key text,
    reference text,
    actor text,
    correlation_id text,
    refunded_key text,
    postings quotum.posting[],
    prepaid numeric,
    labels jsonb
);

CREATE TYPE quotum.draw AS (
    tenant_id text,
    idempotency_key text,
    dimension text,
    window_start timestamptz,
    amount numeric,
    is_prepaid boolean, -- Which kind of grant must pay. NULL if any may.
    unpaid_before numeric
);

CREATE TYPE quotum.event AS (
    tenant_id text, type text, actor text, reason text, correlation_id text, data jsonb
);

CREATE TYPE quotum.entitlements AS (
    plan text,
    plan_version integer,
    subscription_id text,
    status text,
    features jsonb,
    quotas quotum.quota[],
    valid_until timestamptz,
    payment_required boolean,
    as_of timestamptz,
    has_only_idle_subscriptions boolean, -- It has some, and none of them grants a plan.
    kinds_of_entity text[] -- The catalog's, if any entities were named.
);

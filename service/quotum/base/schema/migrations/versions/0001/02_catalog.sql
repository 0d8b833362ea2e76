CREATE TABLE quotum.dimensions (
    id text COLLATE "C" PRIMARY KEY,
    position integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('flow', 'stock')),
    window_kind text CHECK (
        window_kind IN ('day', 'month', 'year', 'billing_period', 'billing_month', 'lifetime')
    ),
    observe boolean NOT NULL DEFAULT false,
    is_guarded boolean NOT NULL DEFAULT false,
    CONSTRAINT only_flows_have_windows CHECK ((kind = 'flow') = (window_kind IS NOT NULL))
);

-- A plan that leaves the catalog is retired, since ended subscriptions still name it.
CREATE TABLE quotum.plans (
    id text COLLATE "C" PRIMARY KEY,
    rank integer NOT NULL,
    version integer NOT NULL,
    name text NOT NULL,
    visible boolean NOT NULL,
    test_only boolean NOT NULL,
    trial_days integer NOT NULL,
    retired boolean NOT NULL DEFAULT false
);

CREATE TABLE quotum.plan_versions (
    plan text COLLATE "C" NOT NULL REFERENCES quotum.plans,
    version integer NOT NULL,
    features jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    included jsonb NOT NULL DEFAULT '{}', -- How much of each metered dimension is not billed.
    PRIMARY KEY (plan, version)
);

-- No row: not in the plan. A NULL allowance: unlimited.
CREATE TABLE quotum.plan_limits (
    plan text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions ON DELETE CASCADE,
    allowance bigint CHECK (allowance >= 0),
    per_seat bigint NOT NULL DEFAULT 0 CHECK (per_seat >= 0),
    PRIMARY KEY (plan, version, dimension),
    FOREIGN KEY (plan, version) REFERENCES quotum.plan_versions
);

-- Unlike plans, add-ons have no versions: a change reaches all who hold one.
CREATE TABLE quotum.add_ons (
    id text COLLATE "C" PRIMARY KEY,
    position integer NOT NULL,
    name text NOT NULL,
    features jsonb NOT NULL,
    limits jsonb NOT NULL -- For each unit held. A JSON null is unlimited.
);

-- A Stripe price that leaves the catalog is retired, since subscribers go on paying it.
CREATE TABLE quotum.prices (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    plan text COLLATE "C" REFERENCES quotum.plans,
    add_on text COLLATE "C" REFERENCES quotum.add_ons ON DELETE CASCADE,
    position integer NOT NULL,
    amount_minor bigint NOT NULL CHECK (amount_minor >= 0),
    currency text NOT NULL,
    billing_interval text NOT NULL CHECK (billing_interval IN ('month', 'year')),
    stripe_price_id text COLLATE "C" UNIQUE,
    retired boolean NOT NULL DEFAULT false,
    CONSTRAINT prices_buy_one_thing CHECK ((plan IS NULL) <> (add_on IS NULL))
);

-- One row, once a catalog has been applied.
CREATE TABLE quotum.catalog (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    default_plan text COLLATE "C",
    default_plan_version integer,
    warn_at_percent integer NOT NULL,
    trial_warning_days integer NOT NULL,
    grace_days integer NOT NULL,
    dunning_days integer[] NOT NULL,
    cancel_at_gateway boolean NOT NULL,
    send_emails boolean NOT NULL,
    revision bigint NOT NULL DEFAULT 0,
    FOREIGN KEY (default_plan, default_plan_version) REFERENCES quotum.plan_versions MATCH FULL
);

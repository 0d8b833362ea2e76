-- Work that leaves the database, written with the change that causes it.
CREATE TABLE quotum.outbox (
    id text COLLATE "C" PRIMARY KEY DEFAULT 'msg_' || replace(gen_random_uuid()::text, '-', ''),
    tenant_id text COLLATE "C" NOT NULL, -- Empty for work that concerns no known tenant.
    kind text NOT NULL,
    -- Jobs wait only behind others of their queue, such as one endpoint's.
    queue text COLLATE "C" NOT NULL,
    -- Of jobs with one queue and subject, only one is pending.
    subject text COLLATE "C",
    payload jsonb NOT NULL,
    status text NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'delivered', 'failed', 'dropped')),
    attempts integer NOT NULL DEFAULT 0,
    -- Since it was made or last replayed.
    failures integer NOT NULL DEFAULT 0,
    detail text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL,
    due_at timestamptz NOT NULL,
    finished_at timestamptz,
    leased_by text,
    leased_until timestamptz, -- By the real clock.
    -- Asked for anew while it ran, so what it found may be out of date.
    is_wanted_again boolean NOT NULL DEFAULT false,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    CONSTRAINT pending_means_unfinished CHECK ((status = 'pending') = (finished_at IS NULL))
);
CREATE INDEX outbox_due ON quotum.outbox (queue, due_at, sequence) WHERE status = 'pending';
CREATE UNIQUE INDEX outbox_once ON quotum.outbox (queue, subject)
    WHERE status = 'pending' AND subject IS NOT NULL;
CREATE INDEX outbox_failed ON quotum.outbox (sequence) WHERE status = 'failed';
CREATE INDEX outbox_in_order ON quotum.outbox (sequence);
CREATE INDEX outbox_by_tenant ON quotum.outbox (tenant_id, sequence);

CREATE TABLE quotum.attempts (
    job_id text COLLATE "C" NOT NULL REFERENCES quotum.outbox ON DELETE CASCADE,
    number integer NOT NULL,
    attempted_at timestamptz NOT NULL,
    duration_ms integer NOT NULL,
    status_code integer,
    detail text NOT NULL,
    PRIMARY KEY (job_id, number)
);

CREATE TABLE quotum.webhook_endpoints (
    id text COLLATE "C" PRIMARY KEY,
    url text NOT NULL,
    event_types text[] NOT NULL, -- Empty for all.
    format text NOT NULL CHECK (format IN ('standard', 'shared_token')),
    description text NOT NULL,
    disabled_reason text,
    sealed_secret text NOT NULL,
    sealed_old_secret text,
    old_secret_until timestamptz, -- By the real clock.
    created_at timestamptz NOT NULL
);

-- Its times are the real clock's.
CREATE TABLE quotum.sweep_runs (
    id text COLLATE "C" PRIMARY KEY,
    sweep text NOT NULL,
    status text NOT NULL DEFAULT 'queued'
        CHECK (status IN ('queued', 'running', 'succeeded', 'failed')),
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz,
    ended_at timestamptz,
    -- Counts the workers that have taken it up. Only the last may write to it.
    starts integer NOT NULL DEFAULT 0,
    -- Past this, its message or its worker counts as lost.
    leased_until timestamptz NOT NULL,
    selected bigint NOT NULL DEFAULT 0,
    changed bigint NOT NULL DEFAULT 0,
    failed bigint NOT NULL DEFAULT 0,
    findings text[] NOT NULL DEFAULT '{}',
    error text NOT NULL DEFAULT '',
    CONSTRAINT finished_means_ended CHECK ((status IN ('succeeded', 'failed')) = (ended_at IS NOT NULL))
);
CREATE INDEX sweep_runs_by_end ON quotum.sweep_runs (sweep, ended_at);

-- What has been said or done about a subscription, so that it happens once.
CREATE TABLE quotum.notices (
    tenant_id text COLLATE "C" NOT NULL,
    subscription_id text COLLATE "C" NOT NULL,
    kind text NOT NULL
        CHECK (kind IN ('trial_warning', 'dunning', 'membership_expiry', 'gateway_cancellation')),
    -- The end of the trial or term, or the first failed payment.
    about timestamptz NOT NULL,
    day integer NOT NULL,
    -- The subscription that made an expiry needless to announce. Deleting it reopens the matter.
    renewed_by text COLLATE "C",
    noted_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, subscription_id, kind, about, day),
    FOREIGN KEY (tenant_id, subscription_id) REFERENCES quotum.subscriptions ON DELETE CASCADE,
    FOREIGN KEY (tenant_id, renewed_by) REFERENCES quotum.subscriptions ON DELETE CASCADE
);

-- The ids of erased tenants, and those of their customers and subscriptions at a gateway.
CREATE TABLE quotum.tombstones (
    realm text NOT NULL CHECK (realm IN ('tenant', 'stripe', 'asaas')),
    id text COLLATE "C" NOT NULL,
    PRIMARY KEY (realm, id)
);

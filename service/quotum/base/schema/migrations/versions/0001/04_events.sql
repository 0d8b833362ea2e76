-- Events can never be changed, so they hold ids and never names or e-mail addresses.
CREATE TABLE quotum.billing_events (
    tenant_id text COLLATE "C" NOT NULL, -- Empty for events that concern no tenant.
    id bigint GENERATED ALWAYS AS IDENTITY,
    type text NOT NULL,
    subscription_id text COLLATE "C",
    from_status text,
    to_status text,
    actor text NOT NULL,
    reason text NOT NULL DEFAULT '',
    correlation_id text NOT NULL,
    occurred_at timestamptz NOT NULL,
    data jsonb NOT NULL,
    -- Ids are not committed in order, so watchers go by this.
    xact xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX billing_events_in_order ON quotum.billing_events (id);
CREATE INDEX billing_events_by_xact ON quotum.billing_events (xact);

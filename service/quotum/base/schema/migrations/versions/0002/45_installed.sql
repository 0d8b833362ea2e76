-- What `migrate` installed, as Postgres described it then. The audit compares the catalogs with it.
CREATE TABLE quotum.installed (
    kind text NOT NULL
        CHECK (kind IN ('scripts', 'table', 'view', 'routine', 'trigger', 'privilege')),
    name text NOT NULL,
    -- A routine's arguments, a trigger's table, or the column of a privilege.
    detail text NOT NULL DEFAULT '',
    definition text NOT NULL DEFAULT '',
    fires_always boolean NOT NULL DEFAULT false,
    PRIMARY KEY (kind, name, detail, definition)
);

-- 0.1.0 kept no record. These are its tables.
INSERT INTO quotum.installed (kind, name)
SELECT 'table', unnest(ARRAY[
    'add_ons', 'api_keys', 'attempts', 'billing_events', 'catalog', 'cost_batches', 'counters',
    'customers', 'decisions', 'deployment', 'dimensions', 'dispatched', 'draws', 'failed_sign_ins',
    'gateway_events', 'grants', 'guard_parts', 'guards', 'idempotent_calls', 'included_usage',
    'ledger', 'meter_errors', 'meters', 'notices', 'order_items', 'order_settings', 'orders',
    'outbox', 'overrides', 'plan_limits', 'plan_versions', 'plans', 'prices', 'products',
    'recurring_sales', 'reservations', 'settlement', 'sign_ins', 'subscriptions', 'sweep_runs',
    'tenants', 'tombstones', 'trials', 'unclaimed_usage', 'webhook_endpoints'
]);

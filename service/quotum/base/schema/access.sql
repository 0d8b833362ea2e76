-- What the runtime role may do. It writes usage only through functions, and only appends events.
DO $$
DECLARE
    runtime text := current_setting('quotum.runtime_role');
    privilege text;
    confined record;
BEGIN
    REVOKE ALL ON ALL ROUTINES IN SCHEMA quotum FROM PUBLIC;
    EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA quotum FROM PUBLIC, %I', runtime);

    FOREACH privilege IN ARRAY ARRAY[
        format('CONNECT ON DATABASE %I', current_database()),
        'USAGE ON SCHEMA quotum',
        'EXECUTE ON ALL ROUTINES IN SCHEMA quotum',
        'SELECT ON ALL TABLES IN SCHEMA quotum',
        'SELECT ON ALL SEQUENCES IN SCHEMA quotum',
        'UPDATE (frozen_at) ON quotum.deployment',
        'UPDATE (revoked_at) ON quotum.api_keys',
        'INSERT ON quotum.api_keys, quotum.billing_events, quotum.idempotent_calls',
        'INSERT ON quotum.plan_versions, quotum.plan_limits',
        'INSERT, UPDATE ON quotum.tenants, quotum.catalog, quotum.plans, quotum.gateway_events',
        'INSERT, UPDATE ON quotum.packs',
        'INSERT, UPDATE, DELETE ON quotum.dimensions, quotum.prices, quotum.add_ons',
        'INSERT, UPDATE, DELETE ON quotum.overrides',
        'INSERT, UPDATE (revoked_at) ON quotum.grants',
        'INSERT, UPDATE, DELETE ON quotum.subscriptions, quotum.trials, quotum.outbox',
        'INSERT, UPDATE ON quotum.webhook_endpoints, quotum.sweep_runs',
        'INSERT ON quotum.attempts, quotum.notices, quotum.cost_batches, quotum.meter_errors',
        'INSERT, UPDATE ON quotum.customers, quotum.products, quotum.recurring_sales, quotum.orders',
        'INSERT, UPDATE, DELETE ON quotum.order_items, quotum.order_settings',
        'INSERT, UPDATE, DELETE ON quotum.sign_ins, quotum.failed_sign_ins',
        'INSERT, UPDATE (is_reviewed), DELETE ON quotum.stripe_items',
        'INSERT ON quotum.stripe_meters, quotum.purchases',
        'UPDATE ON quotum.settlement',
        -- Neither the value nor the timestamp, which are frozen.
        'UPDATE (
            tenant_id, reissues, identifier, customer_id, state, reason, detail, state_before_void,
            first_sent_at, last_sent_at, settled_at, external_reference, is_late
        ) ON quotum.cost_batches'
    ] LOOP
        EXECUTE format('GRANT %s TO %I', privilege, runtime);
    END LOOP;

    -- Which is what a LOCK needs.
    FOR privilege IN SELECT viewname FROM pg_views WHERE schemaname = 'quotum' AND viewname ~ '^lane_' LOOP
        EXECUTE format('GRANT UPDATE ON quotum.%I TO %I', privilege, runtime);
    END LOOP;

    -- Found by their column, so that no new table can be forgotten. Those in order are left alone,
    -- since changing a policy shuts out even readers.
    FOR confined IN
        SELECT attrelid::regclass AS relation, attname
        FROM pg_class JOIN pg_attribute ON attrelid = oid
        WHERE relnamespace = 'quotum'::regnamespace AND relkind IN ('r', 'p')
            AND (attname = 'tenant_id' OR relname = 'tenants' AND attname = 'id')
            AND NOT (relrowsecurity AND EXISTS (
                SELECT FROM pg_policy
                WHERE polrelid = attrelid AND polname = 'bound_tenant' AND polroles = '{0}'
                    AND polpermissive AND polcmd = '*' AND polwithcheck IS NULL
                    AND pg_get_expr(polqual, polrelid)
                        = format('%s(%I)', 'quotum.may_reach'::regproc, attname)
            ))
    LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', confined.relation);
        EXECUTE format('DROP POLICY IF EXISTS bound_tenant ON %s', confined.relation);
        EXECUTE format(
            'CREATE POLICY bound_tenant ON %s USING (quotum.may_reach(%I))',
            confined.relation, confined.attname
        );
    END LOOP;
END
$$;

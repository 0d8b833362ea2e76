-- Found by their column, so that neither export nor erasure can forget a new table. Each has an
-- index that begins with the tenant, whose other columns tell its rows apart.
CREATE OR REPLACE FUNCTION quotum.tenant_tables() RETURNS TABLE (name text, key text[])
LANGUAGE sql STABLE AS $$
    SELECT relname, (
        SELECT ARRAY(
            SELECT pg_get_indexdef(indexrelid, place, true)
            FROM generate_series(2, indnkeyatts) AS place
        )
        FROM pg_index WHERE indrelid = attrelid AND indkey[0] = attnum AND indpred IS NULL
        ORDER BY indisprimary DESC LIMIT 1
    )
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attname = 'tenant_id'
    WHERE relnamespace = 'quotum'::regnamespace AND relkind = 'r'
$$;

-- Whether an event's data has that id, or any if it is NULL, other than for a cap that is spared.
CREATE OR REPLACE FUNCTION quotum.names_entity(data jsonb, erased text, spared text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT data ->> 'entity' = coalesce(erased, data ->> 'entity')
        AND coalesce(data ->> 'dimension', data ->> 'name', '') <> ALL (spared)
$$;

CREATE OR REPLACE FUNCTION quotum.erase_from_events(tenant text, erased text, spared text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('quotum.is_erasing', 'on', true);
    UPDATE quotum.billing_events SET data = data - 'entity'
    WHERE tenant_id = tenant AND quotum.names_entity(data, erased, spared);
    PERFORM set_config('quotum.is_erasing', 'off', true);
END
$$;

-- The caller holds the tenant's gate.
CREATE OR REPLACE FUNCTION quotum.erase_tenant(tenant text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF tenant = '' OR NOT quotum.may_reach('') THEN
        RAISE insufficient_privilege;
    END IF;
    -- Retention could otherwise write back a balance for entries that it is folding.
    PERFORM pg_advisory_xact_lock_shared(hashtext('quotum.prune'));
    PERFORM quotum.lock_records(ARRAY[tenant]);

    WITH known (realm, id) AS (
        SELECT ids.* FROM quotum.tenants, LATERAL (VALUES
            ('tenant', id), ('stripe', stripe_customer_id), ('asaas', asaas_customer_id)
        ) AS ids
        WHERE id = tenant
        UNION SELECT gateway, gateway_subscription_id FROM quotum.subscriptions
        WHERE tenant_id = tenant
        UNION SELECT gateway, subject FROM quotum.gateway_events WHERE tenant_id = tenant
    ), buried AS (
        INSERT INTO quotum.tombstones SELECT * FROM known WHERE id <> '' ON CONFLICT DO NOTHING
    )
    DELETE FROM quotum.gateway_events
    WHERE tenant_id = '' AND (
        named_tenant = tenant OR (gateway, customer_id) IN (SELECT * FROM known WHERE id <> '')
    );
    DELETE FROM quotum.idempotent_calls
    WHERE (tenant_id, operation, resource_id) = ('', 'create_tenant', tenant);

    PERFORM quotum.erase_from_events(tenant, NULL, '{}');

    -- In one statement, so that the order of foreign keys cannot matter.
    EXECUTE (
        SELECT 'WITH ' || string_agg(
            format('%1$I AS (DELETE FROM quotum.%1$I WHERE tenant_id = $1)', name), ', '
        ) || ' DELETE FROM quotum.tenants WHERE id = $1'
        FROM quotum.tenant_tables() WHERE name <> 'billing_events'
    ) USING tenant;
END
$$;

-- A new tenant under an erased one's id would inherit its billing events.
CREATE OR REPLACE FUNCTION quotum.refuse_erased_id() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM quotum.tombstones WHERE realm = 'tenant' AND id = NEW.id) THEN
        RAISE EXCEPTION 'the id was an erased tenant''s' USING ERRCODE = 'QT004';
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER erased_id AFTER INSERT ON quotum.tenants
    FOR EACH ROW EXECUTE FUNCTION quotum.refuse_erased_id();

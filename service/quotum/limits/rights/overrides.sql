-- When a subscription stops or has stopped granting its plan.
CREATE OR REPLACE FUNCTION quotum.end_of_grant(tenant text, subscription text) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((
        SELECT quotum.grants_until(held, time_zone, grace_days)
        FROM quotum.subscriptions AS held, quotum.tenants, quotum.catalog
        WHERE (held.tenant_id, held.id, tenants.id) = (tenant, subscription, tenant)
    ), '-infinity');
END
$$;

-- The overrides and budgets that hold at an instant. Whatever reads those asks here.
CREATE OR REPLACE FUNCTION quotum.overrides_at(tenant text, moment timestamptz)
RETURNS TABLE (entity text, kind text, name text, value jsonb, ends_at timestamptz, stored quotum.overrides)
LANGUAGE sql STABLE AS $$
    SELECT entity, kind, name, value, ends_at, overrides
    FROM quotum.overrides, LATERAL (
        SELECT least(expires_at, CASE WHEN subscription_id IS NOT NULL THEN
            quotum.end_of_grant(tenant_id, subscription_id)
        END)
    ) AS tied (ends_at)
    WHERE tenant_id = tenant AND ends_at > moment
$$;

-- The limit that an override's value sets.
CREATE OR REPLACE FUNCTION quotum.overridden(value jsonb) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE value WHEN 'null' THEN 'Infinity' ELSE value::numeric END
$$;

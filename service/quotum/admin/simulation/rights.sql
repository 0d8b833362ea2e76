-- Gives the sandbox's tenants the rights that they had at each instant of the period.

-- When to look at a tenant again: for one grant, one override, or else its plan and its limits.
CREATE TABLE pg_temp.changes (
    due_at timestamptz NOT NULL,
    tenant_id text COLLATE "C" NOT NULL,
    grant_id text COLLATE "C",
    override pg_temp.copied_overrides
);
CREATE INDEX ON pg_temp.changes (due_at);

-- The newest. A tenant keeps its own if the plan has left the catalog, or if `keeps_versions`.
CREATE FUNCTION pg_temp.version_of(held_plan text, tenant pg_temp.copied_tenants) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(CASE WHEN retired OR current_setting('simulation.keeps_versions')::boolean THEN
            (tenant.versions -> held_plan)::integer
        END, version)
        FROM pg_temp.plans WHERE id = held_plan
    );
END
$$;

-- Sets its subscriptions and the overrides of its limits, of which the history is kept.
CREATE FUNCTION pg_temp.set_rights(tenant pg_temp.copied_tenants, instant timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    past pg_temp.past_rights;
    all_held pg_temp.subscriptions[] := '{}';
    held pg_temp.subscriptions;
BEGIN
    IF instant >= tenant.rights_since OR tenant.is_undated THEN
        all_held := ARRAY(
            SELECT ROW(copy.*)::pg_temp.subscriptions FROM pg_temp.copied_subscriptions AS copy
            WHERE tenant_id = tenant.id
        );
        INSERT INTO pg_temp.overrides SELECT * FROM pg_temp.copied_overrides
        WHERE (tenant_id, entity, kind) = (tenant.id, '', 'limit');
    ELSE
        past := pg_temp.rights_from(tenant.id, instant);
        INSERT INTO pg_temp.overrides
        SELECT tenant.id, 'limit', key, value, 'infinity', '', instant FROM jsonb_each(past.limits);
        IF past.subscription IS NOT NULL THEN
            -- With add-ons alone, nothing else of the subscription was kept.
            all_held := ARRAY[jsonb_populate_record(held, jsonb_build_object(
                'tenant_id', tenant.id, 'id', '', 'plan', '', 'status', 'active', 'quantity', 1,
                'billing_interval', 'month', 'billing_anchor', instant, 'created_at', instant,
                'cancel_is_final', true, 'sequence', 0
            ) || past.subscription)];
        END IF;
    END IF;
    FOREACH held IN ARRAY all_held LOOP
        held.plan_version := pg_temp.version_of(held.plan, tenant);
        held.next_plan_version := pg_temp.version_of(held.next_plan, tenant);
        INSERT INTO pg_temp.subscriptions SELECT held.*;
    END LOOP;
END
$$;

CREATE FUNCTION pg_temp.end_rights(tenant text, instant timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    -- As settlement does, so that a window keeps the most that any plan has included.
    INSERT INTO pg_temp.included_usage AS kept
    SELECT tenant, dimension, window_start,
        pg_temp.capped(pg_temp.included(dimension, plan, plan_version, (subscription).quantity)), 0
    FROM pg_temp.counters, pg_temp.rights(tenant, instant - interval '1 microsecond')
    WHERE (tenant_id, entity) = (tenant, '') AND window_end > instant
        AND dimension IN (SELECT dimension FROM pg_temp.meters WHERE until IS NULL)
    ON CONFLICT (tenant_id, dimension, window_start)
    DO UPDATE SET included = greatest(kept.included, excluded.included);

    -- subscribed_until() reads these.
    INSERT INTO pg_temp.billing_events (
        tenant_id, type, subscription_id, from_status, actor, correlation_id, occurred_at, data
    )
    SELECT tenant, 'subscription.deleted', id, status, '', '', least(instant, pg_temp.end_of_grant(tenant, id)), '{}'
    FROM pg_temp.subscriptions WHERE tenant_id = tenant;
    DELETE FROM pg_temp.subscriptions WHERE tenant_id = tenant;
    DELETE FROM pg_temp.overrides WHERE (tenant_id, entity, kind) = (tenant, '', 'limit');
END
$$;

-- Makes the changes that are due, and returns when the next one is.
CREATE FUNCTION pg_temp.catch_up(moment timestamptz) RETURNS timestamptz
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    change pg_temp.changes;
BEGIN
    FOR change IN
        WITH due AS (DELETE FROM pg_temp.changes WHERE due_at <= moment RETURNING *)
        SELECT * FROM due ORDER BY due_at
    LOOP
        IF change.grant_id IS NOT NULL THEN
            INSERT INTO pg_temp.grants (
                tenant_id, id, dimension, quantity, remaining, expires_at, reason, created_at, revoked_at,
                sequence, prepaid
            )
            SELECT tenant_id, id, dimension, quantity, remaining, expires_at, reason, created_at,
                CASE WHEN revoked_at <= moment THEN revoked_at END, sequence, prepaid
            FROM pg_temp.copied_grants WHERE (tenant_id, id) = (change.tenant_id, change.grant_id)
            ON CONFLICT (tenant_id, id) DO UPDATE SET revoked_at = excluded.revoked_at;
        ELSIF (change.override).kind IS NOT NULL THEN
            INSERT INTO pg_temp.overrides SELECT (change.override).*;
        ELSE
            PERFORM pg_temp.end_rights(id, change.due_at), pg_temp.set_rights(tenant, change.due_at)
            FROM pg_temp.copied_tenants AS tenant WHERE id = change.tenant_id;
        END IF;
    END LOOP;
    RETURN coalesce((SELECT min(due_at) FROM pg_temp.changes), 'infinity');
END
$$;

CREATE FUNCTION pg_temp.counter_of_copy(copy pg_temp.copied_counters) RETURNS SETOF pg_temp.counters
LANGUAGE sql STABLE AS $$
    SELECT counter.* FROM pg_temp.dimensions, jsonb_populate_record(NULL::pg_temp.counters,
        copy.stored || jsonb_build_object(
            'tenant_id', copy.tenant_id, 'dimension', copy.dimension, 'entity', copy.entity,
            'window_start', copy.window_start, 'used', copy.used,
            'reserved', least(greatest(copy.reserved, 0), copy.used),
            'unreported', least(greatest(copy.unreported, 0), copy.used),
            'granted', least(greatest(copy.granted, 0), copy.used),
            'prepaid', least(greatest(copy.prepaid, 0), copy.used)
        )
    ) AS counter
    WHERE id = copy.dimension AND pg_temp.nature(kind, window_kind, caps, per) = copy.nature
$$;

-- Puts the tenants as they were at the start of the period.
CREATE FUNCTION pg_temp.rewind(ids text[], since timestamptz) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO pg_temp.tenants (
        id, name, email, time_zone, locale, stripe_customer_id, asaas_customer_id, created_at, rights_since
    )
    SELECT id, '', '', time_zone, '', '', '', created_at, CASE WHEN is_undated THEN '-infinity' ELSE rights_since END
    FROM pg_temp.copied_tenants WHERE id = ANY (ids);
    INSERT INTO pg_temp.past_rights
    SELECT tenant_id, past.since, until, plan, pg_temp.version_of(plan, tenant), subscription, limits
    FROM pg_temp.copied_tenants AS tenant JOIN pg_temp.copied_past_rights AS past ON tenant_id = id
    WHERE id = ANY (ids);
    PERFORM pg_temp.set_rights(tenant, since) FROM pg_temp.copied_tenants AS tenant WHERE id = ANY (ids);

    INSERT INTO pg_temp.changes
    SELECT CASE WHEN is_undated AND NOT is_revocation THEN since ELSE due_at END, id, grant_id, override
    FROM pg_temp.copied_tenants AS tenant, LATERAL (
        SELECT due_at, NULL, NULL::pg_temp.copied_overrides, false FROM (
            SELECT unnest(ARRAY[past.since, until]) FROM pg_temp.copied_past_rights AS past WHERE tenant_id = id
            UNION SELECT rights_since
        ) AS bounds (due_at)
        WHERE due_at > since AND NOT is_undated
        UNION ALL
        SELECT created_at, NULL, copy, false FROM pg_temp.copied_overrides AS copy
        WHERE tenant_id = id AND (entity, kind) <> ('', 'limit')
        UNION ALL
        SELECT unnest(ARRAY[created_at, revoked_at]), copy.id, NULL, unnest(ARRAY[false, true])
        FROM pg_temp.copied_grants AS copy WHERE tenant_id = tenant.id
    ) AS change (due_at, grant_id, override, is_revocation)
    WHERE id = ANY (ids) AND due_at IS NOT NULL;

    -- A window that had no use yet is opened by the replay, with what this catalog carries into it.
    INSERT INTO pg_temp.counters
    SELECT counter.* FROM pg_temp.copied_counters AS copy, pg_temp.counter_of_copy(copy) AS counter
    WHERE copy.tenant_id = ANY (ids) AND copy.used > 0;
    PERFORM pg_temp.catch_up(since);
END
$$;

-- All that GetEntitlements shows, in one snapshot. No row means no such tenant.
CREATE OR REPLACE FUNCTION quotum.entitlements(tenant text, moment timestamptz)
RETURNS SETOF quotum.entitlements
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET jit = off
AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY SELECT
        rights.plan,
        rights.plan_version,
        (subscription).id,
        (subscription).status,
        quotum.features(features, tenant, subscription, moment),
        ARRAY(SELECT quotum.quota(counter) FROM unnest(shown.counters) AS counter),
        nullif(least(
            changes_at,
            shown.expires_at,
            (SELECT min(expires_at) FROM quotum.grants WHERE tenant_id = tenant AND is_open AND expires_at > moment),
            (SELECT min(expires_at) FROM quotum.overrides WHERE tenant_id = tenant AND expires_at > moment)
        ), 'infinity'),
        quotum.payment_required(tenant, rights.plan, moment),
        moment,
        (subscription).id IS NULL AND (
            SELECT true FROM quotum.subscriptions WHERE tenant_id = tenant LIMIT 1
        )
    FROM quotum.rights(tenant, moment) AS rights
    LEFT JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version),
    quotum.as_if_lapsed(tenant, moment, quotum.load_counters(ARRAY(
        SELECT ROW(tenant, id, '', moment, NULL)::quotum.counter_key
        FROM quotum.dimensions ORDER BY position
    ), moment)) AS shown;
END
$$;

-- The same as a whole transaction, in one round trip. Every column is NULL if there is no such tenant.
CREATE OR REPLACE PROCEDURE quotum.read_entitlements(
    tenant text, bound_tenant text, is_serializable boolean, OUT shown quotum.entitlements
)
LANGUAGE plpgsql AS $$
BEGIN
    IF is_serializable THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ ONLY;
    ELSE
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY;
    END IF;
    bound_tenant := set_config('quotum.bound_tenant', bound_tenant, true);
    SELECT * INTO shown FROM quotum.entitlements(tenant, quotum.business_time());
    COMMIT;
END
$$;

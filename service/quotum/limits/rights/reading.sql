-- All that GetEntitlements shows, in one snapshot. No row means no such tenant.
CREATE OR REPLACE FUNCTION quotum.entitlements(tenant text, moment timestamptz)
RETURNS TABLE (
    plan text, plan_version integer, subscription_id text, status text, features jsonb,
    quotas quotum.quota[], valid_until timestamptz, payment_required boolean, as_of timestamptz,
    has_overdue_holds boolean,
    has_only_idle_subscriptions boolean -- It has some, and none of them grants a plan.
)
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
        quotum.tailored_features(features, tenant, subscription, moment),
        ARRAY(
            SELECT quotum.quota(
                CASE WHEN is_tailored THEN quotum.tailored(standing, subscription, moment) ELSE standing END,
                warn_at_percent
            )
            FROM quotum.dimensions, LATERAL (
                SELECT standing FROM quotum.standing(
                    tenant, rights.plan, rights.plan_version, subscription, time_zone, dimensions.id,
                    moment
                ) AS standing
                LIMIT 1
            ) AS each
            ORDER BY position
        ),
        changes_at,
        quotum.payment_required(tenant, rights.plan, moment),
        moment,
        holds_lapse_at <= moment,
        (subscription).id IS NULL AND (
            SELECT true FROM quotum.subscriptions WHERE tenant_id = tenant LIMIT 1
        )
    FROM quotum.rights(tenant, moment) AS rights
    LEFT JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version);
END
$$;

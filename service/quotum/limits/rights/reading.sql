-- Caps that limit nothing are left out, and an action is in the plan only if its pools are.
CREATE OR REPLACE FUNCTION quotum.shown_quotas(counters quotum.counters[]) RETURNS quotum.quota[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    counter quotum.counters;
    lacking text[] := '{}';
    quotas quotum.quota[] := '{}';
BEGIN
    FOREACH counter IN ARRAY counters LOOP
        CONTINUE WHEN NOT (counter.terms).is_exact OR quotum.whole_limit(counter) IS NOT NULL;
        lacking := lacking || counter.dimension;
    END LOOP;
    FOREACH counter IN ARRAY counters LOOP
        CONTINUE WHEN quotum.is_idle_cap(counter);
        IF (counter.terms).role = 'action' AND lacking <> '{}' THEN
            IF (SELECT costs ?| lacking FROM quotum.dimensions WHERE id = counter.dimension) THEN
                counter.terms.allowance := NULL;
            END IF;
        END IF;
        quotas := array_append(quotas, quotum.quota(counter));
    END LOOP;
    RETURN quotas;
END
$$;

-- All that GetEntitlements shows, in one snapshot. No row means no such tenant.
CREATE OR REPLACE FUNCTION quotum.entitlements(tenant text, moment timestamptz, entities jsonb DEFAULT NULL)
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
        quotum.shown_quotas(shown.counters),
        nullif(least(
            changes_at,
            shown.expires_at,
            (SELECT min(expires_at) FROM quotum.grants WHERE tenant_id = tenant AND is_open AND expires_at > moment),
            (
                SELECT min(ends_at) FROM quotum.overrides_at(tenant, moment)
                WHERE entity = ANY (ARRAY(SELECT value FROM jsonb_each_text(entities)) || ''::text)
            )
        ), 'infinity'),
        quotum.payment_required(tenant, rights.plan, moment),
        moment,
        (subscription).id IS NULL AND (
            SELECT true FROM quotum.subscriptions WHERE tenant_id = tenant LIMIT 1
        ),
        CASE WHEN entities IS NOT NULL THEN quotum.kinds_of_entity((SELECT relations FROM quotum.catalog)) END,
        CASE WHEN overage <> '{}' THEN quotum.spending_at(tenant, moment, moment, shown.counters) END,
        coalesce((SELECT blank_features FROM quotum.catalog), '{}')
    FROM quotum.rights(tenant, moment) AS rights
    LEFT JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version),
    quotum.as_if_lapsed(tenant, moment, quotum.load_counters(ARRAY(
        SELECT ROW(tenant, id, coalesce(entities ->> per, ''), moment, NULL)::quotum.counter_key
        FROM quotum.dimensions WHERE per IS NULL OR entities ? per ORDER BY position
    ), moment)) AS shown;
END
$$;

-- The same as a whole transaction, in one round trip. Every column is NULL if there is no such tenant.
CREATE OR REPLACE PROCEDURE quotum.read_entitlements(
    tenant text, entities jsonb, bound_tenant text, is_serializable boolean, OUT shown quotum.entitlements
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
    SELECT * INTO shown FROM quotum.entitlements(tenant, quotum.business_time(), entities);
    COMMIT;
END
$$;

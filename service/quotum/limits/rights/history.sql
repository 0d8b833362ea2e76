-- A subscription forgets its old plan. Rollover and late usage need the rights with which a window
-- ended, even one in which nothing was used, so those are kept just before they change.

-- The tenant's rights at an instant, and until when they stayed or will stay the same.
CREATE OR REPLACE FUNCTION quotum.rights_from(tenant text, instant timestamptz) RETURNS quotum.past_rights
LANGUAGE plpgsql STABLE AS $$
DECLARE
    kept_until timestamptz := (SELECT rights_since FROM quotum.tenants WHERE id = tenant);
    held quotum.past_rights;
BEGIN
    IF instant < kept_until THEN
        SELECT * INTO held FROM quotum.past_rights
        WHERE tenant_id = tenant AND until > instant ORDER BY until LIMIT 1;
        IF held.since <= instant IS NOT TRUE THEN
            held := ROW(tenant, instant, coalesce(held.since, kept_until), NULL, NULL, NULL, NULL);
        END IF;
        RETURN held;
    END IF;
    SELECT tenant, instant, least(changes_at, overridden.until, 'infinity'),
        CASE WHEN (subscription).id IS NOT NULL THEN plan END, plan_version,
        jsonb_strip_nulls(to_jsonb(subscription)), overridden.limits
    INTO held
    FROM quotum.rights(tenant, instant), (
        SELECT min(ends_at) AS until, jsonb_object_agg(name, value) AS limits
        FROM quotum.overrides_at(tenant, instant) WHERE (entity, kind) = ('', 'limit')
    ) AS overridden;
    RETURN held;
END
$$;

CREATE OR REPLACE FUNCTION quotum.keep_rights() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    tenant text := coalesce(OLD.tenant_id, NEW.tenant_id);
    moment timestamptz;
    instant timestamptz;
    held quotum.past_rights;
BEGIN
    IF TG_TABLE_NAME = 'overrides' THEN
        IF (NEW.kind = 'limit' AND NEW.entity = '' OR OLD.kind = 'limit' AND OLD.entity = '') IS NOT TRUE THEN
            RETURN coalesce(NEW, OLD);
        END IF;
    END IF;
    PERFORM FROM quotum.tenants WHERE id = tenant FOR NO KEY UPDATE;
    moment := quotum.business_time();
    SELECT greatest(rights_since, created_at) INTO instant FROM quotum.tenants
    WHERE id = tenant AND (
        EXISTS (SELECT FROM quotum.subscriptions WHERE tenant_id = tenant)
        OR EXISTS (SELECT FROM quotum.overrides WHERE tenant_id = tenant)
    );
    IF instant > moment THEN -- A test clock has been set back.
        DELETE FROM quotum.past_rights WHERE tenant_id = tenant AND until > moment;
        instant := (SELECT rights_since FROM quotum.tenants WHERE id = tenant);
    END IF;
    WHILE instant < moment LOOP
        held := quotum.rights_from(tenant, instant);
        held.until := least(held.until, moment);
        INSERT INTO quotum.past_rights SELECT held.* WHERE num_nonnulls(held.subscription, held.limits) > 0;
        instant := held.until;
    END LOOP;
    UPDATE quotum.tenants SET rights_since = moment WHERE id = tenant;
    RETURN coalesce(NEW, OLD);
END
$$;

CREATE OR REPLACE TRIGGER history BEFORE INSERT OR UPDATE OR DELETE ON quotum.subscriptions
    FOR EACH ROW EXECUTE FUNCTION quotum.keep_rights();
CREATE OR REPLACE TRIGGER history BEFORE INSERT OR UPDATE OR DELETE ON quotum.overrides
    FOR EACH ROW EXECUTE FUNCTION quotum.keep_rights();

-- What those rights gave of one dimension. `carriable` is how much a window that ends on them can
-- pass on, and NULL if they have no rollover.
CREATE OR REPLACE FUNCTION quotum.given_from(
    tenant text, counted quotum.dimensions, instant timestamptz,
    OUT until timestamptz, OUT subscription quotum.subscriptions, OUT planned quotum.plan_limits,
    OUT allowance numeric, OUT included numeric, OUT carriable numeric
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    held quotum.past_rights := quotum.rights_from(tenant, instant);
    given record;
BEGIN
    IF held.plan IS NULL THEN
        -- A version that seems to come from the future was made before a test clock was set back.
        SELECT max(plan), max(version) FILTER (WHERE since <= instant),
            least(held.until, min(since) FILTER (WHERE since > instant))
        INTO held.plan, held.plan_version, held.until
        FROM quotum.catalog JOIN quotum.plan_versions ON plan = default_plan, LATERAL (
            SELECT CASE WHEN created_at <= quotum.business_time() THEN created_at ELSE '-infinity' END
        ) AS made (since);
    END IF;
    until := held.until;
    subscription := jsonb_populate_record(subscription, held.subscription);
    SELECT * INTO given FROM quotum.given(
        counted.id, held.plan, held.plan_version, subscription, quotum.overridden(held.limits -> counted.id)
    );
    planned := given.planned;
    allowance := quotum.allowance(planned, given.seats, given.extra, quotum.role(counted) IS NOT NULL);
    included := quotum.included(counted.id, held.plan, held.plan_version, subscription.quantity);
    carriable := CASE WHEN planned.rolls_over THEN least(allowance, included) END;
END
$$;

-- The triggers on Quotum's tables, as Postgres prints them. This is compared, and never run.
-- `ALWAYS` marks those that must fire even under session_replication_role = replica.

ALWAYS CREATE TRIGGER barrier AFTER INSERT OR UPDATE ON quotum.counters FOR EACH ROW
    WHEN ((pg_has_role(SESSION_USER, CURRENT_USER, 'MEMBER'::text) AND ((pg_trigger_depth() = 0)
        OR ((current_setting('quotum.is_guarding'::text, true) = 'on'::text) IS NOT TRUE))))
    EXECUTE FUNCTION quotum.refuse_usage_past_limit();
ALWAYS CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON quotum.billing_events
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.refuse_event_change();
ALWAYS CREATE CONSTRAINT TRIGGER count_at_commit AFTER INSERT ON quotum.guard_parts
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION quotum.count_parts_at_commit();

ALWAYS CREATE TRIGGER revision BEFORE UPDATE ON quotum.tenants
    FOR EACH ROW EXECUTE FUNCTION quotum.raise_own_revision();
ALWAYS CREATE TRIGGER revision BEFORE UPDATE ON quotum.catalog
    FOR EACH ROW EXECUTE FUNCTION quotum.raise_own_revision();
ALWAYS CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.subscriptions
    FOR EACH ROW EXECUTE FUNCTION quotum.raise_tenant_revision();
ALWAYS CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.grants
    FOR EACH ROW EXECUTE FUNCTION quotum.raise_tailoring_revision();
ALWAYS CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.overrides
    FOR EACH ROW EXECUTE FUNCTION quotum.raise_tailoring_revision();
ALWAYS CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.add_ons
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();
ALWAYS CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.dimensions
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();
ALWAYS CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.plans
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();
ALWAYS CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.plan_limits
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();

CREATE TRIGGER claim_guarded_rows AFTER INSERT ON quotum.tenants REFERENCING NEW TABLE AS made
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.claim_guarded_rows();
CREATE TRIGGER erased_id AFTER INSERT ON quotum.tenants
    FOR EACH ROW EXECUTE FUNCTION quotum.refuse_erased_id();
CREATE TRIGGER queue_work AFTER INSERT ON quotum.billing_events REFERENCING NEW TABLE AS appended
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.queue_work_for_events();
CREATE TRIGGER closed_for_good BEFORE UPDATE ON quotum.orders
    FOR EACH ROW WHEN ((old.status <> 'open'::text))
    EXECUTE FUNCTION quotum.refuse_closed_order_change();
CREATE TRIGGER keep_included AFTER UPDATE OF plan, plan_version ON quotum.subscriptions
    FOR EACH ROW WHEN ((((old.plan <> new.plan) OR (old.plan_version <> new.plan_version))
        AND (old.status = ANY (ARRAY['active'::text, 'trialing'::text, 'past_due'::text]))))
    EXECUTE FUNCTION quotum.keep_included();
CREATE TRIGGER set_meters_back AFTER UPDATE OF frozen_at ON quotum.deployment
    FOR EACH ROW EXECUTE FUNCTION quotum.set_meters_back();

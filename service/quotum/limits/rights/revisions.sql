-- Whatever load_counters() reads raises a revision when it changes: the tenant's or the
-- catalog's. Their sum tells whether something worked out earlier still holds. These are triggers
-- so that SQL typed by hand counts too, and so that it takes the tenant's gate.

CREATE OR REPLACE FUNCTION quotum.raise_own_revision() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    NEW.revision := OLD.revision + 1;
    RETURN NEW;
END
$$;

CREATE OR REPLACE FUNCTION quotum.raise_tenant_revision() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE quotum.tenants SET revision = revision WHERE id IN (NEW.tenant_id, OLD.tenant_id);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION quotum.raise_catalog_revision() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'dimensions' THEN
        UPDATE quotum.catalog SET relations = NULL; -- Which has them derived anew.
    ELSE
        UPDATE quotum.catalog SET revision = revision;
    END IF;
    RETURN NULL;
END
$$;

DO $$
DECLARE
    source record;
BEGIN
    FOR source IN SELECT * FROM (VALUES
        ('tenants', 'BEFORE UPDATE', 'ROW', 'own'),
        ('catalog', 'BEFORE UPDATE', 'ROW', 'own'),
        ('subscriptions', 'AFTER INSERT OR UPDATE OR DELETE', 'ROW', 'tenant'),
        (
            'grants',
            'AFTER INSERT OR DELETE OR UPDATE OF tenant_id, dimension, expires_at, revoked_at, prepaid, refunded',
            'ROW', 'tenant'
        ),
        ('overrides', 'AFTER INSERT OR UPDATE OR DELETE', 'ROW', 'tenant'),
        ('add_ons', 'AFTER INSERT OR UPDATE OR DELETE', 'STATEMENT', 'catalog'),
        ('dimensions', 'AFTER INSERT OR UPDATE OR DELETE', 'STATEMENT', 'catalog'),
        ('meters', 'AFTER INSERT OR UPDATE', 'STATEMENT', 'catalog'),
        ('plans', 'AFTER INSERT OR UPDATE OR DELETE', 'STATEMENT', 'catalog'),
        ('plan_limits', 'AFTER INSERT OR UPDATE OR DELETE', 'STATEMENT', 'catalog')
    ) AS sources (relation, timing, grain, whose) LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER revision %2$s ON quotum.%1$I FOR EACH %3$s'
            '    EXECUTE FUNCTION quotum.raise_%4$s_revision();'
            'ALTER TABLE quotum.%1$I ENABLE ALWAYS TRIGGER revision',
            source.relation, source.timing, source.grain, source.whose
        );
    END LOOP;
END
$$;

-- A decision keeps its counter's credit up to date as it draws. A change by hand does not.
CREATE OR REPLACE TRIGGER revision_by_hand AFTER UPDATE OF remaining ON quotum.grants
    FOR EACH ROW WHEN (pg_has_role(session_user, current_user, 'MEMBER'))
    EXECUTE FUNCTION quotum.raise_tenant_revision();
ALTER TABLE quotum.grants ENABLE ALWAYS TRIGGER revision_by_hand;

-- Cached terms say until when they hold, and not since when.
CREATE OR REPLACE TRIGGER clock_set_back AFTER UPDATE OF frozen_at ON quotum.deployment
    FOR EACH ROW
    WHEN (coalesce(NEW.frozen_at, clock_timestamp()) < coalesce(OLD.frozen_at, clock_timestamp()))
    EXECUTE FUNCTION quotum.raise_catalog_revision();

-- The rules themselves may just have changed.
UPDATE quotum.catalog SET revision = revision;

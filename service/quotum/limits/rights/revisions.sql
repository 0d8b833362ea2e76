-- Whatever rights() or standing() reads raises a revision when it changes: the tenant's or the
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
    UPDATE quotum.tenants SET revision = revision WHERE id = NEW.tenant_id;
    IF TG_OP = 'DELETE' OR OLD.tenant_id <> NEW.tenant_id THEN
        UPDATE quotum.tenants SET revision = revision WHERE id = OLD.tenant_id;
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION quotum.raise_tailoring_revision() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE quotum.tenants SET tailored_until = greatest(
        (SELECT max(expires_at) FROM quotum.grants WHERE tenant_id = tenants.id AND is_open),
        (SELECT max(expires_at) FROM quotum.overrides WHERE tenant_id = tenants.id)
    )
    WHERE id IN (NEW.tenant_id, OLD.tenant_id);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION quotum.raise_catalog_revision() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE quotum.catalog SET revision = revision;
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
        ('grants', 'AFTER INSERT OR UPDATE OR DELETE', 'ROW', 'tailoring'),
        ('overrides', 'AFTER INSERT OR UPDATE OR DELETE', 'ROW', 'tailoring'),
        ('add_ons', 'AFTER INSERT OR UPDATE OR DELETE', 'STATEMENT', 'catalog'),
        ('dimensions', 'AFTER INSERT OR UPDATE OR DELETE', 'STATEMENT', 'catalog'),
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

-- The rules themselves may just have changed.
UPDATE quotum.catalog SET revision = revision;

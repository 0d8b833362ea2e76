-- Every feature that an add-on or any version of a plan has, as false, 0 or "". Old versions count,
-- since subscriptions keep them. Where types differ, an add-on's or the newest version's wins.
CREATE OR REPLACE FUNCTION quotum.derive_blank_features() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    SELECT coalesce(jsonb_object_agg(
        key, '{"boolean": false, "number": 0, "string": ""}'::jsonb -> jsonb_typeof(value)
        ORDER BY created_at, version, source
    ), '{}') INTO NEW.blank_features
    FROM (
        SELECT features, created_at, version, plan FROM quotum.plan_versions
        UNION ALL SELECT features, 'infinity', position, id FROM quotum.add_ons
    ) AS sold (features, created_at, version, source), jsonb_each(features);
    RETURN NEW;
END
$$;

-- Applying a catalog writes its default plan last.
CREATE OR REPLACE TRIGGER blank_features
    BEFORE INSERT OR UPDATE OF default_plan, blank_features ON quotum.catalog
    FOR EACH ROW EXECUTE FUNCTION quotum.derive_blank_features();

UPDATE quotum.catalog SET blank_features = NULL WHERE blank_features IS NULL;

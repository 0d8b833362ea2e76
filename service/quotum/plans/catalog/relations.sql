-- For each dimension, the other counters that its use posts to, in the order in which they deny:
-- its pools, its caps, and its pools' caps. A cap has a null, since no caller may name it.
-- The kinds of entity are listed under the empty name.
-- Decisions read this with the catalog's revision, and so spend no query on it.
CREATE OR REPLACE FUNCTION quotum.derive_relations() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    WITH counted AS (
        SELECT id AS item, id AS dimension, 1 AS rate FROM quotum.dimensions
        UNION ALL
        SELECT id, key COLLATE "C", value::numeric FROM quotum.dimensions, jsonb_each_text(costs)
    ), related AS (
        SELECT item, 0 AS stage, position, jsonb_build_object('dimension', id, 'rate', rate) AS relation
        FROM counted JOIN quotum.dimensions ON id = dimension WHERE dimension <> item
        UNION ALL
        SELECT item, CASE dimension WHEN item THEN 1 ELSE 2 END, position, jsonb_build_object(
            'dimension', id, 'rate', rate, 'caps', caps, 'per', per,
            'is_allowance_only', applies_to = 'allowance'
        )
        FROM counted JOIN quotum.dimensions ON caps = dimension
    )
    SELECT jsonb_object_agg(item, relations) INTO NEW.relations FROM (
        SELECT item, jsonb_agg(relation ORDER BY stage, position) FROM related GROUP BY item
        UNION ALL SELECT id, 'null' FROM quotum.dimensions WHERE caps IS NOT NULL
        UNION ALL
        SELECT '', jsonb_agg(DISTINCT per) FROM quotum.dimensions WHERE per IS NOT NULL HAVING count(*) > 0
    ) AS each (item, relations);
    RETURN NEW;
END
$$;

CREATE OR REPLACE FUNCTION quotum.kinds_of_entity(relations jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    kinds text[] := '{}';
BEGIN
    FOR place IN 1..coalesce(jsonb_array_length(relations -> ''), 0) LOOP
        kinds[place] := relations -> '' ->> (place - 1);
    END LOOP;
    RETURN kinds;
END
$$;

CREATE OR REPLACE TRIGGER relations BEFORE INSERT OR UPDATE OF relations ON quotum.catalog
    FOR EACH ROW EXECUTE FUNCTION quotum.derive_relations();
ALTER TABLE quotum.catalog ENABLE ALWAYS TRIGGER relations;

-- Every dimension but the caps, which only count again what the others have.
CREATE OR REPLACE FUNCTION quotum.spendable() RETURNS text[]
LANGUAGE sql STABLE AS $$ SELECT ARRAY(SELECT id FROM quotum.dimensions WHERE caps IS NULL) $$;

-- What a change to a guarded stock means for its caps. Only a guard writes their counters, and it
-- holds the stock's counter meanwhile, so they need no locks or order of their own.

-- The stock that a cap limits, or the stock itself.
CREATE OR REPLACE FUNCTION quotum.stock_of(dimension text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(caps, id) FROM quotum.dimensions WHERE id = dimension
$$;

CREATE OR REPLACE FUNCTION quotum.with_its_caps(stock text) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
    SELECT id FROM quotum.dimensions WHERE stock IN (id, caps)
$$;

-- As the API has it, so that every entity that is counted can be named in a call.
CREATE OR REPLACE FUNCTION quotum.is_entity_id(entity text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT length(entity) <= 255 AND entity !~ E'[\x01-\x1f\x7f]'
$$;

CREATE OR REPLACE FUNCTION quotum.entity_changes(wanted quotum.usage_change)
RETURNS TABLE (kind text, entity text, change numeric)
LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM jsonb_to_recordset(wanted.entities) AS named (kind text, entity text, change numeric)
$$;

-- The net change of each counter, in the order in which they deny. A cap counts under the empty
-- entity the rows that name none, and those that were found with an id that no entity can have.
CREATE OR REPLACE FUNCTION quotum.counter_changes(wanted quotum.usage_change)
RETURNS SETOF quotum.counter_change
LANGUAGE sql STABLE AS $$
    SELECT wanted.tenant_id, id, quotum.capped(sum(change)), entity
    FROM quotum.dimensions, LATERAL (
        SELECT '' COLLATE "C" AS entity, wanted.change
        UNION ALL
        SELECT unnest(ARRAY[entity, '']), unnest(ARRAY[change, -change])
        FROM quotum.entity_changes(wanted) WHERE kind = per AND quotum.is_entity_id(entity)
    ) AS shares
    WHERE wanted.dimension IN (id, caps)
    GROUP BY id, entity HAVING sum(change) <> 0
    ORDER BY caps IS NOT NULL, position, entity
$$;

-- Stands in for the catalog's relations, so that each counter is judged once, by its net change.
-- Each element is for one request, whose time grows with the square of its postings.
CREATE OR REPLACE FUNCTION quotum.net_relations(wanted quotum.usage_change) RETURNS jsonb[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    postings_each constant integer := 100;
BEGIN
    RETURN ARRAY(
        SELECT jsonb_build_object(wanted.dimension, coalesce(jsonb_agg(
            jsonb_build_object(
                'dimension', dimension, 'entity', entity, 'amount', change, 'rate', 1,
                'caps', wanted.dimension, 'is_allowance_only', false
            ) ORDER BY ordinality
        ) FILTER (WHERE dimension <> wanted.dimension), '[]'))
        FROM quotum.counter_changes(wanted) WITH ORDINALITY
        GROUP BY ordinality / postings_each ORDER BY ordinality / postings_each
    );
END
$$;

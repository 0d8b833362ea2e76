CREATE OR REPLACE FUNCTION quotum.sought_words(query text) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$ SELECT array_remove(string_to_array(quotum.searchable(query), ' '), '') $$;

CREATE OR REPLACE FUNCTION quotum.holds_all(searched text, words text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT NOT EXISTS (SELECT FROM unnest(words) AS word WHERE strpos(searched, word) = 0) $$;

-- Up to `most` more ids, of tenants whose name and address hold every word somewhere.
CREATE OR REPLACE FUNCTION quotum.tenants_holding(words text[], known text[], most integer) RETURNS SETOF text
LANGUAGE plpgsql STABLE
SET enable_bitmapscan = on
AS $$
DECLARE
    -- A shorter word is the start of many trigrams, so it is looked up only if there is no longer one.
    has_long boolean := EXISTS (SELECT FROM unnest(words) AS word WHERE length(word) >= 3);
    wanted tsquery := (
        SELECT string_agg(
            DISTINCT array_to_tsvector(ARRAY[substr(word, place, 3)])::text || CASE WHEN has_long THEN '' ELSE ':*' END,
            ' & '
        )
        FROM unnest(words) AS word, generate_series(1, CASE WHEN has_long THEN length(word) - 2 ELSE 1 END) AS place
    );
BEGIN
    RETURN QUERY SELECT id FROM quotum.tenants
    WHERE quotum.trigrams(quotum.searchable(name || ' ' || email)) @@ wanted
        AND quotum.holds_all(quotum.searchable(name || ' ' || email), words) AND id <> ALL (known)
    LIMIT most;
END
$$;

-- Up to `most` ids for each way to start with the query, each from one short run of an index. Only if
-- those are too few does it look inside names and addresses. It runs as the owner,
-- because under a row policy Postgres does not search an index on an expression.
CREATE OR REPLACE FUNCTION quotum.find_tenants(query text, most integer) RETURNS SETOF text
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    highest constant text := chr(1114111);
    low text := quotum.folded(query);
    high text := low || highest;
    ids text[];
BEGIN
    ids := ARRAY(
        (SELECT id FROM quotum.tenants WHERE id BETWEEN query AND query || highest ORDER BY id LIMIT most)
        UNION (
            SELECT id FROM quotum.tenants WHERE quotum.folded(name) COLLATE "C" BETWEEN low AND high
            ORDER BY quotum.folded(name) COLLATE "C" LIMIT most
        ) UNION (
            SELECT id FROM quotum.tenants
            WHERE email <> '' AND quotum.folded(email) COLLATE "C" BETWEEN low AND high
            ORDER BY quotum.folded(email) COLLATE "C" LIMIT most
        )
        UNION SELECT id FROM quotum.tenants WHERE stripe_customer_id = query AND stripe_customer_id <> ''
        UNION SELECT id FROM quotum.tenants WHERE asaas_customer_id = query AND asaas_customer_id <> ''
    );
    IF cardinality(ids) < most THEN
        ids := ids || ARRAY(SELECT quotum.tenants_holding(quotum.sought_words(query), ids, most - cardinality(ids)));
    END IF;
    RETURN QUERY SELECT id FROM unnest(ids) AS id WHERE quotum.may_reach(id);
END
$$;

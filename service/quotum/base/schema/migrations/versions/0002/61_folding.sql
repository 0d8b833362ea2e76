-- The one way to ignore case and accents. Indexes and stored columns depend on it, so it changes only
-- in a migration. ICU knows the case of every script, which the database's own locale may not. Going
-- through capitals makes ß into ss.
DO $$
BEGIN
    EXECUTE format($function$
        CREATE FUNCTION quotum.searchable(words text) RETURNS text
        LANGUAGE sql IMMUTABLE STRICT
        RETURN replace(lower(upper(lower(regexp_replace(
            normalize(words, NFKD),
            '[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0670\u3099\u309a]', '', 'g'
        ) COLLATE %I))), 'ς', 'σ') COLLATE "default"
    $function$, coalesce((SELECT min(collname) FROM pg_collation WHERE collname = 'und-x-icu'), 'default'));
END
$$;

-- Short enough for an index.
CREATE OR REPLACE FUNCTION quotum.folded(words text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT
RETURN left(quotum.searchable(words), 100);

REINDEX INDEX quotum.tenants_by_name;
REINDEX INDEX quotum.tenants_by_email;

ALTER TABLE quotum.customers DROP search_text,
    ADD search_text text GENERATED ALWAYS AS (quotum.searchable(name || E'\n' || email)) STORED;
ALTER TABLE quotum.products DROP search_text,
    ADD search_text text GENERATED ALWAYS AS (quotum.searchable(name)) STORED;

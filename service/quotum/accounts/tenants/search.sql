-- Up to `most` ids for each way to match, each from one short run of an index. It runs as the owner,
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
BEGIN
    RETURN QUERY SELECT id FROM (
        (SELECT id FROM quotum.tenants WHERE id BETWEEN query AND query || highest ORDER BY id LIMIT most)
        UNION (
            SELECT id FROM quotum.tenants WHERE quotum.folded(name) COLLATE "C" BETWEEN low AND high
            ORDER BY quotum.folded(name) COLLATE "C" LIMIT most
        ) UNION (
            SELECT id FROM quotum.tenants WHERE strpos(name, ' ') > 0
                AND quotum.folded(quotum.after_first_word(name)) COLLATE "C" BETWEEN low AND high
            ORDER BY quotum.folded(quotum.after_first_word(name)) COLLATE "C" LIMIT most
        ) UNION (
            SELECT id FROM quotum.tenants
            WHERE email <> '' AND quotum.folded(email) COLLATE "C" BETWEEN low AND high
            ORDER BY quotum.folded(email) COLLATE "C" LIMIT most
        )
        UNION SELECT id FROM quotum.tenants WHERE stripe_customer_id = query AND stripe_customer_id <> ''
        UNION SELECT id FROM quotum.tenants WHERE asaas_customer_id = query AND asaas_customer_id <> ''
    ) AS found
    WHERE quotum.may_reach(id);
END
$$;

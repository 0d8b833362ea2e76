-- The three characters at each place, fewer at the end. With the built-in GIN index for tsvector, this
-- does the work of pg_trgm, which the owner may not be allowed to install.
CREATE FUNCTION quotum.trigrams(words text) RETURNS tsvector
LANGUAGE sql IMMUTABLE STRICT
RETURN array_to_tsvector(ARRAY(SELECT substr(words, place, 3) FROM generate_series(1, length(words)) AS place));

DROP INDEX quotum.tenants_by_second_word;
DROP FUNCTION quotum.after_first_word;
-- Each search reads the pending list, and the write that fills it waits while it is merged.
CREATE INDEX tenants_by_trigram ON quotum.tenants
    USING gin (quotum.trigrams(quotum.searchable(name || ' ' || email))) WITH (gin_pending_list_limit = 256);

DROP INDEX quotum.billing_events_of_levels;
-- Only a query that repeats the condition can use it, so none for a rare actor reads a whole type.
CREATE INDEX billing_events_by_type ON quotum.billing_events (type, occurred_at, id) WHERE isfinite(occurred_at);
CREATE INDEX billing_events_by_actor ON quotum.billing_events (actor, type, occurred_at, id);

CREATE INDEX orders_by_id ON quotum.orders (id);

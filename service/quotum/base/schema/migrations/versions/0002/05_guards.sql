-- The application may still be writing. Guards read this table before any other of Quotum's, so
-- locking it first makes them wait for the migration, and not deadlock with it.
ALTER TABLE quotum.guards ADD entity_columns jsonb; -- Each column's name, by its kind of entity.

ALTER TABLE quotum.unclaimed_usage
    ADD entity text COLLATE "C" NOT NULL DEFAULT '',
    DROP CONSTRAINT unclaimed_usage_pkey,
    ADD PRIMARY KEY (tenant_id, dimension, entity);

-- The share of each entity that the rows name, as a list of {kind, entity, change}.
ALTER TYPE quotum.usage_change ADD ATTRIBUTE entities jsonb;

CREATE TYPE quotum.counter_change AS (
    tenant_id text COLLATE "C", dimension text COLLATE "C", change bigint, entity text COLLATE "C"
);

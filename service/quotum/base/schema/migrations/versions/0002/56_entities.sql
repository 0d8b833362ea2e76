ALTER TABLE quotum.dimensions
    ADD per text COLLATE "C", -- The kind of entity for each of which a cap counts.
    ADD optional boolean NOT NULL DEFAULT false;

ALTER TYPE quotum.quota ADD ATTRIBUTE entity text;

-- A copy of `used` for entities alone. Indexing `used` itself would slow every decision.
ALTER TABLE quotum.counters ADD entity_used numeric;
CREATE INDEX counters_fullest_first
    ON quotum.counters (tenant_id, dimension, window_end, window_start, entity_used, entity)
    WHERE entity_used IS NOT NULL;

-- A budget is the customer's own ceiling. It is kept among the overrides, which are the vendor's.
ALTER TABLE quotum.overrides
    ADD entity text COLLATE "C" NOT NULL DEFAULT '', -- Empty for the tenant as a whole.
    ADD subscription_id text COLLATE "C", -- It holds only while that one grants.
    DROP CONSTRAINT overrides_kind_check,
    ADD CONSTRAINT kind_is_known CHECK (kind IN ('limit', 'feature', 'observe', 'budget')),
    DROP CONSTRAINT overrides_pkey,
    ADD PRIMARY KEY (tenant_id, entity, kind, name);

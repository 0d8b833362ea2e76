CREATE TABLE quotum.guards (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    relation regclass NOT NULL,
    name text NOT NULL, -- As it was when installed, to speak of a table that has been dropped.
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions,
    tenant_column text NOT NULL,
    condition text NOT NULL,
    amount_column text,
    UNIQUE (relation, dimension)
);

-- Rows that a guard found for an id that is no tenant's. They count once it is.
CREATE TABLE quotum.unclaimed_usage (
    tenant_id text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions ON DELETE CASCADE,
    used bigint NOT NULL,
    PRIMARY KEY (tenant_id, dimension)
);

-- The parts of a statement that is still running. No row outlives its transaction.
CREATE UNLOGGED TABLE quotum.guard_parts (
    xact xid8 NOT NULL DEFAULT pg_current_xact_id(),
    dimension text COLLATE "C" NOT NULL,
    changes jsonb NOT NULL
);
CREATE INDEX guard_parts_by_xact ON quotum.guard_parts (xact);

CREATE TYPE quotum.usage_change AS (tenant_id text COLLATE "C", dimension text COLLATE "C", change bigint);

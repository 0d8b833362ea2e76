ALTER TABLE quotum.catalog ADD email_alerts boolean NOT NULL DEFAULT false;

-- The alerts that have been e-mailed. Unlike other notices, they need no subscription.
CREATE TABLE quotum.alert_notices (
    tenant_id text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL REFERENCES quotum.dimensions ON DELETE CASCADE,
    window_start timestamptz NOT NULL,
    threshold text COLLATE "C" NOT NULL, -- A percentage, the reason for a denial, or 'low'.
    window_end timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, dimension, window_start, threshold)
);

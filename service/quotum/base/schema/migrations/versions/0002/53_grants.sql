ALTER TABLE quotum.draws ALTER quantity TYPE numeric;
ALTER TABLE quotum.grants DROP is_open;
ALTER TABLE quotum.grants ALTER remaining TYPE numeric;
ALTER TABLE quotum.grants
    ADD is_open boolean GENERATED ALWAYS AS (remaining > 0 AND revoked_at IS NULL) STORED;
CREATE INDEX grants_open ON quotum.grants (tenant_id, dimension, expires_at, sequence) WHERE is_open;

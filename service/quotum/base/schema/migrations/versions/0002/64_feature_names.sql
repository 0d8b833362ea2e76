ALTER TABLE quotum.catalog ADD blank_features jsonb;
ALTER TYPE quotum.entitlements ADD ATTRIBUTE blank_features jsonb;

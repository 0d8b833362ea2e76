-- A tenant can ask only for its first trial. Those that an admin allows, or a gateway reports,
-- may come on top.
ALTER TABLE quotum.trials ADD COLUMN is_first boolean NOT NULL DEFAULT false;

-- 0.1.0 did not keep their order. It matters only that one of them takes the place.
UPDATE quotum.trials SET is_first = true
WHERE (tenant_id, subscription_id) IN (
    SELECT tenant_id, min(subscription_id) FROM quotum.trials GROUP BY tenant_id
);

CREATE UNIQUE INDEX one_first_trial ON quotum.trials (tenant_id) WHERE is_first;

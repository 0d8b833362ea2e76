-- The zone by whose calendar an imported subscription renews, until a gateway speaks of it.
-- NULL is UTC.
ALTER TABLE quotum.subscriptions ADD COLUMN billing_time_zone text;

-- Each has gained an argument.
DROP FUNCTION IF EXISTS quotum.anchored_months(timestamptz, integer, timestamptz);
DROP FUNCTION IF EXISTS quotum.months_from(timestamptz, timestamptz, integer, timestamptz);

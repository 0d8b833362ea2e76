-- The runtime role's only way to change what is left of a grant, and it can only lower that.
-- `total` is what all refunds so far claim, so a repeated or an older one changes nothing.
CREATE OR REPLACE FUNCTION quotum.refund_grant(tenant text, refunded_id text, total bigint) RETURNS void
LANGUAGE sql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
    UPDATE quotum.grants SET remaining = remaining - (total - refunded), refunded = total
    WHERE (tenant_id, id) = (tenant, refunded_id) AND refunded < total AND quotum.may_reach(tenant)
$$;

-- How many of the units that come back to a grant can be used, once refunds have had theirs.
CREATE OR REPLACE FUNCTION quotum.usable_part(returned numeric, remaining numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$ SELECT greatest(returned + least(remaining, 0), 0) $$;

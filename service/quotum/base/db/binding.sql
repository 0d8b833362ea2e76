-- Whether this transaction's credential reaches the tenant. Every row policy asks this.
CREATE OR REPLACE FUNCTION quotum.may_reach(tenant text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT coalesce(current_setting('quotum.bound_tenant', true), '') IN ('', tenant)
$$;

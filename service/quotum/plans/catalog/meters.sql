CREATE OR REPLACE FUNCTION quotum.last_entry() RETURNS bigint
LANGUAGE sql AS $$
    SELECT coalesce(pg_sequence_last_value('quotum.ledger_id_seq'), 0)
$$;

-- Differs after any restore or failover, with no help from whoever made it: either another Postgres
-- process serves the ledger, or the ledger is in another file. That it also differs after a restart
-- does no harm.
CREATE OR REPLACE FUNCTION quotum.incarnation() RETURNS integer
LANGUAGE sql STABLE AS $$
    SELECT hashtext(
        extract(epoch FROM pg_postmaster_start_time())::text || pg_relation_filepath('quotum.ledger')
    )
$$;

-- Makes a dimension report to that event name from this moment on, or to none. The caller holds
-- every gate, so each entry falls wholly before or after.
CREATE OR REPLACE FUNCTION quotum.set_meter(
    metered text, name text, free_units bigint, price_ids text[]
) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    moment timestamptz := quotum.business_time();
    old quotum.meters := (SELECT meters FROM quotum.meters WHERE dimension = metered AND until IS NULL);
BEGIN
    IF NOT quotum.may_reach('') THEN
        RAISE insufficient_privilege;
    ELSIF old.event_name = name THEN
        UPDATE quotum.meters SET included = free_units, stripe_price_ids = price_ids WHERE id = old.id;
        RETURN;
    END IF;
    UPDATE quotum.meters SET until = moment, until_entry = quotum.last_entry() WHERE id = old.id;
    IF name IS NULL THEN
        RETURN;
    END IF;
    INSERT INTO quotum.meters (dimension, event_name, included, stripe_price_ids, since, since_entry)
    VALUES (metered, name, free_units, price_ids, moment, quotum.last_entry());

    -- Earlier usage is never sent, but it has had its share of what is included. What was prepaid
    -- under an earlier meter has not.
    IF old.id IS NULL THEN
        INSERT INTO quotum.included_usage
        SELECT tenant_id, dimension, window_start, 0,
            greatest(quotum.unpaid(counters) - reserved + quotum.reserved_prepaid(counters), 0)
        FROM quotum.counters
        WHERE (dimension, entity) = (metered, '') AND window_end > moment
        ON CONFLICT (tenant_id, dimension, window_start) DO UPDATE SET used = excluded.used;
    END IF;
END
$$;

-- The Stripe prices that bill each meter: those that it lists, and the overage prices of every
-- version of a plan, since subscriptions keep old ones.
CREATE OR REPLACE FUNCTION quotum.meter_prices() RETURNS TABLE (event_name text, price_id text)
LANGUAGE sql STABLE AS $$
    SELECT event_name, unnest(stripe_price_ids) FROM quotum.meters
    UNION ALL
    SELECT event_name, overage -> dimension ->> 'stripe_price_id'
    FROM quotum.meters JOIN quotum.plan_versions AS terms ON terms.created_at < coalesce(until, 'infinity')
    WHERE overage -> dimension ->> 'stripe_price_id' IS NOT NULL
$$;

-- Or a test clock that is set back would make all usage "earlier usage".
CREATE OR REPLACE FUNCTION quotum.set_meters_back() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    moment timestamptz := coalesce(NEW.frozen_at, clock_timestamp());
BEGIN
    UPDATE quotum.meters SET
        since = least(since, moment), until = CASE WHEN until > moment THEN moment ELSE until END
    WHERE greatest(since, until) > moment;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER set_meters_back AFTER UPDATE OF frozen_at ON quotum.deployment
    FOR EACH ROW EXECUTE FUNCTION quotum.set_meters_back();

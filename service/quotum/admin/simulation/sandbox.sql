-- Where the sandbox differs from the real schema. None of this changes whether a use is allowed.
-- In this package's SQL, `quotum` is the real schema, which is only read, and `pg_temp` is the sandbox.

CREATE OR REPLACE FUNCTION pg_temp.business_time() RETURNS timestamptz
LANGUAGE sql AS $$ SELECT current_setting('simulation.moment')::timestamptz $$;

CREATE FUNCTION pg_temp.set_clock(moment timestamptz) RETURNS text
LANGUAGE sql AS $$ SELECT set_config('simulation.moment', to_jsonb(moment) #>> '{}', false) $$;

-- It keeps only what a later decision reads. A request has labels if its decision is needed again.
CREATE RULE sink AS ON INSERT TO pg_temp.ledger DO INSTEAD NOTHING;
CREATE RULE sink AS ON INSERT TO pg_temp.billing_events WHERE NEW.from_status IS NULL DO INSTEAD NOTHING;
CREATE RULE sink AS ON INSERT TO pg_temp.decisions WHERE NEW.labels IS NULL DO INSTEAD NOTHING;
DROP FUNCTION pg_temp.entry;
CREATE FUNCTION pg_temp.entry(pg_temp.request, pg_temp.counters, numeric, timestamptz, numeric DEFAULT NULL)
RETURNS pg_temp.entry
LANGUAGE sql IMMUTABLE AS 'SELECT NULL::pg_temp.entry';

-- Nobody reads a denial's advice, which takes most of its time.
DROP FUNCTION pg_temp.retry_at, pg_temp.offer, pg_temp.payment_required, pg_temp.announce_denials;
CREATE FUNCTION pg_temp.retry_at(pg_temp.step[], pg_temp.counters[], timestamptz) RETURNS timestamptz
LANGUAGE sql IMMUTABLE AS 'SELECT NULL::timestamptz';
CREATE FUNCTION pg_temp.offer(text, pg_temp.need[]) RETURNS pg_temp.answer
LANGUAGE sql IMMUTABLE AS 'SELECT NULL::pg_temp.answer';
CREATE FUNCTION pg_temp.payment_required(text, text, timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE AS 'SELECT false';
CREATE FUNCTION pg_temp.announce_denials(pg_temp.request[], pg_temp.answer[], timestamptz) RETURNS text
LANGUAGE sql IMMUTABLE AS 'SELECT NULL::text';

-- Only a refund or a settlement reads an earlier answer, so most batches keep none. Postgres
-- inlines these, and then does not work out an argument that goes unused.
CREATE FUNCTION pg_temp.keeps_answers() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT current_setting('simulation.keeps_answers', true) = 'true' $$;
ALTER FUNCTION pg_temp.answer RENAME TO real_answer;
CREATE FUNCTION pg_temp.answer(outcome text, dimension text DEFAULT NULL, quotas pg_temp.quota[] DEFAULT NULL)
RETURNS pg_temp.answer
LANGUAGE sql STABLE AS $$
    SELECT pg_temp.real_answer(outcome, dimension, CASE WHEN pg_temp.keeps_answers() THEN quotas END)
$$;
ALTER FUNCTION pg_temp.with_quotas RENAME TO real_with_quotas;
CREATE FUNCTION pg_temp.with_quotas(pg_temp.answer, pg_temp.step[], pg_temp.counters[], timestamptz)
RETURNS pg_temp.answer
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN pg_temp.keeps_answers() THEN pg_temp.real_with_quotas($1, $2, $3, $4) ELSE $1 END
$$;
ALTER FUNCTION pg_temp.remember RENAME TO real_remember;
CREATE FUNCTION pg_temp.remember(pg_temp.request[], pg_temp.answer[], timestamptz) RETURNS text
LANGUAGE sql AS $$ SELECT CASE WHEN pg_temp.keeps_answers() THEN pg_temp.real_remember($1, $2, $3)::text END $$;

-- The ledger has no repeated request.
CREATE OR REPLACE FUNCTION pg_temp.recall(requests pg_temp.request[], answers pg_temp.answer[])
RETURNS pg_temp.answer[]
LANGUAGE sql IMMUTABLE AS 'SELECT answers';

-- The session owns these tables, so each decision would look like a change by hand.
DROP TRIGGER barrier ON pg_temp.counters;
DROP TRIGGER revision_by_hand ON pg_temp.grants;
-- The history of rights is copied whole.
DROP FUNCTION pg_temp.keep_rights CASCADE;
ALTER TABLE pg_temp.subscriptions ALTER sequence DROP IDENTITY;
ALTER TABLE pg_temp.grants ALTER sequence DROP IDENTITY;
DROP INDEX pg_temp.counters_fullest_first, pg_temp.subscriptions_mirrored_once;

-- Applying a catalog needs their cascades. After that, a grant may name a dimension that has gone.
CREATE FUNCTION pg_temp.drop_foreign_keys() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    key record;
BEGIN
    FOR key IN
        SELECT relname, conname FROM pg_constraint JOIN pg_class ON pg_class.oid = conrelid
        WHERE connamespace = pg_my_temp_schema() AND contype = 'f'
    LOOP
        EXECUTE format('ALTER TABLE pg_temp.%I DROP CONSTRAINT %I', key.relname, key.conname);
    END LOOP;
END
$$;

CREATE FUNCTION pg_temp.empty() RETURNS void
LANGUAGE sql AS $$
    TRUNCATE pg_temp.catalog, pg_temp.dimensions, pg_temp.plans, pg_temp.plan_versions, pg_temp.plan_limits,
        pg_temp.add_ons, pg_temp.meters, pg_temp.tenants, pg_temp.subscriptions, pg_temp.past_rights,
        pg_temp.overrides, pg_temp.grants, pg_temp.draws, pg_temp.counters, pg_temp.included_usage,
        pg_temp.decisions, pg_temp.reservations, pg_temp.reservation_counts, pg_temp.billing_events
$$;

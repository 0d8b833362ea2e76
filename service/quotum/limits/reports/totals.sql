-- Usage is summed by day, apart from decisions, so that it costs them nothing. A query adds the entries
-- that have not been summed yet.

-- The other entries hold units, give them back unused, or correct a count.
CREATE OR REPLACE FUNCTION quotum.is_usage(operation text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT operation NOT IN ('reserve', 'unreserve', 'lapse', 'forfeit', 'set', 'carried_forward')
$$;

-- A row for each entry's own dimension, and one for each pool that it spent.
CREATE OR REPLACE VIEW quotum.uses WITH (security_invoker) AS
SELECT tenant_id, id, occurred_at, ledger.dimension AS action, labels, used.*
FROM quotum.ledger, LATERAL (
    SELECT dimension, quantity
    UNION ALL
    SELECT dimension COLLATE "C", amount FROM unnest(postings)
    WHERE postings IS NOT NULL AND dimension = ANY ((SELECT quotum.spendable())::text[])
) AS used
WHERE quotum.is_usage(operation);

-- Adds about `most` more entries to the totals, and says whether it has reached `through`. The caller
-- has seen to it that no entry up to that id can still commit.
CREATE OR REPLACE FUNCTION quotum.sum_usage(through bigint, most integer) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    after bigint;
    reached bigint;
BEGIN
    IF NOT quotum.may_reach('') OR through > quotum.last_entry() THEN
        RAISE insufficient_privilege;
    END IF;
    -- Erasure holds it too, so that nothing is summed for a tenant or an entity that is going.
    PERFORM pg_advisory_xact_lock(hashtext('quotum.prune'));
    SELECT summed_through INTO after FROM quotum.ledger_positions FOR UPDATE;
    IF after >= through THEN
        RETURN true;
    END IF;
    reached := least(through, (
        SELECT id FROM quotum.ledger WHERE operation <> 'carried_forward' AND id > after
        ORDER BY id OFFSET most LIMIT 1
    ));
    INSERT INTO quotum.usage_totals AS total
    SELECT tenant_id, dimension, (occurred_at AT TIME ZONE time_zone)::date, action,
        substr(sha256(convert_to(concat(labels), 'UTF8')), 1, 16), labels, sum(quantity),
        min(occurred_at), max(occurred_at), min(uses.id), max(uses.id)
    FROM quotum.uses JOIN quotum.tenants ON tenants.id = tenant_id
    WHERE uses.id > after AND uses.id <= reached
    GROUP BY 1, 2, 3, 4, labels
    ON CONFLICT (tenant_id, dimension, day, action, fingerprint) DO UPDATE SET
        quantity = total.quantity + excluded.quantity, last_entry = excluded.last_entry,
        first_at = least(total.first_at, excluded.first_at), last_at = greatest(total.last_at, excluded.last_at);
    UPDATE quotum.ledger_positions SET summed_through = reached;
    RETURN reached = through;
END
$$;

-- The start of the hour, day or month that holds an instant. NULL if there is no `unit`.
CREATE OR REPLACE FUNCTION quotum.bucket(unit text, instant timestamptz, time_zone text) RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE unit
        WHEN 'hour' THEN date_trunc(unit, instant, time_zone)
        ELSE quotum.start_of_day(date_trunc(unit, instant AT TIME ZONE time_zone)::date, time_zone)
    END
$$;

-- A dimension's usage, in parts of which none straddles a bucket or an end of the span. A day's totals
-- serve where they lie within both. For any other day it reads the ledger, as long as that has all
-- of the day that lies in the span.
CREATE OR REPLACE FUNCTION quotum.usage_between(
    tenant text, counted text, since timestamptz, until timestamptz, unit text, time_zone text
) RETURNS TABLE (instant timestamptz, action text, labels jsonb, quantity numeric)
LANGUAGE sql STABLE AS $$
    WITH totals AS (
        SELECT * FROM quotum.usage_totals
        WHERE (tenant_id, dimension) = (tenant, counted)
            AND day BETWEEN (since AT TIME ZONE 'UTC')::date - 1 AND (until AT TIME ZONE 'UTC')::date + 1
    ), split AS (
        -- Days overlap where the time zone has changed, and are then read together.
        SELECT coalesce(range_agg(stretch), '{}') AS stretches
        FROM quotum.ledger_positions, unnest((
            SELECT range_agg(span)
            FROM (SELECT tstzrange(min(first_at), max(last_at), '[]') FROM totals GROUP BY day) AS days (span)
        )) AS stretch
        WHERE greatest(lower(stretch), since) < dropped_before IS NOT TRUE AND stretch && tstzrange(since, until) AND (
            NOT stretch <@ tstzrange(since, until)
            OR quotum.bucket(unit, lower(stretch), time_zone) <> quotum.bucket(unit, upper(stretch), time_zone)
        )
    ), unsummed (ids, stretches) AS (
        SELECT unnest(range_agg(int8range(first_entry, last_entry, '[]'))), (TABLE split)
        FROM totals WHERE first_at <@ (TABLE split)
        UNION ALL
        SELECT int8range(summed_through + 1, 9223372036854775807), '{(,)}' FROM quotum.ledger_positions
    )
    SELECT * FROM (
        SELECT first_at, action, labels, quantity FROM totals WHERE NOT first_at <@ (TABLE split)
        UNION ALL
        SELECT used.* FROM (
            SELECT lower(ids), upper(ids), stretches FROM unsummed OFFSET 0
        ) AS part (first, beyond, stretches), LATERAL (
            SELECT occurred_at, action, labels, quantity FROM quotum.uses
            WHERE (tenant_id, dimension) = (tenant, counted) AND id >= first AND id < beyond
                AND occurred_at <@ stretches
            OFFSET 0
        ) AS used
    ) AS parts
    WHERE first_at >= since AND first_at < until
$$;

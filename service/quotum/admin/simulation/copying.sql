-- Copies what the replay needs from the real tables, a little at a time. Rows go through JSON, since
-- the two schemas have types of their own.

CREATE TABLE pg_temp.copied_tenants (
    id text COLLATE "C" PRIMARY KEY,
    time_zone text NOT NULL,
    created_at timestamptz NOT NULL,
    rights_since timestamptz NOT NULL,
    changed_at timestamptz NOT NULL, -- When anything but its usage last changed.
    versions jsonb, -- Of each plan that it holds now.
    last_entry bigint, -- The last that its copied counters include.
    last_request bigint, -- The last so far that has a key, and that key.
    last_key text COLLATE "C",
    -- It used something before it was made, so a test clock was set back and its dates tell nothing.
    is_undated boolean NOT NULL
) WITH (fillfactor = 70);
CREATE TABLE pg_temp.copied_subscriptions (LIKE pg_temp.subscriptions, PRIMARY KEY (tenant_id, id));
CREATE TABLE pg_temp.copied_past_rights (LIKE pg_temp.past_rights, PRIMARY KEY (tenant_id, until));
CREATE TABLE pg_temp.copied_overrides (LIKE pg_temp.overrides, PRIMARY KEY (tenant_id, entity, kind, name));
CREATE TABLE pg_temp.copied_grants (LIKE pg_temp.grants, PRIMARY KEY (tenant_id, id));

CREATE TABLE pg_temp.copied_counters (
    tenant_id text COLLATE "C",
    dimension text COLLATE "C",
    entity text COLLATE "C",
    window_start timestamptz,
    nature text NOT NULL,
    stored jsonb NOT NULL,
    used_now numeric NOT NULL,
    -- These end up without what the period added.
    used numeric NOT NULL,
    reserved numeric NOT NULL,
    unreported numeric NOT NULL,
    granted numeric NOT NULL,
    prepaid numeric NOT NULL,
    PRIMARY KEY (tenant_id, dimension, entity, window_start)
) WITH (fillfactor = 70);

-- The calls that the period's entries came from, each under the id of its first entry.
CREATE TABLE pg_temp.requests (
    id bigint PRIMARY KEY,
    moment timestamptz NOT NULL,
    occurred_at timestamptz, -- NULL unless it was late.
    reserve_for interval,
    tenant_id text COLLATE "C" NOT NULL,
    operation text NOT NULL,
    key text COLLATE "C" NOT NULL,
    subject text COLLATE "C", -- The key of the consumption that it refunds.
    dimensions text[] NOT NULL,
    quantities bigint[] NOT NULL,
    entities jsonb -- For a guard, as in usage_change.
);
CREATE TABLE pg_temp.refunded (tenant_id text COLLATE "C", key text COLLATE "C", PRIMARY KEY (tenant_id, key));

-- What a dimension's counters mean. They are of no use under a catalog that changes this.
CREATE FUNCTION pg_temp.nature(kind text, window_kind text, caps text, per text) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT ARRAY[kind, window_kind, caps, per]::text $$;

CREATE FUNCTION pg_temp.copy_catalog() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{dimensions, plans, plan_versions, plan_limits, add_ons, meters, catalog}'::text[] LOOP
        EXECUTE format(
            'INSERT INTO pg_temp.%1$I SELECT copy.* FROM quotum.%1$I AS stored,'
            '    jsonb_populate_record(NULL::pg_temp.%1$I, to_jsonb(stored)) AS copy',
            name
        );
    END LOOP;
    -- Or the calls from before a guard was installed would be refused.
    UPDATE pg_temp.dimensions SET is_guarded = false WHERE is_guarded;
END
$$;

-- The caller gives it one snapshot.
CREATE FUNCTION pg_temp.copy_tenants(ids text[], since timestamptz, moment timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pg_temp.copied_tenants
    SELECT id, time_zone, created_at, rights_since, greatest(rights_since, (
        SELECT occurred_at FROM quotum.billing_events
        WHERE tenant_id = tenants.id AND NOT starts_with(type, 'quota.') ORDER BY id DESC LIMIT 1
    )), (
        SELECT jsonb_object_agg(
            quotum.plan_at(held, moment),
            CASE WHEN next_plan_at <= moment THEN next_plan_version ELSE plan_version END ORDER BY sequence
        )
        FROM quotum.subscriptions AS held
        WHERE tenant_id = tenants.id AND plan <> '' AND quotum.end_of(held, moment) IS NULL
    ), (SELECT max(id) FROM quotum.ledger WHERE tenant_id = tenants.id), NULL, NULL, false
    FROM quotum.tenants WHERE id = ANY (ids);

    INSERT INTO pg_temp.copied_subscriptions SELECT copy.*
    FROM quotum.subscriptions AS stored, jsonb_populate_record(NULL::pg_temp.subscriptions, to_jsonb(stored)) AS copy
    WHERE stored.tenant_id = ANY (ids);
    INSERT INTO pg_temp.copied_past_rights
    SELECT tenant_id, kept.since, until, plan, plan_version, subscription, limits
    FROM quotum.past_rights AS kept WHERE tenant_id = ANY (ids);
    INSERT INTO pg_temp.copied_overrides
    SELECT tenant_id, kind, name, value, expires_at, '', created_at, entity, subscription_id
    FROM quotum.overrides WHERE tenant_id = ANY (ids) AND expires_at > since;

    -- Units that were paid back before they were spent are left out from the start.
    INSERT INTO pg_temp.copied_grants (
        tenant_id, id, dimension, quantity, remaining, expires_at, reason, created_at, revoked_at, sequence,
        prepaid, refunded
    )
    SELECT tenant_id, id, dimension, quantity,
        CASE WHEN created_at >= since AND refunded = 0 THEN quantity ELSE greatest(remaining, 0) END,
        expires_at, '', created_at, revoked_at, sequence, prepaid, 0
    FROM quotum.grants WHERE tenant_id = ANY (ids) AND least(expires_at, revoked_at) >= since;

    -- Rollover and the calendar go on from the last window that had closed.
    INSERT INTO pg_temp.copied_counters
    SELECT tenant_id, dimension, entity, window_start, pg_temp.nature(kind, window_kind, caps, per),
        jsonb_build_object(
            'window_end', window_end, 'calendar_date', calendar_date, 'carried', carried, 'terms', terms
        ),
        used, used, reserved, coalesce(unreported, 0), granted, coalesce(prepaid, 0)
    FROM (
        SELECT *, lead(window_end) OVER (PARTITION BY tenant_id, dimension, entity ORDER BY window_start) AS next_end
        FROM quotum.counters WHERE tenant_id = ANY (ids) AND window_start < since
    ) AS stored JOIN quotum.dimensions AS counted ON id = dimension
    WHERE window_end + coalesce(quotum.lingering(counted), '0') > since
        OR entity = '' AND coalesce(next_end, 'infinity') > since;

    WITH drawn AS (
        SELECT draws.* FROM quotum.draws
        WHERE tenant_id = ANY (ids) AND drawn_at >= since AND (
            SELECT occurred_at FROM quotum.decisions
            WHERE (tenant_id, idempotency_key) = (draws.tenant_id, draws.idempotency_key)
        ) < since IS NOT TRUE
    ), restored AS (
        UPDATE pg_temp.copied_grants AS copy SET remaining = least(remaining + total, quantity)
        FROM (SELECT tenant_id, grant_id, sum(quantity) AS total FROM drawn GROUP BY 1, 2) AS sums
        WHERE (copy.tenant_id, id) = (sums.tenant_id, grant_id)
    )
    UPDATE pg_temp.copied_counters AS copy SET granted = granted - total, prepaid = prepaid - paid
    FROM (
        SELECT tenant_id, dimension, window_start, sum(quantity) AS total,
            coalesce(sum(quantity) FILTER (WHERE unpaid_before IS NOT NULL), 0) AS paid
        FROM drawn GROUP BY 1, 2, 3
    ) AS sums
    WHERE (copy.tenant_id, copy.dimension, entity, copy.window_start)
        = (sums.tenant_id, sums.dimension, '', sums.window_start);
END
$$;

-- An id up to which no entry is in the period. The ledger has no index on time, but ids follow the
-- clock to well within an hour, unless it is a test's.
CREATE FUNCTION pg_temp.entry_before(since timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    low bigint := coalesce((SELECT min(id) FROM quotum.ledger WHERE operation <> 'carried_forward') - 1, 0);
    high bigint := quotum.last_entry();
    middle bigint;
BEGIN
    WHILE low < high AND (SELECT frozen_at IS NULL FROM quotum.deployment) LOOP
        middle := (low + high + 1) / 2;
        IF (
            SELECT recorded_at FROM quotum.ledger WHERE operation <> 'carried_forward' AND id >= middle
            ORDER BY id LIMIT 1
        ) < since - interval '1 hour' THEN
            low := middle;
        ELSE
            high := middle - 1;
        END IF;
    END LOOP;
    RETURN low;
END
$$;

-- Turns the entries after one id and up to another back into requests, and takes what they posted
-- off the copied counters.
CREATE FUNCTION pg_temp.copy_usage(after bigint, through bigint, since timestamptz) RETURNS void
LANGUAGE plpgsql
SET work_mem = '16MB'
SET enable_hashjoin = off
AS $$
BEGIN
    WITH entries AS (
        SELECT ledger.id, tenant_id, operation, dimension, window_start, quantity, used_after, postings, labels,
            occurred_at, recorded_at, idempotency_key, refunded_key, last_request, last_key,
            -- NULL for a lease, and for a reservation that retention has removed.
            CASE WHEN operation IN ('reserve', 'unreserve', 'settle') THEN (
                SELECT held.expires_at - held.created_at
                FROM quotum.decisions AS made JOIN quotum.reservations AS held
                    ON (held.tenant_id, held.id) = (made.tenant_id, reservation_id)
                WHERE (made.tenant_id, made.idempotency_key) = (ledger.tenant_id, ledger.idempotency_key)
                    AND decided_at = ledger.occurred_at
            ) END AS reserve_for
        FROM quotum.ledger, LATERAL (SELECT * FROM pg_temp.copied_tenants WHERE id = tenant_id OFFSET 0) AS tenant
        WHERE operation <> 'carried_forward' AND ledger.id > after AND ledger.id <= through
            AND ledger.id <= last_entry AND occurred_at >= since
    ), rewound AS (
        UPDATE pg_temp.copied_counters AS copy
        SET used = used - total, reserved = reserved - held, unreported = unreported - forfeited
        FROM (
            SELECT tenant_id, dimension, entity, window_start, sum(amount) AS total,
                coalesce(sum(amount) FILTER (WHERE operation IN ('reserve', 'unreserve', 'lapse')), 0) AS held,
                coalesce(sum(amount) FILTER (WHERE operation = 'forfeit'), 0) AS forfeited
            FROM (
                SELECT tenant_id, operation, dimension, '' COLLATE "C" AS entity, window_start, quantity AS amount
                FROM entries
                UNION ALL
                SELECT tenant_id, operation, posting.dimension COLLATE "C", entity COLLATE "C",
                    posting.window_start, amount
                FROM entries, unnest(postings) AS posting WHERE postings IS NOT NULL
            ) AS posted
            WHERE window_start < since GROUP BY 1, 2, 3, 4
        ) AS sums
        WHERE (copy.tenant_id, copy.dimension, copy.entity, copy.window_start)
            = (sums.tenant_id, sums.dimension, sums.entity, sums.window_start)
    ), items AS (
        -- Lapses come by themselves. Of a lease, only the reports are use.
        SELECT *,
            CASE WHEN operation = 'settle' AND reserve_for IS NULL THEN 'consume'
                WHEN operation = 'unreserve' THEN 'settle' ELSE operation
            END COLLATE "C" AS call,
            -- No real key has a line break.
            CASE WHEN idempotency_key = '' OR operation = 'settle' AND reserve_for IS NULL
                THEN E'\n' || id ELSE idempotency_key
            END AS key
        FROM entries
        WHERE operation NOT IN ('lapse', 'forfeit')
            AND (operation NOT IN ('reserve', 'unreserve') OR reserve_for IS NOT NULL)
    ), calls AS (
        SELECT min(id) AS id, recorded_at, nullif(min(occurred_at), recorded_at) AS occurred_at,
            min(reserve_for) AS reserve_for, tenant_id, call, key, min(refunded_key) AS subject,
            coalesce(array_agg(dimension) FILTER (WHERE operation <> 'unreserve'), '{}') AS dimensions,
            coalesce(array_agg(
                CASE WHEN call = 'set' THEN used_after WHEN call IN ('release', 'refund') THEN -quantity
                    ELSE quantity
                END::bigint
            ) FILTER (WHERE operation <> 'unreserve'), '{}') AS quantities,
            min(CASE
                WHEN call IN ('guard', 'recount') THEN (
                    SELECT jsonb_agg(DISTINCT jsonb_build_object('kind', per, 'entity', entity, 'change', amount))
                    FROM unnest(postings) AS posting JOIN quotum.dimensions ON dimensions.id = posting.dimension
                    WHERE entity <> ''
                )
                WHEN labels IS NOT NULL THEN (
                    SELECT jsonb_object_agg(substr(label, length('entity.') + 1), value)
                    FROM jsonb_each(labels) AS each (label, value) WHERE starts_with(label, 'entity.')
                )
            END::text COLLATE "C")::jsonb AS entities,
            min(last_request) FILTER (WHERE key = last_key) AS continues
        FROM (SELECT * FROM items ORDER BY key, tenant_id, call, recorded_at, id) AS ordered
        GROUP BY key, tenant_id, call, recorded_at
    ), continued AS (
        -- The run before may have ended among a request's entries.
        UPDATE pg_temp.requests AS head
        SET dimensions = head.dimensions || calls.dimensions, quantities = head.quantities || calls.quantities
        FROM calls WHERE continues IS NOT NULL AND (head.id, operation, moment) = (continues, call, recorded_at)
        RETURNING calls.id
    ), added AS (
        INSERT INTO pg_temp.requests
        SELECT id, recorded_at, occurred_at, reserve_for, tenant_id, call, key, subject, dimensions, quantities,
            entities
        FROM calls WHERE id NOT IN (TABLE continued) ORDER BY id
        RETURNING id, moment, tenant_id, key, subject
    ), noted AS (
        INSERT INTO pg_temp.refunded SELECT tenant_id, subject FROM added WHERE subject IS NOT NULL
        ON CONFLICT DO NOTHING
    )
    UPDATE pg_temp.copied_tenants AS copy
    SET last_request = last.id, last_key = key, is_undated = is_undated OR earliest < created_at
    FROM (
        SELECT DISTINCT ON (tenant_id) *, min(moment) OVER (PARTITION BY tenant_id) AS earliest
        FROM added WHERE NOT starts_with(key, E'\n') ORDER BY tenant_id, id DESC
    ) AS last
    WHERE copy.id = tenant_id;
END
$$;

-- How each tenant really stands, in the snapshot in which it was copied. See comparing.py.
CREATE TABLE pg_temp.standings (id text COLLATE "C" PRIMARY KEY, features jsonb, overage jsonb);

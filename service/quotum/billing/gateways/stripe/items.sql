-- Records when a Stripe subscription had each of its items, so that usage can find its payer.

-- What the stored snapshots add up to, in whatever order they came.
CREATE OR REPLACE FUNCTION quotum.reported_items(tenant text, subscription text)
RETURNS SETOF quotum.stripe_items
LANGUAGE sql STABLE AS $$
    WITH snapshots AS (
        SELECT told.*, customer_id, date_trunc('second', as_of) AS seen_at, row_number() OVER (
            ORDER BY status = 'canceled', as_of, CASE source WHEN 'fetch' THEN id END NULLS FIRST,
                type NOT LIKE '%.created', status = 'active', id
        ) AS place
        FROM quotum.gateway_events, jsonb_to_record(report) AS told (
            status text, items jsonb, anchor timestamptz, started_at timestamptz,
            trial_end timestamptz, cancel_at timestamptz, cancel_at_period_end boolean,
            ended_at timestamptz, latest_invoice text
        )
        WHERE (gateway, subject) = ('stripe', subscription) AND subject <> ''
            AND report ->> 'kind' = 'stripe_subscription' AND status NOT LIKE 'incomplete%'
    ), sightings AS (
        SELECT place, seen_at, item.*,
            -- Equal for a price's sightings in snapshots that follow each other.
            place - dense_rank() OVER (PARTITION BY price_id ORDER BY place) AS stretch
        FROM snapshots, jsonb_to_recordset(items) AS item (
            price_id text, period timestamptz[], is_metered boolean, meter_id text, period_length text
        )
        WHERE status <> 'paused' -- Stripe makes no invoices meanwhile.
    ), stretches AS (
        SELECT price_id, stretch, min(place) AS first_place, max(place) AS last_place,
            min(seen_at) AS first_seen_at, min(period[1]) AS first_start, max(period[2]) AS last_end,
            max(period[2] - period[1]) AS longest, bool_or(is_metered) AS is_metered,
            max(meter_id) AS meter_id, nullif(max(period_length), '')::interval AS period_length
        FROM sightings GROUP BY price_id, stretch
    )
    SELECT DISTINCT ON (price_id, since) tenant, subscription, price_id, since,
        CASE WHEN ended < since THEN since ELSE ended END,
        latest.customer_id, is_metered, coalesce(meter_id, ''), first_seen_at, latest.trial_end,
        ARRAY(
            SELECT DISTINCT ON (period[1]) tstzrange(period[1], period[2]) FROM sightings AS own
            WHERE (own.price_id, own.stretch) = (stretches.price_id, stretches.stretch)
                AND period IS NOT NULL
            ORDER BY period[1], place DESC
        ),
        coalesce(
            period_length,
            make_interval(months => greatest(round(date_part('day', longest) / 30.4), 1)::integer)
        ),
        coalesce(latest.anchor, since), is_cut_short,
        is_cut_short AND latest.status = 'canceled' AND (nullif(latest.latest_invoice, '') = (
            SELECT latest_invoice FROM snapshots WHERE seen_at < ended AND status <> 'canceled'
            ORDER BY place DESC LIMIT 1
        )) IS TRUE,
        false
    FROM stretches
    JOIN snapshots AS latest ON latest.place = last_place
    LEFT JOIN snapshots AS following ON following.place = last_place + 1,
    LATERAL (
        SELECT CASE
            WHEN first_place > 1 THEN first_seen_at
            ELSE coalesce(latest.started_at, least(latest.anchor, first_start, first_seen_at))
        END AS since, CASE
            WHEN following.place IS NOT NULL THEN least(following.ended_at, following.seen_at)
            WHEN latest.status = 'canceled' THEN coalesce(latest.ended_at, latest.seen_at)
        END AS stopped, coalesce(latest.cancel_at, (
            SELECT max(period[2]) FROM sightings
            WHERE place = last_place AND latest.cancel_at_period_end
        )) AS scheduled
    ) AS bounds, LATERAL (
        -- Stripe acts a little after the time that was set.
        SELECT coalesce(stopped, scheduled) AS ended, stopped IS NOT NULL AND NOT EXISTS (
            SELECT FROM unnest(ARRAY[scheduled, last_end]) AS due
            WHERE stopped BETWEEN due AND due + interval '5 minutes'
        ) AS is_cut_short
    ) AS ending
    ORDER BY price_id, since, last_place DESC
$$;

-- The caller has the subscription's turn. Rows that have not changed are left as they are.
CREATE OR REPLACE FUNCTION quotum.record_items(tenant text, subscription text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    reported quotum.stripe_items[] := ARRAY(SELECT quotum.reported_items(tenant, subscription));
BEGIN
    DELETE FROM quotum.stripe_items AS kept
    WHERE subscription_id = subscription
        AND to_jsonb(kept) - 'is_reviewed'
            NOT IN (SELECT to_jsonb(each) - 'is_reviewed' FROM unnest(reported) AS each)
        -- Retention may have removed the events that told of an older one.
        AND EXISTS (
            SELECT FROM unnest(reported) AS each
            WHERE each.first_seen_at <= coalesce(kept.until, 'infinity')
                OR (each.price_id, each.since) = (kept.price_id, kept.since)
        );
    INSERT INTO quotum.stripe_items SELECT * FROM unnest(reported) ON CONFLICT DO NOTHING;
END
$$;

-- For what 0.1.0 stored. It cannot be in the migration, which runs before these functions exist.
SELECT quotum.record_items(max(tenant_id), subject) FROM quotum.gateway_events
WHERE gateway = 'stripe' AND subject <> '' AND tenant_id IN (SELECT id FROM quotum.tenants)
    AND NOT EXISTS (TABLE quotum.stripe_items)
GROUP BY subject;

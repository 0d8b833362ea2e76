-- The one definition of what a tenant may do: decisions, reads and the barrier all ask here.
-- These functions are plain SQL so that the planner inlines them into the queries that use them.

-- The highest granting subscription wins. On one plan, paid comes before trialing, then the one that
-- gives more, then the newer. Add-ons bought apart are counted among the winner's, or on the default
-- plan in a row that holds nothing else. No row means no such tenant.
CREATE OR REPLACE FUNCTION quotum.rights(tenant text, moment timestamptz)
RETURNS TABLE (
    plan text,
    plan_version integer,
    subscription quotum.subscriptions,
    time_zone text,
    warn_at_percent integer,
    changes_at timestamptz, -- When the clock alone may next change the plan or its add-ons.
    revision bigint
)
LANGUAGE sql STABLE AS $$
    SELECT
        coalesce(winner.plan, catalog.default_plan),
        coalesce(winner.plan_version, catalog.default_plan_version),
        CASE WHEN apart.add_ons IS NULL
            THEN winner.subscription ELSE quotum.with_add_ons(winner.subscription, apart.add_ons)
        END,
        tenants.time_zone,
        catalog.warn_at_percent,
        least(winner.changes_at, apart.changes_at),
        tenants.revision + catalog.revision
    FROM quotum.tenants
    LEFT JOIN quotum.catalog ON true
    LEFT JOIN LATERAL (
        SELECT due.plan, due.plan_version, held AS subscription, least(
            nullif(due.grants_until, 'infinity'),
            nullif(greatest(quotum.first_period_start(held), moment), moment),
            min(held.next_plan_at) FILTER (WHERE held.next_plan_at > moment) OVER ()
        ) AS changes_at
        FROM quotum.subscriptions AS held,
            LATERAL (
                SELECT quotum.plan_at(held, moment) AS plan,
                    CASE WHEN held.next_plan_at <= moment
                        THEN held.next_plan_version ELSE held.plan_version
                    END AS plan_version,
                    quotum.grants_until(held, tenants.time_zone, catalog.grace_days) AS grants_until
            ) AS due
        JOIN quotum.plans ON plans.id = due.plan
        WHERE held.tenant_id = tenant AND due.grants_until > moment
        ORDER BY plans.rank DESC, held.status = 'trialing',
            -- Most tenants have one subscription, and are spared the sum.
            CASE WHEN count(*) OVER () > 1 THEN
                quotum.amount_given(held, due.plan, due.plan_version)
            END DESC,
            least(held.billing_anchor, held.activated_at, held.created_at) DESC, held.sequence DESC
        LIMIT 1
    ) AS winner ON true
    CROSS JOIN LATERAL (
        SELECT array_agg(held.add_ons) AS add_ons, nullif(min(grants_until), 'infinity') AS changes_at
        FROM quotum.subscriptions AS held,
            LATERAL (
                SELECT quotum.grants_until(held, tenants.time_zone, catalog.grace_days)
            ) AS due (grants_until)
        WHERE held.tenant_id = tenant AND held.plan = '' AND held.add_ons <> '{}'
            AND grants_until > moment
    ) AS apart
    WHERE tenants.id = tenant
$$;

-- Those of a higher plan than the one held that wait for a payment, or were lately lost for want of one.
-- A later subscription, once paid, settles the matter.
CREATE OR REPLACE FUNCTION quotum.unpaid_subscriptions(tenant text, held_plan text, moment timestamptz)
RETURNS SETOF text
LANGUAGE sql STABLE AS $$
    SELECT lost.id FROM quotum.subscriptions AS lost
    JOIN quotum.plans ON plans.id = lost.plan
    WHERE lost.tenant_id = tenant
        AND plans.rank > ALL (SELECT rank FROM quotum.plans WHERE id = held_plan)
        AND CASE lost.status
            WHEN 'incomplete' THEN quotum.end_of(lost, moment) IS NULL
            WHEN 'unpaid' THEN true
            WHEN 'canceled' THEN lost.past_due_since IS NOT NULL
            ELSE (
                SELECT cause IN ('grace_over', 'gateway_grace_over', 'gateway_trial_over')
                FROM quotum.deadlines(lost)
                WHERE due_at <= moment AND cause <> 'plan_change_date'
                ORDER BY due_at, precedence
                LIMIT 1
            )
        END
        AND coalesce(quotum.end_of(lost, moment), moment) > moment - 90 * interval '24 hours'
        AND NOT EXISTS (
            SELECT FROM quotum.subscriptions AS later
            WHERE later.tenant_id = tenant AND later.sequence > lost.sequence
                AND later.activated_at IS NOT NULL AND later.plan <> ''
        )
$$;

CREATE OR REPLACE FUNCTION quotum.payment_required(tenant text, held_plan text, moment timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Every denial asks, and most tenants have never had another plan.
    IF NOT EXISTS (
        SELECT FROM quotum.subscriptions WHERE tenant_id = tenant AND plan IS DISTINCT FROM held_plan
    ) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM quotum.unpaid_subscriptions(tenant, held_plan, moment));
END
$$;

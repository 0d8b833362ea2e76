-- What the clock does to a subscription with nobody's help. Each is NULL where it does not apply.

-- A gateway charges a while after the trial, and its word of that takes time to arrive.
CREATE OR REPLACE FUNCTION quotum.trial_deadline(held quotum.subscriptions) RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN held.status <> 'trialing' THEN NULL
        WHEN held.gateway IS NULL THEN held.trial_ends_at
        ELSE held.trial_ends_at + interval '24 hours'
    END
$$;

CREATE OR REPLACE FUNCTION quotum.grace_deadline(held quotum.subscriptions, grace_days integer)
RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN held.status = 'past_due' THEN held.past_due_since + grace_days * interval '24 hours'
    END
$$;

CREATE OR REPLACE FUNCTION quotum.term_deadline(held quotum.subscriptions, time_zone text)
RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN held.valid_until IS NOT NULL THEN quotum.start_of_day(held.valid_until + 1, time_zone)
    END
$$;

-- The first instant at which it no longer grants its plan, if nothing else happens.
CREATE OR REPLACE FUNCTION quotum.grants_until(
    held quotum.subscriptions, time_zone text, grace_days integer
) RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN held.status IN ('active', 'trialing', 'past_due') THEN least(
            quotum.trial_deadline(held),
            quotum.grace_deadline(held, grace_days),
            quotum.term_deadline(held, time_zone),
            held.cancel_at,
            held.pause_at,
            'infinity'
        )
        ELSE '-infinity'
    END
$$;

CREATE OR REPLACE FUNCTION quotum.plan_at(held quotum.subscriptions, moment timestamptz) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN held.next_plan_at <= moment THEN held.next_plan ELSE held.plan END
$$;

-- The deadlines that apply to its stored status, each under its cause in the table of transitions.
-- Of two at one instant, the one with the lower precedence comes first.
CREATE OR REPLACE FUNCTION quotum.deadlines(held quotum.subscriptions)
RETURNS TABLE (cause text, due_at timestamptz, is_final boolean, precedence integer)
LANGUAGE sql STABLE AS $$
    SELECT deadline.*
    FROM quotum.tenants, quotum.catalog, LATERAL (VALUES
        ('cancel_date', CASE WHEN held.cancel_is_final THEN held.cancel_at END, true, 1),
        ('term_over', quotum.term_deadline(held, tenants.time_zone), true, 2),
        (
            'pause_date',
            CASE WHEN held.status IN ('active', 'trialing', 'past_due') THEN
                least(held.pause_at, CASE WHEN NOT held.cancel_is_final THEN held.cancel_at END)
            END,
            false,
            3
        ),
        (
            CASE WHEN held.gateway IS NULL THEN 'trial_over' ELSE 'gateway_trial_over' END,
            quotum.trial_deadline(held),
            held.gateway IS NULL,
            4
        ),
        (
            CASE WHEN held.gateway IS NULL THEN 'grace_over' ELSE 'gateway_grace_over' END,
            quotum.grace_deadline(held, catalog.grace_days),
            held.gateway IS NULL,
            5
        ),
        (
            'abandoned',
            CASE WHEN held.status = 'incomplete' AND held.gateway IS NULL THEN
                held.created_at + 30 * interval '24 hours'
            END,
            true,
            6
        ),
        ('plan_change_date', held.next_plan_at, false, 7)
    ) AS deadline (cause, due_at, is_final, precedence)
    WHERE tenants.id = held.tenant_id AND held.ended_at IS NULL AND deadline.due_at IS NOT NULL
$$;

-- When it became final, or the clock made it so. NULL while it lives.
CREATE OR REPLACE FUNCTION quotum.end_of(held quotum.subscriptions, moment timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        held.ended_at,
        (SELECT min(due_at) FROM quotum.deadlines(held) WHERE is_final AND due_at <= moment)
    );
END
$$;

CREATE OR REPLACE FUNCTION quotum.has_passed_deadline(held quotum.subscriptions, moment timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM quotum.deadlines(held) WHERE due_at <= moment);
END
$$;

-- When the last of the subscriptions that had begun by `since` stopped granting, or will stop.
-- Only billing events remember a pause by hand, or a subscription that was deleted.
CREATE OR REPLACE FUNCTION quotum.subscribed_until(tenant text, time_zone text, since timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    granting text[] := '{active,trialing,past_due}';
    grace_days integer := (SELECT catalog.grace_days FROM quotum.catalog);
BEGIN
    RETURN (
        SELECT greatest(since, max(CASE
            WHEN held.status = ANY (granting) THEN quotum.grants_until(held, time_zone, grace_days)
            -- A sweep may have logged the stop long after it was due.
            ELSE least(
                logged.stopped_at, held.ended_at, held.cancel_at, held.pause_at,
                held.past_due_since + grace_days * interval '24 hours'
            )
        END))
        FROM (
            SELECT subscription_id AS id, max(occurred_at) AS stopped_at
            FROM quotum.billing_events
            WHERE tenant_id = tenant AND from_status = ANY (granting)
                AND (to_status <> ALL (granting) OR type = 'subscription.deleted')
            GROUP BY subscription_id
        ) AS logged
        FULL JOIN (SELECT id FROM quotum.subscriptions WHERE tenant_id = tenant) AS kept USING (id)
        LEFT JOIN quotum.subscriptions AS held
            ON held.tenant_id = tenant AND held.id = kept.id
        WHERE held.id IS NULL OR (
            least(held.created_at, quotum.first_period_start(held)) <= since
            AND coalesce(held.activated_at, held.trial_ends_at) IS NOT NULL
        )
    );
END
$$;

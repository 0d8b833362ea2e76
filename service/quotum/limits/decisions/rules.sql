-- Row policies do not hold inside a SECURITY DEFINER function, so it checks the binding itself.
CREATE OR REPLACE FUNCTION quotum.is_permitted(request quotum.request_v1) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT request.bound_tenant IN ('', request.tenant_id) AND quotum.may_reach(request.tenant_id)
$$;

-- What is wrong with one item, or NULL if nothing is. Sums are compared by subtraction, which
-- cannot overflow.
CREATE OR REPLACE FUNCTION quotum.fault(operation text, quantity bigint, standing quotum.standing)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN standing.kind IS NULL THEN 'unknown_dimension'
        WHEN quantity > 0 IS NOT TRUE THEN 'malformed'
        WHEN standing.is_guarded AND operation <> 'dry_run' THEN 'guarded'
        WHEN operation = 'release' THEN CASE
            WHEN standing.kind <> 'stock' THEN 'not_stock'
            WHEN quantity > (standing.counter).used - (standing.counter).reserved THEN 'not_held'
        END
        WHEN quantity > 9223372036854775807 - (standing.counter).used THEN 'overflow'
    END
$$;

-- Why the limit does not allow one item, or NULL if it does.
CREATE OR REPLACE FUNCTION quotum.denial(quantity bigint, plan text, standing quotum.standing)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN NOT quotum.is_covered(standing) THEN
            CASE WHEN plan IS NULL THEN 'no_subscription' ELSE 'not_in_plan' END
        WHEN quantity > quotum.remaining(standing) THEN 'limit_exceeded'
    END
$$;

-- A denial is an answer. Any other objection is an error in the request.
CREATE OR REPLACE FUNCTION quotum.is_denial(outcome text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT outcome IN ('no_subscription', 'not_in_plan', 'limit_exceeded')
$$;

-- The lowest other plan on offer that has room for every item, given what is used already and
-- the tenant's seats, add-ons, overrides and grants.
CREATE OR REPLACE FUNCTION quotum.upgrade_plan(
    held_plan text,
    subscription quotum.subscriptions,
    is_tailored boolean,
    items quotum.item[],
    standings quotum.standing[],
    moment timestamptz
) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT plans.id
        FROM (SELECT * FROM quotum.plans ORDER BY rank) AS plans
        WHERE plans.visible AND NOT plans.test_only AND NOT plans.retired
            AND plans.id IS DISTINCT FROM held_plan
            AND NOT EXISTS (
                SELECT FROM generate_subscripts(items, 1) AS i
                LEFT JOIN LATERAL quotum.allowance(
                    plans.id, plans.version, subscription.quantity, items[i].dimension
                ) AS allowed ON true,
                LATERAL (
                    SELECT ROW(
                        standings[i].kind, coalesce(allowed.in_plan, false), allowed.allowance,
                        standings[i].counter, standings[i].is_observed, 0, false
                    )::quotum.standing AS planned
                    OFFSET 0
                ) AS plainly,
                LATERAL (
                    SELECT CASE WHEN is_tailored
                        THEN quotum.tailored(planned, subscription, moment) ELSE planned
                    END AS standing
                    OFFSET 0
                ) AS wholly
                WHERE items[i].quantity > 9223372036854775807 - ((standing).counter).used
                    OR NOT (standing).is_observed
                        AND quotum.denial(items[i].quantity, plans.id, standing) IS NOT NULL
                OFFSET 0
            )
        ORDER BY plans.rank
        LIMIT 1
    );
END
$$;

CREATE OR REPLACE FUNCTION quotum.answer(
    outcome text, dimension text DEFAULT NULL, quotas quotum.quota[] DEFAULT NULL
) RETURNS quotum.answer_v1
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(outcome, dimension, NULL, NULL, quotas, NULL, NULL, NULL)::quotum.answer_v1
$$;

-- Late usage reaches 35 days back. A caller's clock may run a little ahead: that counts as now.
CREATE OR REPLACE FUNCTION quotum.is_timely(occurred_at timestamptz, moment timestamptz)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT occurred_at IS NULL
        OR occurred_at BETWEEN moment - 35 * interval '24 hours' AND moment + interval '5 minutes'
$$;

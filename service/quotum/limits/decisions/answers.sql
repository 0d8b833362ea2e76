-- A request of Quotum's own, which has one item and no idempotency key.
CREATE OR REPLACE FUNCTION quotum.request(
    operation text, tenant text, dimension text, quantity bigint, actor text, correlation_id text,
    reference text DEFAULT ''
) RETURNS quotum.request
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        tenant, '', operation, NULL, ARRAY[dimension], ARRAY[quantity], NULL, reference, actor,
        correlation_id, '', NULL, NULL, NULL, NULL
    )::quotum.request
$$;

CREATE OR REPLACE FUNCTION quotum.answer(
    outcome text, dimension text DEFAULT NULL, quotas quotum.quota[] DEFAULT NULL
) RETURNS quotum.answer
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        outcome, dimension, NULL, NULL, quotas, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
    )::quotum.answer
$$;

-- A denial is an answer. Any other objection is an error in the request.
CREATE OR REPLACE FUNCTION quotum.is_denial(outcome text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT outcome IN ('no_subscription', 'not_in_plan', 'limit_exceeded', 'budget_exceeded')
$$;

-- The lowest other plan on offer that has room for every need.
CREATE OR REPLACE FUNCTION quotum.upgrade_plan(held_plan text, needs quotum.need[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT id FROM (SELECT * FROM quotum.plans ORDER BY rank) AS plans
        WHERE visible AND NOT test_only AND NOT retired AND id IS DISTINCT FROM held_plan
            AND NOT EXISTS (
                SELECT FROM unnest(needs) AS need
                LEFT JOIN quotum.plan_limits AS planned
                    ON (plan, planned.version, planned.dimension) = (id, plans.version, need.dimension)
                WHERE amount <= quotum.room(
                    quotum.allowance(planned, seats, extra, is_optional)
                        + CASE WHEN rolls_over THEN carried ELSE 0 END,
                    charged, credit
                ) IS NOT TRUE
                OFFSET 0
            )
        ORDER BY rank LIMIT 1
    );
END
$$;

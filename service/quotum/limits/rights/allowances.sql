-- What a plan and its add-ons give of a dimension. An amount is infinite if it is unlimited.

-- What is shown of a limit stops at the largest quantity. Unlimited is shown as NULL.
CREATE OR REPLACE FUNCTION quotum.capped(total numeric) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN total < 'Infinity' THEN floor(least(total, 9223372036854775807))::bigint END
$$;

CREATE OR REPLACE FUNCTION quotum.role(counted quotum.dimensions) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN counted.caps IS NOT NULL THEN 'cap' WHEN counted.costs <> '{}' THEN 'action' END
$$;

-- The plan's limit for that many seats, and whatever else the tenant has. NULL if it has neither.
-- An action or a cap `is_optional`: if the plan leaves it out, only an override limits it.
CREATE OR REPLACE FUNCTION quotum.allowance(
    planned quotum.plan_limits, seats bigint, extra numeric, is_optional boolean DEFAULT false
) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(
        coalesce(planned.allowance, numeric 'Infinity') + planned.per_seat::numeric * seats
            + coalesce(extra, 0),
        CASE WHEN is_optional AND seats IS NOT NULL THEN 'Infinity' ELSE extra END
    )
$$;

CREATE OR REPLACE FUNCTION quotum.add_on_limits(subscription quotum.subscriptions, counted text)
RETURNS TABLE (add_on text, quantity bigint, added numeric)
LANGUAGE sql STABLE AS $$
    SELECT id, value::bigint, coalesce((limits ->> counted)::numeric * value::bigint, 'Infinity')
    FROM jsonb_each_text(subscription.add_ons) JOIN quotum.add_ons ON id = key
    WHERE limits ? counted
$$;

-- The arguments of allowance(). An override replaces the plan, its seats and its add-ons.
CREATE OR REPLACE FUNCTION quotum.given(
    counted text, held_plan text, held_version integer, subscription quotum.subscriptions, override numeric
) RETURNS TABLE (planned quotum.plan_limits, seats bigint, extra numeric)
LANGUAGE sql STABLE AS $$
    SELECT
        (
            SELECT plan_limits FROM quotum.plan_limits
            WHERE (plan, version, dimension) = (held_plan, held_version, counted)
        ),
        CASE WHEN override IS NULL THEN coalesce(subscription.quantity, 1) END,
        coalesce(override, CASE WHEN subscription.add_ons <> '{}' THEN
            (SELECT sum(added) FROM quotum.add_on_limits(subscription, counted))
        END)
$$;

-- How much of a window's usage a plan pays for, under that meter or else the one in force. NULL if
-- the dimension is not metered.
CREATE OR REPLACE FUNCTION quotum.included(
    counted text, held_plan text, held_version integer, seats bigint, meter uuid DEFAULT NULL
) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(
            coalesce((terms.included -> counted)::numeric, 0)
                + (included_per_seat -> counted)::numeric * coalesce(seats, 1),
            (terms.included -> counted)::numeric,
            meters.included
        )
        FROM quotum.meters
        LEFT JOIN quotum.plan_versions AS terms ON (plan, version) = (held_plan, held_version)
        WHERE dimension = counted AND coalesce(meters.id = meter, until IS NULL)
    );
END
$$;

-- The subscription, which may be NULL, as if it also held each of these sets of add-ons.
CREATE OR REPLACE FUNCTION quotum.with_add_ons(subscription quotum.subscriptions, more jsonb[])
RETURNS quotum.subscriptions
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    subscription.add_ons := (
        SELECT jsonb_object_agg(key, quantity) FROM (
            SELECT key, sum(value::bigint) AS quantity
            FROM unnest(more || subscription.add_ons) AS bought, jsonb_each_text(bought)
            GROUP BY key
        ) AS summed
    );
    RETURN subscription;
END
$$;

-- Sorts subscriptions on one plan: by how many limits are unlimited, then by the sum of the others,
-- then by the seats and add-ons held, which may give only features.
CREATE OR REPLACE FUNCTION quotum.amount_given(
    held quotum.subscriptions, held_plan text, held_version integer
) RETURNS numeric[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT ARRAY[
            count(DISTINCT dimensions.id) FILTER (WHERE given.amount IS NULL),
            coalesce(sum(given.amount), 0),
            held.quantity + (SELECT coalesce(sum(value::bigint), 0) FROM jsonb_each_text(held.add_ons))
        ]
        FROM quotum.dimensions, LATERAL (
            SELECT quotum.capped(quotum.allowance(planned, held.quantity, NULL))
            FROM quotum.plan_limits AS planned
            WHERE (plan, version, dimension) = (held_plan, held_version, dimensions.id)
            UNION ALL SELECT quotum.capped(added) FROM quotum.add_on_limits(held, dimensions.id)
        ) AS given (amount)
    );
END
$$;

-- What sets a tenant's rights besides its plan: add-ons, overrides and grants.

-- Limits stop at the largest quantity instead of overflowing. NULL, for unlimited, stays NULL.
CREATE OR REPLACE FUNCTION quotum.capped(total numeric) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN total > 9223372036854775807 THEN 9223372036854775807 ELSE total::bigint END
$$;

CREATE OR REPLACE FUNCTION quotum.capped_sum(base bigint, more bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT base + least(more, 9223372036854775807 - base)
$$;

CREATE OR REPLACE FUNCTION quotum.next_expiry(tenant text, moment timestamptz) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN nullif(least(
        (
            SELECT min(expires_at) FROM quotum.grants
            WHERE tenant_id = tenant AND is_open AND expires_at > moment
        ),
        (SELECT min(expires_at) FROM quotum.overrides WHERE tenant_id = tenant AND expires_at > moment)
    ), 'infinity');
END
$$;

-- What each of the subscription's add-ons adds to a limit. NULL: unlimited.
CREATE OR REPLACE FUNCTION quotum.add_on_limits(subscription quotum.subscriptions, counted text)
RETURNS TABLE (add_on text, quantity bigint, added bigint)
LANGUAGE sql STABLE AS $$
    SELECT id, value::bigint, quotum.capped((limits ->> counted)::numeric * value::bigint)
    FROM jsonb_each_text(subscription.add_ons) JOIN quotum.add_ons ON id = key
    WHERE limits ? counted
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
            SELECT allowance FROM quotum.allowance(held_plan, held_version, held.quantity, dimensions.id)
            UNION ALL SELECT added FROM quotum.add_on_limits(held, dimensions.id)
        ) AS given (amount)
    );
END
$$;

-- Add-ons add to the plan's limit, an override replaces the two, and grants come on top.
CREATE OR REPLACE FUNCTION quotum.tailored(
    standing quotum.standing, subscription quotum.subscriptions, moment timestamptz
) RETURNS quotum.standing
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tenant text := (standing.counter).tenant_id;
    counted text := (standing.counter).dimension;
    added bigint;
    own record;
BEGIN
    IF NOT standing.in_plan THEN
        standing.allowance := 0;
    END IF;
    IF subscription.add_ons <> '{}' THEN
        FOR added IN SELECT each.added FROM quotum.add_on_limits(subscription, counted) AS each LOOP
            standing.in_plan := true;
            standing.allowance := quotum.capped(standing.allowance::numeric + added);
        END LOOP;
    END IF;

    SELECT
        (
            SELECT value FROM quotum.overrides
            WHERE (tenant_id, kind, name) = (tenant, 'limit', counted) AND expires_at > moment
        ) AS override,
        (
            SELECT value::boolean FROM quotum.overrides
            WHERE (tenant_id, kind) = (tenant, 'observe') AND name IN (counted, '')
                AND expires_at > moment
            ORDER BY name DESC LIMIT 1
        ) AS observe,
        (
            SELECT sum(remaining) FROM quotum.grants
            WHERE tenant_id = tenant AND is_open AND expires_at > moment AND dimension = counted
        ) AS granted
    INTO own;

    IF own.override IS NOT NULL THEN
        standing.in_plan := true;
        standing.allowance := own.override #>> '{}';
    END IF;
    IF own.granted IS NOT NULL AND standing.kind = 'stock' THEN
        standing.allowance := quotum.capped(standing.allowance + own.granted);
    ELSIF own.granted IS NOT NULL THEN
        standing.credit := quotum.capped(own.granted);
    END IF;
    standing.in_plan := standing.in_plan OR own.granted IS NOT NULL;
    standing.is_observed := coalesce(own.observe, standing.is_observed);
    IF NOT standing.in_plan THEN
        standing.allowance := NULL;
    END IF;
    RETURN standing;
END
$$;

-- An add-on only adds: its numbers are summed, and its false takes nothing away. Overrides win.
CREATE OR REPLACE FUNCTION quotum.tailored_features(
    features jsonb, tenant text, subscription quotum.subscriptions, moment timestamptz
) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    added record;
    held jsonb;
BEGIN
    features := coalesce(features, '{}');
    FOR added IN
        SELECT feature.key AS name, feature.value, bought.value::bigint AS quantity
        FROM jsonb_each_text(subscription.add_ons) AS bought
        JOIN quotum.add_ons ON id = bought.key, jsonb_each(add_ons.features) AS feature
        ORDER BY position
    LOOP
        held := features -> added.name;
        features := features || jsonb_build_object(added.name, CASE
            WHEN jsonb_typeof(added.value) = 'number' THEN to_jsonb(
                added.value::numeric * added.quantity
                + CASE jsonb_typeof(held) WHEN 'number' THEN held::numeric ELSE 0 END
            )
            WHEN added.value = 'false' THEN coalesce(held, added.value)
            ELSE added.value
        END);
    END LOOP;
    RETURN features || (
        SELECT coalesce(jsonb_object_agg(name, value), '{}') FROM quotum.overrides
        WHERE (tenant_id, kind) = (tenant, 'feature') AND expires_at > moment
    );
END
$$;

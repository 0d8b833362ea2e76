-- The errors with which a guard refuses a statement.

CREATE OR REPLACE FUNCTION quotum.refuse_entity(
    wanted quotum.usage_change, kind text, reason text, message text, hint text
) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'QT014', MESSAGE = message, HINT = hint, DETAIL = jsonb_build_object(
        'tenant_id', wanted.tenant_id, 'dimension', wanted.dimension, 'kind', kind, 'reason', reason
    );
END
$$;

-- Rows that already have a bad id can be changed and removed.
CREATE OR REPLACE FUNCTION quotum.require_entity_ids(wanted quotum.usage_change) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM quotum.refuse_entity(
        wanted, kind, 'invalid_entity', format('a row''s %s is not a valid id', kind),
        'An id has at most 255 characters, and no line break or other control character.'
    )
    FROM quotum.entity_changes(wanted) WHERE NOT quotum.is_entity_id(entity)
    GROUP BY kind, entity HAVING sum(change) > 0;
END
$$;

-- An answer names the cap that denied, but a statement may have changed many of its entities.
CREATE OR REPLACE FUNCTION quotum.denied_cap(wanted quotum.usage_change, answer quotum.answer)
RETURNS TABLE (quota quotum.quota, change bigint)
LANGUAGE sql STABLE AS $$
    SELECT quotum.quota(counter), change
    FROM quotum.business_time() AS moment, unnest(answer.related_quotas) AS told
    JOIN quotum.counter_changes(wanted) AS each
        ON (each.dimension, each.entity) = (told.dimension COLLATE "C", coalesce(told.entity, '') COLLATE "C"),
        unnest(quotum.load_counters(
            ARRAY[ROW(each.tenant_id, each.dimension, each.entity, moment, NULL)::quotum.counter_key], moment
        )) AS counter
    WHERE each.dimension = answer.dimension AND NOT (counter.terms).is_observed
    ORDER BY quotum.denial(counter, change) IS DISTINCT FROM answer.outcome, each.entity LIMIT 1
$$;

CREATE OR REPLACE FUNCTION quotum.refuse_rows(wanted quotum.usage_change, answer quotum.answer)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    quota quotum.quota := answer.quotas[1];
    requested bigint := wanted.change;
    denied record;
BEGIN
    IF answer.outcome = 'missing_entity' THEN
        PERFORM quotum.refuse_entity(
            wanted, per, answer.outcome, format('a row names no %s, and %s limits each one', per, id),
            format(
                'Fill in the column that the guard has for it (--entity-column %s=COLUMN), or give'
                ' the cap `optional: true`.', per
            )
        )
        FROM quotum.dimensions WHERE id = answer.dimension;
    ELSIF answer.dimension <> wanted.dimension THEN
        FOR denied IN SELECT * FROM quotum.denied_cap(wanted, answer) LOOP
            quota := denied.quota;
            requested := denied.change;
        END LOOP;
    END IF;
    RAISE EXCEPTION 'quota exceeded: % would be %, and %',
        concat(quota.dimension, ' of ' || quote_literal(quota.entity)), quota.used::numeric + requested,
        CASE
            WHEN quota.allowance IS NULL THEN 'is not in the plan'
            WHEN answer.outcome = 'budget_exceeded' THEN 'the budget is ' || quota.allowance
            ELSE 'the limit is ' || quota.allowance
        END
    USING ERRCODE = 'QT010', DETAIL = jsonb_build_object(
        'tenant_id', wanted.tenant_id,
        'dimension', quota.dimension,
        'reason', answer.outcome,
        'used', quota.used,
        'requested', requested,
        'limit', quota.allowance,
        'payment_required', answer.payment_required,
        'upgrade_plan', answer.upgrade_plan
    ) || jsonb_strip_nulls(jsonb_build_object('entity', quota.entity));
END
$$;

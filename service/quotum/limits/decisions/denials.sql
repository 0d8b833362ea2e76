-- What a denial offers, and the billing event that tells of it.

-- The lowest other plan on offer that has room for every need, and the packs of which one would give it.
CREATE OR REPLACE FUNCTION quotum.offer(held_plan text, needs quotum.need[]) RETURNS quotum.answer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    offer quotum.answer;
BEGIN
    SELECT quotum.upgrade_plan(held_plan, needs), array_agg(id ORDER BY position)
    INTO offer.upgrade_plan, offer.packs
    FROM quotum.packs
    WHERE NOT retired AND NOT EXISTS (
        SELECT FROM unnest(needs) WHERE shortfall > coalesce((grants -> payer)::numeric, 0)
    );
    RETURN offer;
END
$$;

-- A limit's first denial in its window is news, and so is the first after the limit has risen.
-- This comes after replays, since a repeated request is not denied.
CREATE OR REPLACE FUNCTION quotum.announce_denials(
    requests quotum.request[], answers quotum.answer[], moment timestamptz
) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    answer quotum.answer;
    turn integer := 0;
    request quotum.request;
    quota quotum.quota;
    name text;
    seen text[] := '{}';
    denial quotum.denials;
    told quotum.denials;
    events quotum.event[];
BEGIN
    FOREACH answer IN ARRAY answers LOOP
        turn := turn + 1;
        CONTINUE WHEN answer.outcome NOT IN ('limit_exceeded', 'budget_exceeded');
        request := requests[turn];
        name := quotum.name_of(request, answer.dimension, concat(request.entities, request.occurred_at));
        CONTINUE WHEN request.operation = 'dry_run' OR name = ANY (seen);
        seen := array_append(seen, name);
        FOREACH quota IN ARRAY answer.quotas || answer.related_quotas LOOP
            EXIT WHEN quota.dimension = answer.dimension;
        END LOOP;
        CONTINUE WHEN quota.dimension <> answer.dimension OR quota.allowance IS NULL;

        denial := ROW(
            request.tenant_id, quota.dimension, coalesce(quota.entity, ''),
            coalesce(quota.window_start, '-infinity'), quota.allowance, moment,
            coalesce(quota.window_end, 'infinity')
        );
        SELECT * INTO told FROM quotum.denials
        WHERE (tenant_id, dimension, entity) = (denial.tenant_id, denial.dimension, denial.entity);
        CONTINUE WHEN denial.window_start < told.window_start
            OR (denial.window_start, denial.allowance) = (told.window_start, told.allowance);
        IF denial.window_start = told.window_start AND denial.allowance < told.allowance THEN
            denial.announced_at := told.announced_at;
        ELSE
            IF told.announced_at > moment - interval '1 hour' THEN
                CONTINUE WHEN ( -- A short window tells once an hour at most.
                    SELECT quotum.lingering(dimensions) FROM quotum.dimensions WHERE id = quota.dimension
                ) IS NOT NULL;
            END IF;
            events := events || quotum.usage_event('quota.denied', request, quota, NULL, answer.outcome);
        END IF;
        INSERT INTO quotum.denials SELECT denial.* ON CONFLICT (tenant_id, dimension, entity) DO UPDATE SET
            window_start = denial.window_start, allowance = denial.allowance,
            announced_at = denial.announced_at, window_end = denial.window_end;
    END LOOP;
    IF events IS NOT NULL THEN
        PERFORM quotum.post('{}', NULL, NULL, events, moment);
    END IF;
END
$$;

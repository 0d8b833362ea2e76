-- No id has a line break.
CREATE OR REPLACE FUNCTION quotum.name_of(request quotum.request, dimension text, entity text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT entity || E'\n' || dimension || E'\n' || request.tenant_id
$$;

-- Step 2. Turns the requests that have no answer yet into steps, and names the counters that those
-- post to. `ends` has the place of each request's last step. `relations` are the catalog's.
CREATE OR REPLACE FUNCTION quotum.expand(
    requests quotum.request[], relations jsonb, moment timestamptz, INOUT answers quotum.answer[],
    OUT keys quotum.counter_key[], OUT steps quotum.step[], OUT ends integer[]
)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    most_steps constant integer := 500;
    request quotum.request;
    related jsonb;
    relation jsonb;
    dimension text;
    entity text;
    kinds text[];
    names text[];
    name text;
    quantity numeric;
    step quotum.step;
    latest integer[]; -- The place of the last step that posts to each counter.
    turn integer := 0;
    start integer;
    place integer := 0;
BEGIN
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        CONTINUE WHEN answers[turn].outcome <> 'again';
        IF request.entities IS NOT NULL THEN
            kinds := coalesce(kinds, quotum.kinds_of_entity(relations));
            IF request.entities - kinds <> '{}' THEN
                answers[turn] := quotum.answer('unknown_kind', jsonb_build_array(request.entities - kinds, kinds)::text);
                CONTINUE;
            END IF;
        END IF;
        start := place;
        FOR item IN 1..cardinality(request.dimensions) LOOP
            dimension := request.dimensions[item];
            entity := '';
            related := relations -> dimension;
            IF related = 'null' OR place - start + jsonb_array_length(nullif(related, 'null')) >= most_steps THEN
                answers[turn] := quotum.answer(
                    CASE related WHEN 'null' THEN 'is_cap' ELSE 'too_many_postings' END, dimension
                );
                place := start;
                latest := NULL;
                EXIT;
            END IF;
            quantity := CASE request.operation
                WHEN 'release' THEN -request.quantities[item]::numeric ELSE request.quantities[item]
            END;
            step := ROW(NULL, quantity, NULL, item, NULL, NULL, NULL);
            FOR other IN 0..coalesce(jsonb_array_length(related), 0) LOOP
                IF other > 0 THEN
                    relation := related -> (other - 1);
                    dimension := relation ->> 'dimension';
                    -- A guard spells out the entity and the amount.
                    entity := coalesce(request.entities ->> (relation ->> 'per'), relation ->> 'entity', '');
                    step := ROW(
                        NULL, coalesce((relation -> 'amount')::numeric, quantity * (relation -> 'rate')::numeric),
                        NULL, item, relation -> 'rate',
                        array_position(names COLLATE "C", quotum.name_of(request, relation ->> 'caps', '')),
                        relation -> 'is_allowance_only'
                    );
                END IF;
                name := quotum.name_of(request, dimension, entity);
                step.slot := array_position(names COLLATE "C", name);
                IF step.slot IS NULL THEN
                    names := array_append(names, name);
                    step.slot := cardinality(names);
                    keys[step.slot] := ROW(
                        request.tenant_id, dimension, entity, least(request.occurred_at, moment), NULL
                    )::quotum.counter_key;
                END IF;
                step.total := CASE WHEN latest[step.slot] > start
                    THEN steps[latest[step.slot]].total + step.amount ELSE step.amount
                END;
                place := place + 1;
                steps[place] := step;
                latest[step.slot] := place;
            END LOOP;
        END LOOP;
        CONTINUE WHEN place = start;
        ends[turn] := place;
    END LOOP;
END
$$;

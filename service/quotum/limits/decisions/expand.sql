-- Step 2. Turns requests into steps, by the catalog's `relations`.

-- No id has a line break.
CREATE OR REPLACE FUNCTION quotum.name_of(request quotum.request, dimension text, entity text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT concat_ws(E'\n', request.tenant_id, dimension, entity)
$$;

-- All that a dimension posts to, itself first.
CREATE OR REPLACE FUNCTION quotum.relations_of(dimension text, relations jsonb) RETURNS quotum.relation[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    names text[] := ARRAY[dimension];
    related quotum.relation[] :=
        ARRAY[ROW(dimension, NULL, NULL, NULL, NULL, NULL, NULL)::quotum.relation];
    relation jsonb;
BEGIN
    FOR place IN 0..coalesce(jsonb_array_length(relations -> dimension), 0) - 1 LOOP
        relation := relations -> dimension -> place;
        names := names || (relation ->> 'dimension');
        related := related || ROW(
            relation ->> 'dimension', relation -> 'rate', relation ->> 'per',
            array_position(names, relation ->> 'caps'), relation -> 'is_allowance_only',
            relation ->> 'entity', relation -> 'amount'
        )::quotum.relation;
    END LOOP;
    RETURN related;
END
$$;

-- The answer to a request whose dimensions cannot be expanded. NULL if they can.
CREATE OR REPLACE FUNCTION quotum.misnaming(request quotum.request, relations jsonb) RETURNS quotum.answer
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    dimension text;
    postings integer := 0;
BEGIN
    FOREACH dimension IN ARRAY request.dimensions LOOP
        IF relations -> dimension = 'null' THEN
            RETURN quotum.answer('is_cap', dimension);
        END IF;
        postings := postings + 1 + coalesce(jsonb_array_length(relations -> dimension), 0);
    END LOOP;
    RETURN CASE WHEN postings > 500 THEN quotum.answer('too_many_postings') END;
END
$$;

-- Expands the requests that have no answer yet, and names the counters that their steps post to.
-- `ends` has the place of each request's last step.
CREATE OR REPLACE FUNCTION quotum.expand(
    requests quotum.request[], relations jsonb, moment timestamptz, INOUT answers quotum.answer[],
    OUT keys quotum.counter_key[], OUT steps quotum.step[], OUT ends integer[]
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    request quotum.request;
    kinds text[];
    sound text[]; -- The last dimensions that were found to be well named.
    related quotum.relation[];
    relation quotum.relation;
    entity text;
    -- A hash table of the counters' names, with the place of the last step that posts to each.
    buckets integer := 8 * cardinality(requests);
    names text[] := array_fill(NULL::text, ARRAY[buckets]);
    latest integer[] := array_fill(0, ARRAY[buckets]);
    name text;
    bucket integer;
    slot integer;
    amount numeric;
    turn integer := 0;
    request_start integer;
    item_start integer;
    place integer := 0;
BEGIN
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        CONTINUE WHEN answers[turn].outcome <> 'again';
        IF request.entities IS NOT NULL OR relations ?| request.dimensions THEN
            kinds := coalesce(kinds, quotum.kinds_of_entity(relations));
            IF request.entities - kinds <> '{}' THEN
                answers[turn] := quotum.answer('unknown_kind', jsonb_build_array(request.entities, kinds)::text);
                CONTINUE;
            ELSIF request.dimensions IS DISTINCT FROM sound THEN
                answers[turn] := quotum.misnaming(request, relations);
                CONTINUE WHEN answers[turn].outcome IS NOT NULL;
                sound := request.dimensions;
            END IF;
        END IF;

        request_start := place;
        FOR item IN 1..cardinality(request.dimensions) LOOP
            IF related[1].dimension IS DISTINCT FROM request.dimensions[item] THEN
                related := quotum.relations_of(request.dimensions[item], relations);
            END IF;
            item_start := place;
            FOREACH relation IN ARRAY related LOOP
                entity := coalesce(request.entities ->> relation.per, relation.entity, '');
                name := quotum.name_of(request, relation.dimension, entity);
                bucket := 1 + (hashtext(name COLLATE "C") & 2147483647) % buckets;
                WHILE names[bucket] <> name LOOP
                    bucket := bucket + 1;
                END LOOP;
                IF names[bucket] IS NULL THEN
                    names[bucket] := name;
                    keys := array_append(keys, ROW(
                        request.tenant_id, relation.dimension, entity, least(request.occurred_at, moment), NULL
                    )::quotum.counter_key);
                    slot := cardinality(keys);
                ELSE
                    slot := steps[latest[bucket]].slot;
                END IF;
                amount := coalesce(
                    relation.amount,
                    request.quantities[item] * coalesce(relation.rate, 1)
                        * CASE request.operation WHEN 'release' THEN -1 ELSE 1 END
                );
                place := place + 1;
                steps[place] := ROW(
                    slot, amount,
                    CASE WHEN latest[bucket] > request_start
                        THEN steps[latest[bucket]].total + amount ELSE amount
                    END,
                    item, relation.rate, steps[item_start + relation.capped].slot, relation.is_allowance_only
                )::quotum.step;
                latest[bucket] := place;
            END LOOP;
        END LOOP;
        ends[turn] := place;
    END LOOP;
END
$$;

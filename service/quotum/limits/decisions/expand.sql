-- Step 2. Turns the requests that have no answer yet into steps, and names the counters that those
-- post to. `ends` has the place of each request's last step.
CREATE OR REPLACE FUNCTION quotum.expand(
    requests quotum.request[], answers quotum.answer[], moment timestamptz,
    OUT keys quotum.counter_key[], OUT steps quotum.step[], OUT ends integer[]
)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    request quotum.request;
    names text[];
    name text;
    slot integer;
    amount numeric;
    turn integer := 0;
    place integer := 0;
BEGIN
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        CONTINUE WHEN answers[turn].outcome <> 'again';
        FOR item IN 1..cardinality(request.dimensions) LOOP
            name := request.dimensions[item] || E'\n' || request.tenant_id; -- No id has a line break.
            slot := array_position(names COLLATE "C", name);
            IF slot IS NULL THEN
                names := array_append(names, name);
                slot := cardinality(names);
                keys[slot] := ROW(
                    request.tenant_id, request.dimensions[item], '', least(request.occurred_at, moment), NULL
                )::quotum.counter_key;
            END IF;
            amount := CASE request.operation
                WHEN 'release' THEN -request.quantities[item]::numeric ELSE request.quantities[item]
            END;
            place := place + 1;
            steps[place] := ROW(slot, amount, amount)::quotum.step;
            CONTINUE WHEN item = 1;
            FOR earlier IN place - item + 1..place - 1 LOOP
                CONTINUE WHEN steps[earlier].slot <> slot;
                steps[place].total := steps[earlier].total + amount;
            END LOOP;
        END LOOP;
        ends[turn] := place;
    END LOOP;
END
$$;

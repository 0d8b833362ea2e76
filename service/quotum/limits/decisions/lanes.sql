-- A server sends once what several requests have in common: a driver takes longer to encode a row
-- than Postgres does to store one. For each request, `places` has a byte and the texts have a line.
CREATE OR REPLACE FUNCTION quotum.decoded(contents quotum.request[], places bytea, tenants text, keys text)
RETURNS quotum.request[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    tenant_ids text[] := string_to_array(tenants COLLATE "C", E'\n');
    idempotency_keys text[] := string_to_array(keys COLLATE "C" || E'\n', E'\n');
    request quotum.request;
    requests quotum.request[];
BEGIN
    FOR turn IN 1..length(places) LOOP
        request := contents[get_byte(places, turn - 1) + 1];
        request.tenant_id := tenant_ids[turn];
        request.idempotency_key := idempotency_keys[turn];
        requests[turn] := request;
    END LOOP;
    RETURN requests;
END
$$;

-- Gateway events take turns at this one, when they have been undoing each other.
CREATE OR REPLACE VIEW quotum.lane_of_writers AS SELECT;

-- What servers call: a whole transaction in one round trip. It commits before anything is sent, so
-- a server that freezes holds no lock.
--
-- Batches of one lane take turns, and so never abort each other. For that they must wait before
-- their snapshot is taken, which only a static LOCK can do: hence a branch for each lane. What they
-- lock is an empty view, since ANALYZE would block a table's lock. Applying a catalog or a migration
-- locks the table of tenants, so they wait for that first.
DO $$
DECLARE
    lanes constant integer := 16;
    branches text;
BEGIN
    FOR lane IN 0..lanes - 1 LOOP
        EXECUTE format('CREATE OR REPLACE VIEW quotum.lane_%s AS SELECT', lane);
        branches := concat(branches, format($branch$
            WHEN %1$s THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_%1$s IN EXCLUSIVE MODE;$branch$, lane));
    END LOOP;

    EXECUTE format($procedure$
        CREATE OR REPLACE PROCEDURE quotum.decide_in_lane(
            lane integer, is_serializable boolean, is_careful boolean,
            contents quotum.request[], places bytea, tenants text, keys text, OUT answers quotum.answer[]
        )
        LANGUAGE plpgsql AS $body$
        BEGIN
            CASE (CASE WHEN is_serializable THEN lane %% %1$s END) %2$s
            ELSE
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                EXECUTE format('LOCK quotum.lane_%%s IN EXCLUSIVE MODE', lane %% %1$s);
            END CASE;
            answers := quotum.decide(quotum.decoded(contents, places, tenants, keys), is_careful);
            COMMIT;
        END
        $body$
    $procedure$, lanes, branches);
END
$$;

-- Decides the copied requests again, each at its own time.

-- A row for each use that a replay has refused.
CREATE TABLE pg_temp.refused (
    is_in_force boolean, -- Under which of the two catalogs.
    id bigint,
    moment timestamptz NOT NULL,
    tenant_id text COLLATE "C" NOT NULL,
    dimension text COLLATE "C" NOT NULL,
    reason text COLLATE "C" NOT NULL,
    PRIMARY KEY (is_in_force, id)
);

CREATE TABLE pg_temp.doubtful_tenants (id text COLLATE "C" PRIMARY KEY);

-- Finds the tenants whose refusals may come from a gap in history, and says whether there are any. If
-- nothing has changed since the first use, the catalog in force is what allowed them all. That does
-- not hold for a lease's report, which may come after the rights under which it was used.
CREATE FUNCTION pg_temp.find_doubtful_tenants(doubts_all boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    first_use timestamptz := (SELECT moment FROM pg_temp.requests ORDER BY id LIMIT 1);
BEGIN
    doubts_all := doubts_all OR EXISTS (
        SELECT FROM quotum.billing_events
        WHERE tenant_id = '' AND type = 'catalog.applied' AND occurred_at >= first_use
    );
    INSERT INTO pg_temp.doubtful_tenants
    SELECT DISTINCT tenant.id FROM pg_temp.refused JOIN pg_temp.copied_tenants AS tenant ON tenant.id = tenant_id
    WHERE doubts_all OR is_undated OR changed_at >= first_use
        OR (SELECT starts_with(key, E'\n') FROM pg_temp.requests WHERE id = refused.id);
    RETURN FOUND;
END
$$;

-- A release, refund or settlement that fails, as after a denial, is no denial itself.
CREATE FUNCTION pg_temp.note_refusals(
    ids bigint[], requests pg_temp.request[], answers pg_temp.answer[], is_in_force boolean
) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pg_temp.refused
    SELECT is_in_force, id, pg_temp.business_time(), tenant_id,
        coalesce(CASE WHEN outcome <> 'unknown_kind' THEN dimension END, dimensions[1]), outcome
    FROM ROWS FROM (unnest(requests), unnest(answers)) WITH ORDINALITY AS each, LATERAL (SELECT ids[ordinality]) AS own (id)
    WHERE outcome NOT IN ('allowed', 'behind') AND operation IN ('consume', 'reserve', 'record', 'guard');
END
$$;

CREATE FUNCTION pg_temp.decide_batch(ids bigint[], requests pg_temp.request[], is_in_force boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    answers pg_temp.answer[] := pg_temp.decide(requests, false);
    answer pg_temp.answer;
    behind integer[];
BEGIN
    FOREACH answer IN ARRAY answers LOOP
        CONTINUE WHEN answer.outcome = 'allowed';
        PERFORM pg_temp.note_refusals(ids, requests, answers, is_in_force);
        -- As a server does, while overdue reservations are worked through.
        behind := ARRAY(SELECT ordinality FROM unnest(answers) WITH ORDINALITY WHERE outcome = 'behind');
        IF behind <> '{}' THEN
            PERFORM pg_temp.decide_batch(array_agg(ids[turn]), array_agg(requests[turn]), is_in_force)
            FROM unnest(behind) AS turn;
        END IF;
        RETURN;
    END LOOP;
END
$$;

-- What did not come through decide().
CREATE FUNCTION pg_temp.count_apart(call pg_temp.requests, is_in_force boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    request pg_temp.request :=
        pg_temp.request(call.operation, call.tenant_id, call.dimensions[1], call.quantities[1], '', '');
    change pg_temp.usage_change := ROW(call.tenant_id, call.dimensions[1], call.quantities[1], call.entities);
    share pg_temp.counter_change;
    counter pg_temp.counters;
    portion jsonb;
    answers pg_temp.answer[];
BEGIN
    IF call.operation = 'set' THEN
        PERFORM pg_temp.set_usage(call.tenant_id, call.dimensions[1], call.quantities[1], NULL, '', '', '');
        RETURN;
    ELSIF call.operation = 'recount' THEN -- It tells what there is, whatever the limit.
        FOR share IN SELECT * FROM pg_temp.counter_changes(change) LOOP
            counter := pg_temp.open_counter(share.tenant_id, share.dimension, call.moment, share.entity);
            counter.used := greatest(counter.used + share.change, counter.reserved);
            PERFORM pg_temp.post(ARRAY[counter], NULL, NULL, NULL, call.moment);
        END LOOP;
        RETURN;
    END IF;
    FOREACH portion IN ARRAY CASE WHEN call.entities IS NULL THEN ARRAY[(SELECT relations FROM pg_temp.catalog)]
        ELSE pg_temp.net_relations(change)
    END LOOP
        answers := pg_temp.count_requests(ARRAY[request], NULL, (
            SELECT jsonb_build_object(id, tenants.revision + catalog.revision)
            FROM pg_temp.tenants, pg_temp.catalog WHERE id = call.tenant_id
        ), portion, call.moment);
        IF answers[1].outcome <> 'allowed' THEN
            PERFORM pg_temp.note_refusals(ARRAY[call.id], ARRAY[request], answers, is_in_force);
            RETURN;
        END IF;
        request.quantities := '{0}';
    END LOOP;
END
$$;

-- Replays some of the requests that follow an id, for the tenants that the sandbox has, and returns
-- how far it came. It stops soon: a row that one transaction keeps updating gets ever slower to find.
CREATE FUNCTION pg_temp.replay_after(after bigint, is_in_force boolean) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    most_batches constant integer := 50;
    batch_size constant integer := 128;
    through constant bigint := after + 10000;
    has_refunds constant boolean := EXISTS (SELECT FROM pg_temp.refunded);
    next_change timestamptz := '-infinity';
    moment timestamptz;
    call pg_temp.requests;
    request pg_temp.request;
    alike pg_temp.requests;
    fingerprint bytea;
    is_apart boolean;
    ids bigint[];
    batch pg_temp.request[];
    batches integer := 0;
    nothing text;
BEGIN
    FOR call IN
        SELECT * FROM pg_temp.requests
        WHERE id > after AND id <= through
            AND (NOT is_in_force OR (SELECT true FROM pg_temp.tenants WHERE id = tenant_id))
        ORDER BY id
    LOOP
        is_apart := call.operation NOT IN ('consume', 'reserve', 'record', 'release');
        -- decide() puts settlements and refunds first, so each begins a batch.
        IF is_apart OR call.moment IS DISTINCT FROM moment OR cardinality(ids) = batch_size THEN
            IF ids IS NOT NULL THEN
                nothing := pg_temp.decide_batch(ids, batch, is_in_force);
                nothing := set_config('simulation.keeps_answers', 'false', true);
                ids := NULL;
                batch := NULL;
            END IF;
            batches := batches + 1;
            IF batches > most_batches THEN
                RETURN call.id - 1;
            END IF;
            moment := call.moment;
            nothing := pg_temp.set_clock(moment);
            IF moment >= next_change THEN
                next_change := pg_temp.catch_up(moment);
            END IF;
        END IF;

        -- Requests that are alike have one fingerprint, so that a denial stands for its repeats.
        IF call.dimensions IS DISTINCT FROM alike.dimensions
            OR call.entities IS DISTINCT FROM alike.entities OR call.occurred_at IS DISTINCT FROM alike.occurred_at
        THEN
            alike := call;
            fingerprint := convert_to(concat(call.dimensions, call.entities, call.occurred_at), 'UTF8');
        END IF;
        request := ROW(
            call.tenant_id, call.key, call.operation, fingerprint, call.dimensions,
            call.quantities, call.occurred_at, '', '', '', '', call.reserve_for, call.subject, call.entities, NULL
        );
        IF NOT is_apart THEN
            IF call.operation = 'reserve' THEN
                request.labels := '{}';
            ELSIF has_refunds OR call.entities IS NOT NULL THEN
                -- Moving a draw back asks which entities it was for.
                SELECT '{}' INTO request.labels
                WHERE EXISTS (SELECT FROM pg_temp.refunded WHERE (tenant_id, key) = (call.tenant_id, call.key))
                    OR call.entities IS NOT NULL
                        AND EXISTS (SELECT FROM pg_temp.grants WHERE tenant_id = call.tenant_id AND is_open);
            END IF;
            IF request.labels IS NOT NULL THEN
                nothing := set_config('simulation.keeps_answers', 'true', true);
                -- A key can be used again once retention has removed it.
                DELETE FROM pg_temp.decisions WHERE (tenant_id, idempotency_key) = (call.tenant_id, call.key);
            END IF;
        ELSIF call.operation IN ('settle', 'refund') THEN
            nothing := set_config('simulation.keeps_answers', 'true', true);
            request.occurred_at := NULL;
            request.reserve_for := NULL;
            IF call.operation = 'settle' THEN
                request.subject := (pg_temp.decision_of(call.tenant_id, call.key)).reservation_id;
                CONTINUE WHEN request.subject IS NULL;
            END IF;
        ELSE
            PERFORM pg_temp.count_apart(call, is_in_force);
            CONTINUE;
        END IF;
        ids := array_append(ids, call.id);
        batch := array_append(batch, request);
    END LOOP;
    IF ids IS NOT NULL THEN
        nothing := pg_temp.decide_batch(ids, batch, is_in_force);
    END IF;
    RETURN through;
END
$$;

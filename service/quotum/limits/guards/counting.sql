-- Counts what a statement did to guarded tables, or refuses it. This runs in the application's
-- transaction, which may be long, so it holds only the counters and never a tenant's gate.

-- An older snapshot would show a limit that has since been lowered. Locking a row that has changed
-- tells the transaction to retry, and rolling back lets go of the locks at once.
CREATE OR REPLACE FUNCTION quotum.require_fresh_rights(tenant_ids text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM quotum.tenants WHERE id = ANY (tenant_ids) ORDER BY id FOR SHARE;
    PERFORM FROM quotum.catalog, quotum.deployment FOR SHARE;
    RAISE SQLSTATE 'QT000';
EXCEPTION WHEN SQLSTATE 'QT000' THEN
END
$$;

-- In one order for all, so that statements cannot deadlock here. It makes those that are missing.
CREATE OR REPLACE FUNCTION quotum.lock_guarded_counters(changes quotum.usage_change[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO quotum.counters (tenant_id, dimension, window_start, window_end, used)
    SELECT tenant_id, dimension, '-infinity', 'infinity', 0 FROM unnest(changes)
    WHERE (SELECT true FROM quotum.tenants WHERE id = tenant_id)
    ORDER BY tenant_id, dimension
    ON CONFLICT (tenant_id, dimension, entity, window_start) DO UPDATE SET used = 0 WHERE false;
END
$$;

-- Rows that were found for an id that is no tenant's may be removed, but none may be added.
CREATE OR REPLACE FUNCTION quotum.count_unclaimed(wanted quotum.usage_change) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF wanted.change > 0 THEN
        RAISE EXCEPTION 'there is no tenant %', quote_literal(wanted.tenant_id) USING
            ERRCODE = 'QT011',
            DETAIL = jsonb_build_object('tenant_id', wanted.tenant_id, 'dimension', wanted.dimension),
            HINT = 'Create it in Quotum first, with CreateTenant.';
    END IF;
    UPDATE quotum.unclaimed_usage SET used = used + wanted.change
    WHERE (tenant_id, dimension) = (wanted.tenant_id, wanted.dimension);
    IF FOUND THEN
        INSERT INTO quotum.unclaimed_usage
        SELECT * FROM quotum.counter_changes(wanted) WHERE dimension <> wanted.dimension
        ON CONFLICT (tenant_id, dimension, entity) DO UPDATE SET used = unclaimed_usage.used + excluded.used;
    ELSIF EXISTS (SELECT FROM quotum.tenants WHERE id = wanted.tenant_id) THEN
        PERFORM quotum.count_guarded(ARRAY[wanted]); -- It has just been made, and has claimed them.
    END IF;
END
$$;

-- Each change is a request, decided as any other. Its counter's lock stands in for the gate.
CREATE OR REPLACE FUNCTION quotum.count_guarded(changes quotum.usage_change[]) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    barrier text := set_config('quotum.is_guarding', 'on', true);
    wanted quotum.usage_change;
    revision bigint;
    relations jsonb;
    portions jsonb[];
    quantity bigint;
    answer quotum.answer;
BEGIN
    IF cardinality(changes) > 1 THEN
        PERFORM quotum.lock_guarded_counters(changes);
        PERFORM FROM quotum.unclaimed_usage JOIN unnest(changes) USING (tenant_id, dimension)
        WHERE change <= 0 ORDER BY tenant_id, dimension FOR UPDATE OF unclaimed_usage;
    END IF;
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM quotum.require_fresh_rights(ARRAY(
            SELECT tenant_id FROM unnest(changes) WHERE change > 0 OR entities IS NOT NULL
        ));
    END IF;

    FOREACH wanted IN ARRAY changes LOOP
        FOR attempt IN 1..2 LOOP
            SELECT tenants.revision + catalog.revision, catalog.relations INTO revision, relations
            FROM quotum.catalog, quotum.tenants JOIN quotum.counters ON tenant_id = id
            WHERE (id, dimension, entity) = (wanted.tenant_id, wanted.dimension, '')
            FOR NO KEY UPDATE OF counters;
            EXIT WHEN FOUND OR attempt = 2;
            PERFORM quotum.lock_guarded_counters(ARRAY[wanted]);
        END LOOP;
        IF revision IS NULL THEN
            PERFORM quotum.count_unclaimed(wanted);
            CONTINUE;
        END IF;
        IF wanted.entities IS NULL THEN
            portions := ARRAY[relations];
        ELSE
            PERFORM quotum.require_entity_ids(wanted);
            portions := quotum.net_relations(wanted);
        END IF;
        quantity := wanted.change;
        FOREACH relations IN ARRAY portions LOOP
            answer := (quotum.count_requests(
                ARRAY[quotum.request(
                    'guard', wanted.tenant_id, wanted.dimension, quantity, 'guard:' || session_user,
                    'xact_' || pg_current_xact_id()
                )],
                NULL, jsonb_build_object(wanted.tenant_id, revision), relations, quotum.business_time()
            ))[1];
            IF answer.outcome <> 'allowed' THEN
                PERFORM quotum.refuse_rows(wanted, answer);
            END IF;
            quantity := 0; -- The stock itself is counted with the first.
        END LOOP;
    END LOOP;
    barrier := set_config('quotum.is_guarding', 'off', true);
END
$$;

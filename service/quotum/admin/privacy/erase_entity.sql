-- What an entity used becomes use that named none. So totals stay, the ledger still adds up, and
-- its reservations, refunds and releases have a counter to go back to.

CREATE OR REPLACE FUNCTION quotum.without_entity(postings quotum.posting[], erased text, spared text[])
RETURNS quotum.posting[]
LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT ARRAY(
        SELECT ROW(
            dimension, CASE WHEN entity = erased AND dimension <> ALL (spared) THEN '' ELSE entity END,
            window_start, amount, rate, item, prepaid
        )::quotum.posting
        FROM unnest(postings)
    )
$$;

CREATE OR REPLACE FUNCTION quotum.merge_entity(tenant text, erased text, caps text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH gone AS (
        DELETE FROM quotum.counters WHERE tenant_id = tenant AND dimension = ANY (caps) AND entity = erased
        RETURNING *
    )
    INSERT INTO quotum.counters AS kept (
        tenant_id, dimension, window_start, window_end, calendar_date, used, granted, reserved, unreported, terms
    )
    SELECT tenant_id, dimension, window_start, window_end, calendar_date, used, granted, reserved, unreported, terms
    FROM gone
    ON CONFLICT (tenant_id, dimension, entity, window_start) DO UPDATE SET
        used = kept.used + excluded.used, reserved = kept.reserved + excluded.reserved, revision = NULL,
        unreported = coalesce(kept.unreported + excluded.unreported, kept.unreported, excluded.unreported);

    WITH gone AS (
        DELETE FROM quotum.ledger
        WHERE operation = 'carried_forward' AND tenant_id = tenant AND dimension = ANY (caps) AND entity = erased
        RETURNING *
    )
    INSERT INTO quotum.ledger AS kept (
        tenant_id, id, dimension, window_start, quantity, used_after, occurred_at, recorded_at, operation,
        idempotency_key, reference, actor, correlation_id
    ) OVERRIDING SYSTEM VALUE
    SELECT tenant_id, id, dimension, window_start, quantity, used_after, occurred_at, recorded_at, operation,
        idempotency_key, reference, actor, correlation_id
    FROM gone
    ON CONFLICT (tenant_id, dimension, entity, window_start) WHERE operation = 'carried_forward' DO UPDATE SET
        quantity = kept.quantity + excluded.quantity, used_after = kept.quantity + excluded.quantity;

    -- Retention may have dropped either side of a window this old, and the other would not add up.
    WITH dropped AS (
        DELETE FROM quotum.counters
        WHERE tenant_id = tenant AND dimension = ANY (caps) AND entity = '' AND reserved = 0
            AND window_end < quotum.late_usage_horizon()
        RETURNING dimension, window_start
    )
    DELETE FROM quotum.ledger
    WHERE operation = 'carried_forward' AND (tenant_id, entity) = (tenant, '')
        AND (dimension, window_start) IN (TABLE dropped);
END
$$;

-- False, with nothing erased, while guarded rows still name the entity.
CREATE OR REPLACE FUNCTION quotum.erase_entity(tenant text, entity_kind text, erased text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    -- An entity of another kind may have the same id. A cap that has left the catalog is not spared.
    spared text[] := ARRAY(SELECT id FROM quotum.dimensions WHERE per <> entity_kind);
    relation text;
BEGIN
    IF erased = '' OR NOT quotum.may_reach('') THEN
        RAISE insufficient_privilege;
    END IF;
    -- This takes the gate, and voids the terms that the tenant's counters have cached.
    UPDATE quotum.tenants SET revision = revision WHERE id = tenant;
    PERFORM pg_advisory_xact_lock_shared(hashtext('quotum.prune'));
    PERFORM quotum.lapse(tenant, quotum.business_time());
    -- Guards take no gate. Their stock's counter stands in for it.
    PERFORM FROM quotum.counters
    WHERE (tenant_id, entity) = (tenant, '') AND dimension IN (SELECT dimension FROM quotum.guards)
    ORDER BY dimension FOR NO KEY UPDATE;
    IF EXISTS (
        SELECT FROM quotum.dimensions AS cap JOIN quotum.counters ON dimension = id
        WHERE per = entity_kind AND caps IN (SELECT dimension FROM quotum.guards)
            AND (tenant_id, entity) = (tenant, erased) AND used > 0
    ) THEN
        RETURN false;
    END IF;
    PERFORM quotum.merge_entity(tenant, erased, ARRAY(SELECT id FROM quotum.dimensions WHERE per = entity_kind));

    UPDATE quotum.ledger SET postings = quotum.without_entity(postings, erased, spared)
    WHERE tenant_id = tenant
        AND EXISTS (SELECT FROM unnest(postings) WHERE entity = erased AND dimension <> ALL (spared));
    UPDATE quotum.reservations SET postings = quotum.without_entity(postings, erased, spared)
    WHERE tenant_id = tenant
        AND EXISTS (SELECT FROM unnest(postings) WHERE entity = erased AND dimension <> ALL (spared));
    UPDATE quotum.decisions SET postings = quotum.without_entity(postings, erased, spared), related_quotas = ARRAY(
        SELECT quota FROM unnest(related_quotas) AS quota
        WHERE entity IS DISTINCT FROM erased OR dimension = ANY (spared)
    )
    WHERE tenant_id = tenant AND EXISTS (
        SELECT FROM unnest(postings) WHERE entity = erased AND dimension <> ALL (spared)
        UNION ALL SELECT FROM unnest(related_quotas) WHERE entity = erased AND dimension <> ALL (spared)
    );
    FOREACH relation IN ARRAY '{ledger, decisions, reservations, usage_totals}'::text[] LOOP
        EXECUTE format(
            'UPDATE quotum.%I SET labels = labels - $2 %s WHERE tenant_id = $1 AND labels ->> $2 = $3', relation,
            -- A hash of the id could be tested against a guess.
            CASE relation WHEN 'usage_totals' THEN ', fingerprint = uuid_send(gen_random_uuid())' END
        ) USING tenant, 'entity.' || entity_kind, erased;
    END LOOP;
    DELETE FROM quotum.overrides WHERE (tenant_id, entity) = (tenant, erased) AND name <> ALL (spared);

    -- Found by their columns, so that no new table can be forgotten.
    FOR relation IN
        SELECT name FROM quotum.tenant_tables()
        WHERE name <> 'ledger' AND ARRAY['dimension', 'entity']::name[] <@ ARRAY(
            SELECT attname FROM pg_attribute WHERE attrelid = format('quotum.%I', name)::regclass
        )
    LOOP
        EXECUTE format(
            'DELETE FROM quotum.%I WHERE tenant_id = $1 AND entity = $2 AND dimension <> ALL ($3)', relation
        ) USING tenant, erased, spared;
    END LOOP;

    PERFORM quotum.erase_from_events(tenant, erased, spared);
    UPDATE quotum.outbox SET payload = payload #- '{data,entity}'
    WHERE tenant_id = tenant AND quotum.names_entity(payload -> 'data', erased, spared);
    RETURN true;
END
$$;

-- A guarded statement passes three triggers. The first notes that it has begun. The second, made
-- for the table, sums its rows with the writer's own rights, so that nothing of the application's
-- runs as Quotum's owner. The third takes that sum from a setting, and counts it.
--
-- An upsert, a MERGE or a WITH has several parts. They are put by until the last has ended, so
-- that the net effect is judged and counters are locked in one order. A writer can forge the
-- settings that track this, but that only puts the count off until COMMIT.

CREATE OR REPLACE FUNCTION quotum.guard_opens() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
    -- Every name is qualified, which costs less than setting the search path.
    open pg_catalog.text := pg_catalog.current_setting('quotum.open_parts', true);
BEGIN
    open := pg_catalog.set_config('quotum.open_parts', pg_catalog.concat(open, '.'), true);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION quotum.guard_closes() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    open text := current_setting('quotum.open_parts', true);
    -- TRUNCATE is summed beforehand, while there are rows to sum.
    changes jsonb := CASE WHEN TG_OP <> 'TRUNCATE' OR TG_WHEN = 'BEFORE' THEN
        nullif(current_setting('quotum.guarded_changes', true), '')
    END;
    counted text;
    nothing text;
    net quotum.usage_change[];
BEGIN
    IF TG_WHEN = 'AFTER' THEN
        open := set_config('quotum.open_parts', substr(open, 2), true);
    END IF;
    IF changes IS NOT NULL THEN
        -- A detached partition keeps its triggers, but no longer counts.
        SELECT dimension, ARRAY(
            SELECT ROW(tenant, dimension, change, entities)::quotum.usage_change
            FROM jsonb_to_recordset(changes) AS sums (tenant text, change bigint, entities jsonb)
        )
        INTO counted, net FROM quotum.guards
        WHERE id = TG_ARGV[0]::integer
            AND (relation = TG_RELID OR TG_RELID = ANY (quotum.family_of(relation)));
        IF NOT FOUND THEN
            PERFORM quotum.require_fresh_guard(TG_ARGV[0]::integer);
        END IF;
    END IF;

    IF current_setting('quotum.has_parts', true) = 'on' OR open <> '' THEN
        IF counted IS NOT NULL THEN
            SET CONSTRAINTS quotum.count_at_commit DEFERRED; -- The writer may have set ALL IMMEDIATE.
            INSERT INTO quotum.guard_parts (dimension, changes) VALUES (counted, changes);
            PERFORM set_config('quotum.has_parts', 'on', true);
        END IF;
        IF open = '' THEN
            PERFORM quotum.count_parts();
        END IF;
    ELSIF counted IS NOT NULL THEN
        nothing := quotum.count_guarded(net); -- Unlike PERFORM, this starts no executor.
    END IF;
    RETURN NULL;
END
$$;

-- Triggers fire even for a snapshot that is too old to show their guard, or their partition.
-- Each installation writes the guard's row anew, so such a snapshot cannot lock it.
CREATE OR REPLACE FUNCTION quotum.require_fresh_guard(guard_id integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM FROM quotum.guards WHERE id = guard_id FOR KEY SHARE;
        IF NOT FOUND THEN
            RAISE serialization_failure USING
                MESSAGE = 'the table''s guard is newer than this snapshot',
                HINT = 'Retry the transaction.';
        END IF;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION quotum.count_parts() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    net quotum.usage_change[];
BEGIN
    PERFORM set_config('quotum.has_parts', 'off', true);
    WITH parts AS (
        DELETE FROM quotum.guard_parts WHERE xact = pg_current_xact_id() RETURNING dimension, changes
    )
    SELECT array_agg(ROW(tenant, dimension, change, entities)::quotum.usage_change) INTO net FROM (
        SELECT tenant, dimension, sum(change) AS change,
            jsonb_path_query_array(jsonb_agg(entities) FILTER (WHERE entities IS NOT NULL), '$[*][*]') AS entities
        FROM parts, jsonb_to_recordset(changes) AS part (tenant text, change bigint, entities jsonb)
        GROUP BY tenant, dimension
    ) AS sums
    WHERE change <> 0 OR entities IS NOT NULL;
    IF net IS NOT NULL THEN
        PERFORM quotum.count_guarded(net);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION quotum.count_parts_at_commit() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM quotum.count_parts();
    RETURN NULL;
END
$$;

-- A constraint trigger has no OR REPLACE, and dropping one shuts out even readers.
DO $$
DECLARE
    wanted text := format(
        'CREATE CONSTRAINT TRIGGER count_at_commit AFTER INSERT ON quotum.guard_parts'
        ' DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION %s()',
        'quotum.count_parts_at_commit'::regproc
    );
BEGIN
    IF NOT EXISTS (
        SELECT FROM pg_trigger WHERE tgname = 'count_at_commit' AND pg_get_triggerdef(oid) = wanted
    ) THEN
        DROP TRIGGER IF EXISTS count_at_commit ON quotum.guard_parts;
        EXECUTE wanted;
    END IF;
END
$$;
ALTER TABLE quotum.guard_parts ENABLE ALWAYS TRIGGER count_at_commit;
-- The comment puts it in the record of what was installed, even when it was left as it was.
COMMENT ON TRIGGER count_at_commit ON quotum.guard_parts IS 'Counts guarded rows at commit';

-- Postgres copies row triggers to a new partition, but not statement triggers.
CREATE OR REPLACE FUNCTION quotum.refuse_unguarded_partition() RETURNS trigger
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RAISE EXCEPTION 'the partition % is newer than its table''s guard', TG_RELID::regclass
        USING ERRCODE = 'QT012',
            HINT = 'Write through the parent table, or run `quotum guard install` again.';
END
$$;

-- The table, and its partitions or children at every depth.
CREATE OR REPLACE FUNCTION quotum.family_of(relation regclass) RETURNS regclass[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE family (member) AS (
            SELECT oid FROM pg_catalog.pg_class WHERE oid = relation
            UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = member
        )
        SELECT member::regclass FROM family
    );
END
$$;

-- TRUNCATE removes rows that an older snapshot cannot see, and so could not give back.
CREATE OR REPLACE FUNCTION quotum.refuse_stale_truncate() RETURNS trigger
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    unseen bigint := pg_snapshot_xmax(pg_current_snapshot())::text;
BEGIN
    IF current_setting('transaction_isolation') IN ('read committed', 'read uncommitted') THEN
        RETURN NULL;
    END IF;
    IF NOT EXISTS (
        SELECT FROM pg_snapshot_xip(pg_current_snapshot()) AS running
        WHERE pg_xact_status(running) = 'committed'
    ) THEN
        BEGIN
            WHILE pg_xact_status(unseen::text::xid8) <> 'committed' LOOP
                unseen := unseen + 1;
            END LOOP;
        EXCEPTION WHEN invalid_parameter_value THEN -- No transaction has that id yet.
            RETURN NULL;
        END;
    END IF;
    RAISE serialization_failure USING
        MESSAGE = 'cannot count what TRUNCATE removes: others have committed since this snapshot',
        HINT = 'Truncate a guarded table at READ COMMITTED, or use DELETE.';
END
$$;

-- Installs and removes guards. The caller needs the rights of Quotum's owner and of the table's.

-- Triggers of one event fire in the order of their names.
CREATE OR REPLACE FUNCTION quotum.guard_triggers(guard quotum.guards)
RETURNS TABLE (member regclass, name text, definition text)
LANGUAGE sql STABLE AS $$
    SELECT member, format('quotum_guard_%s_%s', guard.id, step), format(
        '%s ON %s %s FOR EACH STATEMENT EXECUTE FUNCTION quotum.%s(%s)',
        timing, member, coalesce('REFERENCING ' || tables, ''),
        coalesce(function, 'sum_for_guard_' || guard.id), guard.id
    )
    FROM unnest(quotum.family_of(guard.relation)) AS member, (VALUES
        ('0_snapshot', 'BEFORE TRUNCATE', NULL, 'refuse_stale_truncate'),
        ('1_open', 'BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE', NULL, 'guard_opens'),
        ('2_insert', 'AFTER INSERT', 'NEW TABLE AS quotum_new', NULL),
        ('2_update', 'AFTER UPDATE', 'OLD TABLE AS quotum_old NEW TABLE AS quotum_new', NULL),
        ('2_delete', 'AFTER DELETE', 'OLD TABLE AS quotum_old', NULL),
        ('2_truncate', 'BEFORE TRUNCATE', NULL, NULL),
        ('3_truncate', 'BEFORE TRUNCATE', NULL, 'guard_closes'),
        ('3_close', 'AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE', NULL, 'guard_closes')
    ) AS steps (step, timing, tables, function)
$$;

-- The body of the function that sums a statement's rows. Its queries are static, so that their
-- plans are kept. It names nothing of Quotum's, to which the writer has no rights.
CREATE OR REPLACE FUNCTION quotum.summing_body(guard quotum.guards) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A column's own collation may hold two tenants' ids equal.
    exact_tenant text := CASE WHEN EXISTS (
        SELECT FROM pg_attribute
        WHERE attrelid = guard.relation AND attname = guard.tenant_column AND attcollation <> 0
    ) THEN 'tenant::text COLLATE "C"' ELSE 'tenant' END;
    sums text := CASE WHEN guard.entity_columns IS NULL THEN format($sql$
            SELECT tenant::text, change FROM (
                SELECT %s, sum(amount) FROM (%%s) AS each (tenant, amount, kind, entity) GROUP BY 1
            ) AS sums (tenant, change) WHERE change <> 0$sql$, exact_tenant
    ) ELSE quotum.sums_with_entities('%s') END;
    summing text := format($sql$
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (%s) AS sums$sql$, sums);
    added text := quotum.guarded_rows(guard, 'quotum_new');
    removed text := quotum.guarded_rows(guard, 'quotum_old', '-');
BEGIN
    RETURN format(
        $body$
        #variable_conflict use_column
        DECLARE
            quotum_sum text;
            quotum_emptied oid[];
        BEGIN
            IF TG_OP = 'INSERT' THEN %s INTO quotum_sum;
            ELSIF TG_OP = 'DELETE' THEN %s INTO quotum_sum;
            ELSIF TG_OP = 'UPDATE' THEN %s INTO quotum_sum;
            ELSE
                -- Partitions that are newer than the guard have no trigger to sum their own rows.
                quotum_emptied := ARRAY(
                    WITH RECURSIVE emptied (member) AS (
                        SELECT TG_RELID
                        UNION SELECT inhrelid FROM pg_inherits JOIN emptied ON inhparent = member
                        WHERE pg_partition_root(inhrelid) IS NOT NULL AND NOT EXISTS (
                            SELECT FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = TG_NAME
                        )
                    )
                    TABLE emptied
                );
                -- A role may have rights on a partitioned table and none on its partitions.
                EXECUTE format(
                    'WITH quotum_old AS (SELECT * FROM %%s WHERE tableoid = ANY ($1)) ',
                    CASE
                        WHEN NOT has_table_privilege(TG_RELID, 'SELECT')
                            THEN coalesce(pg_partition_root(TG_RELID), TG_RELID)::text
                        WHEN cardinality(quotum_emptied) > 1 THEN TG_RELID::regclass::text
                        ELSE 'ONLY ' || TG_RELID::regclass
                    END
                ) || %L USING quotum_emptied;
            END IF;
            RETURN NULL;
        END
        $body$,
        format(summing, added),
        format(summing, removed),
        format(summing, added || ' UNION ALL ' || removed),
        format(summing, removed)
    );
END
$$;

CREATE OR REPLACE FUNCTION quotum.create_summing_function(guard quotum.guards) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE FUNCTION %1$s RETURNS trigger LANGUAGE plpgsql'
        '    SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off AS %2$L;'
        'ALTER FUNCTION %1$s OWNER TO %3$s;'
        'REVOKE ALL ON FUNCTION %1$s FROM PUBLIC',
        format('quotum.sum_for_guard_%s()', guard.id), quotum.summing_body(guard),
        (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'quotum')
    );
END
$$;

CREATE OR REPLACE FUNCTION quotum.create_guard_triggers(guard quotum.guards) RETURNS void
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    wanted record;
BEGIN
    PERFORM quotum.create_summing_function(guard);
    FOR wanted IN SELECT * FROM quotum.guard_triggers(guard) LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER %1$I %2$s; ALTER TABLE ONLY %3$s ENABLE ALWAYS TRIGGER %1$I',
            wanted.name, wanted.definition, wanted.member
        );
    END LOOP;
    IF (SELECT relkind FROM pg_class WHERE oid = guard.relation) = 'p' THEN
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER quotum_guard_%s_partition AFTER INSERT OR UPDATE OR DELETE'
            ' ON %s FOR EACH ROW WHEN (current_setting(%L, true) <> %L IS NOT TRUE)'
            ' EXECUTE FUNCTION quotum.refuse_unguarded_partition()',
            guard.id, guard.relation, 'quotum.open_parts', ''
        );
        -- It never fires. Without one, once a MERGE has routed an insert to a partition, Postgres
        -- puts that row in the transition table in place of each row that it goes on to update.
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER quotum_guard_%s_merge BEFORE INSERT ON %s FOR EACH ROW'
            ' WHEN (false) EXECUTE FUNCTION quotum.refuse_unguarded_partition()',
            guard.id, guard.relation
        );
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION quotum.log_guard(type text, guard quotum.guards) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO quotum.billing_events (tenant_id, type, actor, correlation_id, occurred_at, data)
    VALUES (
        '', type, 'guard:' || session_user, 'xact_' || pg_current_xact_id(), quotum.business_time(),
        jsonb_build_object('table', guard.name, 'dimension', guard.dimension)
    )
$$;

CREATE OR REPLACE FUNCTION quotum.drop_guard(guard quotum.guards) RETURNS void
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY ARRAY(
        SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
        WHERE starts_with(tgname, format('quotum_guard_%s_', guard.id)) AND tgparentid = 0
    ) LOOP
        EXECUTE statement;
    END LOOP;
    EXECUTE format('DROP FUNCTION IF EXISTS quotum.sum_for_guard_%s()', guard.id);
    DELETE FROM quotum.guards WHERE id = guard.id;
    PERFORM quotum.log_guard('guard.removed', guard);
END
$$;

-- Teams keep this call in their migrations, so its name and arguments are for good.
CREATE OR REPLACE FUNCTION quotum.install_guard(
    "table" text,
    tenant_column text,
    dimension text,
    condition text DEFAULT NULL,
    amount_column text DEFAULT NULL,
    entity_columns jsonb DEFAULT NULL
) RETURNS text
LANGUAGE plpgsql
SET lock_timeout = '30s'
AS $$
#variable_conflict use_variable
DECLARE
    integers regtype[] := '{smallint, integer, bigint}';
    ids regtype[] := '{text, varchar, bpchar, uuid}'::regtype[] || integers;
    earlier quotum.guards;
    guard quotum.guards;
BEGIN
    PERFORM quotum.begin_guard_change();
    PERFORM quotum.require_guardable(dimension);
    guard.relation := quotum.guardable_table("table");
    guard.name := (pg_identify_object('pg_class'::regclass, guard.relation, 0)).identity;
    guard.dimension := dimension;
    guard.tenant_column := quotum.guardable_column(guard.relation, tenant_column, ids);
    PERFORM quotum.require_guarded_kinds(dimension, coalesce(entity_columns, '{}'));
    guard.entity_columns := (
        SELECT jsonb_object_agg(key, quotum.guardable_column(guard.relation, value, ids))
        FROM jsonb_each_text(entity_columns)
    );
    guard.condition := quotum.guardable_condition(guard.relation, coalesce(condition, 'true'));
    IF amount_column IS NOT NULL THEN
        guard.amount_column := quotum.guardable_column(guard.relation, amount_column, integers);
    END IF;

    -- Those whose table is gone, or has become a part of this one and would count twice.
    PERFORM quotum.drop_guard(guards) FROM quotum.guards
    WHERE guards.dimension = dimension AND relation <> guard.relation
        AND quotum.family_of(relation) <@ quotum.family_of(guard.relation);
    DELETE FROM quotum.guards WHERE (relation, guards.dimension) = (guard.relation, dimension)
    RETURNING * INTO earlier;
    guard.id := coalesce(earlier.id, nextval(pg_get_serial_sequence('quotum.guards', 'id')));
    INSERT INTO quotum.guards OVERRIDING SYSTEM VALUE SELECT (guard).*;
    PERFORM quotum.create_guard_triggers(guard);
    PERFORM quotum.recount_guarded(dimension);
    IF guard IS DISTINCT FROM earlier THEN
        PERFORM quotum.log_guard('guard.installed', guard);
    END IF;
    RETURN guard.name;
END
$$;

-- Either argument may be left out. With its last guard gone, a dimension keeps its counts, and
-- takes calls again. Returns the dimensions concerned.
CREATE OR REPLACE FUNCTION quotum.remove_guard("table" text DEFAULT NULL, dimension text DEFAULT NULL)
RETURNS SETOF text
LANGUAGE plpgsql
SET lock_timeout = '30s'
AS $$
#variable_conflict use_variable
DECLARE
    chosen quotum.guards[];
    counted text;
BEGIN
    PERFORM quotum.begin_guard_change();
    chosen := ARRAY(
        SELECT guards FROM quotum.guards
        WHERE (
            "table" IS NULL OR relation = quotum.find_table("table")
            OR "table" IN (name, (parse_ident(name))[2]) AND quotum.family_of(relation) = '{}'
        ) AND guards.dimension = coalesce(dimension, guards.dimension)
        ORDER BY id
    );
    PERFORM quotum.drop_guard(chosen[i]) FROM generate_subscripts(chosen, 1) AS i;
    FOR counted IN SELECT DISTINCT removed.dimension FROM unnest(chosen) AS removed LOOP
        IF EXISTS (SELECT FROM quotum.guards WHERE guards.dimension = counted) THEN
            PERFORM quotum.recount_guarded(counted);
        ELSE
            UPDATE quotum.dimensions SET is_guarded = false WHERE id = counted;
            DELETE FROM quotum.unclaimed_usage
            WHERE unclaimed_usage.dimension IN (SELECT quotum.with_its_caps(counted));
        END IF;
        RETURN NEXT counted;
    END LOOP;
END
$$;

-- A new release may sum rows differently.
SELECT quotum.create_summing_function(guards) FROM quotum.guards;

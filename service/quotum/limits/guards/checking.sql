-- Checks what a guard is asked to bind. These follow the caller's search_path, as its names do.

CREATE OR REPLACE FUNCTION quotum.refuse_guard(message text, VARIADIC words text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'QT013', MESSAGE = format(message, VARIADIC words);
END
$$;

CREATE OR REPLACE FUNCTION quotum.begin_guard_change() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        PERFORM quotum.refuse_guard('%s', 'Use READ COMMITTED: an older snapshot would miss rows.');
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('quotum'));
END
$$;

CREATE OR REPLACE FUNCTION quotum.require_guardable(dimension text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    counted quotum.dimensions := (SELECT dimensions FROM quotum.dimensions WHERE id = dimension);
BEGIN
    IF counted.kind IS DISTINCT FROM 'stock' OR counted.caps IS NOT NULL THEN
        PERFORM quotum.refuse_guard(
            '%L is %s. A guard counts a stock, of which the catalog has: %s.', dimension,
            coalesce('a cap of ' || counted.caps, 'a ' || counted.kind || ' dimension', 'not a dimension'),
            (SELECT string_agg(id, ', ') FROM quotum.dimensions WHERE kind = 'stock' AND caps IS NULL)
        );
    END IF;
END
$$;

-- With no column for a cap's kind, every new row of a tenant that the cap limits would be refused.
CREATE OR REPLACE FUNCTION quotum.require_guarded_kinds(stock text, entity_columns jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    kinds text[] := ARRAY(SELECT DISTINCT per FROM quotum.dimensions WHERE caps = stock AND per IS NOT NULL);
BEGIN
    IF jsonb_typeof(entity_columns) <> 'object' THEN
        PERFORM quotum.refuse_guard('entity_columns must be an object, such as %s.', '{"workspace": "workspace_id"}');
    END IF;
    PERFORM quotum.refuse_guard(
        'No cap of %s counts per %L. %s', stock, kind,
        coalesce('Its caps count per: ' || nullif(array_to_string(kinds, ', '), '') || '.', 'Add one to the catalog first.')
    )
    FROM jsonb_object_keys(entity_columns - kinds) AS kind;
    PERFORM quotum.refuse_guard(
        '%1$s limits each %2$s, and the guard has no column for that. Add --entity-column %2$s=COLUMN,'
        ' or give the cap `optional: true`.', id, per
    )
    FROM quotum.dimensions WHERE caps = stock AND NOT (entity_columns ? per OR optional OR observe);
END
$$;

-- A name as it is spelt comes before its reading as SQL, which folds capitals.
CREATE OR REPLACE FUNCTION quotum.find_table(name text) RETURNS regclass
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        to_regclass(quote_ident(name)),
        (
            SELECT pg_class.oid FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
            WHERE nspname || '.' || relname = name LIMIT 1
        ),
        to_regclass(name)
    );
EXCEPTION WHEN invalid_name OR syntax_error OR feature_not_supported THEN
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION quotum.guardable_table(name text) RETURNS regclass
LANGUAGE plpgsql AS $$
DECLARE
    relation regclass := quotum.find_table(name);
    fault text := CASE
        WHEN relation IS NULL THEN 'does not exist. Check the name, and write it as SCHEMA.TABLE.'
        WHEN EXISTS (
            SELECT FROM pg_class WHERE oid = ANY (quotum.family_of(relation)) AND (
                relkind NOT IN ('r', 'p') OR relpersistence <> 'p'
                OR relnamespace = 'quotum'::regnamespace
            )
        ) THEN 'cannot be guarded. It and its partitions must be ordinary, logged tables of yours.'
        WHEN EXISTS (
            SELECT FROM pg_inherits
            WHERE inhrelid = ANY (quotum.family_of(relation))
                AND inhparent <> ALL (quotum.family_of(relation))
        ) THEN 'can be written through a parent table. Guard the parent.'
        WHEN EXISTS (
            SELECT FROM pg_class
            WHERE oid = ANY (quotum.family_of(relation)) AND NOT pg_has_role(relowner, 'USAGE')
        ) THEN format('belongs to another role. Grant that role to %I first.', current_user)
    END;
BEGIN
    IF fault IS NOT NULL THEN
        PERFORM quotum.refuse_guard('The table %L %s', name, fault);
    END IF;
    RETURN relation;
END
$$;

-- A virtual column has no value in a trigger.
CREATE OR REPLACE FUNCTION quotum.stored_columns(relation regclass)
RETURNS TABLE (name text, type regtype)
LANGUAGE sql STABLE AS $$
    SELECT attname, coalesce(nullif(typbasetype, 0), atttypid)
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v'
    ORDER BY attnum
$$;

CREATE OR REPLACE FUNCTION quotum.guardable_column(relation regclass, wanted text, types regtype[])
RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    match record;
BEGIN
    SELECT * INTO match FROM quotum.stored_columns(relation)
    WHERE name IN (wanted, lower(wanted)) OR wanted = '"' || replace(name, '"', '""') || '"'
    ORDER BY name = wanted DESC LIMIT 1;
    IF NOT FOUND THEN
        PERFORM quotum.refuse_guard(
            'The table %s has no stored column %L. It has: %s.', relation::text, wanted,
            (SELECT string_agg(name, ', ') FROM quotum.stored_columns(relation))
        );
    ELSIF match.type <> ALL (types) THEN
        PERFORM quotum.refuse_guard(
            'The column %L is of type %s. It must be one of: %s.', wanted, match.type::text,
            array_to_string(types, ', ')
        );
    END IF;
    RETURN match.name;
END
$$;

-- Spelt so that it means the same whatever a later session's settings.
CREATE OR REPLACE FUNCTION quotum.predicate_of(indexed regclass) RETURNS text
LANGUAGE sql STABLE
SET search_path = pg_catalog, pg_temp
SET DateStyle = ISO
SET IntervalStyle = iso_8601
AS $$
    SELECT coalesce(pg_get_expr(indpred, indrelid), 'true') FROM pg_index WHERE indrelid = indexed
$$;

-- An index's predicate must be just what a guard needs: one immutable boolean expression over the
-- row. So Postgres judges it as that, on an empty copy of the table.
CREATE OR REPLACE FUNCTION quotum.guardable_condition(relation regclass, condition text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    copy text := format('pg_temp.%I', (SELECT relname FROM pg_class WHERE oid = relation));
    trial refcursor;
BEGIN
    EXECUTE format(
        'CREATE TEMP TABLE %s AS SELECT %s FROM %s WITH NO DATA', copy,
        (SELECT string_agg(quote_ident(name), ', ') FROM quotum.stored_columns(relation)), relation
    );
    BEGIN
        -- A cursor takes a single statement, so no second one can hide in the text.
        OPEN trial FOR EXECUTE format('SELECT FROM %s WHERE %s', copy, condition);
        CLOSE trial;
        EXECUTE format('CREATE INDEX ON %s ((1)) WHERE %s', copy, condition);
        condition := quotum.predicate_of(copy::regclass);
        EXECUTE format('SELECT FROM %s AS guarded WHERE %s', copy, condition);
    EXCEPTION WHEN OTHERS THEN
        PERFORM quotum.refuse_guard(
            'The condition must be one immutable boolean expression over the row, such as'
            ' "deleted_at IS NULL". Postgres says: %s.', SQLERRM
        );
    END;
    EXECUTE format('DROP TABLE %s', copy);
    RETURN condition;
END
$$;

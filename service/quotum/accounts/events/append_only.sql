CREATE OR REPLACE FUNCTION quotum.refuse_event_change() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    -- Set by prune(). It opens nothing to the runtime role, which may not delete in any case.
    IF TG_OP = 'DELETE' AND current_setting('quotum.is_pruning', true) = 'on' THEN
        RETURN NULL;
    END IF;
    -- Set by erase_from_events(). The runtime role may not update in any case.
    IF TG_OP = 'UPDATE' AND TG_LEVEL = 'STATEMENT' AND current_setting('quotum.is_erasing', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'billing events cannot be changed or removed' USING ERRCODE = 'QT002';
END
$$;

CREATE OR REPLACE TRIGGER append_only
    BEFORE UPDATE OR DELETE OR TRUNCATE ON quotum.billing_events
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.refuse_event_change();
ALTER TABLE quotum.billing_events ENABLE ALWAYS TRIGGER append_only;

-- Erasure takes an entity's id out of an event, and can change nothing else.
CREATE OR REPLACE TRIGGER only_entity_goes
    BEFORE UPDATE ON quotum.billing_events
    FOR EACH ROW WHEN (to_jsonb(NEW) <> to_jsonb(OLD) #- '{data,entity}')
    EXECUTE FUNCTION quotum.refuse_event_change();
ALTER TABLE quotum.billing_events ENABLE ALWAYS TRIGGER only_entity_goes;

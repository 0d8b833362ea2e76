CREATE OR REPLACE FUNCTION quotum.refuse_event_change() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    -- Set by prune(). It opens nothing to the runtime role, which may not delete in any case.
    IF TG_OP = 'DELETE' AND current_setting('quotum.is_pruning', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'billing events cannot be changed or removed' USING ERRCODE = 'QT002';
END
$$;

CREATE OR REPLACE TRIGGER append_only
    BEFORE UPDATE OR DELETE OR TRUNCATE ON quotum.billing_events
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.refuse_event_change();
ALTER TABLE quotum.billing_events ENABLE ALWAYS TRIGGER append_only;

-- Refuses to raise a counter past its limit by hand, even to the owner or a superuser.
CREATE OR REPLACE FUNCTION quotum.refuse_usage_past_limit() RETURNS trigger
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    revision_now bigint;
    counter quotum.counters;
    -- What grants have paid counts only where it was, and as much as it was.
    paid numeric := 0;
    prepaid numeric := 0;
    ceiling numeric;
BEGIN
    -- A guard has just checked the limit, or its recount says what there is. Neither may hold the gate.
    IF current_setting('quotum.is_guarding', true) = 'on' THEN
        IF pg_trigger_depth() > 1 THEN
            RETURN NULL;
        ELSIF (SELECT is_guarded FROM quotum.dimensions WHERE id = quotum.stock_of(NEW.dimension)) THEN
            RETURN NULL;
        END IF;
    END IF;

    -- Above READ COMMITTED a mere lock would leave the limit as an old snapshot shows it. Every
    -- change of rights updates this row, so updating it too turns that into a retry.
    -- It also voids the terms that the tenant's counters have cached.
    UPDATE quotum.tenants SET revision = revision WHERE id = NEW.tenant_id
    RETURNING revision + (SELECT revision FROM quotum.catalog) INTO revision_now;
    IF NEW.revision >= revision_now THEN
        RAISE EXCEPTION 'only a decision can set a counter''s terms' USING ERRCODE = 'QT001';
    END IF;

    IF quotum.carried_units(NEW) > quotum.carried_units(OLD) THEN
        RAISE EXCEPTION 'only a decision can carry units over' USING ERRCODE = 'QT001';
    END IF;

    IF (NEW.tenant_id, NEW.dimension, NEW.entity, NEW.window_start)
        = (OLD.tenant_id, OLD.dimension, OLD.entity, OLD.window_start)
    THEN
        paid := OLD.granted;
        prepaid := coalesce(OLD.prepaid, 0);
        IF NEW.used <= OLD.used AND NEW.granted <= paid AND NEW.prepaid > prepaid IS NOT TRUE THEN
            RETURN NULL;
        END IF;
    END IF;
    IF NEW.granted > paid OR NEW.prepaid > prepaid THEN
        RAISE EXCEPTION 'only a decision can spend a grant' USING ERRCODE = 'QT001';
    END IF;

    -- A limit that cannot be found is 0.
    counter := (quotum.load_counters(ARRAY[quotum.key_of(NEW)], quotum.business_time()))[1];
    ceiling := coalesce((counter.terms).allowance + paid - coalesce(counter.other_used - counter.other_granted, 0), 0);
    IF NEW.used > ceiling AND (counter.terms).is_observed IS NOT TRUE THEN
        RAISE EXCEPTION 'usage of % would be %, past the limit of %', NEW.dimension, NEW.used, ceiling
            USING ERRCODE = 'QT001', HINT = 'Move the tenant to a plan with a higher limit first.';
    END IF;
    RETURN NULL;
END
$$;

-- It fires for every session that could write the row in its own right. That spares only the
-- runtime role inside decide(), and an application inside a guard, which have just checked the limit.
CREATE OR REPLACE TRIGGER barrier
    AFTER INSERT OR UPDATE ON quotum.counters
    FOR EACH ROW WHEN (pg_has_role(session_user, current_user, 'MEMBER'))
    EXECUTE FUNCTION quotum.refuse_usage_past_limit();
ALTER TABLE quotum.counters ENABLE ALWAYS TRIGGER barrier;

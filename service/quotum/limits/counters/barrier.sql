-- Refuses to raise a counter past its limit by hand, even to the owner or a superuser.
CREATE OR REPLACE FUNCTION quotum.refuse_usage_past_limit() RETURNS trigger
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    standing quotum.standing;
    -- What grants have paid counts only where it was, and as much as it was.
    paid bigint := 0;
    ceiling bigint;
BEGIN
    -- A guard's recount says what there is, and must not hold the gate.
    IF current_setting('quotum.is_guarding', true) = 'on'
        AND (SELECT is_guarded FROM quotum.dimensions WHERE id = NEW.dimension)
    THEN
        RETURN NULL;
    END IF;

    -- Above READ COMMITTED a mere lock would leave the limit as an old snapshot shows it. Every
    -- change of rights updates this row, so updating it too turns that into a retry.
    UPDATE quotum.tenants SET revision = revision WHERE id = NEW.tenant_id;

    IF (NEW.tenant_id, NEW.dimension, NEW.window_start)
        = (OLD.tenant_id, OLD.dimension, OLD.window_start)
    THEN
        paid := OLD.granted;
        IF NEW.used <= OLD.used AND NEW.granted <= paid THEN
            RETURN NULL;
        END IF;
    END IF;
    IF NEW.granted > paid THEN
        RAISE EXCEPTION 'only a decision can spend a grant' USING ERRCODE = 'QT001';
    END IF;

    standing := quotum.standing_now(NEW.tenant_id, NEW.dimension, quotum.business_time());
    ceiling := CASE WHEN standing.in_plan THEN quotum.capped_sum(standing.allowance, paid) ELSE 0 END;
    IF NEW.used > ceiling AND NOT standing.is_observed THEN
        RAISE EXCEPTION 'usage of % would be %, past the limit of %', NEW.dimension, NEW.used, ceiling
            USING ERRCODE = 'QT001', HINT = 'Move the tenant to a plan with a higher limit first.';
    END IF;
    RETURN NULL;
END
$$;

-- It fires for every session that could write the row in its own right. That spares only the
-- runtime role inside decide(), and a guard's trigger, which have just checked the limit.
CREATE OR REPLACE TRIGGER barrier
    AFTER INSERT OR UPDATE ON quotum.counters
    FOR EACH ROW WHEN (
        pg_has_role(session_user, current_user, 'MEMBER')
        AND (pg_trigger_depth() = 0 OR current_setting('quotum.is_guarding', true) = 'on' IS NOT TRUE)
    )
    EXECUTE FUNCTION quotum.refuse_usage_past_limit();
ALTER TABLE quotum.counters ENABLE ALWAYS TRIGGER barrier;

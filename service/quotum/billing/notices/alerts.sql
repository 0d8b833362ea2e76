-- An alert's e-mail is queued with its billing event, once for each threshold and window. No other
-- event runs this, and nothing has to search the log for alerts.
CREATE OR REPLACE FUNCTION quotum.queue_alert_mail() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF (SELECT send_emails AND email_alerts FROM quotum.catalog) IS NOT TRUE
        -- An import tells of the past, and an observed limit is not yet the customer's concern.
        OR NEW.actor = 'import' OR NEW.data ? 'observed'
        -- A large team would get a letter for each member.
        OR NEW.data ? 'entity'
        -- Nothing has run out where nothing was given.
        OR NEW.data ->> 'limit' = '0' AND NEW.reason = 'limit_exceeded'
    THEN
        RETURN NULL;
    END IF;
    WITH noted AS (
        INSERT INTO quotum.alert_notices
        SELECT NEW.tenant_id, id, coalesce((NEW.data ->> 'window_start')::timestamptz, '-infinity'),
            coalesce(NEW.data ->> 'percent', nullif(NEW.reason, ''), 'low'),
            coalesce((NEW.data ->> 'window_end')::timestamptz, 'infinity')
        -- A short window would be over before its letter was read.
        FROM quotum.dimensions WHERE id = NEW.data ->> 'dimension' AND quotum.lingering(dimensions) IS NULL
        ON CONFLICT DO NOTHING
        RETURNING true
    )
    INSERT INTO quotum.outbox (tenant_id, kind, queue, payload, created_at, due_at)
    SELECT NEW.tenant_id, 'mail', 'mail',
        jsonb_build_object('type', NEW.type, 'reason', NEW.reason, 'data', NEW.data),
        NEW.occurred_at, NEW.occurred_at
    FROM noted;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER queue_alert_mail AFTER INSERT ON quotum.billing_events
    FOR EACH ROW WHEN (NEW.type IN ('quota.threshold_reached', 'quota.low', 'quota.denied'))
    EXECUTE FUNCTION quotum.queue_alert_mail();

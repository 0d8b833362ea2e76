-- Billing events cause work in their own transaction, whoever appends them.
CREATE OR REPLACE FUNCTION quotum.queue_work_for_events() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    -- An import tells of the past, which nobody is to be notified of.
    INSERT INTO quotum.outbox (tenant_id, kind, queue, payload, created_at, due_at)
    SELECT event.tenant_id, 'webhook', endpoint.id,
        to_jsonb(event) - 'xact' || jsonb_build_object('occurred_at', quotum.rfc3339(occurred_at)),
        occurred_at, occurred_at
    FROM appended AS event
    JOIN quotum.webhook_endpoints AS endpoint ON type = ANY (event_types)
        -- Replaying one webhook must not send the same partner a second.
        OR event_types = '{}' AND type <> 'delivery.replayed'
    WHERE disabled_reason IS NULL AND actor <> 'import'
    ORDER BY event.id;

    -- The deleted subscription may be the renewal for which an expiry was dropped. Each attempt
    -- checks anew.
    IF EXISTS (SELECT FROM appended WHERE type = 'subscription.deleted') THEN
        UPDATE quotum.outbox
        SET status = 'pending', failures = 0, due_at = finished_at, finished_at = NULL
        WHERE tenant_id IN (SELECT tenant_id FROM appended WHERE type = 'subscription.deleted')
            AND status = 'dropped' AND payload ->> 'type' = 'membership.expired';
    END IF;

    -- Even with nothing parked, since an event may be being parked at this moment.
    INSERT INTO quotum.outbox (tenant_id, kind, queue, payload, created_at, due_at)
    SELECT '', 'replay', 'replay', jsonb_build_object('plans', bool_or(type = 'catalog.applied')),
        min(occurred_at), min(occurred_at)
    FROM appended
    WHERE type IN ('catalog.applied', 'tenant.created', 'tenant.updated')
        OR (type, actor) = ('subscription.created', 'import')
    HAVING count(*) > 0;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER queue_work
    AFTER INSERT ON quotum.billing_events REFERENCING NEW TABLE AS appended
    FOR EACH STATEMENT EXECUTE FUNCTION quotum.queue_work_for_events();

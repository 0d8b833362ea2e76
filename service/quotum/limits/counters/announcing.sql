-- Appends the billing events that a change of usage calls for, and returns the counter with what
-- has now been announced. Units that are only reserved announce nothing.
CREATE OR REPLACE FUNCTION quotum.announce(
    standing quotum.standing,
    risen_by bigint,
    warn_at_percent integer,
    actor text,
    correlation_id text,
    moment timestamptz,
    undrawn quotum.standing DEFAULT NULL -- As it stood before this change drew on grants.
) RETURNS quotum.counters
LANGUAGE plpgsql AS $$
DECLARE
    counter quotum.counters := standing.counter;
    firm bigint := counter.used - counter.reserved;
    quota quotum.quota := quotum.quota(quotum.with_usage(standing, firm), warn_at_percent);
    announced quotum.usage_level := coalesce(counter.announced_level, 'ok');
    opens boolean := counter.announced_level IS NULL AND isfinite(counter.window_start);
BEGIN
    -- A flow's level is told once in a window for each limit, a stock's whenever it comes anew.
    IF announced > 'ok'
        AND (standing.kind = 'stock' OR counter.announced_limit IS DISTINCT FROM quota.allowance)
    THEN
        announced := least(announced, (quotum.quota(
            quotum.with_usage(coalesce(undrawn, standing), firm - greatest(risen_by, 0)),
            warn_at_percent
        )).level);
    END IF;
    counter.announced_level := greatest(announced, CASE WHEN risen_by > 0 THEN quota.level END);
    counter.announced_limit := quota.allowance;

    IF opens OR counter.announced_level > announced THEN
        INSERT INTO quotum.billing_events (tenant_id, type, actor, correlation_id, occurred_at, data)
        SELECT counter.tenant_id, event.type, actor, correlation_id, moment,
            quotum.event_data(quota)
                || CASE WHEN standing.is_observed THEN jsonb '{"observed": true}' ELSE '{}' END
        FROM (VALUES
            ('quota.window_opened', opens),
            ('quota.warning', announced < 'warning' AND counter.announced_level >= 'warning'),
            ('quota.exhausted', announced < 'exhausted' AND counter.announced_level = 'exhausted')
        ) AS event (type, is_due)
        WHERE event.is_due;
    END IF;
    RETURN counter;
END
$$;

CREATE OR REPLACE FUNCTION quotum.event_data(quota quotum.quota, quantity bigint DEFAULT NULL)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'dimension', quota.dimension,
        'quantity', quantity::text,
        'used', quota.used::text,
        'limit', quota.allowance::text,
        'window_start', quotum.rfc3339(quota.window_start),
        'window_end', quotum.rfc3339(quota.window_end)
    ))
$$;

-- The audit of a change that no limit decided on.
CREATE OR REPLACE FUNCTION quotum.audit_usage(
    type text,
    tenant text,
    quota quotum.quota,
    quantity bigint,
    reason text,
    actor text,
    correlation_id text,
    moment timestamptz
) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO quotum.billing_events (
        tenant_id, type, actor, reason, correlation_id, occurred_at, data
    ) VALUES (
        tenant, type, actor, reason, correlation_id, moment, quotum.event_data(quota, quantity)
    );
END
$$;

-- Sets the open window's counter, whatever the limit. It spends no grant, and gives nothing back to one.
CREATE OR REPLACE FUNCTION quotum.set_usage(
    tenant text,
    counted text,
    used bigint,
    expected_used bigint,
    reason text,
    actor text,
    correlation_id text
) RETURNS quotum.answer
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    request quotum.request := quotum.request('set', tenant, counted, NULL, actor, correlation_id, reason);
    moment timestamptz;
    counter quotum.counters;
    outcome text;
    change numeric;
    counted_step record;
BEGIN
    IF NOT quotum.may_reach('') THEN
        RETURN quotum.answer('forbidden');
    END IF;
    UPDATE quotum.tenants SET revision = revision WHERE id = tenant;
    moment := quotum.business_time();
    PERFORM quotum.lapse(tenant, moment);
    counter := quotum.open_counter(tenant, counted, moment);
    change := used - quotum.used(counter);
    outcome := coalesce(quotum.fault('set', counter, change), CASE
        WHEN (quotum.quota(counter)).used <> expected_used THEN 'usage_changed'
        WHEN used < counter.reserved THEN 'below_reserved'
        WHEN counter.used + change < counter.reserved THEN 'rolling_window'
    END);
    IF outcome IS NULL AND change <> 0 THEN
        counted_step := quotum.count_step(request, counter, change, NULL, moment);
        counter := counted_step.counter;
        -- What dead holders left is the first to go.
        counter.unreported := nullif(greatest(counter.unreported + least(change, 0), 0), 0);
        PERFORM quotum.post(
            ARRAY[counter], ARRAY[quotum.entry(request, counter, change, moment)], NULL,
            counted_step.events
                || quotum.usage_event('quota.usage_set', request, quotum.quota(counter), change, reason),
            moment
        );
    END IF;
    RETURN quotum.answer(coalesce(outcome, 'allowed'), counted, ARRAY[quotum.quota(counter)]);
END
$$;

-- Gathers ledger entries into cost batches. It takes no gate, and costs decisions nothing.
--
-- post() takes a tenant's gate before it writes, so its entries commit in order of id, and one
-- position for each tenant misses none. Guards write with no gate, so their entries never move it.

CREATE OR REPLACE FUNCTION quotum.batch_identifier(window_reference text, reissues integer)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT encode(sha256(convert_to(
        window_reference || CASE WHEN reissues > 0 THEN ':reissue:' || reissues ELSE '' END, 'UTF8'
    )), 'hex')
$$;

-- How much of the usage in this draft is to be billed. What is neither billed nor prepaid goes against
-- what is included or carried. What is given back comes off the billed part first.
CREATE OR REPLACE FUNCTION quotum.billed_part(
    draft quotum.cost_batches, span tstzrange, now_included bigint
) RETURNS numeric
LANGUAGE plpgsql AS $$
DECLARE
    so_far quotum.included_usage := (
        SELECT included_usage FROM quotum.included_usage
        WHERE (tenant_id, dimension, window_start)
            = (draft.tenant_id, draft.dimension, draft.window_start)
    );
    counter quotum.counters := (
        SELECT counters FROM quotum.counters
        WHERE (tenant_id, dimension, entity, window_start)
            = (draft.tenant_id, draft.dimension, '', draft.window_start)
    );
    allowance bigint := greatest(so_far.included, now_included, 0);
    unpaid numeric := draft.usage - draft.prepaid;
    billed numeric := 0;
BEGIN
    IF draft.meter_id IS NULL THEN
        NULL;
    ELSIF unpaid >= 0 THEN
        billed := greatest(
            unpaid - greatest(quotum.included_in(counter, allowance) - coalesce(so_far.used, 0), 0), 0
        );
    ELSE
        SELECT greatest(unpaid, -greatest(sum(value), 0)) INTO billed FROM quotum.cost_batches
        WHERE (tenant_id, meter_id, window_start) = (draft.tenant_id, draft.meter_id, draft.window_start)
            AND span @> stamped_at AND state <> 'voided';
    END IF;
    IF billed <> unpaid OR allowance > coalesce(so_far.included, 0) THEN
        INSERT INTO quotum.included_usage AS kept
        SELECT tenant_id, dimension, window_start, allowance,
            greatest(coalesce(so_far.used, 0) + unpaid - billed, 0)
        FROM quotum.counters
        WHERE (tenant_id, dimension, entity, window_start)
            = (draft.tenant_id, draft.dimension, '', draft.window_start)
        ON CONFLICT (tenant_id, dimension, window_start)
        DO UPDATE SET included = greatest(kept.included, excluded.included), used = excluded.used;
    END IF;
    RETURN billed;
END
$$;

CREATE OR REPLACE FUNCTION quotum.store_part(draft quotum.cost_batches, part integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    -- A restore hands entries' ids out again, while Stripe still remembers their first batches.
    reference text := concat_ws(':', 'ledger', draft.meter_id, draft.first_entry, part, (
        SELECT concat_ws(':', quotum.rfc3339(recorded_at), incarnation) FROM quotum.ledger
        WHERE (tenant_id, id) = (draft.tenant_id, draft.first_entry)
    ));
BEGIN
    INSERT INTO quotum.cost_batches (
        tenant_id, window_reference, identifier, event_name, customer_id, value, stamped_at,
        period_end, state, reason, unsettled_since, created_at, meter_id, dimension, window_start,
        first_entry, last_entry, usage, prepaid, first_used_at
    ) VALUES (
        draft.tenant_id, reference, quotum.batch_identifier(reference, 0), draft.event_name,
        draft.customer_id, trim_scale(draft.value), draft.stamped_at, draft.period_end, draft.state,
        draft.reason, draft.unsettled_since, draft.created_at, draft.meter_id, draft.dimension,
        draft.window_start, draft.first_entry, draft.last_entry, trim_scale(draft.usage),
        trim_scale(draft.prepaid), draft.first_used_at
    );
END
$$;

-- Stripe takes a fraction, but only 15 digits in all. Past those, the fraction gets a batch of its
-- own, and so is on the same invoice. Returns how many batches there are.
CREATE OR REPLACE FUNCTION quotum.store_batches(draft quotum.cost_batches) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    fraction quotum.cost_batches := draft;
BEGIN
    IF draft.reason = 'too_large' OR abs(draft.value) * 10::numeric ^ min_scale(draft.value) < 1e15 THEN
        PERFORM quotum.store_part(draft, 1);
        RETURN 1;
    END IF;
    fraction.value := draft.value % 1;
    fraction.usage := fraction.value;
    fraction.prepaid := 0;
    draft.value := draft.value - fraction.value;
    draft.usage := draft.usage - fraction.usage;
    PERFORM quotum.store_part(draft, 1), quotum.store_part(fraction, 2);
    RETURN 2;
END
$$;

-- Makes a batch for each meter, window and billing period among those entries. Returns how many.
CREATE OR REPLACE FUNCTION quotum.gather(
    tenant text, after bigint, through bigint, earliest timestamptz, latest timestamptz,
    moment timestamptz
) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    starts timestamptz[] := '{}';
    next_start timestamptz := earliest;
    part record;
    terms record;
    meter quotum.meters;
    draft quotum.cost_batches;
    made integer := 0;
BEGIN
    WHILE next_start <= latest LOOP
        starts := starts || next_start;
        EXIT WHEN next_start = latest;
        next_start := upper((quotum.billing_terms(tenant, NULL, next_start, moment)).span);
    END LOOP;
    draft.tenant_id := tenant;
    draft.created_at := moment;

    FOR part IN
        SELECT meter_id, dimension, window_start, sum(quantity) AS usage, sum(prepaid) AS prepaid,
            min(id) AS first_entry, max(id) AS last_entry, max(occurred_at) AS occurred_at,
            min(recorded_at) AS recorded_at, min(occurred_at) AS first_used_at
        FROM quotum.metered_entries(tenant, after, through)
        GROUP BY meter_id, dimension, window_start, width_bucket(occurred_at, starts)
        ORDER BY meter_id IS NOT NULL, max(occurred_at)
    LOOP
        draft.meter_id := part.meter_id;
        draft.dimension := part.dimension;
        draft.window_start := part.window_start;
        draft.usage := part.usage;
        draft.prepaid := part.prepaid;
        IF part.meter_id IS NULL THEN
            PERFORM quotum.billed_part(draft, NULL, NULL) FROM quotum.meters
            WHERE dimension = part.dimension AND until IS NULL AND since_entry < part.first_entry;
            CONTINUE;
        END IF;

        meter := (SELECT meters FROM quotum.meters WHERE id = part.meter_id);
        terms := quotum.billing_terms(tenant, meter.event_name, part.occurred_at, moment);
        draft.value := quotum.billed_part(draft, terms.invoiced_together, quotum.capped(
            quotum.included(part.dimension, terms.held_plan, terms.held_version, terms.seats, meter.id)
        ));
        draft.event_name := meter.event_name;
        draft.period_end := terms.period_end;
        draft.unsettled_since := part.recorded_at;
        draft.first_used_at := part.first_used_at;
        draft.first_entry := part.first_entry;
        draft.last_entry := part.last_entry;
        -- Stripe takes whole seconds, and a period may begin within one.
        draft.stamped_at := date_trunc('second', part.occurred_at);
        IF draft.stamped_at < lower(terms.span) THEN
            draft.stamped_at := draft.stamped_at + interval '1 second';
        END IF;
        draft.customer_id := CASE
            WHEN draft.value < 0 THEN quotum.batch_customer(draft, moment) ELSE terms.customer
        END;

        draft.state := 'pending';
        draft.reason := '';
        IF draft.value = 0 THEN
            draft.state := 'unbilled';
            draft.reason := 'nothing_to_report';
        ELSIF draft.customer_id = '' AND terms.is_paying IS NOT TRUE THEN
            draft.state := 'unbilled';
            draft.reason := 'no_customer';
            draft.value := 0;
        -- Stripe takes 15 digits. The refund of such a use is held too, or it would cancel others.
        ELSIF greatest(draft.value, draft.prepaid - draft.usage) >= 1e15 THEN
            draft.state := 'held';
            draft.reason := 'too_large';
        ELSIF draft.customer_id = '' THEN
            draft.state := 'waiting';
            draft.reason := 'no_customer';
        END IF;
        made := made + quotum.store_batches(draft);
    END LOOP;
    RETURN made;
END
$$;

-- Stops once it has read `most` entries, and names the tenants that may have more.
--
-- A restored database may have forgotten batches that Stripe has. Stripe knows a batch by its first
-- entry and drops a repeat whole, so the restored entries must be cut as they were before, and no new
-- entry may join them. Hence a batch keeps to one incarnation, and where a tenant's entries are cut
-- does not depend on how many other tenants have.
CREATE OR REPLACE FUNCTION quotum.dispatch(
    tenants text[], through bigint, most integer, OUT batches integer, OUT unfinished text[]
)
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    moment timestamptz := quotum.business_time();
    after bigint;
    taken record;
    entries_read integer := 0;
BEGIN
    IF NOT quotum.may_reach('') THEN
        RAISE insufficient_privilege;
    ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'dispatching needs READ COMMITTED' USING ERRCODE = 'QT003';
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('quotum.dispatch'));
    batches := 0;
    FOR place IN 1..cardinality(tenants) LOOP
        after := quotum.dispatch_position(tenants[place]);
        FOR taken IN
            SELECT count(*), max(id), min(occurred_at) AS earliest, max(occurred_at) AS latest
            FROM (
                SELECT id, occurred_at, incarnation FROM quotum.ledger
                WHERE tenant_id = tenants[place] AND id > after AND id <= through
                    AND operation NOT IN ('guard', 'recount')
                ORDER BY id LIMIT most
            ) AS entries
            GROUP BY incarnation ORDER BY max(id)
        LOOP
            batches := batches
                + quotum.gather(tenants[place], after, taken.max, taken.earliest, taken.latest, moment);
            after := taken.max;
            entries_read := entries_read + taken.count;
        END LOOP;
        CONTINUE WHEN NOT FOUND;

        INSERT INTO quotum.dispatched VALUES (tenants[place], after)
        ON CONFLICT (tenant_id) DO UPDATE SET last_entry = excluded.last_entry;
        IF entries_read >= most THEN
            unfinished := tenants[place:];
            RETURN;
        END IF;
    END LOOP;
END
$$;

-- It gathers what there is first, and keeps other dispatchers out until the transaction ends.
CREATE OR REPLACE FUNCTION quotum.has_unsettled_usage(tenant text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    WHILE (quotum.dispatch(ARRAY[tenant], quotum.last_entry(), 20000)).unfinished IS NOT NULL LOOP
    END LOOP;
    RETURN EXISTS (SELECT FROM quotum.cost_batches WHERE tenant_id = tenant AND is_open);
END
$$;

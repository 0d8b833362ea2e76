SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA quotum;

CREATE TYPE quotum.lease_term AS (
	ceiling bigint,
	seconds double precision
);

CREATE TYPE quotum.posting AS (
	dimension text,
	entity text,
	window_start timestamp with time zone,
	amount numeric,
	rate numeric,
	item integer,
	prepaid numeric
);

CREATE TYPE quotum.usage_level AS ENUM (
    'ok',
    'warning',
    'exhausted'
);

CREATE TYPE quotum.quota AS (
	dimension text,
	used bigint,
	in_plan boolean,
	allowance bigint,
	level quotum.usage_level,
	window_start timestamp with time zone,
	window_end timestamp with time zone,
	remaining bigint,
	reserved bigint,
	exact_used text,
	exact_remaining text,
	entity text
);

CREATE TYPE quotum.answer AS (
	outcome text,
	dimension text,
	upgrade_plan text,
	payment_required boolean,
	quotas quotum.quota[],
	would_deny text,
	reservation_id text,
	reserved_until timestamp with time zone,
	related_quotas quotum.quota[],
	retry_at timestamp with time zone,
	packs text[],
	postings quotum.posting[],
	lease quotum.lease_term
);

CREATE TYPE quotum.counter_change AS (
	tenant_id text COLLATE pg_catalog."C",
	dimension text COLLATE pg_catalog."C",
	change bigint,
	entity text COLLATE pg_catalog."C"
);

CREATE TYPE quotum.counter_key AS (
	tenant_id text COLLATE pg_catalog."C",
	dimension text COLLATE pg_catalog."C",
	entity text COLLATE pg_catalog."C",
	instant timestamp with time zone,
	window_start timestamp with time zone
);

CREATE TYPE quotum.draw AS (
	tenant_id text,
	idempotency_key text,
	dimension text,
	window_start timestamp with time zone,
	amount numeric,
	is_prepaid boolean,
	unpaid_before numeric
);

CREATE TYPE quotum.spending AS (
	currency text,
	amount_minor numeric,
	cap_minor bigint,
	period_start timestamp with time zone,
	period_end timestamp with time zone
);

CREATE TYPE quotum.entitlements AS (
	plan text,
	plan_version integer,
	subscription_id text,
	status text,
	features jsonb,
	quotas quotum.quota[],
	valid_until timestamp with time zone,
	payment_required boolean,
	as_of timestamp with time zone,
	has_only_idle_subscriptions boolean,
	kinds_of_entity text[],
	spending quotum.spending,
	blank_features jsonb
);

CREATE TYPE quotum.entry AS (
	tenant_id text,
	operation text,
	dimension text,
	window_start timestamp with time zone,
	quantity numeric,
	used_after numeric,
	occurred_at timestamp with time zone,
	idempotency_key text,
	reference text,
	actor text,
	correlation_id text,
	refunded_key text,
	postings quotum.posting[],
	prepaid numeric,
	labels jsonb
);

CREATE TYPE quotum.event AS (
	tenant_id text,
	type text,
	actor text,
	reason text,
	correlation_id text,
	data jsonb
);

CREATE TYPE quotum.need AS (
	dimension text COLLATE pg_catalog."C",
	is_optional boolean,
	seats bigint,
	extra numeric,
	carried numeric,
	charged numeric,
	credit numeric,
	amount numeric,
	payer text,
	shortfall numeric
);

CREATE TYPE quotum.relation AS (
	dimension text,
	rate numeric,
	per text,
	capped integer,
	is_allowance_only boolean,
	entity text,
	amount numeric
);

CREATE TYPE quotum.request AS (
	tenant_id text,
	idempotency_key text,
	operation text,
	fingerprint bytea,
	dimensions text[],
	quantities bigint[],
	occurred_at timestamp with time zone,
	reference text,
	actor text,
	correlation_id text,
	bound_tenant text,
	reserve_for interval,
	subject text,
	entities jsonb,
	labels jsonb
);

CREATE TYPE quotum.step AS (
	slot integer,
	amount numeric,
	total numeric,
	item integer,
	rate numeric,
	capped integer,
	is_allowance_only boolean
);

CREATE TYPE quotum.terms AS (
	allowance numeric,
	budget numeric,
	warn_at_percent integer,
	is_stock boolean,
	is_observed boolean,
	is_guarded boolean,
	keeps_order boolean,
	is_exact boolean,
	role text,
	per text,
	needs_entity boolean,
	lingers interval,
	plan text,
	seats bigint,
	extra numeric,
	renewed numeric,
	holds_until timestamp with time zone,
	most_carried numeric,
	alert_at_percent integer[],
	alert_below bigint,
	included numeric,
	spend_limit numeric,
	shared_price numeric
);

CREATE TYPE quotum.usage_change AS (
	tenant_id text COLLATE pg_catalog."C",
	dimension text COLLATE pg_catalog."C",
	change bigint,
	entities jsonb
);

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE quotum.subscriptions (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    plan text NOT NULL COLLATE pg_catalog."C",
    plan_version integer,
    status text NOT NULL,
    quantity bigint DEFAULT 1 NOT NULL,
    add_ons jsonb DEFAULT '{}'::jsonb NOT NULL,
    billing_interval text NOT NULL,
    billing_anchor timestamp with time zone NOT NULL,
    period_start timestamp with time zone,
    period_end timestamp with time zone,
    trial_ends_at timestamp with time zone,
    valid_until date,
    past_due_since timestamp with time zone,
    cancel_at timestamp with time zone,
    cancel_is_final boolean DEFAULT true NOT NULL,
    pause_at timestamp with time zone,
    next_plan text COLLATE pg_catalog."C",
    next_plan_version integer,
    next_plan_at timestamp with time zone,
    next_interval text,
    gateway text,
    gateway_subscription_id text COLLATE pg_catalog."C",
    gateway_status text,
    activated_at timestamp with time zone,
    imported_at timestamp with time zone,
    ended_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    sequence bigint NOT NULL,
    billing_time_zone text,
    CONSTRAINT final_means_ended CHECK (((status = ANY (ARRAY['canceled'::text, 'expired'::text])) = (ended_at IS NOT NULL))),
    CONSTRAINT gateways_have_ids CHECK (((gateway IS NULL) = (gateway_subscription_id IS NULL))),
    CONSTRAINT grace_has_a_start CHECK (((status <> 'past_due'::text) OR (past_due_since IS NOT NULL))),
    CONSTRAINT intervals_are_known CHECK (((billing_interval = ANY (ARRAY['week'::text, 'month'::text, 'quarter'::text, 'year'::text])) AND (next_interval = ANY (ARRAY['week'::text, 'month'::text, 'quarter'::text, 'year'::text])))),
    CONSTRAINT period_is_whole CHECK ((((period_start IS NULL) = (period_end IS NULL)) AND (period_start < period_end))),
    CONSTRAINT plan_changes_have_a_date CHECK (((next_plan IS NULL) = (next_plan_at IS NULL))),
    CONSTRAINT plans_have_versions CHECK (((plan = ''::text) = (plan_version IS NULL))),
    CONSTRAINT subscriptions_gateway_check CHECK ((gateway = ANY (ARRAY['stripe'::text, 'asaas'::text]))),
    CONSTRAINT subscriptions_quantity_check CHECK ((quantity >= 0)),
    CONSTRAINT subscriptions_status_check CHECK ((status = ANY (ARRAY['incomplete'::text, 'trialing'::text, 'active'::text, 'past_due'::text, 'unpaid'::text, 'paused'::text, 'canceled'::text, 'expired'::text]))),
    CONSTRAINT trials_end CHECK (((status <> 'trialing'::text) OR (trial_ends_at IS NOT NULL)))
);

CREATE FUNCTION quotum.add_on_limits(subscription quotum.subscriptions, counted text) RETURNS TABLE(add_on text, quantity bigint, added numeric)
    LANGUAGE sql STABLE
    AS $$
    SELECT id, value::bigint, coalesce((limits ->> counted)::numeric * value::bigint, 'Infinity')
    FROM jsonb_each_text(subscription.add_ons) JOIN quotum.add_ons ON id = key
    WHERE limits ? counted
$$;

CREATE TABLE quotum.counters (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    dimension text NOT NULL COLLATE pg_catalog."C",
    window_start timestamp with time zone NOT NULL,
    window_end timestamp with time zone NOT NULL,
    calendar_date date,
    used numeric NOT NULL,
    announced_level quotum.usage_level,
    announced_limit bigint,
    granted numeric DEFAULT 0 NOT NULL,
    reserved numeric DEFAULT 0 NOT NULL,
    entity text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    carried numeric[],
    carried_kept numeric,
    announced_at jsonb,
    revision bigint,
    valid_until timestamp with time zone,
    terms quotum.terms,
    credit numeric,
    other_used numeric,
    other_granted numeric,
    other_reserved numeric,
    headroom numeric,
    entity_used numeric,
    prepaid numeric,
    prepaid_credit numeric,
    announced_percent integer,
    announced_low boolean,
    unreported numeric,
    CONSTRAINT counts_are_sound CHECK ((((reserved >= (0)::numeric) AND (reserved <= used)) AND (granted >= (0)::numeric) AND (window_start < window_end)))
)
WITH (fillfactor='70');

CREATE FUNCTION quotum.after_spending(counters quotum.counters[], step quotum.step) RETURNS quotum.counters[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    spender quotum.counters := counters[step.slot];
    spent numeric := (spender.terms).shared_price
        * least(greatest(step.total - quotum.unbilled_room(spender), 0), step.amount);
    other quotum.counters;
BEGIN
    FOR slot IN 1..cardinality(counters) LOOP
        other := counters[slot];
        CONTINUE WHEN slot = step.slot OR other.tenant_id <> spender.tenant_id
            OR (other.terms).shared_price IS NULL;
        counters[slot].terms.spend_limit := greatest(
            (other.terms).spend_limit - spent / (other.terms).shared_price,
            other.used + quotum.unbilled_room(other)
        );
    END LOOP;
    RETURN counters;
END
$$;

CREATE FUNCTION quotum.alert(request quotum.request, before quotum.counters, has_risen boolean, INOUT counter quotum.counters, OUT events quotum.event[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    was quotum.quota := quotum.firm_quota(before);
    quota quotum.quota := quotum.firm_quota(counter);
    told integer := coalesce(counter.announced_percent, 0);
    percent integer;
    threshold numeric;
    low bigint := (counter.terms).alert_below;
    event quotum.event;
BEGIN
    counter.announced_percent := NULL;
    FOREACH percent IN ARRAY coalesce((counter.terms).alert_at_percent, '{}') LOOP
        threshold := quota.allowance * 0.01 * percent;
        IF quotum.exactly(quota.exact_used, quota.used) >= threshold THEN
            IF percent <= told AND quotum.exactly(was.exact_used, was.used) >= threshold THEN
                counter.announced_percent := percent;
                CONTINUE;
            ELSIF has_risen THEN
                event := quotum.usage_event('quota.threshold_reached', request, quota);
                event.data := event.data || jsonb_build_object('percent', percent);
                events := events || event;
                counter.announced_percent := percent;
                CONTINUE;
            END IF;
        END IF;
        counter.headroom := least(counter.headroom, threshold - coalesce(counter.other_used, 0));
    END LOOP;

    -- Whole numbers serve here, since what remains is rounded down.
    counter.announced_low := counter.announced_low AND was.remaining < low AND quota.remaining < low;
    IF quota.remaining < low AND has_risen AND counter.announced_low IS NOT TRUE THEN
        event := quotum.usage_event('quota.low', request, quota);
        event.data := event.data || jsonb_build_object('remaining', quota.remaining::text, 'below', low::text);
        events := events || event;
        counter.announced_low := true;
    ELSIF counter.announced_low IS NOT TRUE THEN
        counter.headroom := least(counter.headroom, counter.used - counter.reserved + quota.remaining - low);
    END IF;
END
$$;

CREATE TABLE quotum.plan_limits (
    plan text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    dimension text NOT NULL COLLATE pg_catalog."C",
    allowance bigint,
    per_seat bigint DEFAULT 0 NOT NULL,
    rolls_over boolean DEFAULT false NOT NULL,
    rollover_windows integer,
    rollover_max bigint,
    CONSTRAINT plan_limits_allowance_check CHECK ((allowance >= 0)),
    CONSTRAINT plan_limits_per_seat_check CHECK ((per_seat >= 0)),
    CONSTRAINT plan_limits_rollover_max_check CHECK ((rollover_max > 0)),
    CONSTRAINT plan_limits_rollover_windows_check CHECK ((rollover_windows > 0))
);

CREATE FUNCTION quotum.allowance(planned quotum.plan_limits, seats bigint, extra numeric, is_optional boolean DEFAULT false) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(
        coalesce(planned.allowance, numeric 'Infinity') + planned.per_seat::numeric * seats
            + coalesce(extra, 0),
        CASE WHEN is_optional AND seats IS NOT NULL THEN 'Infinity' ELSE extra END
    )
$$;

CREATE FUNCTION quotum.allowance_caps(counter quotum.counters, counters quotum.counters[], moment timestamp with time zone) RETURNS integer[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT ON (id) slot
        FROM generate_subscripts(counters, 1) AS slot JOIN quotum.dimensions ON id = counters[slot].dimension
        WHERE (caps, applies_to) = (counter.dimension, 'allowance')
            AND NOT quotum.has_passed(counters[slot], moment)
            AND counters[slot].window_start < counter.window_end
            AND counters[slot].window_end > counter.window_start
        ORDER BY id, counters[slot].window_start DESC
    );
END
$$;

CREATE FUNCTION quotum.amount_given(held quotum.subscriptions, held_plan text, held_version integer) RETURNS numeric[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT ARRAY[
            count(DISTINCT dimensions.id) FILTER (WHERE given.amount IS NULL),
            coalesce(sum(given.amount), 0),
            held.quantity + (SELECT coalesce(sum(value::bigint), 0) FROM jsonb_each_text(held.add_ons))
        ]
        FROM quotum.dimensions, LATERAL (
            SELECT quotum.capped(quotum.allowance(planned, held.quantity, NULL))
            FROM quotum.plan_limits AS planned
            WHERE (plan, version, dimension) = (held_plan, held_version, dimensions.id)
            UNION ALL SELECT quotum.capped(added) FROM quotum.add_on_limits(held, dimensions.id)
        ) AS given (amount)
    );
END
$$;

CREATE FUNCTION quotum.anchored_months(anchor timestamp with time zone, months integer, instant timestamp with time zone, time_zone text) RETURNS tstzrange
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    origin timestamp := anchor AT TIME ZONE time_zone;
    target timestamp := instant AT TIME ZONE time_zone;
    elapsed integer := months * floor((
        12 * (date_part('year', target) - date_part('year', origin))
        + date_part('month', target) - date_part('month', origin)
    ) / months);
BEGIN
    IF quotum.months_after(anchor, elapsed, time_zone) > instant THEN
        elapsed := elapsed - months;
    END IF;
    RETURN tstzrange(
        quotum.months_after(anchor, elapsed, time_zone),
        quotum.months_after(anchor, elapsed + months, time_zone)
    );
END
$$;

CREATE FUNCTION quotum.announce(request quotum.request, before quotum.counters, moment timestamp with time zone, INOUT counter quotum.counters, OUT events quotum.event[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    quota quotum.quota := quotum.firm_quota(counter);
    change numeric := (counter.used - counter.reserved) - (before.used - before.reserved);
    known quotum.usage_level := coalesce(counter.announced_level, 'ok');
    type text;
    alerted record;
    told record;
    due quotum.event[] := '{}';
BEGIN
    -- A flow's level is told once in a window for each limit, a stock's whenever it comes anew.
    IF known > 'ok'
        AND ((counter.terms).is_stock OR counter.announced_limit IS DISTINCT FROM quota.allowance)
    THEN
        known := least(known, (CASE WHEN change < 0 THEN quota ELSE quotum.firm_quota(before) END).level);
    END IF;
    counter.announced_level := greatest(known, CASE WHEN change > 0 THEN quota.level END);
    counter.announced_limit := quota.allowance;
    counter.headroom := CASE WHEN (counter.terms).needs_entity THEN 0 ELSE quotum.headroom(counter) END;

    FOREACH type IN ARRAY array_remove(ARRAY[
        CASE WHEN before.announced_level IS NULL AND isfinite(counter.window_start)
            AND (counter.terms).lingers IS NULL AND (counter.terms).per IS NULL
            AND NOT quotum.is_idle_cap(counter)
            THEN 'quota.window_opened' END,
        CASE WHEN known < 'warning' AND counter.announced_level >= 'warning' THEN 'quota.warning' END,
        CASE WHEN known < 'exhausted' AND counter.announced_level = 'exhausted' THEN 'quota.exhausted' END
    ], NULL) LOOP
        due := due || quotum.usage_event(type, request, quota);
    END LOOP;
    IF (counter.terms).alert_at_percent IS NOT NULL OR (counter.terms).alert_below IS NOT NULL THEN
        alerted := quotum.alert(request, before, change > 0, counter);
        counter := alerted.counter;
        due := due || alerted.events;
    END IF;
    FOR place IN 1..CASE WHEN (counter.terms).is_observed THEN cardinality(due) ELSE 0 END LOOP
        due[place].data := due[place].data || '{"observed": true}';
    END LOOP;
    IF request.operation = 'record' AND quotum.denial(before, counter.used - before.used) IS NOT NULL THEN
        due := due || quotum.usage_event(
            'quota.recorded_past_limit', request, quotum.quota(counter), counter.used - before.used
        );
    END IF;

    IF cardinality(due) > 0 THEN
        told := quotum.throttle(counter, due, moment);
        counter := told.counter;
        events := told.events;
    END IF;
END
$$;

CREATE FUNCTION quotum.announce_denials(requests quotum.request[], answers quotum.answer[], moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    answer quotum.answer;
    turn integer := 0;
    request quotum.request;
    quota quotum.quota;
    name text;
    seen text[] := '{}';
    denial quotum.denials;
    told quotum.denials;
    events quotum.event[];
BEGIN
    FOREACH answer IN ARRAY answers LOOP
        turn := turn + 1;
        CONTINUE WHEN answer.outcome NOT IN ('limit_exceeded', 'budget_exceeded');
        request := requests[turn];
        name := quotum.name_of(request, answer.dimension, concat(request.entities, request.occurred_at));
        CONTINUE WHEN request.operation = 'dry_run' OR name = ANY (seen);
        seen := array_append(seen, name);
        FOREACH quota IN ARRAY answer.quotas || answer.related_quotas LOOP
            EXIT WHEN quota.dimension = answer.dimension;
        END LOOP;
        CONTINUE WHEN quota.dimension <> answer.dimension OR quota.allowance IS NULL;

        denial := ROW(
            request.tenant_id, quota.dimension, coalesce(quota.entity, ''),
            coalesce(quota.window_start, '-infinity'), quota.allowance, moment,
            coalesce(quota.window_end, 'infinity')
        );
        SELECT * INTO told FROM quotum.denials
        WHERE (tenant_id, dimension, entity) = (denial.tenant_id, denial.dimension, denial.entity);
        CONTINUE WHEN denial.window_start < told.window_start
            OR (denial.window_start, denial.allowance) = (told.window_start, told.allowance);
        IF denial.window_start = told.window_start AND denial.allowance < told.allowance THEN
            denial.announced_at := told.announced_at;
        ELSE
            IF told.announced_at > moment - interval '1 hour' THEN
                CONTINUE WHEN ( -- A short window tells once an hour at most.
                    SELECT quotum.lingering(dimensions) FROM quotum.dimensions WHERE id = quota.dimension
                ) IS NOT NULL;
            END IF;
            events := events || quotum.usage_event('quota.denied', request, quota, NULL, answer.outcome);
        END IF;
        INSERT INTO quotum.denials SELECT denial.* ON CONFLICT (tenant_id, dimension, entity) DO UPDATE SET
            window_start = denial.window_start, allowance = denial.allowance,
            announced_at = denial.announced_at, window_end = denial.window_end;
    END LOOP;
    IF events IS NOT NULL THEN
        PERFORM quotum.post('{}', NULL, NULL, events, moment);
    END IF;
END
$$;

CREATE FUNCTION quotum.answer(outcome text, dimension text DEFAULT NULL::text, quotas quotum.quota[] DEFAULT NULL::quotum.quota[]) RETURNS quotum.answer
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(
        outcome, dimension, NULL, NULL, quotas, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
    )::quotum.answer
$$;

CREATE FUNCTION quotum.apply(requests quotum.request[], steps quotum.step[], ends integer[], held integer[], is_careful boolean, moment timestamp with time zone, INOUT counters quotum.counters[], INOUT answers quotum.answer[], INOUT keys text[], OUT entries quotum.entry[], OUT draws quotum.draw[], OUT events quotum.event[], OUT deferred text[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    request quotum.request;
    turn integer := 0;
    first integer;
    last integer := 0;
    step quotum.step;
    counter quotum.counters;
    needs_judging boolean;
    judged record;
    counted record;
    answer quotum.answer;
    prepaid numeric;
    entry quotum.entry;
    postings quotum.posting[];
    posting quotum.posting;
    drawn numeric[]; -- What the last step on each counter took from grants.
    earlier integer;
    -- For each counter, the last turn that changed it, and the last that began with it and was denied.
    counted_in integer[] := array_fill(0, ARRAY[cardinality(counters)]);
    denied_in integer[];
    -- A flood of denials asks the same few questions.
    question text;
    questions text[] := '{}';
    offers quotum.answer[];
BEGIN
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        CONTINUE WHEN ends[turn] IS NULL;
        first := last + 1;
        last := ends[turn];

        -- Within its counter's headroom, a step has nothing to judge.
        FOR place IN first..last LOOP
            step := steps[place];
            counter := counters[step.slot];
            needs_judging := (
                step.amount > 0 AND counter.used + step.total < counter.headroom
                AND request.operation = CASE WHEN (counter.terms).is_guarded THEN 'guard' ELSE 'consume' END
                AND least(request.occurred_at, moment) >= counter.window_start
                AND moment < counter.valid_until AND step.slot = ANY (held) IS NOT TRUE
            ) IS NOT TRUE;
            EXIT WHEN needs_judging;
        END LOOP;

        -- A repeat that has nothing to judge is caught when its key is stored.
        IF needs_judging OR is_careful OR deferred IS NOT NULL THEN
            earlier := array_position(keys COLLATE "C", request.idempotency_key || E'\n' || request.tenant_id);
            IF request.tenant_id = ANY (deferred) THEN -- Its requests keep their order.
                answers[turn] := quotum.answer('again');
                CONTINUE;
            ELSIF earlier IS NOT NULL AND request.operation <> 'dry_run' THEN
                answers[turn] := quotum.replay(request, requests[earlier].fingerprint, answers[earlier]);
                CONTINUE;
            END IF;
        END IF;

        IF needs_judging THEN
            -- A denial stands for a repeat of its request until one of its counters changes.
            earlier := denied_in[steps[first].slot];
            IF request.fingerprint = requests[earlier].fingerprint
                AND request.operation = requests[earlier].operation
                AND request.quantities = requests[earlier].quantities -- SQL by hand brings its own fingerprint.
            THEN
                FOR place IN first..last LOOP
                    earlier := CASE WHEN counted_in[steps[place].slot] < earlier THEN earlier END;
                END LOOP;
                IF earlier IS NOT NULL THEN
                    answers[turn] := answers[earlier];
                    CONTINUE;
                END IF;
            END IF;

            judged := quotum.judge(request, steps[first:last], counters, held, moment);
            answer := judged.answer;
            IF answer.outcome = 'again' THEN
                deferred := deferred || request.tenant_id;
            ELSIF quotum.is_denial(answer.outcome) THEN
                question := concat((counter.terms).plan, judged.needs);
                IF question <> ALL (questions) THEN
                    questions := array_append(questions, question);
                    offers := array_append(offers, quotum.offer((counter.terms).plan, judged.needs));
                END IF;
                earlier := array_position(questions, question);
                answer.payment_required := answer.outcome <> 'budget_exceeded' AND coalesce(
                    nullif(answers[denied_in[steps[first].slot]].payment_required, false),
                    quotum.payment_required(request.tenant_id, (counter.terms).plan, moment)
                );
                answer.upgrade_plan :=
                    CASE WHEN NOT answer.payment_required THEN offers[earlier].upgrade_plan END;
                answer.packs := offers[earlier].packs;
                -- Late usage stays in its window however long it waits.
                answer.retry_at := CASE WHEN request.occurred_at IS NULL THEN
                    quotum.retry_at(steps[first:last], counters, moment)
                END;
                denied_in[steps[first].slot] := turn;
            END IF;
            IF answer.outcome <> 'allowed' OR request.operation = 'dry_run' THEN
                answers[turn] := quotum.with_quotas(answer, steps[first:last], counters, moment);
                CONTINUE;
            END IF;
        END IF;

        keys[turn] := nullif(request.idempotency_key, '') || E'\n' || request.tenant_id;
        postings := NULL;
        FOR place IN first..last LOOP
            IF first < last THEN
                step := steps[place];
                counter := counters[step.slot];
            END IF;
            IF needs_judging AND (
                request.operation = 'consume' AND counter.used + step.amount < counter.headroom
                    AND counter.credit = 0 AND step.is_allowance_only IS NOT TRUE
            ) IS NOT TRUE THEN
                -- An import does not say when in its window the use was, so it skips shorter caps.
                CONTINUE WHEN request.operation = 'import'
                    AND counter.window_start > counters[step.capped].window_start;
                IF (counter.terms).shared_price IS NOT NULL THEN
                    step.total := step.amount;
                    counters := quotum.after_spending(counters, step);
                END IF;
                IF step.is_allowance_only THEN
                    step.amount := step.amount - drawn[step.capped];
                END IF;
                counted := quotum.count_step(request, counter, step.amount, CASE WHEN counter.credit > 0 THEN
                    quotum.capped_room(step.slot, steps[place:last], counters)
                END, moment);
                step.amount := (counted.counter).used - counter.used;
                drawn[step.slot] := (counted.counter).granted - counter.granted;
                draws := draws || counted.draws;
                prepaid := CASE WHEN request.operation <> 'reserve' THEN
                    nullif((counted.counter).prepaid - coalesce(counter.prepaid, 0), 0)
                END;
                events := events || counted.events;
                counter := counted.counter;
                counted_in[step.slot] := CASE WHEN quotum.has_passed(counter, moment) THEN 0 ELSE turn END;
            ELSE
                counter.used := counter.used + step.amount;
                prepaid := NULL;
                IF needs_judging THEN
                    drawn[step.slot] := 0;
                END IF;
                counted_in[step.slot] := turn;
            END IF;
            counters[step.slot] := counter;

            IF step.rate IS NULL THEN
                entry := quotum.entry(request, counter, step.amount, moment, prepaid);
            ELSIF counted_in[step.slot] > 0 OR drawn[step.slot] > 0 OR step.capped IS NULL THEN
                posting := ROW(
                    counter.dimension, counter.entity, counter.window_start, step.amount, step.rate,
                    step.item, prepaid
                );
                postings := array_append(postings, posting);
                entry.postings := array_append(entry.postings, posting);
            END IF;
            IF place = last OR steps[place + 1].rate IS NULL THEN
                entries := array_append(entries, entry);
            END IF;
        END LOOP;

        IF first = last AND NOT needs_judging THEN
            answers[turn] := quotum.answer('allowed', NULL, ARRAY[quotum.quota(counter)]);
            CONTINUE;
        ELSIF NOT needs_judging THEN
            answer := quotum.answer('allowed');
        ELSIF request.operation = 'reserve' THEN
            answer := quotum.with_reservation(answer, request, moment);
        END IF;
        answer.postings := postings;
        answers[turn] := quotum.with_quotas(answer, steps[first:last], counters, moment);
    END LOOP;

    FOREACH earlier IN ARRAY array_positions(counted_in, 0) LOOP
        counters[earlier] := NULL;
    END LOOP;
    keys := CASE WHEN deferred IS NOT NULL THEN keys END; -- Only another pass needs them.
END
$$;

CREATE FUNCTION quotum.as_if_lapsed(tenant text, moment timestamp with time zone, INOUT counters quotum.counters[], OUT expires_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    entries quotum.entry[] := (quotum.lapse_entries(tenant, moment, NULL)).entries;
    dimensions text[];
    change record;
    counter quotum.counters;
    closed quotum.posting[];
    carried numeric;
BEGIN
    IF entries IS NULL THEN
        RETURN;
    END IF;
    dimensions := ARRAY(SELECT dimension FROM unnest(counters));
    FOR change IN
        SELECT quotum.posting(posting.dimension, entity, posting.window_start, sum(amount)) AS posting,
            coalesce(sum(amount) FILTER (WHERE operation = 'forfeit'), 0) AS forfeited,
            0 AS restored, 0 AS usable, NULL::timestamptz AS usable_until
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting
        GROUP BY posting.dimension, entity, posting.window_start
        UNION ALL
        SELECT quotum.posting(dimension, '', window_start, 0), 0, amount, usable, usable_until
        FROM quotum.returned_draws(tenant, entries)
    LOOP
        CONTINUE WHEN array_position(dimensions, (change.posting).dimension) IS NULL;
        counter := counters[array_position(dimensions, (change.posting).dimension)];
        IF quotum.counts(counter, change.posting, moment) IS NOT TRUE THEN
            IF counter.carried IS NOT NULL THEN
                change.posting.amount := (change.posting).amount + change.restored
                    - CASE WHEN (counter.terms).included IS NULL THEN 0 ELSE change.forfeited END;
                closed := closed || change.posting;
            END IF;
        ELSIF counter.window_start = (change.posting).window_start THEN
            counter.used := counter.used + (change.posting).amount;
            counter.reserved := counter.reserved + (change.posting).amount - change.forfeited;
            counter.unreported := coalesce(counter.unreported, 0) + change.forfeited;
            counter.granted := counter.granted - change.restored;
        ELSE
            counter.other_used := counter.other_used + (change.posting).amount;
            counter.other_reserved := counter.other_reserved + (change.posting).amount;
            counter.other_granted := counter.other_granted - change.restored;
        END IF;
        IF change.usable_until > moment AND change.usable > 0 THEN
            counter.credit := counter.credit + change.usable;
            expires_at := least(expires_at, change.usable_until);
        END IF;
        counters[array_position(dimensions, counter.dimension)] := counter;
    END LOOP;

    -- What lapses in a closed window is carried after all.
    FOR change IN SELECT dimension, min(window_start) AS window_start FROM unnest(closed) GROUP BY 1 LOOP
        counter := counters[array_position(dimensions, change.dimension)];
        SELECT quotum.carried_units(again) - quotum.carried_units(counter) INTO carried
        FROM quotum.carried_again(
            ROW(tenant, change.dimension, '', NULL, change.window_start), closed, counter
        ) AS again
        WHERE window_start = counter.window_start;
        counter.terms.allowance := (counter.terms).allowance + coalesce(carried, 0);
        counters[array_position(dimensions, change.dimension)] := counter;
    END LOOP;
END
$$;

CREATE FUNCTION quotum.at_rates(postings quotum.posting[], units numeric) RETURNS quotum.posting[]
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
BEGIN
    FOR place IN 1..cardinality(postings) LOOP
        postings[place].amount := postings[place].rate * units;
    END LOOP;
    RETURN postings;
END
$$;

CREATE FUNCTION quotum.awaited_period_start(window_kind text, subscription quotum.subscriptions, instant timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE WHEN quotum.is_billed(window_kind) AND instant < quotum.first_period_start(subscription)
        THEN quotum.first_period_start(subscription)
    END
$$;

CREATE TABLE quotum.cost_batches (
    id text DEFAULT ('cb_'::text || replace((gen_random_uuid())::text, '-'::text, ''::text)) NOT NULL COLLATE pg_catalog."C",
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    window_reference text NOT NULL COLLATE pg_catalog."C",
    reissues integer DEFAULT 0 NOT NULL,
    identifier text NOT NULL COLLATE pg_catalog."C",
    event_name text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    value numeric NOT NULL,
    stamped_at timestamp with time zone NOT NULL,
    period_end timestamp with time zone,
    state text NOT NULL,
    is_open boolean GENERATED ALWAYS AS ((state <> ALL (ARRAY['settled'::text, 'voided'::text, 'unbilled'::text]))) STORED,
    reason text DEFAULT ''::text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    state_before_void text,
    first_sent_at timestamp with time zone,
    last_sent_at timestamp with time zone,
    settled_at timestamp with time zone,
    external_reference text DEFAULT ''::text NOT NULL,
    is_late boolean DEFAULT false NOT NULL,
    unsettled_since timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL,
    meter_id uuid,
    dimension text COLLATE pg_catalog."C",
    window_start timestamp with time zone,
    first_entry bigint,
    last_entry bigint,
    usage numeric,
    customer_reference text COLLATE pg_catalog."C",
    contents_sha256 bytea,
    sequence bigint NOT NULL,
    first_used_at timestamp with time zone,
    prepaid numeric DEFAULT 0 NOT NULL,
    CONSTRAINT cost_batches_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'waiting'::text, 'unknown'::text, 'held'::text, 'failed'::text, 'voiding'::text, 'settled'::text, 'voided'::text, 'unbilled'::text]))),
    CONSTRAINT has_one_source CHECK (((meter_id IS NULL) <> (contents_sha256 IS NULL))),
    CONSTRAINT sent_means_dated CHECK (((state <> ALL (ARRAY['unknown'::text, 'held'::text, 'settled'::text])) OR (first_sent_at IS NOT NULL) OR (reason = 'too_large'::text))),
    CONSTRAINT voids_can_be_undone CHECK (((state = 'voiding'::text) = (state_before_void IS NOT NULL)))
);

CREATE FUNCTION quotum.batch_customer(batch quotum.cost_batches, moment timestamp with time zone) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    -- A window from Redis names a customer, or a tenant, which may not have existed then.
    tenant text := coalesce(batch.customer_reference, batch.tenant_id);
    terms record := quotum.billing_terms(tenant, batch.event_name, batch.stamped_at, moment);
BEGIN
    RETURN coalesce(
        -- A correction follows what it corrects, even to the wrong customer.
        (
            SELECT customer_id FROM quotum.cost_batches
            WHERE batch.value < 0 AND value > 0 AND last_sent_at IS NOT NULL AND state <> 'voided'
                AND (tenant_id, meter_id, window_start) = (tenant, batch.meter_id, batch.window_start)
                AND terms.invoiced_together @> stamped_at
            ORDER BY stamped_at < batch.stamped_at, stamped_at LIMIT 1
        ),
        nullif(terms.customer, ''),
        (SELECT stripe_customer_id FROM quotum.tenants WHERE id = batch.tenant_id),
        ''
    );
END
$$;

CREATE FUNCTION quotum.batch_identifier(window_reference text, reissues integer) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT encode(sha256(convert_to(
        window_reference || CASE WHEN reissues > 0 THEN ':reissue:' || reissues ELSE '' END, 'UTF8'
    )), 'hex')
$$;

CREATE FUNCTION quotum.begin_guard_change() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        PERFORM quotum.refuse_guard('%s', 'Use READ COMMITTED: an older snapshot would miss rows.');
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('quotum'));
END
$$;

CREATE TABLE quotum.reservations (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    reference text NOT NULL,
    status text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    fingerprint bytea,
    holder text,
    dimension text COLLATE pg_catalog."C",
    window_start timestamp with time zone,
    postings quotum.posting[],
    held bigint,
    reported bigint,
    revision bigint,
    renewed_at timestamp with time zone,
    ends_at timestamp with time zone,
    labels jsonb,
    CONSTRAINT reservations_status_check CHECK ((status = ANY (ARRAY['open'::text, 'settled'::text, 'lapsed'::text]))),
    CONSTRAINT settlements_are_known CHECK (((status = 'settled'::text) = (fingerprint IS NOT NULL)))
)
WITH (fillfactor='70');

CREATE FUNCTION quotum.billable_late(lease quotum.reservations, used bigint, moment timestamp with time zone) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT least(billable_late.used, min(div(greatest(room, 0), coalesce(rate, 1))))
        FROM unnest(quotum.posting(lease.dimension, '', lease.window_start, 0) || lease.postings) AS posting,
            unnest(quotum.load_counters(ARRAY[quotum.key_of(lease.tenant_id, posting)], moment)) AS counter,
            LATERAL (
                SELECT CASE WHEN prepaid_credit > 0 THEN quotum.included_room(counter)
                    ELSE (terms).spend_limit - counter.used
                END AS room
            ) AS left_over
        WHERE room IS NOT NULL
    );
END
$$;

CREATE TABLE quotum.dimensions (
    id text NOT NULL COLLATE pg_catalog."C",
    "position" integer NOT NULL,
    kind text NOT NULL,
    window_kind text,
    observe boolean DEFAULT false NOT NULL,
    is_guarded boolean DEFAULT false NOT NULL,
    window_seconds integer,
    costs jsonb DEFAULT '{}'::jsonb NOT NULL,
    caps text COLLATE pg_catalog."C",
    applies_to text DEFAULT 'all'::text NOT NULL,
    is_exact boolean DEFAULT false NOT NULL,
    per text COLLATE pg_catalog."C",
    optional boolean DEFAULT false NOT NULL,
    alert_at_percent integer[] DEFAULT '{}'::integer[] NOT NULL,
    alert_below bigint,
    CONSTRAINT dimensions_applies_to_check CHECK ((applies_to = ANY (ARRAY['all'::text, 'allowance'::text]))),
    CONSTRAINT dimensions_kind_check CHECK ((kind = ANY (ARRAY['flow'::text, 'stock'::text]))),
    CONSTRAINT dimensions_window_seconds_check CHECK ((window_seconds > 0)),
    CONSTRAINT only_flows_have_windows CHECK (((kind = 'flow'::text) = (window_kind IS NOT NULL))),
    CONSTRAINT some_windows_have_lengths CHECK (((window_kind = ANY (ARRAY['rolling'::text, 'session'::text])) = (window_seconds IS NOT NULL))),
    CONSTRAINT window_is_known CHECK ((window_kind = ANY (ARRAY['minute'::text, 'hour'::text, 'day'::text, 'week'::text, 'month'::text, 'quarter'::text, 'year'::text, 'billing_period'::text, 'billing_month'::text, 'lifetime'::text, 'rolling'::text, 'session'::text])))
);

CREATE TABLE quotum.tenants (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    email text NOT NULL,
    time_zone text NOT NULL,
    locale text NOT NULL,
    register_number bigint,
    stripe_customer_id text NOT NULL COLLATE pg_catalog."C",
    asaas_customer_id text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    rights_since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT tenants_time_zone_check CHECK ((('1970-01-01 00:00:00+00'::timestamp with time zone AT TIME ZONE time_zone) IS NOT NULL))
)
WITH (fillfactor='90');

CREATE FUNCTION quotum.billed_ends(counter quotum.counters, earlier quotum.counters, counted quotum.dimensions, tenant quotum.tenants) RETURNS timestamp with time zone[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    instant timestamptz := counter.window_start;
    ends timestamptz[] := '{}';
    period tstzrange;
    outliving quotum.counters;
BEGIN
    WHILE instant > coalesce(earlier.window_start, tenant.created_at) LOOP
        ends := instant || ends;
        instant := instant - interval '1 microsecond';
        period := quotum.billing_window(
            counted.window_kind, (quotum.given_from(tenant.id, counted, instant)).subscription, instant
        );
        IF period IS NULL THEN
            outliving := quotum.outliving_window(
                (tenant.id, counted.id, counter.entity, instant, NULL), counted, tenant.time_zone, earlier
            );
        END IF;
        IF period IS NOT NULL OR instant < outliving.window_end THEN
            instant := coalesce(lower(period), outliving.window_start);
            counter.calendar_date := NULL; -- A month can have a window on each side of a period.
        ELSE
            instant := (
                quotum.calendar_window(counted.window_kind, tenant.time_zone, instant, outliving, counter)
            ).window_start;
        END IF;
    END LOOP;
    RETURN ends;
END
$$;

CREATE FUNCTION quotum.billed_part(draft quotum.cost_batches, span tstzrange, now_included bigint) RETURNS numeric
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.billing_period(held quotum.subscriptions, instant timestamp with time zone) RETURNS tstzrange
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    anchor timestamptz := held.billing_anchor;
    time_zone text := quotum.billing_zone(held);
BEGIN
    IF instant >= held.next_plan_at AND held.next_interval <> held.billing_interval THEN
        -- Only fewer months fit the old anchor.
        IF quotum.months_in(held.next_interval) NOT BETWEEN 1 AND quotum.months_in(held.billing_interval) THEN
            anchor := held.next_plan_at;
        END IF;
        RETURN quotum.period_from(anchor, anchor, held.next_interval, instant, time_zone);
    ELSIF instant >= held.period_end THEN
        RETURN quotum.period_from(held.period_end, anchor, held.billing_interval, instant, time_zone);
    ELSIF instant >= held.period_start THEN
        RETURN tstzrange(held.period_start, held.period_end);
    ELSIF instant >= held.billing_anchor AND held.gateway = 'asaas'
        AND held.period_start IS NOT NULL
    THEN
        -- Its cycles need not be months, so its anchor is where the period before began.
        RETURN tstzrange(held.billing_anchor, held.period_start);
    ELSIF instant >= held.billing_anchor THEN
        RETURN quotum.period_from(anchor, anchor, held.billing_interval, instant, time_zone)
            * tstzrange(NULL, held.period_start);
    END IF;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.billing_terms(tenant text, meter_name text, instant timestamp with time zone, moment timestamp with time zone, OUT span tstzrange, OUT customer text, OUT invoiced_together tstzrange, OUT period_end timestamp with time zone, OUT held_plan text, OUT held_version integer, OUT seats bigint, OUT is_paying boolean) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    held quotum.subscriptions;
    highest quotum.subscriptions;
    starts timestamptz;
    ends timestamptz;
    bounds timestamptz[] := '{}';
    bound timestamptz;
    highest_ends timestamptz;
    item quotum.stripe_items;
BEGIN
    span := '(,)';
    FOR held IN
        SELECT each.* FROM quotum.subscriptions AS each WHERE tenant_id = tenant
        ORDER BY (status = 'unpaid' AND past_due_since <= instant) IS NOT TRUE,
            (SELECT rank FROM quotum.plans WHERE id = quotum.plan_at(each, instant)) NULLS FIRST,
            instant < trial_ends_at IS NOT TRUE,
            CASE WHEN count(*) OVER () > 1 THEN quotum.amount_given(each, plan, plan_version) END,
            least(billing_anchor, activated_at, created_at), sequence
    LOOP
        starts := least(quotum.first_period_start(held), held.created_at);
        ends := quotum.end_of(held, moment);
        bounds := bounds || ARRAY[starts, ends, quotum.first_period_start(held), held.next_plan_at];
        CONTINUE WHEN instant < starts OR instant >= ends;
        span := span * coalesce(quotum.billing_period(held, instant), '(,)');
        IF num_nonnulls(held.activated_at, held.trial_ends_at) > 0 OR held.status = 'active' THEN
            IF held.plan <> '' THEN -- One that holds only add-ons or metered prices sets no terms.
                highest := held;
            END IF;
            highest_ends := least(ends, upper(quotum.billing_period(held, instant)), CASE
                WHEN instant < quotum.first_period_start(held) THEN quotum.first_period_start(held)
            END);
            period_end := least(period_end, CASE held.gateway WHEN 'stripe' THEN highest_ends END);
        END IF;
    END LOOP;

    FOR item IN
        SELECT * FROM quotum.stripe_items AS each WHERE tenant_id = tenant AND EXISTS (
            SELECT FROM quotum.meters WHERE quotum.meter_match(each, event_name) IS NOT NULL
        )
    LOOP
        bounds := bounds || ARRAY[item.since, item.until];
        IF quotum.item_life(item) @> instant THEN
            span := span * quotum.item_period(item, instant);
        END IF;
    END LOOP;
    FOREACH bound IN ARRAY array_remove(bounds, NULL) LOOP
        span := span * CASE
            WHEN bound <= instant THEN tstzrange(bound, NULL) ELSE tstzrange(NULL, bound)
        END;
    END LOOP;

    SELECT * INTO item
    FROM quotum.paying_items(tenant, meter_name, instant, highest.gateway_subscription_id) LIMIT 1;
    IF FOUND THEN
        invoiced_together := quotum.item_period(item, instant) * quotum.item_life(item);
        period_end := least(upper(invoiced_together), item.until);
    ELSE
        invoiced_together := span;
        period_end := coalesce(period_end, highest_ends);
    END IF;
    customer := coalesce(
        nullif(item.customer_id, ''),
        (
            SELECT nullif(max(customer_id), '') FROM quotum.stripe_items
            WHERE subscription_id = highest.gateway_subscription_id AND highest.gateway = 'stripe'
        ),
        (SELECT stripe_customer_id FROM quotum.tenants WHERE id = tenant),
        ''
    );

    IF highest.id IS NULL THEN
        SELECT default_plan, default_plan_version INTO held_plan, held_version FROM quotum.catalog;
        is_paying := false;
        RETURN;
    END IF;
    held_plan := quotum.plan_at(highest, instant);
    held_version := CASE
        WHEN highest.next_plan_at <= instant THEN highest.next_plan_version ELSE highest.plan_version
    END;
    seats := highest.quantity;
    is_paying := instant < highest.trial_ends_at IS NOT TRUE AND (
        highest.gateway IS NOT NULL
        OR EXISTS (SELECT FROM quotum.prices WHERE plan = held_plan AND amount_minor > 0)
    );
END
$$;

CREATE FUNCTION quotum.billing_window(window_kind text, subscription quotum.subscriptions, instant timestamp with time zone) RETURNS tstzrange
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    period tstzrange := CASE WHEN quotum.is_billed(window_kind) AND subscription.id IS NOT NULL THEN
        quotum.billing_period(subscription, instant)
    END;
    last_week timestamptz;
    month tstzrange;
BEGIN
    IF window_kind = 'billing_period' OR period IS NULL THEN
        RETURN period;
    END IF;
    -- A period may run a little over its months. Those days earn no allowance of their own.
    last_week := greatest(upper(period) - 7 * interval '24 hours', lower(period));
    month := period * quotum.months_from(
        lower(period), subscription.billing_anchor, 1, least(instant, last_week),
        quotum.billing_zone(subscription)
    );
    RETURN CASE WHEN upper(month) > last_week THEN tstzrange(lower(month), upper(period)) ELSE month END;
END
$$;

CREATE FUNCTION quotum.billing_zone(held quotum.subscriptions) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(CASE WHEN held.gateway_status IS NULL THEN held.billing_time_zone END, 'UTC')
$$;

CREATE FUNCTION quotum.bucket(unit text, instant timestamp with time zone, time_zone text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE unit
        WHEN 'hour' THEN date_trunc(unit, instant, time_zone)
        ELSE quotum.start_of_day(date_trunc(unit, instant AT TIME ZONE time_zone)::date, time_zone)
    END
$$;

CREATE FUNCTION quotum.budget(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT least((counter.terms).budget, trunc((counter.terms).spend_limit, 9))
$$;

CREATE FUNCTION quotum.budget_room(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT quotum.budget(counter) - least(quotum.used(counter), quotum.budget(counter))
        + quotum.credit_past_budget(counter)
$$;

CREATE FUNCTION quotum.business_time() RETURNS timestamp with time zone
    LANGUAGE plpgsql
    AS $$
DECLARE
    frozen timestamptz;
BEGIN
    SELECT frozen_at INTO frozen FROM quotum.deployment;
    RETURN coalesce(frozen, clock_timestamp());
END
$$;

CREATE FUNCTION quotum.calendar_window(window_kind text, time_zone text, instant timestamp with time zone, earlier quotum.counters, later quotum.counters, OUT window_start timestamp with time zone, OUT window_end timestamp with time zone, OUT calendar_date date) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    unit text := CASE WHEN quotum.is_billed(window_kind) THEN 'month' ELSE window_kind END;
    step interval := CASE unit WHEN 'quarter' THEN '3 months' ELSE '1 ' || unit END;
BEGIN
    calendar_date := date_trunc(unit, instant AT TIME ZONE time_zone);
    calendar_date := least(calendar_date, later.calendar_date - step);
    calendar_date := greatest(calendar_date, earlier.calendar_date + step);
    window_start := CASE
        WHEN calendar_date = earlier.calendar_date + step THEN earlier.window_end
        ELSE greatest(quotum.start_of_day(calendar_date, time_zone), earlier.window_end)
    END;
    window_end := CASE
        WHEN calendar_date + step >= later.calendar_date THEN later.window_start
        ELSE least(quotum.start_of_day((calendar_date + step)::date, time_zone), later.window_start)
    END;
END
$$;

CREATE FUNCTION quotum.capped(total numeric) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN total < 'Infinity' THEN floor(least(total, 9223372036854775807))::bigint END
$$;

CREATE FUNCTION quotum.capped_room(slot integer, steps quotum.step[], counters quotum.counters[]) RETURNS numeric
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    step quotum.step;
    cap quotum.counters;
    room numeric;
BEGIN
    FOREACH step IN ARRAY steps LOOP
        CONTINUE WHEN (step.capped = slot AND step.is_allowance_only) IS NOT TRUE;
        cap := counters[step.slot];
        CONTINUE WHEN (cap.terms).is_observed;
        room := least(
            room, quotum.room((cap.terms).allowance, quotum.charged(cap), 0), quotum.budget_room(cap)
        );
    END LOOP;
    RETURN room;
END
$$;

CREATE FUNCTION quotum.carried_again(closed quotum.counter_key, changes quotum.posting[] DEFAULT NULL::quotum.posting[], open quotum.counters DEFAULT NULL::quotum.counters) RETURNS SETOF quotum.counters
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    counted quotum.dimensions := (SELECT dimensions FROM quotum.dimensions WHERE id = closed.dimension);
    earlier quotum.counters;
    counter quotum.counters;
BEGIN
    FOREACH counter IN ARRAY array_append(ARRAY(
        SELECT stored FROM quotum.counters AS stored
        WHERE (tenant_id, dimension, entity) = (closed.tenant_id, closed.dimension, closed.entity)
            AND window_start >= closed.window_start AND window_start < open.window_start IS NOT FALSE
        ORDER BY window_start
    ), open) LOOP
        IF earlier.tenant_id IS NOT NULL AND counter.carried IS NOT NULL THEN
            counter.carried := quotum.carried_into(counter, earlier, counted);
            RETURN NEXT counter;
        END IF;
        earlier := counter;
        earlier.used := earlier.used + (
            SELECT coalesce(sum(amount), 0) FROM unnest(changes)
            WHERE (dimension, window_start) = (counter.dimension, counter.window_start)
        );
    END LOOP;
END
$$;

CREATE FUNCTION quotum.carried_into(counter quotum.counters, earlier quotum.counters, counted quotum.dimensions) RETURNS numeric[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    tenant quotum.tenants := (SELECT tenants FROM quotum.tenants WHERE id = counter.tenant_id);
    carried numeric[] := coalesce(earlier.carried, '{0, 0}');
    passing quotum.counters := earlier; -- The window in progress.
    instant timestamptz := coalesce(earlier.window_start, tenant.created_at);
    given record := quotum.given_from(tenant.id, counted, instant);
    ends timestamptz[];
    calendar record;
    windows integer;
BEGIN
    -- A window that ended before the tenant was made gave nothing, though late usage opened it.
    IF earlier.tenant_id IS NOT NULL AND least(earlier.window_end, counter.window_start) <= tenant.created_at THEN
        RETURN quotum.carried_into(counter, NULL, counted);
    END IF;
    carried[1] := quotum.last_of(carried) - quotum.carried_units(earlier)
        + greatest(quotum.spent(earlier), 0);
    IF quotum.is_billed(counted.window_kind) THEN
        ends := quotum.billed_ends(counter, earlier, counted, tenant);
    END IF;
    WHILE instant < counter.window_start LOOP
        IF instant >= given.until THEN
            given := quotum.given_from(tenant.id, counted, instant);
        END IF;
        windows := 1;
        IF ends IS NOT NULL THEN
            passing.window_end := ends[width_bucket(instant, ends) + 1];
        ELSIF passing.window_end > instant IS NOT TRUE THEN
            calendar := quotum.calendar_window(counted.window_kind, tenant.time_zone, instant, passing, counter);
            -- All the idle days on these terms at once, but the last, which a change of zone may stretch.
            IF counted.window_kind = 'day' THEN
                windows := greatest(least(
                    (least(given.until, counter.window_start) AT TIME ZONE tenant.time_zone)::date,
                    counter.calendar_date - 1
                ) - calendar.calendar_date, 1);
            END IF;
            passing.calendar_date := calendar.calendar_date + windows - 1;
            passing.window_end := CASE WHEN windows = 1 THEN calendar.window_end
                ELSE quotum.start_of_day(passing.calendar_date + 1, tenant.time_zone)
            END;
        END IF;

        IF given.carriable IS NULL THEN
            carried[1] := greatest(carried[1], quotum.last_of(carried));
        END IF;
        instant := least(passing.window_end, given.until, counter.window_start);
        CONTINUE WHEN instant NOT IN (passing.window_end, counter.window_start);
        carried := quotum.rolled(
            carried, given.planned, given.carriable, windows,
            CASE WHEN earlier.tenant_id IS NULL THEN 0 ELSE quotum.spent_later(earlier, given.carriable) END
        );
        earlier := NULL;
    END LOOP;
    RETURN carried;
END
$$;

CREATE FUNCTION quotum.carried_units(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT least(coalesce(quotum.last_of(counter.carried) - counter.carried[1], 0), counter.carried_kept)
$$;

CREATE FUNCTION quotum.carry_forward(closed quotum.counter_key) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE quotum.counters SET carried = new.carried, revision = NULL
    FROM quotum.carried_again(closed) AS new
    WHERE counters.carried <> new.carried AND counters.ctid = (
        SELECT ctid FROM quotum.counters
        WHERE (tenant_id, dimension, entity, window_start)
            = (new.tenant_id, new.dimension, new.entity, new.window_start)
    );
END
$$;

CREATE FUNCTION quotum.catch_up_reservations(tenant text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM FROM quotum.tenants
    WHERE id = tenant AND quotum.may_reach(id) AND quotum.next_lapse(id) <= quotum.business_time()
    FOR NO KEY UPDATE;
    IF FOUND THEN
        PERFORM quotum.lapse(tenant, quotum.business_time());
    END IF;
END
$$;

CREATE FUNCTION quotum.charged(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT quotum.used(counter) - quotum.granted(counter)
$$;

CREATE FUNCTION quotum.charged_earlier(counter quotum.counters, subscription quotum.subscriptions) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce((
        SELECT used - granted FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start = lower(quotum.billing_period(subscription, counter.window_start))
            AND window_start < counter.window_start AND used > granted
    ), 0);
END
$$;

CREATE FUNCTION quotum.claim_guarded_rows() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    claimed quotum.counter_change[];
BEGIN
    IF TG_RELID = 'quotum.tenants'::regclass AND EXISTS (SELECT FROM quotum.unclaimed_usage) THEN
        -- Stocks before their caps, as a guard takes them.
        PERFORM FROM quotum.unclaimed_usage
        WHERE tenant_id = ANY (ARRAY(SELECT id FROM made)) AND dimension = quotum.stock_of(dimension)
        ORDER BY tenant_id, dimension FOR UPDATE;
        WITH taken AS (
            DELETE FROM quotum.unclaimed_usage WHERE tenant_id = ANY (ARRAY(SELECT id FROM made))
            RETURNING *
        )
        SELECT array_agg(ROW(tenant_id, dimension, used, entity)::quotum.counter_change) INTO claimed
        FROM taken WHERE used > 0;
        PERFORM quotum.count_existing(claimed);
    END IF;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.count_existing(changes quotum.counter_change[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    moment timestamptz := quotum.business_time();
    read record;
    request quotum.request;
    counter quotum.counters;
    counters quotum.counters[] := '{}';
    entry quotum.entry;
    entries quotum.entry[];
    events quotum.event[];
BEGIN
    PERFORM set_config('quotum.is_guarding', 'on', true);
    PERFORM quotum.lock_guarded_counters(ARRAY(
        SELECT DISTINCT ROW(tenant_id, quotum.stock_of(dimension), 0, NULL)::quotum.usage_change
        FROM unnest(changes)
    ));
    INSERT INTO quotum.counters (tenant_id, dimension, entity, window_start, window_end, used)
    SELECT tenant_id, dimension, entity, '-infinity', 'infinity', 0 FROM unnest(changes)
    WHERE (SELECT true FROM quotum.tenants WHERE id = tenant_id)
    ON CONFLICT DO NOTHING;

    FOR read IN
        SELECT stored AS counter, change
        FROM unnest(changes) JOIN quotum.counters AS stored USING (tenant_id, dimension, entity)
        JOIN quotum.dimensions ON id = dimension WHERE caps IS NOT NULL
    LOOP
        counters := array_append(counters, quotum.recounted(read.counter, read.change));
    END LOOP;
    -- A stock is written even if only its caps change, which tells an older snapshot to retry.
    FOR read IN
        SELECT stored AS counter, change, postings FROM (
            SELECT tenant_id, coalesce(caps, id) AS dimension,
                coalesce(min(change) FILTER (WHERE caps IS NULL), 0) AS change,
                array_agg(ROW(id, entity, '-infinity', change, 1, 1, NULL)::quotum.posting)
                    FILTER (WHERE caps IS NOT NULL) AS postings
            FROM unnest(changes) JOIN quotum.dimensions ON id = dimension GROUP BY 1, 2
        ) AS stocks JOIN quotum.counters AS stored USING (tenant_id, dimension)
    LOOP
        counter := quotum.recounted(read.counter, read.change);
        counters := array_append(counters, counter);
        request := quotum.request(
            'recount', counter.tenant_id, counter.dimension, read.change, 'guard:' || session_user,
            'xact_' || pg_current_xact_id()
        );
        entry := quotum.entry(request, counter, read.change, moment);
        entry.postings := read.postings;
        entries := array_append(entries, entry);
        events := array_append(events, ROW(
            counter.tenant_id, 'quota.usage_set', request.actor, 'counted from guarded rows',
            request.correlation_id, jsonb_build_object(
                'dimension', counter.dimension, 'quantity', read.change::text, 'used', counter.used::text
            )
        )::quotum.event);
    END LOOP;
    PERFORM quotum.post(counters, entries, NULL, events, moment);
    PERFORM set_config('quotum.is_guarding', 'off', true);
END
$$;

CREATE FUNCTION quotum.count_guarded(changes quotum.usage_change[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    barrier text := set_config('quotum.is_guarding', 'on', true);
    wanted quotum.usage_change;
    revision bigint;
    relations jsonb;
    portions jsonb[];
    quantity bigint;
    answer quotum.answer;
BEGIN
    IF cardinality(changes) > 1 THEN
        PERFORM quotum.lock_guarded_counters(changes);
        PERFORM FROM quotum.unclaimed_usage JOIN unnest(changes) USING (tenant_id, dimension)
        WHERE change <= 0 ORDER BY tenant_id, dimension FOR UPDATE OF unclaimed_usage;
    END IF;
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM quotum.require_fresh_rights(ARRAY(
            SELECT tenant_id FROM unnest(changes) WHERE change > 0 OR entities IS NOT NULL
        ));
    END IF;

    FOREACH wanted IN ARRAY changes LOOP
        FOR attempt IN 1..2 LOOP
            SELECT tenants.revision + catalog.revision, catalog.relations INTO revision, relations
            FROM quotum.catalog, quotum.tenants JOIN quotum.counters ON tenant_id = id
            WHERE (id, dimension, entity) = (wanted.tenant_id, wanted.dimension, '')
            FOR NO KEY UPDATE OF counters;
            EXIT WHEN FOUND OR attempt = 2;
            PERFORM quotum.lock_guarded_counters(ARRAY[wanted]);
        END LOOP;
        IF revision IS NULL THEN
            PERFORM quotum.count_unclaimed(wanted);
            CONTINUE;
        END IF;
        IF wanted.entities IS NULL THEN
            portions := ARRAY[relations];
        ELSE
            PERFORM quotum.require_entity_ids(wanted);
            portions := quotum.net_relations(wanted);
        END IF;
        quantity := wanted.change;
        FOREACH relations IN ARRAY portions LOOP
            answer := (quotum.count_requests(
                ARRAY[quotum.request(
                    'guard', wanted.tenant_id, wanted.dimension, quantity, 'guard:' || session_user,
                    'xact_' || pg_current_xact_id()
                )],
                NULL, jsonb_build_object(wanted.tenant_id, revision), relations, quotum.business_time()
            ))[1];
            IF answer.outcome <> 'allowed' THEN
                PERFORM quotum.refuse_rows(wanted, answer);
            END IF;
            quantity := 0; -- The stock itself is counted with the first.
        END LOOP;
    END LOOP;
    barrier := set_config('quotum.is_guarding', 'off', true);
END
$$;

CREATE FUNCTION quotum.count_parts() RETURNS void
    LANGUAGE plpgsql
    AS $_$
DECLARE
    net quotum.usage_change[];
BEGIN
    PERFORM set_config('quotum.has_parts', 'off', true);
    WITH parts AS (
        DELETE FROM quotum.guard_parts WHERE xact = pg_current_xact_id() RETURNING dimension, changes
    )
    SELECT array_agg(ROW(tenant, dimension, change, entities)::quotum.usage_change) INTO net FROM (
        SELECT tenant, dimension, sum(change) AS change,
            jsonb_path_query_array(jsonb_agg(entities) FILTER (WHERE entities IS NOT NULL), '$[*][*]') AS entities
        FROM parts, jsonb_to_recordset(changes) AS part (tenant text, change bigint, entities jsonb)
        GROUP BY tenant, dimension
    ) AS sums
    WHERE change <> 0 OR entities IS NOT NULL;
    IF net IS NOT NULL THEN
        PERFORM quotum.count_guarded(net);
    END IF;
END
$_$;

CREATE FUNCTION quotum.count_parts_at_commit() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM quotum.count_parts();
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.count_requests(requests quotum.request[], answers quotum.answer[], revisions jsonb, relations jsonb, moment timestamp with time zone, is_careful boolean DEFAULT false, keys text[] DEFAULT NULL::text[], pass integer DEFAULT 1) RETURNS quotum.answer[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    expanded record := quotum.expand(requests, relations, moment, answers);
    held integer[];
    applied record;
    nothing text;
BEGIN
    IF expanded.keys IS NULL THEN
        RETURN expanded.answers;
    END IF;
    IF is_careful THEN
        held := quotum.held_counters(expanded.keys);
    END IF;
    applied := quotum.apply(
        requests, expanded.steps, expanded.ends, held, is_careful, moment,
        quotum.refresh(expanded.keys, revisions, moment), expanded.answers, keys
    );
    IF applied.entries IS NOT NULL THEN
        -- Unlike PERFORM, an assignment starts no executor.
        nothing := quotum.post(applied.counters, applied.entries, applied.draws, applied.events, moment);
    END IF;
    -- Each pass answers the first request that is left, so it takes no more passes than requests.
    IF applied.deferred IS NOT NULL AND pass < cardinality(requests) THEN
        RETURN quotum.count_requests(
            requests, applied.answers, revisions, relations, moment, is_careful, applied.keys, pass + 1
        );
    END IF;
    RETURN applied.answers;
END
$$;

CREATE FUNCTION quotum.count_reservations(tenant text, change integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO quotum.reservation_counts AS counted VALUES (tenant, change)
    ON CONFLICT (tenant_id) DO UPDATE SET open = counted.open + change;
END
$$;

CREATE FUNCTION quotum.count_step(request quotum.request, before quotum.counters, amount numeric, capped_room numeric, moment timestamp with time zone, OUT counter quotum.counters, OUT events quotum.event[], OUT draws quotum.draw[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    room numeric := least(quotum.room((before.terms).allowance, quotum.charged(before), 0), capped_room);
    prepaid numeric := 0;
    drawn numeric := 0;
    announced record;
BEGIN
    counter := before;
    counter.used := greatest(counter.used + amount, counter.reserved);
    IF before.credit > 0 AND request.operation IN ('consume', 'reserve', 'record') THEN
        IF before.prepaid_credit > 0 THEN
            prepaid := least(
                greatest(amount - least(quotum.included_room(before), room), 0), before.prepaid_credit
            );
            counter.prepaid := coalesce(counter.prepaid, 0) + prepaid;
            counter.prepaid_credit := counter.prepaid_credit - prepaid;
        END IF;
        drawn := least(
            greatest(amount - prepaid - room, 0), before.credit - coalesce(before.prepaid_credit, 0)
        );
        counter.granted := counter.granted + prepaid + drawn;
        counter.credit := counter.credit - prepaid - drawn;
        IF prepaid > 0 THEN
            draws := ARRAY[ROW(
                request.tenant_id, request.idempotency_key, counter.dimension, counter.window_start, prepaid,
                true, quotum.unpaid(before)
            )::quotum.draw];
        END IF;
        IF drawn > 0 THEN
            draws := draws || ROW(
                request.tenant_id, request.idempotency_key, counter.dimension, counter.window_start, drawn,
                CASE WHEN (counter.terms).included IS NOT NULL THEN false END, NULL
            )::quotum.draw;
        END IF;
    END IF;
    IF request.operation = 'reserve' THEN
        counter.reserved := counter.reserved + amount;
    END IF;
    announced := quotum.announce(request, before, moment, counter);
    counter := announced.counter;
    events := announced.events;

    IF request.operation = 'import' THEN -- It tells of the past, so its levels are not news.
        events := CASE WHEN counter.dimension = request.dimensions[1] THEN ARRAY[
            quotum.usage_event('quota.usage_imported', request, quotum.quota(counter), amount, 'imported')
        ] END;
    END IF;
END
$$;

CREATE FUNCTION quotum.count_unclaimed(wanted quotum.usage_change) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF wanted.change > 0 THEN
        RAISE EXCEPTION 'there is no tenant %', quote_literal(wanted.tenant_id) USING
            ERRCODE = 'QT011',
            DETAIL = jsonb_build_object('tenant_id', wanted.tenant_id, 'dimension', wanted.dimension),
            HINT = 'Create it in Quotum first, with CreateTenant.';
    END IF;
    UPDATE quotum.unclaimed_usage SET used = used + wanted.change
    WHERE (tenant_id, dimension) = (wanted.tenant_id, wanted.dimension);
    IF FOUND THEN
        INSERT INTO quotum.unclaimed_usage
        SELECT * FROM quotum.counter_changes(wanted) WHERE dimension <> wanted.dimension
        ON CONFLICT (tenant_id, dimension, entity) DO UPDATE SET used = unclaimed_usage.used + excluded.used;
    ELSIF EXISTS (SELECT FROM quotum.tenants WHERE id = wanted.tenant_id) THEN
        PERFORM quotum.count_guarded(ARRAY[wanted]); -- It has just been made, and has claimed them.
    END IF;
END
$$;

CREATE FUNCTION quotum.counter_at(key quotum.counter_key, counted quotum.dimensions, time_zone text, subscription quotum.subscriptions, latest quotum.counters) RETURNS quotum.counters
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    instant timestamptz := key.instant;
    window_kind text := counted.window_kind;
    is_billed boolean := quotum.is_billed(window_kind);
    period tstzrange := CASE WHEN is_billed THEN quotum.billing_window(window_kind, subscription, instant) END;
    later quotum.counters := (
        SELECT counters FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
            AND window_start > instant
        ORDER BY window_start LIMIT 1
    );
    stored_start timestamptz := latest.window_start;
    -- A window that is made up must end by then.
    next_start timestamptz := least(
        later.window_start, quotum.awaited_period_start(window_kind, subscription, instant)
    );
    calendar record;
BEGIN
    -- Only a new billing period opens a window early.
    IF latest.window_start >= lower(period) OR upper(period) <= coalesce(later.window_start, 'infinity') THEN
        latest := quotum.counter_in(key, period, latest);
    ELSIF is_billed AND period IS NULL THEN
        latest := quotum.outliving_window(key, counted, time_zone, latest);
    END IF;
    IF latest.window_end > instant THEN
        latest.window_end := least(
            latest.window_end, CASE latest.window_start WHEN stored_start THEN later.window_start ELSE next_start END
        );
        RETURN latest;
    END IF;
    IF window_kind IS NULL OR window_kind = 'lifetime' THEN
        RETURN quotum.new_counter(key, '-infinity', 'infinity', NULL);
    ELSIF quotum.lingering(counted) IS NOT NULL THEN
        period := quotum.short_window(counted, time_zone, instant)
            * tstzrange(latest.window_end, later.window_start);
        RETURN quotum.new_counter(key, lower(period), upper(period), NULL);
    END IF;

    calendar := quotum.calendar_window(window_kind, time_zone, instant, latest, later);
    RETURN quotum.new_counter(
        key, calendar.window_start, least(calendar.window_end, next_start), calendar.calendar_date
    );
END
$$;

CREATE FUNCTION quotum.counter_changes(wanted quotum.usage_change) RETURNS SETOF quotum.counter_change
    LANGUAGE sql STABLE
    AS $$
    SELECT wanted.tenant_id, id, quotum.capped(sum(change)), entity
    FROM quotum.dimensions, LATERAL (
        SELECT '' COLLATE "C" AS entity, wanted.change
        UNION ALL
        SELECT unnest(ARRAY[entity, '']), unnest(ARRAY[change, -change])
        FROM quotum.entity_changes(wanted) WHERE kind = per AND quotum.is_entity_id(entity)
    ) AS shares
    WHERE wanted.dimension IN (id, caps)
    GROUP BY id, entity HAVING sum(change) <> 0
    ORDER BY caps IS NOT NULL, position, entity
$$;

CREATE FUNCTION quotum.counter_in(key quotum.counter_key, period tstzrange, latest quotum.counters) RETURNS quotum.counters
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    IF latest.window_start >= lower(period) IS NOT TRUE THEN
        RETURN quotum.new_counter(key, lower(period), upper(period), NULL);
    ELSIF latest.window_end <> upper(period) THEN
        latest.window_end := upper(period);
        latest.calendar_date := NULL;
    END IF;
    RETURN latest;
END
$$;

CREATE FUNCTION quotum.counter_of(step quotum.step, counters quotum.counters[]) RETURNS quotum.counters
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    counter quotum.counters := counters[step.slot];
BEGIN
    IF step.is_allowance_only THEN
        counter.credit := counters[step.capped].credit;
    END IF;
    RETURN counter;
END
$$;

CREATE FUNCTION quotum.counts(counter quotum.counters, posting quotum.posting, instant timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT (posting.dimension, posting.entity) = (counter.dimension, counter.entity) AND (
        posting.window_start = counter.window_start
        OR (counter.terms).lingers > '0' AND posting.window_start + (counter.terms).lingers * 61 / 60 > instant
    )
$$;

CREATE TABLE quotum.guards (
    id integer NOT NULL,
    relation regclass NOT NULL,
    name text NOT NULL,
    dimension text NOT NULL COLLATE pg_catalog."C",
    tenant_column text NOT NULL,
    condition text NOT NULL,
    amount_column text,
    entity_columns jsonb
);

CREATE FUNCTION quotum.create_guard_triggers(guard quotum.guards) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    wanted record;
BEGIN
    PERFORM quotum.create_summing_function(guard);
    FOR wanted IN SELECT * FROM quotum.guard_triggers(guard) LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER %1$I %2$s; ALTER TABLE ONLY %3$s ENABLE ALWAYS TRIGGER %1$I',
            wanted.name, wanted.definition, wanted.member
        );
    END LOOP;
    IF (SELECT relkind FROM pg_class WHERE oid = guard.relation) = 'p' THEN
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER quotum_guard_%s_partition AFTER INSERT OR UPDATE OR DELETE'
            ' ON %s FOR EACH ROW WHEN (current_setting(%L, true) <> %L IS NOT TRUE)'
            ' EXECUTE FUNCTION quotum.refuse_unguarded_partition()',
            guard.id, guard.relation, 'quotum.open_parts', ''
        );
        -- It never fires. Without one, once a MERGE has routed an insert to a partition, Postgres
        -- puts that row in the transition table in place of each row that it goes on to update.
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER quotum_guard_%s_merge BEFORE INSERT ON %s FOR EACH ROW'
            ' WHEN (false) EXECUTE FUNCTION quotum.refuse_unguarded_partition()',
            guard.id, guard.relation
        );
    END IF;
END
$_$;

CREATE FUNCTION quotum.create_summing_function(guard quotum.guards) RETURNS void
    LANGUAGE plpgsql
    AS $_$
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE FUNCTION %1$s RETURNS trigger LANGUAGE plpgsql'
        '    SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off AS %2$L;'
        'ALTER FUNCTION %1$s OWNER TO %3$s;'
        'REVOKE ALL ON FUNCTION %1$s FROM PUBLIC',
        format('quotum.sum_for_guard_%s()', guard.id), quotum.summing_body(guard),
        (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'quotum')
    );
END
$_$;

CREATE FUNCTION quotum.credit_past_budget(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE (counter.terms).role WHEN 'cap' THEN counter.credit ELSE 0 END
$$;

CREATE FUNCTION quotum.deadlines(held quotum.subscriptions) RETURNS TABLE(cause text, due_at timestamp with time zone, is_final boolean, precedence integer)
    LANGUAGE sql STABLE
    AS $$
    SELECT deadline.*
    FROM quotum.tenants, quotum.catalog, LATERAL (VALUES
        ('cancel_date', CASE WHEN held.cancel_is_final THEN held.cancel_at END, true, 1),
        ('term_over', quotum.term_deadline(held, tenants.time_zone), true, 2),
        (
            'pause_date',
            CASE WHEN held.status IN ('active', 'trialing', 'past_due') THEN
                least(held.pause_at, CASE WHEN NOT held.cancel_is_final THEN held.cancel_at END)
            END,
            false,
            3
        ),
        (
            CASE WHEN held.gateway IS NULL THEN 'trial_over' ELSE 'gateway_trial_over' END,
            quotum.trial_deadline(held),
            held.gateway IS NULL,
            4
        ),
        (
            CASE WHEN held.gateway IS NULL THEN 'grace_over' ELSE 'gateway_grace_over' END,
            quotum.grace_deadline(held, catalog.grace_days),
            held.gateway IS NULL,
            5
        ),
        (
            'abandoned',
            CASE WHEN held.status = 'incomplete' AND held.gateway IS NULL THEN
                held.created_at + 30 * interval '24 hours'
            END,
            true,
            6
        ),
        ('plan_change_date', held.next_plan_at, false, 7)
    ) AS deadline (cause, due_at, is_final, precedence)
    WHERE tenants.id = held.tenant_id AND held.ended_at IS NULL AND deadline.due_at IS NOT NULL
$$;

CREATE FUNCTION quotum.decide(requests quotum.request[], is_careful boolean) RETURNS quotum.answer[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '20ms'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_hashjoin TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    revisions jsonb;
    relations jsonb;
    first_lapse timestamptz;
    moment timestamptz;
    behind text[];
    slow_after timestamptz := clock_timestamp() + interval '50ms';
    reserving text[];
    leasing integer[];
    request quotum.request;
    turn integer := 0;
    outcome text;
    answers quotum.answer[] := array_fill(NULL::quotum.answer, ARRAY[cardinality(requests)]);
BEGIN
    -- An answer is on disk before it is sent, whatever the server's default.
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;

    -- Step 1. It waits for no gate: a tenant whose row is locked is answered 'busy', and tried again.
    SELECT jsonb_object_agg(id, revision + (SELECT revision FROM quotum.catalog)), min(
        (SELECT min(expires_at) FROM quotum.reservations WHERE tenant_id = gates.id AND status = 'open')
    ), (SELECT catalog.relations || '{}' FROM quotum.catalog) -- Which unpacks them once.
    INTO revisions, first_lapse, relations FROM (
        SELECT id, revision FROM quotum.tenants
        WHERE id = ANY (ARRAY(SELECT tenant_id FROM unnest(requests)))
        FOR NO KEY UPDATE SKIP LOCKED
    ) AS gates;
    moment := quotum.business_time();
    IF first_lapse <= moment THEN
        behind := quotum.lapse_some(ARRAY(SELECT jsonb_object_keys(revisions)), moment);
    END IF;

    -- Requests about an earlier consumption go first, as concurrent calls may.
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        -- Row policies do not hold in here, so it checks the binding itself.
        IF (request.bound_tenant IN ('', request.tenant_id) AND quotum.may_reach(request.tenant_id))
            IS NOT TRUE
        THEN
            answers[turn] := quotum.answer('forbidden');
            CONTINUE;
        END IF;
        CONTINUE WHEN request.operation = 'consume' AND revisions ? request.tenant_id
            AND request.occurred_at IS NULL AND request.subject IS NULL AND behind IS NULL;

        outcome := coalesce(
            quotum.obstacle(request, revisions ? request.tenant_id, moment),
            CASE WHEN request.tenant_id = ANY (behind) THEN 'behind' END
        );
        IF outcome IS NOT NULL THEN
            answers[turn] := quotum.answer(outcome);
        ELSIF request.operation = 'lease' THEN
            leasing := array_append(leasing, turn);
        ELSIF request.subject IS NOT NULL THEN
            answers[turn] := CASE request.operation
                WHEN 'settle' THEN quotum.settle_reservation(request, moment)
                WHEN 'extend' THEN quotum.extend_reservation(request, moment)
                ELSE quotum.refund(request, moment)
            END;
            -- Nothing in such a request tells what it costs, so a tenant's share is one of time.
            IF clock_timestamp() > slow_after THEN
                behind := behind || request.tenant_id;
            END IF;
        ELSIF request.operation = 'reserve' OR request.reserve_for IS NOT NULL THEN
            reserving := reserving || request.tenant_id;
            answers[turn] := quotum.answer(quotum.reservation_obstacle(request, reserving));
        END IF;
    END LOOP;

    IF leasing IS NOT NULL THEN
        answers := quotum.renew_leases(requests, leasing, answers, revisions, relations, moment, slow_after);
    END IF;
    IF is_careful THEN
        answers := quotum.recall(requests, answers);
    END IF;
    answers := quotum.count_requests(requests, answers, revisions, relations, moment, is_careful);
    FOR turn IN 1..cardinality(answers) LOOP
        CONTINUE WHEN answers[turn].outcome = 'allowed';
        IF NOT is_careful THEN
            answers := quotum.recall(requests, answers);
        END IF;
        outcome := quotum.announce_denials(requests, answers, moment);
        EXIT;
    END LOOP;
    IF reserving IS NOT NULL THEN
        PERFORM quotum.open_reservations(requests, answers, moment);
    END IF;
    outcome := quotum.remember(requests, answers, moment);
    FOR turn IN 1..CASE WHEN relations IS NULL THEN 0 ELSE cardinality(answers) END LOOP
        CONTINUE WHEN answers[turn].postings IS NULL;
        answers[turn].postings := NULL;
    END LOOP;
    RETURN answers;
END
$$;

CREATE PROCEDURE quotum.decide_in_lane(IN lane integer, IN is_serializable boolean, IN is_careful boolean, IN contents quotum.request[], IN places bytea, IN tenants text, IN keys text, OUT answers quotum.answer[])
    LANGUAGE plpgsql
    AS $$
        BEGIN
            CASE (CASE WHEN is_serializable THEN lane % 16 END) 
            WHEN 0 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_0 IN EXCLUSIVE MODE;
            WHEN 1 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_1 IN EXCLUSIVE MODE;
            WHEN 2 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_2 IN EXCLUSIVE MODE;
            WHEN 3 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_3 IN EXCLUSIVE MODE;
            WHEN 4 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_4 IN EXCLUSIVE MODE;
            WHEN 5 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_5 IN EXCLUSIVE MODE;
            WHEN 6 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_6 IN EXCLUSIVE MODE;
            WHEN 7 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_7 IN EXCLUSIVE MODE;
            WHEN 8 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_8 IN EXCLUSIVE MODE;
            WHEN 9 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_9 IN EXCLUSIVE MODE;
            WHEN 10 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_10 IN EXCLUSIVE MODE;
            WHEN 11 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_11 IN EXCLUSIVE MODE;
            WHEN 12 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_12 IN EXCLUSIVE MODE;
            WHEN 13 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_13 IN EXCLUSIVE MODE;
            WHEN 14 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_14 IN EXCLUSIVE MODE;
            WHEN 15 THEN
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                LOCK quotum.lane_15 IN EXCLUSIVE MODE;
            ELSE
                COMMIT;
                SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
                SET LOCAL lock_timeout = '4s';
                LOCK quotum.tenants IN ROW SHARE MODE;
                EXECUTE format('LOCK quotum.lane_%s IN EXCLUSIVE MODE', lane % 16);
            END CASE;
            answers := quotum.decide(quotum.decoded(contents, places, tenants, keys), is_careful);
            COMMIT;
        END
        $$;

CREATE TABLE quotum.decisions (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    quotas quotum.quota[] NOT NULL,
    decided_at timestamp with time zone NOT NULL,
    outstanding bigint[],
    occurred_at timestamp with time zone,
    would_deny text,
    would_deny_dimension text,
    reservation_id text COLLATE pg_catalog."C",
    reserved_until timestamp with time zone,
    is_undone boolean DEFAULT false NOT NULL,
    related_quotas quotum.quota[],
    postings quotum.posting[],
    labels jsonb
);

CREATE FUNCTION quotum.decision_of(tenant text, key text) RETURNS quotum.decisions
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT decisions FROM quotum.decisions WHERE (tenant_id, idempotency_key) = (tenant, key));
END
$$;

CREATE FUNCTION quotum.decoded(contents quotum.request[], places bytea, tenants text, keys text) RETURNS quotum.request[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    tenant_ids text[] := string_to_array(tenants COLLATE "C", E'\n');
    idempotency_keys text[] := string_to_array(keys COLLATE "C" || E'\n', E'\n');
    request quotum.request;
    requests quotum.request[];
BEGIN
    FOR turn IN 1..length(places) LOOP
        request := contents[get_byte(places, turn - 1) + 1];
        request.tenant_id := tenant_ids[turn];
        request.idempotency_key := idempotency_keys[turn];
        requests[turn] := request;
    END LOOP;
    RETURN requests;
END
$$;

CREATE FUNCTION quotum.denial(counter quotum.counters, amount numeric) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    room numeric := quotum.room((counter.terms).allowance, quotum.charged(counter), counter.credit);
BEGIN
    RETURN CASE
        WHEN quotum.whole_limit(counter) IS NULL THEN
            CASE WHEN (counter.terms).plan IS NULL THEN 'no_subscription' ELSE 'not_in_plan' END
        WHEN quotum.budget_room(counter) < least(amount, room) THEN CASE
            -- No higher budget would make room in a counter that is full.
            WHEN quotum.overflows(counter, quotum.budget_room(counter) + 1e-18) THEN 'limit_exceeded'
            ELSE 'budget_exceeded'
        END
        WHEN amount > room OR room < 'Infinity' AND quotum.overflows(counter, amount)
            THEN 'limit_exceeded'
    END;
END
$$;

CREATE FUNCTION quotum.denied_cap(wanted quotum.usage_change, answer quotum.answer) RETURNS TABLE(quota quotum.quota, change bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT quotum.quota(counter), change
    FROM quotum.business_time() AS moment, unnest(answer.related_quotas) AS told
    JOIN quotum.counter_changes(wanted) AS each
        ON (each.dimension, each.entity) = (told.dimension COLLATE "C", coalesce(told.entity, '') COLLATE "C"),
        unnest(quotum.load_counters(
            ARRAY[ROW(each.tenant_id, each.dimension, each.entity, moment, NULL)::quotum.counter_key], moment
        )) AS counter
    WHERE each.dimension = answer.dimension AND NOT (counter.terms).is_observed
    ORDER BY quotum.denial(counter, change) IS DISTINCT FROM answer.outcome, each.entity LIMIT 1
$$;

CREATE FUNCTION quotum.derive_blank_features() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    SELECT coalesce(jsonb_object_agg(
        key, '{"boolean": false, "number": 0, "string": ""}'::jsonb -> jsonb_typeof(value)
        ORDER BY created_at, version, source
    ), '{}') INTO NEW.blank_features
    FROM (
        SELECT features, created_at, version, plan FROM quotum.plan_versions
        UNION ALL SELECT features, 'infinity', position, id FROM quotum.add_ons
    ) AS sold (features, created_at, version, source), jsonb_each(features);
    RETURN NEW;
END
$$;

CREATE FUNCTION quotum.derive_relations() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH counted AS (
        SELECT id AS item, id AS dimension, 1 AS rate FROM quotum.dimensions
        UNION ALL
        SELECT id, key COLLATE "C", value::numeric FROM quotum.dimensions, jsonb_each_text(costs)
    ), related AS (
        SELECT item, 0 AS stage, position, jsonb_build_object('dimension', id, 'rate', rate) AS relation
        FROM counted JOIN quotum.dimensions ON id = dimension WHERE dimension <> item
        UNION ALL
        SELECT item, CASE dimension WHEN item THEN 1 ELSE 2 END, position, jsonb_build_object(
            'dimension', id, 'rate', rate, 'caps', caps, 'per', per,
            'is_allowance_only', applies_to = 'allowance'
        )
        FROM counted JOIN quotum.dimensions ON caps = dimension
    )
    SELECT jsonb_object_agg(item, relations) INTO NEW.relations FROM (
        SELECT item, jsonb_agg(relation ORDER BY stage, position) FROM related GROUP BY item
        UNION ALL SELECT id, 'null' FROM quotum.dimensions WHERE caps IS NOT NULL
        UNION ALL
        SELECT '', jsonb_agg(DISTINCT per) FROM quotum.dimensions WHERE per IS NOT NULL HAVING count(*) > 0
    ) AS each (item, relations);
    RETURN NEW;
END
$$;

CREATE FUNCTION quotum.dispatch(tenants text[], through bigint, most integer, OUT batches integer, OUT unfinished text[]) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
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

CREATE FUNCTION quotum.dispatch_position(tenant text) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce(
        (SELECT last_entry FROM quotum.dispatched WHERE tenant_id = tenant),
        (SELECT min(since_entry) FROM quotum.meters)
    );
END
$$;

CREATE FUNCTION quotum.draw_grants(draws quotum.draw[], moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    draw quotum.draw;
    source text;
    share numeric;
BEGIN
    FOREACH draw IN ARRAY draws LOOP
        WHILE draw.amount > 0 LOOP
            SELECT id, least(remaining, draw.amount) INTO STRICT source, share FROM quotum.grants
            WHERE (tenant_id, dimension) = (draw.tenant_id, draw.dimension)
                AND is_open AND expires_at > moment AND prepaid = draw.is_prepaid IS NOT FALSE
            ORDER BY expires_at, sequence LIMIT 1;
            UPDATE quotum.grants SET remaining = remaining - share
            WHERE (tenant_id, id) = (draw.tenant_id, source);
            INSERT INTO quotum.draws AS earlier VALUES (
                draw.tenant_id, draw.idempotency_key, source, share, draw.dimension, draw.window_start,
                moment, draw.unpaid_before
            )
            ON CONFLICT (tenant_id, idempotency_key, grant_id)
            DO UPDATE SET quantity = earlier.quantity + share;
            draw.amount := draw.amount - share;
        END LOOP;
    END LOOP;
END
$$;

CREATE FUNCTION quotum.drop_closed_windows(first tid, beyond tid, cutoff timestamp with time zone) RETURNS bigint
    LANGUAGE sql
    AS $$
    WITH dropped AS (
        DELETE FROM quotum.counters AS closed
        WHERE ctid >= first AND ctid < beyond AND reserved = 0 AND CASE
            WHEN (terms).role = 'cap' AND (terms).allowance = 'Infinity' AND carried IS NULL THEN
                (SELECT quotum.late_usage_horizon()) > CASE
                    WHEN (SELECT quotum.is_billed(window_kind) FROM quotum.dimensions WHERE id = dimension)
                    THEN quotum.over_since(closed) ELSE window_end
                END
            WHEN window_end < cutoff THEN
                quotum.over_since(closed) < cutoff AND used = coalesce((
                    SELECT quantity FROM quotum.ledger
                    WHERE operation = 'carried_forward' AND (tenant_id, dimension, entity, window_start)
                        = (closed.tenant_id, closed.dimension, closed.entity, closed.window_start)
                ), 0)
        END
        RETURNING tenant_id, dimension, entity, window_start
    ), balances AS (
        DELETE FROM quotum.ledger
        WHERE operation = 'carried_forward'
            AND (tenant_id, dimension, entity, window_start) IN (TABLE dropped)
    )
    SELECT count(*) FROM dropped
$$;

CREATE FUNCTION quotum.drop_guard(guard quotum.guards) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY ARRAY(
        SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
        WHERE starts_with(tgname, format('quotum_guard_%s_', guard.id)) AND tgparentid = 0
    ) LOOP
        EXECUTE statement;
    END LOOP;
    EXECUTE format('DROP FUNCTION IF EXISTS quotum.sum_for_guard_%s()', guard.id);
    DELETE FROM quotum.guards WHERE id = guard.id;
    PERFORM quotum.log_guard('guard.removed', guard);
END
$$;

CREATE FUNCTION quotum.drop_short_windows(first tid, beyond tid) RETURNS bigint
    LANGUAGE sql
    AS $$
    WITH dropped AS (
        DELETE FROM quotum.counters WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM quotum.counters AS short
            WHERE ctid >= first AND ctid < beyond AND (
                quotum.is_spent(short, (SELECT quotum.business_time()))
                OR entity <> '' AND used = 0 AND window_start = '-infinity'
            )
            FOR UPDATE SKIP LOCKED
        ))
        RETURNING true
    )
    SELECT count(*) FROM dropped
$$;

CREATE FUNCTION quotum.due_dunning_day(held quotum.subscriptions, moment timestamp with time zone) RETURNS integer
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT max(due.day)
        FROM quotum.catalog, unnest(dunning_days) AS due (day)
        WHERE held.past_due_since + due.day * interval '24 hours'
                BETWEEN coalesce(held.imported_at, '-infinity') AND moment
            AND quotum.grants_at(held, moment)
            AND due.day > ALL (
                SELECT notices.day FROM quotum.notices
                WHERE (tenant_id, subscription_id, kind) = (held.tenant_id, held.id, 'dunning')
                    AND about >= held.past_due_since
            )
    );
END
$$;

CREATE FUNCTION quotum.end_of(held quotum.subscriptions, moment timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce(
        held.ended_at,
        (SELECT min(due_at) FROM quotum.deadlines(held) WHERE is_final AND due_at <= moment)
    );
END
$$;

CREATE FUNCTION quotum.end_of_grant(tenant text, subscription text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce((
        SELECT quotum.grants_until(held, time_zone, grace_days)
        FROM quotum.subscriptions AS held, quotum.tenants, quotum.catalog
        WHERE (held.tenant_id, held.id, tenants.id) = (tenant, subscription, tenant)
    ), '-infinity');
END
$$;

CREATE FUNCTION quotum.entitlements(tenant text, moment timestamp with time zone, entities jsonb DEFAULT NULL::jsonb) RETURNS SETOF quotum.entitlements
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY SELECT
        rights.plan,
        rights.plan_version,
        (subscription).id,
        (subscription).status,
        quotum.features(features, tenant, subscription, moment),
        quotum.shown_quotas(shown.counters),
        nullif(least(
            changes_at,
            shown.expires_at,
            (SELECT min(expires_at) FROM quotum.grants WHERE tenant_id = tenant AND is_open AND expires_at > moment),
            (
                SELECT min(ends_at) FROM quotum.overrides_at(tenant, moment)
                WHERE entity = ANY (ARRAY(SELECT value FROM jsonb_each_text(entities)) || ''::text)
            )
        ), 'infinity'),
        quotum.payment_required(tenant, rights.plan, moment),
        moment,
        (subscription).id IS NULL AND (
            SELECT true FROM quotum.subscriptions WHERE tenant_id = tenant LIMIT 1
        ),
        CASE WHEN entities IS NOT NULL THEN quotum.kinds_of_entity((SELECT relations FROM quotum.catalog)) END,
        CASE WHEN overage <> '{}' THEN quotum.spending_at(tenant, moment, moment, shown.counters) END,
        coalesce((SELECT blank_features FROM quotum.catalog), '{}')
    FROM quotum.rights(tenant, moment) AS rights
    LEFT JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version),
    quotum.as_if_lapsed(tenant, moment, quotum.load_counters(ARRAY(
        SELECT ROW(tenant, id, coalesce(entities ->> per, ''), moment, NULL)::quotum.counter_key
        FROM quotum.dimensions WHERE per IS NULL OR entities ? per ORDER BY position
    ), moment)) AS shown;
END
$$;

CREATE FUNCTION quotum.entity_changes(wanted quotum.usage_change) RETURNS TABLE(kind text, entity text, change numeric)
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT * FROM jsonb_to_recordset(wanted.entities) AS named (kind text, entity text, change numeric)
$$;

CREATE FUNCTION quotum.entry(request quotum.request, counter quotum.counters, quantity numeric, moment timestamp with time zone, prepaid numeric DEFAULT NULL::numeric) RETURNS quotum.entry
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(
        request.tenant_id, request.operation, counter.dimension, counter.window_start, quantity,
        quotum.used(counter), least(request.occurred_at, moment),
        request.idempotency_key, request.reference, request.actor, request.correlation_id,
        request.subject, NULL, prepaid, request.labels
    )::quotum.entry
$$;

CREATE FUNCTION quotum.erase_entity(tenant text, entity_kind text, erased text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    -- An entity of another kind may have the same id. A cap that has left the catalog is not spared.
    spared text[] := ARRAY(SELECT id FROM quotum.dimensions WHERE per <> entity_kind);
    relation text;
BEGIN
    IF erased = '' OR NOT quotum.may_reach('') THEN
        RAISE insufficient_privilege;
    END IF;
    -- This takes the gate, and voids the terms that the tenant's counters have cached.
    UPDATE quotum.tenants SET revision = revision WHERE id = tenant;
    PERFORM pg_advisory_xact_lock_shared(hashtext('quotum.prune'));
    PERFORM quotum.lapse(tenant, quotum.business_time());
    -- Guards take no gate. Their stock's counter stands in for it.
    PERFORM FROM quotum.counters
    WHERE (tenant_id, entity) = (tenant, '') AND dimension IN (SELECT dimension FROM quotum.guards)
    ORDER BY dimension FOR NO KEY UPDATE;
    IF EXISTS (
        SELECT FROM quotum.dimensions AS cap JOIN quotum.counters ON dimension = id
        WHERE per = entity_kind AND caps IN (SELECT dimension FROM quotum.guards)
            AND (tenant_id, entity) = (tenant, erased) AND used > 0
    ) THEN
        RETURN false;
    END IF;
    PERFORM quotum.merge_entity(tenant, erased, ARRAY(SELECT id FROM quotum.dimensions WHERE per = entity_kind));

    UPDATE quotum.ledger SET postings = quotum.without_entity(postings, erased, spared)
    WHERE tenant_id = tenant
        AND EXISTS (SELECT FROM unnest(postings) WHERE entity = erased AND dimension <> ALL (spared));
    UPDATE quotum.reservations SET postings = quotum.without_entity(postings, erased, spared)
    WHERE tenant_id = tenant
        AND EXISTS (SELECT FROM unnest(postings) WHERE entity = erased AND dimension <> ALL (spared));
    UPDATE quotum.decisions SET postings = quotum.without_entity(postings, erased, spared), related_quotas = ARRAY(
        SELECT quota FROM unnest(related_quotas) AS quota
        WHERE entity IS DISTINCT FROM erased OR dimension = ANY (spared)
    )
    WHERE tenant_id = tenant AND EXISTS (
        SELECT FROM unnest(postings) WHERE entity = erased AND dimension <> ALL (spared)
        UNION ALL SELECT FROM unnest(related_quotas) WHERE entity = erased AND dimension <> ALL (spared)
    );
    FOREACH relation IN ARRAY '{ledger, decisions, reservations, usage_totals}'::text[] LOOP
        EXECUTE format(
            'UPDATE quotum.%I SET labels = labels - $2 %s WHERE tenant_id = $1 AND labels ->> $2 = $3', relation,
            -- A hash of the id could be tested against a guess.
            CASE relation WHEN 'usage_totals' THEN ', fingerprint = uuid_send(gen_random_uuid())' END
        ) USING tenant, 'entity.' || entity_kind, erased;
    END LOOP;
    DELETE FROM quotum.overrides WHERE (tenant_id, entity) = (tenant, erased) AND name <> ALL (spared);

    -- Found by their columns, so that no new table can be forgotten.
    FOR relation IN
        SELECT name FROM quotum.tenant_tables()
        WHERE name <> 'ledger' AND ARRAY['dimension', 'entity']::name[] <@ ARRAY(
            SELECT attname FROM pg_attribute WHERE attrelid = format('quotum.%I', name)::regclass
        )
    LOOP
        EXECUTE format(
            'DELETE FROM quotum.%I WHERE tenant_id = $1 AND entity = $2 AND dimension <> ALL ($3)', relation
        ) USING tenant, erased, spared;
    END LOOP;

    PERFORM quotum.erase_from_events(tenant, erased, spared);
    UPDATE quotum.outbox SET payload = payload #- '{data,entity}'
    WHERE tenant_id = tenant AND quotum.names_entity(payload -> 'data', erased, spared);
    RETURN true;
END
$_$;

CREATE FUNCTION quotum.erase_from_events(tenant text, erased text, spared text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM set_config('quotum.is_erasing', 'on', true);
    UPDATE quotum.billing_events SET data = data - 'entity'
    WHERE tenant_id = tenant AND quotum.names_entity(data, erased, spared);
    PERFORM set_config('quotum.is_erasing', 'off', true);
END
$$;

CREATE FUNCTION quotum.erase_tenant(tenant text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
    IF tenant = '' OR NOT quotum.may_reach('') THEN
        RAISE insufficient_privilege;
    END IF;
    -- Retention could otherwise write back a balance for entries that it is folding.
    PERFORM pg_advisory_xact_lock_shared(hashtext('quotum.prune'));
    PERFORM quotum.lock_records(ARRAY[tenant]);

    WITH known (realm, id) AS (
        SELECT ids.* FROM quotum.tenants, LATERAL (VALUES
            ('tenant', id), ('stripe', stripe_customer_id), ('asaas', asaas_customer_id)
        ) AS ids
        WHERE id = tenant
        UNION SELECT gateway, gateway_subscription_id FROM quotum.subscriptions
        WHERE tenant_id = tenant
        UNION SELECT gateway, subject FROM quotum.gateway_events WHERE tenant_id = tenant
    ), buried AS (
        INSERT INTO quotum.tombstones SELECT * FROM known WHERE id <> '' ON CONFLICT DO NOTHING
    )
    DELETE FROM quotum.gateway_events
    WHERE tenant_id = '' AND (
        named_tenant = tenant OR (gateway, customer_id) IN (SELECT * FROM known WHERE id <> '')
    );
    DELETE FROM quotum.idempotent_calls
    WHERE (tenant_id, operation, resource_id) = ('', 'create_tenant', tenant);

    PERFORM quotum.erase_from_events(tenant, NULL, '{}');

    -- In one statement, so that the order of foreign keys cannot matter.
    EXECUTE (
        SELECT 'WITH ' || string_agg(
            format('%1$I AS (DELETE FROM quotum.%1$I WHERE tenant_id = $1)', name), ', '
        ) || ' DELETE FROM quotum.tenants WHERE id = $1'
        FROM quotum.tenant_tables() WHERE name <> 'billing_events'
    ) USING tenant;
END
$_$;

CREATE FUNCTION quotum.exactly(exact text, rounded bigint) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT coalesce(exact::numeric, rounded) $$;

CREATE FUNCTION quotum.expand(requests quotum.request[], relations jsonb, moment timestamp with time zone, INOUT answers quotum.answer[], OUT keys quotum.counter_key[], OUT steps quotum.step[], OUT ends integer[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    request quotum.request;
    kinds text[];
    sound text[]; -- The last dimensions that were found to be well named.
    related quotum.relation[];
    relation quotum.relation;
    entity text;
    -- A hash table of the counters' names, with the place of the last step that posts to each.
    buckets integer := 8 * cardinality(requests);
    names text[] := array_fill(NULL::text, ARRAY[buckets]);
    latest integer[] := array_fill(0, ARRAY[buckets]);
    name text;
    bucket integer;
    slot integer;
    amount numeric;
    turn integer := 0;
    request_start integer;
    item_start integer;
    place integer := 0;
BEGIN
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        CONTINUE WHEN answers[turn].outcome <> 'again';
        IF request.entities IS NOT NULL OR relations ?| request.dimensions THEN
            kinds := coalesce(kinds, quotum.kinds_of_entity(relations));
            IF request.entities - kinds <> '{}' THEN
                answers[turn] := quotum.answer('unknown_kind', jsonb_build_array(request.entities, kinds)::text);
                CONTINUE;
            ELSIF request.dimensions IS DISTINCT FROM sound THEN
                answers[turn] := quotum.misnaming(request, relations);
                CONTINUE WHEN answers[turn].outcome IS NOT NULL;
                sound := request.dimensions;
            END IF;
        END IF;

        request_start := place;
        FOR item IN 1..cardinality(request.dimensions) LOOP
            IF related[1].dimension IS DISTINCT FROM request.dimensions[item] THEN
                related := quotum.relations_of(request.dimensions[item], relations);
            END IF;
            item_start := place;
            FOREACH relation IN ARRAY related LOOP
                entity := coalesce(request.entities ->> relation.per, relation.entity, '');
                name := quotum.name_of(request, relation.dimension, entity);
                bucket := 1 + (hashtext(name COLLATE "C") & 2147483647) % buckets;
                WHILE names[bucket] <> name LOOP
                    bucket := bucket + 1;
                END LOOP;
                IF names[bucket] IS NULL THEN
                    names[bucket] := name;
                    keys := array_append(keys, ROW(
                        request.tenant_id, relation.dimension, entity, least(request.occurred_at, moment), NULL
                    )::quotum.counter_key);
                    slot := cardinality(keys);
                ELSE
                    slot := steps[latest[bucket]].slot;
                END IF;
                amount := coalesce(
                    relation.amount,
                    request.quantities[item] * coalesce(relation.rate, 1)
                        * CASE request.operation WHEN 'release' THEN -1 ELSE 1 END
                );
                place := place + 1;
                steps[place] := ROW(
                    slot, amount,
                    CASE WHEN latest[bucket] > request_start
                        THEN steps[latest[bucket]].total + amount ELSE amount
                    END,
                    item, relation.rate, steps[item_start + relation.capped].slot, relation.is_allowance_only
                )::quotum.step;
                latest[bucket] := place;
            END LOOP;
        END LOOP;
        ends[turn] := place;
    END LOOP;
END
$$;

CREATE FUNCTION quotum.extend_reservation(request quotum.request, moment timestamp with time zone) RETURNS quotum.answer
    LANGUAGE plpgsql
    AS $$
DECLARE
    reservation quotum.reservations := quotum.reservation_of(request.tenant_id, request.subject);
    answer quotum.answer := quotum.answer('allowed');
BEGIN
    IF request.reserve_for > quotum.longest_reservation() THEN
        RETURN quotum.answer('reservation_too_long');
    ELSIF reservation.status IS DISTINCT FROM 'open' THEN
        RETURN quotum.answer(coalesce('reservation_' || reservation.status, 'unknown_reservation'));
    ELSIF request.reserve_for > reservation.created_at + quotum.longest_reservation() - moment THEN
        RETURN quotum.answer('reservation_too_long');
    END IF;
    answer.reserved_until := greatest(reservation.expires_at, quotum.reservation_end(request, moment));
    UPDATE quotum.reservations SET expires_at = answer.reserved_until
    WHERE (tenant_id, id) = (request.tenant_id, reservation.id);
    RETURN answer;
END
$$;

CREATE FUNCTION quotum.family_of(relation regclass) RETURNS regclass[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE family (member) AS (
            SELECT oid FROM pg_catalog.pg_class WHERE oid = relation
            UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = member
        )
        SELECT member::regclass FROM family
    );
END
$$;

CREATE FUNCTION quotum.fault(operation text, counter quotum.counters, amount numeric) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE
        WHEN counter.tenant_id IS NULL THEN 'unknown_dimension'
        WHEN (counter.terms).is_guarded AND operation NOT IN ('dry_run', 'guard') THEN 'guarded'
        WHEN operation = 'release' THEN CASE
            -- A cap may be newer than what is released.
            WHEN (counter.terms).role = 'cap' AND (counter.entity = '' OR NOT (counter.terms).is_stock)
                THEN NULL
            WHEN NOT (counter.terms).is_stock THEN 'not_stock'
            WHEN -amount > counter.used - counter.reserved THEN 'not_held'
        END
        WHEN (counter.terms).needs_entity AND amount > 0 AND operation NOT IN ('import', 'set')
            THEN 'missing_entity'
        WHEN quotum.overflows(counter, amount) THEN 'overflow'
    END
$$;

CREATE FUNCTION quotum.features(features jsonb, tenant text, subscription quotum.subscriptions, moment timestamp with time zone) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    added record;
    held jsonb;
BEGIN
    features := coalesce(features, '{}');
    FOR added IN
        SELECT feature.key AS name, feature.value, bought.value::bigint AS quantity
        FROM jsonb_each_text(subscription.add_ons) AS bought
        JOIN quotum.add_ons ON id = bought.key, jsonb_each(add_ons.features) AS feature
        ORDER BY position
    LOOP
        held := features -> added.name;
        features := features || jsonb_build_object(added.name, CASE
            WHEN jsonb_typeof(added.value) = 'number' THEN to_jsonb(
                added.value::numeric * added.quantity
                + CASE jsonb_typeof(held) WHEN 'number' THEN held::numeric ELSE 0 END
            )
            WHEN added.value = 'false' THEN coalesce(held, added.value)
            ELSE added.value
        END);
    END LOOP;
    RETURN features || (
        SELECT coalesce(jsonb_object_agg(name, value), '{}') FROM quotum.overrides_at(tenant, moment)
        WHERE (entity, kind) = ('', 'feature')
    );
END
$$;

CREATE FUNCTION quotum.find_table(name text) RETURNS regclass
    LANGUAGE plpgsql STABLE
    AS $$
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

CREATE FUNCTION quotum.find_tenants(query text, most integer) RETURNS SETOF text
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    highest constant text := chr(1114111);
    low text := quotum.folded(query);
    high text := low || highest;
    ids text[];
BEGIN
    ids := ARRAY(
        (SELECT id FROM quotum.tenants WHERE id BETWEEN query AND query || highest ORDER BY id LIMIT most)
        UNION (
            SELECT id FROM quotum.tenants WHERE quotum.folded(name) COLLATE "C" BETWEEN low AND high
            ORDER BY quotum.folded(name) COLLATE "C" LIMIT most
        ) UNION (
            SELECT id FROM quotum.tenants
            WHERE email <> '' AND quotum.folded(email) COLLATE "C" BETWEEN low AND high
            ORDER BY quotum.folded(email) COLLATE "C" LIMIT most
        )
        UNION SELECT id FROM quotum.tenants WHERE stripe_customer_id = query AND stripe_customer_id <> ''
        UNION SELECT id FROM quotum.tenants WHERE asaas_customer_id = query AND asaas_customer_id <> ''
    );
    IF cardinality(ids) < most THEN
        ids := ids || ARRAY(SELECT quotum.tenants_holding(quotum.sought_words(query), ids, most - cardinality(ids)));
    END IF;
    RETURN QUERY SELECT id FROM unnest(ids) AS id WHERE quotum.may_reach(id);
END
$$;

CREATE FUNCTION quotum.firm_quota(counter quotum.counters) RETURNS quotum.quota
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    counter.used := counter.used - counter.reserved;
    counter.other_used := counter.other_used - counter.other_reserved;
    RETURN quotum.quota(counter);
END
$$;

CREATE FUNCTION quotum.first_period_start(held quotum.subscriptions) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT least(held.period_start, held.billing_anchor)
$$;

CREATE FUNCTION quotum.fold_ledger(first tid, beyond tid, cutoff timestamp with time zone) RETURNS bigint
    LANGUAGE sql
    AS $$
    DELETE FROM quotum.ledger
    WHERE ctid >= first AND ctid < beyond AND operation = 'carried_forward' AND quantity = 0
        AND coalesce(prepaid, 0) = 0;

    WITH folded AS (
        DELETE FROM quotum.ledger
        WHERE ctid >= first AND ctid < beyond AND recorded_at < cutoff
            AND operation <> 'carried_forward' AND id <= (SELECT summed_through FROM quotum.ledger_positions)
            AND NOT (
                (ARRAY(SELECT dimension FROM unnest(postings)) COLLATE "C" || dimension)
                    && ARRAY(SELECT dimension FROM quotum.meters)
                AND quotum.is_unsettled(tenant_id, id)
            )
        RETURNING tenant_id, id, operation, recorded_at
    ), noted AS (
        UPDATE quotum.ledger_positions SET dropped_through = greatest(dropped_through, id),
            dropped_before = greatest(dropped_before, recorded_at + interval '1 microsecond')
        FROM (
            SELECT max(id), max(recorded_at) FROM folded WHERE quotum.is_usage(operation)
        ) AS last (id, recorded_at)
        WHERE id IS NOT NULL
    ), balances AS (
        -- The view still shows what this statement deletes.
        SELECT tenant_id, dimension, entity, window_start, trim_scale(sum(amount)) AS amount,
            sum(prepaid) AS prepaid, max(occurred_at) AS occurred_at, max(recorded_at) AS recorded_at
        FROM folded, LATERAL (
            SELECT dimension, entity, window_start, amount, prepaid, occurred_at
            FROM quotum.postings WHERE (tenant_id, id) = (folded.tenant_id, folded.id) OFFSET 0
        ) AS posting
        GROUP BY tenant_id, dimension, entity, window_start
    ), carried AS (
        INSERT INTO quotum.ledger (
            tenant_id, id, dimension, entity, window_start, quantity, used_after, prepaid, occurred_at,
            recorded_at, operation, idempotency_key, reference, actor, correlation_id
        ) OVERRIDING SYSTEM VALUE
        SELECT tenant_id, -nextval('quotum.ledger_id_seq'), dimension, entity, window_start, amount,
            amount, prepaid, occurred_at, recorded_at, 'carried_forward', '', '', 'sweep:retention', ''
        FROM balances JOIN quotum.dimensions AS counted ON counted.id = dimension
        WHERE quotum.lingering(counted) IS NULL AND (caps IS NULL OR window_start = '-infinity' OR (
            SELECT true FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (balances.tenant_id, balances.dimension, balances.entity, balances.window_start)
        ))
        ON CONFLICT (tenant_id, dimension, entity, window_start) WHERE operation = 'carried_forward'
        DO UPDATE SET
            quantity = ledger.quantity + excluded.quantity,
            used_after = ledger.quantity + excluded.quantity,
            prepaid = coalesce(ledger.prepaid + excluded.prepaid, ledger.prepaid, excluded.prepaid),
            occurred_at = greatest(ledger.occurred_at, excluded.occurred_at),
            recorded_at = greatest(ledger.recorded_at, excluded.recorded_at)
    )
    SELECT count(*) FROM folded
$$;

CREATE FUNCTION quotum.searchable(words text) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT
    RETURN (replace(lower(upper(lower((regexp_replace(NORMALIZE(words, NFKD), '[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0670\u3099\u309a]'::text, ''::text, 'g'::text) COLLATE "default")))), 'ς'::text, 'σ'::text) COLLATE "default");

CREATE FUNCTION quotum.folded(words text) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT
    RETURN "left"(quotum.searchable(words), 100);

CREATE FUNCTION quotum.forget_spend_limits(spenders quotum.counter_key[], moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE quotum.counters SET revision = NULL WHERE ctid = ANY (ARRAY(
        SELECT place FROM unnest(spenders) AS key, quotum.meters, LATERAL (
            SELECT ctid AS place FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, meters.dimension, '')
                AND revision IS NOT NULL AND valid_until > moment AND (terms).shared_price IS NOT NULL
            OFFSET 0
        ) AS found
        WHERE meters.dimension <> key.dimension
    ));
END
$$;

CREATE FUNCTION quotum.full_at(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT least((counter.terms).renewed, (counter.terms).budget) $$;

CREATE FUNCTION quotum.fullest_entities(tenant text, cap text, last_share numeric, last_used numeric, last_entity text, most integer, moment timestamp with time zone) RETURNS TABLE(share numeric, used numeric, quota quotum.quota)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
    counted quotum.dimensions := (SELECT dimensions FROM quotum.dimensions WHERE id = cap);
    newcomer quotum.counters := quotum.newcomer(tenant, cap, moment);
    usual numeric := quotum.full_at(newcomer);
    -- Set if each entity has windows of its own. Those that end after it count.
    since timestamptz := CASE WHEN counted.window_seconds IS NOT NULL THEN moment - (newcomer.terms).lingers END;
    windows tstzrange[] := CASE WHEN since IS NULL THEN quotum.open_windows(newcomer, counted, moment) END;
    -- Where the last page ended, among the entities that have the usual limit.
    is_usual boolean := quotum.share(last_used, usual) = last_share;
    below_used numeric := CASE WHEN is_usual THEN last_used ELSE (last_share + 1) * greatest(usual, 1e-9) * 1e-40 END;
    below_entity text := CASE WHEN is_usual THEN last_entity ELSE '' END;
BEGIN
    IF quotum.may_reach(tenant) IS NOT TRUE THEN
        RAISE insufficient_privilege;
    END IF;
    RETURN QUERY
    WITH own AS MATERIALIZED (
        SELECT entity, jsonb_object_agg(kind, value) AS terms FROM quotum.overrides_at(tenant, moment)
        WHERE entity > '' AND name = cap AND kind IN ('limit', 'budget') GROUP BY entity
    ), alike AS MATERIALIZED (
        SELECT array_agg(entity) AS entities,
            quotum.full_at(quotum.open_counter(tenant, cap, moment, min(entity))) AS ceiling
        FROM own GROUP BY terms
    ), candidates (entity, used, ceiling) AS MATERIALIZED (
        SELECT named, (
            SELECT coalesce(sum(used), 0) FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (tenant, cap, named) AND (
                window_end > since
                OR tstzrange(window_start, window_end) = ANY (windows) AND quotum.is_latest(counters, moment)
            )
        ), ceiling
        FROM alike, unnest(entities) AS named
        UNION ALL
        SELECT entity, sum(entity_used), usual FROM quotum.counters
        -- The first condition spares the scan, which might go by the primary key.
        WHERE since IS NOT NULL AND (tenant_id, dimension) = (tenant, cap) AND window_end > since AND entity_used > 0
            AND entity NOT IN (SELECT entity FROM own)
        GROUP BY entity
        UNION ALL
        SELECT entity, entity_used, usual FROM unnest(windows) AS open, LATERAL (
            SELECT entity, entity_used FROM quotum.counters
            WHERE (tenant_id, dimension, window_end, window_start) = (tenant, cap, upper(open), lower(open))
                AND entity_used > 0 AND (entity_used, entity) < (below_used, below_entity)
                AND (quotum.share(entity_used, usual), entity_used, entity) < (last_share, last_used, last_entity)
                AND entity NOT IN (SELECT entity FROM own) AND quotum.is_latest(counters, moment)
            ORDER BY entity_used DESC, entity DESC LIMIT most
        ) AS fullest
    ), page AS (
        SELECT array_agg(share) AS shares, array_agg(used) AS uses,
            array_agg(ROW(tenant, cap, entity, moment, NULL)::quotum.counter_key) AS keys
        FROM (
            SELECT * FROM candidates, quotum.share(used, ceiling) AS share
            WHERE (share, used, entity COLLATE "C") < (last_share, last_used, last_entity)
            ORDER BY share DESC, used DESC, entity COLLATE "C" DESC LIMIT most
        ) AS ranked
    )
    SELECT shares[place], uses[place], quotum.quota(loaded[place])
    FROM page, quotum.load_counters(keys, moment) AS loaded, generate_subscripts(keys, 1) AS place
    ORDER BY place;
END
$$;

CREATE FUNCTION quotum.gather(tenant text, after bigint, through bigint, earliest timestamp with time zone, latest timestamp with time zone, moment timestamp with time zone) RETURNS integer
    LANGUAGE plpgsql
    AS $$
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

CREATE TABLE quotum.orders (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id text DEFAULT ('ord_'::text || replace((gen_random_uuid())::text, '-'::text, ''::text)) NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL,
    due_on date NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    total_minor bigint DEFAULT 0 NOT NULL,
    items_total_minor bigint DEFAULT 0 NOT NULL,
    fixed_amount boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone NOT NULL,
    closed_at timestamp with time zone,
    sequence bigint NOT NULL,
    CONSTRAINT open_means_not_closed CHECK (((status = 'open'::text) = (closed_at IS NULL))),
    CONSTRAINT orders_status_check CHECK ((status = ANY (ARRAY['open'::text, 'paid'::text, 'canceled'::text])))
)
WITH (fillfactor='80');

CREATE FUNCTION quotum.generate_orders(tenant_ids text[], customer_ids text[], moment timestamp with time zone) RETURNS TABLE(bill quotum.orders, is_new boolean)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    due quotum.recurring_sales[];
    first_new bigint;
    touched quotum.orders[] := '{}';
BEGIN
    LOOP
        due := ARRAY(
            SELECT sale FROM (
                SELECT DISTINCT tenant, customer, (
                    SELECT (moment AT TIME ZONE time_zone)::date FROM quotum.tenants WHERE id = tenant
                ) AS today
                FROM unnest(tenant_ids, customer_ids) AS each (tenant, customer)
            ) AS wanted, LATERAL (
                -- The order picks the index, even if the statistics know of only one customer.
                SELECT sale FROM quotum.recurring_sales AS sale
                WHERE (tenant_id, customer_id) = (tenant, customer) ORDER BY sequence OFFSET 0
            ) AS theirs
            WHERE (sale).next_due_on <= today
            ORDER BY (sale).sequence
        );
        EXIT WHEN cardinality(due) = 0;

        WITH made AS (
            INSERT INTO quotum.orders (tenant_id, customer_id, currency, due_on, created_at)
            SELECT tenant_id, customer_id, currency, next_due_on, moment
            FROM unnest(due) GROUP BY 1, 2, 3, 4 ORDER BY min(sequence)
            ON CONFLICT (tenant_id, customer_id, due_on, currency) WHERE status = 'open' DO NOTHING
            RETURNING sequence
        )
        SELECT least(first_new, min(sequence)) INTO first_new FROM made;

        WITH placed AS MATERIALIZED (
            SELECT due[place] AS sale, (
                SELECT orders FROM quotum.orders
                WHERE (tenant_id, customer_id, due_on, currency) = (
                    due[place].tenant_id, due[place].customer_id, due[place].next_due_on,
                    due[place].currency
                ) AND status = 'open'
            ) AS target, (
                SELECT products FROM quotum.products
                WHERE (tenant_id, id) = (due[place].tenant_id, due[place].product_id)
            ) AS product
            FROM generate_subscripts(due, 1) AS place
        ), added AS (
            INSERT INTO quotum.order_items (
                tenant_id, recurring_sale_id, month, order_id, product_id, product_name, quantity,
                unit_price_minor, discount_percent, total_minor, installment, payment_method,
                payment_link
            )
            SELECT (sale).tenant_id, (sale).id, quotum.month_of((sale).next_due_on), (target).id,
                (product).id, (product).name, (sale).quantity, (sale).unit_price_minor,
                (sale).discount_percent, (sale).total_minor, quotum.next_installment(sale),
                (sale).payment_method, quotum.payment_link(sale, product)
            FROM placed
        )
        SELECT touched || array_agg(target) INTO touched FROM placed;

        UPDATE quotum.recurring_sales AS sale SET
            installments_billed = sale.installments_billed + 1,
            next_due_on = CASE WHEN sale.installments_billed + 1 >= sale.installments THEN NULL
                ELSE quotum.next_due(sale, sale.next_due_on + 1)
            END
        FROM unnest(due) AS billed WHERE (sale.tenant_id, sale.id) = (billed.tenant_id, billed.id);
    END LOOP;

    RETURN QUERY
    UPDATE quotum.orders SET (total_minor, items_total_minor, fixed_amount)
        = (SELECT * FROM quotum.order_totals(orders))
    FROM (SELECT DISTINCT tenant_id, id FROM unnest(touched)) AS each
    WHERE (orders.tenant_id, orders.id) = (each.tenant_id, each.id)
    RETURNING orders, sequence >= first_new IS TRUE;
END
$$;

CREATE FUNCTION quotum.give_back(request quotum.request, entries quotum.entry[], moment timestamp with time zone) RETURNS quotum.quota[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    tenant text := entries[1].tenant_id;
    keys quotum.counter_key[] := ARRAY(
        SELECT DISTINCT quotum.key_of(tenant, posting)
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting
    );
    restored record := quotum.restore_draws(tenant, entries, keys, moment);
    counters quotum.counters[] := restored.counters;
    settled numeric[] := restored.settled;
    prepaid numeric[] := restored.prepaid;
    moved numeric[] := restored.moved;
    entry quotum.entry;
    posting quotum.posting;
    postings quotum.posting[];
    slot integer;
    shown integer[] := '{}';
    counter quotum.counters;
    announced record;
    posted quotum.entry[];
    events quotum.event[];
    quotas quotum.quota[];
BEGIN
    FOREACH entry IN ARRAY entries LOOP
        postings := NULL;
        FOR posting IN SELECT * FROM quotum.postings_of(entry) LOOP
            slot := array_position(keys, quotum.key_of(tenant, posting));
            counter := counters[slot];
            IF posting.rate IS NULL AND slot <> ALL (shown) THEN
                shown := shown || slot;
            END IF;
            CONTINUE WHEN posting.amount = 0 AND coalesce(moved[slot], 0) = 0;
            IF counter.tenant_id IS NULL OR quotum.has_passed(counter, moment) THEN
                -- No counter takes it, but reports still sum what a pool spent.
                IF posting.rate IS NOT NULL AND posting.dimension = ANY (quotum.spendable()) THEN
                    postings := postings || posting;
                END IF;
                CONTINUE;
            END IF;
            IF entry.operation = 'refund' THEN -- A correction may have lowered a cap.
                posting.amount := greatest(posting.amount, counter.reserved - counter.used);
            END IF;
            counter.used := counter.used + posting.amount;
            IF entry.operation IN ('unreserve', 'lapse') THEN
                counter.reserved := counter.reserved + posting.amount;
                counter.used := counter.used + coalesce(moved[slot], 0);
                posting.amount := posting.amount + coalesce(moved[slot], 0);
                moved[slot] := NULL;
            ELSIF entry.operation IN ('settle', 'forfeit') THEN
                IF entry.operation = 'forfeit' THEN
                    counter.unreported := greatest(coalesce(counter.unreported, 0) + posting.amount, 0);
                END IF;
                announced := quotum.announce(request, counters[slot], moment, counter);
                counter := announced.counter;
                events := events || announced.events;
            ELSIF posting.rate IS NULL THEN
                announced := quotum.throttle(counter, ARRAY[
                    quotum.usage_event('quota.refunded', request, quotum.quota(counter), -posting.amount)
                ], moment);
                counter := announced.counter;
                events := events || announced.events;
            END IF;
            IF (counter.terms).spend_limit IS NOT NULL THEN
                counter.revision := NULL;
            END IF;
            counters[slot] := counter;
            -- What is prepaid goes with the usage that it pays for, so that no dispatch parts them.
            IF prepaid[slot] <> 0 THEN
                settled[slot] := settled[slot] - greatest(posting.amount, 0);
                posting.prepaid := nullif(prepaid[slot] - least(greatest(prepaid[slot], 0), settled[slot]), 0);
                prepaid[slot] := prepaid[slot] - coalesce(posting.prepaid, 0);
            END IF;
            IF posting.rate IS NULL THEN
                entry.prepaid := posting.prepaid;
                entry.used_after := quotum.used(counter);
            ELSE
                postings := postings || posting;
            END IF;
        END LOOP;
        CONTINUE WHEN entry.quantity = 0;
        entry.used_after := coalesce(entry.used_after, 0);
        entry.postings := postings;
        posted := array_append(posted, entry);
    END LOOP;

    FOREACH slot IN ARRAY shown LOOP
        CONTINUE WHEN counters[slot].tenant_id IS NULL;
        quotas := array_append(quotas, quotum.quota(counters[slot]));
    END LOOP;
    IF posted IS NOT NULL THEN
        PERFORM quotum.post(
            ARRAY(SELECT stored FROM unnest(counters) AS stored WHERE NOT quotum.has_passed(stored, moment)),
            posted, NULL, events, moment
        );
    END IF;
    RETURN coalesce(quotas, '{}');
END
$$;

CREATE FUNCTION quotum.given(counted text, held_plan text, held_version integer, subscription quotum.subscriptions, override numeric) RETURNS TABLE(planned quotum.plan_limits, seats bigint, extra numeric)
    LANGUAGE sql STABLE
    AS $$
    SELECT
        (
            SELECT plan_limits FROM quotum.plan_limits
            WHERE (plan, version, dimension) = (held_plan, held_version, counted)
        ),
        CASE WHEN override IS NULL THEN coalesce(subscription.quantity, 1) END,
        coalesce(override, CASE WHEN subscription.add_ons <> '{}' THEN
            (SELECT sum(added) FROM quotum.add_on_limits(subscription, counted))
        END)
$$;

CREATE FUNCTION quotum.given_from(tenant text, counted quotum.dimensions, instant timestamp with time zone, OUT until timestamp with time zone, OUT subscription quotum.subscriptions, OUT planned quotum.plan_limits, OUT allowance numeric, OUT included numeric, OUT carriable numeric) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    held quotum.past_rights := quotum.rights_from(tenant, instant);
    given record;
BEGIN
    IF held.plan IS NULL THEN
        -- A version that seems to come from the future was made before a test clock was set back.
        SELECT max(plan), max(version) FILTER (WHERE since <= instant),
            least(held.until, min(since) FILTER (WHERE since > instant))
        INTO held.plan, held.plan_version, held.until
        FROM quotum.catalog JOIN quotum.plan_versions ON plan = default_plan, LATERAL (
            SELECT CASE WHEN created_at <= quotum.business_time() THEN created_at ELSE '-infinity' END
        ) AS made (since);
    END IF;
    until := held.until;
    subscription := jsonb_populate_record(subscription, held.subscription);
    SELECT * INTO given FROM quotum.given(
        counted.id, held.plan, held.plan_version, subscription, quotum.overridden(held.limits -> counted.id)
    );
    planned := given.planned;
    allowance := quotum.allowance(planned, given.seats, given.extra, quotum.role(counted) IS NOT NULL);
    included := quotum.included(counted.id, held.plan, held.plan_version, subscription.quantity);
    carriable := CASE WHEN planned.rolls_over THEN least(allowance, included) END;
END
$$;

CREATE FUNCTION quotum.grace_deadline(held quotum.subscriptions, grace_days integer) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN held.status = 'past_due' THEN held.past_due_since + grace_days * interval '24 hours'
    END
$$;

CREATE FUNCTION quotum.granted(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT counter.granted + coalesce(counter.other_granted, 0)
$$;

CREATE FUNCTION quotum.grants_at(held quotum.subscriptions, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN moment < (
        SELECT quotum.grants_until(held, time_zone, grace_days)
        FROM quotum.tenants, quotum.catalog WHERE id = held.tenant_id
    );
END
$$;

CREATE FUNCTION quotum.grants_until(held quotum.subscriptions, time_zone text, grace_days integer) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN held.status IN ('active', 'trialing', 'past_due') THEN least(
            quotum.trial_deadline(held),
            quotum.grace_deadline(held, grace_days),
            quotum.term_deadline(held, time_zone),
            held.cancel_at,
            held.pause_at,
            'infinity'
        )
        ELSE '-infinity'
    END
$$;

CREATE FUNCTION quotum.guard_closes() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    open text := current_setting('quotum.open_parts', true);
    -- TRUNCATE is summed beforehand, while there are rows to sum.
    changes jsonb := CASE WHEN TG_OP <> 'TRUNCATE' OR TG_WHEN = 'BEFORE' THEN
        nullif(current_setting('quotum.guarded_changes', true), '')
    END;
    counted text;
    nothing text;
    net quotum.usage_change[];
BEGIN
    IF TG_WHEN = 'AFTER' THEN
        open := set_config('quotum.open_parts', substr(open, 2), true);
    END IF;
    IF changes IS NOT NULL THEN
        -- A detached partition keeps its triggers, but no longer counts.
        SELECT dimension, ARRAY(
            SELECT ROW(tenant, dimension, change, entities)::quotum.usage_change
            FROM jsonb_to_recordset(changes) AS sums (tenant text, change bigint, entities jsonb)
        )
        INTO counted, net FROM quotum.guards
        WHERE id = TG_ARGV[0]::integer
            AND (relation = TG_RELID OR TG_RELID = ANY (quotum.family_of(relation)));
        IF NOT FOUND THEN
            PERFORM quotum.require_fresh_guard(TG_ARGV[0]::integer);
        END IF;
    END IF;

    IF current_setting('quotum.has_parts', true) = 'on' OR open <> '' THEN
        IF counted IS NOT NULL THEN
            SET CONSTRAINTS quotum.count_at_commit DEFERRED; -- The writer may have set ALL IMMEDIATE.
            INSERT INTO quotum.guard_parts (dimension, changes) VALUES (counted, changes);
            PERFORM set_config('quotum.has_parts', 'on', true);
        END IF;
        IF open = '' THEN
            PERFORM quotum.count_parts();
        END IF;
    ELSIF counted IS NOT NULL THEN
        nothing := quotum.count_guarded(net); -- Unlike PERFORM, this starts no executor.
    END IF;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.guard_differences(counted text, totals quotum.counter_change[]) RETURNS TABLE(tenant_id text, dimension text, entity text, used bigint, in_rows bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT tenant_id, dimension, entity, sum(used), sum(in_rows) FROM (
        SELECT tenant_id, dimension, entity, 0 AS used, change AS in_rows FROM unnest(totals)
        UNION ALL SELECT tenant_id, dimension, entity, used, 0 FROM quotum.counters
        UNION ALL SELECT tenant_id, dimension, entity, used, 0 FROM quotum.unclaimed_usage
    ) AS each
    WHERE dimension = ANY (ARRAY(SELECT quotum.with_its_caps(counted)))
    GROUP BY 1, 2, 3 HAVING sum(used) <> sum(in_rows) ORDER BY 1, 2, 3
$$;

CREATE FUNCTION quotum.guard_opens() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    -- Every name is qualified, which costs less than setting the search path.
    open pg_catalog.text := pg_catalog.current_setting('quotum.open_parts', true);
BEGIN
    open := pg_catalog.set_config('quotum.open_parts', pg_catalog.concat(open, '.'), true);
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.guard_triggers(guard quotum.guards) RETURNS TABLE(member regclass, name text, definition text)
    LANGUAGE sql STABLE
    AS $$
    SELECT member, format('quotum_guard_%s_%s', guard.id, step), format(
        '%s ON %s %s FOR EACH STATEMENT EXECUTE FUNCTION quotum.%s(%s)',
        timing, member, coalesce('REFERENCING ' || tables, ''),
        coalesce(function, 'sum_for_guard_' || guard.id), guard.id
    )
    FROM unnest(quotum.family_of(guard.relation)) AS member, (VALUES
        ('0_snapshot', 'BEFORE TRUNCATE', NULL, 'refuse_stale_truncate'),
        ('1_open', 'BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE', NULL, 'guard_opens'),
        ('2_insert', 'AFTER INSERT', 'NEW TABLE AS quotum_new', NULL),
        ('2_update', 'AFTER UPDATE', 'OLD TABLE AS quotum_old NEW TABLE AS quotum_new', NULL),
        ('2_delete', 'AFTER DELETE', 'OLD TABLE AS quotum_old', NULL),
        ('2_truncate', 'BEFORE TRUNCATE', NULL, NULL),
        ('3_truncate', 'BEFORE TRUNCATE', NULL, 'guard_closes'),
        ('3_close', 'AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE', NULL, 'guard_closes')
    ) AS steps (step, timing, tables, function)
$$;

CREATE FUNCTION quotum.guardable_column(relation regclass, wanted text, types regtype[]) RETURNS text
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.guardable_condition(relation regclass, condition text) RETURNS text
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.guardable_table(name text) RETURNS regclass
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.guarded_rows(guard quotum.guards, source text, sign text DEFAULT ''::text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT format(
        'SELECT %1$I, %2$s%3$s, %6$s FROM %4$s AS guarded WHERE %1$I IS NOT NULL AND (%5$s)',
        guard.tenant_column,
        sign,
        -- A negative amount must not make room.
        coalesce('greatest(' || quote_ident(guard.amount_column) || ', 0)', '1'),
        source,
        guard.condition,
        coalesce(
            'unnest(ARRAY['''', ' || string_agg(quote_literal(key), ', ') || ']), unnest(ARRAY['''', '
                || string_agg(quote_ident(value) || '::text COLLATE "C"', ', ') || '])',
            $plain$text '', text ''$plain$
        )
    )
    FROM jsonb_each_text(guard.entity_columns)
$_$;

CREATE FUNCTION quotum.guarded_totals(counted text) RETURNS quotum.counter_change[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    totals quotum.counter_change[];
BEGIN
    EXECUTE format(
        'SELECT ARRAY('
        '    SELECT total FROM (%s) AS sums,'
        '        quotum.counter_changes(ROW(tenant, $1, quotum.capped(sums.change), entities)) AS total'
        '    WHERE NOT EXISTS (SELECT FROM quotum.tombstones WHERE (realm, id) = (''tenant'', tenant))'
        ')',
        quotum.sums_with_entities(concat($none$SELECT text '', 0, text '', text '' WHERE false$none$, (
            SELECT string_agg(format(
                ' UNION ALL SELECT tenant::text COLLATE "C", amount, kind, entity'
                ' FROM (%s) AS each (tenant, amount, kind, entity)',
                quotum.guarded_rows(guards, relation::text)
            ), '')
            FROM quotum.guards JOIN pg_class ON pg_class.oid = relation WHERE dimension = counted
        )))
    ) INTO totals USING counted;
    RETURN totals;
END
$_$;

CREATE FUNCTION quotum.has_lost_rollover(counter quotum.counters, counted quotum.dimensions, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    given record := quotum.given_from(counter.tenant_id, counted, counter.window_start);
BEGIN
    WHILE given.carriable IS NOT NULL AND given.until <= moment AND given.until < counter.window_end LOOP
        given := quotum.given_from(counter.tenant_id, counted, given.until);
    END LOOP;
    RETURN given.carriable IS NULL;
END
$$;

CREATE FUNCTION quotum.has_passed(counter quotum.counters, moment timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT counter.window_end + (counter.terms).lingers <= moment IS TRUE
$$;

CREATE FUNCTION quotum.has_passed_deadline(held quotum.subscriptions, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM quotum.deadlines(held) WHERE due_at <= moment);
END
$$;

CREATE FUNCTION quotum.has_place_for_lease(tenant text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM quotum.reservation_counts WHERE tenant_id = tenant AND open >= 5000);
END
$$;

CREATE FUNCTION quotum.has_room_at(counter quotum.counters, amount numeric, instant timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    terms quotum.terms := counter.terms;
    budget numeric := quotum.budget(counter) + quotum.credit_past_budget(counter);
    lacking numeric := greatest(
        amount - counter.credit + quotum.charged(counter) - coalesce(terms.allowance, 0),
        amount + quotum.used(counter) - least(budget, 9223372036854775807)
    );
    due timestamptz := counter.window_end;
    windows numeric;
BEGIN
    IF amount > budget THEN
        RETURN 'infinity';
    ELSIF amount > coalesce(terms.renewed, 0) + counter.credit THEN
        windows := ceil(least(lacking, amount - counter.credit) / nullif(terms.renewed, 0));
        due := CASE WHEN amount <= terms.renewed + terms.most_carried + counter.credit AND windows < 10000
            THEN due + (windows - 1) * interval '23 hours' -- No window that rolls over is shorter.
        END;
    ELSIF terms.lingers > '0' THEN
        SELECT coalesce(min(window_end), due) + terms.lingers INTO due FROM (
            SELECT window_end, sum(used - granted) OVER (ORDER BY window_start) AS freed
            FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
                AND window_start < counter.window_start AND window_end > instant - terms.lingers
        ) AS slices
        WHERE freed >= lacking;
    END IF;
    IF counter.reserved > 0 AND amount + counter.used > terms.spend_limit THEN
        lacking := greatest(lacking, least(
            amount + counter.used - trunc(terms.spend_limit - quotum.past_spend_cap(counter, instant), 9),
            amount + quotum.unpaid(counter) - terms.included - coalesce(counter.prepaid_credit, 0)
        ));
    END IF;
    IF lacking > 0 AND lacking <= counter.reserved + coalesce(counter.other_reserved, 0) THEN
        due := least(due, quotum.lapses_by(counter, lacking, instant));
    END IF;
    RETURN coalesce(due, 'infinity');
END
$$;

CREATE FUNCTION quotum.has_unsettled_usage(tenant text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    WHILE (quotum.dispatch(ARRAY[tenant], quotum.last_entry(), 20000)).unfinished IS NOT NULL LOOP
    END LOOP;
    RETURN EXISTS (SELECT FROM quotum.cost_batches WHERE tenant_id = tenant AND is_open);
END
$$;

CREATE FUNCTION quotum.headroom(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT least(
        coalesce((counter.terms).allowance, 0) + quotum.granted(counter),
        quotum.budget(counter),
        9223372036854775807,
        CASE WHEN counter.prepaid_credit > 0 OR (counter.terms).shared_price IS NOT NULL THEN
            counter.used + quotum.included_room(counter)
        END,
        CASE counter.announced_level WHEN 'ok' THEN
            quotum.capped(least(quotum.whole_limit(counter), quotum.budget(counter)))
                * 0.01 * (counter.terms).warn_at_percent
        END
    ) - coalesce(counter.other_used, 0)
$$;

CREATE FUNCTION quotum.held_by(reservation quotum.reservations) RETURNS quotum.decisions
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    decision quotum.decisions;
    quota quotum.quota;
BEGIN
    IF reservation.holder IS NULL THEN
        RETURN quotum.decision_of(reservation.tenant_id, reservation.idempotency_key);
    END IF;
    quota.dimension := reservation.dimension;
    quota.window_start := reservation.window_start;
    decision.tenant_id := reservation.tenant_id;
    decision.idempotency_key := reservation.idempotency_key;
    decision.decided_at := reservation.renewed_at;
    decision.labels := reservation.labels;
    decision.quotas := ARRAY[quota];
    decision.outstanding := ARRAY[reservation.held];
    decision.postings := quotum.at_rates(reservation.postings, reservation.held);
    RETURN decision;
END
$$;

CREATE FUNCTION quotum.held_by_entities(cap quotum.counters, counters quotum.counters[]) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT coalesce(sum(firm), 0) FROM (
            SELECT DISTINCT ON (entity) used - reserved AS firm
            FROM (SELECT 1 AS age, * FROM unnest(counters) UNION ALL SELECT 2, * FROM quotum.counters) AS each
            WHERE (tenant_id, dimension) = (cap.tenant_id, cap.dimension) AND entity <> ''
            ORDER BY entity, age
        ) AS latest
    );
END
$$;

CREATE FUNCTION quotum.held_counters(keys quotum.counter_key[]) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT key.ordinality FROM unnest(keys) WITH ORDINALITY AS key, LATERAL (
            SELECT ctid AS place FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                AND window_start <= key.instant
            ORDER BY window_start DESC LIMIT 1
        ) AS latest
        WHERE (SELECT true FROM quotum.counters WHERE ctid = place FOR NO KEY UPDATE SKIP LOCKED) IS NULL
    );
END
$$;

CREATE FUNCTION quotum.holds_all(searched text, words text[]) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT NOT EXISTS (SELECT FROM unnest(words) AS word WHERE strpos(searched, word) = 0) $$;

CREATE FUNCTION quotum.import_usage(tenant_ids text[], dimensions text[], quantities bigint[], correlation text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    moment timestamptz;
    refused quotum.answer;
BEGIN
    -- Row policies do not hold in here.
    IF EXISTS (SELECT FROM unnest(tenant_ids) AS id WHERE quotum.may_reach(id) IS NOT TRUE) THEN
        RAISE EXCEPTION 'the credential is bound to another tenant'
            USING ERRCODE = 'insufficient_privilege';
    END IF;
    -- At a stricter level, the reads that follow a gate would date from before the wait.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'importing usage needs READ COMMITTED' USING ERRCODE = 'QT003';
    END IF;
    PERFORM FROM quotum.tenants WHERE id = ANY (tenant_ids) ORDER BY id FOR NO KEY UPDATE;
    moment := quotum.business_time();
    PERFORM quotum.lapse(tenant_id, moment) FROM quotum.reservation_counts
    WHERE tenant_id = ANY (tenant_ids) AND open > 0;
    IF EXISTS (
        SELECT FROM quotum.dimensions AS known WHERE is_guarded AND id = ANY (import_usage.dimensions)
    ) THEN
        RAISE EXCEPTION 'a guard counts that dimension from its rows' USING ERRCODE = 'QT013';
    END IF;

    SELECT * INTO refused FROM unnest(quotum.count_requests(ARRAY(
        SELECT quotum.request('import', wanted.tenant_id, wanted.dimension, quantity, 'import', correlation)
        FROM unnest(tenant_ids, dimensions, quantities) AS wanted (tenant_id, dimension, quantity)
        WHERE quantity > 0 AND NOT EXISTS (
            SELECT FROM quotum.billing_events
            WHERE tenant_id = wanted.tenant_id AND type = 'quota.usage_imported'
                AND data ->> 'dimension' = wanted.dimension
        )
    ), NULL, NULL, (SELECT relations FROM quotum.catalog), moment)) AS answer
    WHERE outcome <> 'allowed' LIMIT 1;
    IF refused.outcome = 'is_cap' THEN
        RAISE invalid_parameter_value
            USING MESSAGE = format('%s is a cap. Import the use of what it caps', refused.dimension);
    ELSIF FOUND THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format('cannot count that much %s', refused.dimension);
    END IF;
END
$$;

CREATE FUNCTION quotum.incarnation() RETURNS integer
    LANGUAGE sql STABLE
    AS $$
    SELECT hashtext(
        extract(epoch FROM pg_postmaster_start_time())::text || pg_relation_filepath('quotum.ledger')
    )
$$;

CREATE FUNCTION quotum.included(counted text, held_plan text, held_version integer, seats bigint, meter uuid DEFAULT NULL::uuid) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT coalesce(
            coalesce((terms.included -> counted)::numeric, 0)
                + (included_per_seat -> counted)::numeric * coalesce(seats, 1),
            (terms.included -> counted)::numeric,
            meters.included
        )
        FROM quotum.meters
        LEFT JOIN quotum.plan_versions AS terms ON (plan, version) = (held_plan, held_version)
        WHERE dimension = counted AND coalesce(meters.id = meter, until IS NULL)
    );
END
$$;

CREATE FUNCTION quotum.included_in(counter quotum.counters, by_plan numeric) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN quotum.rollover_balance(counter) + greatest(by_plan, (
        SELECT included FROM quotum.included_usage
        WHERE (tenant_id, dimension, window_start)
            = (counter.tenant_id, counter.dimension, counter.window_start)
    ));
END
$$;

CREATE FUNCTION quotum.included_room(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT greatest((counter.terms).included - quotum.unpaid(counter), 0)
$$;

CREATE FUNCTION quotum.install_guard("table" text, tenant_column text, dimension text, condition text DEFAULT NULL::text, amount_column text DEFAULT NULL::text, entity_columns jsonb DEFAULT NULL::jsonb) RETURNS text
    LANGUAGE plpgsql
    SET lock_timeout TO '30s'
    AS $$
#variable_conflict use_variable
DECLARE
    integers regtype[] := '{smallint, integer, bigint}';
    ids regtype[] := '{text, varchar, bpchar, uuid}'::regtype[] || integers;
    earlier quotum.guards;
    guard quotum.guards;
BEGIN
    PERFORM quotum.begin_guard_change();
    PERFORM quotum.require_guardable(dimension);
    guard.relation := quotum.guardable_table("table");
    guard.name := (pg_identify_object('pg_class'::regclass, guard.relation, 0)).identity;
    guard.dimension := dimension;
    guard.tenant_column := quotum.guardable_column(guard.relation, tenant_column, ids);
    PERFORM quotum.require_guarded_kinds(dimension, coalesce(entity_columns, '{}'));
    guard.entity_columns := (
        SELECT jsonb_object_agg(key, quotum.guardable_column(guard.relation, value, ids))
        FROM jsonb_each_text(entity_columns)
    );
    guard.condition := quotum.guardable_condition(guard.relation, coalesce(condition, 'true'));
    IF amount_column IS NOT NULL THEN
        guard.amount_column := quotum.guardable_column(guard.relation, amount_column, integers);
    END IF;

    -- Those whose table is gone, or has become a part of this one and would count twice.
    PERFORM quotum.drop_guard(guards) FROM quotum.guards
    WHERE guards.dimension = dimension AND relation <> guard.relation
        AND quotum.family_of(relation) <@ quotum.family_of(guard.relation);
    DELETE FROM quotum.guards WHERE (relation, guards.dimension) = (guard.relation, dimension)
    RETURNING * INTO earlier;
    guard.id := coalesce(earlier.id, nextval(pg_get_serial_sequence('quotum.guards', 'id')));
    INSERT INTO quotum.guards OVERRIDING SYSTEM VALUE SELECT (guard).*;
    PERFORM quotum.create_guard_triggers(guard);
    PERFORM quotum.recount_guarded(dimension);
    IF guard IS DISTINCT FROM earlier THEN
        PERFORM quotum.log_guard('guard.installed', guard);
    END IF;
    RETURN guard.name;
END
$$;

CREATE FUNCTION quotum.invoice_deadline(batch quotum.cost_batches, grace interval) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    item quotum.stripe_items;
    period_end timestamptz;
BEGIN
    SELECT * INTO item FROM quotum.paying_items(batch.tenant_id, batch.event_name, batch.stamped_at)
    WHERE customer_id = batch.customer_id LIMIT 1;
    IF NOT FOUND THEN
        RETURN batch.period_end + grace;
    END IF;
    period_end := upper(quotum.item_period(item, batch.stamped_at));
    IF item.is_cut_short AND item.until < period_end THEN
        RETURN item.until - interval '1 microsecond';
    END IF;
    RETURN least(period_end, item.until) + grace;
END
$$;

CREATE FUNCTION quotum.invoice_fault(batch quotum.cost_batches) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    items quotum.stripe_items[] := ARRAY(
        SELECT quotum.paying_items(batch.tenant_id, batch.event_name, batch.stamped_at)
    );
    -- The batch may span a change of payer that was not known when it was made.
    first_payers text[] := ARRAY(
        SELECT customer_id
        FROM quotum.paying_items(batch.tenant_id, batch.event_name, batch.first_used_at)
    );
    item quotum.stripe_items;
BEGIN
    IF batch.state <> 'settled' THEN
        RETURN CASE WHEN (batch.state, batch.reason) = ('unbilled', 'no_customer')
            AND (items <> '{}' OR first_payers <> '{}') THEN 'never_sent' END;
    END IF;
    SELECT * INTO item FROM unnest(items) WHERE customer_id = batch.customer_id LIMIT 1;
    IF NOT FOUND THEN
        -- Stripe bills by customer, so another tenant's item will do.
        SELECT * INTO item FROM quotum.stripe_items AS each
        WHERE customer_id = batch.customer_id AND quotum.item_life(each) @> batch.stamped_at
            AND quotum.meter_match(each, batch.event_name) IS NOT NULL
        ORDER BY is_cut_short LIMIT 1;
        IF FOUND AND items <> '{}' THEN
            RETURN 'wrong_customer';
        ELSIF NOT FOUND THEN
            RETURN CASE WHEN EXISTS (SELECT FROM quotum.stripe_items WHERE is_metered) OR EXISTS (
                SELECT FROM quotum.stripe_items
                WHERE tenant_id = batch.tenant_id OR customer_id = batch.customer_id
            ) THEN 'no_subscription' END;
        END IF;
    END IF;

    IF first_payers <> '{}' AND batch.customer_id <> ALL (first_payers) THEN
        RETURN 'partly_wrong_customer';
    ELSIF item.is_cut_short AND item.until < upper(quotum.item_period(item, batch.stamped_at)) THEN
        IF batch.is_late OR batch.last_sent_at >= upper(quotum.item_life(item)) THEN
            RETURN 'sent_after_the_end';
        ELSIF item.lacks_final_invoice THEN
            RETURN 'no_final_invoice';
        END IF;
    END IF;
    RETURN (
        SELECT 'billed_twice' FROM unnest(items) AS each
        WHERE customer_id = batch.customer_id AND batch.stamped_at >= until IS NOT TRUE
            AND quotum.meter_match(each, batch.event_name) = 3
        HAVING count(DISTINCT subscription_id) > 1
    );
END
$$;

CREATE FUNCTION quotum.is_billed(window_kind text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT window_kind IN ('billing_period', 'billing_month') $$;

CREATE FUNCTION quotum.is_denial(outcome text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT outcome IN ('no_subscription', 'not_in_plan', 'limit_exceeded', 'budget_exceeded')
$$;

CREATE FUNCTION quotum.is_due_gateway_cancellation(held quotum.subscriptions, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT cancel_at_gateway AND held.past_due_since + grace_days * interval '24 hours'
            BETWEEN coalesce(held.imported_at, '-infinity') AND moment
        FROM quotum.catalog
    ) AND (
        -- One with only metered prices may be another product's, unless they surely bill our meters.
        held.plan <> '' OR held.add_ons <> '{}' OR EXISTS (
            SELECT FROM quotum.stripe_items AS item, quotum.meters
            WHERE item.subscription_id = held.gateway_subscription_id
                AND quotum.meter_match(item, event_name) = 3
        )
    ) AND NOT EXISTS (
        SELECT FROM quotum.notices
        WHERE (tenant_id, subscription_id, kind) = (held.tenant_id, held.id, 'gateway_cancellation')
            AND about >= held.past_due_since
    );
END
$$;

CREATE FUNCTION quotum.is_due_membership_expiry(held quotum.subscriptions, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    term_end timestamptz := (
        SELECT quotum.term_deadline(held, time_zone) FROM quotum.tenants WHERE id = held.tenant_id
    );
BEGIN
    RETURN term_end <= moment AND term_end > coalesce(held.imported_at, '-infinity')
        AND NOT EXISTS (
            SELECT FROM quotum.notices
            WHERE tenant_id = held.tenant_id AND kind = 'membership_expiry' AND (
                subscription_id = held.id
                OR renewed_by IS NULL AND about >= least(held.ended_at, term_end)
            )
        );
END
$$;

CREATE FUNCTION quotum.is_due_trial_warning(held quotum.subscriptions, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN held.trial_ends_at > moment
        AND held.trial_ends_at
            <= moment + (SELECT trial_warning_days FROM quotum.catalog) * interval '24 hours'
        AND quotum.grants_at(held, moment)
        AND NOT EXISTS (
            SELECT FROM quotum.notices
            WHERE (tenant_id, subscription_id, kind, about)
                = (held.tenant_id, held.id, 'trial_warning', held.trial_ends_at)
        );
END
$$;

CREATE FUNCTION quotum.is_entity_id(entity text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT length(entity) <= 255 AND entity !~ E'[\x01-\x1f\x7f]'
$$;

CREATE FUNCTION quotum.is_idle_cap(counter quotum.counters) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ((counter.terms).role = 'cap' AND (counter.terms).allowance = 'Infinity') IS TRUE
        AND quotum.budget(counter) IS NULL
$$;

CREATE FUNCTION quotum.is_latest(counter quotum.counters, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN quotum.next_window_start(counter) <= moment IS NOT TRUE;
END
$$;

CREATE FUNCTION quotum.is_spent(counter quotum.counters, moment timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT quotum.has_passed(
        counter, CASE WHEN counter.announced_at IS NULL THEN moment ELSE moment - interval '1 hour' END
    )
$$;

CREATE TABLE quotum.gateway_events (
    gateway text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    source text NOT NULL,
    as_of timestamp with time zone NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    named_tenant text NOT NULL COLLATE pg_catalog."C",
    report jsonb,
    tenant_id text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL,
    parked_for text,
    received_at timestamp with time zone NOT NULL,
    sequence bigint NOT NULL,
    CONSTRAINT gateway_events_outcome_check CHECK ((outcome = ANY (ARRAY['applied'::text, 'stale'::text, 'ignored'::text, 'parked'::text]))),
    CONSTRAINT gateway_events_source_check CHECK ((source = ANY (ARRAY['event'::text, 'fetch'::text, 'import'::text]))),
    CONSTRAINT parked_events_say_why CHECK (((outcome = 'parked'::text) = (parked_for IS NOT NULL)))
);

CREATE FUNCTION quotum.is_spent(event quotum.gateway_events, cutoff timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    -- A pack can be refunded at any time, and one that was dismissed must never be granted.
    IF EXISTS (
        SELECT FROM quotum.gateway_events
        WHERE (gateway, subject) = (event.gateway, event.subject) AND subject <> ''
            AND report @> '{"order": {"is_paid": true}}'
    ) THEN
        RETURN false;
    END IF;
    RETURN event.report IS NULL OR event.outcome <> 'parked' AND (
        NOT EXISTS (
            SELECT FROM quotum.subscriptions
            WHERE (gateway, gateway_subscription_id) = (event.gateway, event.subject)
                AND coalesce(ended_at, 'infinity') >= cutoff
        )
        OR EXISTS (
            SELECT FROM quotum.gateway_events
            WHERE (gateway, subject) = (event.gateway, event.subject) AND subject <> ''
                AND as_of > event.as_of AND outcome = 'applied'
                AND report @> '{"status": "active", "is_collection_paused": false}'
        )
    );
END
$$;

CREATE FUNCTION quotum.is_unopened_session(counter quotum.counters, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN counter.window_end > moment
        AND (SELECT window_kind = 'session' FROM quotum.dimensions WHERE id = counter.dimension)
        AND NOT EXISTS (
            SELECT FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (counter.tenant_id, counter.dimension, counter.entity, counter.window_start)
        );
END
$$;

CREATE FUNCTION quotum.is_unsettled(tenant text, entry bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN entry > quotum.dispatch_position(tenant) OR EXISTS (
        SELECT FROM quotum.cost_batches
        WHERE tenant_id = tenant AND is_open AND entry BETWEEN first_entry AND last_entry
    );
END
$$;

CREATE FUNCTION quotum.is_usage(operation text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT operation NOT IN ('reserve', 'unreserve', 'lapse', 'forfeit', 'set', 'carried_forward')
$$;

CREATE TABLE quotum.stripe_items (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    subscription_id text NOT NULL COLLATE pg_catalog."C",
    price_id text NOT NULL COLLATE pg_catalog."C",
    since timestamp with time zone NOT NULL,
    until timestamp with time zone,
    customer_id text NOT NULL COLLATE pg_catalog."C",
    is_metered boolean,
    stripe_meter_id text NOT NULL COLLATE pg_catalog."C",
    first_seen_at timestamp with time zone NOT NULL,
    trial_end timestamp with time zone,
    periods tstzrange[] NOT NULL,
    period_length interval NOT NULL,
    anchor timestamp with time zone NOT NULL,
    is_cut_short boolean NOT NULL,
    lacks_final_invoice boolean NOT NULL,
    is_reviewed boolean NOT NULL
);

CREATE FUNCTION quotum.item_life(item quotum.stripe_items) RETURNS tstzrange
    LANGUAGE sql STABLE
    AS $$
    SELECT tstzrange(item.since, item.until + item.is_cut_short::integer * interval '1 second')
$$;

CREATE FUNCTION quotum.item_period(item quotum.stripe_items, instant timestamp with time zone) RETURNS tstzrange
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    months integer := 12 * date_part('year', item.period_length)
        + date_part('month', item.period_length);
    period tstzrange;
    next_start timestamptz;
    bound timestamptz;
BEGIN
    SELECT (array_agg(each ORDER BY each DESC) FILTER (WHERE lower(each) <= instant))[1],
        min(lower(each)) FILTER (WHERE lower(each) > instant)
    INTO period, next_start FROM unnest(item.periods) AS each;
    bound := coalesce(upper(period), next_start, item.anchor);
    IF period @> instant THEN
        NULL;
    ELSIF months > 0 THEN
        period := quotum.months_from(bound, item.anchor, months, instant, 'UTC');
    ELSE
        bound := date_bin(item.period_length, instant, bound);
        period := tstzrange(bound, bound + extract(epoch FROM item.period_length) * interval '1 second');
    END IF;
    RETURN period * tstzrange(NULL, next_start);
END
$$;

CREATE FUNCTION quotum.judge(request quotum.request, steps quotum.step[], counters quotum.counters[], held integer[], moment timestamp with time zone, OUT answer quotum.answer, OUT needs quotum.need[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    instant timestamptz := least(request.occurred_at, moment);
    step quotum.step;
    counter quotum.counters;
    fault text;
    denial text;
    is_enforced boolean;
    observed text;
    payer text;
BEGIN
    FOREACH step IN ARRAY steps LOOP
        counter := quotum.counter_of(step, counters);
        -- A pass holds one window of each counter, so a request for another waits for the next.
        IF instant < counter.window_start OR instant >= counter.valid_until
            OR instant > counter.window_start AND counter.used = 0 AND (counter.terms).lingers = '0'
                AND quotum.is_unopened_session(counter, moment)
        THEN
            answer := quotum.answer('again');
            RETURN;
        END IF;
        fault := coalesce(
            CASE WHEN request.operation <> 'guard' AND request.quantities[step.item] > 0 IS NOT TRUE
                THEN 'malformed'
            END,
            quotum.fault(request.operation, counter, step.total),
            CASE WHEN step.slot = ANY (held) AND request.operation <> 'dry_run' THEN 'busy' END
        );
        -- A release that names no entity frees only what no entity holds.
        IF request.operation = 'release' AND fault IS NULL AND (counter.terms).needs_entity IS NOT NULL
            AND (counter.terms).is_stock AND -step.total > counter.used - counter.reserved
            AND -step.total > counters[step.capped].used - counters[step.capped].reserved
                - quotum.held_by_entities(counter, counters)
        THEN
            fault := 'held_by_entities';
        END IF;
        denial := CASE WHEN step.amount > 0 AND coalesce(fault, 'overflow') = 'overflow' THEN
            quotum.denial(counter, step.total)
        END;
        is_enforced := NOT (counter.terms).is_observed AND request.operation NOT IN ('record', 'import');

        IF denial IS NOT NULL AND is_enforced THEN
            answer.dimension := coalesce(answer.dimension, counter.dimension);
            answer.outcome := coalesce(answer.outcome, denial);
        ELSIF denial IS NOT NULL AND fault IS NULL THEN
            observed := coalesce(observed, counter.dimension);
            answer.would_deny := coalesce(answer.would_deny, denial);
        ELSIF fault IS NOT NULL AND quotum.is_denial(answer.outcome) IS NOT FALSE THEN
            answer.dimension := coalesce(counter.dimension, request.dimensions[step.item]);
            answer.outcome := fault;
        END IF;
        IF is_enforced AND (counter.terms).needs_entity IS NULL
            AND (denial IS NOT NULL OR NOT quotum.has_passed(counter, moment))
        THEN
            payer := CASE WHEN step.is_allowance_only THEN counters[step.capped].dimension
                WHEN (counter.terms).role IS NULL THEN counter.dimension
            END;
            needs := needs || ROW(
                counter.dimension, (counter.terms).role IS NOT NULL, (counter.terms).seats,
                (counter.terms).extra, quotum.carried_units(counter), quotum.charged(counter),
                counter.credit,
                -- No plan helps with an error or with a budget.
                CASE WHEN fault IS NULL AND step.total > quotum.budget_room(counter) IS NOT TRUE
                    THEN step.total
                END,
                payer, CASE WHEN denial IS NOT NULL THEN quotum.shortfall(counter, step.total) END
            )::quotum.need;
        END IF;
        IF (counter.terms).shared_price IS NOT NULL THEN
            counters := quotum.after_spending(counters, step);
        END IF;
    END LOOP;

    IF answer.outcome IS NULL THEN
        answer.outcome := 'allowed';
        answer.dimension := observed;
    ELSE
        answer.would_deny := NULL;
    END IF;
END
$$;

CREATE FUNCTION quotum.keep_included() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    ended timestamptz := least(
        quotum.business_time(),
        CASE WHEN NEW.period_start > OLD.period_start THEN NEW.period_start END,
        OLD.next_plan_at
    );
BEGIN
    INSERT INTO quotum.included_usage AS kept
    SELECT OLD.tenant_id, meters.dimension, last_window.window_start, allowance, 0
    FROM quotum.meters,
        quotum.capped(quotum.included(meters.dimension, OLD.plan, OLD.plan_version, OLD.quantity)) AS allowance,
        LATERAL (
            SELECT window_start FROM quotum.counters
            WHERE (tenant_id, dimension, entity) = (OLD.tenant_id, meters.dimension, '')
                -- A window that opens at a renewal or a scheduled change is the new plan's.
                AND window_start <= ended AND window_start IS DISTINCT FROM OLD.next_plan_at
                AND (window_start < NEW.period_start OR NEW.period_start <= OLD.period_start)
                    IS NOT FALSE
            ORDER BY window_start DESC LIMIT 1
        ) AS last_window
    WHERE until IS NULL AND allowance > 0
    ON CONFLICT (tenant_id, dimension, window_start)
    DO UPDATE SET included = greatest(kept.included, excluded.included);
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.keep_rights() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    tenant text := coalesce(OLD.tenant_id, NEW.tenant_id);
    moment timestamptz;
    instant timestamptz;
    held quotum.past_rights;
BEGIN
    IF TG_TABLE_NAME = 'overrides' THEN
        IF (NEW.kind = 'limit' AND NEW.entity = '' OR OLD.kind = 'limit' AND OLD.entity = '') IS NOT TRUE THEN
            RETURN coalesce(NEW, OLD);
        END IF;
    END IF;
    PERFORM FROM quotum.tenants WHERE id = tenant FOR NO KEY UPDATE;
    moment := quotum.business_time();
    SELECT greatest(rights_since, created_at) INTO instant FROM quotum.tenants
    WHERE id = tenant AND (
        EXISTS (SELECT FROM quotum.subscriptions WHERE tenant_id = tenant)
        OR EXISTS (SELECT FROM quotum.overrides WHERE tenant_id = tenant)
    );
    IF instant > moment THEN -- A test clock has been set back.
        DELETE FROM quotum.past_rights WHERE tenant_id = tenant AND until > moment;
        instant := (SELECT rights_since FROM quotum.tenants WHERE id = tenant);
    END IF;
    WHILE instant < moment LOOP
        held := quotum.rights_from(tenant, instant);
        held.until := least(held.until, moment);
        INSERT INTO quotum.past_rights SELECT held.* WHERE num_nonnulls(held.subscription, held.limits) > 0;
        instant := held.until;
    END LOOP;
    UPDATE quotum.tenants SET rights_since = moment WHERE id = tenant;
    RETURN coalesce(NEW, OLD);
END
$$;

CREATE FUNCTION quotum.key_of(counter quotum.counters) RETURNS quotum.counter_key
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(
        counter.tenant_id, counter.dimension, counter.entity, NULL, counter.window_start
    )::quotum.counter_key
$$;

CREATE FUNCTION quotum.key_of(tenant text, posting quotum.posting) RETURNS quotum.counter_key
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(tenant, posting.dimension, posting.entity, NULL, posting.window_start)::quotum.counter_key
$$;

CREATE FUNCTION quotum.kinds_of_entity(relations jsonb) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    kinds text[] := '{}';
BEGIN
    FOR place IN 1..coalesce(jsonb_array_length(relations -> ''), 0) LOOP
        kinds[place] := relations -> '' ->> (place - 1);
    END LOOP;
    RETURN kinds;
END
$$;

CREATE FUNCTION quotum.lapse(tenant text, moment timestamp with time zone, most integer DEFAULT NULL::integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    overdue record := quotum.lapse_entries(tenant, moment, most);
BEGIN
    IF overdue.ids IS NULL THEN
        RETURN;
    END IF;
    PERFORM quotum.give_back(quotum.request('lapse', tenant, NULL, NULL, 'clock', ''), overdue.entries, moment);
    WITH lapsed AS (
        UPDATE quotum.reservations SET status = 'lapsed'
        WHERE tenant_id = tenant AND id = ANY (overdue.ids) RETURNING idempotency_key, holder
    )
    UPDATE quotum.decisions SET
        is_undone = true, outstanding = array_fill(0, ARRAY[cardinality(outstanding)])
    WHERE tenant_id = tenant AND idempotency_key = ANY (ARRAY(SELECT idempotency_key FROM lapsed WHERE holder IS NULL));
    PERFORM quotum.count_reservations(tenant, -cardinality(overdue.ids));
END
$$;

CREATE FUNCTION quotum.lapse_entries(tenant text, moment timestamp with time zone, most integer, OUT ids text[], OUT entries quotum.entry[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    SELECT array_agg(DISTINCT (overdue).id), array_agg(entry ORDER BY sign) INTO ids, entries
    FROM (
        SELECT reservations AS overdue FROM quotum.reservations
        WHERE tenant_id = tenant AND status = 'open' AND expires_at <= moment
        ORDER BY expires_at LIMIT most
    ) AS oldest
    JOIN (VALUES ('lapse', -1), ('forfeit', 1)) AS part (operation, sign) ON sign < 0 OR (overdue).holder <> ''
    CROSS JOIN quotum.held_by(overdue) AS decision
    CROSS JOIN quotum.later_entries(
        decision, part.operation, sign, decision.outstanding, (overdue).reference, 'clock', ''
    ) AS entry;
END
$$;

CREATE FUNCTION quotum.lapse_some(tenants text[], moment timestamp with time zone) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    overdue text[] := ARRAY(SELECT id FROM unnest(tenants) AS id WHERE quotum.next_lapse(id) <= moment);
BEGIN
    PERFORM quotum.lapse(id, moment, 2 + 400 / cardinality(overdue)) FROM unnest(overdue) AS id;
    RETURN ARRAY(SELECT id FROM unnest(overdue) AS id WHERE quotum.next_lapse(id) <= moment);
END
$$;

CREATE FUNCTION quotum.lapses_by(counter quotum.counters, lacking numeric, instant timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    reservation quotum.reservations;
    decision quotum.decisions;
    keys text[];
    freed numeric := 0;
    due timestamptz;
BEGIN
    FOREACH reservation IN ARRAY ARRAY(
        SELECT reservations FROM quotum.reservations
        WHERE tenant_id = counter.tenant_id AND holder IS NOT NULL AND status <> 'settled'
            AND status || '' = 'open' AND renewed_at + quotum.longest_term() > instant
        LIMIT 100
    ) || ARRAY(
        SELECT reservations FROM quotum.reservations
        WHERE tenant_id = counter.tenant_id AND status = 'open' AND holder IS NULL
        ORDER BY expires_at LIMIT 100
    ) LOOP
        IF reservation.holder IS NOT NULL THEN
            reservation.expires_at := instant + interval '2 seconds';
        END IF;
        due := greatest(due, reservation.expires_at);
        decision := quotum.held_by(reservation);
        keys := keys || reservation.idempotency_key;
        SELECT freed - coalesce(sum(posting.amount), 0) INTO freed
        FROM quotum.later_entries(decision, 'lapse', -1, decision.outstanding, '', '', '') AS entry,
            quotum.postings_of(entry) AS posting
        WHERE quotum.counts(counter, posting, reservation.expires_at);
        CONTINUE WHEN freed < lacking;
        IF counter.granted = 0
            OR freed - quotum.lost_to_grants(counter, keys, freed, greatest(instant, due)) >= lacking
        THEN
            RETURN due;
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.largest_block(room numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT CASE WHEN room >= 100 THEN div(room, 10) ELSE 0 END $$;

CREATE FUNCTION quotum.last_entry() RETURNS bigint
    LANGUAGE sql
    AS $$
    SELECT coalesce(pg_sequence_last_value('quotum.ledger_id_seq'), 0)
$$;

CREATE FUNCTION quotum.last_of(numbers numeric[]) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT numbers[cardinality(numbers)] $$;

CREATE FUNCTION quotum.late_usage_horizon() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$ SELECT quotum.late_usage_horizon(quotum.business_time()) $$;

CREATE FUNCTION quotum.late_usage_horizon(moment timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$ SELECT moment - 35 * interval '24 hours' $$;

CREATE FUNCTION quotum.later_entries(decision quotum.decisions, operation text, sign integer, quantities bigint[], reference text, actor text, correlation_id text, refund_key text DEFAULT NULL::text) RETURNS SETOF quotum.entry
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT decision.tenant_id, operation, dimension, window_start, sign * quantities[place]::numeric,
        NULL::numeric, occurred_at, coalesce(refund_key, decision.idempotency_key), reference, actor,
        correlation_id, CASE WHEN refund_key IS NOT NULL THEN decision.idempotency_key END,
        CASE WHEN decision.postings IS NOT NULL THEN ARRAY(
            SELECT posting FROM quotum.later_postings(decision, sign, quantities) AS posting WHERE item = place
        ) END,
        NULL::numeric, decision.labels
    FROM quotum.outstanding(decision)
$$;

CREATE FUNCTION quotum.later_postings(decision quotum.decisions, sign integer, quantities bigint[]) RETURNS SETOF quotum.posting
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT dimension, entity, window_start,
        sign * (least(kept + so_far, counted) - least(kept + so_far - part, counted)), rate, item,
        NULL::numeric
    FROM (
        SELECT *, quantities[item] * rate AS part, sum(amount) OVER counter AS counted,
            sum(quantities[item] * rate) OVER (counter ORDER BY item) AS so_far,
            sum(CASE WHEN sign < 0 THEN (decision.outstanding[item] - quantities[item]) * rate ELSE 0 END)
                OVER counter AS kept
        FROM unnest(decision.postings) WINDOW counter AS (PARTITION BY dimension, entity)
    ) AS posting
$$;

CREATE FUNCTION quotum.leasable(counter quotum.counters, moment timestamp with time zone) RETURNS quotum.counters
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF counter.announced_level IS NULL OR (counter.terms).is_stock OR (counter.terms).lingers > '0' THEN
        RETURN NULL;
    ELSIF counter.headroom IS NULL THEN
        RETURN (quotum.announce(NULL, counter, moment, counter)).counter;
    END IF;
    RETURN counter;
END
$$;

CREATE FUNCTION quotum.leasable_room(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT least(greatest(counter.headroom - counter.used, 0), nullif(quotum.included_room(counter), 0))
$$;

CREATE FUNCTION quotum.lease_answer(lease quotum.reservations, term interval DEFAULT '00:00:00'::interval) RETURNS quotum.answer
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    answer quotum.answer := quotum.answer('allowed');
BEGIN
    answer.lease := ROW(lease.reported + lease.held, extract(epoch FROM term));
    RETURN answer;
END
$$;

CREATE FUNCTION quotum.lease_end(counter quotum.counters, moment timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF (counter.terms).included IS NULL THEN
        RETURN counter.valid_until;
    END IF;
    RETURN least(counter.valid_until, upper((quotum.billing_terms(counter.tenant_id, NULL, moment, moment)).span));
END
$$;

CREATE FUNCTION quotum.lease_entries(request quotum.request, lease quotum.reservations, counter quotum.counters, used bigint, growth bigint) RETURNS quotum.entry[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    entry quotum.entry := quotum.entry(request, counter, used, lease.renewed_at);
    entries quotum.entry[];
BEGIN
    entry.idempotency_key := lease.id;
    entry.reference := '';
    entry.refunded_key := NULL;
    entry.labels := lease.labels;
    IF used > 0 THEN
        entry.operation := 'settle';
        entry.postings := quotum.at_rates(lease.postings, used);
        entries := ARRAY[entry];
    END IF;
    IF growth <> 0 THEN
        entry.operation := CASE WHEN growth > 0 THEN 'reserve' ELSE 'unreserve' END;
        entry.quantity := growth;
        entry.used_after := counter.used - used;
        entry.postings := quotum.at_rates(lease.postings, growth);
        entries := array_prepend(entry, entries);
    END IF;
    RETURN entries;
END
$$;

CREATE FUNCTION quotum.lingering(counted quotum.dimensions) RETURNS interval
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE
        WHEN counted.window_kind = 'rolling' THEN make_interval(secs => counted.window_seconds)
        WHEN counted.window_kind IN ('minute', 'hour', 'session') THEN '0'
    END
$$;

CREATE FUNCTION quotum.load_counters(keys quotum.counter_key[], moment timestamp with time zone) RETURNS quotum.counters[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    read record;
    counted quotum.dimensions;
    counter quotum.counters;
    role text;
    renewed numeric;
    needs_entity boolean;
    extra numeric;
    earlier numeric;
    loaded quotum.counters[] := '{}';
BEGIN
    FOR read IN
        SELECT key, rights.*, found.counted, given.*,
            EXISTS (SELECT FROM quotum.meters) AS has_meters,
            (SELECT true FROM quotum.plan_limits WHERE dimension = key.dimension AND rolls_over LIMIT 1)
                AS rolls_over,
            grants.remaining AS granted, grants.prepaid, overrides.has_spend_cap,
            (SELECT true FROM quotum.meters WHERE dimension = key.dimension AND until IS NULL) AS is_metered,
            least(rights.changes_at, grants.expires_at, overrides.expires_at) AS holds_until,
            coalesce(overrides.observes::boolean, (found.counted).observe) AS is_observed,
            overrides.budget::numeric, overrides.is_personal,
            (
                SELECT counters FROM quotum.counters
                WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                    AND window_start <= coalesce(key.window_start, key.instant)
                ORDER BY window_start DESC LIMIT 1
            ) AS latest
        FROM unnest(keys) AS key
        LEFT JOIN LATERAL (SELECT * FROM quotum.rights(key.tenant_id, moment) LIMIT 1) AS rights ON true
        LEFT JOIN LATERAL (
            SELECT dimensions AS counted FROM quotum.dimensions WHERE id = key.dimension LIMIT 1
        ) AS found ON true,
        LATERAL (
            SELECT sum(remaining) AS remaining, sum(remaining) FILTER (WHERE prepaid) AS prepaid,
                min(expires_at) AS expires_at
            FROM quotum.grants
            WHERE (tenant_id, dimension) = (key.tenant_id, key.dimension)
                AND is_open AND expires_at > moment
        ) AS grants,
        LATERAL (
            -- An entity's setting comes before the tenant's, and one dimension's before that of all.
            SELECT min(ends_at) AS expires_at,
                (array_agg(value ORDER BY entity DESC) FILTER (WHERE kind = 'limit'))[1] AS allowance,
                (array_agg(value ORDER BY entity DESC) FILTER (WHERE kind = 'budget'))[1] AS budget,
                (array_agg(value ORDER BY entity DESC, name DESC) FILTER (WHERE kind = 'observe'))[1]
                    AS observes,
                bool_or(kind = 'limit' AND entity <> '') AS is_personal,
                bool_or(kind = 'spend_cap') AS has_spend_cap
            FROM quotum.overrides_at(key.tenant_id, moment)
            WHERE entity IN (key.entity, '') AND kind IN ('limit', 'observe', 'budget', 'spend_cap')
                AND name IN (key.dimension, '')
        ) AS overrides,
        quotum.given(
            key.dimension, rights.plan, plan_version, subscription, quotum.overridden(overrides.allowance)
        ) AS given
    LOOP
        counted := read.counted;
        counter := read.latest;
        IF read.revision IS NULL OR counted.id IS NULL THEN
            counter := NULL;
        ELSIF (read.key).window_start IS NULL THEN
            counter := quotum.counter_at(read.key, counted, read.time_zone, read.subscription, counter);
            counter.valid_until := least(
                counter.window_end,
                quotum.awaited_period_start(counted.window_kind, read.subscription, (read.key).instant)
            );
        ELSIF counter.window_start <> (read.key).window_start THEN
            counter := NULL;
        ELSIF counter.revision IS DISTINCT FROM read.revision THEN
            counter.valid_until := '-infinity'; -- It may no longer be the open window.
        END IF;

        IF counter.tenant_id IS NOT NULL THEN
            role := quotum.role(counted);
            IF role = 'cap' AND counted.kind = 'stock' THEN
                counted.is_guarded := (SELECT is_guarded FROM quotum.dimensions WHERE id = counted.caps);
            END IF;
            extra := read.extra;
            IF counted.kind = 'stock' AND read.granted > 0 THEN
                extra := coalesce(extra, 0) + read.granted;
            END IF;
            renewed := quotum.allowance(read.planned, read.seats, extra, role IS NOT NULL);
            needs_entity := NULL;
            IF counted.per IS NOT NULL AND counter.entity = '' THEN
                needs_entity := renewed < 'Infinity' AND NOT (counted.optional OR read.is_observed);
                renewed := 'Infinity';
                read.budget := NULL;
            END IF;
            earlier := 0;
            IF counted.window_kind = 'billing_period' AND renewed > 0 THEN
                earlier := least(quotum.charged_earlier(counter, read.subscription), renewed);
                extra := CASE WHEN earlier > 0 THEN coalesce(extra, 0) - earlier ELSE extra END;
            END IF;
            counter.terms := ROW(
                renewed - earlier, read.budget, read.warn_at_percent, counted.kind = 'stock',
                read.is_observed, counted.is_guarded, read.has_meters AND NOT counted.is_guarded,
                counted.is_exact, role, counted.per, needs_entity, quotum.lingering(counted), read.plan,
                read.seats, extra, renewed, read.holds_until,
                CASE WHEN (read.planned).rolls_over THEN least(
                    (read.planned).rollover_max, (read.planned).rollover_windows * renewed, 'Infinity'
                ) END,
                nullif(counted.alert_at_percent, '{}'), counted.alert_below,
                CASE WHEN read.is_metered THEN
                    quotum.included(counted.id, read.plan, read.plan_version, (read.subscription).quantity)
                END,
                NULL, NULL
            );
            counter.prepaid_credit := CASE WHEN read.is_metered THEN read.prepaid END;
            counter.credit := CASE counted.kind WHEN 'flow' THEN coalesce(read.granted, 0) ELSE 0 END;
            counter.revision := read.revision;
            counter.valid_until := least(counter.valid_until, read.holds_until);
            counter.headroom := NULL;
            IF (counter.terms).lingers IS NOT NULL THEN
                counter := quotum.with_short_window(counter, moment);
            ELSIF read.rolls_over OR counter.window_end <= moment AND read.is_personal IS NOT TRUE THEN
                counter := quotum.with_history(counter, read.latest, counted, read.rolls_over, moment);
            END IF;
            IF read.is_metered THEN
                counter.terms.included := quotum.included_in(counter, (counter.terms).included);
            END IF;
            IF read.is_metered AND read.has_spend_cap THEN
                counter := quotum.with_spend_cap(counter, read.plan_version, (read.key).instant, moment);
            END IF;
        END IF;
        loaded := array_append(loaded, counter);
    END LOOP;
    RETURN loaded;
END
$$;

CREATE FUNCTION quotum.lock_guarded_counters(changes quotum.usage_change[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO quotum.counters (tenant_id, dimension, window_start, window_end, used)
    SELECT tenant_id, dimension, '-infinity', 'infinity', 0 FROM unnest(changes)
    WHERE (SELECT true FROM quotum.tenants WHERE id = tenant_id)
    ORDER BY tenant_id, dimension
    ON CONFLICT (tenant_id, dimension, entity, window_start) DO UPDATE SET used = 0 WHERE false;
END
$$;

CREATE FUNCTION quotum.lock_records(tenant_ids text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('records ' || id, 0))
    FROM (SELECT DISTINCT id COLLATE "C" FROM unnest(tenant_ids) AS id ORDER BY 1) AS each;
END
$$;

CREATE FUNCTION quotum.log_guard(type text, guard quotum.guards) RETURNS void
    LANGUAGE sql
    AS $$
    INSERT INTO quotum.billing_events (tenant_id, type, actor, correlation_id, occurred_at, data)
    VALUES (
        '', type, 'guard:' || session_user, 'xact_' || pg_current_xact_id(), quotum.business_time(),
        jsonb_build_object('table', guard.name, 'dimension', guard.dimension)
    )
$$;

CREATE FUNCTION quotum.longest_reservation() RETURNS interval
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT 30 * interval '24 hours' $$;

CREATE FUNCTION quotum.longest_term() RETURNS interval
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT interval '5 seconds' $$;

CREATE FUNCTION quotum.lost_to_grants(counter quotum.counters, keys text[], freed numeric, instant timestamp with time zone) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT greatest(
            sum(drawn.quantity) FILTER (WHERE idempotency_key = ANY (keys)),
            least(coalesce(sum(drawn.quantity), 0), (counter.terms).included - quotum.unpaid(counter) + freed),
            0
        )
        FROM (
            SELECT * FROM quotum.draws
            WHERE tenant_id = counter.tenant_id AND idempotency_key = ANY (keys)
                AND dimension || '' = counter.dimension AND window_start = counter.window_start
            UNION (
                SELECT * FROM quotum.draws
                WHERE (tenant_id, dimension, window_start)
                        = (counter.tenant_id, counter.dimension, counter.window_start)
                    AND counter.prepaid > 0 AND unpaid_before IS NOT NULL
                ORDER BY drawn_at DESC LIMIT 100
            )
        ) AS drawn
        JOIN quotum.grants ON (grants.tenant_id, id) = (drawn.tenant_id, grant_id)
        WHERE revoked_at IS NOT NULL OR expires_at <= instant
    );
END
$$;

CREATE FUNCTION quotum.may_reach(tenant text) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(current_setting('quotum.bound_tenant', true), '') IN ('', tenant)
$$;

CREATE FUNCTION quotum.merge_entity(tenant text, erased text, caps text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH gone AS (
        DELETE FROM quotum.counters WHERE tenant_id = tenant AND dimension = ANY (caps) AND entity = erased
        RETURNING *
    )
    INSERT INTO quotum.counters AS kept (
        tenant_id, dimension, window_start, window_end, calendar_date, used, granted, reserved, unreported, terms
    )
    SELECT tenant_id, dimension, window_start, window_end, calendar_date, used, granted, reserved, unreported, terms
    FROM gone
    ON CONFLICT (tenant_id, dimension, entity, window_start) DO UPDATE SET
        used = kept.used + excluded.used, reserved = kept.reserved + excluded.reserved, revision = NULL,
        unreported = coalesce(kept.unreported + excluded.unreported, kept.unreported, excluded.unreported);

    WITH gone AS (
        DELETE FROM quotum.ledger
        WHERE operation = 'carried_forward' AND tenant_id = tenant AND dimension = ANY (caps) AND entity = erased
        RETURNING *
    )
    INSERT INTO quotum.ledger AS kept (
        tenant_id, id, dimension, window_start, quantity, used_after, occurred_at, recorded_at, operation,
        idempotency_key, reference, actor, correlation_id
    ) OVERRIDING SYSTEM VALUE
    SELECT tenant_id, id, dimension, window_start, quantity, used_after, occurred_at, recorded_at, operation,
        idempotency_key, reference, actor, correlation_id
    FROM gone
    ON CONFLICT (tenant_id, dimension, entity, window_start) WHERE operation = 'carried_forward' DO UPDATE SET
        quantity = kept.quantity + excluded.quantity, used_after = kept.quantity + excluded.quantity;

    -- Retention may have dropped either side of a window this old, and the other would not add up.
    WITH dropped AS (
        DELETE FROM quotum.counters
        WHERE tenant_id = tenant AND dimension = ANY (caps) AND entity = '' AND reserved = 0
            AND window_end < quotum.late_usage_horizon()
        RETURNING dimension, window_start
    )
    DELETE FROM quotum.ledger
    WHERE operation = 'carried_forward' AND (tenant_id, entity) = (tenant, '')
        AND (dimension, window_start) IN (TABLE dropped);
END
$$;

CREATE FUNCTION quotum.meter_match(item quotum.stripe_items, meter_name text) RETURNS integer
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    names text[] := ARRAY(
        SELECT event_name FROM quotum.meter_prices() WHERE price_id = item.price_id
        UNION ALL
        SELECT event_name FROM quotum.stripe_meters
        WHERE id = item.stripe_meter_id AND event_name IS NOT NULL
    );
BEGIN
    IF names <> '{}' THEN
        RETURN CASE WHEN meter_name = ANY (names) THEN 3 END;
    ELSIF item.is_metered IS NOT NULL THEN
        RETURN CASE WHEN item.is_metered THEN 2 END;
    END IF;
    -- 0.1.0 kept only the price. One beside a plan that the catalog does not sell is likely metered.
    RETURN (
        SELECT 1 FROM quotum.subscriptions
        WHERE (gateway, gateway_subscription_id) = ('stripe', item.subscription_id)
            AND NOT EXISTS (SELECT FROM quotum.prices WHERE stripe_price_id = item.price_id)
            AND NOT EXISTS (SELECT FROM quotum.meter_prices() WHERE event_name = meter_name)
        LIMIT 1
    );
END
$$;

CREATE FUNCTION quotum.meter_prices() RETURNS TABLE(event_name text, price_id text)
    LANGUAGE sql STABLE
    AS $$
    SELECT event_name, unnest(stripe_price_ids) FROM quotum.meters
    UNION ALL
    SELECT event_name, overage -> dimension ->> 'stripe_price_id'
    FROM quotum.meters JOIN quotum.plan_versions AS terms ON terms.created_at < coalesce(until, 'infinity')
    WHERE overage -> dimension ->> 'stripe_price_id' IS NOT NULL
$$;

CREATE FUNCTION quotum.metered_entries(tenant text, after bigint, through bigint) RETURNS TABLE(id bigint, meter_id uuid, dimension text, window_start timestamp with time zone, quantity numeric, prepaid numeric, occurred_at timestamp with time zone, recorded_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
    SELECT entry.id, meter.id, entry.dimension, window_start,
        CASE WHEN operation IN ('unreserve', 'lapse', 'forfeit') THEN 0 ELSE amount END, coalesce(prepaid, 0),
        occurred_at, recorded_at
    FROM quotum.postings AS entry
    LEFT JOIN LATERAL (
        SELECT meters.id FROM quotum.meters, LATERAL (
            -- Ids only break ties.
            SELECT CASE WHEN operation = 'refund' AND occurred_at IN (since, until) THEN (
                SELECT max(id) FROM quotum.ledger
                WHERE tenant_id = tenant AND idempotency_key = entry.refunded_key
            ) ELSE entry.id END AS origin
        ) AS consumption
        WHERE meters.dimension = entry.dimension AND operation <> 'import' AND entry.id > since_entry
            AND (occurred_at, origin) > (since, since_entry)
            AND (until IS NULL OR (occurred_at, origin) <= (until, until_entry))
        LIMIT 1
    ) AS meter ON true
    WHERE tenant_id = tenant AND entry.id > after AND entry.id <= through
        AND (operation IN ('consume', 'record', 'settle', 'refund', 'import') OR prepaid <> 0)
        AND entry.dimension = ANY (ARRAY(SELECT dimension FROM quotum.meters))
$$;

CREATE FUNCTION quotum.misnaming(request quotum.request, relations jsonb) RETURNS quotum.answer
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    dimension text;
    postings integer := 0;
BEGIN
    FOREACH dimension IN ARRAY request.dimensions LOOP
        IF relations -> dimension = 'null' THEN
            RETURN quotum.answer('is_cap', dimension);
        END IF;
        postings := postings + 1 + coalesce(jsonb_array_length(relations -> dimension), 0);
    END LOOP;
    RETURN CASE WHEN postings > 500 THEN quotum.answer('too_many_postings') END;
END
$$;

CREATE FUNCTION quotum.month_of(day date) RETURNS date
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT day + 1 - date_part('day', day)::integer $$;

CREATE FUNCTION quotum.months_after(anchor timestamp with time zone, months integer, time_zone text) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE months
        WHEN 0 THEN anchor -- It may lie in an hour that the clocks repeat.
        ELSE (anchor AT TIME ZONE time_zone + months * interval '1 month') AT TIME ZONE time_zone
    END
$$;

CREATE FUNCTION quotum.months_from(bound timestamp with time zone, anchor timestamp with time zone, months integer, instant timestamp with time zone, time_zone text) RETURNS tstzrange
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    IF anchor > bound
        OR anchor < bound AND lower(quotum.anchored_months(anchor, months, bound, time_zone)) <> bound
    THEN
        anchor := bound;
    END IF;
    RETURN quotum.anchored_months(anchor, months, instant, time_zone);
END
$$;

CREATE FUNCTION quotum.months_in(billing_interval text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE billing_interval WHEN 'week' THEN 0 WHEN 'quarter' THEN 3 WHEN 'year' THEN 12 ELSE 1 END
$$;

CREATE FUNCTION quotum.name_of(request quotum.request, dimension text, entity text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT concat_ws(E'\n', request.tenant_id, dimension, entity)
$$;

CREATE FUNCTION quotum.named_quantities(request quotum.request, decision quotum.decisions, OUT quantities bigint[], OUT excess text) RETURNS record
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    SELECT array_agg(coalesce(named.quantity, 0) ORDER BY place) FILTER (WHERE place IS NOT NULL), (
        array_agg(dimension ORDER BY ordinality) FILTER (WHERE ordinality IS NOT NULL AND (
            named.quantity BETWEEN 0 AND coalesce(counted.quantity, 0) IS NOT TRUE
            OR array_position(request.dimensions, dimension) <> ordinality
        ))
    )[1]
    INTO quantities, excess
    FROM unnest(request.dimensions, request.quantities) WITH ORDINALITY AS named (dimension, quantity)
    FULL JOIN quotum.outstanding(decision) AS counted USING (dimension);
END
$$;

CREATE FUNCTION quotum.names_entity(data jsonb, erased text, spared text[]) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT data ->> 'entity' = coalesce(erased, data ->> 'entity')
        AND coalesce(data ->> 'dimension', data ->> 'name', '') <> ALL (spared)
$$;

CREATE FUNCTION quotum.net_relations(wanted quotum.usage_change) RETURNS jsonb[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    postings_each constant integer := 100;
BEGIN
    RETURN ARRAY(
        SELECT jsonb_build_object(wanted.dimension, coalesce(jsonb_agg(
            jsonb_build_object(
                'dimension', dimension, 'entity', entity, 'amount', change, 'rate', 1,
                'caps', wanted.dimension, 'is_allowance_only', false
            ) ORDER BY ordinality
        ) FILTER (WHERE dimension <> wanted.dimension), '[]'))
        FROM quotum.counter_changes(wanted) WITH ORDINALITY
        GROUP BY ordinality / postings_each ORDER BY ordinality / postings_each
    );
END
$$;

CREATE FUNCTION quotum.new_counter(key quotum.counter_key, window_start timestamp with time zone, window_end timestamp with time zone, calendar_date date) RETURNS quotum.counters
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    counter quotum.counters;
BEGIN
    counter.tenant_id := key.tenant_id;
    counter.dimension := key.dimension;
    counter.entity := key.entity;
    counter.window_start := window_start;
    counter.window_end := window_end;
    counter.calendar_date := calendar_date;
    counter.used := 0;
    counter.granted := 0;
    counter.reserved := 0;
    RETURN counter;
END
$$;

CREATE FUNCTION quotum.new_lease(request quotum.request, revision bigint, moment timestamp with time zone) RETURNS quotum.reservations
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(
        request.tenant_id, request.subject, request.subject, '', 'open', moment, moment, NULL,
        request.reference, request.dimensions[1], NULL, NULL, 0, 0, revision, moment, NULL, request.labels
    )::quotum.reservations
$$;

CREATE FUNCTION quotum.newcomer(tenant text, cap text, moment timestamp with time zone) RETURNS quotum.counters
    LANGUAGE sql STABLE
    AS $$ SELECT quotum.open_counter(tenant, cap, moment, E'\n') $$;

CREATE TABLE quotum.recurring_sales (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    quantity bigint NOT NULL,
    unit_price_minor bigint NOT NULL,
    discount_percent integer NOT NULL,
    total_minor bigint NOT NULL,
    currency text NOT NULL,
    bill_day integer,
    starts_on date NOT NULL,
    ends_on date,
    installments integer,
    payment_method text NOT NULL,
    payment_link text NOT NULL,
    bills_from date NOT NULL,
    installments_billed integer DEFAULT 0 NOT NULL,
    next_due_on date,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone,
    sequence bigint NOT NULL,
    CONSTRAINT recurring_sales_bill_day_check CHECK (((bill_day >= 1) AND (bill_day <= 31))),
    CONSTRAINT recurring_sales_check CHECK ((ends_on >= starts_on)),
    CONSTRAINT recurring_sales_discount_percent_check CHECK (((discount_percent >= 0) AND (discount_percent <= 100))),
    CONSTRAINT recurring_sales_installments_check CHECK ((installments >= 1)),
    CONSTRAINT recurring_sales_quantity_check CHECK ((quantity >= 1)),
    CONSTRAINT recurring_sales_unit_price_minor_check CHECK ((unit_price_minor >= 0))
);

CREATE FUNCTION quotum.next_due(sale quotum.recurring_sales, earliest date) RETURNS date
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    candidate date;
    next_month date;
    due date;
BEGIN
    IF sale.bill_day IS NULL OR sale.deleted_at IS NOT NULL
        OR sale.installments_billed >= sale.installments
    THEN
        RETURN NULL;
    END IF;
    earliest := greatest(earliest, sale.starts_on, sale.bills_from);
    candidate := quotum.month_of(earliest);
    LOOP
        next_month := candidate + interval '1 month';
        due := least(candidate + sale.bill_day, next_month) - 1;
        IF due > sale.ends_on THEN
            RETURN NULL;
        ELSIF due >= earliest AND NOT EXISTS (
            SELECT FROM quotum.order_items
            WHERE (tenant_id, recurring_sale_id, month) = (sale.tenant_id, sale.id, candidate)
        ) THEN
            RETURN due;
        END IF;
        candidate := next_month;
    END LOOP;
END
$$;

CREATE FUNCTION quotum.next_installment(sale quotum.recurring_sales) RETURNS integer
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF sale.installments_billed = 0 THEN
        RETURN 1;
    ELSIF NOT EXISTS (
        SELECT FROM quotum.order_items
        WHERE (tenant_id, recurring_sale_id) = (sale.tenant_id, sale.id) AND month > sale.next_due_on
    ) THEN
        RETURN sale.installments_billed + 1;
    END IF;
    RETURN (
        SELECT generate_series(1, sale.installments_billed + 1)
        EXCEPT SELECT installment FROM quotum.order_items
        WHERE (tenant_id, recurring_sale_id) = (sale.tenant_id, sale.id)
        ORDER BY 1 LIMIT 1
    );
END
$$;

CREATE FUNCTION quotum.next_lapse(tenant text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT min(expires_at) FROM quotum.reservations WHERE tenant_id = tenant AND status = 'open');
END
$$;

CREATE FUNCTION quotum.next_window_start(counter quotum.counters) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT min(window_start) FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start > counter.window_start
    );
END
$$;

CREATE FUNCTION quotum.obstacle(request quotum.request, is_gated boolean, moment timestamp with time zone) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF is_gated IS NOT TRUE THEN
        IF NOT EXISTS (SELECT FROM quotum.tenants WHERE id = request.tenant_id) THEN
            RETURN 'unknown_tenant';
        ELSIF request.operation <> 'dry_run' OR quotum.next_lapse(request.tenant_id) <= moment THEN
            RETURN 'busy';
        END IF;
    END IF;
    RETURN CASE
        WHEN request.operation = ANY (CASE WHEN request.subject IS NULL
            THEN '{consume, reserve, record, release, dry_run}' ELSE '{settle, extend, refund, lease}'
        END::text[]) IS NOT TRUE THEN 'malformed'
        WHEN request.occurred_at
            NOT BETWEEN moment - 35 * interval '24 hours' AND moment + interval '5 minutes' THEN 'untimely'
    END;
END
$$;

CREATE FUNCTION quotum.offer(held_plan text, needs quotum.need[]) RETURNS quotum.answer
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    offer quotum.answer;
BEGIN
    SELECT quotum.upgrade_plan(held_plan, needs), array_agg(id ORDER BY position)
    INTO offer.upgrade_plan, offer.packs
    FROM quotum.packs
    WHERE NOT retired AND NOT EXISTS (
        SELECT FROM unnest(needs) WHERE shortfall > coalesce((grants -> payer)::numeric, 0)
    );
    RETURN offer;
END
$$;

CREATE FUNCTION quotum.open_counter(tenant text, counted text, moment timestamp with time zone, entity text DEFAULT ''::text) RETURNS quotum.counters
    LANGUAGE sql STABLE
    AS $$
    SELECT (quotum.load_counters(
        ARRAY[ROW(tenant, counted, entity, moment, NULL)::quotum.counter_key], moment
    ))[1]
$$;

CREATE FUNCTION quotum.open_reservations(requests quotum.request[], answers quotum.answer[], moment timestamp with time zone) RETURNS SETOF void
    LANGUAGE sql
    AS $$
    WITH opened AS (
        INSERT INTO quotum.reservations
        SELECT tenant_id, reservation_id, idempotency_key, reference, 'open', moment, reserved_until
        FROM unnest(requests, answers) WHERE outcome = 'allowed' AND operation = 'reserve'
        RETURNING tenant_id
    )
    SELECT quotum.count_reservations(tenant_id, count(*)::integer) FROM opened GROUP BY tenant_id
$$;

CREATE FUNCTION quotum.open_windows(newcomer quotum.counters, counted quotum.dimensions, moment timestamp with time zone) RETURNS tstzrange[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    key quotum.counter_key := ROW(newcomer.tenant_id, newcomer.dimension, newcomer.entity, moment, NULL);
    rights record;
    stored quotum.counters;
    windows tstzrange[] := '{}';
BEGIN
    SELECT * INTO rights FROM quotum.rights(key.tenant_id, moment);
    stored.window_end := newcomer.window_start;
    stored.window_start := 'infinity';
    LOOP
        stored := (
            SELECT counters FROM quotum.counters
            WHERE tenant_id = key.tenant_id AND dimension = key.dimension AND entity_used IS NOT NULL
                AND (window_end, window_start) > (stored.window_end, stored.window_start)
            ORDER BY window_end, window_start LIMIT 1
        );
        EXIT WHEN stored.tenant_id IS NULL;
        IF stored.window_start <= moment
            AND (quotum.counter_at(key, counted, rights.time_zone, rights.subscription, stored)).entity = stored.entity
        THEN
            windows := windows || tstzrange(stored.window_start, stored.window_end);
        END IF;
    END LOOP;
    RETURN windows;
END
$$;

CREATE FUNCTION quotum.order_totals(bill quotum.orders) RETURNS TABLE(total_minor bigint, items_total_minor bigint, fixed_amount boolean)
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(agreed, items), items, agreed IS NOT NULL
    FROM (
        SELECT coalesce(sum(total_minor), 0)::bigint AS items FROM quotum.order_items
        WHERE (tenant_id, order_id) = (bill.tenant_id, bill.id)
    ) AS summed
    LEFT JOIN LATERAL (
        SELECT greatest(fixed_amount_minor - (
            SELECT coalesce(sum(total_minor), 0) FROM quotum.orders
            WHERE (tenant_id, customer_id, due_on, currency, status)
                = (bill.tenant_id, bill.customer_id, bill.due_on, bill.currency, 'paid')
        ), 0)::bigint AS agreed
        FROM quotum.customers
        WHERE (tenant_id, id, fixed_currency) = (bill.tenant_id, bill.customer_id, bill.currency)
            AND daterange(fixed_starts_on, fixed_ends_on, '[]') @> bill.due_on
    ) AS agreement ON true
$$;

CREATE FUNCTION quotum.outliving_window(key quotum.counter_key, counted quotum.dimensions, time_zone text, latest quotum.counters) RETURNS quotum.counters
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    instant timestamptz;
    given record;
    period tstzrange;
BEGIN
    SELECT greatest(created_at, latest.window_start) INTO instant FROM quotum.tenants
    WHERE id = key.tenant_id
        AND EXISTS (SELECT FROM quotum.plan_limits WHERE dimension = counted.id AND rolls_over);
    WHILE instant <= key.instant LOOP
        given := quotum.given_from(key.tenant_id, counted, instant);
        instant := given.until;
        period := coalesce(quotum.billing_window(
            counted.window_kind, given.subscription, least(instant - interval '1 microsecond', key.instant)
        ), period);
    END LOOP;
    IF period IS NOT NULL THEN
        latest := quotum.counter_in(key, period, latest);
    END IF;

    -- A month at most, so that a yearly window does not keep a former payer from the default plan's.
    IF latest.calendar_date IS NULL AND isfinite(latest.window_start)
        AND latest.window_end > quotum.months_after(latest.window_start, 1, 'UTC')
    THEN
        latest.window_end := least(latest.window_end, quotum.months_after(
            quotum.subscribed_until(key.tenant_id, time_zone, latest.window_start), 1, 'UTC'
        ));
    END IF;
    RETURN latest;
END
$$;

CREATE FUNCTION quotum.outstanding(decision quotum.decisions) RETURNS TABLE(place integer, dimension text, window_start timestamp with time zone, occurred_at timestamp with time zone, quantity bigint)
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT i, decision.quotas[i].dimension, coalesce(decision.quotas[i].window_start, '-infinity'),
        least(decision.occurred_at, decision.decided_at), decision.outstanding[i]
    FROM generate_subscripts(decision.outstanding, 1) AS i
$$;

CREATE FUNCTION quotum.over_since(counter quotum.counters) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    next_start timestamptz := quotum.next_window_start(counter);
    horizon timestamptz := quotum.late_usage_horizon();
    key quotum.counter_key := ROW(counter.tenant_id, counter.dimension, counter.entity, horizon, NULL);
BEGIN
    IF next_start IS NULL AND counter.entity <> '' AND counter.window_end < horizon THEN
        IF (quotum.load_counters(ARRAY[key], quotum.business_time()))[1].window_start > counter.window_start THEN
            RETURN counter.window_end;
        END IF;
    END IF;
    RETURN next_start;
END
$$;

CREATE FUNCTION quotum.overflows(counter quotum.counters, amount numeric) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT quotum.used(counter) + amount > numeric '9223372036854775807'
$$;

CREATE FUNCTION quotum.overridden(value jsonb) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE value WHEN 'null' THEN 'Infinity' ELSE value::numeric END
$$;

CREATE TABLE quotum.overrides (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value jsonb NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    entity text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    subscription_id text COLLATE pg_catalog."C",
    CONSTRAINT kind_is_known CHECK ((kind = ANY (ARRAY['limit'::text, 'feature'::text, 'observe'::text, 'budget'::text, 'spend_cap'::text])))
);

CREATE FUNCTION quotum.overrides_at(tenant text, moment timestamp with time zone) RETURNS TABLE(entity text, kind text, name text, value jsonb, ends_at timestamp with time zone, stored quotum.overrides)
    LANGUAGE sql STABLE
    AS $$
    SELECT entity, kind, name, value, ends_at, overrides
    FROM quotum.overrides, LATERAL (
        SELECT least(expires_at, CASE WHEN subscription_id IS NOT NULL THEN
            quotum.end_of_grant(tenant_id, subscription_id)
        END)
    ) AS tied (ends_at)
    WHERE tenant_id = tenant AND ends_at > moment
$$;

CREATE FUNCTION quotum.paid_period_end(held quotum.subscriptions, instant timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT upper(quotum.billing_period(held, greatest(
        instant,
        quotum.first_period_start(held),
        CASE WHEN held.activated_at IS NOT NULL AND held.period_end = held.trial_ends_at THEN
            held.period_end
        END
    )))
$$;

CREATE FUNCTION quotum.past_spend_cap(counter quotum.counters, instant timestamp with time zone) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT greatest(amount_minor - cap_minor, 0) / quotum.unit_price(overage -> counter.dimension)
        FROM quotum.spending_at(counter.tenant_id, instant, instant), quotum.rights(counter.tenant_id, instant)
        JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version)
    );
END
$$;

CREATE FUNCTION quotum.paying_items(tenant text, meter_name text, instant timestamp with time zone, granting_subscription text DEFAULT NULL::text) RETURNS SETOF quotum.stripe_items
    LANGUAGE sql STABLE
    AS $$
    SELECT item.* FROM quotum.stripe_items AS item, quotum.meter_match(item, meter_name) AS match
    WHERE tenant_id = tenant AND quotum.item_life(item) @> instant AND match IS NOT NULL
    ORDER BY instant >= until IS TRUE, match DESC, instant < trial_end IS TRUE,
        -- A backdated subscription takes nothing from one that was running.
        instant < first_seen_at, subscription_id IS DISTINCT FROM granting_subscription,
        since DESC, subscription_id, price_id
$$;

CREATE TABLE quotum.products (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    price_minor bigint NOT NULL,
    currency text NOT NULL,
    payment_link text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone,
    sequence bigint NOT NULL,
    search_text text GENERATED ALWAYS AS (quotum.searchable(name)) STORED,
    CONSTRAINT products_price_minor_check CHECK ((price_minor >= 0))
);

CREATE FUNCTION quotum.payment_link(sale quotum.recurring_sales, product quotum.products) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(nullif(sale.payment_link, ''), product.payment_link)
$$;

CREATE FUNCTION quotum.payment_required(tenant text, held_plan text, moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    -- Every denial asks, and most tenants have never had another plan.
    IF NOT EXISTS (
        SELECT FROM quotum.subscriptions WHERE tenant_id = tenant AND plan IS DISTINCT FROM held_plan
    ) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM quotum.unpaid_subscriptions(tenant, held_plan, moment));
END
$$;

CREATE FUNCTION quotum.period_from(bound timestamp with time zone, anchor timestamp with time zone, billing_interval text, instant timestamp with time zone, time_zone text) RETURNS tstzrange
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    weeks integer;
BEGIN
    IF billing_interval <> 'week' THEN
        RETURN quotum.months_from(bound, anchor, quotum.months_in(billing_interval), instant, time_zone);
    END IF;
    weeks := ((instant AT TIME ZONE time_zone)::date - (bound AT TIME ZONE time_zone)::date) / 7;
    IF quotum.weeks_after(bound, weeks, time_zone) > instant THEN
        weeks := weeks - 1;
    END IF;
    RETURN tstzrange(
        quotum.weeks_after(bound, weeks, time_zone), quotum.weeks_after(bound, weeks + 1, time_zone)
    );
END
$$;

CREATE FUNCTION quotum.plan_at(held quotum.subscriptions, moment timestamp with time zone) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN held.next_plan_at <= moment THEN held.next_plan ELSE held.plan END
$$;

CREATE FUNCTION quotum.post(changed quotum.counters[], entries quotum.entry[], draws quotum.draw[], events quotum.event[], moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    counter quotum.counters;
    place integer := 0;
    wanted integer := 0;
    updated integer;
    ordered text[];
    new_or_closed quotum.counter_key[];
    carrying quotum.counter_key[];
    spenders quotum.counter_key[];
BEGIN
    FOREACH counter IN ARRAY changed LOOP
        place := place + 1;
        CONTINUE WHEN counter.tenant_id IS NULL;
        wanted := wanted + 1;
        CONTINUE WHEN counter.entity = '' AND counter.valid_until > moment AND NOT (counter.terms).keeps_order;
        IF counter.entity <> '' THEN
            changed[place].entity_used := counter.used;
        END IF;
        IF (counter.terms).keeps_order THEN
            ordered := array_append(ordered, counter.tenant_id);
        END IF;
        IF (counter.terms).shared_price IS NOT NULL THEN
            spenders := spenders || quotum.key_of(counter);
        END IF;
        IF counter.valid_until <= moment THEN
            new_or_closed := new_or_closed || quotum.key_of(counter);
            IF counter.carried IS NOT NULL OR (counter.terms).most_carried IS NOT NULL THEN
                carrying := carrying || quotum.key_of(counter);
            END IF;
        END IF;
    END LOOP;
    -- Settlement keeps one position in each tenant's entries, so their ids must commit in order.
    -- Taking the gate here, before any id is drawn, makes that so whoever calls.
    IF ordered IS NOT NULL THEN
        PERFORM FROM quotum.tenants WHERE id = ANY (ordered) FOR NO KEY UPDATE;
    END IF;

    UPDATE quotum.counters SET
        window_end = new.window_end, calendar_date = new.calendar_date,
        used = new.used, granted = new.granted, reserved = new.reserved,
        carried_kept = new.carried_kept, announced_level = new.announced_level,
        announced_limit = new.announced_limit, announced_at = new.announced_at,
        revision = new.revision, valid_until = new.valid_until, terms = new.terms,
        credit = new.credit, headroom = new.headroom, other_used = new.other_used,
        other_granted = new.other_granted, other_reserved = new.other_reserved,
        entity_used = new.entity_used, prepaid = new.prepaid, prepaid_credit = new.prepaid_credit,
        announced_percent = new.announced_percent, announced_low = new.announced_low,
        unreported = new.unreported
    FROM unnest(changed) AS new
    -- A join's plan would hang on statistics.
    WHERE counters.ctid = (
        SELECT ctid FROM quotum.counters
        WHERE (tenant_id, dimension, entity, window_start)
            = (new.tenant_id, new.dimension, new.entity, new.window_start)
    );
    GET DIAGNOSTICS updated = ROW_COUNT;
    IF updated < wanted THEN
        WITH opened AS (
            INSERT INTO quotum.counters SELECT * FROM unnest(changed) AS new
            WHERE tenant_id IS NOT NULL AND (
                SELECT true FROM quotum.counters
                WHERE (tenant_id, dimension, entity, window_start)
                    = (new.tenant_id, new.dimension, new.entity, new.window_start)
            ) IS NULL
            RETURNING quotum.key_of(counters) AS key
        )
        SELECT new_or_closed || array_agg(key), updated + count(*) INTO new_or_closed, updated FROM opened;
        IF updated < wanted THEN
            RAISE serialization_failure USING MESSAGE = 'a counter has changed since it was read';
        END IF;
    END IF;

    INSERT INTO quotum.ledger (
        tenant_id, operation, dimension, window_start, quantity, used_after, occurred_at,
        idempotency_key, reference, actor, correlation_id, refunded_key, postings, prepaid, labels,
        recorded_at, incarnation
    )
    SELECT *, moment, (SELECT quotum.incarnation()) FROM unnest(entries);

    IF new_or_closed IS NOT NULL THEN
        PERFORM quotum.update_other_windows(new_or_closed, moment);
        PERFORM quotum.carry_forward(closed) FROM unnest(carrying) AS closed;
    END IF;
    IF spenders IS NOT NULL THEN
        PERFORM quotum.forget_spend_limits(spenders, moment);
    END IF;
    IF draws IS NOT NULL THEN
        PERFORM quotum.draw_grants(draws, moment);
    END IF;
    IF events IS NOT NULL THEN
        INSERT INTO quotum.billing_events (
            tenant_id, type, actor, reason, correlation_id, data, occurred_at
        )
        SELECT *, moment FROM unnest(events);
    END IF;
END
$$;

CREATE FUNCTION quotum.posting(dimension text, entity text, window_start timestamp with time zone, amount numeric) RETURNS quotum.posting
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(dimension, entity, window_start, amount, NULL, NULL, NULL)::quotum.posting
$$;

CREATE FUNCTION quotum.postings_of(entry quotum.entry) RETURNS SETOF quotum.posting
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT * FROM unnest(quotum.posting(entry.dimension, '', entry.window_start, entry.quantity) || entry.postings)
$$;

CREATE FUNCTION quotum.predicate_of(indexed regclass) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'iso'
    SET "IntervalStyle" TO 'iso_8601'
    AS $$
    SELECT coalesce(pg_get_expr(indpred, indrelid), 'true') FROM pg_index WHERE indrelid = indexed
$$;

CREATE FUNCTION quotum.prune(relation text, days integer, first_page bigint, pages integer) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
    first tid := format('(%s,0)', first_page);
    beyond tid := format('(%s,0)', first_page + pages);
    cutoff timestamptz := quotum.business_time() - interval '24 hours' * CASE
        WHEN relation = 'billing_events' THEN (SELECT billing_events_days FROM quotum.deployment)
        WHEN relation IN ('outbox', 'sweep_runs') THEN greatest(days, 1)
        ELSE greatest(days, 35)
    END;
    is_old text := CASE relation
        WHEN 'decisions' THEN $sql$
            decided_at < $3 AND (reservation_id IS NULL OR NOT EXISTS (
                SELECT FROM quotum.reservations
                WHERE (tenant_id, id) = (old.tenant_id, old.reservation_id) AND status = 'open'
            ))
        $sql$
        WHEN 'reservations' THEN $sql$coalesce(renewed_at, created_at) < $3 AND status <> 'open'$sql$
        -- A grant's key stays as long as the grant, so that one payment never buys two.
        WHEN 'idempotent_calls' THEN $sql$created_at < $3 AND operation <> 'grant'$sql$
        WHEN 'gateway_events' THEN 'received_at < $3 AND quotum.is_spent(old, $3)'
        WHEN 'cost_batches' THEN 'created_at < $3 AND NOT is_open'
        -- Rollover reads rights from a stored window on or, before the first, from the tenant's start.
        WHEN 'past_rights' THEN $sql$
            until < $3 AND NOT EXISTS (
                SELECT FROM (SELECT DISTINCT dimension FROM quotum.plan_limits WHERE rolls_over) AS rolling
                WHERE (
                    SELECT min(window_start) FROM quotum.counters
                    WHERE (tenant_id, dimension, entity) = (old.tenant_id, rolling.dimension, '')
                ) BETWEEN old.until AND $3 IS NOT TRUE
            )
        $sql$
        WHEN 'denials' THEN 'window_end < $3'
        WHEN 'alert_notices' THEN 'window_end < $3'
        WHEN 'outbox' THEN 'finished_at < $3'
        -- A rerun of an import reads these, so as to count, revive and overwrite nothing.
        WHEN 'billing_events' THEN $sql$
            occurred_at < $3 AND NOT (
                (actor = 'import' OR type IN ('subscription.created', 'tenant.updated'))
                AND (SELECT true FROM quotum.tenants WHERE id = old.tenant_id) IS NOT NULL
            )
        $sql$
        -- Metrics read each sweep's last run and last success.
        WHEN 'sweep_runs' THEN $sql$
            ended_at < clock_timestamp() - (quotum.business_time() - $3)
            AND ended_at < (SELECT max(ended_at) FROM quotum.sweep_runs WHERE sweep = old.sweep)
            AND ended_at IS DISTINCT FROM (
                SELECT max(ended_at) FROM quotum.sweep_runs
                WHERE sweep = old.sweep AND status = 'succeeded'
            )
        $sql$
    END;
    removed bigint;
BEGIN
    IF cutoff IS NULL OR NOT quotum.may_reach('') THEN
        RETURN 0;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('quotum.prune'));
    IF relation = 'ledger' THEN
        RETURN quotum.fold_ledger(first, beyond, cutoff);
    ELSIF relation = 'counters' THEN
        removed := quotum.drop_closed_windows(first, beyond, cutoff);
        RETURN removed + quotum.drop_short_windows(first, beyond);
    ELSIF is_old IS NULL THEN
        RAISE EXCEPTION 'retention does not cover %', relation
            USING ERRCODE = 'insufficient_privilege';
    END IF;

    PERFORM set_config('quotum.is_pruning', 'on', true);
    EXECUTE format(
        'DELETE FROM quotum.%I AS old WHERE ctid >= $1 AND ctid < $2 AND %s', relation, is_old
    ) USING first, beyond, cutoff;
    GET DIAGNOSTICS removed = ROW_COUNT;
    PERFORM set_config('quotum.is_pruning', 'off', true);
    RETURN removed;
END
$_$;

CREATE FUNCTION quotum.queue_alert_mail() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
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

CREATE FUNCTION quotum.queue_work_for_events() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.quota(counter quotum.counters) RETURNS quotum.quota
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    terms quotum.terms := counter.terms;
    whole numeric := terms.allowance;
    remaining numeric;
    ceiling bigint;
BEGIN
    IF terms.lingers > '0' THEN
        counter.used := quotum.used(counter);
        counter.granted := quotum.granted(counter);
        counter.reserved := counter.reserved + coalesce(counter.other_reserved, 0);
        counter.other_used := NULL;
        counter.other_granted := NULL;
        counter.window_end := counter.window_end + terms.lingers;
    END IF;
    remaining := least(
        quotum.room(whole, counter.used - counter.granted, counter.credit),
        numeric '9223372036854775807' - counter.used
    );
    IF counter.granted + counter.credit > 0 THEN
        whole := quotum.whole_limit(counter);
    END IF;
    IF num_nonnulls(terms.budget, terms.spend_limit) > 0 AND whole IS NOT NULL THEN
        whole := least(whole, quotum.budget(counter));
        remaining := least(remaining, quotum.budget_room(counter));
    END IF;
    ceiling := quotum.capped(whole);
    IF ceiling IS NULL THEN
        remaining := NULL;
    END IF;
    RETURN ROW(
        counter.dimension,
        ceil(counter.used),
        whole IS NOT NULL,
        ceiling,
        CASE
            WHEN whole IS NULL OR remaining = 0 THEN 'exhausted'
            WHEN counter.used * 100 >= least(whole, 9223372036854775807) * terms.warn_at_percent
                AND ceiling IS NOT NULL THEN 'warning'
            ELSE quotum.usage_level 'ok'
        END,
        nullif(counter.window_start, '-infinity'),
        nullif(counter.window_end, 'infinity'),
        floor(remaining),
        CASE WHEN counter.reserved > 0 THEN ceil(counter.reserved) END, -- A NULL takes no room.
        CASE WHEN terms.is_exact THEN trim_scale(counter.used) END,
        CASE WHEN terms.is_exact THEN trim_scale(remaining) END,
        nullif(counter.entity, '')
    )::quotum.quota;
END
$$;

CREATE FUNCTION quotum.raise_catalog_revision() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_TABLE_NAME = 'dimensions' THEN
        UPDATE quotum.catalog SET relations = NULL; -- Which has them derived anew.
    ELSE
        UPDATE quotum.catalog SET revision = revision;
    END IF;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.raise_own_revision() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.revision := OLD.revision + 1;
    RETURN NEW;
END
$$;

CREATE FUNCTION quotum.raise_tenant_revision() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE quotum.tenants SET revision = revision WHERE id IN (NEW.tenant_id, OLD.tenant_id);
    RETURN NULL;
END
$$;

CREATE PROCEDURE quotum.read_entitlements(IN tenant text, IN entities jsonb, IN bound_tenant text, IN is_serializable boolean, OUT shown quotum.entitlements)
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF is_serializable THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ ONLY;
    ELSE
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY;
    END IF;
    bound_tenant := set_config('quotum.bound_tenant', bound_tenant, true);
    SELECT * INTO shown FROM quotum.entitlements(tenant, quotum.business_time(), entities);
    COMMIT;
END
$$;

CREATE FUNCTION quotum.recall(requests quotum.request[], answers quotum.answer[]) RETURNS quotum.answer[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    read record;
BEGIN
    FOR read IN
        SELECT turn, first.*
        FROM generate_subscripts(requests, 1) AS turn, LATERAL (
            SELECT fingerprint, ROW(
                CASE WHEN is_undone THEN 'undone' END, would_deny_dimension, NULL, NULL, quotas,
                would_deny, reservation_id, reserved_until, related_quotas, NULL, NULL, NULL, NULL
            )::quotum.answer AS answer
            FROM quotum.decisions
            WHERE (tenant_id, idempotency_key) = (requests[turn].tenant_id, requests[turn].idempotency_key)
            LIMIT 1
        ) AS first
        WHERE requests[turn].operation IN ('consume', 'reserve', 'record', 'release')
            AND answers[turn].outcome IN (
                'allowed', 'replayed', 'forbidden', 'busy', 'behind', 'again', 'reservation_too_long'
            ) IS NOT TRUE
    LOOP
        answers[read.turn] := quotum.replay(requests[read.turn], read.fingerprint, read.answer);
    END LOOP;
    RETURN answers;
END
$$;

CREATE FUNCTION quotum.record_items(tenant text, subscription text) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    reported quotum.stripe_items[] := ARRAY(SELECT quotum.reported_items(tenant, subscription));
BEGIN
    DELETE FROM quotum.stripe_items AS kept
    WHERE subscription_id = subscription
        AND to_jsonb(kept) - 'is_reviewed'
            NOT IN (SELECT to_jsonb(each) - 'is_reviewed' FROM unnest(reported) AS each)
        -- Retention may have removed the events that told of an older one.
        AND EXISTS (
            SELECT FROM unnest(reported) AS each
            WHERE each.first_seen_at <= coalesce(kept.until, 'infinity')
                OR (each.price_id, each.since) = (kept.price_id, kept.since)
        );
    INSERT INTO quotum.stripe_items SELECT * FROM unnest(reported) ON CONFLICT DO NOTHING;
END
$$;

CREATE FUNCTION quotum.recount_guarded(counted text) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '30s'
    AS $$
DECLARE
    relation regclass;
    totals quotum.counter_change[];
    changes quotum.counter_change[];
BEGIN
    PERFORM quotum.begin_guard_change();
    FOR relation IN
        SELECT oid FROM quotum.guards JOIN pg_class ON oid = guards.relation
        WHERE dimension = counted ORDER BY id
    LOOP
        EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', relation);
    END LOOP;
    totals := quotum.guarded_totals(counted);

    -- Every gate, taken only now that the slow part is over: no decision or new tenant is under way.
    PERFORM set_config('lock_timeout', '2s', true);
    PERFORM quotum.take_every_gate();
    PERFORM quotum.lapse(tenant_id, quotum.business_time())
    FROM quotum.reservation_counts WHERE open > 0;
    IF EXISTS (SELECT FROM quotum.counters WHERE dimension = counted AND reserved > 0) THEN
        PERFORM quotum.refuse_guard('%s has open reservations. Settle them, or let them lapse.', counted);
    END IF;
    UPDATE quotum.dimensions SET is_guarded = true WHERE id = counted AND NOT is_guarded;

    SELECT array_agg(ROW(tenant_id, dimension, in_rows - used, entity)::quotum.counter_change) INTO changes
    FROM quotum.guard_differences(counted, totals);
    PERFORM quotum.count_existing(changes);
    DELETE FROM quotum.unclaimed_usage WHERE dimension IN (SELECT quotum.with_its_caps(counted));
    INSERT INTO quotum.unclaimed_usage
    SELECT * FROM unnest(totals) WHERE NOT EXISTS (SELECT FROM quotum.tenants WHERE id = tenant_id);
    RETURN coalesce(cardinality(changes), 0);
END
$$;

CREATE FUNCTION quotum.recounted(INOUT counter quotum.counters, change bigint) RETURNS quotum.counters
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    counter.used := counter.used + change;
    counter.revision := NULL;
END
$$;

CREATE FUNCTION quotum.redraw(INOUT counter quotum.counters, entries quotum.entry[], settled numeric, returned numeric, freed numeric, forfeited numeric, capped_room numeric, entity_caps quotum.counter_key[], moment timestamp with time zone, OUT prepaid numeric, OUT moved numeric) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    is_refund boolean := entries[1].operation = 'refund';
    keys text[] := ARRAY(SELECT DISTINCT coalesce(refunded_key, idempotency_key) FROM unnest(entries));
    included numeric := coalesce((counter.terms).included, 0);
    unpaid numeric := quotum.unpaid(counter) - returned - forfeited;
    charged numeric := quotum.charged(counter) - returned;
    -- The allowance must have room for what prepaid grants stop paying for.
    spare numeric := least(forfeited, quotum.room((counter.terms).allowance, charged + freed, 0));
    own record;
    room numeric;
    undone record;
BEGIN
    IF counter.prepaid > 0 THEN
        SELECT min(unpaid_before) AS unpaid_before, coalesce(sum(quantity), 0) AS quantity INTO own
        FROM quotum.draws
        WHERE tenant_id = counter.tenant_id AND idempotency_key = ANY (keys) AND unpaid_before IS NOT NULL
            AND dimension || '' = counter.dimension AND window_start = counter.window_start AND quantity > 0;
        prepaid := CASE WHEN is_refund THEN 0 ELSE own.quantity END;
        FOR attempt IN 1..2 LOOP
            -- Overage from before its own draws stays overage. Others' go back only into what is included.
            room := least(freed + spare, greatest(included - unpaid, CASE WHEN attempt = 1 AND own.quantity > 0 THEN
                least(own.unpaid_before - unpaid, own.quantity - settled)
            END));
            EXIT WHEN room <= 0;
            undone := quotum.undraw(counter, room, true, CASE attempt WHEN 1 THEN keys END, '-infinity', moment);
            counter := undone.counter;
            prepaid := prepaid - undone.undrawn + undone.reserved;
            unpaid := unpaid + undone.undrawn;
            freed := freed - undone.undrawn;
            charged := charged + undone.undrawn;
        END LOOP;
    END IF;

    room := least(freed, quotum.room((counter.terms).allowance, charged, 0), capped_room);
    IF NOT is_refund AND room > 0 AND counter.granted > coalesce(counter.prepaid, 0) THEN
        -- Reservations of other counters may be lapsing with these.
        undone := quotum.undraw(counter, room, false, NULL, (
            SELECT min(occurred_at) FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting
            WHERE quotum.key_of(counter.tenant_id, posting) = quotum.key_of(counter)
        ), moment, entity_caps);
        counter := undone.counter;
        moved := undone.undrawn;
    END IF;
END
$$;

CREATE FUNCTION quotum.refresh(keys quotum.counter_key[], revisions jsonb, moment timestamp with time zone) RETURNS quotum.counters[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    counters quotum.counters[] := ARRAY(
        SELECT (
            SELECT CASE WHEN revision = (revisions -> key.tenant_id)::bigint AND valid_until > moment
                THEN stored
            END
            FROM quotum.counters AS stored
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                AND window_start <= key.instant
            ORDER BY window_start DESC LIMIT 1
        )
        FROM unnest(keys) AS key
    );
    stale integer[] := array_positions(counters, NULL);
    loaded quotum.counters[];
BEGIN
    IF cardinality(stale) > 0 THEN
        loaded := quotum.load_counters(ARRAY(SELECT keys[slot] FROM unnest(stale) AS slot), moment);
        FOR place IN 1..cardinality(stale) LOOP
            counters[stale[place]] := loaded[place];
        END LOOP;
    END IF;
    RETURN counters;
END
$$;

CREATE FUNCTION quotum.refund(request quotum.request, moment timestamp with time zone) RETURNS quotum.answer
    LANGUAGE plpgsql
    AS $$
DECLARE
    tenant text := request.tenant_id;
    first quotum.decisions := quotum.decision_of(tenant, request.idempotency_key);
    decision quotum.decisions := quotum.decision_of(tenant, request.subject);
    named record := quotum.named_quantities(request, decision);
    refunded bigint[] :=
        CASE cardinality(request.dimensions) WHEN 0 THEN decision.outstanding ELSE named.quantities END;
    entries quotum.entry[] := ARRAY(SELECT quotum.later_entries(
        decision, 'refund', -1, refunded, request.reference, request.actor, request.correlation_id,
        request.idempotency_key
    ));
    refusal quotum.answer;
    quotas quotum.quota[];
BEGIN
    IF first.fingerprint IS NOT NULL THEN
        RETURN quotum.replay(request, first.fingerprint, quotum.answer('allowed', NULL, first.quotas));
    ELSIF decision.outstanding IS NULL THEN
        RETURN quotum.answer('unknown_consumption');
    ELSIF (quotum.reservation_of(tenant, decision.reservation_id)).status = 'open' THEN
        RETURN quotum.answer('reservation_open');
    ELSIF named.excess IS NOT NULL THEN
        RETURN quotum.answer('above_consumption', named.excess);
    END IF;
    -- A release or a correction may have taken the units off already.
    SELECT CASE WHEN is_guarded THEN 'guarded' ELSE 'above_usage' END, returned.dimension
    INTO refusal.outcome, refusal.dimension
    FROM (
        SELECT posting.dimension COLLATE "C", entity COLLATE "C", posting.window_start, -sum(amount) AS amount
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting GROUP BY 1, 2, 3
    ) AS returned JOIN quotum.dimensions AS counted ON id = returned.dimension
    WHERE amount > 0 AND (caps IS NULL OR kind = 'stock' AND entity <> '') AND quotum.lingering(counted) IS NULL
        AND (is_guarded OR amount > coalesce((
            SELECT used - reserved FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (tenant, id, returned.entity, returned.window_start)
        ), 0))
    ORDER BY is_guarded DESC, position LIMIT 1;
    IF FOUND THEN
        RETURN refusal;
    END IF;

    quotas := quotum.give_back(request, entries, moment);
    UPDATE quotum.decisions SET is_undone = true, outstanding = ARRAY(
        SELECT counted - gone FROM unnest(outstanding, refunded) AS each (counted, gone)
    )
    WHERE (tenant_id, idempotency_key) = (tenant, request.subject);
    INSERT INTO quotum.decisions (tenant_id, idempotency_key, fingerprint, quotas, decided_at)
    VALUES (tenant, request.idempotency_key, request.fingerprint, quotas, moment);
    RETURN quotum.answer('allowed', NULL, quotas);
END
$$;

CREATE FUNCTION quotum.refund_grant(tenant text, refunded_id text, total bigint) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    UPDATE quotum.grants SET remaining = remaining - (total - refunded), refunded = total
    WHERE (tenant_id, id) = (tenant, refunded_id) AND refunded < total AND quotum.may_reach(tenant)
$$;

CREATE FUNCTION quotum.refuse_closed_order_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'a % order never changes', OLD.status USING ERRCODE = 'QT020';
END
$$;

CREATE FUNCTION quotum.refuse_entity(wanted quotum.usage_change, kind text, reason text, message text, hint text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'QT014', MESSAGE = message, HINT = hint, DETAIL = jsonb_build_object(
        'tenant_id', wanted.tenant_id, 'dimension', wanted.dimension, 'kind', kind, 'reason', reason
    );
END
$$;

CREATE FUNCTION quotum.refuse_erased_id() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM quotum.tombstones WHERE realm = 'tenant' AND id = NEW.id) THEN
        RAISE EXCEPTION 'the id was an erased tenant''s' USING ERRCODE = 'QT004';
    END IF;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.refuse_event_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.refuse_guard(message text, VARIADIC words text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'QT013', MESSAGE = format(message, VARIADIC words);
END
$$;

CREATE FUNCTION quotum.refuse_rows(wanted quotum.usage_change, answer quotum.answer) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    quota quotum.quota := answer.quotas[1];
    requested bigint := wanted.change;
    denied record;
BEGIN
    IF answer.outcome = 'missing_entity' THEN
        PERFORM quotum.refuse_entity(
            wanted, per, answer.outcome, format('a row names no %s, and %s limits each one', per, id),
            format(
                'Fill in the column that the guard has for it (--entity-column %s=COLUMN), or give'
                ' the cap `optional: true`.', per
            )
        )
        FROM quotum.dimensions WHERE id = answer.dimension;
    ELSIF answer.dimension <> wanted.dimension THEN
        FOR denied IN SELECT * FROM quotum.denied_cap(wanted, answer) LOOP
            quota := denied.quota;
            requested := denied.change;
        END LOOP;
    END IF;
    RAISE EXCEPTION 'quota exceeded: % would be %, and %',
        concat(quota.dimension, ' of ' || quote_literal(quota.entity)), quota.used::numeric + requested,
        CASE
            WHEN quota.allowance IS NULL THEN 'is not in the plan'
            WHEN answer.outcome = 'budget_exceeded' THEN 'the budget is ' || quota.allowance
            ELSE 'the limit is ' || quota.allowance
        END
    USING ERRCODE = 'QT010', DETAIL = jsonb_build_object(
        'tenant_id', wanted.tenant_id,
        'dimension', quota.dimension,
        'reason', answer.outcome,
        'used', quota.used,
        'requested', requested,
        'limit', quota.allowance,
        'payment_required', answer.payment_required,
        'upgrade_plan', answer.upgrade_plan
    ) || jsonb_strip_nulls(jsonb_build_object('entity', quota.entity));
END
$$;

CREATE FUNCTION quotum.refuse_stale_truncate() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    unseen bigint := pg_snapshot_xmax(pg_current_snapshot())::text;
BEGIN
    IF current_setting('transaction_isolation') IN ('read committed', 'read uncommitted') THEN
        RETURN NULL;
    END IF;
    IF NOT EXISTS (
        SELECT FROM pg_snapshot_xip(pg_current_snapshot()) AS running
        WHERE pg_xact_status(running) = 'committed'
    ) THEN
        BEGIN
            WHILE pg_xact_status(unseen::text::xid8) <> 'committed' LOOP
                unseen := unseen + 1;
            END LOOP;
        EXCEPTION WHEN invalid_parameter_value THEN -- No transaction has that id yet.
            RETURN NULL;
        END;
    END IF;
    RAISE serialization_failure USING
        MESSAGE = 'cannot count what TRUNCATE removes: others have committed since this snapshot',
        HINT = 'Truncate a guarded table at READ COMMITTED, or use DELETE.';
END
$$;

CREATE FUNCTION quotum.refuse_unguarded_partition() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RAISE EXCEPTION 'the partition % is newer than its table''s guard', TG_RELID::regclass
        USING ERRCODE = 'QT012',
            HINT = 'Write through the parent table, or run `quotum guard install` again.';
END
$$;

CREATE FUNCTION quotum.refuse_usage_past_limit() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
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

CREATE FUNCTION quotum.relations_of(dimension text, relations jsonb) RETURNS quotum.relation[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    names text[] := ARRAY[dimension];
    related quotum.relation[] :=
        ARRAY[ROW(dimension, NULL, NULL, NULL, NULL, NULL, NULL)::quotum.relation];
    relation jsonb;
BEGIN
    FOR place IN 0..coalesce(jsonb_array_length(relations -> dimension), 0) - 1 LOOP
        relation := relations -> dimension -> place;
        names := names || (relation ->> 'dimension');
        related := related || ROW(
            relation ->> 'dimension', relation -> 'rate', relation ->> 'per',
            array_position(names, relation ->> 'caps'), relation -> 'is_allowance_only',
            relation ->> 'entity', relation -> 'amount'
        )::quotum.relation;
    END LOOP;
    RETURN related;
END
$$;

CREATE FUNCTION quotum.remember(requests quotum.request[], answers quotum.answer[], moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO quotum.decisions (
        tenant_id, idempotency_key, fingerprint, quotas, decided_at, outstanding, occurred_at,
        would_deny, would_deny_dimension, reservation_id, reserved_until, related_quotas, postings, labels
    )
    SELECT tenant_id, idempotency_key, fingerprint, quotas, moment,
        CASE WHEN operation <> 'release' THEN quantities END, occurred_at,
        would_deny, dimension, reservation_id, reserved_until, related_quotas, postings, labels
    FROM unnest(requests, answers)
    WHERE outcome = 'allowed' AND operation <> 'dry_run' AND subject IS NULL;
END
$$;

CREATE FUNCTION quotum.remove_guard("table" text DEFAULT NULL::text, dimension text DEFAULT NULL::text) RETURNS SETOF text
    LANGUAGE plpgsql
    SET lock_timeout TO '30s'
    AS $$
#variable_conflict use_variable
DECLARE
    chosen quotum.guards[];
    counted text;
BEGIN
    PERFORM quotum.begin_guard_change();
    chosen := ARRAY(
        SELECT guards FROM quotum.guards
        WHERE (
            "table" IS NULL OR relation = quotum.find_table("table")
            OR "table" IN (name, (parse_ident(name))[2]) AND quotum.family_of(relation) = '{}'
        ) AND guards.dimension = coalesce(dimension, guards.dimension)
        ORDER BY id
    );
    PERFORM quotum.drop_guard(chosen[i]) FROM generate_subscripts(chosen, 1) AS i;
    FOR counted IN SELECT DISTINCT removed.dimension FROM unnest(chosen) AS removed LOOP
        IF EXISTS (SELECT FROM quotum.guards WHERE guards.dimension = counted) THEN
            PERFORM quotum.recount_guarded(counted);
        ELSE
            UPDATE quotum.dimensions SET is_guarded = false WHERE id = counted;
            DELETE FROM quotum.unclaimed_usage
            WHERE unclaimed_usage.dimension IN (SELECT quotum.with_its_caps(counted));
        END IF;
        RETURN NEXT counted;
    END LOOP;
END
$$;

CREATE FUNCTION quotum.renew_leases(all_requests quotum.request[], turns integer[], all_answers quotum.answer[], revisions jsonb, relations jsonb, moment timestamp with time zone, slow_after timestamp with time zone) RETURNS quotum.answer[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    requests quotum.request[] := CASE WHEN cardinality(turns) = cardinality(all_requests) THEN all_requests
        ELSE ARRAY(SELECT all_requests[turn] FROM unnest(turns) AS turn)
    END;
    leases quotum.reservations[] := ARRAY(
        SELECT (SELECT reservations FROM quotum.reservations WHERE (tenant_id, id) = (asked.tenant_id, subject))
        FROM unnest(requests) AS asked
    );
    expanded record := quotum.expand(requests, relations, moment, '{}');
    steps quotum.step[] := expanded.steps;
    ends integer[] := expanded.ends;
    counters quotum.counters[] := quotum.refresh(expanded.keys, revisions, moment);
    changed quotum.counters[];
    turn integer := 0;
    first integer;
    last integer := 0;
    request quotum.request;
    lease quotum.reservations;
    counter quotum.counters;
    postings quotum.posting[];
    wanted bigint;
    used bigint; -- Since the last report.
    room numeric;
    growth bigint; -- Of the block.
    entry quotum.entry;
    entries quotum.entry[];
    answer quotum.answer;
    name text;
    seen text[] := '{}';
    stored quotum.reservations[];
    opened text[];
    ended text[];
    settling integer[] := '{}';
BEGIN
    FOREACH request IN ARRAY requests LOOP
        turn := turn + 1;
        first := last + 1;
        last := coalesce(ends[turn], last);
        lease := leases[turn];
        IF lease.id IS NULL THEN
            lease := quotum.new_lease(request, (revisions -> request.tenant_id)::bigint, moment);
        END IF;
        used := request.quantities[1] - lease.reported;
        wanted := request.quantities[2];
        name := quotum.name_of(request, request.subject, '');
        answer := CASE
            WHEN (used + wanted IS NOT NULL AND wanted >= 0 AND lease.holder <> '') IS NOT TRUE
                OR cardinality(request.dimensions) <> 1 THEN quotum.answer('malformed')
            WHEN name = ANY (seen) THEN quotum.answer('behind')
            WHEN used > lease.held THEN quotum.answer('above_lease')
            WHEN used < 0 OR lease.status = 'settled' THEN quotum.lease_answer(lease)
        END;
        IF answer.outcome IS NOT NULL THEN
            all_answers[turns[turn]] := answer;
            CONTINUE;
        END IF;
        seen := array_append(seen, name);

        -- The room in units of its dimension, or none if these are not the counters that it holds.
        room := CASE WHEN first <= last AND lease.status = 'open' THEN numeric 'Infinity' ELSE 0 END;
        postings := NULL;
        FOR place IN first..last LOOP
            counter := quotum.leasable(counters[steps[place].slot], moment);
            counters[steps[place].slot] := counter;
            room := least(room, CASE WHEN counter.headroom > 0 AND (wanted > 0 OR counter.granted = 0)
                THEN div(quotum.leasable_room(counter), coalesce(steps[place].rate, 1)) ELSE 0
            END);
            IF place > first THEN
                postings := array_append(postings, ROW(
                    counter.dimension, counter.entity, counter.window_start, 0, steps[place].rate, 1, NULL
                )::quotum.posting);
            END IF;
            IF lease.held = 0 AND room > 0 THEN
                lease.ends_at := least(lease.ends_at, quotum.lease_end(counter, moment));
            END IF;
        END LOOP;
        counter := counters[steps[first].slot];
        IF lease.held = 0 THEN
            lease.window_start := counter.window_start;
            lease.postings := postings;
        ELSIF (lease.dimension, lease.window_start, lease.postings)
            IS DISTINCT FROM (counter.dimension, counter.window_start, postings)
        THEN
            room := 0;
        END IF;

        IF wanted > 0 THEN
            room := CASE WHEN room > 0 THEN quotum.largest_block(room + lease.held - used) ELSE 0 END;
            IF room = 0 OR lease.held - used > 2 * room OR moment >= lease.ends_at
                OR lease.revision <> (revisions -> request.tenant_id)::bigint
                OR lease.held = 0 AND NOT quotum.has_place_for_lease(request.tenant_id)
            THEN
                all_answers[turns[turn]] := quotum.lease_answer(lease);
                CONTINUE;
            END IF;
            growth := greatest(least(wanted, room) - lease.held, -used);
            IF lease.held = 0 THEN
                opened := array_append(opened, request.tenant_id);
            END IF;
        ELSE
            growth := -lease.held;
            IF lease.held > 0 AND room = 0 THEN
                settling := array_append(settling, turn);
                CONTINUE;
            ELSIF lease.held > 0 THEN
                ended := array_append(ended, request.tenant_id);
            END IF;
            -- Even one that was never opened is stored, so that a call that was delayed cannot open it.
            lease.status := 'settled';
            lease.fingerprint := request.fingerprint;
        END IF;

        IF room > 0 AND (used, growth) <> (0, 0) THEN
            FOR place IN first..last LOOP
                counter := counters[steps[place].slot];
                counter.used := counter.used + (used + growth) * coalesce(steps[place].rate, 1);
                counter.reserved := counter.reserved + growth * coalesce(steps[place].rate, 1);
                counters[steps[place].slot] := counter;
                changed[steps[place].slot] := counter;
            END LOOP;
            FOREACH entry IN ARRAY quotum.lease_entries(request, lease, counters[steps[first].slot], used, growth)
            LOOP
                entries := array_append(entries, entry); -- Joining arrays would copy all the earlier ones.
            END LOOP;
        END IF;
        lease.held := lease.held + growth;
        lease.reported := lease.reported + used;
        lease.renewed_at := moment;
        -- Seldom, since the column is indexed.
        IF lease.expires_at < moment + interval '30 seconds' THEN
            lease.expires_at := moment + interval '1 minute';
        END IF;
        stored := array_append(stored, lease);
        all_answers[turns[turn]] := CASE WHEN wanted = 0 THEN quotum.lease_answer(lease) ELSE quotum.with_quotas(
            quotum.lease_answer(lease, least(lease.ends_at, moment + quotum.longest_term()) - moment),
            steps[first:last], counters, moment
        ) END;
    END LOOP;

    IF entries IS NOT NULL THEN
        PERFORM quotum.post(ARRAY(SELECT each FROM unnest(changed) AS each), entries, NULL, NULL, moment);
    END IF;
    -- These are slow, and come all at once when a window ends, so a batch does only its share.
    FOREACH turn IN ARRAY settling LOOP
        all_answers[turns[turn]] := CASE WHEN turn = settling[1] OR clock_timestamp() < slow_after
            THEN quotum.settle_lease(requests[turn], leases[turn], moment) ELSE quotum.answer('behind')
        END;
    END LOOP;
    PERFORM quotum.store_leases(stored, opened, ended);
    RETURN all_answers;
END
$$;

CREATE FUNCTION quotum.renewal_of(held quotum.subscriptions, moment timestamp with time zone) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    term_end timestamptz := (
        SELECT quotum.term_deadline(held, time_zone) FROM quotum.tenants WHERE id = held.tenant_id
    );
BEGIN
    RETURN (
        SELECT other.id FROM quotum.subscriptions AS other
        WHERE other.tenant_id = held.tenant_id AND other.activated_at IS NOT NULL AND CASE
            WHEN other.plan = '' THEN false
            WHEN quotum.plan_at(other, term_end) = (SELECT default_plan FROM quotum.catalog)
                AND quotum.plan_at(other, term_end) <> held.plan THEN false
            WHEN other.valid_until IS NOT NULL THEN other.valid_until > held.valid_until
                AND coalesce(quotum.end_of(other, moment), 'infinity') > term_end
            WHEN other.ended_at IS NULL THEN quotum.grants_at(other, term_end)
            -- A gateway may end one long after it stopped granting.
            ELSE term_end < least(
                other.ended_at, other.cancel_at, other.pause_at,
                other.past_due_since + (SELECT grace_days FROM quotum.catalog) * interval '24 hours'
            )
        END
        ORDER BY other.sequence LIMIT 1
    );
END
$$;

CREATE FUNCTION quotum.replay(request quotum.request, fingerprint bytea, first quotum.answer) RETURNS quotum.answer
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    IF request.fingerprint IS DISTINCT FROM fingerprint THEN
        RETURN quotum.answer('key_reused');
    END IF;
    first.outcome := CASE first.outcome WHEN 'undone' THEN 'undone' ELSE 'replayed' END;
    RETURN first;
END
$$;

CREATE FUNCTION quotum.reported_items(tenant text, subscription text) RETURNS SETOF quotum.stripe_items
    LANGUAGE sql STABLE
    AS $$
    WITH snapshots AS (
        SELECT told.*, customer_id, date_trunc('second', as_of) AS seen_at, row_number() OVER (
            ORDER BY status = 'canceled', as_of, CASE source WHEN 'fetch' THEN id END NULLS FIRST,
                type NOT LIKE '%.created', status = 'active', id
        ) AS place
        FROM quotum.gateway_events, jsonb_to_record(report) AS told (
            status text, items jsonb, anchor timestamptz, started_at timestamptz,
            trial_end timestamptz, cancel_at timestamptz, cancel_at_period_end boolean,
            ended_at timestamptz, latest_invoice text
        )
        WHERE (gateway, subject) = ('stripe', subscription) AND subject <> ''
            AND report ->> 'kind' = 'stripe_subscription' AND status NOT LIKE 'incomplete%'
    ), sightings AS (
        SELECT place, seen_at, item.*,
            -- Equal for a price's sightings in snapshots that follow each other.
            place - dense_rank() OVER (PARTITION BY price_id ORDER BY place) AS stretch
        FROM snapshots, jsonb_to_recordset(items) AS item (
            price_id text, period timestamptz[], is_metered boolean, meter_id text, period_length text
        )
        WHERE status <> 'paused' -- Stripe makes no invoices meanwhile.
    ), stretches AS (
        SELECT price_id, stretch, min(place) AS first_place, max(place) AS last_place,
            min(seen_at) AS first_seen_at, min(period[1]) AS first_start, max(period[2]) AS last_end,
            max(period[2] - period[1]) AS longest, bool_or(is_metered) AS is_metered,
            max(meter_id) AS meter_id, nullif(max(period_length), '')::interval AS period_length
        FROM sightings GROUP BY price_id, stretch
    )
    SELECT DISTINCT ON (price_id, since) tenant, subscription, price_id, since,
        CASE WHEN ended < since THEN since ELSE ended END,
        latest.customer_id, is_metered, coalesce(meter_id, ''), first_seen_at, latest.trial_end,
        ARRAY(
            SELECT DISTINCT ON (period[1]) tstzrange(period[1], period[2]) FROM sightings AS own
            WHERE (own.price_id, own.stretch) = (stretches.price_id, stretches.stretch)
                AND period IS NOT NULL
            ORDER BY period[1], place DESC
        ),
        coalesce(
            period_length,
            make_interval(months => greatest(round(date_part('day', longest) / 30.4), 1)::integer)
        ),
        coalesce(latest.anchor, since), is_cut_short,
        is_cut_short AND latest.status = 'canceled' AND (nullif(latest.latest_invoice, '') = (
            SELECT latest_invoice FROM snapshots WHERE seen_at < ended AND status <> 'canceled'
            ORDER BY place DESC LIMIT 1
        )) IS TRUE,
        false
    FROM stretches
    JOIN snapshots AS latest ON latest.place = last_place
    LEFT JOIN snapshots AS following ON following.place = last_place + 1,
    LATERAL (
        SELECT CASE
            WHEN first_place > 1 THEN first_seen_at
            ELSE coalesce(latest.started_at, least(latest.anchor, first_start, first_seen_at))
        END AS since, CASE
            WHEN following.place IS NOT NULL THEN least(following.ended_at, following.seen_at)
            WHEN latest.status = 'canceled' THEN coalesce(latest.ended_at, latest.seen_at)
        END AS stopped, coalesce(latest.cancel_at, (
            SELECT max(period[2]) FROM sightings
            WHERE place = last_place AND latest.cancel_at_period_end
        )) AS scheduled
    ) AS bounds, LATERAL (
        -- Stripe acts a little after the time that was set.
        SELECT coalesce(stopped, scheduled) AS ended, stopped IS NOT NULL AND NOT EXISTS (
            SELECT FROM unnest(ARRAY[scheduled, last_end]) AS due
            WHERE stopped BETWEEN due AND due + interval '5 minutes'
        ) AS is_cut_short
    ) AS ending
    ORDER BY price_id, since, last_place DESC
$$;

CREATE FUNCTION quotum.reprocess_items(bill quotum.orders) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    freed text[];
    moved text[];
    customers text[];
BEGIN
    WITH judged AS MATERIALIZED (
        SELECT sale.id, sale.customer_id,
            (sale.customer_id, sale.currency) = (bill.customer_id, bill.currency) AS is_here,
            (
                sale.deleted_at IS NOT NULL OR sale.bill_day IS NULL
                OR NOT daterange(sale.starts_on, sale.ends_on, '[]') @> bill.due_on
                OR sale.installments <= (
                    SELECT count(*) FROM quotum.order_items
                    WHERE (tenant_id, recurring_sale_id) = (sale.tenant_id, sale.id)
                        AND month < item.month
                )
            ) IS NOT TRUE AS is_owed
        FROM quotum.order_items AS item
        JOIN quotum.recurring_sales AS sale
            ON (sale.tenant_id, sale.id) = (item.tenant_id, item.recurring_sale_id)
        WHERE (item.tenant_id, item.order_id) = (bill.tenant_id, bill.id)
    )
    SELECT array_agg(id), array_agg(id) FILTER (WHERE is_owed), coalesce(array_agg(customer_id), '{}')
    INTO freed, moved, customers FROM judged WHERE NOT (is_here AND is_owed);
    DELETE FROM quotum.order_items
    WHERE (tenant_id, month) = (bill.tenant_id, quotum.month_of(bill.due_on))
        AND recurring_sale_id = ANY (freed);
    UPDATE quotum.recurring_sales SET installments_billed = installments_billed - 1
    WHERE tenant_id = bill.tenant_id AND id = ANY (freed);
    -- A month that is still owed keeps its due date, whatever the schedule has become since. An
    -- installment that comes back does not revive a sale whose customer or product is gone.
    UPDATE quotum.recurring_sales AS sale SET next_due_on = CASE
        WHEN id = ANY (moved) THEN bill.due_on
        WHEN (
            SELECT deleted_at IS NULL FROM quotum.customers
            WHERE (tenant_id, id) = (sale.tenant_id, sale.customer_id)
        ) AND (
            SELECT deleted_at IS NULL FROM quotum.products
            WHERE (tenant_id, id) = (sale.tenant_id, sale.product_id)
        ) THEN quotum.next_due(sale, quotum.month_of(bill.due_on))
    END
    WHERE tenant_id = bill.tenant_id AND id = ANY (freed);

    UPDATE quotum.order_items AS item SET
        product_id = product.id, product_name = product.name, quantity = sale.quantity,
        unit_price_minor = sale.unit_price_minor, discount_percent = sale.discount_percent,
        total_minor = sale.total_minor, payment_method = sale.payment_method,
        payment_link = quotum.payment_link(sale, product)
    FROM quotum.recurring_sales AS sale
    JOIN quotum.products AS product ON (product.tenant_id, product.id) = (sale.tenant_id, sale.product_id)
    WHERE (item.tenant_id, item.order_id) = (bill.tenant_id, bill.id)
        AND (sale.tenant_id, sale.id) = (item.tenant_id, item.recurring_sale_id);
    RETURN customers;
END
$$;

CREATE FUNCTION quotum.request(operation text, tenant text, dimension text, quantity bigint, actor text, correlation_id text, reference text DEFAULT ''::text) RETURNS quotum.request
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ROW(
        tenant, '', operation, NULL, ARRAY[dimension], ARRAY[quantity], NULL, reference, actor,
        correlation_id, '', NULL, NULL, NULL, NULL
    )::quotum.request
$$;

CREATE FUNCTION quotum.require_entity_ids(wanted quotum.usage_change) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM quotum.refuse_entity(
        wanted, kind, 'invalid_entity', format('a row''s %s is not a valid id', kind),
        'An id has at most 255 characters, and no line break or other control character.'
    )
    FROM quotum.entity_changes(wanted) WHERE NOT quotum.is_entity_id(entity)
    GROUP BY kind, entity HAVING sum(change) > 0;
END
$$;

CREATE FUNCTION quotum.require_fresh_guard(guard_id integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM FROM quotum.guards WHERE id = guard_id FOR KEY SHARE;
        IF NOT FOUND THEN
            RAISE serialization_failure USING
                MESSAGE = 'the table''s guard is newer than this snapshot',
                HINT = 'Retry the transaction.';
        END IF;
    END IF;
END
$$;

CREATE FUNCTION quotum.require_fresh_rights(tenant_ids text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM FROM quotum.tenants WHERE id = ANY (tenant_ids) ORDER BY id FOR SHARE;
    PERFORM FROM quotum.catalog, quotum.deployment FOR SHARE;
    RAISE SQLSTATE 'QT000';
EXCEPTION WHEN SQLSTATE 'QT000' THEN
END
$$;

CREATE FUNCTION quotum.require_guardable(dimension text) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.require_guarded_kinds(stock text, entity_columns jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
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
$_$;

CREATE FUNCTION quotum.reservation_end(request quotum.request, moment timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (moment AT TIME ZONE 'UTC' + request.reserve_for) AT TIME ZONE 'UTC'
$$;

CREATE FUNCTION quotum.reservation_obstacle(request quotum.request, reserving text[]) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN CASE
        WHEN request.reserve_for > '0' IS NOT TRUE OR request.occurred_at IS NOT NULL THEN 'malformed'
        WHEN request.reserve_for > quotum.longest_reservation() THEN 'reservation_too_long'
        WHEN (SELECT open FROM quotum.reservation_counts WHERE tenant_id = request.tenant_id)
            + cardinality(array_positions(reserving, request.tenant_id)) > 10000
            THEN 'too_many_reservations'
    END;
END
$$;

CREATE FUNCTION quotum.reservation_of(tenant text, wanted text) RETURNS quotum.reservations
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT reservations FROM quotum.reservations WHERE (tenant_id, id) = (tenant, wanted) AND holder IS NULL
    );
END
$$;

CREATE FUNCTION quotum.reserved_prepaid(counter quotum.counters) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF counter.reserved = 0 THEN
        RETURN 0;
    END IF;
    RETURN (
        SELECT coalesce(sum(quantity), 0)
        FROM quotum.reservations JOIN quotum.draws USING (tenant_id, idempotency_key)
        WHERE (tenant_id, draws.dimension, draws.window_start)
                = (counter.tenant_id, counter.dimension, counter.window_start)
            AND status = 'open' AND holder IS NULL AND unpaid_before IS NOT NULL
    );
END
$$;

CREATE FUNCTION quotum.restore_draws(tenant text, entries quotum.entry[], keys quotum.counter_key[], moment timestamp with time zone, OUT counters quotum.counters[], OUT settled numeric[], OUT prepaid numeric[], OUT moved numeric[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    own quotum.posting[] := quotum.restore_grants(tenant, entries);
    posting quotum.posting;
    slot integer;
    restored numeric[] := array_fill(0, ARRAY[cardinality(keys)]);
    change record;
    caps integer[];
    capped_room numeric;
    redrawn record;
BEGIN
    counters := quotum.load_counters(keys, moment);
    FOREACH posting IN ARRAY own LOOP
        slot := array_position(keys, quotum.key_of(tenant, posting));
        CONTINUE WHEN counters[slot].tenant_id IS NULL;
        counters[slot].granted := counters[slot].granted - posting.amount;
        restored[slot] := restored[slot] + posting.amount;
    END LOOP;

    FOR slot IN 1..cardinality(counters) LOOP
        CONTINUE WHEN counters[slot].granted > 0 IS NOT TRUE OR quotum.has_passed(counters[slot], moment);
        change := quotum.returned_to(counters[slot], entries);
        caps := quotum.allowance_caps(counters[slot], counters, moment);
        SELECT min(least(
            quotum.room((cap.terms).allowance, quotum.charged(cap) - returned, 0),
            quotum.budget(cap) - least(quotum.used(cap) - returned, quotum.budget(cap))
        ))
        INTO capped_room
        FROM unnest(caps) AS place, unnest(counters[place:place]) AS cap, quotum.returned_to(cap, entries)
        WHERE NOT (cap.terms).is_observed;
        redrawn := quotum.redraw(
            counters[slot], entries, change.settled, change.returned, change.returned - restored[slot],
            change.forfeited, capped_room, ARRAY(
                SELECT quotum.key_of(counters[place]) FROM unnest(caps) AS place
                WHERE (counters[place].terms).per IS NOT NULL
            ), moment
        );
        counters[slot] := redrawn.counter;
        settled[slot] := change.settled;
        prepaid[slot] := redrawn.prepaid;
        FOR place IN 1..cardinality(caps) LOOP
            moved[caps[place]] := redrawn.moved;
        END LOOP;
    END LOOP;
END
$$;

CREATE FUNCTION quotum.restore_grants(tenant text, entries quotum.entry[]) RETURNS quotum.posting[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    share record;
    restored quotum.posting[] := '{}';
BEGIN
    FOR share IN SELECT * FROM quotum.returned_draws(tenant, entries) LOOP
        UPDATE quotum.draws SET quantity = quantity - share.amount
        WHERE (tenant_id, idempotency_key, grant_id) = (tenant, share.key, share.grant_id);
        UPDATE quotum.grants SET remaining = remaining + share.amount
        WHERE (tenant_id, id) = (tenant, share.grant_id);
        restored := restored || quotum.posting(share.dimension, '', share.window_start, share.amount);
    END LOOP;
    RETURN restored;
END
$$;

CREATE FUNCTION quotum.retry_at(steps quotum.step[], counters quotum.counters[], moment timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    instant timestamptz := moment;
    due timestamptz;
    certain_until timestamptz;
    step quotum.step;
    counter quotum.counters;
    later quotum.counters;
BEGIN
    FOR attempt IN 1..12 LOOP
        due := instant;
        certain_until := 'infinity';
        FOREACH step IN ARRAY steps LOOP
            counter := quotum.counter_of(step, counters);
            certain_until := least(certain_until, (counter.terms).holds_until, CASE
                WHEN step.total > (counter.terms).renewed + counter.credit THEN counter.window_end
            END);
            CONTINUE WHEN (counter.terms).is_observed
                OR quotum.denial(counter, step.total) IS NULL AND NOT quotum.overflows(counter, step.total);
            due := greatest(
                due, least(quotum.has_room_at(counter, step.total, instant), (counter.terms).holds_until)
            );
        END LOOP;
        IF due IN (instant, 'infinity') OR due < certain_until THEN
            RETURN nullif(due, 'infinity');
        END IF;

        instant := due;
        FOREACH step IN ARRAY steps LOOP
            counter := counters[step.slot];
            later := (quotum.load_counters(ARRAY[
                ROW(counter.tenant_id, counter.dimension, counter.entity, instant, NULL)::quotum.counter_key
            ], instant))[1];
            IF later.window_start = counter.window_start THEN -- The batch may have used more than is stored.
                later.used := counter.used;
                later.granted := counter.granted;
            END IF;
            later.credit := least(later.credit, counter.credit); -- It may have drawn on grants, too.
            counters[step.slot] := later;
        END LOOP;
    END LOOP;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.returned_draws(tenant text, entries quotum.entry[]) RETURNS TABLE(key text, dimension text, window_start timestamp with time zone, grant_id text, usable_until timestamp with time zone, amount numeric, usable numeric)
    LANGUAGE sql STABLE
    AS $$
    SELECT key, dimension, window_start, grant_id, usable_until, share.amount,
        quotum.usable_part(share.amount, remaining - share.amount + sum(share.amount) OVER (
            PARTITION BY grant_id ORDER BY key, window_start
        ))
    FROM (
        SELECT coalesce(refunded_key, idempotency_key) COLLATE "C" AS key, posting.dimension,
            posting.window_start, -sum(posting.amount) AS amount
        FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting GROUP BY 1, 2, 3
    ) AS returned, LATERAL (
        SELECT grant_id, remaining,
            CASE WHEN revoked_at IS NULL THEN expires_at ELSE '-infinity' END AS usable_until,
            least(
                draws.quantity,
                returned.amount + draws.quantity
                    - sum(draws.quantity) OVER (ORDER BY expires_at DESC, sequence DESC)
            ) AS amount
        FROM quotum.draws, LATERAL (
            SELECT * FROM quotum.grants WHERE (tenant_id, id) = (tenant, grant_id) OFFSET 0
        ) AS source
        WHERE (draws.tenant_id, idempotency_key) = (tenant, key) AND source.dimension = returned.dimension
            AND unpaid_before IS NULL
    ) AS share
    WHERE share.amount > 0
$$;

CREATE FUNCTION quotum.returned_to(counter quotum.counters, entries quotum.entry[], OUT returned numeric, OUT settled numeric, OUT forfeited numeric) RETURNS record
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    SELECT -sum(amount), sum(CASE WHEN operation = 'forfeit' THEN 0 ELSE greatest(amount, 0) END),
        sum(CASE WHEN operation = 'forfeit' THEN amount ELSE 0 END)
    INTO returned, settled, forfeited
    FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting
    WHERE quotum.key_of(counter.tenant_id, posting) = quotum.key_of(counter);
END
$$;

CREATE FUNCTION quotum.rfc3339(instant timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT (to_jsonb(instant AT TIME ZONE 'UTC') #>> '{}') || 'Z' WHERE isfinite(instant)
$$;

CREATE FUNCTION quotum.rights(tenant text, moment timestamp with time zone) RETURNS TABLE(plan text, plan_version integer, subscription quotum.subscriptions, time_zone text, warn_at_percent integer, changes_at timestamp with time zone, revision bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT
        coalesce(winner.plan, catalog.default_plan),
        coalesce(winner.plan_version, catalog.default_plan_version),
        CASE WHEN apart.add_ons IS NULL
            THEN winner.subscription ELSE quotum.with_add_ons(winner.subscription, apart.add_ons)
        END,
        tenants.time_zone,
        catalog.warn_at_percent,
        least(winner.changes_at, apart.changes_at),
        tenants.revision + catalog.revision
    FROM quotum.tenants
    LEFT JOIN quotum.catalog ON true
    LEFT JOIN LATERAL (
        SELECT due.plan, due.plan_version, held AS subscription, least(
            nullif(due.grants_until, 'infinity'),
            nullif(greatest(quotum.first_period_start(held), moment), moment),
            min(held.next_plan_at) FILTER (WHERE held.next_plan_at > moment) OVER ()
        ) AS changes_at
        FROM quotum.subscriptions AS held,
            LATERAL (
                SELECT quotum.plan_at(held, moment) AS plan,
                    CASE WHEN held.next_plan_at <= moment
                        THEN held.next_plan_version ELSE held.plan_version
                    END AS plan_version,
                    quotum.grants_until(held, tenants.time_zone, catalog.grace_days) AS grants_until
            ) AS due
        JOIN quotum.plans ON plans.id = due.plan
        WHERE held.tenant_id = tenant AND due.grants_until > moment
        ORDER BY plans.rank DESC, held.status = 'trialing',
            -- Most tenants have one subscription, and are spared the sum.
            CASE WHEN count(*) OVER () > 1 THEN
                quotum.amount_given(held, due.plan, due.plan_version)
            END DESC,
            least(held.billing_anchor, held.activated_at, held.created_at) DESC, held.sequence DESC
        LIMIT 1
    ) AS winner ON true
    CROSS JOIN LATERAL (
        SELECT array_agg(held.add_ons) AS add_ons, nullif(min(grants_until), 'infinity') AS changes_at
        FROM quotum.subscriptions AS held,
            LATERAL (
                SELECT quotum.grants_until(held, tenants.time_zone, catalog.grace_days)
            ) AS due (grants_until)
        WHERE held.tenant_id = tenant AND held.plan = '' AND held.add_ons <> '{}'
            AND grants_until > moment
    ) AS apart
    WHERE tenants.id = tenant
$$;

CREATE TABLE quotum.past_rights (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    plan text COLLATE pg_catalog."C",
    plan_version integer,
    subscription jsonb,
    limits jsonb
);

CREATE FUNCTION quotum.rights_from(tenant text, instant timestamp with time zone) RETURNS quotum.past_rights
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    kept_until timestamptz := (SELECT rights_since FROM quotum.tenants WHERE id = tenant);
    held quotum.past_rights;
BEGIN
    IF instant < kept_until THEN
        SELECT * INTO held FROM quotum.past_rights
        WHERE tenant_id = tenant AND until > instant ORDER BY until LIMIT 1;
        IF held.since <= instant IS NOT TRUE THEN
            held := ROW(tenant, instant, coalesce(held.since, kept_until), NULL, NULL, NULL, NULL);
        END IF;
        RETURN held;
    END IF;
    SELECT tenant, instant, least(changes_at, overridden.until, 'infinity'),
        CASE WHEN (subscription).id IS NOT NULL THEN plan END, plan_version,
        jsonb_strip_nulls(to_jsonb(subscription)), overridden.limits
    INTO held
    FROM quotum.rights(tenant, instant), (
        SELECT min(ends_at) AS until, jsonb_object_agg(name, value) AS limits
        FROM quotum.overrides_at(tenant, instant) WHERE (entity, kind) = ('', 'limit')
    ) AS overridden;
    RETURN held;
END
$$;

CREATE FUNCTION quotum.role(counted quotum.dimensions) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN counted.caps IS NOT NULL THEN 'cap' WHEN counted.costs <> '{}' THEN 'action' END
$$;

CREATE FUNCTION quotum.rolled(carried numeric[], planned quotum.plan_limits, carriable numeric, windows integer, promised numeric) RETURNS numeric[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    given numeric := quotum.last_of(carried);
    ends numeric[] := carried[2:];
    -- A dozen ages are remembered in any case, for a move to a plan on which units expire.
    ages integer := greatest(planned.rollover_windows, 12);
BEGIN
    IF carriable < 'Infinity' IS NOT TRUE THEN
        RETURN ARRAY[given, given];
    END IF;
    FOR passed IN greatest(windows - ages, 1)..windows LOOP
        ends := ends || (given + passed * carriable);
    END LOOP;
    RETURN greatest(
        least(carried[1], given + carriable - promised),
        ends[cardinality(ends) - planned.rollover_windows],
        quotum.last_of(ends) - planned.rollover_max
    ) || ends[greatest(cardinality(ends) - ages, 1):];
END
$$;

CREATE FUNCTION quotum.rollover_balance(counter quotum.counters) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN quotum.carried_units(counter) - coalesce((
        SELECT quotum.spent_later(counter, coalesce(carriable, 0))
        FROM quotum.dimensions,
            quotum.given_from(counter.tenant_id, dimensions, counter.window_end - interval '1 microsecond')
        WHERE id = counter.dimension
            AND EXISTS (SELECT FROM quotum.plan_limits WHERE dimension = counter.dimension AND rolls_over)
    ), 0);
END
$$;

CREATE FUNCTION quotum.room(allowance numeric, charged numeric, credit numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT greatest(coalesce(allowance, 0) - charged, 0) + credit
$$;

CREATE FUNCTION quotum.sale_status(sale quotum.recurring_sales, today date) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE
        WHEN sale.next_due_on IS NOT NULL THEN 'active'
        WHEN sale.bill_day IS NOT NULL OR sale.ends_on < today
            OR sale.installments_billed >= sale.installments THEN 'ended'
        ELSE 'unscheduled'
    END
$$;

CREATE FUNCTION quotum.set_meter(metered text, name text, free_units bigint, price_ids text[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    moment timestamptz := quotum.business_time();
    old quotum.meters := (SELECT meters FROM quotum.meters WHERE dimension = metered AND until IS NULL);
BEGIN
    IF NOT quotum.may_reach('') THEN
        RAISE insufficient_privilege;
    ELSIF old.event_name = name THEN
        UPDATE quotum.meters SET included = free_units, stripe_price_ids = price_ids WHERE id = old.id;
        RETURN;
    END IF;
    UPDATE quotum.meters SET until = moment, until_entry = quotum.last_entry() WHERE id = old.id;
    IF name IS NULL THEN
        RETURN;
    END IF;
    INSERT INTO quotum.meters (dimension, event_name, included, stripe_price_ids, since, since_entry)
    VALUES (metered, name, free_units, price_ids, moment, quotum.last_entry());

    -- Earlier usage is never sent, but it has had its share of what is included. What was prepaid
    -- under an earlier meter has not.
    IF old.id IS NULL THEN
        INSERT INTO quotum.included_usage
        SELECT tenant_id, dimension, window_start, 0,
            greatest(quotum.unpaid(counters) - reserved + quotum.reserved_prepaid(counters), 0)
        FROM quotum.counters
        WHERE (dimension, entity) = (metered, '') AND window_end > moment
        ON CONFLICT (tenant_id, dimension, window_start) DO UPDATE SET used = excluded.used;
    END IF;
END
$$;

CREATE FUNCTION quotum.set_meters_back() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    moment timestamptz := coalesce(NEW.frozen_at, clock_timestamp());
BEGIN
    UPDATE quotum.meters SET
        since = least(since, moment), until = CASE WHEN until > moment THEN moment ELSE until END
    WHERE greatest(since, until) > moment;
    RETURN NULL;
END
$$;

CREATE FUNCTION quotum.set_usage(tenant text, counted text, used bigint, expected_used bigint, reason text, actor text, correlation_id text) RETURNS quotum.answer
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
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

CREATE FUNCTION quotum.settle_lease(request quotum.request, lease quotum.reservations, moment timestamp with time zone) RETURNS quotum.answer
    LANGUAGE plpgsql
    AS $$
DECLARE
    decision quotum.decisions := quotum.held_by(lease);
    used bigint := request.quantities[1] - lease.reported;
    returned bigint := lease.held;
    billed bigint := CASE lease.status WHEN 'open' THEN used ELSE quotum.billable_late(lease, used, moment) END;
BEGIN
    IF lease.status = 'lapsed' AND EXISTS (
        SELECT FROM unnest(quotum.posting(lease.dimension, '', lease.window_start, lease.held) || decision.postings)
            AS posting
        WHERE amount > (
            SELECT coalesce(unreported, 0) FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (lease.tenant_id, posting.dimension, posting.entity, posting.window_start)
                AND NOT quotum.has_passed(counters, moment)
        )
    ) THEN
        returned := used;
    END IF;
    PERFORM quotum.give_back(request, ARRAY(
        SELECT entry FROM (VALUES
            (CASE lease.status WHEN 'open' THEN 'unreserve' ELSE 'forfeit' END, -1, returned - used + billed),
            ('settle', 1, billed)
        ) AS part (operation, sign, quantity), quotum.later_entries(
            decision, part.operation, sign, ARRAY[part.quantity], '', request.actor, request.correlation_id
        ) AS entry
    ), moment);
    PERFORM quotum.count_reservations(lease.tenant_id, -1) WHERE lease.status = 'open';
    UPDATE quotum.reservations SET
        status = 'settled', fingerprint = request.fingerprint, held = 0, reported = reported + used,
        renewed_at = moment
    WHERE (tenant_id, id) = (lease.tenant_id, lease.id) RETURNING * INTO lease;
    RETURN quotum.lease_answer(lease);
END
$$;

CREATE FUNCTION quotum.settle_reservation(request quotum.request, moment timestamp with time zone) RETURNS quotum.answer
    LANGUAGE plpgsql
    AS $$
DECLARE
    reservation quotum.reservations := quotum.reservation_of(request.tenant_id, request.subject);
    decision quotum.decisions := quotum.decision_of(request.tenant_id, reservation.idempotency_key);
    named record := quotum.named_quantities(request, decision);
    is_repeat boolean := coalesce(reservation.fingerprint = request.fingerprint, false);
    sign integer := CASE WHEN is_repeat THEN 0 ELSE 1 END; -- A repeat only reads the quotas.
    quotas quotum.quota[];
BEGIN
    IF NOT is_repeat AND reservation.status IS DISTINCT FROM 'open' THEN
        RETURN quotum.answer(coalesce('reservation_' || reservation.status, 'unknown_reservation'));
    ELSIF NOT is_repeat AND named.excess IS NOT NULL THEN
        RETURN quotum.answer('above_reservation', named.excess);
    END IF;

    -- Two entries for each item, so that the ledger tells what was held apart from what was used.
    quotas := quotum.give_back(request, ARRAY(
        SELECT entry FROM (VALUES
            ('unreserve', -sign, decision.outstanding), ('settle', sign, named.quantities)
        ) AS part (operation, direction, quantities), quotum.later_entries(
            decision, part.operation, direction, quantities, reservation.reference, request.actor,
            request.correlation_id
        ) AS entry
    ), moment);
    IF is_repeat THEN
        RETURN quotum.answer('replayed', NULL, quotas);
    END IF;
    UPDATE quotum.decisions SET outstanding = named.quantities, is_undone = 0 = ALL (named.quantities)
    WHERE (tenant_id, idempotency_key) = (request.tenant_id, reservation.idempotency_key);
    UPDATE quotum.reservations SET status = 'settled', fingerprint = request.fingerprint
    WHERE (tenant_id, id) = (request.tenant_id, reservation.id);
    PERFORM quotum.count_reservations(request.tenant_id, -1);
    RETURN quotum.answer('allowed', NULL, quotas);
END
$$;

CREATE FUNCTION quotum.share(used numeric, ceiling numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN ceiling > 0 THEN div(used * 1e40, ceiling) WHEN used > 0 THEN 1e70 ELSE 1e40 END
$$;

CREATE FUNCTION quotum.short_window(counted quotum.dimensions, time_zone text, instant timestamp with time zone) RETURNS tstzrange
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    length interval := CASE counted.window_kind
        WHEN 'session' THEN make_interval(secs => counted.window_seconds)
        WHEN 'rolling' THEN counted.window_seconds * 1000000::bigint / 60 * interval '1 microsecond'
        ELSE ('1 ' || counted.window_kind)::interval
    END;
    start timestamptz := CASE counted.window_kind
        WHEN 'session' THEN instant
        WHEN 'rolling' THEN date_bin(length, instant, 'epoch')
        ELSE date_trunc(counted.window_kind, instant, time_zone)
    END;
BEGIN
    RETURN tstzrange(start, start + length);
END
$$;

CREATE FUNCTION quotum.shortfall(counter quotum.counters, amount numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE
        WHEN quotum.overflows(counter, amount) OR quotum.used(counter) + amount > (counter.terms).budget
            AND (counter.terms).role IS NULL THEN 'Infinity'
        -- A stock's grants raise its limit, so they must first make up for what it holds past that.
        WHEN (counter.terms).is_stock AND (counter.terms).role IS NULL
            THEN counter.used + amount - coalesce((counter.terms).allowance, 0)
        ELSE amount - least(
            quotum.room((counter.terms).allowance, quotum.charged(counter), counter.credit),
            quotum.budget_room(counter)
        )
    END
$$;

CREATE FUNCTION quotum.shown_quotas(counters quotum.counters[]) RETURNS quotum.quota[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    counter quotum.counters;
    lacking text[] := '{}';
    quotas quotum.quota[] := '{}';
BEGIN
    FOREACH counter IN ARRAY counters LOOP
        CONTINUE WHEN NOT (counter.terms).is_exact OR quotum.whole_limit(counter) IS NOT NULL;
        lacking := lacking || counter.dimension;
    END LOOP;
    FOREACH counter IN ARRAY counters LOOP
        CONTINUE WHEN quotum.is_idle_cap(counter);
        IF (counter.terms).role = 'action' AND lacking <> '{}' THEN
            IF (SELECT costs ?| lacking FROM quotum.dimensions WHERE id = counter.dimension) THEN
                counter.terms.allowance := NULL;
            END IF;
        END IF;
        quotas := array_append(quotas, quotum.quota(counter));
    END LOOP;
    RETURN quotas;
END
$$;

CREATE FUNCTION quotum.sought_words(query text) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT array_remove(string_to_array(quotum.searchable(query), ' '), '') $$;

CREATE FUNCTION quotum.spendable() RETURNS text[]
    LANGUAGE sql STABLE
    AS $$ SELECT ARRAY(SELECT id FROM quotum.dimensions WHERE caps IS NULL) $$;

CREATE FUNCTION quotum.spending_at(tenant text, instant timestamp with time zone, moment timestamp with time zone, open quotum.counters[] DEFAULT NULL::quotum.counters[]) RETURNS quotum.spending
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    held record;
    month record;
    period tstzrange;
    spending quotum.spending;
BEGIN
    SELECT rights.*, overage INTO held FROM quotum.rights(tenant, moment) AS rights
    JOIN quotum.plan_versions ON (plan_versions.plan, version) = (rights.plan, plan_version);
    month := quotum.calendar_window('month', held.time_zone, instant, NULL, NULL);
    period := coalesce(
        quotum.billing_window('billing_period', held.subscription, instant),
        tstzrange(month.window_start, month.window_end)
    );
    SELECT max(price ->> 'currency'), coalesce(round(sum(units * quotum.unit_price(price)), 40), 0),
        (
            SELECT value::bigint FROM quotum.overrides_at(tenant, moment)
            WHERE (entity, kind) = ('', 'spend_cap')
        ),
        lower(period), upper(period)
    INTO spending
    FROM jsonb_each(held.overage) AS priced (metered, price), LATERAL (
        SELECT sum(greatest(
            coalesce(quotum.unpaid(shown), quotum.unpaid(stored)) - quotum.included_in(
                stored, quotum.included(metered, held.plan, held.plan_version, (held.subscription).quantity)
            ),
            0
        )) AS units
        FROM quotum.counters AS stored LEFT JOIN unnest(open) AS shown USING (dimension, window_start)
        WHERE (stored.tenant_id, stored.dimension, stored.entity) = (tenant, metered COLLATE "C", '')
            AND stored.window_end > lower(period) AND stored.window_start < upper(period)
    ) AS overage;
    RETURN spending;
END
$$;

CREATE FUNCTION quotum.spent(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT counter.used - counter.granted
        - CASE WHEN (counter.terms).included IS NULL THEN 0 ELSE coalesce(counter.unreported, 0) END
$$;

CREATE FUNCTION quotum.spent_later(counter quotum.counters, carriable numeric) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    given numeric := coalesce(quotum.last_of(counter.carried), 0) + carriable;
BEGIN
    RETURN (
        SELECT coalesce(sum(least(given - carried[1], quotum.carried_units(later), quotum.spent(later))), 0)
        FROM quotum.counters AS later
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start > counter.window_start AND carried[1] < given AND quotum.spent(later) > 0
            AND counter.window_end > (SELECT created_at FROM quotum.tenants WHERE id = counter.tenant_id)
    );
END
$$;

CREATE FUNCTION quotum.start_of_day(day date, time_zone text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT least(
        day::timestamp AT TIME ZONE time_zone,
        (day - interval '1 second') AT TIME ZONE time_zone + interval '1 second'
    )
$$;

CREATE FUNCTION quotum.stock_of(dimension text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(caps, id) FROM quotum.dimensions WHERE id = dimension
$$;

CREATE FUNCTION quotum.store_batches(draft quotum.cost_batches) RETURNS integer
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.store_leases(leases quotum.reservations[], opened text[], ended text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO quotum.reservations SELECT * FROM unnest(leases)
    ON CONFLICT (tenant_id, id) DO UPDATE SET
        status = excluded.status, fingerprint = excluded.fingerprint, expires_at = excluded.expires_at,
        held = excluded.held, reported = excluded.reported, renewed_at = excluded.renewed_at;
    IF opened || ended IS NOT NULL THEN
        PERFORM quotum.count_reservations(tenant, sum(change)::integer)
        FROM (SELECT unnest(opened), 1 UNION ALL SELECT unnest(ended), -1) AS each (tenant, change)
        GROUP BY tenant;
    END IF;
END
$$;

CREATE FUNCTION quotum.store_part(draft quotum.cost_batches, part integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION quotum.stored_columns(relation regclass) RETURNS TABLE(name text, type regtype)
    LANGUAGE sql STABLE
    AS $$
    SELECT attname, coalesce(nullif(typbasetype, 0), atttypid)
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v'
    ORDER BY attnum
$$;

CREATE FUNCTION quotum.subscribed_until(tenant text, time_zone text, since timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    granting text[] := '{active,trialing,past_due}';
    grace_days integer := (SELECT catalog.grace_days FROM quotum.catalog);
BEGIN
    RETURN (
        SELECT greatest(since, max(CASE
            WHEN held.status = ANY (granting) THEN quotum.grants_until(held, time_zone, grace_days)
            -- A sweep may have logged the stop long after it was due.
            ELSE least(
                logged.stopped_at, held.ended_at, held.cancel_at, held.pause_at,
                held.past_due_since + grace_days * interval '24 hours'
            )
        END))
        FROM (
            SELECT subscription_id AS id, max(occurred_at) AS stopped_at
            FROM quotum.billing_events
            WHERE tenant_id = tenant AND from_status = ANY (granting)
                AND (to_status <> ALL (granting) OR type = 'subscription.deleted')
            GROUP BY subscription_id
        ) AS logged
        FULL JOIN (SELECT id FROM quotum.subscriptions WHERE tenant_id = tenant) AS kept USING (id)
        LEFT JOIN quotum.subscriptions AS held
            ON held.tenant_id = tenant AND held.id = kept.id
        WHERE held.id IS NULL OR (
            least(held.created_at, quotum.first_period_start(held)) <= since
            AND coalesce(held.activated_at, held.trial_ends_at) IS NOT NULL
        )
    );
END
$$;

CREATE FUNCTION quotum.sum_for_guard_1() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    AS $_$
        #variable_conflict use_column
        DECLARE
            quotum_sum text;
            quotum_emptied oid[];
        BEGIN
            IF TG_OP = 'INSERT' THEN 
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (
            SELECT tenant::text, change FROM (
                SELECT tenant::text COLLATE "C", sum(amount) FROM (SELECT tenant, 1, text '', text '' FROM quotum_new AS guarded WHERE tenant IS NOT NULL AND ((NOT archived))) AS each (tenant, amount, kind, entity) GROUP BY 1
            ) AS sums (tenant, change) WHERE change <> 0) AS sums INTO quotum_sum;
            ELSIF TG_OP = 'DELETE' THEN 
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (
            SELECT tenant::text, change FROM (
                SELECT tenant::text COLLATE "C", sum(amount) FROM (SELECT tenant, -1, text '', text '' FROM quotum_old AS guarded WHERE tenant IS NOT NULL AND ((NOT archived))) AS each (tenant, amount, kind, entity) GROUP BY 1
            ) AS sums (tenant, change) WHERE change <> 0) AS sums INTO quotum_sum;
            ELSIF TG_OP = 'UPDATE' THEN 
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (
            SELECT tenant::text, change FROM (
                SELECT tenant::text COLLATE "C", sum(amount) FROM (SELECT tenant, 1, text '', text '' FROM quotum_new AS guarded WHERE tenant IS NOT NULL AND ((NOT archived)) UNION ALL SELECT tenant, -1, text '', text '' FROM quotum_old AS guarded WHERE tenant IS NOT NULL AND ((NOT archived))) AS each (tenant, amount, kind, entity) GROUP BY 1
            ) AS sums (tenant, change) WHERE change <> 0) AS sums INTO quotum_sum;
            ELSE
                -- Partitions that are newer than the guard have no trigger to sum their own rows.
                quotum_emptied := ARRAY(
                    WITH RECURSIVE emptied (member) AS (
                        SELECT TG_RELID
                        UNION SELECT inhrelid FROM pg_inherits JOIN emptied ON inhparent = member
                        WHERE pg_partition_root(inhrelid) IS NOT NULL AND NOT EXISTS (
                            SELECT FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = TG_NAME
                        )
                    )
                    TABLE emptied
                );
                -- A role may have rights on a partitioned table and none on its partitions.
                EXECUTE format(
                    'WITH quotum_old AS (SELECT * FROM %s WHERE tableoid = ANY ($1)) ',
                    CASE
                        WHEN NOT has_table_privilege(TG_RELID, 'SELECT')
                            THEN coalesce(pg_partition_root(TG_RELID), TG_RELID)::text
                        WHEN cardinality(quotum_emptied) > 1 THEN TG_RELID::regclass::text
                        ELSE 'ONLY ' || TG_RELID::regclass
                    END
                ) || '
        SELECT set_config(''quotum.guarded_changes'', coalesce(json_agg(sums)::text, ''''), true)
        FROM (
            SELECT tenant::text, change FROM (
                SELECT tenant::text COLLATE "C", sum(amount) FROM (SELECT tenant, -1, text '''', text '''' FROM quotum_old AS guarded WHERE tenant IS NOT NULL AND ((NOT archived))) AS each (tenant, amount, kind, entity) GROUP BY 1
            ) AS sums (tenant, change) WHERE change <> 0) AS sums' USING quotum_emptied;
            END IF;
            RETURN NULL;
        END
        $_$;

CREATE FUNCTION quotum.sum_for_guard_3() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    AS $_$
        #variable_conflict use_column
        DECLARE
            quotum_sum text;
            quotum_emptied oid[];
        BEGIN
            IF TG_OP = 'INSERT' THEN 
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (
        SELECT tenant, coalesce(sum(change) FILTER (WHERE kind = ''), 0) AS change,
            jsonb_agg(jsonb_build_object('kind', kind, 'entity', entity, 'change', change))
                FILTER (WHERE kind <> '') AS entities
        FROM (
            SELECT tenant::text COLLATE "C" AS tenant, kind, entity, sum(amount) AS change
            FROM (SELECT tenant, 1, unnest(ARRAY['', 'workspace']), unnest(ARRAY['', workspace::text COLLATE "C"]) FROM quotum_new AS guarded WHERE tenant IS NOT NULL AND (true)) AS each (tenant, amount, kind, entity) WHERE kind = '' OR entity <> ''
            GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
        ) AS shares
        GROUP BY tenant) AS sums INTO quotum_sum;
            ELSIF TG_OP = 'DELETE' THEN 
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (
        SELECT tenant, coalesce(sum(change) FILTER (WHERE kind = ''), 0) AS change,
            jsonb_agg(jsonb_build_object('kind', kind, 'entity', entity, 'change', change))
                FILTER (WHERE kind <> '') AS entities
        FROM (
            SELECT tenant::text COLLATE "C" AS tenant, kind, entity, sum(amount) AS change
            FROM (SELECT tenant, -1, unnest(ARRAY['', 'workspace']), unnest(ARRAY['', workspace::text COLLATE "C"]) FROM quotum_old AS guarded WHERE tenant IS NOT NULL AND (true)) AS each (tenant, amount, kind, entity) WHERE kind = '' OR entity <> ''
            GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
        ) AS shares
        GROUP BY tenant) AS sums INTO quotum_sum;
            ELSIF TG_OP = 'UPDATE' THEN 
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (
        SELECT tenant, coalesce(sum(change) FILTER (WHERE kind = ''), 0) AS change,
            jsonb_agg(jsonb_build_object('kind', kind, 'entity', entity, 'change', change))
                FILTER (WHERE kind <> '') AS entities
        FROM (
            SELECT tenant::text COLLATE "C" AS tenant, kind, entity, sum(amount) AS change
            FROM (SELECT tenant, 1, unnest(ARRAY['', 'workspace']), unnest(ARRAY['', workspace::text COLLATE "C"]) FROM quotum_new AS guarded WHERE tenant IS NOT NULL AND (true) UNION ALL SELECT tenant, -1, unnest(ARRAY['', 'workspace']), unnest(ARRAY['', workspace::text COLLATE "C"]) FROM quotum_old AS guarded WHERE tenant IS NOT NULL AND (true)) AS each (tenant, amount, kind, entity) WHERE kind = '' OR entity <> ''
            GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
        ) AS shares
        GROUP BY tenant) AS sums INTO quotum_sum;
            ELSE
                -- Partitions that are newer than the guard have no trigger to sum their own rows.
                quotum_emptied := ARRAY(
                    WITH RECURSIVE emptied (member) AS (
                        SELECT TG_RELID
                        UNION SELECT inhrelid FROM pg_inherits JOIN emptied ON inhparent = member
                        WHERE pg_partition_root(inhrelid) IS NOT NULL AND NOT EXISTS (
                            SELECT FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = TG_NAME
                        )
                    )
                    TABLE emptied
                );
                -- A role may have rights on a partitioned table and none on its partitions.
                EXECUTE format(
                    'WITH quotum_old AS (SELECT * FROM %s WHERE tableoid = ANY ($1)) ',
                    CASE
                        WHEN NOT has_table_privilege(TG_RELID, 'SELECT')
                            THEN coalesce(pg_partition_root(TG_RELID), TG_RELID)::text
                        WHEN cardinality(quotum_emptied) > 1 THEN TG_RELID::regclass::text
                        ELSE 'ONLY ' || TG_RELID::regclass
                    END
                ) || '
        SELECT set_config(''quotum.guarded_changes'', coalesce(json_agg(sums)::text, ''''), true)
        FROM (
        SELECT tenant, coalesce(sum(change) FILTER (WHERE kind = ''''), 0) AS change,
            jsonb_agg(jsonb_build_object(''kind'', kind, ''entity'', entity, ''change'', change))
                FILTER (WHERE kind <> '''') AS entities
        FROM (
            SELECT tenant::text COLLATE "C" AS tenant, kind, entity, sum(amount) AS change
            FROM (SELECT tenant, -1, unnest(ARRAY['''', ''workspace'']), unnest(ARRAY['''', workspace::text COLLATE "C"]) FROM quotum_old AS guarded WHERE tenant IS NOT NULL AND (true)) AS each (tenant, amount, kind, entity) WHERE kind = '''' OR entity <> ''''
            GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
        ) AS shares
        GROUP BY tenant) AS sums' USING quotum_emptied;
            END IF;
            RETURN NULL;
        END
        $_$;

CREATE FUNCTION quotum.sum_usage(through bigint, most integer) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    after bigint;
    reached bigint;
BEGIN
    IF NOT quotum.may_reach('') OR through > quotum.last_entry() THEN
        RAISE insufficient_privilege;
    END IF;
    -- Erasure holds it too, so that nothing is summed for a tenant or an entity that is going.
    PERFORM pg_advisory_xact_lock(hashtext('quotum.prune'));
    SELECT summed_through INTO after FROM quotum.ledger_positions FOR UPDATE;
    IF after >= through THEN
        RETURN true;
    END IF;
    reached := least(through, (
        SELECT id FROM quotum.ledger WHERE operation <> 'carried_forward' AND id > after
        ORDER BY id OFFSET most LIMIT 1
    ));
    INSERT INTO quotum.usage_totals AS total
    SELECT tenant_id, dimension, (occurred_at AT TIME ZONE time_zone)::date, action,
        substr(sha256(convert_to(concat(labels), 'UTF8')), 1, 16), labels, sum(quantity),
        min(occurred_at), max(occurred_at), min(uses.id), max(uses.id)
    FROM quotum.uses JOIN quotum.tenants ON tenants.id = tenant_id
    WHERE uses.id > after AND uses.id <= reached
    GROUP BY 1, 2, 3, 4, labels
    ON CONFLICT (tenant_id, dimension, day, action, fingerprint) DO UPDATE SET
        quantity = total.quantity + excluded.quantity, last_entry = excluded.last_entry,
        first_at = least(total.first_at, excluded.first_at), last_at = greatest(total.last_at, excluded.last_at);
    UPDATE quotum.ledger_positions SET summed_through = reached;
    RETURN reached = through;
END
$$;

CREATE FUNCTION quotum.summing_body(guard quotum.guards) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
DECLARE
    -- A column's own collation may hold two tenants' ids equal.
    exact_tenant text := CASE WHEN EXISTS (
        SELECT FROM pg_attribute
        WHERE attrelid = guard.relation AND attname = guard.tenant_column AND attcollation <> 0
    ) THEN 'tenant::text COLLATE "C"' ELSE 'tenant' END;
    sums text := CASE WHEN guard.entity_columns IS NULL THEN format($sql$
            SELECT tenant::text, change FROM (
                SELECT %s, sum(amount) FROM (%%s) AS each (tenant, amount, kind, entity) GROUP BY 1
            ) AS sums (tenant, change) WHERE change <> 0$sql$, exact_tenant
    ) ELSE quotum.sums_with_entities('%s') END;
    summing text := format($sql$
        SELECT set_config('quotum.guarded_changes', coalesce(json_agg(sums)::text, ''), true)
        FROM (%s) AS sums$sql$, sums);
    added text := quotum.guarded_rows(guard, 'quotum_new');
    removed text := quotum.guarded_rows(guard, 'quotum_old', '-');
BEGIN
    RETURN format(
        $body$
        #variable_conflict use_column
        DECLARE
            quotum_sum text;
            quotum_emptied oid[];
        BEGIN
            IF TG_OP = 'INSERT' THEN %s INTO quotum_sum;
            ELSIF TG_OP = 'DELETE' THEN %s INTO quotum_sum;
            ELSIF TG_OP = 'UPDATE' THEN %s INTO quotum_sum;
            ELSE
                -- Partitions that are newer than the guard have no trigger to sum their own rows.
                quotum_emptied := ARRAY(
                    WITH RECURSIVE emptied (member) AS (
                        SELECT TG_RELID
                        UNION SELECT inhrelid FROM pg_inherits JOIN emptied ON inhparent = member
                        WHERE pg_partition_root(inhrelid) IS NOT NULL AND NOT EXISTS (
                            SELECT FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = TG_NAME
                        )
                    )
                    TABLE emptied
                );
                -- A role may have rights on a partitioned table and none on its partitions.
                EXECUTE format(
                    'WITH quotum_old AS (SELECT * FROM %%s WHERE tableoid = ANY ($1)) ',
                    CASE
                        WHEN NOT has_table_privilege(TG_RELID, 'SELECT')
                            THEN coalesce(pg_partition_root(TG_RELID), TG_RELID)::text
                        WHEN cardinality(quotum_emptied) > 1 THEN TG_RELID::regclass::text
                        ELSE 'ONLY ' || TG_RELID::regclass
                    END
                ) || %L USING quotum_emptied;
            END IF;
            RETURN NULL;
        END
        $body$,
        format(summing, added),
        format(summing, removed),
        format(summing, added || ' UNION ALL ' || removed),
        format(summing, removed)
    );
END
$_$;

CREATE FUNCTION quotum.sums_with_entities(guarded_rows text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT format($sql$
        SELECT tenant, coalesce(sum(change) FILTER (WHERE kind = ''), 0) AS change,
            jsonb_agg(jsonb_build_object('kind', kind, 'entity', entity, 'change', change))
                FILTER (WHERE kind <> '') AS entities
        FROM (
            SELECT tenant::text COLLATE "C" AS tenant, kind, entity, sum(amount) AS change
            FROM (%s) AS each (tenant, amount, kind, entity) WHERE kind = '' OR entity <> ''
            GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
        ) AS shares
        GROUP BY tenant$sql$, guarded_rows)
$_$;

CREATE FUNCTION quotum.take_every_gate() RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    pause constant interval := '200ms';
    patience constant text := current_setting('lock_timeout');
    deadline constant timestamptz := clock_timestamp() + nullif(patience::interval, '0');
    holders text[];
    earlier text[];
BEGIN
    LOOP
        holders := ARRAY(
            SELECT virtualtransaction FROM pg_locks
            WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
                AND relation = 'quotum.tenants'::regclass AND mode <> 'AccessShareLock' AND granted
                AND pid IS DISTINCT FROM pg_backend_pid()
        );
        IF NOT holders && coalesce(earlier, holders) THEN
            BEGIN
                PERFORM set_config('lock_timeout', extract(epoch FROM pause) || 's', true);
                LOCK quotum.tenants IN EXCLUSIVE MODE;
                PERFORM set_config('lock_timeout', patience, true);
                RETURN;
            EXCEPTION WHEN lock_not_available THEN
            END;
        END IF;
        IF clock_timestamp() > deadline THEN
            RAISE lock_not_available USING MESSAGE = 'a long transaction holds the table of tenants';
        END IF;
        earlier := holders;
        PERFORM pg_sleep_for(pause);
    END LOOP;
END
$$;

CREATE FUNCTION quotum.tenant_tables() RETURNS TABLE(name text, key text[])
    LANGUAGE sql STABLE
    AS $$
    SELECT relname, (
        SELECT ARRAY(
            SELECT pg_get_indexdef(indexrelid, place, true)
            FROM generate_series(2, indnkeyatts) AS place
        )
        FROM pg_index WHERE indrelid = attrelid AND indkey[0] = attnum AND indpred IS NULL
        ORDER BY indisprimary DESC LIMIT 1
    )
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attname = 'tenant_id'
    WHERE relnamespace = 'quotum'::regnamespace AND relkind = 'r'
$$;

CREATE FUNCTION quotum.tenants_holding(words text[], known text[], most integer) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET enable_bitmapscan TO 'on'
    AS $$
DECLARE
    -- A shorter word is the start of many trigrams, so it is looked up only if there is no longer one.
    has_long boolean := EXISTS (SELECT FROM unnest(words) AS word WHERE length(word) >= 3);
    wanted tsquery := (
        SELECT string_agg(
            DISTINCT array_to_tsvector(ARRAY[substr(word, place, 3)])::text || CASE WHEN has_long THEN '' ELSE ':*' END,
            ' & '
        )
        FROM unnest(words) AS word, generate_series(1, CASE WHEN has_long THEN length(word) - 2 ELSE 1 END) AS place
    );
BEGIN
    RETURN QUERY SELECT id FROM quotum.tenants
    WHERE quotum.trigrams(quotum.searchable(name || ' ' || email)) @@ wanted
        AND quotum.holds_all(quotum.searchable(name || ' ' || email), words) AND id <> ALL (known)
    LIMIT most;
END
$$;

CREATE FUNCTION quotum.term_deadline(held quotum.subscriptions, time_zone text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN held.valid_until IS NOT NULL THEN quotum.start_of_day(held.valid_until + 1, time_zone)
    END
$$;

CREATE FUNCTION quotum.throttle(INOUT counter quotum.counters, due quotum.event[], moment timestamp with time zone, OUT events quotum.event[]) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    event quotum.event;
    type text;
BEGIN
    IF (counter.terms).lingers IS NULL THEN
        events := due;
        RETURN;
    END IF;
    FOREACH event IN ARRAY due LOOP
        type := concat(event.type, event.data ->> 'percent');
        CONTINUE WHEN quotum.has_passed(counter, moment)
            OR (counter.announced_at ->> type)::timestamptz > moment - interval '1 hour'
            OR EXISTS (
                SELECT FROM quotum.counters
                WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
                    AND (announced_at ->> type)::timestamptz > moment - interval '1 hour'
            );
        counter.announced_at := coalesce(counter.announced_at, '{}') || jsonb_build_object(type, moment);
        events := events || event;
    END LOOP;
END
$$;

CREATE FUNCTION quotum.trial_deadline(held quotum.subscriptions) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN held.status <> 'trialing' THEN NULL
        WHEN held.gateway IS NULL THEN held.trial_ends_at
        ELSE held.trial_ends_at + interval '24 hours'
    END
$$;

CREATE FUNCTION quotum.trigrams(words text) RETURNS tsvector
    LANGUAGE sql IMMUTABLE STRICT
    RETURN array_to_tsvector(ARRAY(SELECT substr(trigrams.words, place.place, 3) AS substr FROM generate_series(1, length(trigrams.words)) place(place)));

CREATE FUNCTION quotum.unbilled_room(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT quotum.included_room(counter) + coalesce(counter.prepaid_credit, 0)
$$;

CREATE FUNCTION quotum.undraw(INOUT counter quotum.counters, most numeric, is_prepaid boolean, keys text[], since timestamp with time zone, moment timestamp with time zone, caps quotum.counter_key[] DEFAULT NULL::quotum.counter_key[], OUT undrawn numeric, OUT reserved numeric) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    usable numeric;
BEGIN
    WITH drawn AS (
        SELECT ctid AS place, * FROM quotum.draws
        WHERE keys IS NOT NULL AND tenant_id = counter.tenant_id AND idempotency_key = ANY (keys)
            AND dimension || '' = counter.dimension AND window_start = counter.window_start
        UNION ALL
        SELECT ctid, * FROM quotum.draws
        WHERE keys IS NULL AND drawn_at >= since AND (cardinality(caps) > 0 IS NOT TRUE OR NOT EXISTS (
                SELECT dimension, entity FROM unnest(caps)
                EXCEPT SELECT dimension, entity
                FROM unnest((quotum.decision_of(draws.tenant_id, idempotency_key)).postings)
            ))
            AND (tenant_id, dimension, window_start)
                = (counter.tenant_id, counter.dimension, counter.window_start)
    ), shares AS (
        SELECT * FROM (
            SELECT place, idempotency_key, grant_id, is_usable, remaining,
                least(drawn.quantity, most + drawn.quantity - sum(drawn.quantity) OVER latest_first) AS amount
            FROM drawn, LATERAL (
                SELECT expires_at, sequence, remaining, revoked_at IS NULL AND expires_at > moment AS is_usable
                FROM quotum.grants WHERE (tenant_id, id) = (counter.tenant_id, grant_id) OFFSET 0
            ) AS source
            -- Prepaid units go back even to a grant that has ended, or they would outlive it.
            WHERE (unpaid_before IS NOT NULL) = is_prepaid AND (is_prepaid OR is_usable)
            WINDOW latest_first AS (ORDER BY drawn_at DESC, expires_at DESC, sequence DESC, idempotency_key)
        ) AS each
        WHERE amount > 0
    ), lowered AS (
        UPDATE quotum.draws SET quantity = quantity - amount FROM shares WHERE draws.ctid = place
    ), raised AS (
        UPDATE quotum.grants SET remaining = remaining + (SELECT sum(amount) FROM shares WHERE grant_id = id)
        WHERE tenant_id = counter.tenant_id AND id = ANY (ARRAY(SELECT DISTINCT grant_id FROM shares))
    )
    SELECT coalesce(sum(amount), 0), (
            SELECT coalesce(sum(part), 0) FROM (
                SELECT quotum.usable_part(sum(amount), remaining) AS part FROM shares
                WHERE is_usable GROUP BY grant_id, remaining
            ) AS by_grant
        ),
        coalesce(sum(amount) FILTER (WHERE is_prepaid AND keys IS NULL AND idempotency_key IN (
            SELECT idempotency_key FROM quotum.reservations
            WHERE tenant_id = counter.tenant_id AND status = 'open'
        )), 0)
    INTO undrawn, usable, reserved FROM shares;

    counter.granted := counter.granted - undrawn;
    counter.credit := counter.credit + usable;
    counter.revision := NULL; -- The grants may expire before its terms would.
    IF is_prepaid THEN
        counter.prepaid := counter.prepaid - undrawn;
        counter.prepaid_credit := counter.prepaid_credit + usable;
    END IF;
END
$$;

CREATE FUNCTION quotum.unit_price(price jsonb) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT (price -> 'amount_minor')::numeric(100, 70) / (price -> 'per')::numeric
$$;

CREATE FUNCTION quotum.unpaid(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT counter.used - coalesce(counter.prepaid, 0) - coalesce(counter.unreported, 0)
$$;

CREATE FUNCTION quotum.unpaid_subscriptions(tenant text, held_plan text, moment timestamp with time zone) RETURNS SETOF text
    LANGUAGE sql STABLE
    AS $$
    SELECT lost.id FROM quotum.subscriptions AS lost
    JOIN quotum.plans ON plans.id = lost.plan
    WHERE lost.tenant_id = tenant
        AND plans.rank > ALL (SELECT rank FROM quotum.plans WHERE id = held_plan)
        AND CASE lost.status
            WHEN 'incomplete' THEN quotum.end_of(lost, moment) IS NULL
            WHEN 'unpaid' THEN true
            WHEN 'canceled' THEN lost.past_due_since IS NOT NULL
            ELSE (
                SELECT cause IN ('grace_over', 'gateway_grace_over', 'gateway_trial_over')
                FROM quotum.deadlines(lost)
                WHERE due_at <= moment AND cause <> 'plan_change_date'
                ORDER BY due_at, precedence
                LIMIT 1
            )
        END
        AND coalesce(quotum.end_of(lost, moment), moment) > moment - 90 * interval '24 hours'
        AND NOT EXISTS (
            SELECT FROM quotum.subscriptions AS later
            WHERE later.tenant_id = tenant AND later.sequence > lost.sequence
                AND later.activated_at IS NOT NULL AND later.plan <> ''
        )
$$;

CREATE FUNCTION quotum.update_other_windows(posted quotum.counter_key[], moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM quotum.counters WHERE ctid = ANY (ARRAY(
        SELECT place FROM unnest(posted) AS key, LATERAL (
            SELECT ctid AS place FROM quotum.counters AS short
            WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
                AND quotum.is_spent(short, moment)
            OFFSET 0
        ) AS found
    ));
    UPDATE quotum.counters AS other SET revision = NULL, window_end = CASE
        WHEN other.window_start < key.window_start THEN least(window_end, key.window_start)
        ELSE window_end
    END
    FROM unnest(posted) AS key, LATERAL (
        SELECT ctid AS place FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (key.tenant_id, key.dimension, key.entity)
            AND window_start <> key.window_start
            AND (
                revision IS NOT NULL AND valid_until > moment
                OR window_start < key.window_start AND window_end > key.window_start
            )
        OFFSET 0
    ) AS found
    WHERE other.ctid = place;
END
$$;

CREATE FUNCTION quotum.upgrade_plan(held_plan text, needs quotum.need[]) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (
        SELECT id FROM (SELECT * FROM quotum.plans ORDER BY rank) AS plans
        WHERE visible AND NOT test_only AND NOT retired AND id IS DISTINCT FROM held_plan
            AND NOT EXISTS (
                SELECT FROM unnest(needs) AS need
                LEFT JOIN quotum.plan_limits AS planned
                    ON (plan, planned.version, planned.dimension) = (id, plans.version, need.dimension)
                WHERE amount <= quotum.room(
                    quotum.allowance(planned, seats, extra, is_optional)
                        + CASE WHEN rolls_over THEN carried ELSE 0 END,
                    charged, credit
                ) IS NOT TRUE
                OFFSET 0
            )
        ORDER BY rank LIMIT 1
    );
END
$$;

CREATE FUNCTION quotum.usable_part(returned numeric, remaining numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$ SELECT greatest(returned + least(remaining, 0), 0) $$;

CREATE FUNCTION quotum.usage_between(tenant text, counted text, since timestamp with time zone, until timestamp with time zone, unit text, time_zone text) RETURNS TABLE(instant timestamp with time zone, action text, labels jsonb, quantity numeric)
    LANGUAGE sql STABLE
    AS $$
    WITH totals AS (
        SELECT * FROM quotum.usage_totals
        WHERE (tenant_id, dimension) = (tenant, counted)
            AND day BETWEEN (since AT TIME ZONE 'UTC')::date - 1 AND (until AT TIME ZONE 'UTC')::date + 1
    ), split AS (
        -- Days overlap where the time zone has changed, and are then read together.
        SELECT coalesce(range_agg(stretch), '{}') AS stretches
        FROM quotum.ledger_positions, unnest((
            SELECT range_agg(span)
            FROM (SELECT tstzrange(min(first_at), max(last_at), '[]') FROM totals GROUP BY day) AS days (span)
        )) AS stretch
        WHERE greatest(lower(stretch), since) < dropped_before IS NOT TRUE AND stretch && tstzrange(since, until) AND (
            NOT stretch <@ tstzrange(since, until)
            OR quotum.bucket(unit, lower(stretch), time_zone) <> quotum.bucket(unit, upper(stretch), time_zone)
        )
    ), unsummed (ids, stretches) AS (
        SELECT unnest(range_agg(int8range(first_entry, last_entry, '[]'))), (TABLE split)
        FROM totals WHERE first_at <@ (TABLE split)
        UNION ALL
        SELECT int8range(summed_through + 1, 9223372036854775807), '{(,)}' FROM quotum.ledger_positions
    )
    SELECT * FROM (
        SELECT first_at, action, labels, quantity FROM totals WHERE NOT first_at <@ (TABLE split)
        UNION ALL
        SELECT used.* FROM (
            SELECT lower(ids), upper(ids), stretches FROM unsummed OFFSET 0
        ) AS part (first, beyond, stretches), LATERAL (
            SELECT occurred_at, action, labels, quantity FROM quotum.uses
            WHERE (tenant_id, dimension) = (tenant, counted) AND id >= first AND id < beyond
                AND occurred_at <@ stretches
            OFFSET 0
        ) AS used
    ) AS parts
    WHERE first_at >= since AND first_at < until
$$;

CREATE FUNCTION quotum.usage_event(type text, request quotum.request, quota quotum.quota, quantity numeric DEFAULT NULL::numeric, reason text DEFAULT ''::text) RETURNS quotum.event
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ROW(
        request.tenant_id, type, request.actor, reason, request.correlation_id,
        jsonb_strip_nulls(jsonb_build_object(
            'dimension', quota.dimension,
            'entity', quota.entity,
            'quantity', trim_scale(quantity)::text,
            'used', quota.used::text,
            'limit', quota.allowance::text,
            'window_start', quotum.rfc3339(quota.window_start),
            'window_end', quotum.rfc3339(quota.window_end)
        ))
    )::quotum.event;
END
$$;

CREATE FUNCTION quotum.used(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT counter.used + coalesce(counter.other_used, 0)
$$;

CREATE FUNCTION quotum.weeks_after(anchor timestamp with time zone, weeks integer, time_zone text) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE weeks
        WHEN 0 THEN anchor
        ELSE (anchor AT TIME ZONE time_zone + weeks * interval '7 days') AT TIME ZONE time_zone
    END
$$;

CREATE FUNCTION quotum.whole_limit(counter quotum.counters) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN quotum.granted(counter) = 0 AND counter.credit = 0 THEN (counter.terms).allowance
        ELSE coalesce((counter.terms).allowance, 0) + quotum.granted(counter) + counter.credit
    END
$$;

CREATE FUNCTION quotum.with_add_ons(subscription quotum.subscriptions, more jsonb[]) RETURNS quotum.subscriptions
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    subscription.add_ons := (
        SELECT jsonb_object_agg(key, quantity) FROM (
            SELECT key, sum(value::bigint) AS quantity
            FROM unnest(more || subscription.add_ons) AS bought, jsonb_each_text(bought)
            GROUP BY key
        ) AS summed
    );
    RETURN subscription;
END
$$;

CREATE FUNCTION quotum.with_history(counter quotum.counters, latest quotum.counters, counted quotum.dimensions, rolls_over boolean, moment timestamp with time zone) RETURNS quotum.counters
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    ended record;
    carried numeric := 0;
BEGIN
    IF rolls_over AND counter.window_start IS DISTINCT FROM latest.window_start THEN
        counter.carried := quotum.carried_into(counter, latest, counted);
    END IF;
    IF counter.carried_kept IS NULL AND counter.carried IS NOT NULL
        AND quotum.has_lost_rollover(counter, counted, moment)
    THEN
        counter.carried_kept := least(greatest(quotum.charged(counter), 0), quotum.carried_units(counter));
    END IF;
    carried := quotum.carried_units(counter);
    IF counter.window_end <= moment THEN
        ended := quotum.given_from(counter.tenant_id, counted, counter.window_end - interval '1 microsecond');
        counter.terms.allowance := greatest((counter.terms).allowance, ended.allowance);
        counter.terms.included := greatest((counter.terms).included, ended.included);
        IF rolls_over THEN
            carried := carried - quotum.spent_later(counter, coalesce(ended.carriable, 0));
        END IF;
    END IF;
    counter.terms.allowance := (counter.terms).allowance + carried;
    RETURN counter;
END
$$;

CREATE FUNCTION quotum.with_its_caps(stock text) RETURNS SETOF text
    LANGUAGE sql STABLE
    AS $$
    SELECT id FROM quotum.dimensions WHERE stock IN (id, caps)
$$;

CREATE FUNCTION quotum.with_quotas(answer quotum.answer, steps quotum.step[], counters quotum.counters[], moment timestamp with time zone) RETURNS quotum.answer
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    step quotum.step;
    counter quotum.counters;
    quotas quotum.quota[];
    related quotum.quota[];
    shown integer[] := '{}';
BEGIN
    FOREACH step IN ARRAY steps LOOP
        counter := counters[step.slot];
        IF step.rate IS NULL THEN
            quotas := array_append(quotas, quotum.quota(counter));
        ELSIF step.slot <> ALL (shown) AND (counter.terms).needs_entity IS NULL
            AND NOT quotum.has_passed(counter, moment)
        THEN
            related := array_append(related, quotum.quota(counter));
            shown := array_append(shown, step.slot);
        END IF;
    END LOOP;
    answer.quotas := quotas;
    answer.related_quotas := related;
    RETURN answer;
END
$$;

CREATE FUNCTION quotum.with_reservation(answer quotum.answer, request quotum.request, moment timestamp with time zone) RETURNS quotum.answer
    LANGUAGE plpgsql
    AS $$
BEGIN
    answer.reservation_id := 'res_' || replace(gen_random_uuid()::text, '-', '');
    answer.reserved_until := quotum.reservation_end(request, moment);
    RETURN answer;
END
$$;

CREATE FUNCTION quotum.with_short_window(counter quotum.counters, moment timestamp with time zone) RETURNS quotum.counters
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    lingers interval := (counter.terms).lingers;
BEGIN
    IF quotum.has_passed(counter, moment) THEN
        IF (counter.terms).allowance > 0 OR (counter.terms).role = 'cap' THEN
            counter.terms.allowance := 'Infinity';
        END IF;
        counter.terms.budget := NULL;
    ELSIF lingers > '0' THEN
        SELECT sum(used), sum(granted), sum(reserved), least(counter.valid_until, min(window_end) + lingers)
        INTO counter.other_used, counter.other_granted, counter.other_reserved, counter.valid_until
        FROM quotum.counters
        WHERE (tenant_id, dimension, entity) = (counter.tenant_id, counter.dimension, counter.entity)
            AND window_start <> counter.window_start AND window_end > moment - lingers;
    END IF;
    RETURN counter;
END
$$;

CREATE FUNCTION quotum.with_spend_cap(counter quotum.counters, held_version integer, instant timestamp with time zone, moment timestamp with time zone) RETURNS quotum.counters
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    overage jsonb := (
        SELECT terms.overage FROM quotum.plan_versions AS terms
        WHERE (plan, version) = ((counter.terms).plan, held_version)
    );
    price numeric := nullif(quotum.unit_price(overage -> counter.dimension), 0);
    spending quotum.spending;
BEGIN
    IF price IS NULL THEN
        RETURN counter;
    END IF;
    instant := coalesce(instant, least(moment, counter.window_end - interval '1 microsecond'));
    spending := quotum.spending_at(counter.tenant_id, instant, moment);
    -- The last term keeps the rounding of a quotient from denying the very last unit.
    counter.terms.spend_limit := counter.used + quotum.unbilled_room(counter)
        + greatest(spending.cap_minor - spending.amount_minor, 0) / price + 1e-20;
    counter.terms.shared_price := CASE WHEN overage - counter.dimension <> '{}' THEN price END;
    counter.terms.holds_until := least((counter.terms).holds_until, spending.period_end, counter.window_end);
    counter.valid_until := least(counter.valid_until, spending.period_end);
    RETURN counter;
END
$$;

CREATE FUNCTION quotum.without_entity(postings quotum.posting[], erased text, spared text[]) RETURNS quotum.posting[]
    LANGUAGE sql IMMUTABLE STRICT
    AS $$
    SELECT ARRAY(
        SELECT ROW(
            dimension, CASE WHEN entity = erased AND dimension <> ALL (spared) THEN '' ELSE entity END,
            window_start, amount, rate, item, prepaid
        )::quotum.posting
        FROM unnest(postings)
    )
$$;

CREATE TABLE public.boards (
    tenant text,
    workspace text
);

CREATE TABLE public.projects (
    tenant text,
    archived boolean DEFAULT false
);

CREATE TABLE quotum.add_ons (
    id text NOT NULL COLLATE pg_catalog."C",
    "position" integer NOT NULL,
    name text NOT NULL,
    features jsonb NOT NULL,
    limits jsonb NOT NULL
);

CREATE TABLE quotum.alembic_version (
    version_num character varying(32) NOT NULL
);

CREATE TABLE quotum.alert_notices (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    dimension text NOT NULL COLLATE pg_catalog."C",
    window_start timestamp with time zone NOT NULL,
    threshold text NOT NULL COLLATE pg_catalog."C",
    window_end timestamp with time zone NOT NULL
);

CREATE TABLE quotum.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    secret_sha256 bytea NOT NULL,
    name text NOT NULL,
    scopes text[] NOT NULL,
    tenant_id text COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone
);

CREATE TABLE quotum.attempts (
    job_id text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    attempted_at timestamp with time zone NOT NULL,
    duration_ms integer NOT NULL,
    status_code integer,
    detail text NOT NULL
);

CREATE TABLE quotum.billing_events (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    type text NOT NULL,
    subscription_id text COLLATE pg_catalog."C",
    from_status text,
    to_status text,
    actor text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    correlation_id text NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    data jsonb NOT NULL,
    xact xid8 DEFAULT pg_current_xact_id() NOT NULL
);

ALTER TABLE quotum.billing_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.billing_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.catalog (
    only_row boolean DEFAULT true NOT NULL,
    default_plan text COLLATE pg_catalog."C",
    default_plan_version integer,
    warn_at_percent integer NOT NULL,
    trial_warning_days integer NOT NULL,
    grace_days integer NOT NULL,
    dunning_days integer[] NOT NULL,
    cancel_at_gateway boolean NOT NULL,
    send_emails boolean NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    serve_while_collection_paused boolean DEFAULT false NOT NULL,
    relations jsonb,
    email_alerts boolean DEFAULT false NOT NULL,
    blank_features jsonb,
    CONSTRAINT catalog_only_row_check CHECK (only_row)
);

ALTER TABLE quotum.cost_batches ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.cost_batches_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.customers (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    email text NOT NULL,
    fixed_amount_minor bigint,
    fixed_currency text,
    fixed_starts_on date,
    fixed_ends_on date,
    created_at timestamp with time zone NOT NULL,
    deleted_at timestamp with time zone,
    sequence bigint NOT NULL,
    search_text text GENERATED ALWAYS AS (quotum.searchable(((name || '
'::text) || email))) STORED,
    CONSTRAINT customers_fixed_amount_minor_check CHECK ((fixed_amount_minor >= 0)),
    CONSTRAINT fixed_amounts_are_money CHECK (((fixed_amount_minor IS NULL) = (fixed_currency IS NULL)))
);

ALTER TABLE quotum.customers ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.customers_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.denials (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    dimension text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    window_start timestamp with time zone NOT NULL,
    allowance bigint NOT NULL,
    announced_at timestamp with time zone NOT NULL,
    window_end timestamp with time zone NOT NULL
);

CREATE TABLE quotum.deployment (
    only_row boolean DEFAULT true NOT NULL,
    environment text DEFAULT 'production'::text NOT NULL,
    frozen_at timestamp with time zone,
    billing_events_days integer,
    routines_revision text DEFAULT '0000'::text NOT NULL,
    oldest_served_revision text DEFAULT '0000'::text NOT NULL,
    installed_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT deployment_billing_events_days_check CHECK ((billing_events_days >= 35)),
    CONSTRAINT deployment_only_row_check CHECK (only_row),
    CONSTRAINT production_time_is_real CHECK (((environment <> 'production'::text) OR (frozen_at IS NULL)))
);

CREATE TABLE quotum.dispatched (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    last_entry bigint NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE quotum.draws (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    grant_id text NOT NULL COLLATE pg_catalog."C",
    quantity numeric NOT NULL,
    dimension text COLLATE pg_catalog."C",
    window_start timestamp with time zone,
    drawn_at timestamp with time zone,
    unpaid_before numeric,
    CONSTRAINT draws_quantity_check CHECK ((quantity >= (0)::numeric))
);

CREATE TABLE quotum.failed_sign_ins (
    source text NOT NULL COLLATE pg_catalog."C",
    failures integer NOT NULL,
    counted_until timestamp with time zone NOT NULL
);

ALTER TABLE quotum.gateway_events ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.gateway_events_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.grants (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    dimension text NOT NULL COLLATE pg_catalog."C",
    quantity bigint NOT NULL,
    remaining numeric NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    sequence bigint NOT NULL,
    is_open boolean GENERATED ALWAYS AS (((remaining > (0)::numeric) AND (revoked_at IS NULL))) STORED,
    prepaid boolean DEFAULT false NOT NULL,
    refunded bigint DEFAULT 0 NOT NULL,
    CONSTRAINT grants_check CHECK (((refunded >= 0) AND (refunded <= quantity))),
    CONSTRAINT grants_quantity_check CHECK ((quantity > 0)),
    CONSTRAINT spent_is_within_quantity CHECK ((((remaining + (refunded)::numeric) >= (0)::numeric) AND ((remaining + (refunded)::numeric) <= (quantity)::numeric)))
)
WITH (fillfactor='80');

ALTER TABLE quotum.grants ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.grants_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE UNLOGGED TABLE quotum.guard_parts (
    xact xid8 DEFAULT pg_current_xact_id() NOT NULL,
    dimension text NOT NULL COLLATE pg_catalog."C",
    changes jsonb NOT NULL
);

ALTER TABLE quotum.guards ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.guards_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.idempotent_calls (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    resource_id text NOT NULL,
    created_at timestamp with time zone NOT NULL
);

CREATE TABLE quotum.included_usage (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    dimension text NOT NULL COLLATE pg_catalog."C",
    window_start timestamp with time zone NOT NULL,
    included bigint NOT NULL,
    used numeric NOT NULL,
    entity text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT included_usage_entity_check CHECK ((entity = ''::text))
);

CREATE TABLE quotum.installed (
    kind text NOT NULL,
    name text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    definition text DEFAULT ''::text NOT NULL,
    fires_always boolean DEFAULT false NOT NULL,
    CONSTRAINT installed_kind_check CHECK ((kind = ANY (ARRAY['scripts'::text, 'table'::text, 'view'::text, 'routine'::text, 'trigger'::text, 'privilege'::text])))
);

CREATE VIEW quotum.lane_0 AS
 SELECT;

CREATE VIEW quotum.lane_1 AS
 SELECT;

CREATE VIEW quotum.lane_10 AS
 SELECT;

CREATE VIEW quotum.lane_11 AS
 SELECT;

CREATE VIEW quotum.lane_12 AS
 SELECT;

CREATE VIEW quotum.lane_13 AS
 SELECT;

CREATE VIEW quotum.lane_14 AS
 SELECT;

CREATE VIEW quotum.lane_15 AS
 SELECT;

CREATE VIEW quotum.lane_2 AS
 SELECT;

CREATE VIEW quotum.lane_3 AS
 SELECT;

CREATE VIEW quotum.lane_4 AS
 SELECT;

CREATE VIEW quotum.lane_5 AS
 SELECT;

CREATE VIEW quotum.lane_6 AS
 SELECT;

CREATE VIEW quotum.lane_7 AS
 SELECT;

CREATE VIEW quotum.lane_8 AS
 SELECT;

CREATE VIEW quotum.lane_9 AS
 SELECT;

CREATE VIEW quotum.lane_of_writers AS
 SELECT;

CREATE TABLE quotum.ledger (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    window_start timestamp with time zone NOT NULL,
    quantity numeric NOT NULL,
    used_after numeric NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    recorded_at timestamp with time zone NOT NULL,
    operation text NOT NULL,
    dimension text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    reference text NOT NULL,
    actor text NOT NULL,
    correlation_id text NOT NULL,
    refunded_key text COLLATE pg_catalog."C",
    postings quotum.posting[],
    prepaid numeric,
    entity text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    incarnation integer,
    labels jsonb
);

ALTER TABLE quotum.ledger ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.ledger_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.ledger_positions (
    only_row boolean DEFAULT true NOT NULL,
    summed_through bigint DEFAULT 0 NOT NULL,
    dropped_through bigint DEFAULT 0 NOT NULL,
    dropped_before timestamp with time zone,
    CONSTRAINT ledger_positions_only_row_check CHECK (only_row)
);

CREATE TABLE quotum.meter_errors (
    event_id text NOT NULL COLLATE pg_catalog."C",
    code text NOT NULL,
    count bigint NOT NULL,
    received_at timestamp with time zone NOT NULL
);

CREATE TABLE quotum.meters (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    dimension text NOT NULL COLLATE pg_catalog."C",
    event_name text NOT NULL COLLATE pg_catalog."C",
    included bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    since_entry bigint NOT NULL,
    until timestamp with time zone,
    until_entry bigint,
    stripe_price_ids text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT end_is_whole CHECK (((until IS NULL) = (until_entry IS NULL))),
    CONSTRAINT meters_included_check CHECK ((included >= 0))
);

CREATE TABLE quotum.notices (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    subscription_id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    about timestamp with time zone NOT NULL,
    day integer NOT NULL,
    renewed_by text COLLATE pg_catalog."C",
    noted_at timestamp with time zone NOT NULL,
    CONSTRAINT notices_kind_check CHECK ((kind = ANY (ARRAY['trial_warning'::text, 'dunning'::text, 'membership_expiry'::text, 'gateway_cancellation'::text])))
);

CREATE TABLE quotum.order_items (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    recurring_sale_id text NOT NULL COLLATE pg_catalog."C",
    month date NOT NULL,
    order_id text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    product_name text NOT NULL,
    quantity bigint NOT NULL,
    unit_price_minor bigint NOT NULL,
    discount_percent integer NOT NULL,
    total_minor bigint NOT NULL,
    installment integer NOT NULL,
    payment_method text NOT NULL,
    payment_link text NOT NULL,
    sequence bigint NOT NULL,
    CONSTRAINT order_items_month_check CHECK ((EXTRACT(day FROM month) = (1)::numeric))
);

ALTER TABLE quotum.order_items ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.order_items_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.order_settings (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    send_emails boolean NOT NULL
);

ALTER TABLE quotum.orders ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.orders_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.outbox (
    id text DEFAULT ('msg_'::text || replace((gen_random_uuid())::text, '-'::text, ''::text)) NOT NULL COLLATE pg_catalog."C",
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    payload jsonb NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone,
    leased_by text,
    leased_until timestamp with time zone,
    is_wanted_again boolean DEFAULT false NOT NULL,
    sequence bigint NOT NULL,
    CONSTRAINT outbox_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'delivered'::text, 'failed'::text, 'dropped'::text]))),
    CONSTRAINT pending_means_unfinished CHECK (((status = 'pending'::text) = (finished_at IS NULL)))
);

ALTER TABLE quotum.outbox ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.outbox_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.packs (
    id text NOT NULL COLLATE pg_catalog."C",
    "position" integer NOT NULL,
    name text NOT NULL,
    grants jsonb NOT NULL,
    expires_after_days integer,
    prices jsonb NOT NULL,
    retired boolean DEFAULT false NOT NULL
);

CREATE TABLE quotum.plan_versions (
    plan text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    features jsonb NOT NULL,
    created_at timestamp with time zone NOT NULL,
    included jsonb DEFAULT '{}'::jsonb NOT NULL,
    included_per_seat jsonb DEFAULT '{}'::jsonb NOT NULL,
    overage jsonb DEFAULT '{}'::jsonb NOT NULL
);

CREATE TABLE quotum.plans (
    id text NOT NULL COLLATE pg_catalog."C",
    rank integer NOT NULL,
    version integer NOT NULL,
    name text NOT NULL,
    visible boolean NOT NULL,
    test_only boolean NOT NULL,
    trial_days integer NOT NULL,
    retired boolean DEFAULT false NOT NULL
);

CREATE VIEW quotum.postings WITH (security_invoker='true') AS
 SELECT ledger.tenant_id,
    ledger.id,
    ledger.operation,
    ledger.idempotency_key,
    ledger.refunded_key,
    ledger.occurred_at,
    ledger.recorded_at,
    posting.dimension,
    posting.entity,
    posting.window_start,
    posting.amount,
    posting.prepaid
   FROM quotum.ledger,
    LATERAL ( SELECT ledger.dimension,
            ledger.entity,
            ledger.window_start,
            ledger.quantity AS amount,
            ledger.prepaid
        UNION ALL
         SELECT (unnest.dimension COLLATE "C") AS dimension,
            (unnest.entity COLLATE "C") AS entity,
            unnest.window_start,
            unnest.amount,
            unnest.prepaid
           FROM unnest(ledger.postings) unnest(dimension, entity, window_start, amount, rate, item, prepaid)
          WHERE (ledger.postings IS NOT NULL)) posting;

CREATE TABLE quotum.prices (
    id bigint NOT NULL,
    plan text COLLATE pg_catalog."C",
    add_on text COLLATE pg_catalog."C",
    "position" integer NOT NULL,
    amount_minor bigint NOT NULL,
    currency text NOT NULL,
    billing_interval text NOT NULL,
    stripe_price_id text COLLATE pg_catalog."C",
    retired boolean DEFAULT false NOT NULL,
    CONSTRAINT interval_is_known CHECK ((billing_interval = ANY (ARRAY['week'::text, 'month'::text, 'quarter'::text, 'year'::text]))),
    CONSTRAINT prices_amount_minor_check CHECK ((amount_minor >= 0)),
    CONSTRAINT prices_buy_one_thing CHECK (((plan IS NULL) <> (add_on IS NULL)))
);

ALTER TABLE quotum.prices ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.prices_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE quotum.products ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.products_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.purchases (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    session_id text NOT NULL COLLATE pg_catalog."C",
    pack text NOT NULL COLLATE pg_catalog."C",
    quantity bigint NOT NULL,
    grant_ids jsonb NOT NULL,
    purchased_at timestamp with time zone NOT NULL,
    CONSTRAINT purchases_quantity_check CHECK ((quantity > 0))
);

ALTER TABLE quotum.recurring_sales ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.recurring_sales_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.reservation_counts (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    open integer NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE quotum.settlement (
    only_row boolean DEFAULT true NOT NULL,
    dispatched_at timestamp with time zone,
    dispatched_entry bigint DEFAULT 0 NOT NULL,
    sending_run text,
    sending_start integer,
    settled bigint DEFAULT 0 NOT NULL,
    late bigint DEFAULT 0 NOT NULL,
    voided bigint DEFAULT 0 NOT NULL,
    void_failures bigint DEFAULT 0 NOT NULL,
    CONSTRAINT settlement_only_row_check CHECK (only_row)
);

CREATE TABLE quotum.sign_ins (
    token_sha256 bytea NOT NULL,
    key_id text NOT NULL COLLATE pg_catalog."C",
    ends_at timestamp with time zone NOT NULL
);

CREATE TABLE quotum.stripe_meters (
    id text NOT NULL COLLATE pg_catalog."C",
    event_name text COLLATE pg_catalog."C"
);

ALTER TABLE quotum.subscriptions ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME quotum.subscriptions_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE quotum.sweep_runs (
    id text NOT NULL COLLATE pg_catalog."C",
    sweep text NOT NULL,
    status text DEFAULT 'queued'::text NOT NULL,
    queued_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    starts integer DEFAULT 0 NOT NULL,
    leased_until timestamp with time zone NOT NULL,
    selected bigint DEFAULT 0 NOT NULL,
    changed bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    findings text[] DEFAULT '{}'::text[] NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    CONSTRAINT finished_means_ended CHECK (((status = ANY (ARRAY['succeeded'::text, 'failed'::text])) = (ended_at IS NOT NULL))),
    CONSTRAINT sweep_runs_status_check CHECK ((status = ANY (ARRAY['queued'::text, 'running'::text, 'succeeded'::text, 'failed'::text])))
);

CREATE TABLE quotum.tombstones (
    realm text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT tombstones_realm_check CHECK ((realm = ANY (ARRAY['tenant'::text, 'stripe'::text, 'asaas'::text])))
);

CREATE TABLE quotum.trials (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    subscription_id text NOT NULL COLLATE pg_catalog."C",
    is_first boolean DEFAULT false NOT NULL
);

CREATE TABLE quotum.unclaimed_usage (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    dimension text NOT NULL COLLATE pg_catalog."C",
    used bigint NOT NULL,
    entity text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE quotum.usage_totals (
    tenant_id text NOT NULL COLLATE pg_catalog."C",
    dimension text NOT NULL COLLATE pg_catalog."C",
    day date NOT NULL,
    action text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    labels jsonb,
    quantity numeric NOT NULL,
    first_at timestamp with time zone NOT NULL,
    last_at timestamp with time zone NOT NULL,
    first_entry bigint NOT NULL,
    last_entry bigint NOT NULL
)
WITH (fillfactor='80');

CREATE VIEW quotum.uses WITH (security_invoker='true') AS
 SELECT ledger.tenant_id,
    ledger.id,
    ledger.occurred_at,
    ledger.dimension AS action,
    ledger.labels,
    used.dimension,
    used.quantity
   FROM quotum.ledger,
    LATERAL ( SELECT ledger.dimension,
            ledger.quantity
        UNION ALL
         SELECT (unnest.dimension COLLATE "C") AS dimension,
            unnest.amount
           FROM unnest(ledger.postings) unnest(dimension, entity, window_start, amount, rate, item, prepaid)
          WHERE ((ledger.postings IS NOT NULL) AND (unnest.dimension = ANY (( SELECT quotum.spendable() AS spendable)::text[])))) used
  WHERE quotum.is_usage(ledger.operation);

CREATE TABLE quotum.webhook_endpoints (
    id text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL,
    event_types text[] NOT NULL,
    format text NOT NULL,
    description text NOT NULL,
    disabled_reason text,
    sealed_secret text NOT NULL,
    sealed_old_secret text,
    old_secret_until timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT webhook_endpoints_format_check CHECK ((format = ANY (ARRAY['standard'::text, 'shared_token'::text])))
);

COPY public.boards (tenant, workspace) FROM stdin;
studio	design
studio	sales
\.

COPY public.projects (tenant, archived) FROM stdin;
builder	f
builder	f
builder	f
not-yet-a-tenant	f
\.

COPY quotum.add_ons (id, "position", name, features, limits) FROM stdin;
more_calls	0	More calls	{"retention_days": 30}	{"api_calls": 500}
\.

COPY quotum.alembic_version (version_num) FROM stdin;
0002
\.

COPY quotum.alert_notices (tenant_id, dimension, window_start, threshold, window_end) FROM stdin;
studio	credits	2027-01-11 00:00:00+00	25	2027-01-18 00:00:00+00
studio	credits	2027-01-11 00:00:00+00	low	2027-01-18 00:00:00+00
studio	credits	2027-01-11 00:00:00+00	limit_exceeded	2027-01-18 00:00:00+00
\.

COPY quotum.api_keys (id, secret_sha256, name, scopes, tenant_id, created_at, revoked_at) FROM stdin;
key_1d7563579ee0741a9f65029e	\\x070153fb1197c20475a42a68371bf90bef1b0c6aaf24f6c72a10a5aeebe9fbc0		{admin}	\N	2027-01-15 12:00:00+00	\N
key_3ac15b800c872cb3b8dc2bb0	\\x08ae6a5cf4f5584edf5095d1bf5ff53552a983bd50ab1b9d3e3cc4257d909ad7		{consume,read}	acme	2027-01-15 12:00:00+00	\N
key_a1dd53c7de7e9c5ebfca6704	\\x20317350853d49c086f235b60430a75fcb5b7800891d3e833877f0becfd3fa47		{read}	\N	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00
\.

COPY quotum.attempts (job_id, number, attempted_at, duration_ms, status_code, detail) FROM stdin;
msg_0c2d37eaaedd4966821f96c31043cbf4	1	2027-01-15 12:00:00+00	43	200	
msg_8506341e466f4c559dea94707f2fa39d	1	2027-01-15 12:00:00+00	108	\N	
msg_10bbf310b2134427a1985d67e9d0ee94	1	2027-01-15 12:00:00+00	64	200	
msg_38443b73d4754a51b936e0deb3a6bf8c	1	2027-01-15 12:00:00+00	64	200	
msg_40673f6eff8245fda586ecddefeaff51	1	2027-01-15 12:00:00+00	84	200	
msg_5d5aabf39f014fbba3c776adf0f39c5a	1	2027-01-15 12:00:00+00	82	200	
msg_67912e389470437ba14eecea661f4cf4	1	2027-01-15 12:00:00+00	84	200	
msg_85fe2d6a92734cb8a0d9d00eaee2ed4d	1	2027-01-15 12:00:00+00	146	\N	
msg_61cd101f612d4722ae5b25d634feb0b2	1	2027-01-15 12:00:00+00	109	200	
msg_77d5f4b85c1c41cc9c4c291d3f5647aa	1	2027-01-15 12:00:00+00	110	200	
msg_818b8aa4327249278e5fb165daabfc00	1	2027-01-15 12:00:00+00	107	200	
msg_8e36486393724a30b06d79f6a8e9c9e0	1	2027-01-15 12:00:00+00	87	200	
msg_9392ed9aa642412bbe381488371c502d	1	2027-01-15 12:00:00+00	102	200	
msg_9a1f3765deea4fc78188231721223e1e	1	2027-01-15 12:00:00+00	115	200	
msg_e29c8594c4d748e989a7af473257f381	1	2027-01-15 12:00:00+00	107	200	
msg_e4fe023cd0764186bf2c26fb087da801	1	2027-01-15 12:00:00+00	110	200	
msg_e402222eed304b91965bcb37bfadd19c	1	2027-01-15 12:00:00+00	150	\N	
msg_14024f36f8a644f299f2bae61d771881	1	2027-01-15 12:00:00+00	21	200	
msg_3662b7cf719448cebdcdb4ed42cacd93	1	2027-01-15 12:00:00+00	39	200	
msg_4bb7de5ca868460dbcba58cd7f92b96f	1	2027-01-15 12:00:00+00	28	200	
msg_4cd2d8ad344a4118b24128fe4fac4fe7	1	2027-01-15 12:00:00+00	22	200	
msg_6b1feef708ad4e8d8f49912f0e28d3d4	1	2027-01-15 12:00:00+00	24	200	
msg_d1b2ba3ef5244f0eb4a3bea429ba4b14	1	2027-01-15 12:00:00+00	117	200	
msg_e238b35a19fe4cbd98dfa95921ad48a1	1	2027-01-15 12:00:00+00	28	200	
msg_eb24370a7eb8458cb95da83cee9be39b	1	2027-01-15 12:00:00+00	120	200	
msg_6cf1ef00b5b745faab355677409515c4	1	2027-01-15 12:00:00+00	24	200	
msg_96fe372217104760b8166eae056ea077	1	2027-01-15 12:00:00+00	20	200	
msg_a3d15ee478674835b1824a71c6cff6c2	1	2027-01-15 12:00:00+00	26	200	
msg_b4b59e9cb2584399a08eef6e8f1e41a4	1	2027-01-15 12:00:00+00	21	200	
msg_37f69150802b4cce8d5a48d8f0495c66	1	2027-01-15 12:00:00+00	34	200	
msg_8e451297efbc4279989d702e4fa48acd	1	2027-01-15 12:00:00+00	21	200	
msg_c2ab27beb61d43ca8aa40482371dbc74	1	2027-01-15 12:00:00+00	31	200	
msg_d4f8e017a7824a4ba3c2bdb4f2175393	1	2027-01-15 12:00:00+00	37	200	
msg_dfd90511f26c4352813de1a853d71f8b	1	2027-01-15 12:00:00+00	41	200	
msg_0d7060ac2ffa4cb6bf4b657e9a0f4ca4	1	2027-01-15 12:00:00+00	32	200	
msg_27791fdb16a746c482c910adcf1e342e	1	2027-01-15 12:00:00+00	18	200	
msg_33ed08908ef843598ebf39f32abd14d5	1	2027-01-15 12:00:00+00	19	200	
msg_655510afbef7461599a7258a849fd4fb	1	2027-01-15 12:00:00+00	39	200	
msg_77d5c4770213444abf194aa6c066cee2	1	2027-01-15 12:00:00+00	21	200	
msg_92abae0c968147089ab4fd19d5652ae0	1	2027-01-15 12:00:00+00	27	200	
msg_99bea6f704e74003ae26168a2a0e05cd	1	2027-01-15 12:00:00+00	35	200	
msg_e383706beb4f41ca960ca74e567f194b	1	2027-01-15 12:00:00+00	23	200	
msg_e5aa98c2df4a4b65afa08ca6cf5c74fd	1	2027-01-15 12:00:00+00	45	200	
msg_37aa74c3b9b148ec91badf20924b0311	1	2027-01-15 12:00:00+00	16	200	
msg_3a3864d2e8754ba7a2f6c6de656c3ad4	1	2027-01-15 12:00:00+00	28	200	
msg_e9f25ad112be4acfbac8212777312fb2	1	2027-01-15 12:00:00+00	49	200	
msg_1b1b745f6b4747449c130e652140bf9b	1	2027-01-15 12:00:00+00	21	200	
msg_8e5e719958074831b9f8df55aa96dbf8	1	2027-01-15 12:00:00+00	20	200	
msg_a0545c214c784edab57ef89daa403c72	1	2027-01-15 12:00:00+00	26	200	
msg_e3d3997abd984e5da20a55120ba00273	1	2027-01-15 12:00:00+00	32	200	
msg_feff2a3eb9134fdb92b312702eb8d88c	1	2027-01-15 12:00:00+00	21	200	
msg_28f17b7d29c3472985e360edd2947f80	1	2027-01-15 12:00:00+00	37	200	
msg_5010c4c675e146079e6390fd96cdf9f0	1	2027-01-15 12:00:00+00	24	200	
msg_6d65b3d1ad724442ba9599263df4e281	1	2027-01-15 12:00:00+00	40	200	
msg_6f8ba960412e41c2b6c4630cb5f6a54a	1	2027-01-15 12:00:00+00	21	200	
msg_95dff5dc460a496cbd9c50c184735761	1	2027-01-15 12:00:00+00	27	200	
msg_a26af4beadda4316a1a36d0d38f53325	1	2027-01-15 12:00:00+00	36	200	
msg_b77daa16246e4237ac1d93a4ef92f0f7	1	2027-01-15 12:00:00+00	29	200	
msg_d7ebb82422404ab0927ac5480dfaf474	1	2027-01-15 12:00:00+00	31	200	
msg_0423d5c35eb6459fa164354051698974	1	2027-01-15 12:00:00+00	15	200	
msg_1b261b5af1674b71b980681d1d19dd62	1	2027-01-15 12:00:00+00	25	200	
msg_2df16db802134b829bb73fbc78bc54da	1	2027-01-15 12:00:00+00	24	200	
msg_3a426d24a3af46b49cdc237862ee7cf6	1	2027-01-15 12:00:00+00	13	200	
msg_ad3a550a6ab344e1ab10e0823e062c12	1	2027-01-15 12:00:00+00	15	200	
msg_eb8c30179f184ba48ad1a766a5061683	1	2027-01-15 12:00:00+00	48	200	
msg_27da089006cc4c06bbde7e0876ec4a82	1	2027-01-15 12:00:00+00	20	200	
msg_450a87225cd24ebb8513c04bf1238849	1	2027-01-15 12:00:00+00	16	200	
msg_4525d56bc655433aa1b1a8105d18a9c5	1	2027-01-15 12:00:00+00	17	200	
msg_526a1aa06f5243dcab3412f2922a5989	1	2027-01-15 12:00:00+00	20	200	
msg_9918701ccaa14d5ca2bc3a0f23d2d8cd	1	2027-01-15 12:00:00+00	21	200	
msg_16f7d51772b843ba905a2dae451195dc	1	2027-01-15 12:00:00+00	25	200	
msg_43f9e6a24b6044c398530c98a04383a3	1	2027-01-15 12:00:00+00	28	200	
msg_689a076dded144e09fa88a14fad82d4e	1	2027-01-15 12:00:00+00	30	200	
msg_6a4814a3866c43c4935852b051eedea5	1	2027-01-15 12:00:00+00	35	200	
msg_e8e5aeee41b24568ab7afdca17f9ecc5	1	2027-01-15 12:00:00+00	20	200	
msg_f404c7435c104f789cd45f8035ad65d2	1	2027-01-15 12:00:00+00	38	200	
msg_065953db3cbb4f6dad1103a6bcd3f66e	1	2027-01-15 12:00:00+00	29	200	
msg_1f4fd81ba6a94115b559c09a88dee896	1	2027-01-15 12:00:00+00	42	200	
msg_2641ee8aa7874f0cb4476fe62ee3d1fe	1	2027-01-15 12:00:00+00	25	200	
msg_4b8152fe041d47659796b4f7411d65aa	1	2027-01-15 12:00:00+00	38	200	
msg_97cd6f5078684d408c591aac1960ad99	1	2027-01-15 12:00:00+00	32	200	
msg_2a096209ecd84bf4b292e448022f5dcf	1	2027-01-15 12:00:00+00	23	200	
msg_86d2104bff8744fd8eaf098bd142a04d	1	2027-01-15 12:00:00+00	35	200	
msg_8aa625f1fbbc464e93aae27e8044cb62	1	2027-01-15 12:00:00+00	23	200	
msg_8b382ba3c11f4355b18174e6884b864d	1	2027-01-15 12:00:00+00	19	200	
msg_a87dd9f6f1cd42f59baa597509acddfc	1	2027-01-15 12:00:00+00	29	200	
msg_ac437c8264254480b1306ccaf9c5a286	1	2027-01-15 12:00:00+00	26	200	
msg_043ccf32b9ad4d07bac1d9b0a976dbf6	1	2027-01-15 12:00:00+00	28	200	
msg_1b00c47ac8e34f6e9d8a15ed4dc3b3bc	1	2027-01-15 12:00:00+00	15	200	
msg_62f9e8e98052495c8dc1dbead6ef018a	1	2027-01-15 12:00:00+00	21	200	
msg_79980e58719b4298ad2f4418ac42d682	1	2027-01-15 12:00:00+00	15	200	
msg_f563bb25584c4e77a017a321adbac3d8	1	2027-01-15 12:00:00+00	23	200	
msg_92a1e82c990a400589b63fe47bb7914c	1	2027-01-17 12:00:00+00	13	\N	
msg_66c28c962fb74b7a8792ae5c87d9a212	1	2027-01-27 12:00:00+00	15	200	
msg_946a50774dbd4d3492d695b92e6c2289	1	2027-01-27 12:00:00+00	18	200	
msg_dbd54b8725084c5caee794ad68be2327	1	2027-01-27 12:00:00+00	20	200	
msg_e8a11a8ddc314efeb1eaf3daf80a7d3f	1	2027-01-27 12:00:00+00	16	200	
msg_eb02c85536dc44bd9348c183da700268	1	2027-01-27 12:00:00+00	19	200	
msg_783e62079d8b4b75b359ad6e8ed395b6	1	2027-01-27 12:00:00+00	8	200	
msg_34e2b5d2417b4c4eb7fdfaf50366cb5b	1	2027-01-27 12:00:00+00	18	\N	
msg_fa07b7046b144d84b03311028a2102c5	1	2027-01-27 12:00:00+00	13	200	
msg_2dbab15926f6488ebc8c4cce96ec2a6d	1	2027-01-27 12:00:00+00	41	200	
msg_ee0e6371c1274e9b8344a24a16ed5550	1	2027-01-27 12:00:00+00	57	\N	
msg_5c0b928a83a2432187443a35c0521d32	1	2027-01-27 12:00:00+00	8	200	
msg_4ad089bcfd0f44c9bd90b3e32e67ace7	1	2027-01-27 12:00:00+00	5	200	
msg_26d1c1b10fbd49e18e35de4345235615	1	2027-01-15 12:00:00+00	20	200	
msg_31c3220eb93343fea0896083881fcbcc	1	2027-01-15 12:00:00+00	24	200	
msg_3ae6f86a39714044aac434e96c7f3744	1	2027-01-15 12:00:00+00	33	200	
msg_9590876d0ecf4ee9b665cad453eb4b30	1	2027-01-15 12:00:00+00	26	200	
msg_cfdb457ad136412ba22752ca510b1270	1	2027-01-15 12:00:00+00	29	200	
msg_d32edeb79ba745e2abfa72f73bf86225	1	2027-01-15 12:00:00+00	36	200	
msg_3876b2a46ac346f5ae6a900383d1cd9d	1	2027-01-15 12:00:00+00	15	200	
msg_4f85868539104dfcab047ab1021030f0	1	2027-01-15 12:00:00+00	21	200	
msg_9732c13e74084ffa966344110c4574ad	1	2027-01-15 12:00:00+00	16	200	
msg_a17f29baedb54e2a9fb5236150954fa4	1	2027-01-15 12:00:00+00	25	200	
msg_d1fdd1c6405f4bb7af93632245f0d267	1	2027-01-15 12:00:00+00	21	200	
msg_e795d877ba404682a10539c638d27626	1	2027-01-15 12:00:00+00	19	200	
msg_ec71defd0f9849beb4ec06810aa2ef47	1	2027-01-15 12:00:00+00	24	200	
msg_109c294cc3014f0da1e527edeac41529	1	2027-01-15 12:00:00+00	13	200	
msg_1de973d692d94153abe8d7d6f8688e0a	1	2027-01-15 12:00:00+00	24	200	
msg_2c749849b69548f4a72b9e0d2492ee87	1	2027-01-15 12:00:00+00	20	200	
msg_3a8e3afceccd4103bea700fb4522b383	1	2027-01-15 12:00:00+00	19	200	
msg_ace07a1082cd4c4096b76a4acd13f071	1	2027-01-15 12:00:00+00	20	200	
msg_1e916231cfa9495eb3263ae8bb496aa4	1	2027-01-15 12:00:00+00	14	200	
msg_bd67aafee69c460f97224e67b039bc9f	1	2027-01-15 12:00:00+00	15	200	
msg_e419908830934e14abd08f2a82f61997	1	2027-01-15 12:00:00+00	16	200	
msg_eb2221e11d3b431f80310784da7c9407	1	2027-01-17 12:00:00+00	5	200	
msg_47267e8d348f4ac49a55363b70f026df	1	2027-01-27 12:00:00+00	13	200	
msg_8be304ff78404fb3a8181469d4e3ca62	1	2027-01-27 12:00:00+00	10	200	
msg_abc1ae6838484d8caf82d9e03304345b	1	2027-01-27 12:00:00+00	9	200	
msg_3b9bcc2002f94e2fbe4c9f3575c68b68	1	2027-01-27 12:00:00+00	22	200	
msg_599d5062100b4d14ad554c8dabb30598	1	2027-01-27 12:00:00+00	21	200	
msg_ad185fe09a7b40048cc7b7d043ee3f30	1	2027-01-27 12:00:00+00	25	200	
msg_af07ba287db4443cb9e59a3853772671	1	2027-01-27 12:00:00+00	39	200	
msg_8882a7867be1463f9600d68ad5dc6995	1	2027-01-27 12:00:00+00	54	\N	
msg_1aa56e5f7ac74ff493c9b6dcbb73100f	1	2027-01-27 12:00:00+00	10	200	
\.

COPY quotum.billing_events (tenant_id, id, type, subscription_id, from_status, to_status, actor, reason, correlation_id, occurred_at, data, xact) FROM stdin;
	1	catalog.applied	\N	\N	\N	cli		5a06afc40623b9d6	2027-01-15 12:00:00+00	{"changes": ["+ default_plan: \\"free\\"", "+ policy", "+ dimensions.api_calls", "+ dimensions.emails", "+ dimensions.exports", "+ dimensions.reports", "+ dimensions.imports", "+ dimensions.tokens", "+ dimensions.projects", "+ dimensions.seats", "+ dimensions.credits", "+ dimensions.images", "+ dimensions.words", "+ dimensions.daily_credits", "+ dimensions.session_credits", "+ dimensions.member_credits", "+ dimensions.requests", "+ dimensions.requests_per_minute", "+ dimensions.searches", "+ dimensions.boards", "+ dimensions.workspace_boards", "+ dimensions.minutes", "+ plans.free", "+ plans.sandbox", "+ plans.pro", "+ plans.studio", "+ add_ons.more_calls", "+ packs.credits_500"]}	730
	2	api_key.created	\N	\N	\N	cli		5a06afc40623b9d6	2027-01-15 12:00:00+00	{"key_id": "key_1d7563579ee0741a9f65029e", "scopes": ["admin"]}	730
acme	3	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		05bb42e9ce77ad12	2027-01-15 12:00:00+00	{}	733
acme	4	subscription.created	sub_ac65c5d9d5f22b1c149f9b7c	\N	active	key:key_1d7563579ee0741a9f65029e	subscribed	675cec5ecac47e5f	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {"more_calls": 2}, "quantity": 3, "plan_version": 1}	734
acme	5	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		89ee81be6471a639	2027-01-15 12:00:00+00	{"used": "1600", "limit": "2000", "dimension": "api_calls", "window_end": "2027-02-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}	735
acme	6	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		89ee81be6471a639	2027-01-15 12:00:00+00	{"used": "1600", "limit": "2000", "dimension": "api_calls", "window_end": "2027-02-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}	735
acme	7	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		89ee81be6471a639	2027-01-15 12:00:00+00	{"used": "250", "limit": "5000", "dimension": "tokens", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}	735
acme	8	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		89ee81be6471a639	2027-01-15 12:00:00+00	{"used": "1", "limit": "12", "dimension": "exports", "window_end": "2028-01-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}	735
acme	9	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		89ee81be6471a639	2027-01-15 12:00:00+00	{"used": "1", "limit": "4", "dimension": "reports", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}	735
acme	10	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		e5ee1ea613978df4	2027-01-15 12:00:00+00	{"used": "1", "limit": "0", "observed": true, "dimension": "emails", "window_end": "2027-01-16T03:00:00Z", "window_start": "2027-01-15T03:00:00Z"}	736
acme	11	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		e5ee1ea613978df4	2027-01-15 12:00:00+00	{"used": "1", "limit": "0", "observed": true, "dimension": "emails", "window_end": "2027-01-16T03:00:00Z", "window_start": "2027-01-15T03:00:00Z"}	736
acme	12	quota.exhausted	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		e5ee1ea613978df4	2027-01-15 12:00:00+00	{"used": "1", "limit": "0", "observed": true, "dimension": "emails", "window_end": "2027-01-16T03:00:00Z", "window_start": "2027-01-15T03:00:00Z"}	736
acme	13	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		5edd4db1639285a9	2027-01-15 12:00:00+00	{"used": "3", "limit": "4", "dimension": "seats"}	737
acme	14	quota.refunded	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		3f31fa6165723839	2027-01-15 12:00:00+00	{"used": "1595", "limit": "2000", "quantity": "5", "dimension": "api_calls", "window_end": "2027-02-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}	739
acme	15	grant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	goodwill	0762b40da21f2aab	2027-01-15 12:00:00+00	{"grant_id": "grt_50d2ca74e3aa0ad7f21d6382", "quantity": "5", "dimension": "exports", "remaining": "5", "expires_at": "2027-06-01T00:00:00Z"}	740
acme	16	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		c3f88e24e36d2b95	2027-01-15 12:00:00+00	{"used": "14", "limit": "17", "dimension": "exports", "window_end": "2028-01-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}	741
acme	17	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		307b5486a53293df	2027-01-15 12:00:00+00	{"used": "3", "limit": "2", "dimension": "imports"}	742
acme	18	quota.exhausted	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		307b5486a53293df	2027-01-15 12:00:00+00	{"used": "3", "limit": "2", "dimension": "imports"}	742
acme	19	quota.recorded_past_limit	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		307b5486a53293df	2027-01-15 12:00:00+00	{"used": "3", "limit": "2", "quantity": "2", "dimension": "imports"}	742
acme	20	quota.usage_set	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	counted again	c21d5c0f144eb04f	2027-01-15 12:00:00+00	{"used": "2", "limit": "4", "quantity": "1", "dimension": "reports", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}	743
acme	21	override.set	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	promised	4bf6ab1d3137fc5d	2027-01-15 12:00:00+00	{"kind": "limit", "name": "reports", "value": "9", "expires_at": null}	744
acme	22	override.set	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	promised	7f24f060a977e2f9	2027-01-15 12:00:00+00	{"kind": "limit", "name": "seats", "value": "99", "expires_at": null}	745
acme	23	override.deleted	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	x	14c3960fe3c14e48	2027-01-15 12:00:00+00	{"kind": "limit", "name": "seats", "value": "99", "expires_at": null}	746
acme	24	grant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	goodwill	5241f9e3c3b8b66d	2027-01-15 12:00:00+00	{"grant_id": "grt_b9c977a116dcc65049fa1823", "quantity": "1", "dimension": "api_calls", "remaining": "1", "expires_at": null}	747
acme	25	grant.revoked	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	a mistake	529542004189d0b9	2027-01-15 12:00:00+00	{"grant_id": "grt_b9c977a116dcc65049fa1823", "quantity": "1", "dimension": "api_calls", "remaining": "1", "expires_at": null}	748
trial	26	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		16e2aefa039ce6ba	2027-01-15 12:00:00+00	{}	750
trial	27	subscription.created	sub_24174dffdde58b1fcdc4a607	\N	trialing	key:key_1d7563579ee0741a9f65029e	subscribed	c26cdd84fa674e86	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1, "trial_ends_at": "2027-01-29T12:00:00Z"}	751
trial	28	trial.extended	sub_24174dffdde58b1fcdc4a607	trialing	trialing	key:key_1d7563579ee0741a9f65029e	asked	af91e44a2d253ea5	2027-01-15 12:00:00+00	{"plan": "pro", "trial_ends_at": "2027-01-29T13:00:00Z"}	752
club	29	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		7f60103bb2c2265d	2027-01-15 12:00:00+00	{}	753
	87	guard.removed	\N	\N	\N	guard:quotum_owner		xact_817	2027-01-15 12:00:00+00	{"table": "public.drafts", "dimension": "projects"}	817
club	30	subscription.created	sub_f2494633b6ca5c60127f6e4c	\N	active	key:key_1d7563579ee0741a9f65029e	subscribed	6d47af59dbe030d0	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "valid_until": "2027-01-20", "plan_version": 1}	754
owing	31	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a744b9ddfeba6570	2027-01-15 12:00:00+00	{}	755
owing	32	subscription.created	sub_2e396ca13a7cb0637544bc14	\N	incomplete	key:key_1d7563579ee0741a9f65029e	subscribed	c72c340aae585749	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}	756
owing	33	subscription.activated	sub_2e396ca13a7cb0637544bc14	incomplete	active	key:key_1d7563579ee0741a9f65029e	payment	beed4a78cbb7462e	2027-01-15 12:00:00+00	{"plan": "pro"}	757
owing	34	subscription.paused	sub_2e396ca13a7cb0637544bc14	active	paused	key:key_1d7563579ee0741a9f65029e	pause	a2079db705c2d4e5	2027-01-15 12:00:00+00	{"plan": "pro"}	758
owing	35	subscription.resumed	sub_2e396ca13a7cb0637544bc14	paused	active	key:key_1d7563579ee0741a9f65029e	resume	d17387160547f282	2027-01-15 12:00:00+00	{"plan": "pro"}	759
owing	36	payment.failed	sub_2e396ca13a7cb0637544bc14	active	past_due	key:key_1d7563579ee0741a9f65029e	failed payment	bd33f02bbe2a60dc	2027-01-15 12:00:00+00	{"plan": "pro"}	760
leaving	37	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		cd6ded4c0177bfbd	2027-01-15 12:00:00+00	{}	761
leaving	38	subscription.created	sub_369346a0703e3c8f51ed29cb	\N	active	key:key_1d7563579ee0741a9f65029e	subscribed	83b1122cfb537d86	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}	762
leaving	39	payment.failed	sub_369346a0703e3c8f51ed29cb	active	past_due	key:key_1d7563579ee0741a9f65029e	failed payment	4b7963077d2c00ad	2027-01-15 12:00:00+00	{"plan": "pro"}	763
leaving	40	payment.recovered	sub_369346a0703e3c8f51ed29cb	past_due	active	key:key_1d7563579ee0741a9f65029e	payment	4e72091970d9e53a	2027-01-15 12:00:00+00	{"plan": "pro"}	764
leaving	41	plan.changed	sub_369346a0703e3c8f51ed29cb	active	active	key:key_1d7563579ee0741a9f65029e	change plan	abf974651312ae98	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 2, "from_plan": "pro", "plan_version": 1}	765
leaving	42	plan.change_scheduled	sub_369346a0703e3c8f51ed29cb	active	active	key:key_1d7563579ee0741a9f65029e	schedule plan change	cbde0b3c76886296	2027-01-15 12:00:00+00	{"at": "2027-02-15T12:00:00Z", "plan": "free", "interval": "month", "from_plan": "pro", "plan_version": 1}	766
leaving	43	subscription.cancel_scheduled	sub_369346a0703e3c8f51ed29cb	active	active	key:key_1d7563579ee0741a9f65029e	schedule cancel	d6904ba50929d18e	2027-01-15 12:00:00+00	{"plan": "pro", "cancel_at": "2027-02-15T12:00:00Z"}	767
leaving	44	subscription.cancel_undone	sub_369346a0703e3c8f51ed29cb	active	active	key:key_1d7563579ee0741a9f65029e	undo cancel	b07bc7f01ab0e9b3	2027-01-15 12:00:00+00	{"plan": "pro"}	768
leaving	45	subscription.cancel_scheduled	sub_369346a0703e3c8f51ed29cb	active	active	key:key_1d7563579ee0741a9f65029e	schedule cancel	b6aa4ce5b037c9ef	2027-01-15 12:00:00+00	{"plan": "pro", "cancel_at": "2027-02-15T12:00:00Z"}	769
renewing	46	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		1d3899b789e0c60f	2027-01-15 12:00:00+00	{}	770
renewing	47	subscription.created	sub_68ec32ff3d4eb721bb02b7da	\N	active	key:key_1d7563579ee0741a9f65029e	subscribed	915465f3ea4cdbbf	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}	771
renewing	48	payment.succeeded	sub_68ec32ff3d4eb721bb02b7da	active	active	key:key_1d7563579ee0741a9f65029e	payment	16aa34b800d53578	2027-01-15 12:00:00+00	{"plan": "pro"}	772
mistaken	49	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		02189152fc517893	2027-01-15 12:00:00+00	{}	773
mistaken	50	subscription.created	sub_72bee5d18924da2efeb3497b	\N	active	key:key_1d7563579ee0741a9f65029e	subscribed	6966fa058c33f574	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}	774
mistaken	51	subscription.deleted	sub_72bee5d18924da2efeb3497b	active	\N	key:key_1d7563579ee0741a9f65029e	the wrong tenant	a1509cd1c24bfa4f	2027-01-15 12:00:00+00	{"plan": "pro"}	775
left	52	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a56d66f9e89f848a	2027-01-15 12:00:00+00	{}	776
left	53	subscription.created	sub_1da5bfefff36ba01e9076117	\N	active	key:key_1d7563579ee0741a9f65029e	subscribed	e85c6c523b54592b	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}	777
left	54	subscription.canceled	sub_1da5bfefff36ba01e9076117	active	canceled	key:key_1d7563579ee0741a9f65029e	cancel	a49407f7386a3282	2027-01-15 12:00:00+00	{"plan": "pro"}	778
left	55	subscription.transition_rejected	sub_1da5bfefff36ba01e9076117	canceled	canceled	key:key_1d7563579ee0741a9f65029e	payment does not apply to a subscription that is canceled	26fd0955502dd182	2027-01-15 12:00:00+00	{"plan": "pro", "cause": "payment"}	779
erased	56	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		72067171940599d4	2027-01-15 12:00:00+00	{}	780
erased	57	tenant.erased	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		b2f2d971d4b6befe	2027-01-15 12:00:00+00	{}	781
builder	58	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		f1ca373d8aa73e60	2027-01-15 12:00:00+00	{}	782
builder	59	quota.usage_set	\N	\N	\N	guard:quotum_owner	counted from guarded rows	xact_785	2027-01-15 12:00:00+00	{"used": "3", "quantity": "3", "dimension": "projects"}	785
	60	guard.installed	\N	\N	\N	guard:quotum_owner		xact_785	2027-01-15 12:00:00+00	{"table": "public.projects", "dimension": "projects"}	785
acme	61	api_key.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a9ab364351939fde	2027-01-15 12:00:00+00	{"key_id": "key_3ac15b800c872cb3b8dc2bb0", "scopes": ["consume", "read"]}	787
	62	api_key.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		b2c5f546f90d11aa	2027-01-15 12:00:00+00	{"key_id": "key_a1dd53c7de7e9c5ebfca6704", "scopes": ["read"]}	788
	63	api_key.revoked	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		e1f7901c38bbc076	2027-01-15 12:00:00+00	{"key_id": "key_a1dd53c7de7e9c5ebfca6704"}	789
at-stripe	64	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		b60775d65ced134b	2027-01-15 12:00:00+00	{}	792
at-asaas	65	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		05efc5903df8c3a3	2027-01-15 12:00:00+00	{}	793
	86	guard.installed	\N	\N	\N	guard:quotum_owner		xact_815	2027-01-15 12:00:00+00	{"table": "public.drafts", "dimension": "projects"}	815
at-stripe	66	subscription.created	sub_0c5661e5f720299d95e0ebac	\N	active	key:key_1d7563579ee0741a9f65029e	customer.subscription.updated evt_a0efd61fc17a4a77811ad7948b81ea52	cbf656109576ffd1	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1, "gateway_subscription_id": "sub_of_cus_stripe"}	794
at-asaas	67	subscription.created	sub_d63ceb40281fa8813128865a	\N	incomplete	key:key_1d7563579ee0741a9f65029e	SUBSCRIPTION_CREATED evt_30d05cbd097341fa9b33d047ef4ffec8&1	50a7c47d6b097a05	2027-01-15 12:00:00+00	{"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1, "gateway_subscription_id": "sub_of_cus_asaas"}	796
at-asaas	68	subscription.activated	sub_d63ceb40281fa8813128865a	incomplete	active	key:key_1d7563579ee0741a9f65029e	PAYMENT_RECEIVED evt_a29978ce8f154edbba324ec5cfbcfb1c&1	b7f66d9f50bd6cd9	2027-01-15 12:00:00+00	{"plan": "pro", "fields": ["status", "period_start", "period_end", "activated_at"], "changes": {"status": {"to": "active", "from": "incomplete"}, "period_end": {"to": "2027-02-15T03:00:00Z", "from": null}, "activated_at": {"to": "2027-01-15T12:00:00Z", "from": null}, "period_start": {"to": "2027-01-15T03:00:00Z", "from": null}}}	797
acme	69	customer.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a7a35b3c7f0069ab	2027-01-15 12:00:00+00	{"customer_id": "cst_7e3a2613301c3ec61dc2856c"}	798
acme	70	product.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		4f528ac3baefa098	2027-01-15 12:00:00+00	{"product_id": "prd_32de27bf80e160a65c2413e0"}	799
acme	71	recurring_sale.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		73ab7738d14818eb	2027-01-15 12:00:00+00	{"recurring_sale_id": "sale_7b1edc02066e2b8275ba918b"}	800
acme	72	recurring_sale.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		1265a00f54b442c8	2027-01-15 12:00:00+00	{"fields": ["quantity", "total_minor"], "changes": {"quantity": {"to": "2", "from": "1"}, "total_minor": {"to": "1800", "from": "900"}}, "recurring_sale_id": "sale_7b1edc02066e2b8275ba918b"}	801
acme	73	order_settings.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		6c63cac55b3ec8a7	2027-01-15 12:00:00+00	{"send_emails": true}	802
acme	74	customer.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		36f87004be1b779f	2027-01-15 12:00:00+00	{"customer_id": "cst_9b4f94579e7e10c9cb4c6789"}	803
acme	75	product.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a4f5664354f6b192	2027-01-15 12:00:00+00	{"product_id": "prd_c37c4dd8b45883a83e6082f0"}	804
acme	76	customer.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		8600da4966d75f78	2027-01-15 12:00:00+00	{"fields": ["name"], "changes": {}, "customer_id": "cst_9b4f94579e7e10c9cb4c6789"}	805
acme	77	product.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		dfaf7785771be093	2027-01-15 12:00:00+00	{"fields": ["name"], "changes": {}, "product_id": "prd_c37c4dd8b45883a83e6082f0"}	806
acme	78	recurring_sale.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		91ce1d3150ade2fd	2027-01-15 12:00:00+00	{"recurring_sale_id": "sale_eb5c1a8933e73924692da65f"}	807
acme	79	order.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		91ce1d3150ade2fd	2027-01-15 12:00:00+00	{"due_on": "2027-01-15", "currency": "BRL", "order_id": "ord_6aeb55ee553b4914a4eb4b2a8af654a7", "customer_id": "cst_9b4f94579e7e10c9cb4c6789", "total_minor": "1000", "items_total_minor": "1000"}	807
acme	80	recurring_sale.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		b050b14bfbace11d	2027-01-15 12:00:00+00	{"fields": ["quantity", "total_minor"], "changes": {"quantity": {"to": "2", "from": "1"}, "total_minor": {"to": "2000", "from": "1000"}}, "recurring_sale_id": "sale_eb5c1a8933e73924692da65f"}	808
acme	81	order.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		bfa93c46495d19ad	2027-01-15 12:00:00+00	{"due_on": "2027-01-15", "changes": {"total_minor": {"to": "2000", "from": "1000"}, "items_total_minor": {"to": "2000", "from": "1000"}}, "currency": "BRL", "order_id": "ord_6aeb55ee553b4914a4eb4b2a8af654a7", "customer_id": "cst_9b4f94579e7e10c9cb4c6789", "total_minor": "2000", "items_total_minor": "2000"}	809
acme	82	order.canceled	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		9f85dc9e9804239f	2027-01-15 12:00:00+00	{"due_on": "2027-01-15", "currency": "BRL", "order_id": "ord_6aeb55ee553b4914a4eb4b2a8af654a7", "customer_id": "cst_9b4f94579e7e10c9cb4c6789", "total_minor": "2000", "items_total_minor": "2000"}	810
acme	83	recurring_sale.deleted	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		459083158221a697	2027-01-15 12:00:00+00	{"recurring_sale_id": "sale_eb5c1a8933e73924692da65f"}	811
acme	84	customer.deleted	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		d184ca2eb261ff1a	2027-01-15 12:00:00+00	{"customer_id": "cst_9b4f94579e7e10c9cb4c6789"}	812
acme	85	product.deleted	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		ce2d520f8d43998e	2027-01-15 12:00:00+00	{"product_id": "prd_c37c4dd8b45883a83e6082f0"}	813
studio	88	tenant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		e8a6ace69351cee9	2027-01-15 12:00:00+00	{}	818
studio	89	subscription.created	sub_5b2a572b2e7ff5049a0cc8d8	\N	active	key:key_1d7563579ee0741a9f65029e	customer.subscription.updated evt_3bccb6f2d973444e82b51418b29f2520	afcd1511b42e0858	2027-01-15 12:00:00+00	{"plan": "studio", "add_ons": {}, "quantity": 1, "plan_version": 1, "gateway_subscription_id": "sub_of_cus_studio"}	819
studio	97	grant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	1 x pack credits_500, bought in cs_b2795f062b78	f01962f5e57df94c	2027-01-15 12:00:00+00	{"grant_id": "grt_626a7e7d56039339f37f431e", "quantity": "500", "dimension": "credits", "remaining": "500", "expires_at": "2028-01-15T12:00:00Z"}	823
studio	98	pack.purchased	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	checkout.session.completed evt_50502a784fcd4350ac2479a389245c1d	f01962f5e57df94c	2027-01-15 12:00:00+00	{"pack": "credits_500", "quantity": "1", "grant_ids": {"credits": "grt_626a7e7d56039339f37f431e"}, "session_id": "cs_b2795f062b78"}	823
studio	99	pack.refunded	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	charge.refunded evt_cccc7bec4033430b8cca68c017dc328a	68be51dbe3602d99	2027-01-15 12:00:00+00	{"pack": "credits_500", "revoked": {"credits": "100"}, "quantity": "1", "session_id": "cs_b2795f062b78"}	824
studio	100	pack.payment_failed	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	checkout.session.async_payment_failed evt_3f01b60e19944e4395ee8e05f7085615	408f09c1a8bf986b	2027-01-15 12:00:00+00	{"pack": "credits_500", "session_id": "cs_254f98e71f63"}	825
studio	101	pack.parked	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	checkout.session.completed evt_d2c77a33dcd647ecaf1c9d1c070cab30	62d43a39598ecc06	2027-01-15 12:00:00+00	{"pack": "unknown", "parked_for": "unknown_pack", "session_id": "cs_32cd7b0e3362"}	826
studio	104	entity.erased	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		4b1dab330b3443f1	2027-01-15 12:00:00+00	{"kind": "member"}	829
studio	90	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a2c32f0dda2e955e	2027-01-15 12:00:00+00	{"used": "10", "dimension": "images", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}	820
studio	91	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a2c32f0dda2e955e	2027-01-15 12:00:00+00	{"used": "40", "limit": "120", "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}	820
studio	92	quota.threshold_reached	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a2c32f0dda2e955e	2027-01-15 12:00:00+00	{"used": "40", "limit": "120", "percent": 25, "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}	820
studio	93	quota.low	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a2c32f0dda2e955e	2027-01-15 12:00:00+00	{"used": "40", "below": "90", "limit": "120", "dimension": "credits", "remaining": "80", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}	820
studio	94	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a2c32f0dda2e955e	2027-01-15 12:00:00+00	{"used": "40", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-16T00:00:00Z", "window_start": "2027-01-15T00:00:00Z"}	820
studio	95	quota.refunded	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		2ca62fe5d56afdae	2027-01-15 12:00:00+00	{"used": "9", "quantity": "1", "dimension": "images", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}	821
studio	96	quota.denied	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	limit_exceeded	63f5167919b4230d	2027-01-15 12:00:00+00	{"used": "37", "limit": "120", "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}	822
studio	102	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		ba266aacffe2bb6c	2027-01-15 12:00:00+00	{"used": "60", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-16T00:00:00Z", "window_start": "2027-01-15T00:00:00Z"}	827
studio	103	quota.exhausted	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		ba266aacffe2bb6c	2027-01-15 12:00:00+00	{"used": "60", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-16T00:00:00Z", "window_start": "2027-01-15T00:00:00Z"}	827
studio	110	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		cc02dabf9d959542	2027-01-15 12:00:00+00	{"used": "60", "limit": "65", "dimension": "minutes", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}	835
studio	111	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		cc02dabf9d959542	2027-01-15 12:00:00+00	{"used": "60", "limit": "65", "dimension": "minutes", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}	835
studio	115	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a5687c03d7afc5ab	2027-01-27 12:00:00+00	{"used": "3", "limit": "605", "dimension": "credits", "window_end": "2027-02-01T00:00:00Z", "window_start": "2027-01-25T00:00:00Z"}	895
studio	116	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a5687c03d7afc5ab	2027-01-27 12:00:00+00	{"used": "3", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-28T00:00:00Z", "window_start": "2027-01-27T00:00:00Z"}	895
studio	117	quota.warning	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		a5687c03d7afc5ab	2027-01-27 12:00:00+00	{"used": "39", "limit": "50", "entity": "ana", "dimension": "member_credits", "window_end": "2027-02-01T00:00:00Z", "window_start": "2027-01-01T00:00:00Z"}	895
studio	118	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		31607c892d31674d	2027-01-27 12:00:00+00	{"used": "3", "limit": "100000", "dimension": "requests", "window_end": "2027-04-01T00:00:00Z", "window_start": "2027-01-01T00:00:00Z"}	896
studio	119	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		f7144f9eee0f2684	2027-01-27 12:00:00+00	{"used": "0", "limit": "200", "dimension": "images", "window_end": "2027-02-01T00:00:00Z", "window_start": "2027-01-25T00:00:00Z"}	898
at-stripe	120	quota.window_opened	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		d53129a900bf7eb0	2027-01-27 12:00:00+00	{"used": "130", "limit": "5000", "dimension": "tokens", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}	901
studio	105	budget.set	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	budget	3527ae418b678488	2027-01-15 12:00:00+00	{"limit": "50", "entity": "ana", "dimension": "member_credits"}	830
studio	106	budget.set	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	budget	78d4843a9db953e7	2027-01-15 12:00:00+00	{"limit": "200", "dimension": "images"}	831
studio	107	override.set	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	promised	14039a77999dccf9	2027-01-15 12:00:00+00	{"kind": "limit", "name": "member_credits", "value": "400", "entity": "bo", "expires_at": null, "subscription_id": "sub_5b2a572b2e7ff5049a0cc8d8"}	832
studio	108	grant.created	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	goodwill	660b403c3b5e10a9	2027-01-15 12:00:00+00	{"grant_id": "grt_eedff3c9a67cc1b035453faa", "quantity": "20", "dimension": "minutes", "remaining": "20", "expires_at": null}	833
studio	109	spend_cap.set	\N	\N	\N	key:key_1d7563579ee0741a9f65029e	budget	ed37d94134bb3119	2027-01-15 12:00:00+00	{"amount_minor": "300"}	834
acme	129	order.paid	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		5f33a97315802cd8	2027-01-27 12:00:00+00	{"due_on": "2027-01-20", "currency": "BRL", "order_id": "ord_20b8c5a209b448f9a99a5396c4293bb3", "customer_id": "cst_7e3a2613301c3ec61dc2856c", "total_minor": "1800", "items_total_minor": "1800"}	951
club	130	tenant.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		59c086a0032ada8d	2027-01-27 12:00:00+00	{"fields": ["name"], "changes": {}}	952
acme	132	tenant.updated	\N	\N	\N	key:key_1d7563579ee0741a9f65029e		2c19b02ac1839f81	2027-01-27 12:00:00+00	{"fields": ["locale"], "changes": {"locale": {"to": "pt-BR", "from": "en"}}}	964
studio	112	quota.usage_set	\N	\N	\N	guard:quotum_owner	counted from guarded rows	xact_838	2027-01-15 12:00:00+00	{"used": "2", "quantity": "2", "dimension": "boards"}	838
	113	guard.installed	\N	\N	\N	guard:quotum_owner		xact_838	2027-01-15 12:00:00+00	{"table": "public.boards", "dimension": "boards"}	838
owing	114	dunning.notice_sent	sub_2e396ca13a7cb0637544bc14	past_due	past_due	sweep:dunning	a payment is overdue	run_6faaa5f8e54c18ba1682898d	2027-01-17 12:00:00+00	{"day": 1, "plan": "pro", "grace_ends_at": "2027-01-22T12:00:00Z", "past_due_since": "2027-01-15T12:00:00Z"}	888
trial	121	trial.warning_sent	sub_24174dffdde58b1fcdc4a607	trialing	trialing	sweep:trial-warning	the trial ends soon	run_69b3c137be8ca72202feb69f	2027-01-27 12:00:00+00	{"plan": "pro", "trial_ends_at": "2027-01-29T13:00:00Z"}	908
club	122	subscription.expired	sub_f2494633b6ca5c60127f6e4c	active	expired	clock	term over	run_ec8de0c034b2ca5fe116a795	2027-01-27 12:00:00+00	{"plan": "pro", "effective_at": "2027-01-21T00:00:00Z"}	913
owing	123	subscription.downgraded	sub_2e396ca13a7cb0637544bc14	past_due	canceled	clock	grace over	run_ec8de0c034b2ca5fe116a795	2027-01-27 12:00:00+00	{"plan": "pro", "effective_at": "2027-01-22T12:00:00Z"}	913
club	124	membership.expired	sub_f2494633b6ca5c60127f6e4c	expired	expired	sweep:membership-expiry	its last day has passed, with no renewal	run_419ccdf19c64ca30bcbe1ae2	2027-01-27 12:00:00+00	{"plan": "pro", "valid_until": "2027-01-20"}	923
acme	125	order.created	\N	\N	\N	sweep:orders		run_81dc5340a6dffe0d0d9eec73	2027-01-27 12:00:00+00	{"due_on": "2027-01-20", "currency": "BRL", "order_id": "ord_20b8c5a209b448f9a99a5396c4293bb3", "customer_id": "cst_7e3a2613301c3ec61dc2856c", "total_minor": "1800", "items_total_minor": "1800"}	928
acme	126	cost_batch.settled	\N	\N	\N	sweep:settlement		run_57690c07817873d4c654e80d	2027-01-27 12:00:00+00	{"value": "150", "timestamp": "2027-01-15T12:00:00Z", "event_name": "tokens_used", "identifier": "12673658fa80a1c2e4c6515488ee71ec72a6dce94cb0be734b020eae470cbceb", "cost_batch_id": "cb_4a6b92dbf1c6452aabe1cc369bd68463"}	939
at-stripe	127	cost_batch.settled	\N	\N	\N	sweep:settlement		run_57690c07817873d4c654e80d	2027-01-27 12:00:00+00	{"value": "30", "timestamp": "2027-01-27T12:00:00Z", "event_name": "tokens_used", "identifier": "2b66acb634a98f8094d2dc35e77777ea92e8d2f8c8d5a4a11e9f9d610f1b4eb9", "cost_batch_id": "cb_6fcc1284fe30440dae854951106fe44d"}	940
studio	128	cost_batch.settled	\N	\N	\N	sweep:settlement		run_57690c07817873d4c654e80d	2027-01-27 12:00:00+00	{"value": "25", "timestamp": "2027-01-15T12:00:00Z", "event_name": "minutes_used", "identifier": "8d307397a1d4746dd95dce876effedb99a5bd8e503d28f4cb111348bc03fe44e", "cost_batch_id": "cb_81b51c3cee754cd4bac6153285ea2b42"}	940
at-stripe	131	cost_batch.failed	\N	\N	\N	worker	no_meter	msg_6f1ad21c58134b1380aa7aa49379ea5c	2027-01-27 12:00:00+00	{"value": "30", "timestamp": "2027-01-27T12:00:00Z", "event_name": "tokens_used", "identifier": "2b66acb634a98f8094d2dc35e77777ea92e8d2f8c8d5a4a11e9f9d610f1b4eb9", "cost_batch_id": "cb_6fcc1284fe30440dae854951106fe44d"}	957
\.

COPY quotum.catalog (only_row, default_plan, default_plan_version, warn_at_percent, trial_warning_days, grace_days, dunning_days, cancel_at_gateway, send_emails, revision, serve_while_collection_paused, relations, email_alerts, blank_features) FROM stdin;
t	free	1	75	3	7	{1,3,5}	f	t	6	f	{"": ["member", "workspace"], "words": [{"rate": 0.00025, "dimension": "credits"}, {"per": null, "caps": "credits", "rate": 0.00025, "dimension": "daily_credits", "is_allowance_only": true}, {"per": null, "caps": "credits", "rate": 0.00025, "dimension": "session_credits", "is_allowance_only": false}, {"per": "member", "caps": "credits", "rate": 0.00025, "dimension": "member_credits", "is_allowance_only": false}], "boards": [{"per": "workspace", "caps": "boards", "rate": 1, "dimension": "workspace_boards", "is_allowance_only": false}], "images": [{"rate": 4, "dimension": "credits"}, {"per": null, "caps": "credits", "rate": 4, "dimension": "daily_credits", "is_allowance_only": true}, {"per": null, "caps": "credits", "rate": 4, "dimension": "session_credits", "is_allowance_only": false}, {"per": "member", "caps": "credits", "rate": 4, "dimension": "member_credits", "is_allowance_only": false}], "credits": [{"per": null, "caps": "credits", "rate": 1, "dimension": "daily_credits", "is_allowance_only": true}, {"per": null, "caps": "credits", "rate": 1, "dimension": "session_credits", "is_allowance_only": false}, {"per": "member", "caps": "credits", "rate": 1, "dimension": "member_credits", "is_allowance_only": false}], "requests": [{"per": null, "caps": "requests", "rate": 1, "dimension": "requests_per_minute", "is_allowance_only": false}], "daily_credits": null, "member_credits": null, "session_credits": null, "workspace_boards": null, "requests_per_minute": null}	t	{"sso": false, "support": "", "version": "", "retention_days": 0}
\.

COPY quotum.cost_batches (id, tenant_id, window_reference, reissues, identifier, event_name, customer_id, value, stamped_at, period_end, state, reason, detail, state_before_void, first_sent_at, last_sent_at, settled_at, external_reference, is_late, unsettled_since, created_at, meter_id, dimension, window_start, first_entry, last_entry, usage, customer_reference, contents_sha256, sequence, first_used_at, prepaid) FROM stdin;
cb_4a6b92dbf1c6452aabe1cc369bd68463	acme	ledger:f331c7c0-705a-4a12-96f7-10fa9cb1f922:2:1:2027-01-15T12:00:00Z:-1462478031	0	12673658fa80a1c2e4c6515488ee71ec72a6dce94cb0be734b020eae470cbceb	tokens_used	cus_acme	150	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	settled			\N	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	12673658fa80a1c2e4c6515488ee71ec72a6dce94cb0be734b020eae470cbceb	f	2027-01-15 12:00:00+00	2027-01-27 12:00:00+00	f331c7c0-705a-4a12-96f7-10fa9cb1f922	tokens	2027-01-15 12:00:00+00	2	2	250	\N	\N	1	2027-01-15 12:00:00+00	0
cb_81b51c3cee754cd4bac6153285ea2b42	studio	ledger:41bb89d0-fdd0-40f4-a914-9f4ff44728f5:20:1:2027-01-15T12:00:00Z:-1462478031	0	8d307397a1d4746dd95dce876effedb99a5bd8e503d28f4cb111348bc03fe44e	minutes_used	cus_studio	25	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	settled			\N	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	8d307397a1d4746dd95dce876effedb99a5bd8e503d28f4cb111348bc03fe44e	f	2027-01-15 12:00:00+00	2027-01-27 12:00:00+00	41bb89d0-fdd0-40f4-a914-9f4ff44728f5	minutes	2027-01-15 12:00:00+00	20	20	60	\N	\N	3	2027-01-15 12:00:00+00	20
cb_6fcc1284fe30440dae854951106fe44d	at-stripe	ledger:f331c7c0-705a-4a12-96f7-10fa9cb1f922:29:1:2027-01-27T12:00:00Z:-1462478031	0	2b66acb634a98f8094d2dc35e77777ea92e8d2f8c8d5a4a11e9f9d610f1b4eb9	tokens_used	cus_stripe	30	2027-01-27 12:00:00+00	2027-02-15 12:00:00+00	failed	no_meter	Stripe took it, and then said in evt_4b902ad2740d43d5bf1a095fa85abe97 that it is not counted.	\N	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	2b66acb634a98f8094d2dc35e77777ea92e8d2f8c8d5a4a11e9f9d610f1b4eb9	f	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	f331c7c0-705a-4a12-96f7-10fa9cb1f922	tokens	2027-01-15 12:00:00+00	29	29	130	\N	\N	2	2027-01-27 12:00:00+00	0
\.

COPY quotum.counters (tenant_id, dimension, window_start, window_end, calendar_date, used, announced_level, announced_limit, granted, reserved, entity, carried, carried_kept, announced_at, revision, valid_until, terms, credit, other_used, other_granted, other_reserved, headroom, entity_used, prepaid, prepaid_credit, announced_percent, announced_low, unreported) FROM stdin;
acme	emails	2027-01-15 03:00:00+00	2027-01-16 03:00:00+00	2027-01-15	1	exhausted	0	0	0		\N	\N	\N	3	2027-01-16 03:00:00+00	(0,,75,f,t,f,t,f,,,,,pro,3,,0,,,,,,,)	0	\N	\N	\N	0	\N	\N	\N	\N	\N	\N
acme	seats	-infinity	infinity	\N	2	ok	4	0	0		\N	\N	\N	3	infinity	(4,,75,t,f,f,t,f,,,,,pro,3,,4,,,,,,,)	0	\N	\N	\N	3.00	\N	\N	\N	\N	\N	\N
studio	images	2027-01-11 00:00:00+00	2027-01-18 00:00:00+00	2027-01-11	32	ok	200	0	0		\N	\N	\N	32	2027-01-18 00:00:00+00	(Infinity,200,75,f,f,f,t,f,action,,,,studio,1,,Infinity,infinity,,,,,,)	0	\N	\N	\N	150.00	\N	\N	\N	\N	\N	\N
studio	credits	2027-01-11 00:00:00+00	2027-01-18 00:00:00+00	2027-01-11	128.25025	ok	517	68.25025	0		{0,0}	0	\N	32	2027-01-18 00:00:00+00	(117.74975,,75,f,f,f,t,t,,,,,studio,1,,120,"2028-01-15 12:00:00+00",150,"{25,80}",90,,,)	331.74975	\N	\N	\N	129.25	\N	\N	\N	\N	f	\N
studio	daily_credits	2027-01-15 00:00:00+00	2027-01-16 00:00:00+00	2027-01-15	60.00000	exhausted	60	0	0		\N	\N	\N	32	2027-01-16 00:00:00+00	(60,,75,f,f,f,t,t,cap,,,,studio,1,,60,infinity,,,,,,)	0	\N	\N	\N	60	\N	\N	\N	\N	\N	\N
acme	exports	2027-01-01 03:00:00+00	2028-01-01 03:00:00+00	2027-01-01	14	warning	17	2	0		\N	\N	\N	5	2027-06-01 00:00:00+00	(12,,75,f,f,f,t,f,,,,,pro,3,,12,"2027-06-01 00:00:00+00",,,,,,)	3	\N	\N	\N	14	\N	\N	\N	\N	\N	\N
acme	imports	-infinity	infinity	\N	3	exhausted	2	0	0		\N	\N	\N	5	infinity	(2,,75,f,f,f,t,f,,,,,pro,3,,2,,,,,,,)	0	\N	\N	\N	2	\N	\N	\N	\N	\N	\N
acme	reports	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	\N	2	ok	4	0	0		\N	\N	\N	7	2027-02-15 12:00:00+00	(4,,75,f,f,f,t,f,,,,,pro,3,,4,,,,,,,)	0	\N	\N	\N	3.00	\N	\N	\N	\N	\N	\N
acme	api_calls	2027-01-01 03:00:00+00	2027-02-01 03:00:00+00	2027-01-01	1635	warning	2000	0	40		\N	\N	\N	20	2027-02-01 03:00:00+00	(2000,,75,f,f,f,t,f,,,,,pro,3,1000,2000,,,,,,,)	0	\N	\N	\N	2000	\N	\N	\N	\N	\N	\N
builder	projects	-infinity	infinity	\N	3	\N	\N	0	0		\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
studio	member_credits	2027-01-01 00:00:00+00	2027-02-01 00:00:00+00	2027-01-01	104	ok	400	0	20	bo	\N	\N	\N	32	2027-02-01 00:00:00+00	(400,,75,f,f,f,t,t,cap,member,,,studio,,400,400,infinity,,,,,,)	0	\N	\N	\N	300.00	104	\N	\N	\N	\N	\N
acme	tokens	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	\N	257	ok	5000	0	0		\N	\N	\N	29	2027-02-15 12:00:00+00	(5000,,75,f,f,f,t,f,,,,,pro,3,,5000,,,,,100,,)	0	\N	\N	\N	3750.00	\N	\N	\N	\N	\N	\N
studio	member_credits	2027-01-01 00:00:00+00	2027-02-01 00:00:00+00	2027-01-01	8	\N	\N	0	0		\N	\N	\N	\N	\N	(300,,75,f,f,f,t,t,cap,member,,,studio,1,,300,,,,,,,)	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
studio	minutes	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	\N	60	warning	65	20	0		\N	\N	\N	24	2027-02-15 12:00:00+00	(500,,75,f,f,f,t,f,,,,,studio,1,,500,"2027-02-15 12:00:00+00",,,,15,65.0000000000000000000100000000000000000000000000000000000000000000000000,)	0	\N	\N	\N	65.000000000	\N	20	0	\N	\N	\N
studio	member_credits	2027-01-01 00:00:00+00	2027-02-01 00:00:00+00	2027-01-01	38.50050	warning	50	0	0	ana	\N	\N	\N	32	2027-02-01 00:00:00+00	(300,50,75,f,f,f,t,t,cap,member,,,studio,1,,300,infinity,,,,,,)	0	\N	\N	\N	50	38.50050	\N	\N	\N	\N	\N
studio	workspace_boards	-infinity	infinity	\N	1	\N	\N	0	0	design	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	\N	\N	\N	\N
studio	workspace_boards	-infinity	infinity	\N	1	\N	\N	0	0	sales	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	\N	\N	\N	\N
studio	boards	-infinity	infinity	\N	2	\N	\N	0	0		\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
studio	words	2027-01-27 12:00:00+00	2027-01-27 13:00:00+00	\N	9001	ok	\N	0	0		\N	\N	\N	32	2027-01-27 13:00:00+00	(Infinity,,75,f,f,f,t,f,action,,,00:00:00,studio,1,,Infinity,infinity,,,,,,)	0	\N	\N	\N	9223372036854775807	\N	\N	\N	\N	\N	\N
studio	searches	2027-01-27 12:00:00+00	2027-01-27 12:00:10+00	\N	7	ok	10	0	0		\N	\N	\N	32	2027-01-27 12:00:10+00	(10,,75,f,f,f,t,f,,,,00:10:00,studio,1,,10,infinity,,,,,,)	0	\N	\N	\N	7.50	\N	\N	\N	\N	\N	\N
studio	credits	2027-01-25 00:00:00+00	2027-02-01 00:00:00+00	2027-01-25	22.25025	ok	601	0	20		{90,0,120,240}	\N	\N	32	2027-02-01 00:00:00+00	(270,,75,f,f,f,t,t,,,,,studio,1,,120,"2028-01-15 12:00:00+00",150,"{25,80}",90,,,)	331.74975	\N	\N	\N	150.25	\N	\N	\N	\N	f	\N
studio	daily_credits	2027-01-27 00:00:00+00	2027-01-28 00:00:00+00	2027-01-27	22.25025	ok	60	0	20		\N	\N	\N	32	2027-01-28 00:00:00+00	(60,,75,f,f,f,t,t,cap,,,,studio,1,,60,infinity,,,,,,)	0	\N	\N	\N	45.00	\N	\N	\N	\N	\N	\N
studio	session_credits	2027-01-27 12:00:00+00	2027-01-27 17:00:00+00	\N	22.25025	ok	300	0	20		\N	\N	\N	32	2027-01-27 17:00:00+00	(300,,75,f,f,f,t,t,cap,,,00:00:00,studio,1,,300,infinity,,,,,,)	0	\N	\N	\N	225.00	\N	\N	\N	\N	\N	\N
studio	images	2027-01-25 00:00:00+00	2027-02-01 00:00:00+00	2027-01-25	5	ok	200	0	5		\N	\N	\N	32	2027-02-01 00:00:00+00	(Infinity,200,75,f,f,f,t,f,action,,,,studio,1,,Infinity,infinity,,,,,,)	0	\N	\N	\N	150.00	\N	\N	\N	\N	\N	\N
studio	requests	2027-01-01 00:00:00+00	2027-04-01 00:00:00+00	2027-01-01	73	ok	100000	0	50		\N	\N	\N	32	2027-04-01 00:00:00+00	(100000,,75,f,f,f,t,f,,,,,studio,1,,100000,infinity,,,,,,)	0	\N	\N	\N	75000.00	\N	\N	\N	\N	\N	\N
studio	requests_per_minute	2027-01-27 12:00:00+00	2027-01-27 12:01:00+00	\N	73	ok	5000	0	50		\N	\N	\N	32	2027-01-27 12:01:00+00	(5000,,75,f,f,f,t,f,cap,,,00:00:00,studio,1,,5000,infinity,,,,,,)	0	\N	\N	\N	3750.00	\N	\N	\N	\N	\N	\N
at-stripe	tokens	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	\N	130	ok	5000	0	0		\N	\N	\N	10	2027-02-15 12:00:00+00	(5000,,75,f,f,f,t,f,,,,,pro,1,,5000,,,,,100,,)	0	\N	\N	\N	3750.00	\N	\N	\N	\N	\N	\N
\.

COPY quotum.customers (tenant_id, id, name, email, fixed_amount_minor, fixed_currency, fixed_starts_on, fixed_ends_on, created_at, deleted_at, sequence) FROM stdin;
acme	cst_7e3a2613301c3ec61dc2856c	Bakery	orders@example.com	\N	\N	\N	\N	2027-01-15 12:00:00+00	\N	1
acme	cst_9b4f94579e7e10c9cb4c6789	Old		\N	\N	\N	\N	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	2
\.

COPY quotum.decisions (tenant_id, idempotency_key, fingerprint, quotas, decided_at, outstanding, occurred_at, would_deny, would_deny_dimension, reservation_id, reserved_until, is_undone, related_quotas, postings, labels) FROM stdin;
acme	observed	\\xaaccf5a057cb8ce2e6a2aa262cb0412f	{"(emails,1,t,0,exhausted,\\"2027-01-15 03:00:00+00\\",\\"2027-01-16 03:00:00+00\\",0,,,,)"}	2027-01-15 12:00:00+00	{1}	\N	limit_exceeded	emails	\N	\N	f	\N	\N	\N
acme	seats	\\x7db6a3d0688682d361e8a0112fe7015b	{"(seats,3,t,4,warning,,,1,,,,)"}	2027-01-15 12:00:00+00	{3}	\N	\N	\N	\N	\N	f	\N	\N	\N
acme	seat	\\x014722701026607acf727ca0bea8d59b	{"(seats,2,t,4,ok,,,2,,,,)"}	2027-01-15 12:00:00+00	\N	\N	\N	\N	\N	\N	f	\N	\N	\N
acme	first	\\x79f9ab34596b7cda7d2551a91ab54981	{"(api_calls,1600,t,2000,warning,\\"2027-01-01 03:00:00+00\\",\\"2027-02-01 03:00:00+00\\",400,,,,)","(tokens,250,t,5000,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\",4750,,,,)","(exports,1,t,12,ok,\\"2027-01-01 03:00:00+00\\",\\"2028-01-01 03:00:00+00\\",11,,,,)","(reports,1,t,4,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\",3,,,,)","(imports,1,t,2,ok,,,1,,,,)"}	2027-01-15 12:00:00+00	{1595,250,1,1,1}	\N	\N	\N	\N	\N	t	\N	\N	\N
acme	refund	\\x68557e50ef9d72f45e7f5c957a04abc6	{"(api_calls,1595,t,2000,warning,\\"2027-01-01 03:00:00+00\\",\\"2027-02-01 03:00:00+00\\",405,,,,)","(tokens,250,t,5000,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\",4750,,,,)","(exports,1,t,12,ok,\\"2027-01-01 03:00:00+00\\",\\"2028-01-01 03:00:00+00\\",11,,,,)","(reports,1,t,4,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\",3,,,,)","(imports,1,t,2,ok,,,1,,,,)"}	2027-01-15 12:00:00+00	\N	\N	\N	\N	\N	\N	f	\N	\N	\N
acme	granted	\\x7f0ed6730ad36507dfc386666b8c0f28	{"(exports,14,t,17,warning,\\"2027-01-01 03:00:00+00\\",\\"2028-01-01 03:00:00+00\\",3,,,,)"}	2027-01-15 12:00:00+00	{13}	\N	\N	\N	\N	\N	f	\N	\N	\N
acme	recorded	\\xcc272036a3ab7f0f79c713b05865dce9	{"(imports,3,t,2,exhausted,,,0,,,,)"}	2027-01-15 12:00:00+00	{2}	\N	limit_exceeded	imports	\N	\N	f	\N	\N	\N
acme	held	\\xcda74bed85f0b0d7ccedc12b6c173618	{"(api_calls,1635,t,2000,warning,\\"2027-01-01 03:00:00+00\\",\\"2027-02-01 03:00:00+00\\",365,40,,,)"}	2027-01-15 12:00:00+00	{40}	\N	\N	\N	res_16e606e1009b4eabb49c07e84cec7e79	2027-02-04 12:00:00+00	f	\N	\N	\N
studio	drawn	\\x7f742b0467afe5e37e23f412d7d5b3d4	{"(images,10,t,,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",,,,,)","(words,1001,t,,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-01-15 13:00:00+00\\",,,,,)"}	2027-01-15 12:00:00+00	{9,1001}	\N	\N	\N	\N	\N	t	{"(credits,41,t,120,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",79,,40.25025,79.74975,)","(daily_credits,41,t,60,ok,\\"2027-01-15 00:00:00+00\\",\\"2027-01-16 00:00:00+00\\",19,,40.25025,19.74975,)","(session_credits,41,t,300,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-01-15 17:00:00+00\\",259,,40.25025,259.74975,)","(member_credits,41,t,300,ok,\\"2027-01-01 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",259,,40.25025,259.74975,ana)"}	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",40,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",40,4,1,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",40,4,1,)","(member_credits,ana,\\"2027-01-01 00:00:00+00\\",40,4,1,)","(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",0.25025,0.00025,2,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",0.25025,0.00025,2,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",0.25025,0.00025,2,)","(member_credits,ana,\\"2027-01-01 00:00:00+00\\",0.25025,0.00025,2,)"}	{"entity.member": "ana", "property.model": "large"}
studio	blurred	\\x1d176eeb3797a3023d64a94b33c48170	{"(images,9,t,,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",,,,,)","(words,1001,t,,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-01-15 13:00:00+00\\",,,,,)"}	2027-01-15 12:00:00+00	\N	\N	\N	\N	\N	\N	f	\N	\N	\N
studio	past the daily cap	\\x633808614f6a7dc8a76a9f43af4487fa	{"(images,29,t,,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",,,,,)"}	2027-01-15 12:00:00+00	{20}	\N	\N	\N	\N	\N	f	{"(credits,117,t,520,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",403,,116.25025,403.74975,)","(daily_credits,60,t,60,exhausted,\\"2027-01-15 00:00:00+00\\",\\"2027-01-16 00:00:00+00\\",0,,60,0,)","(session_credits,117,t,300,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-01-15 17:00:00+00\\",183,,116.25025,183.74975,)","(member_credits,80,t,300,ok,\\"2027-01-01 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",220,,80,220,bo)"}	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",80.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",23.74975,4,1,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",80.00000,4,1,)","(member_credits,bo,\\"2027-01-01 00:00:00+00\\",80,4,1,)"}	{"entity.member": "bo", "property.model": "small"}
studio	from carried units	\\x2e1bc631335b04c61fdf7ab494c4feaf	{"(words,9001,t,,ok,\\"2027-01-27 12:00:00+00\\",\\"2027-01-27 13:00:00+00\\",,,,,)"}	2027-01-27 12:00:00+00	{9001}	\N	\N	\N	\N	\N	f	{"(credits,3,t,605,ok,\\"2027-01-25 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",603,,2.25025,603.4995,)","(daily_credits,3,t,60,ok,\\"2027-01-27 00:00:00+00\\",\\"2027-01-28 00:00:00+00\\",57,,2.25025,57.74975,)","(session_credits,3,t,300,ok,\\"2027-01-27 12:00:00+00\\",\\"2027-01-27 17:00:00+00\\",297,,2.25025,297.74975,)","(member_credits,39,t,50,warning,\\"2027-01-01 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",11,,38.5005,11.4995,ana)"}	{"(credits,\\"\\",\\"2027-01-25 00:00:00+00\\",2.25025,0.00025,1,)","(daily_credits,\\"\\",\\"2027-01-27 00:00:00+00\\",2.25025,0.00025,1,)","(session_credits,\\"\\",\\"2027-01-27 12:00:00+00\\",2.25025,0.00025,1,)","(member_credits,ana,\\"2027-01-01 00:00:00+00\\",2.25025,0.00025,1,)"}	{"entity.member": "ana", "property.model": "small"}
studio	a long call	\\xa63d3f89d2b73ecd2797f4303f7ec43d	{"(minutes,60,t,65,warning,\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\",5,,,,)"}	2027-01-15 12:00:00+00	{60}	\N	\N	\N	\N	\N	f	\N	\N	\N
studio	a burst	\\x8a1b554732ef66d851cebc7016558b92	{"(requests,3,t,100000,ok,\\"2027-01-01 00:00:00+00\\",\\"2027-04-01 00:00:00+00\\",99997,,,,)","(searches,7,t,10,ok,\\"2027-01-27 12:00:00+00\\",\\"2027-01-27 12:10:10+00\\",3,,,,)"}	2027-01-27 12:00:00+00	{3,7}	\N	\N	\N	\N	\N	f	{"(requests_per_minute,3,t,5000,ok,\\"2027-01-27 12:00:00+00\\",\\"2027-01-27 12:01:00+00\\",4997,,,,)"}	{"(requests_per_minute,\\"\\",\\"2027-01-27 12:00:00+00\\",3,1,1,)"}	\N
studio	a last picture	\\x2707b831216c9b4550f9a58e20a51c3b	{"(images,31,t,,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",,,,,)"}	2027-01-15 12:00:00+00	{2}	\N	\N	\N	\N	\N	f	{"(credits,125,t,520,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",395,,124.25025,395.74975,)","(daily_credits,60,t,60,exhausted,\\"2027-01-15 00:00:00+00\\",\\"2027-01-16 00:00:00+00\\",0,,60,0,)","(session_credits,125,t,300,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-01-15 17:00:00+00\\",175,,124.25025,175.74975,)"}	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",8.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",0.00000,4,1,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",8,4,1,)","(member_credits,\\"\\",\\"2027-01-01 00:00:00+00\\",8,4,1,)"}	{}
studio	late	\\x42092d4bba39cb2cb90d1570a07acbcc	{"(images,32,t,200,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",168,,,,)"}	2027-01-27 12:00:00+00	{1}	2027-01-15 12:00:00+00	\N	\N	\N	\N	f	{"(credits,129,t,517,ok,\\"2027-01-11 00:00:00+00\\",\\"2027-01-18 00:00:00+00\\",389,,128.25025,389.4995,)","(daily_credits,60,t,60,exhausted,\\"2027-01-15 00:00:00+00\\",\\"2027-01-16 00:00:00+00\\",0,,60,0,)","(member_credits,84,t,400,ok,\\"2027-01-01 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",316,,84,316,bo)"}	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",4.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",0.00000,4,1,)","(member_credits,bo,\\"2027-01-01 00:00:00+00\\",4,4,1,)"}	{"entity.member": "bo"}
studio	drawing	\\xeb7bebb2f7748760d62f7271d5327d66	{"(images,5,t,200,ok,\\"2027-01-25 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",195,5,,,)"}	2027-01-27 12:00:00+00	{5}	\N	\N	\N	res_486fbe9d0e95433e9f13b79e11249161	2027-01-27 12:01:00+00	f	{"(credits,23,t,601,ok,\\"2027-01-25 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",579,20,22.25025,579.4995,)","(daily_credits,23,t,60,ok,\\"2027-01-27 00:00:00+00\\",\\"2027-01-28 00:00:00+00\\",37,20,22.25025,37.74975,)","(session_credits,23,t,300,ok,\\"2027-01-27 12:00:00+00\\",\\"2027-01-27 17:00:00+00\\",277,20,22.25025,277.74975,)","(member_credits,104,t,400,ok,\\"2027-01-01 00:00:00+00\\",\\"2027-02-01 00:00:00+00\\",296,20,104,296,bo)"}	{"(credits,\\"\\",\\"2027-01-25 00:00:00+00\\",20.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-27 00:00:00+00\\",20.00000,4,1,)","(session_credits,\\"\\",\\"2027-01-27 12:00:00+00\\",20.00000,4,1,)","(member_credits,bo,\\"2027-01-01 00:00:00+00\\",20,4,1,)"}	{"entity.member": "bo", "property.model": "large"}
at-stripe	discounted	\\xcc7a2565702db0b3d1ca2126334b7092	{"(tokens,130,t,5000,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\",4870,,,,)"}	2027-01-27 12:00:00+00	{130}	\N	\N	\N	\N	\N	f	\N	\N	\N
acme	unsettled	\\xe1f2a8f2261a28e5ca11e65adf89b145	{"(tokens,257,t,5000,ok,\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\",4743,,,,)"}	2027-01-27 12:00:00+00	{7}	\N	\N	\N	\N	\N	f	\N	\N	\N
\.

COPY quotum.denials (tenant_id, dimension, entity, window_start, allowance, announced_at, window_end) FROM stdin;
studio	credits		2027-01-11 00:00:00+00	120	2027-01-15 12:00:00+00	2027-01-18 00:00:00+00
\.

COPY quotum.deployment (only_row, environment, frozen_at, billing_events_days, routines_revision, oldest_served_revision, installed_at) FROM stdin;
t	development	2027-01-27 12:00:00+00	\N	0002	0002	2026-12-31 08:54:03.289354+00
\.

COPY quotum.dimensions (id, "position", kind, window_kind, observe, is_guarded, window_seconds, costs, caps, applies_to, is_exact, per, optional, alert_at_percent, alert_below) FROM stdin;
api_calls	0	flow	month	f	f	\N	{}	\N	all	f	\N	f	{}	\N
emails	1	flow	day	t	f	\N	{}	\N	all	f	\N	f	{}	\N
exports	2	flow	year	f	f	\N	{}	\N	all	f	\N	f	{}	\N
reports	3	flow	billing_month	f	f	\N	{}	\N	all	f	\N	f	{}	\N
imports	4	flow	lifetime	f	f	\N	{}	\N	all	f	\N	f	{}	\N
tokens	5	flow	billing_period	f	f	\N	{}	\N	all	f	\N	f	{}	\N
seats	7	stock	\N	f	f	\N	{}	\N	all	f	\N	f	{}	\N
credits	8	flow	week	f	f	\N	{}	\N	all	t	\N	f	{25,80}	90
images	9	flow	week	f	f	\N	{"credits": "4"}	\N	all	f	\N	f	{}	\N
words	10	flow	hour	f	f	\N	{"credits": "0.00025"}	\N	all	f	\N	f	{}	\N
daily_credits	11	flow	day	f	f	\N	{}	credits	allowance	t	\N	f	{}	\N
session_credits	12	flow	session	f	f	18000	{}	credits	all	t	\N	f	{}	\N
member_credits	13	flow	month	f	f	\N	{}	credits	all	t	member	f	{}	\N
requests	14	flow	quarter	f	f	\N	{}	\N	all	f	\N	f	{}	\N
requests_per_minute	15	flow	minute	f	f	\N	{}	requests	all	f	\N	f	{}	\N
searches	16	flow	rolling	f	f	600	{}	\N	all	f	\N	f	{}	\N
workspace_boards	18	stock	\N	f	f	\N	{}	boards	all	f	workspace	t	{}	\N
minutes	19	flow	billing_period	f	f	\N	{}	\N	all	f	\N	f	{}	\N
projects	6	stock	\N	f	t	\N	{}	\N	all	f	\N	f	{}	\N
boards	17	stock	\N	f	t	\N	{}	\N	all	f	\N	f	{}	\N
\.

COPY quotum.dispatched (tenant_id, last_entry) FROM stdin;
acme	13
at-stripe	29
studio	28
\.

COPY quotum.draws (tenant_id, idempotency_key, grant_id, quantity, dimension, window_start, drawn_at, unpaid_before) FROM stdin;
acme	granted	grt_50d2ca74e3aa0ad7f21d6382	2	exports	2027-01-01 03:00:00+00	2027-01-15 12:00:00+00	\N
studio	past the daily cap	grt_626a7e7d56039339f37f431e	56.25025	credits	2027-01-11 00:00:00+00	2027-01-15 12:00:00+00	\N
studio	a last picture	grt_626a7e7d56039339f37f431e	8.00000	credits	2027-01-11 00:00:00+00	2027-01-15 12:00:00+00	\N
studio	a long call	grt_eedff3c9a67cc1b035453faa	20	minutes	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	0
studio	late	grt_626a7e7d56039339f37f431e	4.00000	credits	2027-01-11 00:00:00+00	2027-01-27 12:00:00+00	\N
\.

COPY quotum.failed_sign_ins (source, failures, counted_until) FROM stdin;
127.0.0.1	1	2026-12-31 09:09:04.591177+00
\.

COPY quotum.gateway_events (gateway, id, type, source, as_of, subject, customer_id, named_tenant, report, tenant_id, outcome, parked_for, received_at, sequence) FROM stdin;
stripe	evt_a0efd61fc17a4a77811ad7948b81ea52	customer.subscription.updated	event	2027-01-15 12:00:00+00	sub_of_cus_stripe	cus_stripe		{"kind": "stripe_subscription", "items": [{"period": ["2027-01-15T12:00:00Z", "2027-02-15T12:00:00Z"], "meter_id": "", "price_id": "price_pro_monthly", "quantity": 1, "is_metered": null, "has_quantity": true, "period_length": ""}], "anchor": "2027-01-15T12:00:00Z", "status": "active", "ended_at": null, "cancel_at": null, "trial_end": null, "started_at": null, "has_more_items": false, "latest_invoice": "", "sends_invoices": false, "cancel_at_period_end": false, "is_collection_paused": false}	at-stripe	applied	\N	2027-01-15 12:00:00+00	1
stripe	evt_50a3b8c1133d474f8db28f50ac5df732	customer.subscription.updated	event	2027-01-15 12:00:00+00	sub_of_cus_unknown	cus_unknown		{"kind": "stripe_subscription", "items": [{"period": ["2027-01-15T12:00:00Z", "2027-02-15T12:00:00Z"], "meter_id": "", "price_id": "price_pro_monthly", "quantity": 1, "is_metered": null, "has_quantity": true, "period_length": ""}], "anchor": "2027-01-15T12:00:00Z", "status": "active", "ended_at": null, "cancel_at": null, "trial_end": null, "started_at": null, "has_more_items": false, "latest_invoice": "", "sends_invoices": false, "cancel_at_period_end": false, "is_collection_paused": false}		parked	unknown_tenant	2027-01-15 12:00:00+00	2
asaas	evt_30d05cbd097341fa9b33d047ef4ffec8&1	SUBSCRIPTION_CREATED	event	2027-01-15 12:00:00+00	sub_of_cus_asaas	cus_asaas		{"kind": "asaas_subscription", "cycle": "MONTHLY", "status": "ACTIVE", "created_on": null, "is_deleted": false, "next_due_on": "2027-01-15", "amount_minor": 4900, "external_reference": "pro"}	at-asaas	applied	\N	2027-01-15 12:00:00+00	3
asaas	evt_a29978ce8f154edbba324ec5cfbcfb1c&1	PAYMENT_RECEIVED	event	2027-01-15 12:00:00+00	sub_of_cus_asaas	cus_asaas		{"id": "pay_of_cus_asaas_2027-01-15", "kind": "asaas_payment", "state": "paid", "due_on": "2027-01-15", "created_on": null, "amount_minor": 4900, "overdue_since": null, "external_reference": ""}	at-asaas	applied	\N	2027-01-15 12:00:00+00	4
stripe	evt_3bccb6f2d973444e82b51418b29f2520	customer.subscription.updated	event	2027-01-15 12:00:00+00	sub_of_cus_studio	cus_studio		{"kind": "stripe_subscription", "items": [{"period": ["2027-01-15T12:00:00Z", "2027-02-15T12:00:00Z"], "meter_id": "", "price_id": "price_studio", "quantity": 1, "is_metered": null, "has_quantity": true, "period_length": ""}, {"period": ["2027-01-15T12:00:00Z", "2027-02-15T12:00:00Z"], "meter_id": "mtr_minutes_used", "price_id": "price_old_minutes", "quantity": 1, "is_metered": true, "has_quantity": false, "period_length": "1 month"}], "anchor": "2027-01-15T12:00:00Z", "status": "active", "ended_at": null, "cancel_at": null, "trial_end": null, "started_at": null, "has_more_items": false, "latest_invoice": "", "sends_invoices": false, "cancel_at_period_end": false, "is_collection_paused": false}	studio	applied	\N	2027-01-15 12:00:00+00	5
stripe	evt_50502a784fcd4350ac2479a389245c1d	checkout.session.completed	event	2027-01-15 12:00:00+00	pi_b2795f062b78		studio	{"kind": "checkout", "order": {"pack": "credits_500", "is_paid": true, "currency": "USD", "quantity": "1", "session_id": "cs_b2795f062b78", "subtotal_minor": 1000}, "client_reference_id": ""}	studio	applied	\N	2027-01-15 12:00:00+00	6
stripe	evt_cccc7bec4033430b8cca68c017dc328a	charge.refunded	event	2027-01-15 12:00:00+00	pi_b2795f062b78			{"kind": "refund", "amount_minor": 1000, "refunded_minor": 200}	studio	applied	\N	2027-01-15 12:00:00+00	7
stripe	evt_3f01b60e19944e4395ee8e05f7085615	checkout.session.async_payment_failed	event	2027-01-15 12:00:00+00	pi_254f98e71f63		studio	{"kind": "checkout", "order": {"pack": "credits_500", "is_paid": false, "currency": "USD", "quantity": "1", "session_id": "cs_254f98e71f63", "subtotal_minor": 1000}, "client_reference_id": ""}	studio	applied	\N	2027-01-15 12:00:00+00	8
stripe	evt_d2c77a33dcd647ecaf1c9d1c070cab30	checkout.session.completed	event	2027-01-15 12:00:00+00	pi_32cd7b0e3362		studio	{"kind": "checkout", "order": {"pack": "unknown", "is_paid": true, "currency": "USD", "quantity": "1", "session_id": "cs_32cd7b0e3362", "subtotal_minor": 1000}, "client_reference_id": ""}	studio	parked	unknown_pack	2027-01-15 12:00:00+00	9
stripe	evt_4b902ad2740d43d5bf1a095fa85abe97	v1.billing.meter.no_meter_found	event	2027-01-15 12:00:00+00				\N		ignored	\N	2027-01-27 12:00:00+00	10
\.

COPY quotum.grants (tenant_id, id, dimension, quantity, remaining, expires_at, reason, created_at, revoked_at, sequence, prepaid, refunded) FROM stdin;
acme	grt_50d2ca74e3aa0ad7f21d6382	exports	5	3	2027-06-01 00:00:00+00	goodwill	2027-01-15 12:00:00+00	\N	1	f	0
acme	grt_b9c977a116dcc65049fa1823	api_calls	1	1	infinity	goodwill	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	2	f	0
studio	grt_eedff3c9a67cc1b035453faa	minutes	20	0	infinity	goodwill	2027-01-15 12:00:00+00	\N	4	t	0
studio	grt_626a7e7d56039339f37f431e	credits	500	331.74975	2028-01-15 12:00:00+00	1 x pack credits_500, bought in cs_b2795f062b78	2027-01-15 12:00:00+00	\N	3	t	100
\.

COPY quotum.guard_parts (xact, dimension, changes) FROM stdin;
\.

COPY quotum.guards (id, relation, name, dimension, tenant_column, condition, amount_column, entity_columns) FROM stdin;
1	public.projects	public.projects	projects	tenant	(NOT archived)	\N	\N
3	public.boards	public.boards	boards	tenant	true	\N	{"workspace": "workspace"}
\.

COPY quotum.idempotent_calls (tenant_id, operation, idempotency_key, fingerprint, resource_id, created_at) FROM stdin;
	create_tenant	sign-up	\\x6a44561c92a854cd06b56ab6a831a74a	acme	2027-01-15 12:00:00+00
owing	record_payment	declined	\\x3d5cbc8bcdc43d7a76c2151232707e71	sub_2e396ca13a7cb0637544bc14	2027-01-15 12:00:00+00
leaving	record_payment	declined	\\x51897ee7e1d55f2a6e154b5402a9135d	sub_369346a0703e3c8f51ed29cb	2027-01-15 12:00:00+00
leaving	record_payment	recovered	\\x35c2defef24e9a87144ec21715b27360	sub_369346a0703e3c8f51ed29cb	2027-01-15 12:00:00+00
\.

COPY quotum.included_usage (tenant_id, dimension, window_start, included, used, entity) FROM stdin;
acme	tokens	2027-01-15 12:00:00+00	100	100	
at-stripe	tokens	2027-01-15 12:00:00+00	100	100	
studio	minutes	2027-01-15 12:00:00+00	15	15	
\.

COPY quotum.installed (kind, name, detail, definition, fires_always) FROM stdin;
table	add_ons			f
table	alert_notices			f
table	api_keys			f
table	attempts			f
table	billing_events			f
table	catalog			f
table	cost_batches			f
table	counters			f
table	customers			f
table	decisions			f
table	denials			f
table	deployment			f
table	dimensions			f
table	dispatched			f
table	draws			f
table	failed_sign_ins			f
table	gateway_events			f
table	grants			f
table	guard_parts			f
table	guards			f
table	idempotent_calls			f
table	included_usage			f
table	installed			f
table	ledger			f
table	ledger_positions			f
table	meter_errors			f
table	meters			f
table	notices			f
table	order_items			f
table	order_settings			f
table	orders			f
table	outbox			f
table	overrides			f
table	packs			f
table	past_rights			f
table	plan_limits			f
table	plan_versions			f
table	plans			f
table	prices			f
table	products			f
table	purchases			f
table	recurring_sales			f
table	reservation_counts			f
table	reservations			f
table	settlement			f
table	sign_ins			f
table	stripe_items			f
table	stripe_meters			f
table	subscriptions			f
table	sweep_runs			f
table	tenants			f
table	tombstones			f
table	trials			f
table	unclaimed_usage			f
table	usage_totals			f
table	webhook_endpoints			f
scripts	707543300b48b9a4a9b17f70fd8baef428848637cef0902be595e227fa5e9681			f
routine	add_on_limits	quotum.subscriptions, text	2137b5991a6c2664855c63935b2b3761399aad0ca325cd32190a76a6738b6798	f
routine	after_spending	quotum.counters[], quotum.step	da26469b9076fe937c3ea1470a117cde7af337a839ab7de56eb271452a2f834e	f
routine	alert	quotum.request, quotum.counters, boolean, quotum.counters	bf2f9b3fa8f8f8dff9431cc5a9758cd3f1fb5609ae27b4781175bc3ab03ea47c	f
routine	allowance	quotum.plan_limits, bigint, numeric, boolean	ed7e0632bd1ff82d089ef683b64b7a91ed3e157040bfdd8678d2408a5bd3cd1d	f
routine	allowance_caps	quotum.counters, quotum.counters[], timestamp with time zone	b81d2c1a4a49feee9fcb0f3406b57603efa7c5d0feef0c7dd60239fa09966864	f
routine	amount_given	quotum.subscriptions, text, integer	9759cdc02c8fc701e75703c01ed8a2252712eebe9f858c04a4c2fc179496936d	f
routine	anchored_months	timestamp with time zone, integer, timestamp with time zone, text	8abe538edb3bb94781cd7baa14619e36a6b82fde88335557bcbc799c942accf0	f
routine	announce	quotum.request, quotum.counters, timestamp with time zone, quotum.counters	e6cd88a887a4309d17aa067fa0e423e1d1a8ed116504ead122f652e912de30c3	f
routine	announce_denials	quotum.request[], quotum.answer[], timestamp with time zone	1d51f84fde8fa4acca71ef543f5dce0ed45550a40e0a48118b50b1e0e7071f88	f
routine	answer	text, text, quotum.quota[]	188c2e18fd23add5ce2222c574b353637f9de4938052c51ca54a050e23b0b835	f
routine	apply	quotum.request[], quotum.step[], integer[], integer[], boolean, timestamp with time zone, quotum.counters[], quotum.answer[], text[]	686ddee4428b6acacbba58a0cfaa2d824a3b377b47f15571ee46875b49f2ad02	f
routine	as_if_lapsed	text, timestamp with time zone, quotum.counters[]	0e2f8293ac44d94a1d834b75c3059c9cdb03f2ccc2c17784bd1aabf729698335	f
routine	at_rates	quotum.posting[], numeric	5a57becc2577e0b96d2434bc3a4a846baba152c79d68db329dd73044f4d50857	f
routine	awaited_period_start	text, quotum.subscriptions, timestamp with time zone	dc266957cfa82c87ee476732cd499ddf8292626caf90ba658ad1a9816590fed2	f
routine	batch_customer	quotum.cost_batches, timestamp with time zone	da95518e7d45516cb8a3d7a426886a3a3097b8f76242ea7e44e0fe915ccf6b17	f
routine	batch_identifier	text, integer	759c232fe65a953cd0683d1caebf01d3ff75875dd2549a48eec14b7466db2afb	f
routine	begin_guard_change		ece8ee102c3d680ccbb562fcb0979a0fe080b1633066ceb18af98d0fe512b24d	f
routine	billable_late	quotum.reservations, bigint, timestamp with time zone	d1415160ede42761a5e583d6246d5f390b1d4d232298d143ed2bd0a38a921b43	f
routine	billed_ends	quotum.counters, quotum.counters, quotum.dimensions, quotum.tenants	86a2954275eaa806e65e64baa11bec5d7c3aded21e174dde64a437eeb62ea97a	f
routine	billed_part	quotum.cost_batches, tstzrange, bigint	f8aa5a2872315ad25699401e17886677fd5c776c284e2b53ecbf92e97d682f69	f
routine	billing_period	quotum.subscriptions, timestamp with time zone	8505261a8f2628accd7ea0ebc97b0ec07e586f9a41d3b8397bfa39b7a0e953ea	f
routine	billing_terms	text, text, timestamp with time zone, timestamp with time zone	20a69be904864f69d67a43b22dfd40052c583f1cf79a8b00011b28f88a1f4f14	f
routine	billing_window	text, quotum.subscriptions, timestamp with time zone	b421d545036d98d644fad38013a4a84ec65a7c9efcb278a16cfd8070e79905c5	f
routine	billing_zone	quotum.subscriptions	21c5b1021e4942e2faeee5103796ceab0d34146695c26f39578b1e39bdd5bfbd	f
routine	bucket	text, timestamp with time zone, text	1d7da171400e6516034ec8905ef81f717d26a6198dd15bb9cf64917ce6972017	f
routine	budget	quotum.counters	21da3e3ea4f01d4651e804dfacdd238c4880403bc0e943bc1cf208ff286a71c7	f
routine	budget_room	quotum.counters	e1194b9e065f17bc6e828bb2bf743d63ec4cdaf75f56b5654cc29ff3866a1bca	f
routine	business_time		67a142bf4af1f0034c6c59a40b5cfa9dd97949115a0708fc5476738f449234f5	f
routine	calendar_window	text, text, timestamp with time zone, quotum.counters, quotum.counters	dd26cc826d7c30d3f701dcc9849ba9f79ccd0466cbb83dcc432e29382d0f96e8	f
routine	capped	numeric	bc354cf0af3838d2a62398a19d0dffc4f134eba2e4bb43e55b4bff6e0e260195	f
routine	capped_room	integer, quotum.step[], quotum.counters[]	7199188e06950ea3d8585c06f6f7e3b25954ebbcc27293ee714a99eef4fb4520	f
routine	carried_again	quotum.counter_key, quotum.posting[], quotum.counters	0412407ce8b6faf664f14339f2999fe48fd269277f201f5db38d7bdae9bdf1f1	f
routine	carried_into	quotum.counters, quotum.counters, quotum.dimensions	18ed92cb01c7286ba36d42d80534ffb9cff272ca12b5c6e121da58245cd1a9c8	f
routine	carried_units	quotum.counters	c08c7221c141f8f961a2a43ee69324179e576c00a0547404cd31808bad9eb5ef	f
routine	carry_forward	quotum.counter_key	a810ee9c00f6020d30a6af11f41fbaa590a4b90176e080eea00f6da35d519c9b	f
routine	catch_up_reservations	text	7be581f4e2f6e8254030c63869e36c05460f8f81c94e2bd268af9cabdbad38a3	f
routine	charged	quotum.counters	20f406dd5e8107d66281ff67baebe7554112105ade111a7b744eed70f7c6ccdf	f
routine	charged_earlier	quotum.counters, quotum.subscriptions	2eb80d933e8512935d5baa81f3d10dcd1ed6009e2478a0f11f06b1cedd11ed0d	f
routine	claim_guarded_rows		9e0928ff24ace88189491a6caebd90083f243b23fab443bde13019966217a114	f
routine	count_existing	quotum.counter_change[]	ee5405bdeb6a4f5ad97d0f4f776d522980b2a8afbdc4bd2b2e0e44e9b00488a2	f
routine	count_guarded	quotum.usage_change[]	04699c5469e5dda9f44968fe0ce5d95d314fe32030792f27fc02a23d5d59f6f8	f
routine	count_parts		6dd0a7741dc7b40bf618088a26d36e9f1d3f9ce74db008968b2338b28be9d86a	f
routine	count_parts_at_commit		4a2db04d90d8b009263f1e009c7e3ea40c2355f26a5904977008c8b6df101925	f
routine	count_requests	quotum.request[], quotum.answer[], jsonb, jsonb, timestamp with time zone, boolean, text[], integer	8f14d4d4486758d9dce55a0ec65cf972321d1dfac063b237ffad20c02dfee3e1	f
routine	count_reservations	text, integer	c16b95c97f972d372698d663a84aff09826615b8786126cee0fd38c801ca4fa6	f
routine	count_step	quotum.request, quotum.counters, numeric, numeric, timestamp with time zone	bbe9f212f14ac662d87d54e432ad4c40c3bae41702c8b4ce4661b3e8c2b9a45b	f
routine	count_unclaimed	quotum.usage_change	5abda9f7666c46de8fabc5c0145a26ce15a20b5e6f70e926235e4ac92630a407	f
routine	counter_at	quotum.counter_key, quotum.dimensions, text, quotum.subscriptions, quotum.counters	ce11c8f4822a2ffd2a245c2109dcda5ce5ff1ee651a8009de3553e5429ace13d	f
routine	counter_changes	quotum.usage_change	7bcdf3c88a83a6ee56002384a8cdff6410a8a8c3d746e61b2d88ee724772ab3a	f
routine	counter_in	quotum.counter_key, tstzrange, quotum.counters	59ae40a10eab6247b05a58e99f4f786b4438e535006d1d0d947d133e045a13f7	f
routine	counter_of	quotum.step, quotum.counters[]	d4eb904c0586686f80a99dbf2cf76d74a2d2c1accc30ebe5ef4f6624e4f52a5f	f
routine	counts	quotum.counters, quotum.posting, timestamp with time zone	fc9b5219f4f376159b59481e9ab91cc3e90ee83b5fc96799111d17f936cf9800	f
routine	create_guard_triggers	quotum.guards	1a9bf54fc9218b7b9c27f2de161a47e54673d7ea63f3627f6f0690da9e6120c8	f
routine	create_summing_function	quotum.guards	0dbc69c672fe90a9cd82bb16171de29d67c15d766ad44617ab0cf29d2e186f01	f
routine	credit_past_budget	quotum.counters	5cbefe4233a411f326ce7d088403977ce1fe55c1ad1366b35a95638ad03acc97	f
routine	deadlines	quotum.subscriptions	0644bdc7b807165e0205d846b7fe7bd519be96e7d6a1de84177cb4e8d2c1734f	f
routine	decide	quotum.request[], boolean	938ac8a7779b6ff6997b1e18794e5b31bbf50e8bbaa7dbe4dc27756143bdc1ba	f
routine	decide_in_lane	integer, boolean, boolean, quotum.request[], bytea, text, text	a50e3c8ceca63ca978d1f286816bc34413fef32faee60d2213fb15a1fc572503	f
routine	decision_of	text, text	6e138a43c454b5558791b1807fa5ec329c8066c5b029fbb082508f3ca999021a	f
routine	decoded	quotum.request[], bytea, text, text	6c2c651e82db4da5816ae05f9ab5300ee641e4edd23896895a7c70f3630b1db4	f
routine	denial	quotum.counters, numeric	2465853d0da12f3b0d4aa18acc41e987cf2e30a8aad91cd0e913148806122f87	f
routine	denied_cap	quotum.usage_change, quotum.answer	c2db4d0e5b5b63dfea931a16db37a4c19ae99c685d95982be03efbbc3280991a	f
routine	derive_blank_features		00aa382e589fc8605d2cea8256a030bb8ddf5167585e02dc6d89025c91458ea2	f
routine	derive_relations		e270924f765eba212417055105e5d699178d70dd2c3c52fd310e9ad68fca43c4	f
routine	dispatch	text[], bigint, integer	00a797ad04e59ac7f67b09a54edd5c5419c91448e1a03bdf5db23be03a72c9ba	f
routine	dispatch_position	text	da4e543bcbdb6bbfed936c7a0bebaf2fd9a079c9a9daa830ced21397bcbb7b8b	f
routine	draw_grants	quotum.draw[], timestamp with time zone	339df816dfb0523efd9ebd55d2eaa6cb2ed26cee41be8f776b6017bf5d7859d1	f
routine	drop_closed_windows	tid, tid, timestamp with time zone	3732a64053e5f0f10a035a692d5a6086bbbd9ab9b7e48a148e80b9739d2839b2	f
routine	drop_guard	quotum.guards	59634c76b0cc6f182c58ef1c8709050960c8197e05868812f20318ce09d4ee8c	f
routine	drop_short_windows	tid, tid	9fb83a6b9cda8d0b611669f52853683e8226e68006f35466548f683e72cc21d2	f
routine	due_dunning_day	quotum.subscriptions, timestamp with time zone	6da23d50db2d90adda7feb98ed9199823b22dd513ee62fca24d5e91378ab1780	f
routine	end_of	quotum.subscriptions, timestamp with time zone	4715b143c70913986954873ae9e2c5a4c822058f5a2744ca34ac3c600d8befcd	f
routine	end_of_grant	text, text	e93bd249bd31596fdf2c295a4c49ab2cf189ebf95e5d39208dc9ef5084ad64b7	f
routine	entitlements	text, timestamp with time zone, jsonb	533412e07a496807392542ed8ee5e460b3b4d4a960bc35eb74accd20b52f28de	f
routine	entity_changes	quotum.usage_change	f411808e59baaec8670e7387bfd515a56be7876ef55b6c9487f731b44b6918a0	f
routine	entry	quotum.request, quotum.counters, numeric, timestamp with time zone, numeric	13025f80555caf3124d3e857e7890a2c5f6a541058cb6d18e53a4d1d9f3e4f49	f
routine	erase_entity	text, text, text	0afa3ba3f17aa804ae4256e989cb453281f3c82fc19b4689f7000a84484e2752	f
routine	erase_from_events	text, text, text[]	7667501262a2315f1e63cee2b3d81caf30aad1e7bf52094e4d3d182e11860c1f	f
routine	erase_tenant	text	59e01d94cba04e5097895dbd0f6b463184c0e88bd9b3272c1d690c670afddcb9	f
routine	exactly	text, bigint	3cc9fd7e7c39433ecac76c729c3446c857b14bd7c66733ed3c67746242b28fa0	f
routine	expand	quotum.request[], jsonb, timestamp with time zone, quotum.answer[]	8d082b49aae5eca5feb674c4d472aa7240a9ea87c83aaffc6f4326439fa9b9b8	f
routine	extend_reservation	quotum.request, timestamp with time zone	ff45c58641619150c43357d080cb48ad93d3109db7aa02bcf7f41ab1a4d3e140	f
routine	family_of	regclass	fcb71f6323360d40277e4826779da6e8473915a4ba9b86112755e5ecad16e09e	f
routine	fault	text, quotum.counters, numeric	ef3bdea5a83951a22ea7b05279ab9537b38309f71bebea1f6d674d88a701f37e	f
routine	features	jsonb, text, quotum.subscriptions, timestamp with time zone	fed360fab12369e1f47c3cce198a4866086f4ae4b59957de97ddccfa97ac596b	f
routine	find_table	text	9d78f3ca061591cfae817bd19c154e1ae00accd37e2eb9a67d2cb30180004412	f
routine	find_tenants	text, integer	565dfb19dd5b95e91258a2d2b2c1914ce3e8b6b837af48fc9a5308dfa8f35a80	f
routine	firm_quota	quotum.counters	24c7a21201776dc4ea3fe50310f56d4e137ef72ab4f8ae6d47b0a68c81d309ea	f
routine	first_period_start	quotum.subscriptions	4faa1dc671c00ef783630a7d5a2755924dd4b32b450e08d5dceb258bb391cc78	f
routine	fold_ledger	tid, tid, timestamp with time zone	9b3818bc93f4813025e71f64274f23028b850a65cc74a8670157f2bd2a15ae62	f
routine	folded	text	cdcd387cb3d0e4fd64be67abde217b5be3f16fefa8c5535cb8506c5fa70d2224	f
routine	forget_spend_limits	quotum.counter_key[], timestamp with time zone	03567f404ebb50f3f79a05505865ae492bf85d04037696ccbf8f33b2b8bcf9cd	f
routine	full_at	quotum.counters	7a70935de004bf9c7283e4cff3fb834b954dcb77c34a6ff61f334e1260acdb90	f
routine	fullest_entities	text, text, numeric, numeric, text, integer, timestamp with time zone	5ecd8a87b2c7084b4a38543b5c2553e2590b4a7be0c05f9af350aae2882f59a5	f
routine	gather	text, bigint, bigint, timestamp with time zone, timestamp with time zone, timestamp with time zone	5923f6fc54fa27784faea865d40a186db49a2e4a889a30966dd2502b96b27c24	f
routine	generate_orders	text[], text[], timestamp with time zone	d7ebce4b0bdd43a9aa0d62f60aebcfcfac64f7c26457b92a7816dd499798a2f0	f
routine	give_back	quotum.request, quotum.entry[], timestamp with time zone	f8d06c929dda1b3532429081d13b94f9b145486fa2087cd5b2ea0e04c1f34b3c	f
routine	given	text, text, integer, quotum.subscriptions, numeric	39ff78c1deeee365fcd1d6ef96fbc2244790c2d2bc64da869fb4bcfa19afdab1	f
routine	given_from	text, quotum.dimensions, timestamp with time zone	7e0c0f670e14dfd2ffe70e9a5eb8c6970b18f267b9ad199f0a0379582cf3e2c1	f
routine	grace_deadline	quotum.subscriptions, integer	1ce4e39fe4ae808bc0014378f04bb54ed4eef2712787b10512b287794214ffe6	f
routine	granted	quotum.counters	315338055f64278d01fe9d4aee7b3514bf39020f867cf1366144d5bf3e87c3d7	f
routine	grants_at	quotum.subscriptions, timestamp with time zone	392e05dc09c2cb38bf647442ad141853ed33082e0e2184e935bd3d63d02f2e88	f
routine	grants_until	quotum.subscriptions, text, integer	fa1999137ec63174b27ad81a558e4d1d592ba767bd48c349e77c624c6e63fef4	f
routine	guard_closes		059148dfa12e0dfebbfa817b2826477989da089fb0228ebad21f1823b738cc39	f
routine	guard_differences	text, quotum.counter_change[]	4bcb1571ac74c1fbcad9eda7ab54e602ee03478b8e1fa14e41f4c9879649b148	f
routine	guard_opens		ed696cd01faf9129c973ec3e2a8526f66ce6a189ddaf6107b2dddc5b9872e438	f
routine	guard_triggers	quotum.guards	821e692b3b7e63c8b7b83d812bd8adae9a8160bc002fc00a8ba276468afd2edc	f
routine	guardable_column	regclass, text, regtype[]	612da710a0e6ccaf6ed1c21909317875c03fefabd91172b950706795c313ff4b	f
routine	guardable_condition	regclass, text	fb3cda86993dee57b1e0a7126e3238ff14c09aefcbd243735a446f8a71b4fa7a	f
routine	guardable_table	text	daccf3cdab3abf03eebc41c56667956eddcf53e271533489a7465c96204c3edb	f
routine	guarded_rows	quotum.guards, text, text	cd15bf48734832fbe569d47b843b503881d7dda9dac07cec05b776d9982151ec	f
routine	guarded_totals	text	091134243b37865895b3bf2bc1141c2eb15f3a4e3315c94e856c32d9cb881ddc	f
routine	has_lost_rollover	quotum.counters, quotum.dimensions, timestamp with time zone	ebb18511f6ce4e88795a4dd3b745be7bad58c0b1efa99b7b3d6a13f6b02fcba5	f
routine	has_passed	quotum.counters, timestamp with time zone	b4f84ee9c443459ff08de427238c9cf9cb4866ef1e6554183fcf7ac95c5ca93f	f
routine	has_passed_deadline	quotum.subscriptions, timestamp with time zone	2e7a6cdd1847c43fec3bfeef6fb9dfba1d66f3feb387cc36e4611f35e1c007b1	f
routine	has_place_for_lease	text	1188adf6e3ef19755c1c444a0421d2855b6b2cad1d5c3f5ddf66988efbf54d46	f
routine	has_room_at	quotum.counters, numeric, timestamp with time zone	37a0de1c0790779b32aea8c5b0cfff9f8d82db906542c716364a3b9cf658bd8b	f
routine	has_unsettled_usage	text	4a7744ab08e3d1ccc1d594e22e6e2368eecbba8b4f4d08987c00008d9e5d598d	f
routine	headroom	quotum.counters	81d987cdaee3e400ace9202777567001e5c4d8f8e98767d9b60f108443dcea37	f
routine	held_by	quotum.reservations	13082fcec9be2149d7229e6629ea5035e965f00d1e503d6fe04a93a252018c10	f
routine	held_by_entities	quotum.counters, quotum.counters[]	29accdf4c87d9290b07380892a5b33a5b26514890e9339ad5b15074d81135e48	f
routine	held_counters	quotum.counter_key[]	bb15b33cc31a8a438c2a583dbcf8af3df255c2273297c75262d43cfc0b70b52d	f
routine	holds_all	text, text[]	2ae5b939113b1173ecf42e35c1a72ec4fa7d9de0447eeecf4303b0a3a5006eec	f
routine	import_usage	text[], text[], bigint[], text	e33224539018b9eb8bd8eb01cafb4b3086fc0c50355ca33d4075060397cbdcd4	f
routine	incarnation		cb38eed855491dec26565b95e75db20e4233c409d8acc62aeaa5ac5661b37d3f	f
routine	included	text, text, integer, bigint, uuid	41ac7fc6a5c18d9dc8fa62c96cf7adf72aa9fb0448a809210f146a75cb52eef4	f
routine	included_in	quotum.counters, numeric	c4c1583fdcb1376faaa4549819e44a281c95dbd4202fe892f2f90458d73b4891	f
routine	included_room	quotum.counters	fece309ed268a1ef8e5d6ac8db1371c70694e61600a3b10d28e08306b0d91435	f
routine	install_guard	text, text, text, text, text, jsonb	96571d86283d3d5cf55f3d9658036c5acfeb5372bde31afde26288fa2f6d937e	f
routine	invoice_deadline	quotum.cost_batches, interval	c7a04c3d167181a203b450b473a691bbd62f0638f2d9c531eb8de2e4485a1f63	f
routine	invoice_fault	quotum.cost_batches	df25a06712e4986d442626b0c69996a52d3233746e13da9bfa8fa19d2281b6f7	f
routine	is_billed	text	8a8c62041345d15c9be741be4a52142d6acd83984317a6415288d7cb6edd73ef	f
routine	is_denial	text	3f8191ed2e7877ee35e43b98cdca68c90073826c0e707d0f014a65f5fbd7b2fe	f
routine	is_due_gateway_cancellation	quotum.subscriptions, timestamp with time zone	aafd457a0d3ae9e82832d01ee4d6f7861e51f7ef02d8f96a6547c6494e61eeda	f
routine	is_due_membership_expiry	quotum.subscriptions, timestamp with time zone	8e9f5c582d4c20b1ebd159ea9520e015818acc649fd0cda00b866ad64d4200cc	f
routine	is_due_trial_warning	quotum.subscriptions, timestamp with time zone	02c60b68929b1b46bd81b002495294d544bce441245cbadb303d68d7958c6658	f
routine	is_entity_id	text	d6aeec214a3ec00af971b7f8629cff4665170df83935ab1939207e1fb3568219	f
routine	is_idle_cap	quotum.counters	419457da2f392521403db9e4496d8edd770e2c2329bb0a45aef76cf28de6ef5a	f
routine	is_latest	quotum.counters, timestamp with time zone	cbf9fd1928fa1f5a5fc2f31c1cb49586c559264188e89b491b4bdda2aaa19503	f
routine	is_spent	quotum.counters, timestamp with time zone	6f8bfd15d6ca092b0fc9d17027d3b32c5bb9877ccac2b7a1e2e7718772f30e0c	f
routine	is_spent	quotum.gateway_events, timestamp with time zone	f452e1abd4b19b169b48a04a33ebbbc200d6452ff8b208203c1510e7c6538cd2	f
routine	is_unopened_session	quotum.counters, timestamp with time zone	aa14723009fac8651693f57bf6f31c6a31011f5a3a6179fc262818919c0550dc	f
routine	is_unsettled	text, bigint	815afbf18fc76fa64c759c6c7a49bcd5da1fd9083b4a8579dd30a559b6019f2d	f
routine	is_usage	text	3aae48edaf407f503c289b2cfd7ab22baf8a5a682fc49c45d06ed842bb372d77	f
routine	item_life	quotum.stripe_items	8ee7d23111bc9423eff1419c104e20c8e915e82330c093c6f64abe78ea10f6ea	f
routine	item_period	quotum.stripe_items, timestamp with time zone	db0c30456fd7ef86ae101675a3040be22a99a2ff6aec01fe330e8b835eff724e	f
routine	judge	quotum.request, quotum.step[], quotum.counters[], integer[], timestamp with time zone	e518d8db5f4b6491cff9f9d50a3d0fadf2499e5148ec3d3dc85ace1c64624b38	f
routine	keep_included		8aee0b642126e9e2a4e37a0dafe69b43117601d8f97fd352196050acde2d2bec	f
routine	keep_rights		4afcb5bb55567e0422a7a657cb8b81a028e03f82e1fd6c3a6cb72725c2209fd9	f
routine	key_of	quotum.counters	8dddde3084fabcf39e041c4f61e04a9ca75ca49b5a7cb85459e3fff62b610bc6	f
routine	key_of	text, quotum.posting	d391a07c3d6edc53cdd0c662e93da96f32a7d4a4f2ee827c9da9a986043dd6f4	f
routine	kinds_of_entity	jsonb	4adf7ce1e7c4d204d5b29c7dcc05fb13f49687121465c7ccb6111ca90654a5b5	f
routine	lapse	text, timestamp with time zone, integer	007a92618b9e4a4084063849e548628a3322ed3414f63abe13f17c3da536260c	f
routine	lapse_entries	text, timestamp with time zone, integer	77f946343a886d7290a318a2e731c27f69fd79055039d505a0d55691e60f6139	f
routine	lapse_some	text[], timestamp with time zone	5f0393e4ffa7b4fbba9bcb8663e5398fa256a4e0326c34ef5c6a74ae3917cca1	f
routine	lapses_by	quotum.counters, numeric, timestamp with time zone	686460031f1d8bab279aa9d08bf534f36748519614dde5cb4c5c5b471cee8697	f
routine	largest_block	numeric	61a529fb8bc9199ce15ba577c2e2248278b3bffe929322ce9834932755f3a5d5	f
routine	last_entry		d0947adf541fa821a02d70b6101c35df83146412932e7d9ec35e68a5ae9bac2f	f
routine	last_of	numeric[]	768610b03da3f22ab31792aa195d1b37baec90c798996e4faec97d3f05fc0b5b	f
routine	late_usage_horizon		f5067de8e4a3104080782cbc6cb36184cffb6d2ad4d023a7bbfdb532366a01d7	f
routine	late_usage_horizon	timestamp with time zone	af3082c10a0f87e18f7a627f9833bd4b4187199e0f89104e21889779863b21da	f
routine	later_entries	quotum.decisions, text, integer, bigint[], text, text, text, text	6dab7c706848eeb17615602e3c72d07d4811e93c7fb22488723953a202f648b9	f
routine	later_postings	quotum.decisions, integer, bigint[]	6a1cd770ebb81a8755d8f3d011021658eadee4b74585fe9677782376acf51fda	f
routine	leasable	quotum.counters, timestamp with time zone	706ec17df95c16bcc7abedf667fd9846280dee4fe9d86b0d6ac2789e8aa7f1b7	f
routine	leasable_room	quotum.counters	b139cbc79aec3f6fe71feeb91d5e4743125fd166fb1419999251084856cf37a7	f
routine	lease_answer	quotum.reservations, interval	38591e164f4c2dc568d196d9391c7590e30b8acb5a960cfc9d3aba4cb9cdda61	f
routine	lease_end	quotum.counters, timestamp with time zone	50ddbc44dee0cb6be32075a68b542f402d1aee3ad6dba75a9d76695a0a56bb69	f
routine	lease_entries	quotum.request, quotum.reservations, quotum.counters, bigint, bigint	daa6db533a00503d983fec84801ee6a45a684e0265287cc779618571f1d6f6da	f
routine	lingering	quotum.dimensions	7f793dc5800c52f917898e091d872207ff1f3521842e9bf2361d9fab71467ce9	f
routine	load_counters	quotum.counter_key[], timestamp with time zone	17b0605546e59f3764825c318eef1ca3051cdc07f140a2129f357fd3985336b3	f
routine	lock_guarded_counters	quotum.usage_change[]	fe3bcb615e8b8642f9c316b4e5c67dd0be499cd560d36052b831ec194694c5b0	f
routine	lock_records	text[]	31910429248610d203f7d5ab77a24a86a633bd9e152c600b0f4bae34cdbdc514	f
routine	log_guard	text, quotum.guards	9bc7642751d94a0066606df61e665917e6e3f9a84be682fc28ec44a7ea3d7be3	f
routine	longest_reservation		98a64f2b371c1dec131dae302960ddbd03f1ca37b1b059c16e997af03567000a	f
routine	longest_term		db14966a73497728907fdd107660f8baeb5b66a4be2d591ec217bf3bc1a459c7	f
routine	lost_to_grants	quotum.counters, text[], numeric, timestamp with time zone	ece99539a08684a3dc749ad5a8877c6a1efa740e1fefdd69f00c1b4780635b90	f
routine	may_reach	text	920b8c3405f9a2ad311df01b5fc036168baeab9a993a9acf45c25f08258304c7	f
routine	merge_entity	text, text, text[]	f6553342f6b06d3a937deb91d26cbb2c1dbdaa70452d4afdebb983e826ef2d27	f
routine	meter_match	quotum.stripe_items, text	cf4c1c96ce98f1265eee3006c9a14ef1c82d6cb9687638671d423801d920f7a8	f
routine	meter_prices		c13fa3bda06c9f111e1e1956f4b1f09bd39ed56ad06887eba46b24f69c43b793	f
routine	metered_entries	text, bigint, bigint	52d3d81871ea5fde117e3869ab55ea41b2f4f122e684e3a3aa490535fcd05cee	f
routine	misnaming	quotum.request, jsonb	971966463cdcc7f19632cf922e67781d39a3db976ecf4c3212a8d5f50bb1d1aa	f
privilege	lane_0		UPDATE	f
routine	month_of	date	f19555a888e5710143448ce106762790e9ab7b2c12611eb8f82125d518da7eb1	f
routine	months_after	timestamp with time zone, integer, text	e71cd44cf577cac9a55866b33bb8b36fb08e4ac1562c5c86d78d8c13c15294ba	f
routine	months_from	timestamp with time zone, timestamp with time zone, integer, timestamp with time zone, text	6316e81a57968b37941a72bc2149439e5221bbb5f60e99891791645a128fdbbd	f
routine	months_in	text	a5b14ecaf6791d0be5f8277d290dce79e982bd3c6e28c03488bcc630e16e335f	f
routine	name_of	quotum.request, text, text	0d62640b8aee6ad08a3e7f7912e6c527c353a02afb2aa46b4e260ef9999603b7	f
routine	named_quantities	quotum.request, quotum.decisions	541cb1a4c8169a659c2cff48dd6c4b8d171a1ffb14f869ca9825186f70bc29c8	f
routine	names_entity	jsonb, text, text[]	a5b7f8e4b569728fb87dcf8c747202009a3b10ab775d25cbfb6a51fce1070627	f
routine	net_relations	quotum.usage_change	19974303d678e7122b7ae8bf4c670adf7c54f76bde1c93048a53799d409fbb7e	f
routine	new_counter	quotum.counter_key, timestamp with time zone, timestamp with time zone, date	ff0ae82adb75466776906060bd9cb931944ff67cf81855a91bdf1d976620db8e	f
routine	new_lease	quotum.request, bigint, timestamp with time zone	ffca22705af7ffd54e3bf5bca5b54625f62c15fef0d58a7de99a24a587c4c5e6	f
routine	newcomer	text, text, timestamp with time zone	5424f19aa05003b3b8428f0178edd0cb7b252f3661d8d862e6a3d5e36dcc8548	f
routine	next_due	quotum.recurring_sales, date	8a3b57c533cac5e41cb04834485ef93fb107b8b6f732a09dec5f445364fce49f	f
routine	next_installment	quotum.recurring_sales	05cd58782191be488188442eaff8b877b857e8ffceaa416941b999b093b35b3b	f
routine	next_lapse	text	f6a3ab742fee7d24d28539197bf735f16a2dffec075b7ab595e9044d4a04bdac	f
routine	next_window_start	quotum.counters	00a42ab4972f0e1775880b2c8f55f9e7b94ae304a398c691b4c0bae2c118357e	f
routine	obstacle	quotum.request, boolean, timestamp with time zone	4341b53a00ec0c3eeb1280fffc04b8a52ca2031a0b59b2aef9fa88cd62ce96a4	f
routine	offer	text, quotum.need[]	745a8dad77a51a65a38d5b1d24ec06fd92f57db602277bc2dc72b9a3d28f21d5	f
routine	open_counter	text, text, timestamp with time zone, text	4bd3992ab7850664243007c2da441682b1e8b26d284b46c7a9062f409e161b15	f
routine	open_reservations	quotum.request[], quotum.answer[], timestamp with time zone	7708fe36adf0846b2a2ff0bf0e150ac238216c904f0b1c536c58b8c4b62d24fd	f
routine	open_windows	quotum.counters, quotum.dimensions, timestamp with time zone	cb2f4dc4a0ec11afc192123e8eba7ffd139aaa51b701908e6da7dbc437019a22	f
routine	order_totals	quotum.orders	fe9d4783ebc3879863c9c36173faf56fc1cd71666efefb038ad533464b896e1d	f
routine	outliving_window	quotum.counter_key, quotum.dimensions, text, quotum.counters	cbbeb1e8de28f3579702f9860c948a5537b19c7e92566e1458d37d324bc12f91	f
routine	outstanding	quotum.decisions	62e1f3edb841859635b96f0a207989c54242fa416be4747b7dc88053fe3348c5	f
routine	over_since	quotum.counters	754c5cc7d4f30a877f03460769cf8d922c90955c1531d56f4e6bed329279b807	f
routine	overflows	quotum.counters, numeric	006273d855b066270f01a17e9a2b4288169d01c109a9079a426e7ef9724d54c5	f
routine	overridden	jsonb	1d44337745218d2914ba9d4e91b961e7427c0584b98d1eb00e12812775c634e5	f
routine	overrides_at	text, timestamp with time zone	18a8ecf0b9314236bc3d54fe434d225a44a08e5ae983911bdf619e86d53e4ffe	f
routine	paid_period_end	quotum.subscriptions, timestamp with time zone	aca717707ce8a223df75886b1cecb8c44d9e8ed58b9042aa1cd7e6629504853f	f
routine	past_spend_cap	quotum.counters, timestamp with time zone	5e117cf77d637ba03fd30ddfb9270f2a966610debdbc578179451fe993a24579	f
routine	paying_items	text, text, timestamp with time zone, text	fed8dcd88be72db14b07b3694b3edfc4290fa2af32cf2914635b62e9272dc656	f
routine	payment_link	quotum.recurring_sales, quotum.products	3af8a91dc0acac19c5c2cc395d230f43d39605ffa79d1e80471d0912a4331a5b	f
routine	payment_required	text, text, timestamp with time zone	12e1d9ad75fc4b8aaf79426a87ffb909a978f2ea4313aab97a656dd00eed05e0	f
routine	period_from	timestamp with time zone, timestamp with time zone, text, timestamp with time zone, text	bf4dc27324851cbcc580025c208f1313ffdd341c0095dec94fb0c2cb24be0d91	f
routine	plan_at	quotum.subscriptions, timestamp with time zone	d16cb3de24ad8d8dba94115fa674faa084e3ca5f3fb710bd013e97f575c33075	f
routine	post	quotum.counters[], quotum.entry[], quotum.draw[], quotum.event[], timestamp with time zone	bd586b3a333efa93d45b05a68a9a8860e6e32802002ee718302f9299ddd1dcc6	f
routine	posting	text, text, timestamp with time zone, numeric	e860336fa7d6c148c222e37dc238873bb51778705a5f3c606f9805dfd6e46cfb	f
routine	postings_of	quotum.entry	63dfd2a56392d53340ccf95db6993c905d1a30bd2d2dc2ccbfead0d6fbf574f8	f
routine	predicate_of	regclass	e1d705bb54b22f8994a41eb0c44ee6e9602bd72b4c7783fc4377de20a638ed34	f
routine	prune	text, integer, bigint, integer	01bd0da2a430fb788fdd8cd00b7e20dedf2752a15ab137c3831be9d9f886ed98	f
routine	queue_alert_mail		5acb7ca15b22252a531af6b03968ac9254d978361ff3408f11e22b6274acfdb1	f
routine	queue_work_for_events		e80d2170de3b9006f6f89a3561a5e49e8195c90de11d37318d8d3fae5b9de039	f
routine	quota	quotum.counters	c1798e33b6de096bbd73df4f170dd5e3d5ce2174e8bc32797997ee4e1a7f269d	f
routine	raise_catalog_revision		45047f2c56d44737e7450dc2f8a926fc3fbe49e75bd0f50913783bb00b26d6d9	f
routine	raise_own_revision		43f6840c829da8a7b675b1c8e83e441613265dfda66b5c0037bac5b5b6761b37	f
routine	raise_tenant_revision		1a63e7415aa898b67af11be4173ce7f41ccce9e7c6097c6754d07f296c26897e	f
routine	read_entitlements	text, jsonb, text, boolean	73ad20941d53157242c1b26920b2e726be3fa0d08a61ca78752bd7d5d8ce1ed2	f
routine	recall	quotum.request[], quotum.answer[]	670fdc1750509d85e9c94d6f6d55cd9be72a8597256f8aeb4a65c7ea76e3f3fc	f
routine	record_items	text, text	0d62b4f9eb2e6094a03dd3ad4aca335c331af57096753504e9f57543bf54248a	f
routine	recount_guarded	text	572bae42ee4e719cf009ce2546db37b8beff3b2bbb15317153aaefec0428966b	f
routine	recounted	quotum.counters, bigint	9f8e01607c9bd6b392a5721e4e3a4df7388beb2ed4a37907c292237a8b2a1437	f
routine	redraw	quotum.counters, quotum.entry[], numeric, numeric, numeric, numeric, numeric, quotum.counter_key[], timestamp with time zone	48b67b749a97ccfb71207d8e00a70d85a974bbe93a4a2b3ea87d5449ea3b64ea	f
routine	refresh	quotum.counter_key[], jsonb, timestamp with time zone	7e0b2064f8807d87929216bae6d6542ef416f6ec87adeed355cfcdacdc782f56	f
routine	refund	quotum.request, timestamp with time zone	1f6dcaba66e1b938db353f226bdb724dc9d8e571fc31d6087d36904b4a0a1933	f
routine	refund_grant	text, text, bigint	9f1cda29fcc2b37a91102e860a47df563c8fe59946848f16a8fdcc2367b40b15	f
routine	refuse_closed_order_change		ba4a70235e722db64b72d1e17c32885655394b9c20ea911fdb48799bb8d32c81	f
routine	refuse_entity	quotum.usage_change, text, text, text, text	21c809d1e37002fdb9e78b0f88bbe79c6a1754f899b7011b77a286cddd6d89a0	f
routine	refuse_erased_id		88515231fed55397cfa4c00bb17c3664f673de274ad4e62bb75d02c24e1be6b8	f
routine	refuse_event_change		7c425570df807a4d3f934913ed8becd41e9dc8051b08f85a8dc5e7a4d6a00d2d	f
routine	refuse_guard	text, text[]	8c53c672adc4df7dd94621c31afc0f9b771524ba55e5f1b4351736fd6294e435	f
routine	refuse_rows	quotum.usage_change, quotum.answer	30fb1179b1086237f4af80d48e7ff525751d012d7c05ffb255051297e43adcd4	f
routine	refuse_stale_truncate		a577ce73643ba64f6e725b188625f064c817cc6760248539d3478c3b4ebd3730	f
routine	refuse_unguarded_partition		edd107b3ffea2086ae028f4ce2706d9e978896c17311f5f8a7e10065a14bcbf2	f
routine	refuse_usage_past_limit		64d35f5dda8957e313fecc8f745931432a1b9e9ac549bb558642e31993382699	f
routine	relations_of	text, jsonb	b326b009a2935e4235654e2db51c8ac9777e6f3fc4275cc000f2c03f3e6e887b	f
routine	remember	quotum.request[], quotum.answer[], timestamp with time zone	1d31cacb18c58b6a8cc269ba4904722705d7aee6d75595506487cdf1b4c8179e	f
routine	remove_guard	text, text	e510da38951d64e6a86dd348cab9ddd06edfa06818ce04399a0ac31a8ccd792d	f
routine	renew_leases	quotum.request[], integer[], quotum.answer[], jsonb, jsonb, timestamp with time zone, timestamp with time zone	c0c61048cbada23d5c51e26193d3bc37fe94b30704606f0e9c90af2a6d3df7f0	f
routine	renewal_of	quotum.subscriptions, timestamp with time zone	da398f83243620b5a7e762e5989bc418b868adc5e9085f471d98d9797c64df88	f
routine	replay	quotum.request, bytea, quotum.answer	bf5ed0c75e49628775dab4b40d0d601f34f7410cedf36eb462d140a453fa2737	f
routine	reported_items	text, text	c84027a7e4fb3b95cbaaa4e6800107c1505638d54873844c8621becf65e8b598	f
routine	reprocess_items	quotum.orders	67d4bb768a27928159cf32d2e8bacf587d276dacaea2841c1751abaa1e2fa893	f
routine	request	text, text, text, bigint, text, text, text	950cf288806cd61be7cbcaadb7dad1554e1c48862e88747e3b001ca10815d75d	f
routine	require_entity_ids	quotum.usage_change	9a3aad9630ed5965d49cb01cb1d236b73d05f7e898fdc3e2678dd8259c135482	f
routine	require_fresh_guard	integer	bb0151f27420dd2961b216d1b7ee1630d3d618c70ddde962dbe4ea2e68a25b41	f
routine	require_fresh_rights	text[]	8a07d2d18485ab9ce488c8187ac3a833c91100158e8e56b9307f96c0acabc3ff	f
routine	require_guardable	text	3a214aa4bb6bfd26c20642b9633eaebcb69f9724af3d482ab56e360b75226da5	f
routine	require_guarded_kinds	text, jsonb	f884e4b928e912733389d0784ce633653440dbce4da47e95729d03c12136c6c6	f
routine	reservation_end	quotum.request, timestamp with time zone	cf377e3ed2e18fdc7a1c02917fe9fbe338825e0ccf94896621e85991669ffeb1	f
routine	reservation_obstacle	quotum.request, text[]	56b15c4949c4ce889654f1ec93bb77d7f2453c712ea8f3f300bc1f9bf2bc488e	f
routine	reservation_of	text, text	308fae10263a60a356104505e14e24c3a1f1172dc81d227a882efaad2ccdc00e	f
routine	reserved_prepaid	quotum.counters	bb512518f00ec29d62a6f619baddbfc968dfd3af02693f0287b758d94ac52e91	f
routine	restore_draws	text, quotum.entry[], quotum.counter_key[], timestamp with time zone	d3634890988a7de3b0f06a56c1142e71d1a4621fd702a1c94cccf2c2984909cb	f
routine	restore_grants	text, quotum.entry[]	f7bd2cb46b186ef8d234a520fbe78819bc16bc0b22d56eb73eddbe578518b1f4	f
routine	retry_at	quotum.step[], quotum.counters[], timestamp with time zone	d8a6a9dce7fc63a9edc7962eaf1870263427cdbc1381d3c2883962e81234ae91	f
routine	returned_draws	text, quotum.entry[]	9245b0a1c20de97f27fc9f056d9e92a952275b90868215d08df037cd13106850	f
routine	returned_to	quotum.counters, quotum.entry[]	0d2f558b6d8d6484641ab0affe4142aa1284b37bf824a63fe393fc165dd92164	f
routine	rfc3339	timestamp with time zone	daf4dbd33d444901ea9a986d4bb29cd9a3f19e6e37f65dd5e9189a08c69d922d	f
routine	rights	text, timestamp with time zone	e9089be382021d39cddf8259ff72fc415897226da4cfb5e1302288dc7cfb5f3b	f
routine	rights_from	text, timestamp with time zone	bcd7e3e709c21a88a9726963a9338b4f23b9a84c919e4d2495ee4f7cc965e7ac	f
routine	role	quotum.dimensions	8c806e76497695df757f6e40d253ba0e4a405e14536dae13010a1712dae57817	f
routine	rolled	numeric[], quotum.plan_limits, numeric, integer, numeric	12d847254e7c9c363c4bd554ccf2b3026c6550befa444faab39c13af354c44b8	f
routine	rollover_balance	quotum.counters	2edc574e38b91310b34e4e04d6059c9e4fbc64dc4dbf7b7328583aff706c1bf1	f
routine	room	numeric, numeric, numeric	bab94aa67631cae7c4b8d709b66048592e3c20c8b29e76dd56ab6e4ffeb15469	f
routine	sale_status	quotum.recurring_sales, date	af75989a575b6deda707d2aaecbb33b76098ae02b9efeb421e7c99d2e9a25833	f
routine	searchable	text	99edbbe8ff87c1a3582d92ed1d0f875fb466a4b2c5c82c7098e60c55bb0f9751	f
routine	set_meter	text, text, bigint, text[]	68f8f9bc7f12c2d1ef565197b4fa3fbd192183ae864c9ba3cd8c9c3193ec7c59	f
routine	set_meters_back		291cc6fea263cd7a11a546ee306e5762da55e1c3a8cf543d44e87985cd7aa7bc	f
routine	set_usage	text, text, bigint, bigint, text, text, text	5d99f2c7a4228c822cd95e874982cc8d331c4509df76dc7feaa881a789fd9573	f
routine	settle_lease	quotum.request, quotum.reservations, timestamp with time zone	64f4ed9e686b9c4d1d1dc5dc14c6786a06e03de3bf90ce0a4903a0909ae90e4c	f
routine	settle_reservation	quotum.request, timestamp with time zone	6721c68e51c715293ad5d365d20b9af111f166b6da7fe368784737e8154ef48f	f
routine	share	numeric, numeric	578f6a1778ea090a223eadbd806b7be9421e4f5d4e67a996918453cba47456ba	f
routine	short_window	quotum.dimensions, text, timestamp with time zone	a6f1beef859067d4d4c98a0b665e49e782efd7887205c5e4e744390c93c0bfaa	f
routine	shortfall	quotum.counters, numeric	ac17b5af7844d6023bce8e045c1ed2f604a9da8a2a0c4e77a380334fda0cd895	f
routine	shown_quotas	quotum.counters[]	dca71687f9c351f9a618a5d50aa6950bd13f484df0a18efaaa56409be1cce118	f
routine	sought_words	text	75c7b56383bb5d54c550d3332e1f54f3481e740c7cefea4d2b5acb716bb61997	f
routine	spendable		89425cb4bdcfce32f890c6d58bd30b1afae05530ab2b14a68d0e66970ce4cf51	f
routine	spending_at	text, timestamp with time zone, timestamp with time zone, quotum.counters[]	526c9334b67bc06c550b41c3d99d15b7d3ecb0507b3ed291388c3d39d3cb3e65	f
routine	spent	quotum.counters	ae65159d685e0f27a0fc8ffc3860024b05e2ca66d648087a921c27463eb939ec	f
routine	spent_later	quotum.counters, numeric	eccfda2ae2a2b9b3b18b183ff245d3280c9c29fd6a68af06a190e937b8905ab8	f
routine	start_of_day	date, text	ded0643379974d0377288c519334adf1afea3d43fed8507c83a88a6561aa16d3	f
routine	stock_of	text	58cd5f329861f097a74a96423edfab4023966fbbd2ba35b07432ca5a7cb07387	f
routine	store_batches	quotum.cost_batches	0de13341e3d8dba150037ccfb1c601d4acce386d4ff6649750250415a18f5903	f
routine	store_leases	quotum.reservations[], text[], text[]	971c100fd3fc55a9e2ec4f341fcf71f779b8846e195b483074e6093ac054d6f4	f
routine	store_part	quotum.cost_batches, integer	ceedf690f8a578676e4a1cb3fd89d82cc0aa0da7442c6a20167f25ae3d8d7e7d	f
routine	stored_columns	regclass	2974aee75838df2083eb0b45238dde5d65c69a6048c60170fbf9129f64da28cf	f
routine	subscribed_until	text, text, timestamp with time zone	97a341b31aefffe926e852dfeee460610574f3bae525bcf2c27231000549550a	f
routine	sum_usage	bigint, integer	dcf089f671d8b57711f833107d06e7c143097a150b2fe25cd19260121a0165d9	f
routine	summing_body	quotum.guards	6f21b09e3af6647d2b28a0ee2a1881b5865746e917637285d566e2fcef045847	f
routine	sums_with_entities	text	28795a91a894270bcda5d41868d073a350510a8614c22782a4c285ec055d01ea	f
routine	take_every_gate		214870d0d3a9d739a5c035cf4c7399cfd37c0cbcaf69fd0b35607e5243aa21ab	f
routine	tenant_tables		3f3ee5819ba9c98c41ed1730f004462f74e8b3db85e430c76110af0ffdfc0a51	f
routine	tenants_holding	text[], text[], integer	0d33e02c5c37454304989705609ab815735b754c5043cb73a758e82dd1d58a76	f
routine	term_deadline	quotum.subscriptions, text	ad098e9551e41147081d3eddfc937d53fbd9019e4f28fe68089be60c13ac9c6b	f
routine	throttle	quotum.counters, quotum.event[], timestamp with time zone	65405c07cf75e618462ecd557d4040d50c19af1a86e483ef6874d3beb210d0b6	f
routine	trial_deadline	quotum.subscriptions	f038f5112e1a88349e36d5fd7dd893ac840d6111dd03fef01e4d1e612d3a93db	f
routine	trigrams	text	0b19eec3cb38d24d7bffd9f6a10aedbc934801c5a7741bb9b5d2e12a100e4a50	f
routine	unbilled_room	quotum.counters	a9144dbb9338e7064c8a5e885f8f2c5fa4c6b8e08cce7649775ca99528925db2	f
routine	undraw	quotum.counters, numeric, boolean, text[], timestamp with time zone, timestamp with time zone, quotum.counter_key[]	4836bb4e836a9539677ca5e1921b6f349092ac219cb30abb1580b0edb7684fa2	f
routine	unit_price	jsonb	55fcd84de46c6c86090cd4056b493d89e28da511e46d565472e9edecba0a68a7	f
routine	unpaid	quotum.counters	330a1033d4650addba71c66e13b628306f6a3c73195364131b4ad9f8ffa255c6	f
routine	unpaid_subscriptions	text, text, timestamp with time zone	0c401a0d7f8ee9d429c5d7208908a8fc3fd0723a5ab8a108511abd642069e602	f
routine	update_other_windows	quotum.counter_key[], timestamp with time zone	b547bc37a95149a47fe8243d7ed0327ff5fddcc4590f9dd82b649d2347e52eed	f
routine	upgrade_plan	text, quotum.need[]	693595059358819252de8a8370016560ae86e440488bdfa7099660fa73b0ac7b	f
routine	usable_part	numeric, numeric	7163739bb748d17c5dab1d04c36326350dc6cdf79d14e247909721a252f09243	f
routine	usage_between	text, text, timestamp with time zone, timestamp with time zone, text, text	f739e486cd6282ce989ea89cc55b0b330b30c43450f5ecc651462d094b162a45	f
routine	usage_event	text, quotum.request, quotum.quota, numeric, text	e5f6177b94e8a7ddde81a70e336bb7fa963613fc2d96031d6e4a5ea1da276657	f
routine	used	quotum.counters	0ec4590aaacb8cda963f9e27df616d65e77e6c7e5baeae89115a51f625bd4ecc	f
routine	weeks_after	timestamp with time zone, integer, text	e8f094faac5727d75dd61f102a987daabd3af3e666c554b146a1ac6fe3508609	f
routine	whole_limit	quotum.counters	45150d9b3e012fe33ca176da591c29360c45c6e1cb0e896438a97b64841b5959	f
routine	with_add_ons	quotum.subscriptions, jsonb[]	1804b347cccd6278ac5f12ec8318472235fde76ce4ff85d28b6210778c066a51	f
routine	with_history	quotum.counters, quotum.counters, quotum.dimensions, boolean, timestamp with time zone	84e9c1bcc43fe3aeea4564dcac20d69535c3dcdc7cc14f84f7557ef1805b5bc5	f
routine	with_its_caps	text	4f0a4da66f016fe5cfa58157976d750a90a672335576e697dc54d74ef77612a2	f
routine	with_quotas	quotum.answer, quotum.step[], quotum.counters[], timestamp with time zone	f0199becba3b8fd321736bdee713ad4969a69e8cefc591a502d6bd1c468a454a	f
routine	with_reservation	quotum.answer, quotum.request, timestamp with time zone	fa47ae9d8b177fd514ade351099f7873993a6c495a06807ff9fa52d36c49d430	f
routine	with_short_window	quotum.counters, timestamp with time zone	29930160f5d56e59d1aab39da9896d287ec5893710337b11c8f0aa1fc822b50b	f
routine	with_spend_cap	quotum.counters, integer, timestamp with time zone, timestamp with time zone	dda89f21dca0b503dee70d5f429dad3905f6169efa896d4e28f00df5bc212a38	f
routine	without_entity	quotum.posting[], text, text[]	06f71c7d191df8b3c474e19952fbc8a922cec05aa122c0029e1b572b9c299332	f
trigger	append_only	billing_events	CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON quotum.billing_events FOR EACH STATEMENT EXECUTE FUNCTION quotum.refuse_event_change()	t
trigger	only_entity_goes	billing_events	CREATE TRIGGER only_entity_goes BEFORE UPDATE ON quotum.billing_events FOR EACH ROW WHEN ((to_jsonb(new.*) <> (to_jsonb(old.*) #- '{data,entity}'::text[]))) EXECUTE FUNCTION quotum.refuse_event_change()	t
trigger	queue_work	billing_events	CREATE TRIGGER queue_work AFTER INSERT ON quotum.billing_events REFERENCING NEW TABLE AS appended FOR EACH STATEMENT EXECUTE FUNCTION quotum.queue_work_for_events()	f
trigger	set_meters_back	deployment	CREATE TRIGGER set_meters_back AFTER UPDATE OF frozen_at ON quotum.deployment FOR EACH ROW EXECUTE FUNCTION quotum.set_meters_back()	f
trigger	relations	catalog	CREATE TRIGGER relations BEFORE INSERT OR UPDATE OF relations ON quotum.catalog FOR EACH ROW EXECUTE FUNCTION quotum.derive_relations()	t
trigger	revision	tenants	CREATE TRIGGER revision BEFORE UPDATE ON quotum.tenants FOR EACH ROW EXECUTE FUNCTION quotum.raise_own_revision()	t
trigger	revision	catalog	CREATE TRIGGER revision BEFORE UPDATE ON quotum.catalog FOR EACH ROW EXECUTE FUNCTION quotum.raise_own_revision()	t
trigger	revision	subscriptions	CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.subscriptions FOR EACH ROW EXECUTE FUNCTION quotum.raise_tenant_revision()	t
trigger	revision	grants	CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE OF tenant_id, dimension, expires_at, revoked_at, prepaid, refunded ON quotum.grants FOR EACH ROW EXECUTE FUNCTION quotum.raise_tenant_revision()	t
trigger	revision	overrides	CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.overrides FOR EACH ROW EXECUTE FUNCTION quotum.raise_tenant_revision()	t
trigger	revision	add_ons	CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.add_ons FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision()	t
trigger	revision	dimensions	CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.dimensions FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision()	t
trigger	revision	meters	CREATE TRIGGER revision AFTER INSERT OR UPDATE ON quotum.meters FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision()	t
trigger	revision	plans	CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.plans FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision()	t
trigger	revision	plan_limits	CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.plan_limits FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision()	t
trigger	revision_by_hand	grants	CREATE TRIGGER revision_by_hand AFTER UPDATE OF remaining ON quotum.grants FOR EACH ROW WHEN (pg_has_role(SESSION_USER, CURRENT_USER, 'MEMBER'::text)) EXECUTE FUNCTION quotum.raise_tenant_revision()	t
trigger	clock_set_back	deployment	CREATE TRIGGER clock_set_back AFTER UPDATE OF frozen_at ON quotum.deployment FOR EACH ROW WHEN ((COALESCE(new.frozen_at, clock_timestamp()) < COALESCE(old.frozen_at, clock_timestamp()))) EXECUTE FUNCTION quotum.raise_catalog_revision()	f
trigger	blank_features	catalog	CREATE TRIGGER blank_features BEFORE INSERT OR UPDATE OF default_plan, blank_features ON quotum.catalog FOR EACH ROW EXECUTE FUNCTION quotum.derive_blank_features()	f
trigger	history	subscriptions	CREATE TRIGGER history BEFORE INSERT OR DELETE OR UPDATE ON quotum.subscriptions FOR EACH ROW EXECUTE FUNCTION quotum.keep_rights()	f
trigger	history	overrides	CREATE TRIGGER history BEFORE INSERT OR DELETE OR UPDATE ON quotum.overrides FOR EACH ROW EXECUTE FUNCTION quotum.keep_rights()	f
trigger	barrier	counters	CREATE TRIGGER barrier AFTER INSERT OR UPDATE ON quotum.counters FOR EACH ROW WHEN (pg_has_role(SESSION_USER, CURRENT_USER, 'MEMBER'::text)) EXECUTE FUNCTION quotum.refuse_usage_past_limit()	t
trigger	count_at_commit	guard_parts	CREATE CONSTRAINT TRIGGER count_at_commit AFTER INSERT ON quotum.guard_parts DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION quotum.count_parts_at_commit()	t
trigger	claim_guarded_rows	tenants	CREATE TRIGGER claim_guarded_rows AFTER INSERT ON quotum.tenants REFERENCING NEW TABLE AS made FOR EACH STATEMENT EXECUTE FUNCTION quotum.claim_guarded_rows()	f
trigger	queue_alert_mail	billing_events	CREATE TRIGGER queue_alert_mail AFTER INSERT ON quotum.billing_events FOR EACH ROW WHEN ((new.type = ANY (ARRAY['quota.threshold_reached'::text, 'quota.low'::text, 'quota.denied'::text]))) EXECUTE FUNCTION quotum.queue_alert_mail()	f
trigger	keep_included	subscriptions	CREATE TRIGGER keep_included AFTER UPDATE OF plan, plan_version, quantity ON quotum.subscriptions FOR EACH ROW WHEN (((((old.plan <> new.plan) OR (old.plan_version <> new.plan_version)) OR (new.quantity < old.quantity)) AND (old.plan <> ''::text) AND (old.status = ANY (ARRAY['active'::text, 'trialing'::text, 'past_due'::text])))) EXECUTE FUNCTION quotum.keep_included()	f
trigger	closed_for_good	orders	CREATE TRIGGER closed_for_good BEFORE UPDATE ON quotum.orders FOR EACH ROW WHEN ((old.status <> 'open'::text)) EXECUTE FUNCTION quotum.refuse_closed_order_change()	f
trigger	erased_id	tenants	CREATE TRIGGER erased_id AFTER INSERT ON quotum.tenants FOR EACH ROW EXECUTE FUNCTION quotum.refuse_erased_id()	f
view	postings		{security_invoker=true} SELECT ledger.tenant_id,\n    ledger.id,\n    ledger.operation,\n    ledger.idempotency_key,\n    ledger.refunded_key,\n    ledger.occurred_at,\n    ledger.recorded_at,\n    posting.dimension,\n    posting.entity,\n    posting.window_start,\n    posting.amount,\n    posting.prepaid\n   FROM quotum.ledger,\n    LATERAL ( SELECT ledger.dimension,\n            ledger.entity,\n            ledger.window_start,\n            ledger.quantity AS amount,\n            ledger.prepaid\n        UNION ALL\n         SELECT (unnest.dimension COLLATE "C") AS dimension,\n            (unnest.entity COLLATE "C") AS entity,\n            unnest.window_start,\n            unnest.amount,\n            unnest.prepaid\n           FROM unnest(ledger.postings) unnest(dimension, entity, window_start, amount, rate, item, prepaid)\n          WHERE (ledger.postings IS NOT NULL)) posting;	f
view	uses		{security_invoker=true} SELECT ledger.tenant_id,\n    ledger.id,\n    ledger.occurred_at,\n    ledger.dimension AS action,\n    ledger.labels,\n    used.dimension,\n    used.quantity\n   FROM quotum.ledger,\n    LATERAL ( SELECT ledger.dimension,\n            ledger.quantity\n        UNION ALL\n         SELECT (unnest.dimension COLLATE "C") AS dimension,\n            unnest.amount\n           FROM unnest(ledger.postings) unnest(dimension, entity, window_start, amount, rate, item, prepaid)\n          WHERE ((ledger.postings IS NOT NULL) AND (unnest.dimension = ANY (( SELECT quotum.spendable() AS spendable)::text[])))) used\n  WHERE quotum.is_usage(ledger.operation);	f
view	lane_0		 SELECT;	f
view	lane_1		 SELECT;	f
view	lane_10		 SELECT;	f
view	lane_11		 SELECT;	f
view	lane_12		 SELECT;	f
view	lane_13		 SELECT;	f
view	lane_14		 SELECT;	f
view	lane_15		 SELECT;	f
view	lane_2		 SELECT;	f
view	lane_3		 SELECT;	f
view	lane_4		 SELECT;	f
view	lane_5		 SELECT;	f
view	lane_6		 SELECT;	f
view	lane_7		 SELECT;	f
view	lane_8		 SELECT;	f
view	lane_9		 SELECT;	f
view	lane_of_writers		 SELECT;	f
privilege	deployment	frozen_at	UPDATE	f
privilege	plan_versions		INSERT	f
privilege	plan_limits		INSERT	f
privilege	catalog		INSERT	f
privilege	catalog		UPDATE	f
privilege	plans		INSERT	f
privilege	plans		UPDATE	f
privilege	packs		INSERT	f
privilege	packs		UPDATE	f
privilege	dimensions		INSERT	f
privilege	dimensions		UPDATE	f
privilege	dimensions		DELETE	f
privilege	prices		INSERT	f
privilege	prices		UPDATE	f
privilege	prices		DELETE	f
privilege	add_ons		INSERT	f
privilege	add_ons		UPDATE	f
privilege	add_ons		DELETE	f
privilege	webhook_endpoints		INSERT	f
privilege	webhook_endpoints		UPDATE	f
privilege	sweep_runs		INSERT	f
privilege	sweep_runs		UPDATE	f
privilege	attempts		INSERT	f
privilege	meter_errors		INSERT	f
privilege	sign_ins		INSERT	f
privilege	sign_ins		UPDATE	f
privilege	sign_ins		DELETE	f
privilege	failed_sign_ins		INSERT	f
privilege	failed_sign_ins		UPDATE	f
privilege	failed_sign_ins		DELETE	f
privilege	stripe_meters		INSERT	f
privilege	settlement		UPDATE	f
privilege	lane_1		UPDATE	f
privilege	lane_10		UPDATE	f
privilege	lane_11		UPDATE	f
privilege	lane_12		UPDATE	f
privilege	lane_13		UPDATE	f
privilege	lane_14		UPDATE	f
privilege	lane_15		UPDATE	f
privilege	lane_2		UPDATE	f
privilege	lane_3		UPDATE	f
privilege	lane_4		UPDATE	f
privilege	lane_5		UPDATE	f
privilege	lane_6		UPDATE	f
privilege	lane_7		UPDATE	f
privilege	lane_8		UPDATE	f
privilege	lane_9		UPDATE	f
privilege	lane_of_writers		UPDATE	f
privilege	api_keys		INSERT	f
privilege	api_keys	revoked_at	UPDATE	f
privilege	billing_events		INSERT	f
privilege	idempotent_calls		INSERT	f
privilege	tenants		INSERT	f
privilege	tenants		UPDATE	f
privilege	gateway_events		INSERT	f
privilege	gateway_events		UPDATE	f
privilege	overrides		INSERT	f
privilege	overrides		UPDATE	f
privilege	overrides		DELETE	f
privilege	grants		INSERT	f
privilege	grants	revoked_at	UPDATE	f
privilege	subscriptions		INSERT	f
privilege	subscriptions		UPDATE	f
privilege	subscriptions		DELETE	f
privilege	trials		INSERT	f
privilege	trials		UPDATE	f
privilege	trials		DELETE	f
privilege	outbox		INSERT	f
privilege	outbox		UPDATE	f
privilege	outbox		DELETE	f
privilege	notices		INSERT	f
privilege	cost_batches		INSERT	f
privilege	cost_batches	tenant_id	UPDATE	f
privilege	cost_batches	reissues	UPDATE	f
privilege	cost_batches	identifier	UPDATE	f
privilege	cost_batches	customer_id	UPDATE	f
privilege	cost_batches	state	UPDATE	f
privilege	cost_batches	reason	UPDATE	f
privilege	cost_batches	detail	UPDATE	f
privilege	cost_batches	state_before_void	UPDATE	f
privilege	cost_batches	first_sent_at	UPDATE	f
privilege	cost_batches	last_sent_at	UPDATE	f
privilege	cost_batches	settled_at	UPDATE	f
privilege	cost_batches	external_reference	UPDATE	f
privilege	cost_batches	is_late	UPDATE	f
privilege	customers		INSERT	f
privilege	customers		UPDATE	f
privilege	products		INSERT	f
privilege	products		UPDATE	f
privilege	recurring_sales		INSERT	f
privilege	recurring_sales		UPDATE	f
privilege	orders		INSERT	f
privilege	orders		UPDATE	f
privilege	order_items		INSERT	f
privilege	order_items		UPDATE	f
privilege	order_items		DELETE	f
privilege	order_settings		INSERT	f
privilege	order_settings		UPDATE	f
privilege	order_settings		DELETE	f
privilege	stripe_items		INSERT	f
privilege	stripe_items		DELETE	f
privilege	stripe_items	is_reviewed	UPDATE	f
privilege	purchases		INSERT	f
\.

COPY quotum.ledger (tenant_id, id, window_start, quantity, used_after, occurred_at, recorded_at, operation, dimension, idempotency_key, reference, actor, correlation_id, refunded_key, postings, prepaid, entity, incarnation, labels) FROM stdin;
acme	1	2027-01-01 03:00:00+00	1600	1600	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	api_calls	first		key:key_1d7563579ee0741a9f65029e	89ee81be6471a639	\N	\N	\N		-1462478031	\N
acme	2	2027-01-15 12:00:00+00	250	250	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	tokens	first		key:key_1d7563579ee0741a9f65029e	89ee81be6471a639	\N	\N	\N		-1462478031	\N
acme	3	2027-01-01 03:00:00+00	1	1	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	exports	first		key:key_1d7563579ee0741a9f65029e	89ee81be6471a639	\N	\N	\N		-1462478031	\N
acme	4	2027-01-15 12:00:00+00	1	1	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	reports	first		key:key_1d7563579ee0741a9f65029e	89ee81be6471a639	\N	\N	\N		-1462478031	\N
acme	5	-infinity	1	1	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	imports	first		key:key_1d7563579ee0741a9f65029e	89ee81be6471a639	\N	\N	\N		-1462478031	\N
acme	6	2027-01-15 03:00:00+00	1	1	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	emails	observed		key:key_1d7563579ee0741a9f65029e	e5ee1ea613978df4	\N	\N	\N		-1462478031	\N
acme	7	-infinity	3	3	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	seats	seats		key:key_1d7563579ee0741a9f65029e	5edd4db1639285a9	\N	\N	\N		-1462478031	\N
acme	8	-infinity	-1	2	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	release	seats	seat		key:key_1d7563579ee0741a9f65029e	e4af627447e43959	\N	\N	\N		-1462478031	\N
acme	9	2027-01-01 03:00:00+00	-5	1595	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	refund	api_calls	refund		key:key_1d7563579ee0741a9f65029e	3f31fa6165723839	first	\N	\N		-1462478031	\N
acme	10	2027-01-01 03:00:00+00	13	14	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	exports	granted		key:key_1d7563579ee0741a9f65029e	c3f88e24e36d2b95	\N	\N	\N		-1462478031	\N
acme	11	-infinity	2	3	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	record	imports	recorded		key:key_1d7563579ee0741a9f65029e	307b5486a53293df	\N	\N	\N		-1462478031	\N
acme	12	2027-01-15 12:00:00+00	1	2	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	set	reports		counted again	key:key_1d7563579ee0741a9f65029e	c21d5c0f144eb04f	\N	\N	\N		-1462478031	\N
acme	13	2027-01-01 03:00:00+00	40	1635	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	reserve	api_calls	held		key:key_1d7563579ee0741a9f65029e	09f5be2d17d91726	\N	\N	\N		-1462478031	\N
builder	14	-infinity	3	3	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	recount	projects			guard:quotum_owner	xact_785	\N	\N	\N		-1462478031	\N
studio	15	2027-01-11 00:00:00+00	10	10	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	images	drawn		key:key_1d7563579ee0741a9f65029e	a2c32f0dda2e955e	\N	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",40,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",40,4,1,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",40,4,1,)","(member_credits,ana,\\"2027-01-01 00:00:00+00\\",40,4,1,)"}	\N		-1462478031	{"entity.member": "ana", "property.model": "large"}
studio	16	2027-01-15 12:00:00+00	1001	1001	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	words	drawn		key:key_1d7563579ee0741a9f65029e	a2c32f0dda2e955e	\N	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",0.25025,0.00025,2,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",0.25025,0.00025,2,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",0.25025,0.00025,2,)","(member_credits,ana,\\"2027-01-01 00:00:00+00\\",0.25025,0.00025,2,)"}	\N		-1462478031	{"entity.member": "ana", "property.model": "large"}
studio	17	2027-01-11 00:00:00+00	-1	9	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	refund	images	blurred		key:key_1d7563579ee0741a9f65029e	2ca62fe5d56afdae	drawn	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",-4.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",-4.00000,4,1,)","(member_credits,ana,\\"2027-01-01 00:00:00+00\\",-4.00000,4,1,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",-4.00000,4,1,)"}	\N		-1462478031	{"entity.member": "ana", "property.model": "large"}
studio	18	2027-01-11 00:00:00+00	20	29	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	images	past the daily cap		key:key_1d7563579ee0741a9f65029e	ba266aacffe2bb6c	\N	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",80.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",23.74975,4,1,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",80.00000,4,1,)","(member_credits,bo,\\"2027-01-01 00:00:00+00\\",80,4,1,)"}	\N		-1462478031	{"entity.member": "bo", "property.model": "small"}
studio	19	2027-01-11 00:00:00+00	2	31	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	images	a last picture		key:key_1d7563579ee0741a9f65029e	7b3c9719a4417695	\N	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",8.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",0.00000,4,1,)","(session_credits,\\"\\",\\"2027-01-15 12:00:00+00\\",8,4,1,)","(member_credits,\\"\\",\\"2027-01-01 00:00:00+00\\",8,4,1,)"}	\N		-1462478031	{}
studio	20	2027-01-15 12:00:00+00	60	60	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	consume	minutes	a long call		key:key_1d7563579ee0741a9f65029e	cc02dabf9d959542	\N	\N	20		-1462478031	\N
studio	21	-infinity	2	2	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	recount	boards			guard:quotum_owner	xact_838	\N	{"(workspace_boards,sales,-infinity,1,1,1,)","(workspace_boards,design,-infinity,1,1,1,)"}	\N		-1462478031	\N
studio	22	2027-01-27 12:00:00+00	9001	9001	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	consume	words	from carried units		key:key_1d7563579ee0741a9f65029e	a5687c03d7afc5ab	\N	{"(credits,\\"\\",\\"2027-01-25 00:00:00+00\\",2.25025,0.00025,1,)","(daily_credits,\\"\\",\\"2027-01-27 00:00:00+00\\",2.25025,0.00025,1,)","(session_credits,\\"\\",\\"2027-01-27 12:00:00+00\\",2.25025,0.00025,1,)","(member_credits,ana,\\"2027-01-01 00:00:00+00\\",2.25025,0.00025,1,)"}	\N		-1462478031	{"entity.member": "ana", "property.model": "small"}
studio	23	2027-01-01 00:00:00+00	3	3	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	consume	requests	a burst		key:key_1d7563579ee0741a9f65029e	31607c892d31674d	\N	{"(requests_per_minute,\\"\\",\\"2027-01-27 12:00:00+00\\",3,1,1,)"}	\N		-1462478031	\N
studio	24	2027-01-27 12:00:00+00	7	7	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	consume	searches	a burst		key:key_1d7563579ee0741a9f65029e	31607c892d31674d	\N	\N	\N		-1462478031	\N
studio	25	2027-01-11 00:00:00+00	1	32	2027-01-15 12:00:00+00	2027-01-27 12:00:00+00	record	images	late		key:key_1d7563579ee0741a9f65029e	bea8343c42087ee1	\N	{"(credits,\\"\\",\\"2027-01-11 00:00:00+00\\",4.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-15 00:00:00+00\\",0.00000,4,1,)","(member_credits,bo,\\"2027-01-01 00:00:00+00\\",4,4,1,)"}	\N		-1462478031	{"entity.member": "bo"}
studio	26	2027-01-25 00:00:00+00	5	5	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	reserve	images	drawing		key:key_1d7563579ee0741a9f65029e	f7144f9eee0f2684	\N	{"(credits,\\"\\",\\"2027-01-25 00:00:00+00\\",20.00000,4,1,)","(daily_credits,\\"\\",\\"2027-01-27 00:00:00+00\\",20.00000,4,1,)","(session_credits,\\"\\",\\"2027-01-27 12:00:00+00\\",20.00000,4,1,)","(member_credits,bo,\\"2027-01-01 00:00:00+00\\",20,4,1,)"}	\N		-1462478031	{"entity.member": "bo", "property.model": "large"}
studio	27	2027-01-01 00:00:00+00	50	53	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	reserve	requests	lease_block		key:key_1d7563579ee0741a9f65029e	e85026bd82244817	\N	{"(requests_per_minute,\\"\\",\\"2027-01-27 12:00:00+00\\",50,1,1,)"}	\N		-1462478031	\N
studio	28	2027-01-01 00:00:00+00	20	73	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	settle	requests	lease_block		key:key_1d7563579ee0741a9f65029e	aeaaa9ac4abec85a	\N	{"(requests_per_minute,\\"\\",\\"2027-01-27 12:00:00+00\\",20,1,1,)"}	\N		-1462478031	\N
at-stripe	29	2027-01-15 12:00:00+00	130	130	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	consume	tokens	discounted		key:key_1d7563579ee0741a9f65029e	d53129a900bf7eb0	\N	\N	\N		-1462478031	\N
acme	30	2027-01-15 12:00:00+00	7	257	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	consume	tokens	unsettled		key:key_1d7563579ee0741a9f65029e	eb63c5cdb5cf5004	\N	\N	\N		-1462478031	\N
\.

COPY quotum.ledger_positions (only_row, summed_through, dropped_through, dropped_before) FROM stdin;
t	29	0	\N
\.

COPY quotum.meter_errors (event_id, code, count, received_at) FROM stdin;
evt_4b902ad2740d43d5bf1a095fa85abe97	no_meter	1	2027-01-27 12:00:00+00
\.

COPY quotum.meters (id, dimension, event_name, included, since, since_entry, until, until_entry, stripe_price_ids) FROM stdin;
f331c7c0-705a-4a12-96f7-10fa9cb1f922	tokens	tokens_used	10	2027-01-15 12:00:00+00	0	\N	\N	{}
41bb89d0-fdd0-40f4-a914-9f4ff44728f5	minutes	minutes_used	0	2027-01-15 12:00:00+00	0	\N	\N	{price_minutes}
\.

COPY quotum.notices (tenant_id, subscription_id, kind, about, day, renewed_by, noted_at) FROM stdin;
owing	sub_2e396ca13a7cb0637544bc14	dunning	2027-01-15 12:00:00+00	1	\N	2027-01-17 12:00:00+00
trial	sub_24174dffdde58b1fcdc4a607	trial_warning	2027-01-29 13:00:00+00	0	\N	2027-01-27 12:00:00+00
club	sub_f2494633b6ca5c60127f6e4c	membership_expiry	2027-01-21 00:00:00+00	0	\N	2027-01-27 12:00:00+00
\.

COPY quotum.order_items (tenant_id, recurring_sale_id, month, order_id, product_id, product_name, quantity, unit_price_minor, discount_percent, total_minor, installment, payment_method, payment_link, sequence) FROM stdin;
acme	sale_eb5c1a8933e73924692da65f	2027-01-01	ord_6aeb55ee553b4914a4eb4b2a8af654a7	prd_c37c4dd8b45883a83e6082f0	Old	2	1000	0	2000	1			1
acme	sale_7b1edc02066e2b8275ba918b	2027-01-01	ord_20b8c5a209b448f9a99a5396c4293bb3	prd_32de27bf80e160a65c2413e0	Lessons	2	1000	10	1800	1			2
\.

COPY quotum.order_settings (tenant_id, send_emails) FROM stdin;
acme	t
\.

COPY quotum.orders (tenant_id, id, customer_id, currency, due_on, status, total_minor, items_total_minor, fixed_amount, created_at, closed_at, sequence) FROM stdin;
acme	ord_6aeb55ee553b4914a4eb4b2a8af654a7	cst_9b4f94579e7e10c9cb4c6789	BRL	2027-01-15	canceled	2000	2000	f	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	1
acme	ord_20b8c5a209b448f9a99a5396c4293bb3	cst_7e3a2613301c3ec61dc2856c	BRL	2027-01-20	paid	1800	1800	f	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	2
\.

COPY quotum.outbox (id, tenant_id, kind, queue, subject, payload, status, attempts, failures, detail, created_at, due_at, finished_at, leased_by, leased_until, is_wanted_again, sequence) FROM stdin;
msg_61cd101f612d4722ae5b25d634feb0b2	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 16, "data": {"used": "14", "limit": "17", "dimension": "exports", "window_end": "2028-01-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "c3f88e24e36d2b95", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.032584+00	2027-01-15 12:00:00+00	\N	\N	f	16
msg_3662b7cf719448cebdcdb4ed42cacd93	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 19, "data": {"used": "3", "limit": "2", "quantity": "2", "dimension": "imports"}, "type": "quota.recorded_past_limit", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "307b5486a53293df", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.040586+00	2027-01-15 12:00:00+00	\N	\N	f	19
msg_2a096209ecd84bf4b292e448022f5dcf	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 90, "data": {"used": "10", "dimension": "images", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a2c32f0dda2e955e", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.103855+00	2027-01-15 12:00:00+00	\N	\N	f	109
msg_8aa625f1fbbc464e93aae27e8044cb62	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 91, "data": {"used": "40", "limit": "120", "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a2c32f0dda2e955e", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.046395+00	2027-01-15 12:00:00+00	\N	\N	f	110
msg_8b382ba3c11f4355b18174e6884b864d	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 96, "data": {"used": "37", "limit": "120", "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.denied", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "limit_exceeded", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "63f5167919b4230d", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.040548+00	2027-01-15 12:00:00+00	\N	\N	f	116
msg_8506341e466f4c559dea94707f2fa39d	studio	mail	mail	\N	{"data": {"used": "40", "limit": "120", "percent": 25, "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.threshold_reached", "reason": ""}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.132537+00	2027-01-15 12:00:00+00	\N	\N	f	107
msg_9392ed9aa642412bbe381488371c502d	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 6, "data": {"used": "1600", "limit": "2000", "dimension": "api_calls", "window_end": "2027-02-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "89ee81be6471a639", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.072668+00	2027-01-15 12:00:00+00	\N	\N	f	6
msg_9a1f3765deea4fc78188231721223e1e	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 9, "data": {"used": "1", "limit": "4", "dimension": "reports", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "89ee81be6471a639", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.137246+00	2027-01-15 12:00:00+00	\N	\N	f	9
msg_e29c8594c4d748e989a7af473257f381	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 4, "data": {"plan": "pro", "add_ons": {"more_calls": 2}, "quantity": 3, "plan_version": 1}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "acme", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "675cec5ecac47e5f", "subscription_id": "sub_ac65c5d9d5f22b1c149f9b7c"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.08271+00	2027-01-15 12:00:00+00	\N	\N	f	4
msg_e4fe023cd0764186bf2c26fb087da801	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 18, "data": {"used": "3", "limit": "2", "dimension": "imports"}, "type": "quota.exhausted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "307b5486a53293df", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.066544+00	2027-01-15 12:00:00+00	\N	\N	f	18
msg_14024f36f8a644f299f2bae61d771881	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 21, "data": {"kind": "limit", "name": "reports", "value": "9", "expires_at": null}, "type": "override.set", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "promised", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "4bf6ab1d3137fc5d", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.067986+00	2027-01-15 12:00:00+00	\N	\N	f	21
msg_27791fdb16a746c482c910adcf1e342e	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 43, "data": {"plan": "pro", "cancel_at": "2027-02-15T12:00:00Z"}, "type": "subscription.cancel_scheduled", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "schedule cancel", "tenant_id": "leaving", "to_status": "active", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "d6904ba50929d18e", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.001188+00	2027-01-15 12:00:00+00	\N	\N	f	47
msg_77d5c4770213444abf194aa6c066cee2	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 44, "data": {"plan": "pro"}, "type": "subscription.cancel_undone", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "undo cancel", "tenant_id": "leaving", "to_status": "active", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "b07bc7f01ab0e9b3", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.018992+00	2027-01-15 12:00:00+00	\N	\N	f	48
msg_3a3864d2e8754ba7a2f6c6de656c3ad4	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 41, "data": {"plan": "pro", "add_ons": {}, "quantity": 2, "from_plan": "pro", "plan_version": 1}, "type": "plan.changed", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "change plan", "tenant_id": "leaving", "to_status": "active", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "abf974651312ae98", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.08785+00	2027-01-15 12:00:00+00	\N	\N	f	45
msg_e3d3997abd984e5da20a55120ba00273	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 45, "data": {"plan": "pro", "cancel_at": "2027-02-15T12:00:00Z"}, "type": "subscription.cancel_scheduled", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "schedule cancel", "tenant_id": "leaving", "to_status": "active", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "b6aa4ce5b037c9ef", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.089764+00	2027-01-15 12:00:00+00	\N	\N	f	49
msg_feff2a3eb9134fdb92b312702eb8d88c	renewing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 46, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "renewing", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "1d3899b789e0c60f", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.027079+00	2027-01-15 12:00:00+00	\N	\N	f	50
msg_37aa74c3b9b148ec91badf20924b0311	renewing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 47, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "renewing", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "915465f3ea4cdbbf", "subscription_id": "sub_68ec32ff3d4eb721bb02b7da"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.080406+00	2027-01-15 12:00:00+00	\N	\N	f	52
msg_1b1b745f6b4747449c130e652140bf9b	left	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 55, "data": {"plan": "pro", "cause": "payment"}, "type": "subscription.transition_rejected", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "payment does not apply to a subscription that is canceled", "tenant_id": "left", "to_status": "canceled", "from_status": "canceled", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "26fd0955502dd182", "subscription_id": "sub_1da5bfefff36ba01e9076117"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.113465+00	2027-01-15 12:00:00+00	\N	\N	f	62
msg_8e5e719958074831b9f8df55aa96dbf8	mistaken	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 49, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "mistaken", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "02189152fc517893", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.143314+00	2027-01-15 12:00:00+00	\N	\N	f	54
msg_28f17b7d29c3472985e360edd2947f80	mistaken	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 50, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "mistaken", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "6966fa058c33f574", "subscription_id": "sub_72bee5d18924da2efeb3497b"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.129379+00	2027-01-15 12:00:00+00	\N	\N	f	56
msg_2df16db802134b829bb73fbc78bc54da		webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 60, "data": {"table": "public.projects", "dimension": "projects"}, "type": "guard.installed", "actor": "guard:quotum_owner", "reason": "", "tenant_id": "", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "xact_785", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.040277+00	2027-01-15 12:00:00+00	\N	\N	f	69
msg_27da089006cc4c06bbde7e0876ec4a82	at-stripe	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 64, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "at-stripe", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "b60775d65ced134b", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.078893+00	2027-01-15 12:00:00+00	\N	\N	f	73
msg_3ae6f86a39714044aac434e96c7f3744		webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 86, "data": {"table": "public.drafts", "dimension": "projects"}, "type": "guard.installed", "actor": "guard:quotum_owner", "reason": "", "tenant_id": "", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "xact_815", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.144085+00	2027-01-15 12:00:00+00	\N	\N	f	101
msg_31c3220eb93343fea0896083881fcbcc	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 82, "data": {"due_on": "2027-01-15", "currency": "BRL", "order_id": "ord_6aeb55ee553b4914a4eb4b2a8af654a7", "customer_id": "cst_9b4f94579e7e10c9cb4c6789", "total_minor": "2000", "items_total_minor": "2000"}, "type": "order.canceled", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "9f85dc9e9804239f", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.012277+00	2027-01-15 12:00:00+00	\N	\N	f	97
msg_9590876d0ecf4ee9b665cad453eb4b30	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 85, "data": {"product_id": "prd_c37c4dd8b45883a83e6082f0"}, "type": "product.deleted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "ce2d520f8d43998e", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.039068+00	2027-01-15 12:00:00+00	\N	\N	f	100
msg_cfdb457ad136412ba22752ca510b1270	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 83, "data": {"recurring_sale_id": "sale_eb5c1a8933e73924692da65f"}, "type": "recurring_sale.deleted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "459083158221a697", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.109062+00	2027-01-15 12:00:00+00	\N	\N	f	98
msg_d32edeb79ba745e2abfa72f73bf86225	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 84, "data": {"customer_id": "cst_9b4f94579e7e10c9cb4c6789"}, "type": "customer.deleted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "d184ca2eb261ff1a", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.134366+00	2027-01-15 12:00:00+00	\N	\N	f	99
msg_86d2104bff8744fd8eaf098bd142a04d		webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 87, "data": {"table": "public.drafts", "dimension": "projects"}, "type": "guard.removed", "actor": "guard:quotum_owner", "reason": "", "tenant_id": "", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "xact_817", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.137625+00	2027-01-15 12:00:00+00	\N	\N	f	102
msg_109c294cc3014f0da1e527edeac41529		webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 113, "data": {"table": "public.boards", "dimension": "boards"}, "type": "guard.installed", "actor": "guard:quotum_owner", "reason": "", "tenant_id": "", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "xact_838", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.041202+00	2027-01-15 12:00:00+00	\N	\N	f	137
msg_1e916231cfa9495eb3263ae8bb496aa4	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 112, "data": {"used": "2", "quantity": "2", "dimension": "boards"}, "type": "quota.usage_set", "actor": "guard:quotum_owner", "reason": "counted from guarded rows", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "xact_838", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.036136+00	2027-01-15 12:00:00+00	\N	\N	f	136
msg_26d1c1b10fbd49e18e35de4345235615	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 88, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "e8a6ace69351cee9", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.111134+00	2027-01-15 12:00:00+00	\N	\N	f	103
msg_043ccf32b9ad4d07bac1d9b0a976dbf6	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 103, "data": {"used": "60", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-16T00:00:00Z", "window_start": "2027-01-15T00:00:00Z"}, "type": "quota.exhausted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "ba266aacffe2bb6c", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.0452+00	2027-01-15 12:00:00+00	\N	\N	f	127
msg_bd67aafee69c460f97224e67b039bc9f	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 110, "data": {"used": "60", "limit": "65", "dimension": "minutes", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "cc02dabf9d959542", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.137165+00	2027-01-15 12:00:00+00	\N	\N	f	134
msg_e419908830934e14abd08f2a82f61997	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 111, "data": {"used": "60", "limit": "65", "dimension": "minutes", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "cc02dabf9d959542", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.039675+00	2027-01-15 12:00:00+00	\N	\N	f	135
msg_47267e8d348f4ac49a55363b70f026df	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 116, "data": {"used": "3", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-28T00:00:00Z", "window_start": "2027-01-27T00:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "a5687c03d7afc5ab", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.042909+00	2027-01-27 12:00:00+00	\N	\N	f	141
msg_dbd54b8725084c5caee794ad68be2327	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 115, "data": {"used": "3", "limit": "605", "dimension": "credits", "window_end": "2027-02-01T00:00:00Z", "window_start": "2027-01-25T00:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "a5687c03d7afc5ab", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.131396+00	2027-01-27 12:00:00+00	\N	\N	f	140
msg_e8a11a8ddc314efeb1eaf3daf80a7d3f	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 117, "data": {"used": "39", "limit": "50", "entity": "ana", "dimension": "member_credits", "window_end": "2027-02-01T00:00:00Z", "window_start": "2027-01-01T00:00:00Z"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "a5687c03d7afc5ab", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.099925+00	2027-01-27 12:00:00+00	\N	\N	f	142
msg_eb02c85536dc44bd9348c183da700268	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 118, "data": {"used": "3", "limit": "100000", "dimension": "requests", "window_end": "2027-04-01T00:00:00Z", "window_start": "2027-01-01T00:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "31607c892d31674d", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.068617+00	2027-01-27 12:00:00+00	\N	\N	f	143
msg_85fe2d6a92734cb8a0d9d00eaee2ed4d	studio	mail	mail	\N	{"data": {"used": "37", "limit": "120", "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.denied", "reason": "limit_exceeded"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.104377+00	2027-01-15 12:00:00+00	\N	\N	f	115
msg_77d5f4b85c1c41cc9c4c291d3f5647aa	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 15, "data": {"grant_id": "grt_50d2ca74e3aa0ad7f21d6382", "quantity": "5", "dimension": "exports", "remaining": "5", "expires_at": "2027-06-01T00:00:00Z"}, "type": "grant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "goodwill", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "0762b40da21f2aab", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.119551+00	2027-01-15 12:00:00+00	\N	\N	f	15
msg_818b8aa4327249278e5fb165daabfc00	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 8, "data": {"used": "1", "limit": "12", "dimension": "exports", "window_end": "2028-01-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "89ee81be6471a639", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.029472+00	2027-01-15 12:00:00+00	\N	\N	f	8
msg_8e36486393724a30b06d79f6a8e9c9e0	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 5, "data": {"used": "1600", "limit": "2000", "dimension": "api_calls", "window_end": "2027-02-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "89ee81be6471a639", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.074559+00	2027-01-15 12:00:00+00	\N	\N	f	5
msg_e402222eed304b91965bcb37bfadd19c	studio	mail	mail	\N	{"data": {"used": "40", "below": "90", "limit": "120", "dimension": "credits", "remaining": "80", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.low", "reason": ""}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.021812+00	2027-01-15 12:00:00+00	\N	\N	f	108
msg_1b00c47ac8e34f6e9d8a15ed4dc3b3bc	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 109, "data": {"amount_minor": "300"}, "type": "spend_cap.set", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "budget", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "ed37d94134bb3119", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.078612+00	2027-01-15 12:00:00+00	\N	\N	f	133
msg_2c749849b69548f4a72b9e0d2492ee87	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 108, "data": {"grant_id": "grt_eedff3c9a67cc1b035453faa", "quantity": "20", "dimension": "minutes", "remaining": "20", "expires_at": null}, "type": "grant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "goodwill", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "660b403c3b5e10a9", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.06828+00	2027-01-15 12:00:00+00	\N	\N	f	132
msg_5c0b928a83a2432187443a35c0521d32	club	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 130, "data": {"fields": ["name"], "changes": {}}, "type": "tenant.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "club", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "59c086a0032ada8d", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.084577+00	2027-01-27 12:00:00+00	\N	\N	f	159
msg_1aa56e5f7ac74ff493c9b6dcbb73100f	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 129, "data": {"due_on": "2027-01-20", "currency": "BRL", "order_id": "ord_20b8c5a209b448f9a99a5396c4293bb3", "customer_id": "cst_7e3a2613301c3ec61dc2856c", "total_minor": "1800", "items_total_minor": "1800"}, "type": "order.paid", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "5f33a97315802cd8", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.042935+00	2027-01-27 12:00:00+00	\N	\N	f	158
msg_ef8b3a8a87be4c70939da5e8ccc7e368	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 132, "data": {"fields": ["locale"], "changes": {"locale": {"to": "pt-BR", "from": "en"}}}, "type": "tenant.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "2c19b02ac1839f81", "subscription_id": null}	pending	0	0		2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	\N	\N	\N	f	163
msg_822139be99e04167847ffa3b479ba104		replay	replay	\N	{"plans": false}	pending	0	0		2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	\N	\N	\N	f	164
msg_0c2d37eaaedd4966821f96c31043cbf4	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 7, "data": {"used": "250", "limit": "5000", "dimension": "tokens", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "89ee81be6471a639", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.03353+00	2027-01-15 12:00:00+00	\N	\N	f	7
msg_10bbf310b2134427a1985d67e9d0ee94	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 12, "data": {"used": "1", "limit": "0", "observed": true, "dimension": "emails", "window_end": "2027-01-16T03:00:00Z", "window_start": "2027-01-15T03:00:00Z"}, "type": "quota.exhausted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "e5ee1ea613978df4", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.112842+00	2027-01-15 12:00:00+00	\N	\N	f	12
msg_38443b73d4754a51b936e0deb3a6bf8c	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 3, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "05bb42e9ce77ad12", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.117259+00	2027-01-15 12:00:00+00	\N	\N	f	2
msg_40673f6eff8245fda586ecddefeaff51	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 10, "data": {"used": "1", "limit": "0", "observed": true, "dimension": "emails", "window_end": "2027-01-16T03:00:00Z", "window_start": "2027-01-15T03:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "e5ee1ea613978df4", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.137764+00	2027-01-15 12:00:00+00	\N	\N	f	10
msg_5d5aabf39f014fbba3c776adf0f39c5a	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 14, "data": {"used": "1595", "limit": "2000", "quantity": "5", "dimension": "api_calls", "window_end": "2027-02-01T03:00:00Z", "window_start": "2027-01-01T03:00:00Z"}, "type": "quota.refunded", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "3f31fa6165723839", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.122371+00	2027-01-15 12:00:00+00	\N	\N	f	14
msg_67912e389470437ba14eecea661f4cf4	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 17, "data": {"used": "3", "limit": "2", "dimension": "imports"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "307b5486a53293df", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.062245+00	2027-01-15 12:00:00+00	\N	\N	f	17
msg_4bb7de5ca868460dbcba58cd7f92b96f	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 23, "data": {"kind": "limit", "name": "seats", "value": "99", "expires_at": null}, "type": "override.deleted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "x", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "14c3960fe3c14e48", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.009484+00	2027-01-15 12:00:00+00	\N	\N	f	23
msg_d1b2ba3ef5244f0eb4a3bea429ba4b14	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 13, "data": {"used": "3", "limit": "4", "dimension": "seats"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "5edd4db1639285a9", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.033143+00	2027-01-15 12:00:00+00	\N	\N	f	13
msg_eb24370a7eb8458cb95da83cee9be39b	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 11, "data": {"used": "1", "limit": "0", "observed": true, "dimension": "emails", "window_end": "2027-01-16T03:00:00Z", "window_start": "2027-01-15T03:00:00Z"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "e5ee1ea613978df4", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.11362+00	2027-01-15 12:00:00+00	\N	\N	f	11
msg_99bea6f704e74003ae26168a2a0e05cd	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 37, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "leaving", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "cd6ded4c0177bfbd", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.052132+00	2027-01-15 12:00:00+00	\N	\N	f	40
msg_e383706beb4f41ca960ca74e567f194b	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 39, "data": {"plan": "pro"}, "type": "payment.failed", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "failed payment", "tenant_id": "leaving", "to_status": "past_due", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "4b7963077d2c00ad", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.071629+00	2027-01-15 12:00:00+00	\N	\N	f	43
msg_4cd2d8ad344a4118b24128fe4fac4fe7	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 20, "data": {"used": "2", "limit": "4", "quantity": "1", "dimension": "reports", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}, "type": "quota.usage_set", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "counted again", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "c21d5c0f144eb04f", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.131747+00	2027-01-15 12:00:00+00	\N	\N	f	20
msg_6b1feef708ad4e8d8f49912f0e28d3d4	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 22, "data": {"kind": "limit", "name": "seats", "value": "99", "expires_at": null}, "type": "override.set", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "promised", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "7f24f060a977e2f9", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.023723+00	2027-01-15 12:00:00+00	\N	\N	f	22
msg_e238b35a19fe4cbd98dfa95921ad48a1	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 24, "data": {"grant_id": "grt_b9c977a116dcc65049fa1823", "quantity": "1", "dimension": "api_calls", "remaining": "1", "expires_at": null}, "type": "grant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "goodwill", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "5241f9e3c3b8b66d", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.006864+00	2027-01-15 12:00:00+00	\N	\N	f	24
msg_8e451297efbc4279989d702e4fa48acd	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 36, "data": {"plan": "pro"}, "type": "payment.failed", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "failed payment", "tenant_id": "owing", "to_status": "past_due", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "bd33f02bbe2a60dc", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.005707+00	2027-01-15 12:00:00+00	\N	\N	f	39
msg_0d7060ac2ffa4cb6bf4b657e9a0f4ca4	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 33, "data": {"plan": "pro"}, "type": "subscription.activated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "payment", "tenant_id": "owing", "to_status": "active", "from_status": "incomplete", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "beed4a78cbb7462e", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.135676+00	2027-01-15 12:00:00+00	\N	\N	f	36
msg_655510afbef7461599a7258a849fd4fb	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 40, "data": {"plan": "pro"}, "type": "payment.recovered", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "payment", "tenant_id": "leaving", "to_status": "active", "from_status": "past_due", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "4e72091970d9e53a", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.030227+00	2027-01-15 12:00:00+00	\N	\N	f	44
msg_92abae0c968147089ab4fd19d5652ae0	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 34, "data": {"plan": "pro"}, "type": "subscription.paused", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "pause", "tenant_id": "owing", "to_status": "paused", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a2079db705c2d4e5", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.02724+00	2027-01-15 12:00:00+00	\N	\N	f	37
msg_6cf1ef00b5b745faab355677409515c4	trial	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 27, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1, "trial_ends_at": "2027-01-29T12:00:00Z"}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "trial", "to_status": "trialing", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "c26cdd84fa674e86", "subscription_id": "sub_24174dffdde58b1fcdc4a607"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.107529+00	2027-01-15 12:00:00+00	\N	\N	f	28
msg_96fe372217104760b8166eae056ea077	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 25, "data": {"grant_id": "grt_b9c977a116dcc65049fa1823", "quantity": "1", "dimension": "api_calls", "remaining": "1", "expires_at": null}, "type": "grant.revoked", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "a mistake", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "529542004189d0b9", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.022719+00	2027-01-15 12:00:00+00	\N	\N	f	25
msg_a3d15ee478674835b1824a71c6cff6c2	club	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 29, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "club", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "7f60103bb2c2265d", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.062064+00	2027-01-15 12:00:00+00	\N	\N	f	30
msg_b4b59e9cb2584399a08eef6e8f1e41a4	club	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 30, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "valid_until": "2027-01-20", "plan_version": 1}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "club", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "6d47af59dbe030d0", "subscription_id": "sub_f2494633b6ca5c60127f6e4c"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.030238+00	2027-01-15 12:00:00+00	\N	\N	f	32
msg_37f69150802b4cce8d5a48d8f0495c66	trial	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 28, "data": {"plan": "pro", "trial_ends_at": "2027-01-29T13:00:00Z"}, "type": "trial.extended", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "asked", "tenant_id": "trial", "to_status": "trialing", "from_status": "trialing", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "af91e44a2d253ea5", "subscription_id": "sub_24174dffdde58b1fcdc4a607"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.070217+00	2027-01-15 12:00:00+00	\N	\N	f	29
msg_c2ab27beb61d43ca8aa40482371dbc74	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 32, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "owing", "to_status": "incomplete", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "c72c340aae585749", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.1236+00	2027-01-15 12:00:00+00	\N	\N	f	35
msg_d4f8e017a7824a4ba3c2bdb4f2175393	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 31, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "owing", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a744b9ddfeba6570", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.077794+00	2027-01-15 12:00:00+00	\N	\N	f	33
msg_dfd90511f26c4352813de1a853d71f8b	trial	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 26, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "trial", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "16e2aefa039ce6ba", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.109972+00	2027-01-15 12:00:00+00	\N	\N	f	26
msg_33ed08908ef843598ebf39f32abd14d5	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 42, "data": {"at": "2027-02-15T12:00:00Z", "plan": "free", "interval": "month", "from_plan": "pro", "plan_version": 1}, "type": "plan.change_scheduled", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "schedule plan change", "tenant_id": "leaving", "to_status": "active", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "cbde0b3c76886296", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.059226+00	2027-01-15 12:00:00+00	\N	\N	f	46
msg_a0545c214c784edab57ef89daa403c72	renewing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 48, "data": {"plan": "pro"}, "type": "payment.succeeded", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "payment", "tenant_id": "renewing", "to_status": "active", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "16aa34b800d53578", "subscription_id": "sub_68ec32ff3d4eb721bb02b7da"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.117578+00	2027-01-15 12:00:00+00	\N	\N	f	53
msg_e9f25ad112be4acfbac8212777312fb2	leaving	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 38, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "leaving", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "83b1122cfb537d86", "subscription_id": "sub_369346a0703e3c8f51ed29cb"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.022056+00	2027-01-15 12:00:00+00	\N	\N	f	42
msg_6f8ba960412e41c2b6c4630cb5f6a54a		webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 62, "data": {"key_id": "key_a1dd53c7de7e9c5ebfca6704", "scopes": ["read"]}, "type": "api_key.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "b2c5f546f90d11aa", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.05384+00	2027-01-15 12:00:00+00	\N	\N	f	71
msg_3a426d24a3af46b49cdc237862ee7cf6	at-stripe	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 66, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1, "gateway_subscription_id": "sub_of_cus_stripe"}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "customer.subscription.updated evt_a0efd61fc17a4a77811ad7948b81ea52", "tenant_id": "at-stripe", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "cbf656109576ffd1", "subscription_id": "sub_0c5661e5f720299d95e0ebac"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.05465+00	2027-01-15 12:00:00+00	\N	\N	f	77
msg_16f7d51772b843ba905a2dae451195dc	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 73, "data": {"send_emails": true}, "type": "order_settings.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "6c63cac55b3ec8a7", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.020123+00	2027-01-15 12:00:00+00	\N	\N	f	88
msg_43f9e6a24b6044c398530c98a04383a3	at-asaas	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 68, "data": {"plan": "pro", "fields": ["status", "period_start", "period_end", "activated_at"], "changes": {"status": {"to": "active", "from": "incomplete"}, "period_end": {"to": "2027-02-15T03:00:00Z", "from": null}, "activated_at": {"to": "2027-01-15T12:00:00Z", "from": null}, "period_start": {"to": "2027-01-15T03:00:00Z", "from": null}}}, "type": "subscription.activated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "PAYMENT_RECEIVED evt_a29978ce8f154edbba324ec5cfbcfb1c&1", "tenant_id": "at-asaas", "to_status": "active", "from_status": "incomplete", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "b7f66d9f50bd6cd9", "subscription_id": "sub_d63ceb40281fa8813128865a"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.065717+00	2027-01-15 12:00:00+00	\N	\N	f	82
msg_689a076dded144e09fa88a14fad82d4e	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 69, "data": {"customer_id": "cst_7e3a2613301c3ec61dc2856c"}, "type": "customer.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a7a35b3c7f0069ab", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.096665+00	2027-01-15 12:00:00+00	\N	\N	f	84
msg_e5aa98c2df4a4b65afa08ca6cf5c74fd	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 35, "data": {"plan": "pro"}, "type": "subscription.resumed", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "resume", "tenant_id": "owing", "to_status": "active", "from_status": "paused", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "d17387160547f282", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.075231+00	2027-01-15 12:00:00+00	\N	\N	f	38
msg_5010c4c675e146079e6390fd96cdf9f0	left	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 53, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "subscribed", "tenant_id": "left", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "e85c6c523b54592b", "subscription_id": "sub_1da5bfefff36ba01e9076117"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.003555+00	2027-01-15 12:00:00+00	\N	\N	f	60
msg_6d65b3d1ad724442ba9599263df4e281	erased	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 57, "data": {}, "type": "tenant.erased", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "erased", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "b2f2d971d4b6befe", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.088025+00	2027-01-15 12:00:00+00	\N	\N	f	65
msg_95dff5dc460a496cbd9c50c184735761	builder	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 59, "data": {"used": "3", "quantity": "3", "dimension": "projects"}, "type": "quota.usage_set", "actor": "guard:quotum_owner", "reason": "counted from guarded rows", "tenant_id": "builder", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "xact_785", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.074789+00	2027-01-15 12:00:00+00	\N	\N	f	68
msg_a26af4beadda4316a1a36d0d38f53325	left	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 52, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "left", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a56d66f9e89f848a", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.044523+00	2027-01-15 12:00:00+00	\N	\N	f	58
msg_b77daa16246e4237ac1d93a4ef92f0f7	left	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 54, "data": {"plan": "pro"}, "type": "subscription.canceled", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "cancel", "tenant_id": "left", "to_status": "canceled", "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a49407f7386a3282", "subscription_id": "sub_1da5bfefff36ba01e9076117"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.116044+00	2027-01-15 12:00:00+00	\N	\N	f	61
msg_d7ebb82422404ab0927ac5480dfaf474	builder	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 58, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "builder", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "f1ca373d8aa73e60", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.043201+00	2027-01-15 12:00:00+00	\N	\N	f	66
msg_0423d5c35eb6459fa164354051698974		webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 63, "data": {"key_id": "key_a1dd53c7de7e9c5ebfca6704"}, "type": "api_key.revoked", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "e1f7901c38bbc076", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.095714+00	2027-01-15 12:00:00+00	\N	\N	f	72
msg_450a87225cd24ebb8513c04bf1238849	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 74, "data": {"customer_id": "cst_9b4f94579e7e10c9cb4c6789"}, "type": "customer.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "36f87004be1b779f", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.053563+00	2027-01-15 12:00:00+00	\N	\N	f	89
msg_4525d56bc655433aa1b1a8105d18a9c5	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 72, "data": {"fields": ["quantity", "total_minor"], "changes": {"quantity": {"to": "2", "from": "1"}, "total_minor": {"to": "1800", "from": "900"}}, "recurring_sale_id": "sale_7b1edc02066e2b8275ba918b"}, "type": "recurring_sale.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "1265a00f54b442c8", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.08315+00	2027-01-15 12:00:00+00	\N	\N	f	87
msg_526a1aa06f5243dcab3412f2922a5989	at-asaas	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 67, "data": {"plan": "pro", "add_ons": {}, "quantity": 1, "plan_version": 1, "gateway_subscription_id": "sub_of_cus_asaas"}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "SUBSCRIPTION_CREATED evt_30d05cbd097341fa9b33d047ef4ffec8&1", "tenant_id": "at-asaas", "to_status": "incomplete", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "50a7c47d6b097a05", "subscription_id": "sub_d63ceb40281fa8813128865a"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.000957+00	2027-01-15 12:00:00+00	\N	\N	f	80
msg_9918701ccaa14d5ca2bc3a0f23d2d8cd	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 70, "data": {"product_id": "prd_32de27bf80e160a65c2413e0"}, "type": "product.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "4f528ac3baefa098", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.101106+00	2027-01-15 12:00:00+00	\N	\N	f	85
msg_6a4814a3866c43c4935852b051eedea5	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 71, "data": {"recurring_sale_id": "sale_7b1edc02066e2b8275ba918b"}, "type": "recurring_sale.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "73ab7738d14818eb", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.017273+00	2027-01-15 12:00:00+00	\N	\N	f	86
msg_f404c7435c104f789cd45f8035ad65d2	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 75, "data": {"product_id": "prd_c37c4dd8b45883a83e6082f0"}, "type": "product.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a4f5664354f6b192", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.081771+00	2027-01-15 12:00:00+00	\N	\N	f	90
msg_ac437c8264254480b1306ccaf9c5a286	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 92, "data": {"used": "40", "limit": "120", "percent": 25, "dimension": "credits", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.threshold_reached", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a2c32f0dda2e955e", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.078304+00	2027-01-15 12:00:00+00	\N	\N	f	111
msg_3876b2a46ac346f5ae6a900383d1cd9d	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 100, "data": {"pack": "credits_500", "session_id": "cs_254f98e71f63"}, "type": "pack.payment_failed", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "checkout.session.async_payment_failed evt_3f01b60e19944e4395ee8e05f7085615", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "408f09c1a8bf986b", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.051698+00	2027-01-15 12:00:00+00	\N	\N	f	122
msg_4f85868539104dfcab047ab1021030f0	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 95, "data": {"used": "9", "quantity": "1", "dimension": "images", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.refunded", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "2ca62fe5d56afdae", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.092315+00	2027-01-15 12:00:00+00	\N	\N	f	114
msg_1b261b5af1674b71b980681d1d19dd62	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 61, "data": {"key_id": "key_3ac15b800c872cb3b8dc2bb0", "scopes": ["consume", "read"]}, "type": "api_key.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a9ab364351939fde", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.139244+00	2027-01-15 12:00:00+00	\N	\N	f	70
msg_ad3a550a6ab344e1ab10e0823e062c12	at-asaas	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 65, "data": {}, "type": "tenant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "at-asaas", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "05efc5903df8c3a3", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.140425+00	2027-01-15 12:00:00+00	\N	\N	f	75
msg_eb8c30179f184ba48ad1a766a5061683	mistaken	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 51, "data": {"plan": "pro"}, "type": "subscription.deleted", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "the wrong tenant", "tenant_id": "mistaken", "to_status": null, "from_status": "active", "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a1509cd1c24bfa4f", "subscription_id": "sub_72bee5d18924da2efeb3497b"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.02307+00	2027-01-15 12:00:00+00	\N	\N	f	57
msg_e8e5aeee41b24568ab7afdca17f9ecc5	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 79, "data": {"due_on": "2027-01-15", "currency": "BRL", "order_id": "ord_6aeb55ee553b4914a4eb4b2a8af654a7", "customer_id": "cst_9b4f94579e7e10c9cb4c6789", "total_minor": "1000", "items_total_minor": "1000"}, "type": "order.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "91ce1d3150ade2fd", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.053819+00	2027-01-15 12:00:00+00	\N	\N	f	94
msg_065953db3cbb4f6dad1103a6bcd3f66e	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 81, "data": {"due_on": "2027-01-15", "changes": {"total_minor": {"to": "2000", "from": "1000"}, "items_total_minor": {"to": "2000", "from": "1000"}}, "currency": "BRL", "order_id": "ord_6aeb55ee553b4914a4eb4b2a8af654a7", "customer_id": "cst_9b4f94579e7e10c9cb4c6789", "total_minor": "2000", "items_total_minor": "2000"}, "type": "order.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "bfa93c46495d19ad", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.054981+00	2027-01-15 12:00:00+00	\N	\N	f	96
msg_1f4fd81ba6a94115b559c09a88dee896	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 76, "data": {"fields": ["name"], "changes": {}, "customer_id": "cst_9b4f94579e7e10c9cb4c6789"}, "type": "customer.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "8600da4966d75f78", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.016076+00	2027-01-15 12:00:00+00	\N	\N	f	91
msg_2641ee8aa7874f0cb4476fe62ee3d1fe	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 77, "data": {"fields": ["name"], "changes": {}, "product_id": "prd_c37c4dd8b45883a83e6082f0"}, "type": "product.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "dfaf7785771be093", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.116551+00	2027-01-15 12:00:00+00	\N	\N	f	92
msg_4b8152fe041d47659796b4f7411d65aa	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 78, "data": {"recurring_sale_id": "sale_eb5c1a8933e73924692da65f"}, "type": "recurring_sale.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "91ce1d3150ade2fd", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.114619+00	2027-01-15 12:00:00+00	\N	\N	f	93
msg_97cd6f5078684d408c591aac1960ad99	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 80, "data": {"fields": ["quantity", "total_minor"], "changes": {"quantity": {"to": "2", "from": "1"}, "total_minor": {"to": "2000", "from": "1000"}}, "recurring_sale_id": "sale_eb5c1a8933e73924692da65f"}, "type": "recurring_sale.updated", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "b050b14bfbace11d", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.089392+00	2027-01-15 12:00:00+00	\N	\N	f	95
msg_a87dd9f6f1cd42f59baa597509acddfc	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 89, "data": {"plan": "studio", "add_ons": {}, "quantity": 1, "plan_version": 1, "gateway_subscription_id": "sub_of_cus_studio"}, "type": "subscription.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "customer.subscription.updated evt_3bccb6f2d973444e82b51418b29f2520", "tenant_id": "studio", "to_status": "active", "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "afcd1511b42e0858", "subscription_id": "sub_5b2a572b2e7ff5049a0cc8d8"}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.054366+00	2027-01-15 12:00:00+00	\N	\N	f	105
msg_62f9e8e98052495c8dc1dbead6ef018a	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 99, "data": {"pack": "credits_500", "revoked": {"credits": "100"}, "quantity": "1", "session_id": "cs_b2795f062b78"}, "type": "pack.refunded", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "charge.refunded evt_cccc7bec4033430b8cca68c017dc328a", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "68be51dbe3602d99", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.092563+00	2027-01-15 12:00:00+00	\N	\N	f	120
msg_79980e58719b4298ad2f4418ac42d682	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 106, "data": {"limit": "200", "dimension": "images"}, "type": "budget.set", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "budget", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "78d4843a9db953e7", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.009183+00	2027-01-15 12:00:00+00	\N	\N	f	130
msg_f563bb25584c4e77a017a321adbac3d8	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 102, "data": {"used": "60", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-16T00:00:00Z", "window_start": "2027-01-15T00:00:00Z"}, "type": "quota.warning", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "ba266aacffe2bb6c", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.036889+00	2027-01-15 12:00:00+00	\N	\N	f	126
msg_1de973d692d94153abe8d7d6f8688e0a	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 104, "data": {"kind": "member"}, "type": "entity.erased", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "4b1dab330b3443f1", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.145904+00	2027-01-15 12:00:00+00	\N	\N	f	128
msg_3a8e3afceccd4103bea700fb4522b383	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 107, "data": {"kind": "limit", "name": "member_credits", "value": "400", "entity": "bo", "expires_at": null, "subscription_id": "sub_5b2a572b2e7ff5049a0cc8d8"}, "type": "override.set", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "promised", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "14039a77999dccf9", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.128392+00	2027-01-15 12:00:00+00	\N	\N	f	131
msg_ace07a1082cd4c4096b76a4acd13f071	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 105, "data": {"limit": "50", "entity": "ana", "dimension": "member_credits"}, "type": "budget.set", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "budget", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "3527ae418b678488", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.059015+00	2027-01-15 12:00:00+00	\N	\N	f	129
msg_3b9bcc2002f94e2fbe4c9f3575c68b68	club	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 124, "data": {"plan": "pro", "valid_until": "2027-01-20"}, "type": "membership.expired", "actor": "sweep:membership-expiry", "reason": "its last day has passed, with no renewal", "tenant_id": "club", "to_status": "expired", "from_status": "expired", "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_419ccdf19c64ca30bcbe1ae2", "subscription_id": "sub_f2494633b6ca5c60127f6e4c"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.039313+00	2027-01-27 12:00:00+00	\N	\N	f	150
msg_9732c13e74084ffa966344110c4574ad	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 98, "data": {"pack": "credits_500", "quantity": "1", "grant_ids": {"credits": "grt_626a7e7d56039339f37f431e"}, "session_id": "cs_b2795f062b78"}, "type": "pack.purchased", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "checkout.session.completed evt_50502a784fcd4350ac2479a389245c1d", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "f01962f5e57df94c", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.047736+00	2027-01-15 12:00:00+00	\N	\N	f	118
msg_a17f29baedb54e2a9fb5236150954fa4	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 93, "data": {"used": "40", "below": "90", "limit": "120", "dimension": "credits", "remaining": "80", "window_end": "2027-01-18T00:00:00Z", "window_start": "2027-01-11T00:00:00Z"}, "type": "quota.low", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a2c32f0dda2e955e", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.113773+00	2027-01-15 12:00:00+00	\N	\N	f	112
msg_d1fdd1c6405f4bb7af93632245f0d267	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 94, "data": {"used": "40", "limit": "60", "dimension": "daily_credits", "window_end": "2027-01-16T00:00:00Z", "window_start": "2027-01-15T00:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "a2c32f0dda2e955e", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.08934+00	2027-01-15 12:00:00+00	\N	\N	f	113
msg_e795d877ba404682a10539c638d27626	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 101, "data": {"pack": "unknown", "parked_for": "unknown_pack", "session_id": "cs_32cd7b0e3362"}, "type": "pack.parked", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "checkout.session.completed evt_d2c77a33dcd647ecaf1c9d1c070cab30", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "62d43a39598ecc06", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.055278+00	2027-01-15 12:00:00+00	\N	\N	f	124
msg_ec71defd0f9849beb4ec06810aa2ef47	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 97, "data": {"grant_id": "grt_626a7e7d56039339f37f431e", "quantity": "500", "dimension": "credits", "remaining": "500", "expires_at": "2028-01-15T12:00:00Z"}, "type": "grant.created", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "1 x pack credits_500, bought in cs_b2795f062b78", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-15T12:00:00Z", "correlation_id": "f01962f5e57df94c", "subscription_id": null}	delivered	1	0		2027-01-15 12:00:00+00	2027-01-15 12:00:03.083082+00	2027-01-15 12:00:00+00	\N	\N	f	117
msg_eb2221e11d3b431f80310784da7c9407	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 114, "data": {"day": 1, "plan": "pro", "grace_ends_at": "2027-01-22T12:00:00Z", "past_due_since": "2027-01-15T12:00:00Z"}, "type": "dunning.notice_sent", "actor": "sweep:dunning", "reason": "a payment is overdue", "tenant_id": "owing", "to_status": "past_due", "from_status": "past_due", "occurred_at": "2027-01-17T12:00:00Z", "correlation_id": "run_6faaa5f8e54c18ba1682898d", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-17 12:00:00+00	2027-01-17 12:00:03.025786+00	2027-01-17 12:00:00+00	\N	\N	f	138
msg_92a1e82c990a400589b63fe47bb7914c	owing	mail	mail	\N	{"data": {"day": 1, "plan": "pro", "grace_ends_at": "2027-01-22T12:00:00Z", "past_due_since": "2027-01-15T12:00:00Z"}, "type": "dunning.notice_sent", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-17 12:00:00+00	2027-01-17 12:00:03.111919+00	2027-01-17 12:00:00+00	\N	\N	f	139
msg_2dbab15926f6488ebc8c4cce96ec2a6d	club	webhook	whe_76c8cb7a7579357732a1ca80	\N	{"id": 124, "data": {"plan": "pro", "valid_until": "2027-01-20"}, "type": "membership.expired", "actor": "sweep:membership-expiry", "reason": "its last day has passed, with no renewal", "tenant_id": "club", "to_status": "expired", "from_status": "expired", "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_419ccdf19c64ca30bcbe1ae2", "subscription_id": "sub_f2494633b6ca5c60127f6e4c"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.085687+00	2027-01-27 12:00:00+00	\N	\N	f	151
msg_783e62079d8b4b75b359ad6e8ed395b6	owing	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 123, "data": {"plan": "pro", "effective_at": "2027-01-22T12:00:00Z"}, "type": "subscription.downgraded", "actor": "clock", "reason": "grace over", "tenant_id": "owing", "to_status": "canceled", "from_status": "past_due", "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_ec8de0c034b2ca5fe116a795", "subscription_id": "sub_2e396ca13a7cb0637544bc14"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.109666+00	2027-01-27 12:00:00+00	\N	\N	f	149
msg_8be304ff78404fb3a8181469d4e3ca62	club	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 122, "data": {"plan": "pro", "effective_at": "2027-01-21T00:00:00Z"}, "type": "subscription.expired", "actor": "clock", "reason": "term over", "tenant_id": "club", "to_status": "expired", "from_status": "active", "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_ec8de0c034b2ca5fe116a795", "subscription_id": "sub_f2494633b6ca5c60127f6e4c"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.029808+00	2027-01-27 12:00:00+00	\N	\N	f	148
msg_66c28c962fb74b7a8792ae5c87d9a212	at-stripe	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 120, "data": {"used": "130", "limit": "5000", "dimension": "tokens", "window_end": "2027-02-15T12:00:00Z", "window_start": "2027-01-15T12:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "at-stripe", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "d53129a900bf7eb0", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.067937+00	2027-01-27 12:00:00+00	\N	\N	f	145
msg_946a50774dbd4d3492d695b92e6c2289	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 119, "data": {"used": "0", "limit": "200", "dimension": "images", "window_end": "2027-02-01T00:00:00Z", "window_start": "2027-01-25T00:00:00Z"}, "type": "quota.window_opened", "actor": "key:key_1d7563579ee0741a9f65029e", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "f7144f9eee0f2684", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.111748+00	2027-01-27 12:00:00+00	\N	\N	f	144
msg_abc1ae6838484d8caf82d9e03304345b	trial	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 121, "data": {"plan": "pro", "trial_ends_at": "2027-01-29T13:00:00Z"}, "type": "trial.warning_sent", "actor": "sweep:trial-warning", "reason": "the trial ends soon", "tenant_id": "trial", "to_status": "trialing", "from_status": "trialing", "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_69b3c137be8ca72202feb69f", "subscription_id": "sub_24174dffdde58b1fcdc4a607"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.001313+00	2027-01-27 12:00:00+00	\N	\N	f	146
msg_34e2b5d2417b4c4eb7fdfaf50366cb5b	trial	mail	mail	\N	{"data": {"plan": "pro", "trial_ends_at": "2027-01-29T13:00:00Z"}, "type": "trial.warning_sent", "subscription_id": "sub_24174dffdde58b1fcdc4a607"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.017919+00	2027-01-27 12:00:00+00	\N	\N	f	147
msg_8882a7867be1463f9600d68ad5dc6995	club	mail	mail	\N	{"data": {"plan": "pro", "valid_until": "2027-01-20"}, "type": "membership.expired", "subscription_id": "sub_f2494633b6ca5c60127f6e4c"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.110519+00	2027-01-27 12:00:00+00	\N	\N	f	152
msg_ee0e6371c1274e9b8344a24a16ed5550	acme	mail	order_mail	\N	{"type": "order.created", "order_id": "ord_20b8c5a209b448f9a99a5396c4293bb3"}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.087384+00	2027-01-27 12:00:00+00	\N	\N	f	154
msg_4ad089bcfd0f44c9bd90b3e32e67ace7	at-stripe	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 131, "data": {"value": "30", "timestamp": "2027-01-27T12:00:00Z", "event_name": "tokens_used", "identifier": "2b66acb634a98f8094d2dc35e77777ea92e8d2f8c8d5a4a11e9f9d610f1b4eb9", "cost_batch_id": "cb_6fcc1284fe30440dae854951106fe44d"}, "type": "cost_batch.failed", "actor": "worker", "reason": "no_meter", "tenant_id": "at-stripe", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "msg_6f1ad21c58134b1380aa7aa49379ea5c", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.12204+00	2027-01-27 12:00:00+00	\N	\N	f	162
msg_ad185fe09a7b40048cc7b7d043ee3f30	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 126, "data": {"value": "150", "timestamp": "2027-01-15T12:00:00Z", "event_name": "tokens_used", "identifier": "12673658fa80a1c2e4c6515488ee71ec72a6dce94cb0be734b020eae470cbceb", "cost_batch_id": "cb_4a6b92dbf1c6452aabe1cc369bd68463"}, "type": "cost_batch.settled", "actor": "sweep:settlement", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_57690c07817873d4c654e80d", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.079671+00	2027-01-27 12:00:00+00	\N	\N	f	155
msg_fa07b7046b144d84b03311028a2102c5	studio	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 128, "data": {"value": "25", "timestamp": "2027-01-15T12:00:00Z", "event_name": "minutes_used", "identifier": "8d307397a1d4746dd95dce876effedb99a5bd8e503d28f4cb111348bc03fe44e", "cost_batch_id": "cb_81b51c3cee754cd4bac6153285ea2b42"}, "type": "cost_batch.settled", "actor": "sweep:settlement", "reason": "", "tenant_id": "studio", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_57690c07817873d4c654e80d", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.064152+00	2027-01-27 12:00:00+00	\N	\N	f	157
msg_599d5062100b4d14ad554c8dabb30598	at-stripe	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 127, "data": {"value": "30", "timestamp": "2027-01-27T12:00:00Z", "event_name": "tokens_used", "identifier": "2b66acb634a98f8094d2dc35e77777ea92e8d2f8c8d5a4a11e9f9d610f1b4eb9", "cost_batch_id": "cb_6fcc1284fe30440dae854951106fe44d"}, "type": "cost_batch.settled", "actor": "sweep:settlement", "reason": "", "tenant_id": "at-stripe", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_57690c07817873d4c654e80d", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.104187+00	2027-01-27 12:00:00+00	\N	\N	f	156
msg_af07ba287db4443cb9e59a3853772671	acme	webhook	whe_3dc8e9ba82ec8273454c9bb6	\N	{"id": 125, "data": {"due_on": "2027-01-20", "currency": "BRL", "order_id": "ord_20b8c5a209b448f9a99a5396c4293bb3", "customer_id": "cst_7e3a2613301c3ec61dc2856c", "total_minor": "1800", "items_total_minor": "1800"}, "type": "order.created", "actor": "sweep:orders", "reason": "", "tenant_id": "acme", "to_status": null, "from_status": null, "occurred_at": "2027-01-27T12:00:00Z", "correlation_id": "run_81dc5340a6dffe0d0d9eec73", "subscription_id": null}	delivered	1	0		2027-01-27 12:00:00+00	2027-01-27 12:00:03.065047+00	2027-01-27 12:00:00+00	\N	\N	f	153
\.

COPY quotum.overrides (tenant_id, kind, name, value, expires_at, reason, created_at, entity, subscription_id) FROM stdin;
acme	limit	reports	9	infinity	promised	2027-01-15 12:00:00+00		\N
studio	budget	member_credits	50	infinity	budget	2027-01-15 12:00:00+00	ana	\N
studio	budget	images	200	infinity	budget	2027-01-15 12:00:00+00		\N
studio	limit	member_credits	400	infinity	promised	2027-01-15 12:00:00+00	bo	sub_5b2a572b2e7ff5049a0cc8d8
studio	spend_cap		300	infinity	budget	2027-01-15 12:00:00+00		\N
\.

COPY quotum.packs (id, "position", name, grants, expires_after_days, prices, retired) FROM stdin;
credits_500	0	500 credits	{"credits": 500}	365	[{"currency": "USD", "amount_minor": 1000, "stripe_price_id": "price_credits_500"}]	f
\.

COPY quotum.past_rights (tenant_id, since, until, plan, plan_version, subscription, limits) FROM stdin;
club	2027-01-15 12:00:00+00	2027-01-21 00:00:00+00	pro	1	{"id": "sub_f2494633b6ca5c60127f6e4c", "plan": "pro", "status": "active", "add_ons": {}, "quantity": 1, "sequence": 3, "tenant_id": "club", "created_at": "2027-01-15T12:00:00+00:00", "valid_until": "2027-01-20", "activated_at": "2027-01-15T12:00:00+00:00", "plan_version": 1, "billing_anchor": "2027-01-15T12:00:00+00:00", "cancel_is_final": true, "billing_interval": "month"}	\N
owing	2027-01-15 12:00:00+00	2027-01-22 12:00:00+00	pro	1	{"id": "sub_2e396ca13a7cb0637544bc14", "plan": "pro", "status": "past_due", "add_ons": {}, "quantity": 1, "sequence": 4, "tenant_id": "owing", "created_at": "2027-01-15T12:00:00+00:00", "activated_at": "2027-01-15T12:00:00+00:00", "plan_version": 1, "billing_anchor": "2027-01-15T12:00:00+00:00", "past_due_since": "2027-01-15T12:00:00+00:00", "cancel_is_final": true, "billing_interval": "month"}	\N
\.

COPY quotum.plan_limits (plan, version, dimension, allowance, per_seat, rolls_over, rollover_windows, rollover_max) FROM stdin;
free	1	seats	1	0	f	\N	\N
free	1	emails	0	0	f	\N	\N
free	1	projects	3	0	f	\N	\N
free	1	api_calls	100	0	f	\N	\N
free	1	session_credits	0	0	f	\N	\N
sandbox	1	api_calls	\N	0	f	\N	\N
pro	1	seats	1	1	f	\N	\N
pro	1	emails	0	0	f	\N	\N
pro	1	tokens	5000	0	f	\N	\N
pro	1	exports	12	0	f	\N	\N
pro	1	imports	2	0	f	\N	\N
pro	1	reports	4	0	f	\N	\N
pro	1	projects	3	0	f	\N	\N
pro	1	api_calls	1000	0	f	\N	\N
pro	1	session_credits	0	0	f	\N	\N
studio	1	boards	10	0	f	\N	\N
studio	1	credits	100	20	t	2	150
studio	1	minutes	500	0	f	\N	\N
studio	1	requests	100000	0	f	\N	\N
studio	1	searches	10	0	f	\N	\N
studio	1	daily_credits	60	0	f	\N	\N
studio	1	member_credits	300	0	f	\N	\N
studio	1	session_credits	300	0	f	\N	\N
studio	1	workspace_boards	1	0	f	\N	\N
studio	1	requests_per_minute	5000	0	f	\N	\N
\.

COPY quotum.plan_versions (plan, version, features, created_at, included, included_per_seat, overage) FROM stdin;
free	1	{"sso": false, "support": "community", "version": "1.10"}	2027-01-15 12:00:00+00	{}	{}	{}
sandbox	1	{}	2027-01-15 12:00:00+00	{}	{}	{}
pro	1	{"sso": true, "support": "email", "retention_days": 90}	2027-01-15 12:00:00+00	{"tokens": 100}	{}	{}
studio	1	{}	2027-01-15 12:00:00+00	{"minutes": 10}	{"minutes": 5}	{"minutes": {"per": 10, "currency": "USD", "amount_minor": 100, "stripe_price_id": "price_minutes"}}
\.

COPY quotum.plans (id, rank, version, name, visible, test_only, trial_days, retired) FROM stdin;
free	0	1	free	t	f	0	f
sandbox	1	1	Sandbox	f	t	0	f
pro	2	1	Pro	t	f	14	f
studio	3	1	studio	t	f	0	f
\.

COPY quotum.prices (id, plan, add_on, "position", amount_minor, currency, billing_interval, stripe_price_id, retired) FROM stdin;
1	pro	\N	0	4900	BRL	month	price_pro_monthly	f
2	pro	\N	1	49000	BRL	year	\N	f
3	studio	\N	0	3000	USD	month	price_studio	f
4	\N	more_calls	0	900	BRL	month	price_more_calls	f
\.

COPY quotum.products (tenant_id, id, name, price_minor, currency, payment_link, created_at, deleted_at, sequence) FROM stdin;
acme	prd_32de27bf80e160a65c2413e0	Lessons	1000	BRL		2027-01-15 12:00:00+00	\N	1
acme	prd_c37c4dd8b45883a83e6082f0	Old	1000	BRL		2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	2
\.

COPY quotum.purchases (tenant_id, session_id, pack, quantity, grant_ids, purchased_at) FROM stdin;
studio	cs_b2795f062b78	credits_500	1	{"credits": "grt_626a7e7d56039339f37f431e"}	2027-01-15 12:00:00+00
\.

COPY quotum.recurring_sales (tenant_id, id, customer_id, product_id, quantity, unit_price_minor, discount_percent, total_minor, currency, bill_day, starts_on, ends_on, installments, payment_method, payment_link, bills_from, installments_billed, next_due_on, created_at, deleted_at, sequence) FROM stdin;
acme	sale_eb5c1a8933e73924692da65f	cst_9b4f94579e7e10c9cb4c6789	prd_c37c4dd8b45883a83e6082f0	2	1000	0	2000	BRL	15	2027-01-15	\N	\N			2027-01-15	1	\N	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	2
acme	sale_7b1edc02066e2b8275ba918b	cst_7e3a2613301c3ec61dc2856c	prd_32de27bf80e160a65c2413e0	2	1000	10	1800	BRL	20	2027-01-15	\N	3			2027-01-15	1	2027-02-20	2027-01-15 12:00:00+00	\N	1
\.

COPY quotum.reservation_counts (tenant_id, open) FROM stdin;
acme	1
studio	2
\.

COPY quotum.reservations (tenant_id, id, idempotency_key, reference, status, created_at, expires_at, fingerprint, holder, dimension, window_start, postings, held, reported, revision, renewed_at, ends_at, labels) FROM stdin;
acme	res_16e606e1009b4eabb49c07e84cec7e79	held		open	2027-01-15 12:00:00+00	2027-02-04 12:00:00+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
studio	res_486fbe9d0e95433e9f13b79e11249161	drawing		open	2027-01-27 12:00:00+00	2027-01-27 12:01:00+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
studio	lease_block	lease_block		open	2027-01-27 12:00:00+00	2027-01-27 12:01:00+00	\N	web-1	requests	2027-01-01 00:00:00+00	{"(requests_per_minute,\\"\\",\\"2027-01-27 12:00:00+00\\",0,1,1,)"}	50	20	32	2027-01-27 12:00:00+00	2027-01-27 12:01:00+00	\N
\.

COPY quotum.settlement (only_row, dispatched_at, dispatched_entry, sending_run, sending_start, settled, late, voided, void_failures) FROM stdin;
t	2027-01-27 12:00:00+00	29	run_57690c07817873d4c654e80d	1	3	0	0	0
\.

COPY quotum.sign_ins (token_sha256, key_id, ends_at) FROM stdin;
\\x01742c36d6d02c0cf28f37bed6097ee002871dabe18f8d483a86d9b5a371961d	key_1d7563579ee0741a9f65029e	2026-12-31 20:54:04.57803+00
\.

COPY quotum.stripe_items (tenant_id, subscription_id, price_id, since, until, customer_id, is_metered, stripe_meter_id, first_seen_at, trial_end, periods, period_length, anchor, is_cut_short, lacks_final_invoice, is_reviewed) FROM stdin;
at-stripe	sub_of_cus_stripe	price_pro_monthly	2027-01-15 12:00:00+00	\N	cus_stripe	\N		2027-01-15 12:00:00+00	\N	{"[\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\")"}	1 mon	2027-01-15 12:00:00+00	f	f	t
studio	sub_of_cus_studio	price_old_minutes	2027-01-15 12:00:00+00	\N	cus_studio	t	mtr_minutes_used	2027-01-15 12:00:00+00	\N	{"[\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\")"}	1 mon	2027-01-15 12:00:00+00	f	f	t
studio	sub_of_cus_studio	price_studio	2027-01-15 12:00:00+00	\N	cus_studio	\N		2027-01-15 12:00:00+00	\N	{"[\\"2027-01-15 12:00:00+00\\",\\"2027-02-15 12:00:00+00\\")"}	1 mon	2027-01-15 12:00:00+00	f	f	t
\.

COPY quotum.stripe_meters (id, event_name) FROM stdin;
mtr_minutes_used	minutes_used
\.

COPY quotum.subscriptions (tenant_id, id, plan, plan_version, status, quantity, add_ons, billing_interval, billing_anchor, period_start, period_end, trial_ends_at, valid_until, past_due_since, cancel_at, cancel_is_final, pause_at, next_plan, next_plan_version, next_plan_at, next_interval, gateway, gateway_subscription_id, gateway_status, activated_at, imported_at, ended_at, created_at, sequence, billing_time_zone) FROM stdin;
acme	sub_ac65c5d9d5f22b1c149f9b7c	pro	1	active	3	{"more_calls": 2}	month	2027-01-15 12:00:00+00	\N	\N	\N	\N	\N	\N	t	\N	\N	\N	\N	\N	\N	\N	\N	2027-01-15 12:00:00+00	\N	\N	2027-01-15 12:00:00+00	1	\N
trial	sub_24174dffdde58b1fcdc4a607	pro	1	trialing	1	{}	month	2027-01-29 13:00:00+00	2027-01-15 12:00:00+00	2027-01-29 13:00:00+00	2027-01-29 13:00:00+00	\N	\N	\N	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2027-01-15 12:00:00+00	2	\N
leaving	sub_369346a0703e3c8f51ed29cb	pro	1	active	2	{}	month	2027-01-15 12:00:00+00	\N	\N	\N	\N	\N	2027-02-15 12:00:00+00	t	\N	free	1	2027-02-15 12:00:00+00	month	\N	\N	\N	2027-01-15 12:00:00+00	\N	\N	2027-01-15 12:00:00+00	5	\N
renewing	sub_68ec32ff3d4eb721bb02b7da	pro	1	active	1	{}	month	2027-01-15 12:00:00+00	\N	\N	\N	\N	\N	\N	t	\N	\N	\N	\N	\N	\N	\N	\N	2027-01-15 12:00:00+00	\N	\N	2027-01-15 12:00:00+00	6	\N
left	sub_1da5bfefff36ba01e9076117	pro	1	canceled	1	{}	month	2027-01-15 12:00:00+00	\N	\N	\N	\N	\N	\N	t	\N	\N	\N	\N	\N	\N	\N	\N	2027-01-15 12:00:00+00	\N	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	8	\N
at-stripe	sub_0c5661e5f720299d95e0ebac	pro	1	active	1	{}	month	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	\N	\N	\N	\N	f	\N	\N	\N	\N	\N	stripe	sub_of_cus_stripe	active	2027-01-15 12:00:00+00	\N	\N	2027-01-15 12:00:00+00	9	\N
at-asaas	sub_d63ceb40281fa8813128865a	pro	1	active	1	{}	month	2027-01-15 03:00:00+00	2027-01-15 03:00:00+00	2027-02-15 03:00:00+00	\N	\N	\N	\N	f	\N	\N	\N	\N	\N	asaas	sub_of_cus_asaas	ACTIVE	2027-01-15 12:00:00+00	\N	\N	2027-01-15 12:00:00+00	10	\N
studio	sub_5b2a572b2e7ff5049a0cc8d8	studio	1	active	1	{}	month	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	2027-02-15 12:00:00+00	\N	\N	\N	\N	f	\N	\N	\N	\N	\N	stripe	sub_of_cus_studio	active	2027-01-15 12:00:00+00	\N	\N	2027-01-15 12:00:00+00	11	\N
club	sub_f2494633b6ca5c60127f6e4c	pro	1	expired	1	{}	month	2027-01-15 12:00:00+00	\N	\N	\N	2027-01-20	\N	\N	t	\N	\N	\N	\N	\N	\N	\N	\N	2027-01-15 12:00:00+00	\N	2027-01-21 00:00:00+00	2027-01-15 12:00:00+00	3	\N
owing	sub_2e396ca13a7cb0637544bc14	pro	1	canceled	1	{}	month	2027-01-15 12:00:00+00	\N	\N	\N	\N	2027-01-15 12:00:00+00	\N	t	\N	\N	\N	\N	\N	\N	\N	\N	2027-01-15 12:00:00+00	\N	2027-01-22 12:00:00+00	2027-01-15 12:00:00+00	4	\N
\.

COPY quotum.sweep_runs (id, sweep, status, queued_at, started_at, ended_at, starts, leased_until, selected, changed, failed, findings, error) FROM stdin;
run_6faaa5f8e54c18ba1682898d	dunning	succeeded	2026-12-31 08:54:05.83773+00	2026-12-31 08:54:05.909964+00	2026-12-31 08:54:05.947064+00	1	2026-12-31 08:54:15.913018+00	1	1	0	{}	
run_69b3c137be8ca72202feb69f	trial-warning	succeeded	2026-12-31 08:54:06.06464+00	2026-12-31 08:54:06.169815+00	2026-12-31 08:54:06.201732+00	1	2026-12-31 08:54:16.1729+00	1	1	0	{}	
run_ec8de0c034b2ca5fe116a795	downgrade	succeeded	2026-12-31 08:54:06.211739+00	2026-12-31 08:54:06.226149+00	2026-12-31 08:54:06.275746+00	1	2026-12-31 08:54:16.229262+00	2	2	0	{}	
run_419ccdf19c64ca30bcbe1ae2	membership-expiry	succeeded	2026-12-31 08:54:06.282818+00	2026-12-31 08:54:06.342764+00	2026-12-31 08:54:06.377311+00	1	2026-12-31 08:54:16.34602+00	1	1	0	{}	
run_81dc5340a6dffe0d0d9eec73	orders	succeeded	2026-12-31 08:54:06.387907+00	2026-12-31 08:54:06.403729+00	2026-12-31 08:54:06.425897+00	1	2026-12-31 08:54:16.406784+00	1	1	0	{}	
run_57690c07817873d4c654e80d	settlement	succeeded	2026-12-31 08:54:06.435438+00	2026-12-31 08:54:06.45823+00	2026-12-31 08:54:06.62491+00	1	2026-12-31 08:54:16.460988+00	3	3	0	{}	
\.

COPY quotum.tenants (id, name, email, time_zone, locale, register_number, stripe_customer_id, asaas_customer_id, created_at, revision, rights_since) FROM stdin;
leaving		leaving@example.com	UTC	en	9007199254740992			2027-01-15 12:00:00+00	24	2027-01-15 12:00:00+00
at-stripe			UTC	en	\N	cus_stripe		2027-01-15 12:00:00+00	4	2027-01-15 12:00:00+00
studio		studio@example.com	UTC	en	\N	cus_studio		2027-01-15 12:00:00+00	26	2027-01-15 12:00:00+00
renewing		renewing@example.com	UTC	en	9007199254740992			2027-01-15 12:00:00+00	4	2027-01-15 12:00:00+00
trial		trial@example.com	UTC	en	9007199254740992			2027-01-15 12:00:00+00	7	2027-01-15 12:00:00+00
mistaken		mistaken@example.com	UTC	en	9007199254740992			2027-01-15 12:00:00+00	6	2027-01-15 12:00:00+00
owing		owing@example.com	UTC	en	9007199254740992			2027-01-15 12:00:00+00	19	2027-01-27 12:00:00+00
club	Club	club@example.com	UTC	en	9007199254740992			2027-01-15 12:00:00+00	9	2027-01-27 12:00:00+00
left		left@example.com	UTC	en	9007199254740992			2027-01-15 12:00:00+00	7	2027-01-15 12:00:00+00
acme	Acme Ltd	billing@example.com	America/Sao_Paulo	pt-BR	\N	cus_acme		2027-01-15 12:00:00+00	23	2027-01-15 12:00:00+00
builder			UTC	en	\N			2027-01-15 12:00:00+00	0	-infinity
at-asaas			UTC	en	\N		cus_asaas	2027-01-15 12:00:00+00	6	2027-01-15 12:00:00+00
\.

COPY quotum.tombstones (realm, id) FROM stdin;
tenant	erased
\.

COPY quotum.trials (tenant_id, subscription_id, is_first) FROM stdin;
trial	sub_24174dffdde58b1fcdc4a607	t
\.

COPY quotum.unclaimed_usage (tenant_id, dimension, used, entity) FROM stdin;
not-yet-a-tenant	projects	1	
\.

COPY quotum.usage_totals (tenant_id, dimension, day, action, fingerprint, labels, quantity, first_at, last_at, first_entry, last_entry) FROM stdin;
acme	api_calls	2027-01-15	api_calls	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	1595	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	1	9
acme	emails	2027-01-15	emails	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	1	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	6	6
acme	exports	2027-01-15	exports	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	14	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	3	10
acme	imports	2027-01-15	imports	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	3	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	5	11
acme	reports	2027-01-15	reports	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	1	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	4	4
acme	seats	2027-01-15	seats	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	2	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	7	8
acme	tokens	2027-01-15	tokens	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	250	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	2	2
builder	projects	2027-01-15	projects	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	3	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	14	14
studio	boards	2027-01-15	boards	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	2	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	21	21
studio	credits	2027-01-15	images	\\x44136fa355b3678a1146ad16f7e8649e	{}	8.00000	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	19	19
studio	credits	2027-01-15	images	\\xbe7fbe620f0d1cf64f763ae169168cbe	{"entity.member": "ana", "property.model": "large"}	36.00000	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	15	17
studio	credits	2027-01-15	images	\\x4183cc4e9f965b346978de94686b123e	{"entity.member": "bo", "property.model": "small"}	80.00000	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	18	18
studio	credits	2027-01-15	words	\\xbe7fbe620f0d1cf64f763ae169168cbe	{"entity.member": "ana", "property.model": "large"}	0.25025	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	16	16
studio	images	2027-01-15	images	\\x44136fa355b3678a1146ad16f7e8649e	{}	2	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	19	19
studio	images	2027-01-15	images	\\xbe7fbe620f0d1cf64f763ae169168cbe	{"entity.member": "ana", "property.model": "large"}	9	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	15	17
studio	images	2027-01-15	images	\\x4183cc4e9f965b346978de94686b123e	{"entity.member": "bo", "property.model": "small"}	20	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	18	18
studio	minutes	2027-01-15	minutes	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	60	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	20	20
studio	words	2027-01-15	words	\\xbe7fbe620f0d1cf64f763ae169168cbe	{"entity.member": "ana", "property.model": "large"}	1001	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	16	16
at-stripe	tokens	2027-01-27	tokens	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	130	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	29	29
studio	credits	2027-01-15	images	\\x857d35127cc70c7a5d4c3decd7775a51	{"entity.member": "bo"}	4.00000	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	25	25
studio	credits	2027-01-27	words	\\x13ce304a045c65a6a4e698c23dfbe8c0	{"entity.member": "ana", "property.model": "small"}	2.25025	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	22	22
studio	images	2027-01-15	images	\\x857d35127cc70c7a5d4c3decd7775a51	{"entity.member": "bo"}	1	2027-01-15 12:00:00+00	2027-01-15 12:00:00+00	25	25
studio	requests	2027-01-27	requests	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	23	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	23	28
studio	searches	2027-01-27	searches	\\xe3b0c44298fc1c149afbf4c8996fb924	\N	7	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	24	24
studio	words	2027-01-27	words	\\x13ce304a045c65a6a4e698c23dfbe8c0	{"entity.member": "ana", "property.model": "small"}	9001	2027-01-27 12:00:00+00	2027-01-27 12:00:00+00	22	22
\.

COPY quotum.webhook_endpoints (id, url, event_types, format, description, disabled_reason, sealed_secret, sealed_old_secret, old_secret_until, created_at) FROM stdin;
whe_3dc8e9ba82ec8273454c9bb6	http://partner.invalid/hooks	{}	standard		\N	gAAAAABrNhgseOHh0o6LDGP8bb7W5GYmfe73Aois6ujXinZQ657_WWDP1nWV6Izy0H3KfwapItidKBjCuA4FzSkK26Q6z0hO4IDQyoZHMmzGumbjRhqVvTm42uD0AnUaoZKMqdjDfoq-rc-RQRJW-QNrcBKe7dYInw==	\N	\N	2027-01-15 12:00:00+00
whe_76c8cb7a7579357732a1ca80	http://partner.invalid/hooks	{membership.expired}	shared_token		\N	gAAAAABrNhgsysiArghJzzVjjUmh9aWaXJKco__AA6y3uOHgDJ7AZbigENF9C5QKcUFUVpSGlPiY1yyTmBMP_p6xeQNpRYlTabhj4D_0HoHt5c02up25EO24QyOix_Qxh_4PXasv0FK4rI0P3fRsnN_ziiKo3qcE7PL-NW8llcD0MBSlOs5K90o=	\N	\N	2027-01-15 12:00:00+00
\.

SELECT pg_catalog.setval('quotum.billing_events_id_seq', 132, true);

SELECT pg_catalog.setval('quotum.cost_batches_sequence_seq', 3, true);

SELECT pg_catalog.setval('quotum.customers_sequence_seq', 2, true);

SELECT pg_catalog.setval('quotum.gateway_events_sequence_seq', 10, true);

SELECT pg_catalog.setval('quotum.grants_sequence_seq', 4, true);

SELECT pg_catalog.setval('quotum.guards_id_seq', 3, true);

SELECT pg_catalog.setval('quotum.ledger_id_seq', 30, true);

SELECT pg_catalog.setval('quotum.order_items_sequence_seq', 2, true);

SELECT pg_catalog.setval('quotum.orders_sequence_seq', 2, true);

SELECT pg_catalog.setval('quotum.outbox_sequence_seq', 164, true);

SELECT pg_catalog.setval('quotum.prices_id_seq', 4, true);

SELECT pg_catalog.setval('quotum.products_sequence_seq', 2, true);

SELECT pg_catalog.setval('quotum.recurring_sales_sequence_seq', 2, true);

SELECT pg_catalog.setval('quotum.subscriptions_sequence_seq', 11, true);

ALTER TABLE ONLY quotum.add_ons
    ADD CONSTRAINT add_ons_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);

ALTER TABLE ONLY quotum.alert_notices
    ADD CONSTRAINT alert_notices_pkey PRIMARY KEY (tenant_id, dimension, window_start, threshold);

ALTER TABLE ONLY quotum.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.api_keys
    ADD CONSTRAINT api_keys_secret_sha256_key UNIQUE (secret_sha256);

ALTER TABLE ONLY quotum.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (job_id, number);

ALTER TABLE ONLY quotum.billing_events
    ADD CONSTRAINT billing_events_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.catalog
    ADD CONSTRAINT catalog_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY quotum.cost_batches
    ADD CONSTRAINT cost_batches_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.cost_batches
    ADD CONSTRAINT cost_batches_window_reference_key UNIQUE (window_reference);

ALTER TABLE ONLY quotum.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (tenant_id, dimension, entity, window_start);

ALTER TABLE ONLY quotum.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (tenant_id, idempotency_key);

ALTER TABLE ONLY quotum.denials
    ADD CONSTRAINT denials_pkey PRIMARY KEY (tenant_id, dimension, entity);

ALTER TABLE ONLY quotum.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY quotum.dimensions
    ADD CONSTRAINT dimensions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.dispatched
    ADD CONSTRAINT dispatched_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY quotum.draws
    ADD CONSTRAINT draws_pkey PRIMARY KEY (tenant_id, idempotency_key, grant_id);

ALTER TABLE ONLY quotum.failed_sign_ins
    ADD CONSTRAINT failed_sign_ins_pkey PRIMARY KEY (source);

ALTER TABLE ONLY quotum.gateway_events
    ADD CONSTRAINT gateway_events_pkey PRIMARY KEY (gateway, id);

ALTER TABLE ONLY quotum.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.guards
    ADD CONSTRAINT guards_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.guards
    ADD CONSTRAINT guards_relation_dimension_key UNIQUE (relation, dimension);

ALTER TABLE ONLY quotum.idempotent_calls
    ADD CONSTRAINT idempotent_calls_pkey PRIMARY KEY (tenant_id, operation, idempotency_key);

ALTER TABLE ONLY quotum.included_usage
    ADD CONSTRAINT included_usage_pkey PRIMARY KEY (tenant_id, dimension, window_start);

ALTER TABLE ONLY quotum.installed
    ADD CONSTRAINT installed_pkey PRIMARY KEY (kind, name, detail, definition);

ALTER TABLE ONLY quotum.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.ledger_positions
    ADD CONSTRAINT ledger_positions_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY quotum.meter_errors
    ADD CONSTRAINT meter_errors_pkey PRIMARY KEY (event_id, code);

ALTER TABLE ONLY quotum.meters
    ADD CONSTRAINT meters_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (tenant_id, subscription_id, kind, about, day);

ALTER TABLE ONLY quotum.order_items
    ADD CONSTRAINT order_items_pkey PRIMARY KEY (tenant_id, recurring_sale_id, month);

ALTER TABLE ONLY quotum.order_settings
    ADD CONSTRAINT order_settings_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY quotum.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.overrides
    ADD CONSTRAINT overrides_pkey PRIMARY KEY (tenant_id, entity, kind, name);

ALTER TABLE ONLY quotum.packs
    ADD CONSTRAINT packs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.past_rights
    ADD CONSTRAINT past_rights_pkey PRIMARY KEY (tenant_id, until);

ALTER TABLE ONLY quotum.plan_limits
    ADD CONSTRAINT plan_limits_pkey PRIMARY KEY (plan, version, dimension);

ALTER TABLE ONLY quotum.plan_versions
    ADD CONSTRAINT plan_versions_pkey PRIMARY KEY (plan, version);

ALTER TABLE ONLY quotum.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.prices
    ADD CONSTRAINT prices_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.prices
    ADD CONSTRAINT prices_stripe_price_id_key UNIQUE (stripe_price_id);

ALTER TABLE ONLY quotum.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.purchases
    ADD CONSTRAINT purchases_pkey PRIMARY KEY (tenant_id, session_id);

ALTER TABLE ONLY quotum.purchases
    ADD CONSTRAINT purchases_session_id_key UNIQUE (session_id);

ALTER TABLE ONLY quotum.recurring_sales
    ADD CONSTRAINT recurring_sales_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.reservation_counts
    ADD CONSTRAINT reservation_counts_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY quotum.reservations
    ADD CONSTRAINT reservations_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.settlement
    ADD CONSTRAINT settlement_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY quotum.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (token_sha256);

ALTER TABLE ONLY quotum.stripe_items
    ADD CONSTRAINT stripe_items_pkey PRIMARY KEY (tenant_id, subscription_id, price_id, since);

ALTER TABLE ONLY quotum.stripe_meters
    ADD CONSTRAINT stripe_meters_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY quotum.sweep_runs
    ADD CONSTRAINT sweep_runs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (id);

ALTER TABLE ONLY quotum.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (realm, id);

ALTER TABLE ONLY quotum.trials
    ADD CONSTRAINT trials_pkey PRIMARY KEY (tenant_id, subscription_id);

ALTER TABLE ONLY quotum.unclaimed_usage
    ADD CONSTRAINT unclaimed_usage_pkey PRIMARY KEY (tenant_id, dimension, entity);

ALTER TABLE ONLY quotum.usage_totals
    ADD CONSTRAINT usage_totals_pkey PRIMARY KEY (tenant_id, dimension, day, action, fingerprint);

ALTER TABLE ONLY quotum.webhook_endpoints
    ADD CONSTRAINT webhook_endpoints_pkey PRIMARY KEY (id);

CREATE INDEX api_keys_by_tenant ON quotum.api_keys USING btree (tenant_id, id);

CREATE INDEX billing_events_by_actor ON quotum.billing_events USING btree (actor, type, occurred_at, id);

CREATE INDEX billing_events_by_type ON quotum.billing_events USING btree (type, occurred_at, id) WHERE isfinite(occurred_at);

CREATE INDEX billing_events_by_xact ON quotum.billing_events USING btree (xact);

CREATE INDEX billing_events_in_order ON quotum.billing_events USING btree (id);

CREATE INDEX cost_batches_by_customer ON quotum.cost_batches USING btree (customer_id, event_name, stamped_at);

CREATE UNIQUE INDEX cost_batches_by_identifier ON quotum.cost_batches USING btree (identifier);

CREATE INDEX cost_batches_by_state ON quotum.cost_batches USING btree (state, sequence);

CREATE INDEX cost_batches_by_tenant ON quotum.cost_batches USING btree (tenant_id, sequence);

CREATE INDEX cost_batches_by_window ON quotum.cost_batches USING btree (meter_id, tenant_id, window_start);

CREATE INDEX cost_batches_in_order ON quotum.cost_batches USING btree (sequence);

CREATE INDEX cost_batches_open ON quotum.cost_batches USING btree (tenant_id) WHERE is_open;

CREATE INDEX counters_fullest_first ON quotum.counters USING btree (tenant_id, dimension, window_end, window_start, entity_used, entity) WHERE (entity_used IS NOT NULL);

CREATE INDEX customers_in_order ON quotum.customers USING btree (tenant_id, sequence) WHERE (deleted_at IS NULL);

CREATE INDEX draws_by_window ON quotum.draws USING btree (tenant_id, dimension, window_start, drawn_at);

CREATE INDEX gateway_events_by_subject ON quotum.gateway_events USING btree (subject) WHERE (subject <> ''::text);

CREATE INDEX gateway_events_by_tenant ON quotum.gateway_events USING btree (tenant_id, sequence);

CREATE INDEX gateway_events_parked ON quotum.gateway_events USING btree (sequence) WHERE (outcome = 'parked'::text);

CREATE INDEX grants_in_order ON quotum.grants USING btree (tenant_id, sequence);

CREATE INDEX grants_open ON quotum.grants USING btree (tenant_id, dimension, expires_at, sequence) WHERE is_open;

CREATE INDEX guard_parts_by_xact ON quotum.guard_parts USING btree (xact);

CREATE UNIQUE INDEX ledger_balances ON quotum.ledger USING btree (tenant_id, dimension, entity, window_start) WHERE (operation = 'carried_forward'::text);

CREATE INDEX ledger_in_order ON quotum.ledger USING btree (id) WITH (fillfactor='100') WHERE (operation <> 'carried_forward'::text);

CREATE INDEX meters_by_dimension ON quotum.meters USING btree (dimension);

CREATE UNIQUE INDEX meters_in_force ON quotum.meters USING btree (dimension) WHERE (until IS NULL);

CREATE UNIQUE INDEX one_first_trial ON quotum.trials USING btree (tenant_id) WHERE is_first;

CREATE INDEX order_items_by_order ON quotum.order_items USING btree (tenant_id, order_id) WHERE (order_id IS NOT NULL);

CREATE INDEX orders_by_customer ON quotum.orders USING btree (tenant_id, customer_id, due_on, sequence) WHERE (customer_id IS NOT NULL);

CREATE INDEX orders_by_due_date ON quotum.orders USING btree (tenant_id, due_on, sequence) WHERE (due_on <> 'infinity'::date);

CREATE INDEX orders_by_id ON quotum.orders USING btree (id);

CREATE UNIQUE INDEX orders_open_once ON quotum.orders USING btree (tenant_id, customer_id, due_on, currency) WHERE (status = 'open'::text);

CREATE INDEX orders_paid ON quotum.orders USING btree (tenant_id, customer_id, due_on, currency) WHERE (status = 'paid'::text);

CREATE INDEX outbox_by_tenant ON quotum.outbox USING btree (tenant_id, sequence);

CREATE INDEX outbox_dropped ON quotum.outbox USING btree (sequence) WHERE (status = 'dropped'::text);

CREATE INDEX outbox_due ON quotum.outbox USING btree (queue, due_at, sequence) WHERE (status = 'pending'::text);

CREATE INDEX outbox_failed ON quotum.outbox USING btree (sequence) WHERE (status = 'failed'::text);

CREATE INDEX outbox_in_order ON quotum.outbox USING btree (sequence);

CREATE UNIQUE INDEX outbox_once ON quotum.outbox USING btree (queue, subject) WHERE ((status = 'pending'::text) AND (subject IS NOT NULL));

CREATE INDEX outbox_pending ON quotum.outbox USING btree (sequence) WHERE (status = 'pending'::text);

CREATE INDEX plan_limits_rolling_over ON quotum.plan_limits USING btree (dimension) WHERE rolls_over;

CREATE INDEX products_in_order ON quotum.products USING btree (tenant_id, sequence) WHERE (deleted_at IS NULL);

CREATE INDEX recurring_sales_by_customer ON quotum.recurring_sales USING btree (tenant_id, customer_id, sequence) WHERE (customer_id IS NOT NULL);

CREATE INDEX recurring_sales_by_product ON quotum.recurring_sales USING btree (tenant_id, product_id, sequence) WHERE (product_id IS NOT NULL);

CREATE INDEX recurring_sales_due ON quotum.recurring_sales USING btree (next_due_on, tenant_id, customer_id) WHERE (next_due_on IS NOT NULL);

CREATE INDEX recurring_sales_in_order ON quotum.recurring_sales USING btree (tenant_id, sequence) WHERE (deleted_at IS NULL);

CREATE INDEX reservations_leased ON quotum.reservations USING btree (tenant_id) WHERE ((holder IS NOT NULL) AND (status <> 'settled'::text));

CREATE INDEX reservations_open ON quotum.reservations USING btree (tenant_id, expires_at) WHERE (status = 'open'::text);

CREATE INDEX sign_ins_by_key ON quotum.sign_ins USING btree (key_id, ends_at);

CREATE INDEX stripe_items_by_customer ON quotum.stripe_items USING btree (customer_id);

CREATE INDEX stripe_items_by_meter ON quotum.stripe_items USING btree (stripe_meter_id) WHERE is_metered;

CREATE INDEX stripe_items_by_subscription ON quotum.stripe_items USING btree (subscription_id);

CREATE INDEX stripe_items_to_review ON quotum.stripe_items USING btree (tenant_id) WHERE (NOT is_reviewed);

CREATE INDEX subscriptions_by_gateway_id ON quotum.subscriptions USING btree (gateway, gateway_subscription_id) WHERE (gateway IS NOT NULL);

CREATE UNIQUE INDEX subscriptions_mirrored_once ON quotum.subscriptions USING btree (gateway, gateway_subscription_id) WHERE ((gateway IS NOT NULL) AND (ended_at IS NULL));

CREATE INDEX subscriptions_past_due ON quotum.subscriptions USING btree (past_due_since, sequence) WHERE (status = 'past_due'::text);

CREATE INDEX subscriptions_without_plan ON quotum.subscriptions USING btree (tenant_id) WHERE (plan = ''::text);

CREATE INDEX sweep_runs_by_end ON quotum.sweep_runs USING btree (sweep, ended_at);

CREATE UNIQUE INDEX tenants_asaas_customer_id ON quotum.tenants USING btree (asaas_customer_id) WHERE (asaas_customer_id <> ''::text);

CREATE INDEX tenants_by_email ON quotum.tenants USING btree (quotum.folded(email) COLLATE "C") WHERE (email <> ''::text);

CREATE INDEX tenants_by_name ON quotum.tenants USING btree (quotum.folded(name) COLLATE "C");

CREATE INDEX tenants_by_trigram ON quotum.tenants USING gin (quotum.trigrams(quotum.searchable(((name || ' '::text) || email)))) WITH (gin_pending_list_limit='256');

CREATE UNIQUE INDEX tenants_stripe_customer_id ON quotum.tenants USING btree (stripe_customer_id) WHERE (stripe_customer_id <> ''::text);

CREATE TRIGGER quotum_guard_1_0_snapshot BEFORE TRUNCATE ON public.projects FOR EACH STATEMENT EXECUTE FUNCTION quotum.refuse_stale_truncate('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_0_snapshot;

CREATE TRIGGER quotum_guard_1_1_open BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.projects FOR EACH STATEMENT EXECUTE FUNCTION quotum.guard_opens('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_1_open;

CREATE TRIGGER quotum_guard_1_2_delete AFTER DELETE ON public.projects REFERENCING OLD TABLE AS quotum_old FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_1('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_2_delete;

CREATE TRIGGER quotum_guard_1_2_insert AFTER INSERT ON public.projects REFERENCING NEW TABLE AS quotum_new FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_1('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_2_insert;

CREATE TRIGGER quotum_guard_1_2_truncate BEFORE TRUNCATE ON public.projects FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_1('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_2_truncate;

CREATE TRIGGER quotum_guard_1_2_update AFTER UPDATE ON public.projects REFERENCING OLD TABLE AS quotum_old NEW TABLE AS quotum_new FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_1('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_2_update;

CREATE TRIGGER quotum_guard_1_3_close AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.projects FOR EACH STATEMENT EXECUTE FUNCTION quotum.guard_closes('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_3_close;

CREATE TRIGGER quotum_guard_1_3_truncate BEFORE TRUNCATE ON public.projects FOR EACH STATEMENT EXECUTE FUNCTION quotum.guard_closes('1');

ALTER TABLE public.projects ENABLE ALWAYS TRIGGER quotum_guard_1_3_truncate;

CREATE TRIGGER quotum_guard_3_0_snapshot BEFORE TRUNCATE ON public.boards FOR EACH STATEMENT EXECUTE FUNCTION quotum.refuse_stale_truncate('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_0_snapshot;

CREATE TRIGGER quotum_guard_3_1_open BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.boards FOR EACH STATEMENT EXECUTE FUNCTION quotum.guard_opens('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_1_open;

CREATE TRIGGER quotum_guard_3_2_delete AFTER DELETE ON public.boards REFERENCING OLD TABLE AS quotum_old FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_3('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_2_delete;

CREATE TRIGGER quotum_guard_3_2_insert AFTER INSERT ON public.boards REFERENCING NEW TABLE AS quotum_new FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_3('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_2_insert;

CREATE TRIGGER quotum_guard_3_2_truncate BEFORE TRUNCATE ON public.boards FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_3('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_2_truncate;

CREATE TRIGGER quotum_guard_3_2_update AFTER UPDATE ON public.boards REFERENCING OLD TABLE AS quotum_old NEW TABLE AS quotum_new FOR EACH STATEMENT EXECUTE FUNCTION quotum.sum_for_guard_3('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_2_update;

CREATE TRIGGER quotum_guard_3_3_close AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.boards FOR EACH STATEMENT EXECUTE FUNCTION quotum.guard_closes('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_3_close;

CREATE TRIGGER quotum_guard_3_3_truncate BEFORE TRUNCATE ON public.boards FOR EACH STATEMENT EXECUTE FUNCTION quotum.guard_closes('3');

ALTER TABLE public.boards ENABLE ALWAYS TRIGGER quotum_guard_3_3_truncate;

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON quotum.billing_events FOR EACH STATEMENT EXECUTE FUNCTION quotum.refuse_event_change();

ALTER TABLE quotum.billing_events ENABLE ALWAYS TRIGGER append_only;

CREATE TRIGGER barrier AFTER INSERT OR UPDATE ON quotum.counters FOR EACH ROW WHEN (pg_has_role(SESSION_USER, CURRENT_USER, 'MEMBER'::text)) EXECUTE FUNCTION quotum.refuse_usage_past_limit();

ALTER TABLE quotum.counters ENABLE ALWAYS TRIGGER barrier;

CREATE TRIGGER blank_features BEFORE INSERT OR UPDATE OF default_plan, blank_features ON quotum.catalog FOR EACH ROW EXECUTE FUNCTION quotum.derive_blank_features();

CREATE TRIGGER claim_guarded_rows AFTER INSERT ON quotum.tenants REFERENCING NEW TABLE AS made FOR EACH STATEMENT EXECUTE FUNCTION quotum.claim_guarded_rows();

CREATE TRIGGER clock_set_back AFTER UPDATE OF frozen_at ON quotum.deployment FOR EACH ROW WHEN ((COALESCE(new.frozen_at, clock_timestamp()) < COALESCE(old.frozen_at, clock_timestamp()))) EXECUTE FUNCTION quotum.raise_catalog_revision();

CREATE TRIGGER closed_for_good BEFORE UPDATE ON quotum.orders FOR EACH ROW WHEN ((old.status <> 'open'::text)) EXECUTE FUNCTION quotum.refuse_closed_order_change();

CREATE CONSTRAINT TRIGGER count_at_commit AFTER INSERT ON quotum.guard_parts DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION quotum.count_parts_at_commit();

ALTER TABLE quotum.guard_parts ENABLE ALWAYS TRIGGER count_at_commit;

COMMENT ON TRIGGER count_at_commit ON quotum.guard_parts IS 'Counts guarded rows at commit';

CREATE TRIGGER erased_id AFTER INSERT ON quotum.tenants FOR EACH ROW EXECUTE FUNCTION quotum.refuse_erased_id();

CREATE TRIGGER history BEFORE INSERT OR DELETE OR UPDATE ON quotum.overrides FOR EACH ROW EXECUTE FUNCTION quotum.keep_rights();

CREATE TRIGGER history BEFORE INSERT OR DELETE OR UPDATE ON quotum.subscriptions FOR EACH ROW EXECUTE FUNCTION quotum.keep_rights();

CREATE TRIGGER keep_included AFTER UPDATE OF plan, plan_version, quantity ON quotum.subscriptions FOR EACH ROW WHEN (((((old.plan <> new.plan) OR (old.plan_version <> new.plan_version)) OR (new.quantity < old.quantity)) AND (old.plan <> ''::text) AND (old.status = ANY (ARRAY['active'::text, 'trialing'::text, 'past_due'::text])))) EXECUTE FUNCTION quotum.keep_included();

CREATE TRIGGER only_entity_goes BEFORE UPDATE ON quotum.billing_events FOR EACH ROW WHEN ((to_jsonb(new.*) <> (to_jsonb(old.*) #- '{data,entity}'::text[]))) EXECUTE FUNCTION quotum.refuse_event_change();

ALTER TABLE quotum.billing_events ENABLE ALWAYS TRIGGER only_entity_goes;

CREATE TRIGGER queue_alert_mail AFTER INSERT ON quotum.billing_events FOR EACH ROW WHEN ((new.type = ANY (ARRAY['quota.threshold_reached'::text, 'quota.low'::text, 'quota.denied'::text]))) EXECUTE FUNCTION quotum.queue_alert_mail();

CREATE TRIGGER queue_work AFTER INSERT ON quotum.billing_events REFERENCING NEW TABLE AS appended FOR EACH STATEMENT EXECUTE FUNCTION quotum.queue_work_for_events();

CREATE TRIGGER relations BEFORE INSERT OR UPDATE OF relations ON quotum.catalog FOR EACH ROW EXECUTE FUNCTION quotum.derive_relations();

ALTER TABLE quotum.catalog ENABLE ALWAYS TRIGGER relations;

CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.add_ons FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();

ALTER TABLE quotum.add_ons ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision BEFORE UPDATE ON quotum.catalog FOR EACH ROW EXECUTE FUNCTION quotum.raise_own_revision();

ALTER TABLE quotum.catalog ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.dimensions FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();

ALTER TABLE quotum.dimensions ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE OF tenant_id, dimension, expires_at, revoked_at, prepaid, refunded ON quotum.grants FOR EACH ROW EXECUTE FUNCTION quotum.raise_tenant_revision();

ALTER TABLE quotum.grants ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision AFTER INSERT OR UPDATE ON quotum.meters FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();

ALTER TABLE quotum.meters ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.overrides FOR EACH ROW EXECUTE FUNCTION quotum.raise_tenant_revision();

ALTER TABLE quotum.overrides ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.plan_limits FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();

ALTER TABLE quotum.plan_limits ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.plans FOR EACH STATEMENT EXECUTE FUNCTION quotum.raise_catalog_revision();

ALTER TABLE quotum.plans ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE ON quotum.subscriptions FOR EACH ROW EXECUTE FUNCTION quotum.raise_tenant_revision();

ALTER TABLE quotum.subscriptions ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision BEFORE UPDATE ON quotum.tenants FOR EACH ROW EXECUTE FUNCTION quotum.raise_own_revision();

ALTER TABLE quotum.tenants ENABLE ALWAYS TRIGGER revision;

CREATE TRIGGER revision_by_hand AFTER UPDATE OF remaining ON quotum.grants FOR EACH ROW WHEN (pg_has_role(SESSION_USER, CURRENT_USER, 'MEMBER'::text)) EXECUTE FUNCTION quotum.raise_tenant_revision();

ALTER TABLE quotum.grants ENABLE ALWAYS TRIGGER revision_by_hand;

CREATE TRIGGER set_meters_back AFTER UPDATE OF frozen_at ON quotum.deployment FOR EACH ROW EXECUTE FUNCTION quotum.set_meters_back();

ALTER TABLE ONLY quotum.alert_notices
    ADD CONSTRAINT alert_notices_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.api_keys
    ADD CONSTRAINT api_keys_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.attempts
    ADD CONSTRAINT attempts_job_id_fkey FOREIGN KEY (job_id) REFERENCES quotum.outbox(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.catalog
    ADD CONSTRAINT catalog_default_plan_default_plan_version_fkey FOREIGN KEY (default_plan, default_plan_version) REFERENCES quotum.plan_versions(plan, version) MATCH FULL;

ALTER TABLE ONLY quotum.counters
    ADD CONSTRAINT counters_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id);

ALTER TABLE ONLY quotum.counters
    ADD CONSTRAINT counters_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.customers
    ADD CONSTRAINT customers_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.denials
    ADD CONSTRAINT denials_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.dimensions
    ADD CONSTRAINT dimensions_caps_fkey FOREIGN KEY (caps) REFERENCES quotum.dimensions(id) DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY quotum.draws
    ADD CONSTRAINT draws_tenant_id_idempotency_key_fkey FOREIGN KEY (tenant_id, idempotency_key) REFERENCES quotum.decisions(tenant_id, idempotency_key) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY quotum.grants
    ADD CONSTRAINT grants_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.grants
    ADD CONSTRAINT grants_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.guards
    ADD CONSTRAINT guards_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id);

ALTER TABLE ONLY quotum.included_usage
    ADD CONSTRAINT included_usage_tenant_id_dimension_entity_window_start_fkey FOREIGN KEY (tenant_id, dimension, entity, window_start) REFERENCES quotum.counters(tenant_id, dimension, entity, window_start) ON UPDATE CASCADE ON DELETE CASCADE;

ALTER TABLE ONLY quotum.meters
    ADD CONSTRAINT meters_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.notices
    ADD CONSTRAINT notices_tenant_id_renewed_by_fkey FOREIGN KEY (tenant_id, renewed_by) REFERENCES quotum.subscriptions(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.notices
    ADD CONSTRAINT notices_tenant_id_subscription_id_fkey FOREIGN KEY (tenant_id, subscription_id) REFERENCES quotum.subscriptions(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.order_items
    ADD CONSTRAINT order_items_tenant_id_order_id_fkey FOREIGN KEY (tenant_id, order_id) REFERENCES quotum.orders(tenant_id, id);

ALTER TABLE ONLY quotum.order_items
    ADD CONSTRAINT order_items_tenant_id_recurring_sale_id_fkey FOREIGN KEY (tenant_id, recurring_sale_id) REFERENCES quotum.recurring_sales(tenant_id, id);

ALTER TABLE ONLY quotum.order_settings
    ADD CONSTRAINT order_settings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.orders
    ADD CONSTRAINT orders_tenant_id_customer_id_fkey FOREIGN KEY (tenant_id, customer_id) REFERENCES quotum.customers(tenant_id, id);

ALTER TABLE ONLY quotum.overrides
    ADD CONSTRAINT overrides_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.past_rights
    ADD CONSTRAINT past_rights_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.plan_limits
    ADD CONSTRAINT plan_limits_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.plan_limits
    ADD CONSTRAINT plan_limits_plan_version_fkey FOREIGN KEY (plan, version) REFERENCES quotum.plan_versions(plan, version);

ALTER TABLE ONLY quotum.plan_versions
    ADD CONSTRAINT plan_versions_plan_fkey FOREIGN KEY (plan) REFERENCES quotum.plans(id);

ALTER TABLE ONLY quotum.prices
    ADD CONSTRAINT prices_add_on_fkey FOREIGN KEY (add_on) REFERENCES quotum.add_ons(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.prices
    ADD CONSTRAINT prices_plan_fkey FOREIGN KEY (plan) REFERENCES quotum.plans(id);

ALTER TABLE ONLY quotum.products
    ADD CONSTRAINT products_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.purchases
    ADD CONSTRAINT purchases_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.recurring_sales
    ADD CONSTRAINT recurring_sales_tenant_id_customer_id_fkey FOREIGN KEY (tenant_id, customer_id) REFERENCES quotum.customers(tenant_id, id);

ALTER TABLE ONLY quotum.recurring_sales
    ADD CONSTRAINT recurring_sales_tenant_id_product_id_fkey FOREIGN KEY (tenant_id, product_id) REFERENCES quotum.products(tenant_id, id);

ALTER TABLE ONLY quotum.sign_ins
    ADD CONSTRAINT sign_ins_key_id_fkey FOREIGN KEY (key_id) REFERENCES quotum.api_keys(id) ON DELETE CASCADE;

ALTER TABLE ONLY quotum.stripe_items
    ADD CONSTRAINT stripe_items_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.subscriptions
    ADD CONSTRAINT subscriptions_next_plan_next_plan_version_fkey FOREIGN KEY (next_plan, next_plan_version) REFERENCES quotum.plan_versions(plan, version) MATCH FULL;

ALTER TABLE ONLY quotum.subscriptions
    ADD CONSTRAINT subscriptions_plan_plan_version_fkey FOREIGN KEY (plan, plan_version) REFERENCES quotum.plan_versions(plan, version);

ALTER TABLE ONLY quotum.subscriptions
    ADD CONSTRAINT subscriptions_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.trials
    ADD CONSTRAINT trials_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES quotum.tenants(id);

ALTER TABLE ONLY quotum.unclaimed_usage
    ADD CONSTRAINT unclaimed_usage_dimension_fkey FOREIGN KEY (dimension) REFERENCES quotum.dimensions(id) ON DELETE CASCADE;

ALTER TABLE quotum.alert_notices ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.api_keys ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.billing_events ENABLE ROW LEVEL SECURITY;

CREATE POLICY bound_tenant ON quotum.alert_notices USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.api_keys USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.billing_events USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.cost_batches USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.counters USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.customers USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.decisions USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.denials USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.dispatched USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.draws USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.gateway_events USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.grants USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.idempotent_calls USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.included_usage USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.ledger USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.notices USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.order_items USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.order_settings USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.orders USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.outbox USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.overrides USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.past_rights USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.products USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.purchases USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.recurring_sales USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.reservation_counts USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.reservations USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.stripe_items USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.subscriptions USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.tenants USING (quotum.may_reach(id));

CREATE POLICY bound_tenant ON quotum.trials USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.unclaimed_usage USING (quotum.may_reach(tenant_id));

CREATE POLICY bound_tenant ON quotum.usage_totals USING (quotum.may_reach(tenant_id));

ALTER TABLE quotum.cost_batches ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.counters ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.customers ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.decisions ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.denials ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.dispatched ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.draws ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.gateway_events ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.grants ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.idempotent_calls ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.included_usage ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.ledger ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.notices ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.order_items ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.order_settings ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.orders ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.outbox ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.overrides ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.past_rights ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.products ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.purchases ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.recurring_sales ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.reservation_counts ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.reservations ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.stripe_items ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.subscriptions ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.tenants ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.trials ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.unclaimed_usage ENABLE ROW LEVEL SECURITY;

ALTER TABLE quotum.usage_totals ENABLE ROW LEVEL SECURITY;

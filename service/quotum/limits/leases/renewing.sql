-- Takes holders' reports, and refills or ends their blocks. Callers hold the gates.
--
-- A report is the total used since the lease began, so a repeat has no further effect. A holder goes on
-- spending while its call is under way, so only a holder that wants nothing more gets its block lowered.
-- Otherwise the lease is recalled, by a term of no length, and the holder then ends it.

CREATE OR REPLACE FUNCTION quotum.lease_answer(lease quotum.reservations, term interval DEFAULT '0')
RETURNS quotum.answer
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    answer quotum.answer := quotum.answer('allowed');
BEGIN
    answer.lease := ROW(lease.reported + lease.held, extract(epoch FROM term));
    RETURN answer;
END
$$;

-- One that holds nothing yet. Its holder's name comes as the request's reference.
CREATE OR REPLACE FUNCTION quotum.new_lease(request quotum.request, revision bigint, moment timestamptz)
RETURNS quotum.reservations
LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        request.tenant_id, request.subject, request.subject, '', 'open', moment, moment, NULL,
        request.reference, request.dimensions[1], NULL, NULL, 0, 0, revision, moment, NULL, request.labels
    )::quotum.reservations
$$;

-- The entries that have brought the counter to where it is: the block's growth, and what was used.
-- That use is dated at the last renewal, which lies in its window and its billing period.
CREATE OR REPLACE FUNCTION quotum.lease_entries(
    request quotum.request, lease quotum.reservations, counter quotum.counters, used bigint, growth bigint
) RETURNS quotum.entry[]
LANGUAGE plpgsql IMMUTABLE AS $$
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

-- Settles a lease whose end may move draws back, or change a closed window. If it has lapsed, its block
-- is taken out of what was forfeited, unless a correction has freed that already. What can no longer be
-- billed stays forfeited.
CREATE OR REPLACE FUNCTION quotum.settle_lease(request quotum.request, lease quotum.reservations, moment timestamptz)
RETURNS quotum.answer
LANGUAGE plpgsql AS $$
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

CREATE OR REPLACE FUNCTION quotum.store_leases(leases quotum.reservations[], opened text[], ended text[])
RETURNS void
LANGUAGE plpgsql AS $$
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

-- Answers the requests that have these `turns`. In place of apply(), it sizes blocks to the headroom.
CREATE OR REPLACE FUNCTION quotum.renew_leases(
    all_requests quotum.request[], turns integer[], all_answers quotum.answer[], revisions jsonb,
    relations jsonb, moment timestamptz, slow_after timestamptz
) RETURNS quotum.answer[]
LANGUAGE plpgsql AS $$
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

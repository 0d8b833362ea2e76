-- When units come back to a window, draws that are no longer needed go back to their grants.

-- Undoes up to that much of a window's prepaid draws, or of its others, the latest first: those of
-- the consumptions with these keys, or else all since that instant. Those must have posted to the
-- same entities' `caps`, which are to count what is undone.
CREATE OR REPLACE FUNCTION quotum.undraw(
    INOUT counter quotum.counters, most numeric, is_prepaid boolean, keys text[], since timestamptz,
    moment timestamptz, caps quotum.counter_key[] DEFAULT NULL, OUT undrawn numeric, OUT reserved numeric
)
LANGUAGE plpgsql AS $$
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

-- The counter's grants, once these entries have settled and returned so many units. Of the returned,
-- `freed` were not paid by the grants that have been restored. What they have `forfeited` stays counted
-- against the allowance, but no longer against what is included.
--
-- What comes back on a metered dimension comes off the overage first, and only then off prepaid
-- draws. `prepaid` is the change in what is prepaid and not merely reserved.
--
-- Other draws are undone if a reservation was holding the allowance when they were made, as far as
-- `capped_room` lets the allowance pay. `moved` is how much that was.
CREATE OR REPLACE FUNCTION quotum.redraw(
    INOUT counter quotum.counters, entries quotum.entry[], settled numeric, returned numeric, freed numeric,
    forfeited numeric, capped_room numeric, entity_caps quotum.counter_key[], moment timestamptz,
    OUT prepaid numeric, OUT moved numeric
)
LANGUAGE plpgsql AS $$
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

-- By how much these entries lower a counter in all, and how much they settle and forfeit on it.
CREATE OR REPLACE FUNCTION quotum.returned_to(
    counter quotum.counters, entries quotum.entry[], OUT returned numeric, OUT settled numeric,
    OUT forfeited numeric
)
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    SELECT -sum(amount), sum(CASE WHEN operation = 'forfeit' THEN 0 ELSE greatest(amount, 0) END),
        sum(CASE WHEN operation = 'forfeit' THEN amount ELSE 0 END)
    INTO returned, settled, forfeited
    FROM unnest(entries) AS entry, quotum.postings_of(entry) AS posting
    WHERE quotum.key_of(counter.tenant_id, posting) = quotum.key_of(counter);
END
$$;

-- The slots of the caps on a counter's allowance.
CREATE OR REPLACE FUNCTION quotum.allowance_caps(
    counter quotum.counters, counters quotum.counters[], moment timestamptz
) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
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

-- Restores all that these entries give back to grants, and loads the counters as that leaves them.
-- By slot, it also returns what is `settled`, the change in what is `prepaid`, and what has `moved`
-- from grants to the allowance, and so to a cap on it.
CREATE OR REPLACE FUNCTION quotum.restore_draws(
    tenant text, entries quotum.entry[], keys quotum.counter_key[], moment timestamptz,
    OUT counters quotum.counters[], OUT settled numeric[], OUT prepaid numeric[], OUT moved numeric[]
)
LANGUAGE plpgsql AS $$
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

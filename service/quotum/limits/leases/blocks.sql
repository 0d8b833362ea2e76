-- How much a lease may hold, and for how long. A lease is a reservation whose block is refilled as its
-- holder reports. It lies within its counters' headroom, so no leased use needs judging.

-- A holder stops spending this long after a renewal.
CREATE OR REPLACE FUNCTION quotum.longest_term() RETURNS interval
LANGUAGE sql IMMUTABLE AS $$ SELECT interval '5 seconds' $$;

-- The counter with its headroom, which a change of its terms leaves unknown. NULL if it cannot be
-- leased: a stock, a rolling window, or a window that nothing has opened yet.
CREATE OR REPLACE FUNCTION quotum.leasable(counter quotum.counters, moment timestamptz)
RETURNS quotum.counters
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF counter.announced_level IS NULL OR (counter.terms).is_stock OR (counter.terms).lingers > '0' THEN
        RETURN NULL;
    ELSIF counter.headroom IS NULL THEN
        RETURN (quotum.announce(NULL, counter, moment, counter)).counter;
    END IF;
    RETURN counter;
END
$$;

-- What a block may take of a counter. It never lies partly in what is included and partly in overage.
CREATE OR REPLACE FUNCTION quotum.leasable_room(counter quotum.counters) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT least(greatest(counter.headroom - counter.used, 0), nullif(quotum.included_room(counter), 0))
$$;

-- The largest block: a tenth of the room, so that many holders can share it. Near a limit or an alert
-- there is none, and the server decides the last units.
CREATE OR REPLACE FUNCTION quotum.largest_block(room numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN room >= 100 THEN div(room, 10) ELSE 0 END $$;

-- When a new lease on this counter must end, so that its reports fall in one window and one invoice.
CREATE OR REPLACE FUNCTION quotum.lease_end(counter quotum.counters, moment timestamptz) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (counter.terms).included IS NULL THEN
        RETURN counter.valid_until;
    END IF;
    RETURN least(counter.valid_until, upper((quotum.billing_terms(counter.tenant_id, NULL, moment, moment)).span));
END
$$;

-- Leases may take half of the places that a tenant has for reservations.
CREATE OR REPLACE FUNCTION quotum.has_place_for_lease(tenant text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM quotum.reservation_counts WHERE tenant_id = tenant AND open >= 5000);
END
$$;

-- How much of a report can still be billed after its lease has lapsed. Others may since have had the
-- room under the spend cap, and nothing may become overage while prepaid units remain.
CREATE OR REPLACE FUNCTION quotum.billable_late(lease quotum.reservations, used bigint, moment timestamptz)
RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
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

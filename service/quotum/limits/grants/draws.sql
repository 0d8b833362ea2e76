-- Takes what the window's allowance cannot cover from the grants that expire soonest, as far as
-- they reach. Returns the standing with those units moved from its credit into the window.
CREATE OR REPLACE FUNCTION quotum.draw_grants(
    standing quotum.standing, wanted bigint, key text, moment timestamptz
) RETURNS quotum.standing
LANGUAGE plpgsql AS $$
DECLARE
    counter quotum.counters := standing.counter;
    shortfall bigint := wanted - quotum.allowance_left(standing);
    drawn bigint := least(shortfall, standing.credit, 9223372036854775807 - counter.granted);
BEGIN
    IF shortfall > 0 IS NOT TRUE THEN
        RETURN standing;
    END IF;
    WITH shares AS (
        SELECT id, least(
            remaining, drawn + remaining::numeric - sum(remaining) OVER (ORDER BY expires_at, sequence)
        ) AS share
        FROM quotum.grants
        WHERE tenant_id = counter.tenant_id AND is_open AND expires_at > moment
            AND dimension = counter.dimension
    ), spent AS (
        UPDATE quotum.grants SET remaining = remaining - share FROM shares
        WHERE (tenant_id, grants.id) = (counter.tenant_id, shares.id) AND share > 0
    )
    INSERT INTO quotum.draws SELECT counter.tenant_id, key, id, share FROM shares WHERE share > 0;

    counter.granted := counter.granted + drawn;
    standing.counter := counter;
    standing.credit := standing.credit - drawn;
    RETURN standing;
END
$$;

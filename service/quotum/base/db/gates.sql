-- Locks the table of tenants, or fails after the caller's lock_timeout.
--
-- Every decision queues behind a LOCK that is waiting. So this asks for the lock only when none of
-- its holders has outlasted a pause, and then waits no longer than a pause.
CREATE OR REPLACE FUNCTION quotum.take_every_gate() RETURNS void
LANGUAGE plpgsql AS $$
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

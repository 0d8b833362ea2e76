-- The functions of 0.1.0 that nothing depends on. Those still wanted are installed again.
DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'quotum'::regnamespace AND prorettype <> 'trigger'::regtype
            AND proname <> 'remove_guard'
            AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid = pg_proc.oid)
    LOOP
        EXECUTE format('DROP ROUTINE %s', routine);
    END LOOP;
END
$$;
DROP FUNCTION IF EXISTS quotum.raise_tailoring_revision CASCADE;
DROP TYPE quotum.answers_v1, quotum.counted_v1, quotum.plain_v1, quotum.answer_v1, quotum.request_v1,
    quotum.entry, quotum.standing, quotum.item;

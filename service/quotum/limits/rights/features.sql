-- An add-on only adds: its numbers are summed, and its false takes nothing away. Overrides win.
CREATE OR REPLACE FUNCTION quotum.features(
    features jsonb, tenant text, subscription quotum.subscriptions, moment timestamptz
) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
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

-- Notices are chosen by state, so a sweep that was down catches up, and one that runs twice finds
-- nothing the second time.

CREATE OR REPLACE FUNCTION quotum.grants_at(held quotum.subscriptions, moment timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN moment < (
        SELECT quotum.grants_until(held, time_zone, grace_days)
        FROM quotum.tenants, quotum.catalog WHERE id = held.tenant_id
    );
END
$$;

-- Once for each end that the trial has had.
CREATE OR REPLACE FUNCTION quotum.is_due_trial_warning(held quotum.subscriptions, moment timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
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

-- The latest day of the policy that has come, if nothing was sent for it or a later one. A late
-- event can move the start of the same arrears back, but never forward.
CREATE OR REPLACE FUNCTION quotum.due_dunning_day(held quotum.subscriptions, moment timestamptz)
RETURNS integer
LANGUAGE plpgsql STABLE AS $$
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

CREATE OR REPLACE FUNCTION quotum.is_due_gateway_cancellation(
    held quotum.subscriptions, moment timestamptz
) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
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

-- The paid subscription that carries a member past this membership's last day, if any.
CREATE OR REPLACE FUNCTION quotum.renewal_of(held quotum.subscriptions, moment timestamptz)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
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

-- One that had ended by the time another was announced has nothing to add.
CREATE OR REPLACE FUNCTION quotum.is_due_membership_expiry(
    held quotum.subscriptions, moment timestamptz
) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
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

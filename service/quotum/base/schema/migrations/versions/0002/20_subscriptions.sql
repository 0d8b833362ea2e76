-- A gateway's subscription may hold only add-ons or metered prices. Its plan is then empty.
ALTER TABLE quotum.subscriptions
    ALTER plan_version DROP NOT NULL,
    ADD CONSTRAINT plans_have_versions CHECK ((plan = '') = (plan_version IS NULL));
CREATE INDEX subscriptions_without_plan ON quotum.subscriptions (tenant_id) WHERE plan = '';

ALTER TABLE quotum.catalog ADD serve_while_collection_paused boolean NOT NULL DEFAULT false;

-- One-off Checkouts that named no tenant, and so waited for ever.
UPDATE quotum.gateway_events SET outcome = 'ignored', parked_for = NULL
WHERE outcome = 'parked' AND gateway = 'stripe' AND starts_with(subject, 'cs_');

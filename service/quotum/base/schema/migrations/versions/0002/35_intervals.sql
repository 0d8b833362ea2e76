ALTER TABLE quotum.prices
    DROP CONSTRAINT prices_billing_interval_check,
    ADD CONSTRAINT interval_is_known CHECK (billing_interval IN ('week', 'month', 'quarter', 'year'));

ALTER TABLE quotum.subscriptions
    DROP CONSTRAINT subscriptions_billing_interval_check,
    DROP CONSTRAINT subscriptions_next_interval_check,
    ADD CONSTRAINT intervals_are_known CHECK (
        billing_interval IN ('week', 'month', 'quarter', 'year')
        AND next_interval IN ('week', 'month', 'quarter', 'year')
    );

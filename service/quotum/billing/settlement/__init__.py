"""Reports metered usage to Stripe Billing Meters, exactly once."""

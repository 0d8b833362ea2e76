"""What tenants buy at Stripe."""

"""Leads tenants to the pages on which they pay at Stripe."""

"""Stripe: its signatures, its objects, and what a history of them adds up to."""

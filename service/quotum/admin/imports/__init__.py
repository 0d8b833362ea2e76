"""Brings tenants, subscriptions and usage in from another system."""

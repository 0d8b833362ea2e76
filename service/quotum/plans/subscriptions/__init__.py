"""Subscriptions: how a tenant comes to hold a plan, and how it stops."""

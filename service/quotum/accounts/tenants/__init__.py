"""Tenants: the customers whose usage is limited."""

"""Exports and erases all that is stored under a tenant."""

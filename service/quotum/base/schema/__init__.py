"""Builds and upgrades Quotum's schema, as the owner role."""

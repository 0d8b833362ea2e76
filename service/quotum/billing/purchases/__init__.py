"""Packs that tenants have paid for, and the grants that those became."""

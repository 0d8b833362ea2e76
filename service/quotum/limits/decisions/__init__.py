"""Decisions: whether a use is allowed, and its record."""

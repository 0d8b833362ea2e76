"""Billing events: the append-only log of every change of state, plan, limit or money."""

"""Blocks of units that a holder decides from in its own memory."""

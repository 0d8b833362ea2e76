"""Replays recent usage against another catalog, and changes nothing."""

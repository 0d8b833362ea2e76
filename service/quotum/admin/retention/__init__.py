"""Removes what has outlived its period, so that the database stops growing."""

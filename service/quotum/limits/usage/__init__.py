"""Reads usage, explains it and corrects it."""

"""Connections, transactions and business time."""

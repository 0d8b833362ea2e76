"""Asaas: its token, its objects, and what a history of them adds up to."""

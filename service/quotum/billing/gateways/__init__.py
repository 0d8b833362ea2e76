"""Mirrors the subscriptions that payment gateways run."""

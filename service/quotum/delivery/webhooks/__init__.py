"""Webhooks for partners: their endpoints, and each attempt at a delivery."""

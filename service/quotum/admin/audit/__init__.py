"""Inspects a live deployment, read-only, and says whether it is ready to charge."""

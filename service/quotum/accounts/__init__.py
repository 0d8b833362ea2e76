"""Who calls and who is counted: tenants, API keys and their billing events."""

"""API keys, their scopes, and the tokens that stand for them in a browser."""

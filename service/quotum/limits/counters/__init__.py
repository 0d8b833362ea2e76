"""A count for each tenant, dimension and window, with the terms that limit it."""

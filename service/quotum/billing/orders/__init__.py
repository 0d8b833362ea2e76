"""A tenant's monthly sales to its own customers, and the orders that they generate."""

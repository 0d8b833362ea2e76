"""What is sold and who holds it: the catalog and subscriptions."""

"""Trial, dunning, membership and usage notices: when each is due, and whether it still holds."""

"""Trial, dunning and membership notices: when each is due, and whether it still holds."""

"""Units that are held, and the ways of giving units back."""

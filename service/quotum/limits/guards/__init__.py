"""Guards: triggers on the user's own tables, which count rows and refuse one too many."""

"""What operators do to a whole deployment: audit, imports, retention and privacy."""

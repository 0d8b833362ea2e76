"""Work that leaves the database: its rows, and the courier that carries them out."""

"""What every other group stands on: the database, the outbox, sweeps, settings and errors."""

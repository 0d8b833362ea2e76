-- By the real clock. It tells a sweep whose first turn is still to come from one that nobody starts.
ALTER TABLE quotum.deployment ADD installed_at timestamptz NOT NULL DEFAULT clock_timestamp();

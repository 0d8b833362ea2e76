"""Which sweeps there are, when they run, and the record of each run."""

"""What was used: sums over time, and the feed of all entries."""

"""Match the rows of two tables."""

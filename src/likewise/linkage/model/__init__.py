"""The probability that two rows are the same thing."""

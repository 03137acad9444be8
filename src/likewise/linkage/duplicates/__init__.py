"""Find the duplicates in one table."""

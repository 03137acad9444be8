"""Write results, and copy rows of a source."""

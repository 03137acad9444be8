"""The questions that likewise answers, a file each. A job takes a corpus and returns polars frames."""

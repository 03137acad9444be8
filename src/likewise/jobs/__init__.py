"""One file for each question that likewise answers. A job takes a corpus and returns polars frames."""

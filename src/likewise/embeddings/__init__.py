"""Vectors of words and texts, from a model or a file."""

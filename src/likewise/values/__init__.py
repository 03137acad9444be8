"""Cells and columns: their names and types, and the numbers, dates and tags in them."""

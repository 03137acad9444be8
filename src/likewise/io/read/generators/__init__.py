"""The rules by which each static site generator chooses the pages that it publishes."""

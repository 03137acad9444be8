"""The saved index: one SQLite file. docs/reference/index-format.md specifies it."""

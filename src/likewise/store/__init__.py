"""The saved index: one SQLite file. docs/index-format.md specifies it."""

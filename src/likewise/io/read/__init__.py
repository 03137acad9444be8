"""Read a file, a folder or a Python object as batches of rows."""

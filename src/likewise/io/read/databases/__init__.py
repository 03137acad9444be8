"""Read a table or a query from a database, and change nothing in it."""

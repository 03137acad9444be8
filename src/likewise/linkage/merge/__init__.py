"""`merge`: one complete row for each thing."""

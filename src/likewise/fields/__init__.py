"""A class for each kind of field."""

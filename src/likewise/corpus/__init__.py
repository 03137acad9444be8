"""Records with their vectors."""

"""Ask a person about pairs, and read the answers."""

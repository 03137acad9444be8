"""Record linkage: decide which records are the same thing, with or without a person's answers."""

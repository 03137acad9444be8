"""Where the items are: in memory, in a saved index, or on a cluster."""

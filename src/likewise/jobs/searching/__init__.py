"""The parts of `search`: the syntax of a query, the inverted index, and phrases."""

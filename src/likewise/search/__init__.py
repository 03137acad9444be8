"""Search by words, with BM25."""

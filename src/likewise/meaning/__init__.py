"""From words and texts to embeddings, by a model or from a file of word vectors."""

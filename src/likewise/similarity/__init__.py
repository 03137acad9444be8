"""The jobs that give scores: similar, neighbors, compare, matrix, weights and words."""

"""From vectors to their best pairs: the largest entries of L·Rᵀ, without ever holding L·Rᵀ."""

"""From texts to counts of their words."""

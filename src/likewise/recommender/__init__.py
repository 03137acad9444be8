"""Recommend items from ratings."""

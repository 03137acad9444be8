"""The approximate search, which measures its own recall."""

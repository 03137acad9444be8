"""Rows with ids and roles, and ways to look them up."""

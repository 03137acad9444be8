"""Find the topics of a collection, and draw their map."""

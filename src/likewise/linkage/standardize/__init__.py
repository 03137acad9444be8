"""Give each name one spelling."""

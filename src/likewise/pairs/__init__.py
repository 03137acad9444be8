"""What the jobs that compare many items with each other share."""

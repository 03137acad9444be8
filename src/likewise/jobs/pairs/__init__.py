"""Parts of the jobs that compare many items with each other."""

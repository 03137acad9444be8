"""Parts of the jobs that rank items for one request."""

"""What the jobs that rank items share."""

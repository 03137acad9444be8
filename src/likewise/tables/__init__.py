"""From files and Python objects to records, and from results to files."""

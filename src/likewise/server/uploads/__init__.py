"""The service with no source, whose page takes files and does whole jobs with them."""

"""The text of a Word file, as it reads with tracked changes accepted and hidden text left out."""

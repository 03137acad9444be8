"""The text of a PDF: its lines, without running headers, joined into paragraphs."""

"""The job `passages`: align the text that documents share. `likewise.passages` is the name of its function."""

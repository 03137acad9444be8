"""Judge the measures on labelled data."""

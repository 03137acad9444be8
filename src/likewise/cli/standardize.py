import likewise
from likewise import options as o
from likewise.cli.command import Given, Source, takes
from likewise.settings import Settings


@takes(o.Standardize, o.Writing, o.Comparing)
def standardize(given: Given, source: Source) -> None:
    """Give each name one spelling: every row, with its group and a canonical value."""
    from likewise.backends.opening import Scale, is_saved, open_source
    from likewise.io.write.text_rows import Original

    output, comparing = given.output(source), given.of(o.Comparing)
    # Cells such as "+44 20 7946 0000" are written unchanged, unless a workbook's text would become a formula.
    guard = Original(source, Settings.of(comparing)).has_workbook
    # Only the rows of a saved index are needed, so --text may name a column that it does not compare.
    rows = open_source(source, Settings(), Scale()).records.frame if "text" in given and is_saved(source) else source
    collection = likewise.Collection(rows, **comparing)
    output.check_rows(len(collection))
    output.write(collection.standardize(**given.of(o.Standardize)), guard=guard)

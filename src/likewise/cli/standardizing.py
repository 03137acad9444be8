"""The command that gives each name one spelling."""

from typing import Any

import likewise
from likewise import options as o
from likewise.cli.options import Source, given, takes
from likewise.cli.output import Output
from likewise.settings import Settings


@takes(o.Standardize, o.Writing, o.Comparing)
def standardize(source: Source, **options: Any) -> None:
    """Give each name one spelling: every row, with its group and a canonical value."""
    from likewise.api.base import corpus_or_source
    from likewise.backends.opening import is_saved
    from likewise.io.write.text_rows import Original

    output, comparing = Output(options, [source]), given(options, o.Comparing)
    # Cells such as "+44 20 7946 0000" go back as they came, unless a workbook's text would become a formula.
    guard = Original(source, Settings.of(comparing)).has_workbook
    # Only the rows of a saved index are needed, so --text may name a column that it does not compare.
    rows = corpus_or_source(source).records.frame if "text" in comparing and is_saved(source) else source
    collection = likewise.Collection(rows, **comparing)
    output.check_rows(len(collection))
    output.write(collection.standardize(**given(options, o.Standardize)), guard=guard)

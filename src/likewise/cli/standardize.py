from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import likewise
from likewise import options as o
from likewise.cli.command import Given, Source, takes
from likewise.settings import Settings


@takes(o.Standardize, o.Writing, o.Comparing)
def standardize(given: Given, source: Source) -> None:
    """Give each name one spelling: every row, with its group and a canonical value."""
    from likewise.api.running import run_job
    from likewise.io.write.text_rows import Original

    output = given.output(source)
    # Cells such as "+44 20 7946 0000" are written unchanged, unless a workbook's text would become a formula.
    guard = Original(source, Settings.of(given.of(o.Comparing))).has_workbook
    output.write(run_job(partial(_standardized, output.check_rows), [source], given), guard=guard)


def _standardized(check_rows: Callable[[int], None], sources: Sequence[str], options: Mapping[str, Any]) -> list[Any]:
    from likewise.backends.opening import Scale, is_saved, open_source

    (source,), given = sources, Given(options)
    # Only the rows of a saved index are needed, so --text may name a column that it does not compare.
    rows = open_source(source, Settings(), Scale()).records.frame if "text" in given and is_saved(source) else source
    collection = likewise.Collection(rows, **given.of(o.Comparing))
    check_rows(len(collection))
    return [collection.standardize(**given.of(o.Standardize))]

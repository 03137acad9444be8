"""Every item against every item."""

import numpy as np

from likewise.arrays import Array
from likewise.engine.rows import all_scores
from likewise.errors import LikewiseError
from likewise.measures.corpus import Corpus
from likewise.notices import progress
from likewise.parallel import in_order
from likewise.tables import limits

_ROWS_AT_ONCE = 32


def matrix(corpus: Corpus) -> Array:
    """The square matrix of scores, in source order."""
    size = len(corpus)
    if size > limits.MATRIX_ITEMS:
        raise LikewiseError(
            f"A matrix of {size:,} items would take {size * size * 8 / 1e9:,.1f} GB, and the limit is "
            f"{limits.MATRIX_ITEMS:,} items. Use `neighbors`, which keeps only the best of each row."
        )
    rows, scores = corpus.vectors.rows, np.empty((size, size))

    def fill(start: int) -> int:
        part = slice(start, start + _ROWS_AT_ONCE)
        scores[part] = all_scores(rows.take(part), rows)
        return start

    with progress("Comparing", size) as report:
        for start in in_order(fill, range(0, size, _ROWS_AT_ONCE), corpus.settings.threads):
            report(start)
    return scores

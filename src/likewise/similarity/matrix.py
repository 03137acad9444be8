"""Every item against every item."""

from collections.abc import Iterator

import numpy as np

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.engine.rows import all_scores
from likewise.errors import LikewiseError
from likewise.notices import progress
from likewise.parallel import in_order
from likewise.values import limits

_ROWS_PER_TASK = 32
_ROWS_PER_PIECE = 512


def matrix(corpus: Corpus) -> Array:
    """The square matrix of scores, in source order."""
    scores = np.empty((_checked_size(corpus), len(corpus)))
    for rows, piece in matrix_pieces(corpus):
        scores[rows] = piece
    return scores


def matrix_pieces(corpus: Corpus) -> Iterator[tuple[slice, Array]]:
    """The same matrix, some rows at a time. There is always a piece, even if it is empty."""
    size, rows = _checked_size(corpus), corpus.vectors.rows

    def score(start: int) -> Array:
        return all_scores(rows.take(slice(start, start + _ROWS_PER_TASK)), rows)

    with progress("Comparing", size) as report:
        for start in range(0, max(size, 1), _ROWS_PER_PIECE):
            stop = min(start + _ROWS_PER_PIECE, size)
            parts = in_order(score, range(start, stop, _ROWS_PER_TASK), corpus.settings.threads)
            yield slice(start, stop), np.vstack([np.empty((0, size)), *parts])
            report(stop)


def _checked_size(corpus: Corpus) -> int:
    size = len(corpus)
    if size > limits.MATRIX_ITEMS:
        raise LikewiseError(
            f"A matrix of {size:,} items would take {size * size * 8 / 1e9:,.1f} GB, and the limit is "
            f"{limits.MATRIX_ITEMS:,} items. Use `neighbors`, which keeps only the best of each row."
        )
    return size

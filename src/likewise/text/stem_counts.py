"""Add up the counts of words that share a stem, with a compiled kernel."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from likewise.arrays import Array, Sparse, sparse_rows
from likewise.compiled import kernel


def merged_columns(counts: Sparse, columns: Array, width: int) -> Sparse:
    """The counts with column c moved to `columns[c]`. Those that meet are added up, and each row is sorted."""
    values, places = np.empty((2, counts.nnz), np.int32)
    starts, sums = np.zeros(len(counts.indptr), np.int64), np.zeros(width, np.int32)
    filled, summary = np.zeros(width // 64 + 1, np.uint64), np.zeros(width // 4096 + 1, np.uint64)
    _merge((counts.data, counts.indices, counts.indptr), columns, sums, filled, summary, (values, places, starts))
    return sparse_rows(values[: starts[-1]], places[: starts[-1]], starts, width)


@kernel
def _merge(
    given: tuple[Array, ...], columns: Array, sums: Array, filled: Array, summary: Array, merged: tuple[Array, ...]
) -> None:
    """`filled` has a bit for each column in the row, and `summary` one for each word of `filled`. Both end as zeros."""
    (counts, indices, bounds), (values, places, starts) = given, merged
    one, six, mask, size = np.uint64(1), np.uint64(6), np.uint64(63), np.uint64(0)
    for row in range(len(starts) - 1):
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            column = np.uint64(columns[np.uint64(indices[entry])])
            sums[column] += counts[entry]
            filled[column >> six] |= one << (column & mask)
            summary[column >> six >> six] |= one << (column >> six & mask)
        for group in range(np.uint64(len(summary))):
            while summary[group]:
                word = np.uint64(group) << six | trailing_zeros(summary[group])
                while filled[word]:
                    column = word << six | trailing_zeros(filled[word])
                    values[size], places[size], sums[column] = sums[column], column, 0
                    filled[word] &= filled[word] - one
                    size += one
                summary[group] &= summary[group] - one
        starts[row + 1] = size

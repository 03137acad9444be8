"""The array types that the layers pass to each other."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from likewise.parallel import in_order

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = csr_array


def sparse_rows(values: Array, columns: Array, starts: Array, width: int) -> Sparse:
    """A CSR array on the given arrays, with 32-bit indices where they fit, which saves a third of the memory."""
    index = np.int32 if max(len(values), width) < 2**31 else np.int64
    return csr_array(
        (values, columns.astype(index, copy=False), starts.astype(index, copy=False)), shape=(len(starts) - 1, width)
    )


def starts_of(lengths: Array) -> Array:
    """Where each run begins, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(starts: Array, stops: Array) -> Array:
    """The numbers from each start up to its stop, one run after another."""
    lengths = stops - starts
    return np.asarray(np.repeat(starts - starts_of(lengths)[:-1], lengths) + np.arange(lengths.sum()))


def runs_matrix(starts: Array, stops: Array, width: int) -> Sparse:
    """A row of ones from each start up to its stop. Its product with a matrix sums those runs of rows."""
    columns = ranges(starts, stops)
    return sparse_rows(np.ones(len(columns), np.float32), columns, starts_of(stops - starts), width)


def row_of_each_entry(matrix: Sparse) -> Array:
    """The row number of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def with_values(matrix: Sparse, values: Array) -> Sparse:
    """A matrix with the same entries filled, and other values in them."""
    return sparse_rows(values, matrix.indices, matrix.indptr, matrix.shape[1])


def row_sums(matrix: Sparse, values: Array) -> Array:
    """The sum over each row of `values`, which has one value for each entry of `matrix`."""
    sums = np.zeros(matrix.shape[0])
    filled = np.flatnonzero(np.diff(matrix.indptr))
    sums[filled] = np.add.reduceat(values, matrix.indptr[filled])
    return sums


def squared_lengths(matrix: Sparse, threads: int | None = 1) -> Array:
    """The squared Euclidean length of each row."""
    blocks = [matrix] if matrix.nnz <= 1 << 20 else [row_view(matrix, rows) for rows in row_blocks(matrix)]
    return np.concatenate(list(in_order(lambda block: row_sums(block, np.square(block.data)), blocks, threads)))


def scale_rows(matrix: Sparse, factors: Array) -> Sparse:
    """Each row times its factor."""
    values = np.repeat(factors, np.diff(matrix.indptr))
    values *= matrix.data
    return with_values(matrix, values)


def reciprocal(values: Array) -> Array:
    """1 / values, with 0 for 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


def unit_rows(matrix: Sparse) -> Sparse:
    """Each row at unit length. Rows of zeros stay as they are."""
    return scale_rows(matrix, reciprocal(np.sqrt(squared_lengths(matrix))))


def unit_dense(matrix: Array) -> Array:
    """As `unit_rows`, for a dense matrix."""
    return np.asarray(matrix * reciprocal(np.linalg.norm(matrix, axis=1, keepdims=True)), matrix.dtype)


def nothing_dense(size: int) -> Array:
    """A dense part with no columns."""
    return np.zeros((size, 0), np.float32)


def row_blocks(matrix: Sparse, entries: int = 1 << 20) -> list[slice]:
    """Runs of rows with about so many entries each: work on one at a time needs little memory beside the matrix."""
    cuts = np.searchsorted(matrix.indptr, np.arange(0, matrix.nnz, entries))[1:]
    return [slice(start, stop) for start, stop in pairwise([0, *np.unique(cuts).tolist(), matrix.shape[0]])]


def row_view(matrix: Sparse, rows: slice) -> Sparse:
    """A run of rows that shares the matrix's memory."""
    starts = matrix.indptr[rows.start : rows.stop + 1]
    view = csr_array((len(starts) - 1, matrix.shape[1]), dtype=matrix.dtype)
    # SciPy's constructor would copy a small part of a large array.
    view.data, view.indices = matrix.data[starts[0] : starts[-1]], matrix.indices[starts[0] : starts[-1]]
    view.indptr = starts - starts[0]
    return view


def column_sums(matrix: Sparse, weighted: bool, threads: int | None = 1) -> Array:
    """For each column, how many rows fill it; or if `weighted`, the sum of its whole numbers."""

    def of_block(rows: slice) -> Array:
        block = row_view(matrix, rows)
        values = block.data if weighted else np.ones(block.nnz, np.int32)
        return np.asarray(with_values(block, values).T @ np.ones(block.shape[0], np.int32))

    sums = np.zeros(matrix.shape[1], np.int64)
    for own in in_order(of_block, row_blocks(matrix), threads, ahead=2):
        sums += own
    return sums


def concatenated(parts: Sequence[Array], threads: int | None) -> Array:
    """As `np.concatenate`, on several threads. Most of its time goes to the first touch of new memory."""
    starts = starts_of(np.fromiter(map(len, parts), np.int64))
    whole = np.empty(starts[-1], parts[0].dtype)
    list(in_order(lambda at: np.copyto(whole[starts[at] : starts[at + 1]], parts[at]), range(len(parts)), threads))
    return whole


def stacked_rows(blocks: Sequence[Sparse], threads: int | None) -> Sparse:
    """The rows of one block or more, of one width and type."""
    if len(blocks) == 1:
        return blocks[0]
    values, columns = (concatenated([getattr(own, name) for own in blocks], threads) for name in ("data", "indices"))
    starts = starts_of(np.concatenate([np.diff(own.indptr) for own in blocks]))
    return sparse_rows(values, columns, starts, blocks[0].shape[1])

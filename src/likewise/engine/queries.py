"""Multiply one row by an inverted index, reading only the columns that the row has."""

import numpy as np

from likewise.arrays import Array, Sparse
from likewise.compiled import kernel


def products_by_column(row: Sparse, by_column: Sparse) -> Array:
    """The row's product with each row of a matrix, which is given transposed."""
    if row.shape[1] != by_column.shape[0]:
        raise ValueError("the two sides differ in width")
    products = np.zeros((1, by_column.shape[1]))
    _add(row.indices.astype(np.int64), row.data, by_column.indptr, by_column.indices, by_column.data, products[0])
    return products


@kernel
def _add(own_columns: Array, own_values: Array, starts: Array, rows: Array, values: Array, products: Array) -> None:
    for at, column in enumerate(own_columns):
        value = own_values[at]
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            products[np.uint32(rows[entry])] += value * values[entry]

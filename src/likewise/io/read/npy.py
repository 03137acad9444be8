"""Read a NumPy matrix as a column of vectors."""

import io
from collections.abc import Iterator

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.io.read.streams import Content


def read(content: Content) -> Iterator[pl.DataFrame]:
    """One column, named embedding."""
    opened = content.opened
    try:
        matrix = np.load(opened.path or io.BytesIO(opened.stream.read()), allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise LikewiseError(f"{opened.name} is not a sound NumPy file of numbers: {error}") from None
    yield frame_from_matrix(matrix, opened.name)


def frame_from_matrix(matrix: Array, where: str) -> pl.DataFrame:
    """The rows of a matrix as the column embedding."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub" or not matrix.shape[1]:
        raise LikewiseError(f"{where} must be a matrix of numbers, with a row for each item.")
    dtype = np.float32 if matrix.dtype.itemsize <= 4 else np.float64
    return pl.Series("embedding", np.ascontiguousarray(matrix, dtype)).to_frame()

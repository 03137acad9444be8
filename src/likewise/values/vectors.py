"""Read cells that hold vectors: lists of numbers, or their text."""

import numpy as np
import polars as pl

from likewise.arrays import Array, unit_dense
from likewise.errors import LikewiseError

_SAMPLE = 50


def _lists(column: pl.Series) -> tuple[pl.Series, Array]:
    """Each cell as a list of floats, with null for what is no number; and the lists' lengths."""
    if not column.dtype.is_nested():
        column = column.cast(pl.String).str.extract_all(r"[^\s,;\[\](){}]+")
    lists = column.cast(pl.List(pl.Float64), strict=False)
    return lists, lists.list.len().fill_null(0).to_numpy()


def holds_vectors(column: pl.Series, is_named: bool) -> bool:
    """Whether a column plainly does. Unless it `is_named` so, lists of ids and pairs of coordinates are no vectors."""
    cells = column.head(20 * _SAMPLE).drop_nulls().head(_SAMPLE)
    is_list = isinstance(cells.dtype, pl.List | pl.Array) and cells.dtype.inner.is_numeric()
    is_written = cells.dtype == pl.String and cells.str.contains(r"^\s*(\[\s*[-+.\d][^\[\]]*\]\s*)?$").all()
    if not (is_list or is_written):
        return False
    lists, lengths = _lists(cells)
    lengths, values = lengths[lengths > 0], lists.filter(lengths > 0).explode()
    if not len(lengths) or values.null_count() > 0.1 * len(values) or np.median(lengths) < (2 if is_named else 3):
        return False
    are_ids = bool(((values > 0) & (values == values.round())).all())
    is_even = bool((lengths == np.median(lengths)).mean() >= 0.8)
    return (is_named and (is_even or not are_ids)) or (is_even and not are_ids)


def unit_vectors(column: pl.Series, width: int | None) -> Array:
    """A float32 row of length 1 for each cell, or zeros for an empty one. `width` is by default the commonest."""
    if column.dtype == pl.Struct or (column.dtype.is_nested() and column.dtype.inner.is_nested()):  # type: ignore[attr-defined]
        raise LikewiseError(f"Each cell of {column.name!r} must be a flat list of numbers.")
    lists, lengths = _lists(column)
    filled = np.flatnonzero(lengths)
    width = width or int(np.bincount(lengths[filled], minlength=1).argmax())
    if len(wrong := filled[lengths[filled] != width]):
        raise LikewiseError(
            f"The vector in row {wrong[0] + 1} of {column.name!r} has {lengths[wrong[0]]} numbers, "
            f"but the others have {width}. Correct or clear it."
        )
    rows = np.zeros((len(column), width), np.float32)
    if not len(filled):
        return rows
    values = lists.gather(filled).explode().to_numpy().reshape(-1, width)
    if len(wrong := filled[~np.isfinite(values).all(axis=1)]):
        raise LikewiseError(
            f"The vector in row {wrong[0] + 1} of {column.name!r} has NaN, infinity or a value that is no number. "
            "Correct or clear it."
        )
    rows[filled] = unit_dense(values / np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-300))
    return rows

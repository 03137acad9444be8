"""Tell which rows of a table's new version are which rows of its old one. The position -1 stands for none."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.records.records import Records
from likewise.values.frames import as_text


def first_equal(old: pl.Series, new: pl.Series) -> Array:
    """For each new cell, the position of an old cell that equals it."""
    if old.dtype != new.dtype or not len(old):
        return np.full(len(new), -1)
    hashes, first = np.unique(old.hash().to_numpy(), return_index=True)
    found = first[np.searchsorted(hashes, new.hash().to_numpy()).clip(max=len(first) - 1)]
    return np.where(old.gather(found).eq_missing(new).to_numpy(), found, -1)


def earlier_rows(old: Records, new: Records) -> Array:
    """For each new row, the position of the same item among the old rows.

    Rows with no id column are paired by all their cells, else by their compared cells, and else by their place.
    """
    if new.roles.id:
        return first_equal(old.spelled_ids, new.spelled_ids)
    earlier = np.full(len(new), -1)
    for names in ([name for name in new.frame.columns if name in old.frame.columns], new.roles.columns):
        rows, free = np.flatnonzero(earlier < 0), np.setdiff1d(np.arange(len(old)), earlier)
        pairs = _keys(new.frame, names, rows).join(_keys(old.frame, names, free), on=["key", "repeat"])
        earlier[pairs["row"].to_numpy()] = pairs["row_right"].to_numpy()
    free_rows = set(np.setdiff1d(np.arange(len(old)), earlier).tolist())
    for row in np.flatnonzero(earlier < 0):  # an edited row still follows the row that it followed
        if (row == 0 or earlier[row - 1] >= 0) and (place := earlier[row - 1] + 1 if row else 0) in free_rows:
            earlier[row] = place
    return earlier


def _keys(frame: pl.DataFrame, names: Sequence[str], rows: Array) -> pl.DataFrame:
    """A hash of each row's cells, and how many rows before it have that hash."""
    cells = pl.DataFrame([as_text(frame[name].gather(rows)).alias(str(at)) for at, name in enumerate(names)])
    keys = pl.DataFrame({"row": rows, "key": cells.hash_rows()})
    return keys.with_columns(repeat=pl.int_range(pl.len()).over("key"))


def differing(old: pl.DataFrame, new: pl.DataFrame) -> Array:
    """Which rows of two tables of one length differ as text. A column that one table lacks is empty there."""
    differs = np.zeros(len(new), bool)
    for name in {*old.columns, *new.columns}:
        one, other = (side[name] if name in side.columns else pl.Series([]).clear(len(side)) for side in (old, new))
        if one.dtype != other.dtype:
            one, other = as_text(one), as_text(other)
        differs |= one.ne_missing(other).to_numpy()
    return differs

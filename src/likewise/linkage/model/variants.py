"""Find the words that tell variants apart, such as sizes and colours, from the table itself.

Such a word is one that rows keep swapping for another, while all their other words stay the same.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array, sparse_rows, starts_of
from likewise.linkage.model.evidence import Pairs

_FEWEST_SWAPS = 3  # fewer may be typing errors
_MOSTLY = 0.8  # the share of the rows with the word that must have a sibling with another


class Variants:
    """`columns` have words."""

    def __init__(self, columns: Sequence[pl.Series], size: int) -> None:
        cells = [
            pl.DataFrame({"word": own.str.split(" ")}).with_row_index("row").with_columns(column=at)
            for at, own in enumerate(columns)
        ]
        words = pl.concat(cells).explode("word").drop_nulls().unique()
        # Sums of these hashes do not overflow.
        words = words.with_columns(
            key=pl.struct("column", "word").hash().cast(pl.UInt32, wrap_numerical=True).cast(pl.Int64)
        )
        words = words.with_columns(rest=pl.col("key").sum().over("row") - pl.col("key"))
        is_swapped = (pl.col("key").min().over("rest", "column") != pl.col("key").max().over("rest", "column")) & (
            pl.col("rest") > 0
        )
        words = words.with_columns(swapped=is_swapped, is_alone=pl.len().over("row", "column") == 1)
        swaps = pl.col("swapped").sum().over("key")
        words = words.filter((swaps >= _FEWEST_SWAPS) & (swaps > _MOSTLY * pl.len().over("key")))
        # Copies that differ only in one whole cell may just name their sources there.
        words = words.filter(~pl.col("is_alone") | (pl.len().over("row") > 1)).sort("row", "key")
        keys, self._counts = (
            np.unique(words["key"].to_numpy(), return_inverse=True),
            np.bincount(words["row"].to_numpy(), minlength=size),
        )
        self._words = sparse_rows(np.ones(len(words), np.float32), keys[1], starts_of(self._counts), len(keys[0]) + 1)

    def differ(self, pairs: Pairs) -> Array:
        """Which pairs have such a word on each side that the other lacks."""
        fewer = self._counts[np.array(pairs)].min(axis=0)
        both = np.flatnonzero(fewer)
        fewer[both] -= (
            self._words[pairs.rows[both]].multiply(self._words[pairs.others[both]]).sum(axis=1).astype(np.int64)
        )
        return np.asarray(fewer > 0)

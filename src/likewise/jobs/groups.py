"""Group repeats around the items to keep."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.jobs.joiner import Joiner
from likewise.tables.records import Records


class Groups(NamedTuple):
    """For each item, the item kept in its place (itself, if it is kept), and their score."""

    keeper: Array
    score: Array

    @property
    def kept(self) -> Array:
        """Which items are kept."""
        return np.asarray(self.keeper == np.arange(len(self.keeper)))


def find_groups(joiner: Joiner, keep: str, min_score: float) -> Groups:
    """In order of preference, an item is kept unless it reaches the minimum with one that is kept already.

    It then goes to the best of those. So every member reaches the minimum with its keeper, and nothing chains.
    """
    order = _preference(joiner.records, keep)
    twin = _first_twins(joiner, order)
    distinct = order[twin[order] == order]
    keeper, score = np.arange(len(order)), np.zeros(len(order))
    for hits in joiner.pairs_among(distinct, min_score):
        starts = np.flatnonzero(np.diff(hits.rows, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(starts):
            item = hits.rows[start]
            if keeper[item] == item:
                others, scores = hits.others[start:stop], hits.scores[start:stop]
                better = scores > score[others]
                keeper[others[better]], score[others[better]] = item, scores[better]
    # A twin shares its first's keeper. If that is the first itself, the two must be allowed to pair.
    copies = np.flatnonzero(twin != np.arange(len(order)))
    copies = copies[joiner.allowed(copies, keeper[twin[copies]])]
    keeper[copies], score[copies] = keeper[twin[copies]], score[twin[copies]]
    score[score == 0] = 1
    return Groups(keeper, score)


def _preference(records: Records, keep: str) -> Array:
    if keep in ("first", "last"):
        return np.arange(len(records))[:: 1 if keep == "first" else -1].copy()
    return np.argsort(-records.numbers(keep).values, kind="stable")


def _first_twins(joiner: Joiner, order: Array) -> Array:
    """For each item, the first in `order` with the same vector and restrictions. Only those need be joined."""
    prints = joiner.fingerprints()
    frame = pl.DataFrame({f"key{n}": key[order] for n, key in enumerate([*prints.T, *joiner.allowed.values])})
    twin = np.empty(len(order), np.int64)
    twin[order] = frame.with_columns(item=order).select(pl.col("item").first().over(frame.columns)).to_series()
    return np.where(np.isnan(prints[:, 0]), np.arange(len(order)), twin)

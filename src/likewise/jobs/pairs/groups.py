"""Group repeats around the items to keep."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.options import ENDS
from likewise.records.records import Records

if TYPE_CHECKING:
    from likewise.jobs.pairs.joiner import Joiner


class Groups(NamedTuple):
    """For each item, the item kept in its place (itself, if it is kept), and their score."""

    keeper: Array
    score: Array

    @property
    def kept(self) -> Array:
        """Which items are kept."""
        return np.asarray(self.keeper == np.arange(len(self.keeper)))


def find_groups(joiner: "Joiner", keep: str, min_score: float) -> Groups:
    """In order of preference, an item is kept unless it reaches the minimum with one that is kept already.

    It then goes to the best of those. So every member reaches the minimum with its keeper, and nothing chains.
    """
    order = preference(joiner.records, keep)
    # Of twins, only the first in that order need be joined.
    _, firsts, kinds = np.unique(joiner.twins[order], return_index=True, return_inverse=True)
    twin = np.empty_like(order)
    twin[order] = order[firsts[kinds]]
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


def preference(records: Records, keep: str) -> Array:
    """The items in the order in which they are kept."""
    if keep not in ENDS:
        return np.argsort(-records.numbers(keep).values, kind="stable")
    return np.arange(len(records))[:: 1 if keep == "first" else -1].copy()

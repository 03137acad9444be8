"""Group repeats around the items to keep."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.engine.rows import Hits
from likewise.options import ENDS
from likewise.records.records import Records

if TYPE_CHECKING:
    from likewise.pairs.joiner import Joiner

_FEW_ITEMS, _PAIRS_PER_ITEM = 800, 30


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
    keeper, score = (
        _by_halves(joiner, distinct, min_score)
        if _is_crowded(joiner, distinct, min_score)
        else _by_pairs(joiner, distinct, min_score)
    )
    # A twin shares its first's keeper. If that is the first itself, the two must be allowed to pair.
    copies = np.flatnonzero(twin != np.arange(len(order)))
    copies = copies[joiner.allowed(copies, keeper[twin[copies]])]
    keeper[copies], score[copies] = keeper[twin[copies]], score[twin[copies]]
    score[score == 0] = 1
    return Groups(keeper, score)


def _by_pairs(joiner: "Joiner", items: Array, min_score: float) -> Groups:
    """The groups of these items, which are in order of preference, from all their pairs. Keepers score 0."""
    keeper, score = np.arange(len(joiner.records)), np.zeros(len(joiner.records))
    for hits in joiner.pairs_among(items, min_score):
        starts = np.flatnonzero(np.diff(hits.rows, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(starts):
            item = hits.rows[start]
            if keeper[item] == item:
                others, scores = hits.others[start:stop], hits.scores[start:stop]
                better = scores > score[others]
                keeper[others[better]], score[others[better]] = item, scores[better]
    return Groups(keeper, score)


def _is_crowded(joiner: "Joiner", items: Array, min_score: float) -> bool:
    return len(items) > _FEW_ITEMS and joiner.has_more_pairs(items, min_score, _PAIRS_PER_ITEM * len(items))


def _kept(joiner: "Joiner", items: Array, min_score: float) -> Array:
    """The items that `_by_pairs` would keep. What the first half's keepers take is never paired with the rest."""
    if not _is_crowded(joiner, items, min_score):
        return np.asarray(items[_by_pairs(joiner, items, min_score).kept[items]])
    first, rest = _kept(joiner, items[: len(items) // 2], min_score), items[len(items) // 2 :]
    taken = Hits.joined(list(joiner.nearest(np.sort(rest), np.sort(first), 1, min_score))).rows
    return np.concatenate([first, _kept(joiner, rest[~np.isin(rest, taken)], min_score)])


def _by_halves(joiner: "Joiner", items: Array, min_score: float) -> Groups:
    """The same as `_by_pairs`, without the pairs of two items that both go."""
    keeper, score, kept = np.arange(len(joiner.records)), np.zeros(len(joiner.records)), _kept(joiner, items, min_score)
    places = np.empty_like(keeper)
    places[items] = np.arange(len(items))
    for found in joiner.nearest(np.setdiff1d(items, kept), np.sort(kept), None, min_score):
        hits = found.where(places[found.others] < places[found.rows])
        hits = hits.where(np.lexsort((places[hits.others], -hits.scores, hits.rows)))
        rows, others, scores = hits.where(hits.ranks() == 1)
        keeper[rows], score[rows] = others, scores
    return Groups(keeper, score)


def preference(records: Records, keep: str) -> Array:
    """The items in the order in which they are kept."""
    if keep not in ENDS:
        return np.argsort(-records.numbers(keep).values, kind="stable")
    return np.arange(len(records))[:: 1 if keep == "first" else -1].copy()

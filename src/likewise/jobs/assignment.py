"""Give each left row its own right row, such that the scores add up to the most."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from likewise.arrays import Array
from likewise.engine.rows import Hits

# The solver can loop on the rounding errors of fractions, so it gets whole numbers.
_UNITS = 1e10


def assign(candidates: Hits) -> Array:
    """Which of the candidate pairs, which must be distinct, make the best assignment. Rows may stay unpaired."""
    chosen = _certain(candidates)
    still_open = ~np.isin(candidates.rows, candidates.rows[chosen]) & ~np.isin(
        candidates.others, candidates.others[chosen]
    )
    if still_open.any():
        chosen[still_open] = _solved(candidates.where(still_open))
    return chosen


def _certain(candidates: Hits) -> Array:
    """A pair that beats the best rivals of its two rows together is in every best assignment.

    Settling those first pays, for the solver's time grows with the square of the rows.
    """
    rivals = np.zeros(len(candidates.rows))
    for side in (candidates.rows, candidates.others):
        order = np.lexsort((-candidates.scores, side))
        scores, is_best = candidates.scores[order], np.diff(side[order], prepend=-1) != 0
        second = np.where(np.roll(is_best, -1), 0, np.roll(scores, -1))
        rivals[order] += np.where(is_best, second, np.inf)
    return np.asarray(candidates.scores > rivals)


def _solved(candidates: Hits) -> Array:
    rows, others = (np.unique(side, return_inverse=True)[1] for side in (candidates.rows, candidates.others))
    size, other_size = rows.max() + 1, others.max() + 1
    # Each left row gets a further column of its own, which costs what a score of 0 would.
    spare = np.arange(size)
    costs = np.concatenate([2 * _UNITS - np.rint(candidates.scores * _UNITS), np.full(size, 2 * _UNITS)])
    cells = (
        np.concatenate([rows, spare]).astype(np.int32),
        np.concatenate([others, other_size + spare]).astype(np.int32),
    )
    partner = min_weight_full_bipartite_matching(sparse.csr_array((costs, cells), shape=(size, other_size + size)))[1]
    return np.asarray(partner[rows] == others)

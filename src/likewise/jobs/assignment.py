"""Give each left row its own right row, such that the scores add up to the most."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from likewise.arrays import Array
from likewise.engine.rows import Hits

# The solver can loop on the rounding errors of fractions, so it gets whole numbers.
_UNITS = 1e9


def assign(candidates: Hits, size: int, other_size: int) -> Array:
    """Which of the candidate pairs, which must be distinct, make the best assignment. Rows may stay unpaired."""
    if not len(candidates.rows):
        return np.zeros(0, bool)
    # Each left row gets a further column of its own, which costs what a score of 0 would.
    spare = np.arange(size)
    costs = np.concatenate([2 * _UNITS - np.rint(candidates.scores * _UNITS), np.full(size, 2 * _UNITS)])
    cells = np.concatenate([candidates.rows, spare]), np.concatenate([candidates.others, other_size + spare])
    graph = sparse.csr_array((costs, tuple(side.astype(np.int32) for side in cells)), shape=(size, other_size + size))
    partner = min_weight_full_bipartite_matching(graph)[1]
    return np.asarray(partner[candidates.rows] == candidates.others)

"""Score many plain queries, term at a time, without the GIL."""

import heapq

import numpy as np

from likewise.arrays import Array, Sparse
from likewise.compiled import kernel


def candidates(queries: Sparse, weights: Sparse, passing: Array, k: int, slack: float) -> list[tuple[Array, Array]]:
    """For each query, some passing items in order of position, and their scores.

    Every item that scores above 0 and within `slack` of the k-th best is among them.
    """
    if queries.shape[1] != weights.shape[0] or weights.shape[1] != len(passing):
        raise ValueError("the two sides differ in width")
    own, postings = (queries.indptr, queries.indices, queries.data), (weights.indptr, weights.indices, weights.data)
    return _candidates(own, postings, passing, k, slack)


@kernel
def _candidates(
    queries: tuple[Array, ...], postings: tuple[Array, ...], passing: Array, k: int, slack: float
) -> list[tuple[Array, Array]]:
    """The threshold is the k-th best score so far, so it never passes the final one."""
    (own_starts, terms, repeats), (starts, items, weights) = queries, postings
    scores, kept, found = np.zeros(len(passing)), np.empty(len(passing), np.int64), []
    for query in range(len(own_starts) - 1):
        for at in range(own_starts[query], own_starts[query + 1]):
            repeat = repeats[at]
            for entry in range(np.uint64(starts[terms[at]]), np.uint64(starts[terms[at] + 1])):
                scores[np.uint32(items[entry])] += repeat * weights[entry]
        best, threshold, count = [0.0] * k, 0.0, 0
        for item, score in enumerate(scores):
            if score > threshold and passing[item]:
                kept[count] = item
                count += 1
                heapq.heappushpop(best, score)
                threshold = max(best[0] - slack, 0.0)
        chosen = kept[:count][scores[kept[:count]] > threshold]
        found.append((chosen, scores[chosen]))
        scores[:] = 0
    return found

"""Small searches by brute force, which is done before numba has loaded or compiled a kernel."""

import numpy as np

from likewise.arrays import Array
from likewise.engine.exact.candidates import PairSearch
from likewise.engine.rows import Hits, Rows, all_scores
from likewise.warming import loaded_kernels

_MOST_STEPS = 200_000_000
_CELLS_AT_ONCE = 2_000_000
_PAIRS_AT_ONCE = 20_000


def is_quicker(search: PairSearch) -> bool:
    """Whether to search this way."""
    if search.left.device == "cuda":
        return False
    right = search.right
    steps = right.sparse.nnz + right.sparse.shape[1] + len(right) * (60 + right.dense.shape[1] // 8)
    return "engine" not in loaded_kernels and len(search.left) * steps <= _MOST_STEPS


def pair_scores(rows: Rows, first: Array, second: Array, threads: int | None) -> Array:
    """`rescoring.score_pairs` within one set of rows. It does without the kernel, unless that is loaded."""
    if "engine" in loaded_kernels and len(first) > _PAIRS_AT_ONCE:
        from likewise.engine.rescoring import score_pairs

        return score_pairs(rows, rows, first, second, threads)
    scores = np.empty(len(first))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        own, other = rows.on_left.take(first[some]), rows.take(second[some])
        products = own.sparse.multiply(other.sparse).tocsr() @ np.ones(own.sparse.shape[1])
        products += np.einsum("ij,ij->i", own.dense, other.dense, dtype=np.float64)
        scores[some] = rows.finish(products, own.mass, other.mass)
    return scores


def plain_hits(search: PairSearch, k: int | None, each_pair_once: bool = False) -> Hits:
    """As `join.nearest`; or with `each_pair_once`, as `join.pairs_above`."""
    found, step = [], _CELLS_AT_ONCE // max(*search.right.sparse.shape, 1) + 1
    for start in range(0, len(search.left), step):
        scores = all_scores(search.left.take(slice(start, start + step)), search.right)
        rows, others = np.nonzero((scores > 0) & (scores >= search.min_score))
        scores[rows, others] *= search.allows(start + rows, others) & (not each_pair_once or start + rows < others)
        least = np.partition(scores, -k)[:, -k, None] if k and k < len(search.right) else 0
        rows, others = np.nonzero((scores > 0) & (scores >= np.maximum(least, search.min_score)))
        hits = Hits(start + rows, others, scores[rows, others])
        hits = hits if each_pair_once else hits.where(np.lexsort((-hits.scores, hits.rows)))
        found.append(hits.where(hits.ranks() <= k) if k else hits)
    return Hits.joined(found).renumbered(None, None)

"""Give chosen pairs their float64 scores, and keep the best of each row."""

import numpy as np

from likewise.arrays import Array, starts_of
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.rows import Hits, Rows
from likewise.parallel import in_order

_PAIRS_PER_TASK = 1 << 15
_AHEAD = 2  # rows fetched before they are scored


def score_pairs(left: Rows, right: Rows, rows: Array, others: Array, threads: int | None = 1) -> Array:
    """The scores of the given pairs. It is quickest when they are grouped by row."""
    rows, others = rows.astype(np.int32, copy=False), others.astype(np.int32, copy=False)
    scores = np.empty(len(rows))

    def work(start: int) -> None:
        part = slice(start, start + _PAIRS_PER_TASK)
        own, other, scattered = left.on_left.sparse, right.sparse, np.zeros(left.sparse.shape[1])
        _products(
            own.indptr, own.indices, own.data, left.dense, other.indptr, other.indices, other.data, right.dense,
            rows[part], others[part], scattered, scores[part],
        )  # fmt: skip
        scores[part] = left.finish(scores[part], left.mass[rows[part]], right.mass[others[part]])

    list(in_order(work, range(0, len(rows), _PAIRS_PER_TASK), threads))
    return scores


@kernel
def _products(
    own_starts: Array, own_columns: Array, own_values: Array, own_dense: Array,
    starts: Array, columns: Array, values: Array, dense: Array,
    rows: Array, others: Array, scattered: Array, products: Array,
) -> None:  # fmt: skip
    """Terms are added in column order, so a pair has the same product from either side."""
    held = -1
    for pair in range(len(rows)):
        row, other = rows[pair], others[pair]
        if row != held:
            if held >= 0:
                for entry in range(own_starts[held], own_starts[held + 1]):
                    scattered[own_columns[entry]] = 0
            for entry in range(own_starts[row], own_starts[row + 1]):
                scattered[own_columns[entry]] = own_values[entry]
            held = row
        simd.prefetch(starts, others[min(pair + 4 * _AHEAD, len(rows) - 1)])
        soon = others[min(pair + _AHEAD, len(rows) - 1)]
        for entry in range(starts[soon], starts[soon + 1] + 7, 8):
            simd.prefetch(values, entry)
        for entry in range(starts[soon], starts[soon + 1] + 15, 16):
            simd.prefetch(columns, entry)
        sparse_sum = dense_sum = 0.0
        for entry in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
            sparse_sum += scattered[np.uint32(columns[entry])] * values[entry]
        for column in range(dense.shape[1]):
            dense_sum += np.float64(own_dense[row, column]) * np.float64(dense[other, column])
        products[pair] = sparse_sum + dense_sum


def by_row(rows: Array) -> Array:
    """The order that groups pairs by row, in linear time."""
    order = np.empty(len(rows), np.int64)
    _count_sort(rows, starts_of(np.bincount(rows)), order)
    return order


@kernel
def _count_sort(rows: Array, next_free: Array, order: Array) -> None:
    """A stable counting sort: `next_free[row]` is where that row's next pair goes."""
    for pair in range(len(rows)):
        order[next_free[rows[pair]]] = pair
        next_free[rows[pair]] += 1


def best_of_each(hits: Hits, k: int | None) -> Hits:
    """Each row's k best pairs: by row, then by falling score, then by the other's position."""
    is_grouped = (hits.rows[1:] >= hits.rows[:-1]).all()
    hits = Hits(*map(np.copy, hits)) if is_grouped else hits.where(by_row(hits.rows))
    count = _sort_runs(hits.rows, hits.others, hits.scores, min(k or len(hits.rows), len(hits.rows)))
    return Hits(*(array[:count] if 2 * count > len(array) else array[:count].copy() for array in hits))


@kernel
def _sort_runs(rows: Array, others: Array, scores: Array, k: int) -> int:
    """Shell sort within each row's run. Moves the first k of each to the front, and returns how many those are."""
    start = count = 0
    while start < len(rows):
        stop = start
        while stop < len(rows) and rows[stop] == rows[start]:
            stop += 1
        gap = 1
        while gap < (stop - start) // 9:
            gap = 3 * gap + 1
        while gap:
            for pair in range(start + gap, stop):
                other, score, at = others[pair], scores[pair], pair
                while at - gap >= start and (
                    scores[at - gap] < score or (scores[at - gap] == score and others[at - gap] > other)
                ):
                    others[at], scores[at] = others[at - gap], scores[at - gap]
                    at -= gap
                others[at], scores[at] = other, score
            gap //= 3
        for pair in range(start, min(start + k, stop)):
            rows[count], others[count], scores[count] = rows[pair], others[pair], scores[pair]
            count += 1
        start = stop
    return count

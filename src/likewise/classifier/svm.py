"""Train a linear support vector machine for each label against the rest, with the squared hinge loss.

This is the dual coordinate descent of Hsieh et al. (2008), as in LIBLINEAR. Sixteen labels are trained in one pass over
the examples, since their weights for a feature share a cache line. No result depends on the number of threads.
"""

import numpy as np

from likewise.arrays import Array, Sparse, squared_lengths
from likewise.compiled import kernel
from likewise.engine.exact.simd import aligned_zeros
from likewise.parallel import check_wanted, in_order

COST = 0.5
_TOLERANCE, _MOST_PASSES = 0.1, 1000  # training stops when the projected gradients of each label lie this close
_LABELS_AT_ONCE = 16


def one_against_the_rest(matrix: Sparse, labels: Array, threads: int | None) -> tuple[Array, Array]:
    """The weights, as features × labels, and each label's offset. The offset is the weight of a constant feature."""
    count, (size, width) = labels.max() + 1, matrix.shape
    rows = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data.astype(np.float32)
    curvatures = squared_lengths(matrix) + 1 + 1 / (2 * COST)

    def train(first: int) -> Array:
        weights = aligned_zeros((width + 1) * _LABELS_AT_ONCE, np.float32).reshape(-1, _LABELS_AT_ONCE)
        duals, rng, used = (
            np.zeros((size, _LABELS_AT_ONCE)),
            np.random.default_rng(0),
            min(_LABELS_AT_ONCE, count - first),
        )
        for _ in range(_MOST_PASSES):
            check_wanted()
            if _descend(*rows, curvatures, labels - first, used, rng.permutation(size), duals, weights) <= _TOLERANCE:
                break
        return weights[:, :used]

    weights = np.hstack(list(in_order(train, range(0, count, _LABELS_AT_ONCE), threads)), dtype=np.float64)
    return weights[:-1], weights[-1]


@kernel
def _descend(
    starts: Array, columns: Array, values: Array, curvatures: Array, labels: Array, used: int, order: Array,
    duals: Array, weights: Array,
) -> float:  # fmt: skip
    """One pass, for the labels from 0 to `used`. Returns the widest spread of a label's projected gradients.

    `weights` stays the sum of the examples, each times its dual and its sign.
    """
    scores, steps = np.zeros(_LABELS_AT_ONCE, np.float32), np.zeros(_LABELS_AT_ONCE, np.float32)
    lowest, highest = np.full(used, np.inf), np.full(used, -np.inf)
    for row in order:
        entries, has_moved = range(np.uint64(starts[row]), np.uint64(starts[row + 1])), False
        for label in range(_LABELS_AT_ONCE):
            scores[label] = weights[-1, label]
        for entry in entries:
            column, value = np.uint32(columns[entry]), values[entry]
            for label in range(_LABELS_AT_ONCE):
                scores[label] += value * weights[column, label]
        for label in range(used):
            sign, dual = 1 if labels[row] == label else -1, duals[row, label]
            gradient = sign * scores[label] - 1 + dual / (2 * COST)
            gradient = gradient if dual else min(gradient, 0)
            lowest[label], highest[label] = min(lowest[label], gradient), max(highest[label], gradient)
            duals[row, label] = max(dual - gradient / curvatures[row], 0)
            steps[label] = sign * (duals[row, label] - dual)
            weights[-1, label] += steps[label]
            has_moved |= gradient != 0
        if has_moved:
            for entry in entries:
                column, value = np.uint32(columns[entry]), values[entry]
                for label in range(_LABELS_AT_ONCE):
                    weights[column, label] += value * steps[label]
    spread = 0.0
    for label in range(used):
        spread = max(spread, highest[label] - min(lowest[label], 0), max(highest[label], 0) - lowest[label])
    return spread

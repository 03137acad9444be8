"""Count which items the same people have, in time that grows with the pairs within each person's rows."""

import numpy as np
from scipy import sparse

from likewise.arrays import Array, Sparse, reciprocal, row_sums
from likewise.compiled import kernel
from likewise.parallel import in_order

_LINKS = 100  # from each item
_DAMPING = 0.5  # the power of an item's popularity by which a walk to it is divided
_ITEMS_AT_ONCE = 250


def gram(matrix: Sparse, threads: int | None) -> Array:
    """XᵀX of a user × item matrix, in its upper triangle."""
    matrix, size = matrix.sorted_indices(), matrix.shape[1]
    found, lists = np.zeros((size, size), np.float32), (*_lists(matrix), *_lists(matrix.T.tocsr()))
    starts = range(0, size, _ITEMS_AT_ONCE)
    list(in_order(lambda start: _add_products(*lists, start, found[start : start + _ITEMS_AT_ONCE]), starts, threads))
    return found


def walk(matrix: Sparse, threads: int | None) -> Sparse:
    """RP3β (Paudel et al., 2016): the chance of going from an item through a person to another item, damped."""
    items, size = matrix.T.tocsr(), matrix.shape[1]
    of_users, of_items = (reciprocal(row_sums(own, own.data)) for own in (matrix, items))
    lists, damping = (*_lists(matrix), *_lists(items)), of_items**_DAMPING
    others, weights = np.zeros((size, _LINKS), np.int32), np.zeros((size, _LINKS))

    def work(start: int) -> None:
        some = slice(start, start + _ITEMS_AT_ONCE)
        _best_walks(*lists, of_users, damping, start, others[some], weights[some])

    list(in_order(work, range(0, size, _ITEMS_AT_ONCE), threads))
    rows, places = np.nonzero(weights)
    return sparse.csr_array((weights[rows, places] * of_items[rows], (rows, others[rows, places])), shape=(size, size))


def _lists(matrix: Sparse) -> tuple[Array, Array, Array]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data.astype(np.float32)


@kernel
def _add_products(
    user_starts: Array,
    items: Array,
    values: Array,
    item_starts: Array,
    users: Array,
    own: Array,
    first: int,
    found: Array,
) -> None:
    """Each user's items are in rising order."""
    for row in range(len(found)):
        for at in range(item_starts[first + row], item_starts[first + row + 1]):
            place = user_starts[users[at] + 1] - 1
            while place >= user_starts[users[at]] and items[place] >= first + row:
                found[row, items[place]] += own[at] * values[place]
                place -= 1


@kernel
def _best_walks(
    user_starts: Array,
    items: Array,
    values: Array,
    item_starts: Array,
    users: Array,
    own: Array,
    of_users: Array,
    damping: Array,
    first: int,
    others: Array,
    weights: Array,
) -> None:
    """All values are above 0, so a sum of 0 marks an item not yet met. A row of `weights` is a heap, least first."""
    sums, met = np.zeros(len(damping)), np.empty(len(damping), np.int32)
    for row in range(len(others)):
        count = 0
        for at in range(item_starts[first + row], item_starts[first + row + 1]):
            step = own[at] * of_users[users[at]]
            for place in range(user_starts[users[at]], user_starts[users[at] + 1]):
                if sums[items[place]] == 0:
                    met[count] = items[place]
                    count += 1
                sums[items[place]] += step * values[place]
        for item in met[:count]:
            weight, sums[item] = sums[item] * damping[item], 0
            if weight > weights[row, 0] and item != first + row:
                at = 0
                while 2 * at + 1 < weights.shape[1]:
                    child = 2 * at + 1
                    if child + 1 < weights.shape[1] and weights[row, child + 1] < weights[row, child]:
                        child += 1
                    if weights[row, child] >= weight:
                        break
                    weights[row, at], others[row, at], at = weights[row, child], others[row, child], child
                weights[row, at], others[row, at] = weight, item

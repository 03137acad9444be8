"""Groups of items by the sums of their vectors. A label is a group's number from 0, or -1 for no group."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from likewise.arrays import Array, Sparse, reciprocal, row_view, scale_rows, squared_lengths
from likewise.engine.rows import Rows
from likewise.parallel import in_order

_ROUNDS = 6  # later rounds move few items
_VOTE_SHARE = 0.4  # under half, since the neighbours of a short text often share only a chance word with it
_COLUMNS_TO_CHOOSE_BY = 50_000


class Merge(NamedTuple):
    """A step of merging, with how alike its two groups are.

    `explained` is the share of the vectors' variance that lies between the groups before the step, and `numbers` has
    each first group's number before the step.
    """

    likeness: float
    explained: float
    numbers: Array


class Centres:
    """Computes the centres of groups from the items' vectors, scaled to unit length."""

    def __init__(self, rows: Rows, threads: int | None) -> None:
        factors = reciprocal(rows.lengths)
        self._sparse, self._dense = scale_rows(rows.sparse, factors), rows.dense * factors[:, None]
        self._counts, self._threads = rows.column_counts, threads

    def merges(self, labels: Array) -> list[Merge]:
        """Merge the two groups that are most alike, again and again. The last entry is for one group.

        Likeness is the cosine of two centres as seen from the centre of all. So football and tennis are alike among
        the news, and unlike among sports.
        """
        members = membership(labels)
        sums, dense, sizes = members @ self._sparse, members @ self._dense, members.sum(axis=1)
        products = (sums @ sums.T).toarray() + dense @ dense.T - np.diag(sizes)  # without each item's own
        numbers, steps = np.arange(len(sizes)), []
        while len(sizes) > 1:
            means, shares = products / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1), sizes / sizes.sum()
            to_all = means @ shares
            centred = means - to_all[:, None] - to_all + to_all @ shares
            lengths = np.sqrt(np.maximum(np.diag(centred), 1e-9))
            cosines = np.where(np.tri(len(sizes), dtype=bool), -np.inf, centred / lengths / lengths[:, None])
            kept, gone = divmod(int(cosines.argmax()), len(sizes))
            explained = np.diag(centred) @ shares / max(1 - to_all @ shares, 1e-9)
            steps.append(Merge(cosines[kept, gone], explained, numbers))
            renumbered = np.arange(len(sizes)) - (np.arange(len(sizes)) > gone)
            renumbered[gone] = kept
            step = membership(renumbered)
            products, sizes, numbers = step @ products @ step.T, step @ sizes, renumbered[numbers]
        return [*steps, Merge(-np.inf, 0.0, numbers)]

    def refined(self, labels: Array, graph: Sparse) -> Array:
        """Move each item to the group that its neighbours and the centres favour.

        A group keeps at least two items. An item with no neighbour is in no group.
        """
        common = np.sort(np.argsort(-self._counts, kind="stable")[:_COLUMNS_TO_CHOOSE_BY])
        terms = self._sparse[:, common].astype(np.float32)
        squares = squared_lengths(terms) + np.square(self._dense).sum(axis=1)
        for _ in range(_ROUNDS):
            moved = np.where(np.diff(graph.indptr) > 0, self._favoured(labels, graph, terms, squares), -1)
            while len(drained := np.flatnonzero(np.bincount(moved[moved >= 0], minlength=labels.max() + 1) < 2)):
                moved = np.where(np.isin(labels, drained), labels, moved)
            labels = moved
        return labels

    def _favoured(self, labels: Array, graph: Sparse, terms: Sparse, own_squares: Array) -> Array:
        members = membership(labels)
        sums, dense = (members.astype(np.float32) @ terms).T.toarray(order="C"), members @ self._dense
        squares, sizes = np.square(sums).sum(axis=0) + np.square(dense).sum(axis=1), members.sum(axis=1)
        votes = graph @ members.T

        def choose(rows: slice) -> Array:
            own, itself = labels[rows, None] == np.arange(len(sizes)), own_squares[rows, None]
            products = row_view(terms, rows) @ sums + self._dense[rows] @ dense.T
            cosines = (products - own * itself) / np.sqrt(np.maximum(squares + own * (itself - 2 * products), 1e-9))
            shares = votes[rows].toarray()
            shares = shares * reciprocal(shares.sum(axis=1, keepdims=True)) - sizes / sizes.sum()
            cosines *= reciprocal(np.abs(cosines).max(axis=1, keepdims=True))
            return np.asarray((_VOTE_SHARE * shares + (1 - _VOTE_SHARE) * cosines).argmax(axis=1))

        runs = [slice(start, start + 4096) for start in range(0, len(labels), 4096)]
        return np.concatenate(list(in_order(choose, runs, self._threads)))

    def cosines(self, labels: Array) -> Array:
        """Each item's cosine with the sum of the other items of its group, from 0 to 1."""
        cosines = np.zeros(len(labels))
        for label in range(labels.max(initial=-1) + 1):
            members = np.flatnonzero(labels == label)
            terms, dense = self._sparse[members], self._dense[members]
            total, dense_total = terms.sum(axis=0), dense.sum(axis=0)
            products, square = terms @ total + dense @ dense_total, total @ total + dense_total @ dense_total
            cosines[members] = (products - 1) / np.sqrt(np.maximum(square - 2 * products + 1, 1e-9))
        return np.round(cosines.clip(0, 1), 9)


def membership(labels: Array) -> Sparse:
    """A row for each group, with a 1 for each of its items."""
    items = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(items)), (labels[items], items)), shape=(labels.max() + 1, len(labels)))

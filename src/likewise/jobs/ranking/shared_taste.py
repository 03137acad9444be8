"""Learn from many people's ratings which items are liked together."""

import numpy as np
from scipy import linalg, sparse

from likewise.arrays import Array, Sparse, unit_rows
from likewise.engine.rows import Rows

# EASE needs a dense square matrix, so it covers only this many of the most liked items: 128 MB.
DENSE_ITEMS = 4000
_RIDGE = 300.0
# Each other item is linked to this many, by the cosine of who liked them.
_LINKS = 50
# A cosine overstates a link beside EASE, which shares the credit among items that say the same.
_LINK_WEIGHT = 0.01


class SharedTaste:
    """Weights from item to item: EASE (Steck, 2019) among the most liked, and sparse links for the rest."""

    def __init__(self, likings: Sparse, threads: int | None) -> None:
        likes = likings.maximum(0).tocsr()
        likes.eliminate_zeros()
        fans = np.bincount(likes.indices, minlength=likes.shape[1])
        self.known = fans > 0
        by_fans = np.argsort(-fans, kind="stable")[: int(self.known.sum())]
        self._head = by_fans[:DENSE_ITEMS]
        self._place = np.full(len(fans), -1)
        self._place[self._head] = np.arange(len(self._head))
        self._dense = _ease(likes[:, self._head])
        self._links = _links(likes, by_fans[DENSE_ITEMS:], threads)

    def values(self, likings: Sparse) -> Array:
        """For each row of likings, how much it speaks for each item."""
        values: Array = (likings @ self._links).toarray()
        values[:, self._head] += likings[:, self._head] @ self._dense
        return values

    def between(self, rated: Array, items: Array) -> Array:
        """The weights from some items to some others."""
        weights: Array = self._links[rated][:, items].toarray()
        rows, columns = self._place[rated], self._place[items]
        weights[np.ix_(rows >= 0, columns >= 0)] += self._dense[np.ix_(rows[rows >= 0], columns[columns >= 0])]
        return weights


def _ease(likes: Sparse) -> Array:
    """The ridge regression of each item on all the others: B = I - P / diag(P), with P = (XᵀX + λI)⁻¹."""
    gram = (likes.T @ likes).toarray()
    gram[np.diag_indices_from(gram)] += _RIDGE
    if not len(gram):
        return np.zeros((0, 0))
    factor, _ = linalg.lapack.dpotrf(gram, overwrite_a=True)
    upper, _ = linalg.lapack.dpotri(factor, overwrite_c=True)
    weights: Array = upper + np.triu(upper, 1).T
    weights /= -weights.diagonal().copy()
    np.fill_diagonal(weights, 0)
    return np.ascontiguousarray(weights)


def _links(likes: Sparse, tail: Array, threads: int | None) -> Sparse:
    size = likes.shape[1]
    if not len(tail):
        return sparse.csr_array((size, size))
    from likewise.engine.exact.join import nearest_of_some

    items = Rows.of(unit_rows(likes.T.tocsr()))
    hits = nearest_of_some(items, tail, _LINKS, threads)
    links = sparse.csr_array((hits.scores * _LINK_WEIGHT, (tail[hits.rows], hits.others)), shape=(size, size))
    return links.maximum(links.T)

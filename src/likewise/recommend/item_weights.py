"""Learn from many people's ratings which items are liked together."""

from typing import Self

import numpy as np
import polars as pl
from scipy import linalg, sparse

from likewise.arrays import Array, Sparse, unit_rows
from likewise.corpus.item_weights import ItemWeights
from likewise.engine.rows import Rows
from likewise.settings import Settings

# EASE needs a dense square matrix, so it covers only this many of the most liked items: 128 MB.
DENSE_ITEMS = 4000
_RIDGE = 300.0
# Each other item is linked to this many, by the cosine of who liked them.
_LINKS = 50
# A cosine overstates a link beside EASE, which shares the credit among items that say the same.
_LINK_WEIGHT = 0.01


class ItemModel:
    """Weights from item to item: EASE (Steck, 2019) among the most liked, and sparse links for the rest."""

    def __init__(self, liked: Array, dense: Array, links: Sparse) -> None:
        """`liked` has the positions of the items that someone liked. `dense` covers the first of them."""
        self._liked, self._head, self._dense, self._links = liked, liked[: len(dense)], dense, links
        self.known = np.isin(np.arange(links.shape[0]), liked)
        self._place = np.full(links.shape[0], -1)
        self._place[self._head] = np.arange(len(self._head))

    @classmethod
    def fit(cls, likings: Sparse, settings: Settings) -> Self:
        """The model of a user × item matrix of likings."""
        likes = likings.maximum(0).tocsr()
        likes.eliminate_zeros()
        fans = np.bincount(likes.indices, minlength=likes.shape[1])
        liked = np.argsort(-fans, kind="stable")[: np.count_nonzero(fans)]
        return cls(liked, _ease(likes[:, liked[:DENSE_ITEMS]]), _links(likes, liked[DENSE_ITEMS:], settings))

    def learned(self, ids: pl.Series) -> ItemWeights:
        """The weights keyed by item id, so that they stay valid when items are added or removed."""
        liked = self._liked
        return ItemWeights(ids.gather(liked), self._dense.astype(np.float32), self._links[liked][:, liked])

    @classmethod
    def restored(cls, learned: ItemWeights, ids: pl.Series) -> Self:
        """The reverse of `learned`, for the items that have these ids now."""
        items = ids.to_frame("id").with_row_index("position")
        found = learned.ids.to_frame("id").with_row_index("row").join(items, on="id", maintain_order="left")
        rows, liked = (found[name].to_numpy().astype(np.int64) for name in ("row", "position"))
        moved = sparse.csr_array((np.ones(len(rows)), (liked, rows)), shape=(len(ids), len(learned.ids)))
        head = rows[rows < len(learned.dense)]
        dense = learned.dense[np.ix_(head, head)].astype(np.float64)
        return cls(liked, dense, (moved @ learned.links @ moved.T).tocsr())

    def values(self, likings: Sparse) -> Array:
        """For each row of likings, the predicted score of each item."""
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


def _links(likes: Sparse, tail: Array, settings: Settings) -> Sparse:
    size = likes.shape[1]
    if not len(tail):
        return sparse.csr_array((size, size))
    from likewise.engine.exact.join import nearest_of_some

    items = Rows.of(unit_rows(likes.T.tocsr()), settings.device)
    hits = nearest_of_some(items, tail, _LINKS, settings.threads)
    links = sparse.csr_array((hits.scores * _LINK_WEIGHT, (tail[hits.rows], hits.others)), shape=(size, size))
    return links.maximum(links.T)

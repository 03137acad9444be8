"""Learn from many people's ratings which items are liked together."""

from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy import linalg, sparse

from likewise.arrays import Array, Sparse, row_sums
from likewise.corpus.item_weights import ItemWeights
from likewise.recommender.recipe import Recipe

# EASE needs a dense square matrix, so it covers only this many of the most liked items: 64 MB.
DENSE_ITEMS = 4000
_SAMPLE = 200  # people, on whom the walk is brought to the scale of EASE


class ItemModel:
    """Weights from item to item: EASE (Steck, 2019) among the most liked, and the links of a random walk among all."""

    def __init__(self, liked: Array, fans: Array, dense: Array, links: Sparse, recipe: Recipe) -> None:
        """`liked` has the positions of the items that someone liked. `dense` covers the first of them."""
        self._liked, self._head, self._dense, self._links = liked, liked[: len(dense)], dense, links
        self.fans, self.recipe = fans, recipe
        self._place = np.full(links.shape[0], -1)
        self._place[self._head] = np.arange(len(self._head))

    def learned(self, ids: pl.Series) -> ItemWeights:
        """The weights keyed by item id, so that they stay valid when items are added or removed."""
        liked = self._liked
        links = self._links[liked][:, liked]
        return ItemWeights(ids.gather(liked), self._dense, links, self.fans[liked], self.recipe._asdict())

    @classmethod
    def restored(cls, learned: ItemWeights, ids: pl.Series) -> Self:
        """The reverse of `learned`, for the items that have these ids now."""
        items = ids.to_frame("id").with_row_index("position")
        found = learned.ids.to_frame("id").with_row_index("row").join(items, on="id", maintain_order="left")
        rows, liked = (found[name].to_numpy().astype(np.int64) for name in ("row", "position"))
        moved = sparse.csr_array((np.ones(len(rows)), (liked, rows)), shape=(len(ids), len(learned.ids)))
        head = rows[rows < len(learned.dense)]
        links = (moved @ learned.links @ moved.T).tocsr()
        return cls(liked, moved @ learned.fans, learned.dense[np.ix_(head, head)], links, Recipe(**learned.recipe))

    def parts(self, profiles: Sparse) -> tuple[Array, Array]:
        """For each row of weighted items, what EASE gives each item, and what the walk does. They are rough sums."""
        profiles = profiles.astype(np.float32)
        by_ease = np.zeros(profiles.shape, np.float32)
        by_ease[:, self._head] = profiles[:, self._head] @ self._dense
        return by_ease, (profiles @ self._links).astype(np.float32).toarray()

    def values(self, profiles: Sparse) -> Array:
        """For each row of weighted items, the predicted score of each item."""
        values: Array = (profiles @ self._links).toarray()
        values[:, self._head] += profiles[:, self._head] @ self._exact
        return values

    @cached_property
    def _exact(self) -> Array:
        return self._dense.astype(np.float64)

    def between(self, rated: Array, items: Array) -> Array:
        """The weights from some items to some others."""
        weights: Array = self._links[rated][:, items].toarray()
        rows, columns = self._place[rated], self._place[items]
        weights[np.ix_(rows >= 0, columns >= 0)] += self._dense[np.ix_(rows[rows >= 0], columns[columns >= 0])]
        return weights


class Likes:
    """A user × item matrix without its dislikes, ready for fitting. EASE covers its `head`: the `most` liked items."""

    def __init__(self, weights: Sparse, most: int | None, threads: int | None) -> None:
        from likewise.recommender.cooccurrence import gram

        self._matrix, self._threads = weights.maximum(0).tocsr(), threads
        self._matrix.eliminate_zeros()
        self.fans = np.bincount(self._matrix.indices, minlength=weights.shape[1])
        self._liked = np.argsort(-self.fans, kind="stable")[: np.count_nonzero(self.fans)]
        self.head = self._liked[: min(most or DENSE_ITEMS, DENSE_ITEMS)]
        self._gram = gram(self._matrix[:, self.head], threads)

    def ease(self, ridge: float) -> Array:
        """The ridge regression of each item on all the others: B = I - P / diag(P), with P = (XᵀX + λI)⁻¹."""
        if not len(self.head):
            return self._gram
        gram = self._gram.copy()
        gram[np.diag_indices_from(gram)] += ridge
        # LAPACK reads the transpose, in which the filled triangle is the lower one.
        factor, _ = linalg.lapack.spotrf(gram.T, lower=True, overwrite_a=True)
        weights: Array = linalg.lapack.spotri(factor, lower=True, overwrite_c=True)[0].T
        diagonal = weights.diagonal().copy()
        np.fill_diagonal(weights, 0)
        weights = weights + weights.T
        weights /= -diagonal
        return weights

    def model(self, recipe: Recipe) -> ItemModel:
        """With a `walk` of 1, the walk's best candidate has the score of EASE's, for the usual person."""
        from likewise.recommender.cooccurrence import walk

        matrix, dense = self._matrix, self.ease(recipe.ridge)
        if not recipe.walk:
            return ItemModel(self._liked, self.fans, dense, sparse.csr_array((len(self.fans),) * 2), recipe)
        links = walk(matrix, self._threads)
        people = np.flatnonzero(row_sums(matrix, matrix.data))
        sample = matrix[people[:: len(people) // _SAMPLE + 1]]
        parts = ItemModel(self._liked, self.fans, dense, links, recipe).parts(sample)
        best = np.array([np.where(sample.toarray() > 0, 0, own).max(axis=1, initial=0) for own in parts], np.float64)
        best = best[:, (best > 0).all(axis=0)]
        scale = np.median(best[0] / best[1]) if best.size else 1 / recipe.ridge
        return ItemModel(self._liked, self.fans, dense, links * (recipe.walk * scale), recipe)

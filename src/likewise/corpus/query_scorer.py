"""Multiply queries by all the items of a corpus."""

from functools import cached_property
from typing import TYPE_CHECKING

from likewise.arrays import Array
from likewise.engine.rows import Rows, all_products, best_positions, with_dense_products

if TYPE_CHECKING:
    from likewise.engine.inverted_index import InvertedIndex

MANY_ENTRIES, OFTEN = 200_000, 8


class QueryScorer:
    """Scores queries by a pass over all items. After several queries it builds an inverted index, which is faster."""

    def __init__(self, items: Rows) -> None:
        self._items, self._asked = items, 0

    @cached_property
    def _index(self) -> "InvertedIndex":
        from likewise.engine.inverted_index import InvertedIndex

        return InvertedIndex(self._items.sparse.T.tocsr(), self._items.mass)

    @property
    def _is_indexed(self) -> bool:
        return self._asked >= OFTEN and self._items.sparse.nnz >= MANY_ENTRIES

    def products(self, queries: Rows) -> Array:
        """The dot product of each query with each item."""
        if len(queries) == 1 and self._is_indexed:
            return with_dense_products(self._index.products(queries.on_left.sparse), queries, self._items)
        self._asked += 1
        return all_products(queries, self._items)

    @property
    def can_skip(self) -> bool:
        """Whether `best` may be used."""
        return self._is_indexed and not self._items.signed and self._items.left_sparse is None

    def best(
        self,
        row: tuple[Array, Array, float],
        k: int,
        min_score: float | None,
        passing: Array | None,
        left_out: int | None,
    ) -> tuple[Array, Array]:
        """The k best items and their scores, without scoring most items. `row` is columns, values and mass."""
        from likewise.engine.inverted_index import QueryRows

        _, items, products = self._index.candidates(QueryRows.one(*row), k + (left_out is not None), passing)
        scores = self._items.finish(products, row[2], self._items.mass[items])
        if left_out is not None:
            scores[items == left_out] = 0
        chosen = best_positions(scores, k, min_score)
        return items[chosen], scores[chosen]

    def prepare(self) -> None:
        """Build the index now, so that the first query is fast."""
        self._asked, first = OFTEN, self._items.take(slice(1))
        self.products(first)
        if self.can_skip:
            self.best((first.sparse.indices.astype("int32"), first.sparse.data, 1.0), 1, None, None, None)

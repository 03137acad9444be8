"""Multiply queries by all the items of a corpus."""

from functools import cached_property

from likewise.arrays import Array, Sparse
from likewise.engine.rows import Rows, all_products, with_dense_products

_MANY_ENTRIES, _OFTEN = 200_000, 8


class Queries:
    """An inverted index is quicker than a pass over all items, but worth building only for many queries."""

    def __init__(self, items: Rows) -> None:
        self._items, self._asked = items, 0

    @cached_property
    def _by_column(self) -> Sparse:
        return self._items.sparse.T.tocsr()

    def products(self, queries: Rows) -> Array:
        """The dot product of each query with each item."""
        self._asked += 1
        if len(queries) > 1 or self._asked <= _OFTEN or self._items.sparse.nnz < _MANY_ENTRIES:
            return all_products(queries, self._items)
        from likewise.engine.queries import products_by_column

        return with_dense_products(products_by_column(queries.on_left.sparse, self._by_column), queries, self._items)

    def prepare(self) -> None:
        """Build the index now, so that the first query is fast."""
        self._asked = _OFTEN
        self.products(self._items.take(slice(1)))

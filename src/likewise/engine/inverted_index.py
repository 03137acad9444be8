"""Answer sparse queries from an inverted index, reading only the columns that they have.

Common columns have the longest postings. So each is also kept as a byte for every item, rounded up, and those are
added up 64 items at a time. That bounds every score, and only the best few items are then looked up in the postings.
"""

import threading
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, Sparse
from likewise.compiled import inner, kernel
from likewise.engine.exact import simd
from likewise.engine.exact.heaps import replace_least
from likewise.engine.exact.simd import LANES
from likewise.engine.rows import Hits

_SLACK = 3e-9  # scores that round to the same nine decimals tie, so those just under the k-th best are kept too
_COMMON = 24  # a column is common if one item in this many fills it


class QueryRows(NamedTuple):
    """Queries as CSR arrays with sorted int32 columns and positive values, and their masses."""

    starts: Array
    columns: Array
    values: Array
    mass: Array

    @classmethod
    def of(cls, matrix: Sparse, mass: Array) -> "QueryRows":
        """The rows of a matrix."""
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data, mass)

    @classmethod
    def one(cls, columns: Array, values: Array, mass: float = 1.0) -> "QueryRows":
        """A single query."""
        return cls(np.array((0, len(columns))), columns, values, np.array((mass,)))


class InvertedIndex:
    """`by_column` has a row for each column, with its items in order. `mass` is the items'."""

    def __init__(self, by_column: Sparse, mass: Array) -> None:
        (self._width, self._size), self._scratch = by_column.shape, threading.local()
        self._postings = by_column.indptr, by_column.indices, by_column.data
        self._inverse_mass = simd.aligned_zeros(-(-self._size // LANES) * LANES, np.float32)
        self._inverse_mass[: self._size] = 1 / mass
        common = np.flatnonzero(np.diff(by_column.indptr) >= max(self._size / _COMMON, 1))
        self._places, self._steps = np.full(self._width, -1), np.empty(len(common))
        self._places[common] = np.arange(len(common))
        self._bytes = simd.aligned_zeros(len(common) * len(self._inverse_mass), np.uint8)
        for place, row in enumerate(self._bytes.reshape(len(common), len(self._inverse_mass))):
            own = slice(*by_column.indptr[common[place] : common[place] + 2])
            self._steps[place] = np.abs(by_column.data[own]).max() / 254.99 or 1
            row[by_column.indices[own]] = np.ceil(by_column.data[own].clip(0) / self._steps[place])

    def products(self, row: Sparse) -> Array:
        """One row's product with each item."""
        if row.shape[1] != self._width:
            raise ValueError("the two sides differ in width")
        products = np.zeros((1, self._size))
        _add(row.indices.astype(np.int64), row.data, *self._postings, products[0])
        return products

    def candidates(self, queries: QueryRows, k: int, passing: Array | None) -> Hits:
        """For each query, the passing items that may be among its k best, in order of position, with their products.

        No value may be negative, and no column past the index's. Terms are added in column order, as in `rescoring`.
        """
        size, factors = len(self._inverse_mass), self._inverse_mass
        if not hasattr(self._scratch, "room"):
            rows, others, products = *np.empty((2, 2 * size), np.int32), np.empty(2 * size)
            self._scratch.room = simd.aligned_zeros(size + LANES, np.float32), rows, others, products
        if passing is not None:
            factors = factors.copy()
            factors[: self._size] *= passing
        room, found, query = self._scratch.room, [], 0
        while query < len(queries.mass):
            query, count = _candidates(
                *queries,
                query,
                *self._postings,
                self._places,
                self._steps,
                self._bytes,
                factors,
                min(k, size + 1),
                *room,
            )
            found.append(Hits(room[1][:count].copy(), room[2][:count].copy(), room[3][:count].copy()))
        return found[0] if len(found) == 1 else Hits.joined(found)


@kernel
def _add(own_columns: Array, own_values: Array, starts: Array, rows: Array, values: Array, products: Array) -> None:
    for at, column in enumerate(own_columns):
        value = own_values[at]
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            products[np.uint32(rows[entry])] += value * values[entry]


@inner
def _weight(items: Array, weights: Array, begin: int, end: int, item: int) -> float:
    """The item's weight among these postings, or 0."""
    at, size = np.uint64(begin), np.uint64(end - begin)
    while size > 1:
        half = size >> np.uint64(1)
        at, size = at + half if items[at + half] <= item else at, size - half
    return weights[at] if size and items[at] == item else 0.0


@kernel
def _candidates(
    own_starts: Array, columns: Array, values: Array, own_mass: Array, query: int,
    starts: Array, items: Array, weights: Array, places: Array, steps: Array, table: Array, factors: Array, k: int,
    sums: Array, rows: Array, others: Array, products: Array,
) -> tuple[int, int]:  # fmt: skip
    """Handle queries while there is room for all items. Returns the next query and the number of pairs.

    `sums` is zeros between queries, but for one spare block. `heap` has the k highest upper bounds so far.
    """
    count, heap, blocks = 0, np.empty((1, k)), len(factors) // LANES
    common_starts, common_values = np.empty(len(columns), np.int64), np.empty(len(columns), np.float32)
    while query < len(own_mass) and count <= len(factors):
        first, last, common, width = own_starts[query], own_starts[query + 1], 0, _SLACK
        for at in range(first, last):
            place, value = places[columns[at]], values[at]
            if place >= 0:
                common_starts[common], common_values[common] = place * blocks, value * steps[place]
                common, width = common + 1, width + value * steps[place] / own_mass[query]
            else:
                for entry in range(np.uint64(starts[columns[at]]), np.uint64(starts[columns[at] + 1])):
                    sums[np.uint32(items[entry])] += np.float32(value * weights[entry])
        for place in range(k):
            heap[0, place] = 0
        # float32's error is relative, since no term is negative.
        share, least, listed = 1 - (last - first + 8) * 2.0**-22, np.float32(1e-10), count
        own_factor, zeros = simd.broadcast(np.float32(1 / own_mass[query])), simd.broadcast(np.float32(0))
        for block in range(blocks):
            high = simd.load(sums, block)
            simd.store(sums, block, zeros)
            for at in range(common):
                own = simd.as_floats(simd.load(table, common_starts[at] + block))
                high = simd.multiply_add(simd.broadcast(common_values[at]), own, high)
            high = high * simd.minimum(simd.load(factors, block), own_factor)
            reached = simd.at_least(high, simd.broadcast(least))
            if reached:
                simd.store(sums, blocks, high)
            while reached:
                lane = simd.lowest_bit(reached)
                reached &= reached - 1
                others[listed], products[listed] = block * LANES + lane, sums[blocks * LANES + lane]
                if products[listed] > heap[0, 0]:
                    replace_least(heap, 0, products[listed])
                    least = np.float32(max(heap[0, 0] * share - width, least))
                listed += 1
        for pair in range(count, listed):
            if products[pair] >= least:
                item, total = others[pair], 0.0
                for at in range(first, last):
                    if places[columns[at]] < 0 or table[places[columns[at]] * len(factors) + item]:
                        total += values[at] * _weight(
                            items, weights, starts[columns[at]], starts[columns[at] + 1], item
                        )
                rows[count], others[count], products[count] = query, item, total
                count += 1
        query += 1
    return query, count

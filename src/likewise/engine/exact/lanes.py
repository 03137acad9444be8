"""The plan for rows that overlap much: score 64 left rows at once, one in each vector lane.

A panel of left rows meets the right rows a tile at a time. Three things add up to each score:

- the dense part, from one BLAS product for the tile;
- the rare columns, from their postings;
- the common columns, which make most of the work. The panel is laid out as a table with one vector for
  each column, so each entry of a right row costs one vector multiply-add.

The commonest columns, if they weigh little, are only bounded. Short rows have their common columns in
int16, which doubles the speed; the bounds allow for the rounding.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, sparse_rows
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.exact.candidates import BATCH_SIZE, Candidates, Search
from likewise.engine.exact.simd import LANES
from likewise.engine.rows import Rows
from likewise.parallel import in_order

TILE = 8192
# A column is common if one left row in this many holds it.
_COMMON = 96
# The int16 error grows with the number of terms. Past this many a row, too many pairs would need rescoring.
_INT16_TERMS = 256
# Each term rounds down by under 1, and a sum of at least -16384 - terms must fit int16.
_INT16_COLUMNS = 16_000
# The share of the rows' squared length that light columns may hold. More skips more, but rescores more.
_LIGHT_SHARE = 0.003
_INT16_ONE = 32767.0


class SplitRows(NamedTuple):
    """Sparse rows, split into common and rare columns. A common value times its row's scale is the true value.

    The norm of a row's light columns replaces them, as the last common column.
    """

    common_starts: Array
    common_columns: Array
    common_values: Array
    scales: Array
    light_norms: Array
    rare_starts: Array
    rare_columns: Array
    rare_values: Array
    inverse_mass: Array


class Postings(NamedTuple):
    """For each rare column, the right rows that fill it, in order."""

    starts: Array
    rows: Array
    values: Array


def _common_columns(search: Search) -> Array:
    """The columns that a panel is likely to hold, and enough right rows too; commonest first."""
    left, right = search.left.column_counts, search.right.column_counts
    common = np.flatnonzero((left * _COMMON >= len(search.left)) & (right * 4 * _COMMON >= len(search.right)))
    return common[np.argsort(-right[common], kind="stable")][: np.iinfo(np.uint16).max]


def _light_columns(search: Search, common: Array) -> Array:
    """Common columns of almost no weight, such as "the". They are bounded, not multiplied.

    By Cauchy-Schwarz they add between 0 and the product of the two rows' norms in them.
    """
    if search.left.signed or search.right.signed:
        return common[:0]
    shares = np.maximum(_column_shares(search.left), _column_shares(search.right))
    frequent = common[search.right.column_counts[common] * 4 > len(search.right)]
    by_worth = frequent[np.argsort(shares[frequent] / search.right.column_counts[frequent], kind="stable")]
    return np.asarray(by_worth[np.cumsum(shares[by_worth]) <= _LIGHT_SHARE])


def _column_shares(rows: Rows) -> Array:
    """Each sparse column's share of the rows' squared lengths, judging by a sample."""
    sample = rows.sparse[:: len(rows) // 512 + 1]
    squares = np.bincount(sample.indices, sample.data**2, sample.shape[1])
    return np.asarray(squares / (squares.sum() or 1))


def lanes_cost(search: Search) -> float:
    """About how many processor cycles this plan takes."""
    common = _common_columns(search)
    products = search.left.column_counts * search.right.column_counts.astype(np.float64)
    panels = -(-len(search.left) // LANES)
    per_panel = 45.0 * len(search.right) + 5.0 * search.right.column_counts[common].sum()
    return float(panels * per_panel + 5 * (products.sum() - products[common].sum())) / (1 + search.self_join)


class Lanes:
    """A `Plan` that visits every pair."""

    rows_per_task = LANES

    def __init__(self, search: Search, threads: int | None) -> None:
        self._search = search
        common = _common_columns(search)
        light = _light_columns(search, common)
        common = common[~np.isin(common, light)]
        terms = search.left.column_counts[common].sum() / len(search.left)
        self._quantized = bool(terms <= _INT16_TERMS and len(common) <= _INT16_COLUMNS)
        self._light_place = len(common)
        self._table_size = (len(common) + 1) * LANES
        # A column's place: its row in the table, -1 if rare, -2 if it can add to no score, or -3 if light.
        shared = search.right.column_counts > (search.left is search.right)
        places = np.where(shared & (search.left.column_counts > 0), -1, -2).astype(np.int32)
        places[common], places[light] = np.arange(len(common)), -3
        sides = [search.right] if search.left is search.right else [search.right, search.left]
        split = list(in_order(lambda rows: self._split(rows, places), sides, threads))
        self._right, self._left = split[0], split[-1]
        rare = self._right.rare_values, self._right.rare_columns, self._right.rare_starts
        by_column = sparse_rows(*rare, len(places)).tocsc()
        self._postings = Postings(by_column.indptr.astype(np.int64), by_column.indices, by_column.data)
        self._right_dense = search.right.dense.astype(np.float32, copy=False)
        self._scratch = threading.local()

    def _split(self, rows: Rows, places: Array) -> SplitRows:
        common, rare = (int(rows.column_counts[kind].sum()) + 1 for kind in (places >= 0, places == -1))
        side = SplitRows(
            np.zeros(len(rows) + 1, np.uint64),
            np.empty(common + len(rows), np.uint16),
            np.empty(common + len(rows), np.int16 if self._quantized else np.float32),
            np.ones(len(rows), np.float32),
            np.zeros(len(rows), np.float32),
            np.zeros(len(rows) + 1, np.int64),
            np.empty(rare, np.int32),
            np.empty(rare, np.float32),
            (1 / rows.mass).astype(np.float32),
        )
        _split(
            rows.sparse.indptr, rows.sparse.indices, rows.sparse.data, places, self._light_place, self._quantized, side
        )
        return side

    def candidates(self, start: int, stop: int, thresholds: Array, right_thresholds: Array) -> Iterator[Candidates]:
        if not hasattr(self._scratch, "tile"):
            self._scratch.tile = simd.aligned_zeros(TILE * LANES, np.float32)
            self._scratch.found = Candidates.empty(TILE * LANES + BATCH_SIZE)
        tile, found = self._scratch.tile, self._scratch.found
        search, left, end = self._search, self._left, len(self._search.right)
        first = position = max(start, search.boundary) if search.self_join else 0
        table = simd.aligned_zeros(self._table_size, left.common_values.dtype.type)
        panel = simd.aligned_zeros(6 * LANES, np.float32)
        cursors = np.empty(left.rare_starts[stop] - left.rare_starts[start], np.int64)
        _lay_out(left, start, stop, self._quantized, self._postings, first, table, panel, cursors)
        dense = np.zeros((search.left.dense.shape[1], LANES), np.float32)
        dense[:, : stop - start] = search.left.dense[start:stop].T
        while position < end:
            limit = end
            if len(dense):
                limit = _tile_end(first, position, end)
                np.matmul(self._right_dense[position:limit], dense, out=tile.reshape(TILE, LANES)[: limit - position])
            position, count = _sweep(
                left, start, stop, table, panel, cursors, self._right, self._postings,
                first, position, limit, search.self_join, thresholds, right_thresholds, tile, found,
            )  # fmt: skip
            if count:
                yield found.where(slice(count))


@kernel
def _split(
    starts: Array, columns: Array, values: Array, places: Array, light_place: int, quantized: bool, side: SplitRows
) -> None:
    """Fill `side`, whose arrays have one spare entry: writing first and counting after avoids a branch."""
    held = np.empty(65_537)
    common = rare = 0
    for row in range(len(starts) - 1):
        size, light = 0, 0.0
        for entry in range(starts[row], starts[row + 1]):
            place = places[np.uint32(columns[entry])]
            side.common_columns[common + size] = place
            held[size] = values[entry]
            size += place >= 0
            side.rare_columns[rare] = columns[entry]
            side.rare_values[rare] = values[entry]
            rare += place == -1
            light += values[entry] * values[entry] * (place == -3)
        side.common_columns[common + size] = light_place
        side.light_norms[row] = held[size] = np.sqrt(light)
        size += light > 0
        if quantized:
            squares = 0.0
            for at in range(size):
                squares += held[at] * held[at]
            side.scales[row] = np.sqrt(squares) / _INT16_ONE
            factor = _INT16_ONE / np.sqrt(squares) if squares > 0 else 0.0
            for at in range(size):
                held[at] = np.rint(held[at] * factor)
        for at in range(size):
            side.common_values[common + at] = held[at]
        common += size
        side.common_starts[row + 1] = common
        side.rare_starts[row + 1] = rare


# The rows of a panel's array: one value for each lane.
_SCALE, _SLACK, _WIDTH, _INVERSE_MASS, _THRESHOLD, _HIGH = range(6)


@kernel
def _lay_out(
    left: SplitRows, start: int, stop: int, quantized: bool, postings: Postings, first: int,
    table: Array, panel: Array, cursors: Array,
) -> None:  # fmt: skip
    """Put left rows into lanes, and point a cursor for each rare entry at its first posting from row `first` on."""
    for lane in range(stop - start):
        row = start + lane
        begin, end = np.int64(left.common_starts[row]), np.int64(left.common_starts[row + 1])
        for entry in range(begin, end):
            table[np.int64(left.common_columns[entry]) * LANES + lane] = left.common_values[entry]
        panel[_INVERSE_MASS * LANES + lane] = left.inverse_mass[row]
        panel[_SCALE * LANES + lane] = left.scales[row] * (65536 if quantized else 1)
        if quantized:
            # Each of n products loses under 1. Rounding the two rows moves their sum by under √n / 2 + 1.
            rounding = np.sqrt(end - begin) / 2 + 1
            panel[_SLACK * LANES + lane] = end - begin + rounding
            panel[_WIDTH * LANES + lane] = end - begin + 2 * rounding
    for at in range(len(cursors)):
        column = left.rare_columns[left.rare_starts[start] + at]
        low, high = postings.starts[column], postings.starts[column + 1]
        while low < high:
            middle = (low + high) // 2
            if postings.rows[middle] < first:
                low = middle + 1
            else:
                high = middle
        cursors[at] = low


@kernel
def _tile_end(first: int, position: int, end: int) -> int:
    """Tiles start small, because the thresholds are low at first and most pairs pass them."""
    return min(end, position + min(TILE, max(LANES, 3 * (position - first))))


@kernel
def _add_rare(
    left: SplitRows, start: int, stop: int, cursors: Array, postings: Postings, position: int, end: int, tile: Array
) -> None:
    """Add the rare columns' products for right rows position..end to the tile, moving the cursors past them."""
    rows, values = postings.rows, postings.values
    for lane in range(stop - start):
        shift = lane - position * LANES
        for entry in range(left.rare_starts[start + lane], left.rare_starts[start + lane + 1]):
            cursor = entry - left.rare_starts[start]
            at, last = cursors[cursor], postings.starts[left.rare_columns[entry] + 1]
            value = left.rare_values[entry]
            while at < last and rows[np.uint64(at)] < end:
                tile[np.uint64(np.int64(rows[np.uint64(at)]) * LANES + shift)] += value * values[np.uint64(at)]
                at += 1
            cursors[cursor] = at


@kernel
def _sweep(
    left: SplitRows, start: int, stop: int, table: Array, panel: Array, cursors: Array,
    right: SplitRows, postings: Postings, first: int, position: int, limit: int, self_join: bool,
    thresholds: Array, right_thresholds: Array, tile: Array, found: Candidates,
) -> tuple[int, int]:  # fmt: skip
    """Score whole tiles until `limit` or a full batch. Return the next position and the number of candidates.

    The tile is all zeros on return, and on entry except for the caller's dense products.
    """
    starts, columns, values = right.common_starts, right.common_columns, right.common_values
    count = 0
    while position < limit and count < BATCH_SIZE:
        end = _tile_end(first, position, limit)
        _add_rare(left, start, stop, cursors, postings, position, end, tile)
        for lane in range(LANES):
            panel[_THRESHOLD * LANES + lane] = thresholds[start + lane] if start + lane < stop else np.inf
        for other in range(position, end):
            sums = simd.broadcast(table.dtype.type(0))
            for entry in range(starts[other], starts[other + 1]):
                sums = simd.multiply_add(simd.broadcast(values[entry]), simd.load(table, columns[entry]), sums)
            scale = simd.load(panel, _SCALE) * simd.broadcast(right.scales[other])
            high = simd.as_floats(sums) + simd.load(panel, _SLACK)
            high = simd.multiply_add(high, scale, simd.load(tile, other - position))
            high = high * simd.minimum(simd.load(panel, _INVERSE_MASS), simd.broadcast(right.inverse_mass[other]))
            simd.store(tile, other - position, simd.broadcast(np.float32(0)))
            reached = simd.at_least(
                high, simd.minimum(simd.load(panel, _THRESHOLD), simd.broadcast(right_thresholds[other]))
            )
            if reached:
                simd.store(panel, _HIGH, high)
            while reached:
                lane = simd.lowest_bit(reached)
                reached &= reached - 1
                if start + lane < (min(stop, other) if self_join else stop):
                    width = panel[_WIDTH * LANES + lane] * panel[_SCALE * LANES + lane] * right.scales[other]
                    width += left.light_norms[start + lane] * right.light_norms[other]
                    width *= min(panel[_INVERSE_MASS * LANES + lane], right.inverse_mass[other])
                    found.rows[count] = start + lane
                    found.others[count] = other
                    found.high[count] = panel[_HIGH * LANES + lane]
                    found.low[count] = panel[_HIGH * LANES + lane] - width
                    count += 1
        position = end
    return position, count

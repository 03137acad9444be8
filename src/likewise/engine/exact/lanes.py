"""The plan for rows that overlap much: score a panel of 128 left rows at once, one in each vector lane.

The panel meets the right rows a tile at a time, from the last. Three things add up to each score:

- the dense part, from `dense`;
- the rare columns, from their postings;
- the common columns, which make most of the work. The panel is laid out as a table with one row for each column, so
  each entry of a right row costs one multiply-add of all lanes.

Loading the table is what takes the time. So it holds bytes where it can, and the bounds allow for their rounding.
"""

import copy
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, sparse_rows
from likewise.compiled import inner, kernel
from likewise.engine.exact import simd
from likewise.engine.exact.candidates import BATCH_SIZE, Candidates, PairSearch, next_tile
from likewise.engine.exact.column_classes import (
    RIGHT_LENGTH,
    STEP,
    SplitRows,
    common_columns,
    sorted_columns,
    split_rows,
)
from likewise.engine.exact.dense import DenseProducts
from likewise.engine.exact.simd import LANES, PANEL

TILE, _DENSE_TILE = 2048, 768
# The error of bytes grows with the number of terms. Past this many a row, too many pairs would need rescoring.
_BYTE_TERMS = 512
# As 16 bits, a left value is at most 255 · 256, and a left row is at most 4 times that long. So sums fit 16 bits.
_LARGEST_VALUE, _LONGEST_ROW = 65280.0, 4.0

_SAMPLED, _LONELY = 2048, 16

# The rows of a panel's array, which has a value for each lane.
_UNIT, _SLACK, _WIDTH, _DENSE_SLACK, _INVERSE_MASS, _THRESHOLD, _HIGH = range(7)


class RarePostings(NamedTuple):
    """For each rare column, the right rows that fill it, in order."""

    starts: Array
    rows: Array
    values: Array


class TileSums(NamedTuple):
    """For some right rows and all lanes: the sums of the rare columns, and the dense products if there are any."""

    rare: Array
    dense: Array
    coarse: Array  # see `_read_thresholds`


def lanes_cost(search: PairSearch) -> float:
    """About how many processor cycles this plan takes."""
    common, products = common_columns(search), search.products_by_column
    per_panel = 60.0 * len(search.right) + 5.0 * search.right.column_counts[common].sum()
    panels = -(-len(search.left) // PANEL)
    cost = float(panels * per_panel + 15 * (products.sum() - products[common].sum())) / (1 + search.self_join)
    return cost + 100 * lonely_rows(search) * len(search.right)


def lonely_rows(search: PairSearch) -> float:
    """About how many left rows share a column with hardly any right row.

    Their thresholds never rise above the slack of the bounds, so all their pairs are candidates.
    """
    if search.min_score or search.left.dense.shape[1]:
        return 0
    sample = search.left.sparse[:: (step := len(search.left) // _SAMPLED + 1)]
    reach = sample.astype(bool) @ search.right.column_counts
    return float(step * ((reach > 0) & (reach < _LONELY)).sum())


class Lanes:
    """A `CandidatePlan` that visits every pair."""

    rows_at_once = PANEL

    def __init__(self, search: PairSearch, threads: int | None, dense: DenseProducts | None = None) -> None:
        self._search, self._columns = search, (columns := sorted_columns(search))
        sides = [search.right] if search.left is search.right else [search.right, search.left]
        split = [split_rows(rows, columns, threads) for rows in sides]
        self._right, self._left, self._count = split[0], split[-1], columns.width
        # Rows of one template may differ only in the light columns, by far less than a byte can tell.
        suits_bytes = columns.light_entries <= columns.entries <= _BYTE_TERMS
        self._in_bytes = suits_bytes and not any(rows.has_negative_terms for rows in sides)
        self._sums = np.uint16 if self._in_bytes else np.float32
        rare = self._right.rare_values, self._right.rare_columns, self._right.rare_starts
        by_column = sparse_rows(*rare, len(columns.places)).tocsc()
        self._postings = RarePostings(by_column.indptr.astype(np.int64), by_column.indices, by_column.data)
        self._dense = dense or DenseProducts(search.left.dense, search.right.dense)
        self._scratch = threading.local()

    def for_some_left(self, search: PairSearch) -> "Lanes":
        plan = copy.copy(self)
        plan._search, plan._left = search, split_rows(search.left, self._columns, 1)
        plan._dense = DenseProducts(search.left.dense, search.right.dense)
        return plan

    def candidates(self, start: int, stop: int, thresholds: Array, right_thresholds: Array) -> Iterator[Candidates]:
        search, left, right, has_dense = self._search, self._left, self._right, self._search.left.dense.shape[1] > 0
        if not hasattr(self._scratch, "tile"):
            dense = simd.aligned_zeros(_DENSE_TILE * PANEL * has_dense, np.float32)
            self._scratch.tile = TileSums(
                simd.aligned_zeros(TILE * PANEL, self._sums), dense, simd.aligned_zeros(3 * PANEL, np.uint16)
            )
            self._scratch.found = Candidates.empty(TILE * PANEL + BATCH_SIZE)
            self._scratch.table = simd.aligned_zeros(self._count * (LANES if self._in_bytes else PANEL), self._sums)
        tile, found, table = self._scratch.tile, self._scratch.found, self._scratch.table
        first, position = max(start, search.boundary) if search.self_join else 0, len(right.scales)
        panel = simd.aligned_zeros(7 * PANEL, np.float32)
        _lay_out(left, start, stop, self._in_bytes, table, panel)
        dense_panel = self._dense.panel(start, stop, panel.reshape(7, PANEL)[_DENSE_SLACK])
        cursors = self._postings.starts[left.rare_columns[left.rare_starts[start] : left.rare_starts[stop]] + 1]
        size, largest = LANES, _DENSE_TILE if has_dense else TILE
        while position > first:
            limit = max(first, position - size) if has_dense or size < TILE else first
            if has_dense:
                self._dense.multiply(dense_panel, limit, position, tile.dense)
            position, count = _sweep(
                left, start, stop, table, panel, cursors, right, right.steps if self._in_bytes else right.common_values,
                self._postings, limit, position, search.self_join, thresholds, right_thresholds, tile, found,
            )  # fmt: skip
            size = min(next_tile(len(right.scales) - position, size, count), largest)
            if count:
                yield found.where(slice(count))


@kernel
def _lay_out(left: SplitRows, start: int, stop: int, in_bytes: bool, table: Array, panel: Array) -> None:
    """Put left rows into lanes. A sum of theirs, times a lane's unit and the right row's scale, is a product.

    As bytes, the first 64 lanes are the high halves of the table's values and the others the low halves.
    """
    for at in range(len(table)):
        table[at] = 0
    for lane in range(stop - start - 1, -1, -1):
        row, largest = start + lane, RIGHT_LENGTH / _LONGEST_ROW
        begin, end = left.common_starts[row], left.common_starts[row + 1]
        for entry in range(begin, end):
            largest = max(largest, left.common_values[entry])
        factor, total = _LARGEST_VALUE / largest if in_bytes else 1.0, 0.0
        panel[_INVERSE_MASS * PANEL + lane] = left.inverse_mass[row]
        panel[_UNIT * PANEL + lane] = left.scales[row] * (65536 / factor if in_bytes else 1.0)
        # A low byte is read along with its high byte, where it is an error unless that lane has the column too.
        errors = panel[_HIGH * PANEL + lane]
        for entry in range(begin, end):
            cell, value = np.int64(left.common_columns[entry]), left.common_values[entry] * factor
            if not in_bytes:
                table[cell * PANEL + lane] += value
            elif value > 0:
                cell = cell * LANES + lane % LANES
                low = np.int64(table[cell])
                byte = np.int64((value - low) / 256 + 0.5)  # not negative, since low is under 256
                table[cell] = byte if lane >= LANES else byte * 256 + low
                errors += (byte * 256 + low - value) ** 2 - low * low
                panel[_HIGH * PANEL + lane % LANES] += byte * byte * (lane >= LANES)
                total += value
        if in_bytes:
            # Both sides' rounding may go either way. Each product is also rounded down, by under 1.
            rounding = (np.sqrt(max(errors, 0) + 1) * (RIGHT_LENGTH + 256) + total / 2) / 65536 + 0.1
            terms = np.int64(end - begin) + left.rare_starts[row + 1] - left.rare_starts[row]
            panel[_SLACK * PANEL + lane], panel[_WIDTH * PANEL + lane] = terms + rounding, terms + 2 * rounding


@inner
def _add_rare(
    left: SplitRows,
    start: int,
    stop: int,
    panel: Array,
    cursors: Array,
    postings: RarePostings,
    begin: int,
    tile: Array,
) -> None:
    """Add the rare columns' products for the right rows from `begin` on to the tile, moving the cursors before them."""
    rows, values, first = postings.rows, postings.values, left.rare_starts[start]
    for lane in range(stop - start):
        shift, unit = lane - begin * PANEL, panel[_UNIT * PANEL + lane]
        factor = left.scales[start + lane] / unit if unit else unit
        for entry in range(left.rare_starts[start + lane], left.rare_starts[start + lane + 1]):
            at, last = (
                cursors[np.uint64(entry - first)],
                postings.starts[np.uint32(left.rare_columns[np.uint64(entry)])],
            )
            value, soon = (
                left.rare_values[np.uint64(entry)] * factor,
                cursors[np.uint64(min(entry - first + 8, len(cursors) - 1))],
            )
            simd.prefetch(rows, soon - 1)
            simd.prefetch(values, soon - 1)
            while at > last and rows[np.uint64(at - 1)] >= begin:
                at -= 1
                cell = np.uint64(np.int64(rows[np.uint64(at)]) * PANEL + shift)
                tile[cell] += tile.dtype.type(value * values[np.uint64(at)])
            cursors[np.uint64(entry - first)] = at


@inner
def _whole(value: float) -> np.uint16:
    """A little less than the value, as far as 16 bits allow."""
    return np.uint16(min(max(np.float32(value) - np.float32(1), np.float32(0)), np.float32(65535)))


@inner
def _read_thresholds(
    thresholds: Array, start: int, stop: int, right_largest: float, panel: Array, coarse: Array
) -> np.float32:
    """Copy the lanes' thresholds, and fill `coarse` for `may_reach`, with which most rows are done in a few steps.

    It scales all lanes' sums to one unit, which is no less than any sum's worth. Returns the units in a score of 1.
    """
    largest = 1e-30
    for lane in range(stop - start):
        largest = max(largest, panel[_UNIT * PANEL + lane] * np.sqrt(panel[_INVERSE_MASS * PANEL + lane]))
    per_score = np.float32(min(1 / (largest * right_largest), 1e30))
    for lane in range(PANEL):
        share = panel[_UNIT * PANEL + lane] * np.sqrt(panel[_INVERSE_MASS * PANEL + lane]) / largest
        panel[_THRESHOLD * PANEL + lane] = thresholds[start + lane] if start + lane < stop else np.inf
        coarse[lane], coarse[PANEL + lane] = _whole(65536 * share + 2), _whole(panel[_SLACK * PANEL + lane] * share + 5)
        coarse[2 * PANEL + lane] = _whole(panel[_THRESHOLD * PANEL + lane] * per_score)
    return per_score


@kernel
def _sweep(
    left: SplitRows, start: int, stop: int, table: Array, panel: Array, cursors: Array,
    right: SplitRows, values: Array, postings: RarePostings, limit: int, position: int, self_join: bool,
    thresholds: Array, right_thresholds: Array, tile: TileSums, found: Candidates,
) -> tuple[int, int]:  # fmt: skip
    """Score whole tiles down to `limit` or a full batch. Return the position reached and the number of candidates.

    The rare sums of the tile are zeros on entry and on return.
    """
    starts, columns, (rare, dense, coarse) = right.common_starts, right.common_columns, tile
    count, zeros = 0, simd.broadcast(rare.dtype.type(0))
    while position > limit and count < BATCH_SIZE:
        begin = max(limit, position - TILE)
        _add_rare(left, start, stop, panel, cursors, postings, begin, rare)
        per_score = _read_thresholds(thresholds, start, stop, right.largest, panel, coarse)
        first = simd.load(coarse, 0), simd.load(coarse, 2), simd.load(coarse, 4)
        later = simd.load(coarse, 1), simd.load(coarse, 3), simd.load(coarse, 5)
        for other in range(np.uint64(begin), np.uint64(position)):
            at, entry, end = 2 * (np.int64(other) - begin), starts[other], starts[other + np.uint64(1)]
            sums, later_sums = simd.load(rare, at), simd.load(rare, at + 1)
            while entry < end:
                for _ in range(STEP):
                    value, (lanes, later_lanes) = simd.broadcast(values[entry]), simd.load_panel(table, columns[entry])
                    sums = simd.multiply_add(value, lanes, sums)
                    later_sums = simd.multiply_add(value, later_lanes, later_sums)
                    entry += np.uint64(1)
            simd.store(rare, at, zeros)
            simd.store(rare, at + 1, zeros)
            needed = simd.broadcast(_whole(right_thresholds[other] * per_score))
            for half in range(2):
                own, (factors, slack, own_needed) = (later_sums, later) if half else (sums, first)
                if not (len(dense) or simd.may_reach(own, factors, slack, own_needed, needed)):
                    continue
                high = simd.as_floats(own) + simd.load(panel, 2 * _SLACK + half)
                high = high * simd.load(panel, 2 * _UNIT + half) * simd.broadcast(right.scales[other])
                if len(dense):
                    high = high + simd.load(dense, at + half) + simd.load(panel, 2 * _DENSE_SLACK + half)
                inverse_mass = simd.broadcast(right.inverse_mass[other])
                high = high * simd.minimum(simd.load(panel, 2 * _INVERSE_MASS + half), inverse_mass)
                least = simd.minimum(simd.load(panel, 2 * _THRESHOLD + half), simd.broadcast(right_thresholds[other]))
                reached = simd.at_least(high, least)
                if reached:
                    simd.store(panel, 2 * _HIGH + half, high)
                while reached:
                    lane = half * LANES + simd.lowest_bit(reached)
                    reached &= reached - 1
                    row = start + lane
                    if row < (min(stop, np.int64(other)) if self_join else stop):
                        width = panel[_WIDTH * PANEL + lane] * panel[_UNIT * PANEL + lane]
                        width += 2 * left.across[row] * left.scales[row] * right.across[other]
                        width = width * right.scales[other] + 2 * panel[_DENSE_SLACK * PANEL + lane]
                        # A little wider, for float32's error where the width cancels the score.
                        width *= 1.001 * min(panel[_INVERSE_MASS * PANEL + lane], right.inverse_mass[other])
                        found.rows[count], found.others[count] = row, other
                        found.high[count] = panel[_HIGH * PANEL + lane]
                        found.low[count] = panel[_HIGH * PANEL + lane] - width
                        count += 1
        position = begin
    return position, count

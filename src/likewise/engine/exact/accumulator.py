"""The plan for short rows that overlap somewhat, such as names: add up postings in an array, and scan all of it.

A tile of the right rows has a float32 sum for each, which stays in the cache. Scanning it 64 sums at a time costs less
than noting which were touched, as `postings` does. No value may be negative.
"""

import copy
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, Sparse, scale_rows, with_values
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.exact.candidates import BATCH_SIZE, Candidates, PairSearch, next_tile
from likewise.engine.exact.simd import LANES
from likewise.engine.rows import Rows

TILE = 1 << 14
_POSTING_CYCLES, _PAIR_CYCLES = 1.5, 0.45
_AHEAD = 6  # runs of postings fetched before they are followed


class Scaled(NamedTuple):
    """Rows or columns, as CSR has them. Values are divided by the root of their row's mass."""

    starts: Array
    indices: Array
    values: Array

    @classmethod
    def of(cls, matrix: Sparse) -> "Scaled":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data)


def accumulator_cost(search: PairSearch) -> float:
    """About how many processor cycles this plan takes."""
    if search.left.signed or search.right.signed:
        return np.inf
    pairs = len(search.left) * len(search.right)
    return float(_POSTING_CYCLES * search.products_by_column.sum() + _PAIR_CYCLES * pairs) / (1 + search.self_join)


def _scaled(rows: Rows) -> Sparse:
    return with_values(rows.sparse, scale_rows(rows.sparse, 1 / np.sqrt(rows.mass)).data.astype(np.float32))


class Accumulator:
    """A `CandidatePlan` for rows with no dense part."""

    rows_at_once = 128

    def __init__(self, search: PairSearch) -> None:
        self._search, self._scratch, right = search, threading.local(), _scaled(search.right)
        self._left = Scaled.of(right if search.left is search.right else _scaled(search.left))
        self._postings = Scaled.of(right.tocsc())

    def for_some_left(self, search: PairSearch) -> "Accumulator":
        plan = copy.copy(self)
        plan._search, plan._left = search, Scaled.of(_scaled(search.left))
        return plan

    def candidates(self, start: int, stop: int, thresholds: Array, right_thresholds: Array) -> Iterator[Candidates]:
        search, left, scratch = self._search, self._left, self._scratch
        if not hasattr(scratch, "sums"):
            scratch.sums, scratch.least = (simd.aligned_zeros(TILE + LANES, np.float32) for _ in range(2))
            scratch.found = Candidates.empty(TILE + 4 * BATCH_SIZE)
        cursors = self._postings.starts[left.indices[left.starts[start] : left.starts[stop]] + 1]
        first, position = max(start, search.boundary) if search.self_join else 0, len(search.right)
        size = LANES
        while position > first:
            begin, row, total = max(first, position - size), start, 0
            while row < stop:
                row, count = _scan(
                    *left, *self._postings, search.left.mass, search.right.mass, cursors, start, row, stop, begin,
                    position, search.self_join, thresholds, right_thresholds, scratch.sums, scratch.least,
                    *scratch.found,
                )  # fmt: skip
                total += count
                if count:
                    yield scratch.found.where(slice(count))
            position, size = begin, min(next_tile(len(search.right) - begin, size, total), TILE)


@kernel
def _scan(
    own_starts: Array, columns: Array, own_values: Array, starts: Array, postings: Array, values: Array,
    left_mass: Array, right_mass: Array, cursors: Array, start: int, row: int, stop: int, begin: int, end: int,
    self_join: bool, thresholds: Array, right_thresholds: Array, sums: Array, least: Array,
    rows: Array, others: Array, low: Array, high: Array,
) -> tuple[int, int]:  # fmt: skip
    """Score left rows against the tile from `begin` to `end`, until `stop` or until one more might not fit.

    Returns the next row and the number of candidates. Each entry's cursor moves from the tile's end to its beginning.
    `sums` is zeros between rows. Its last vector is a spare, in which single lanes can be read.
    """
    one, count, zeros = np.uint64(1), 0, simd.broadcast(np.float32(0))
    for offset in range(np.uint64(end - begin)):
        least[offset] = right_thresholds[np.uint64(begin) + offset]
    while row < stop and count + end - begin <= len(rows):
        for entry in range(np.uint64(own_starts[row]), np.uint64(own_starts[row + 1])):
            place = entry - np.uint64(own_starts[start])
            soon = cursors[min(place + np.uint64(_AHEAD), np.uint64(len(cursors)) - one)]
            simd.prefetch(postings, soon - 1)
            simd.prefetch(values, soon - 1)
            at, last, value = np.uint64(cursors[place]), np.uint64(starts[np.uint32(columns[entry])]), own_values[entry]
            while at > last and postings[at - one] >= begin:
                at -= one
                sums[np.uint64(postings[at] - begin)] += value * values[at]
            cursors[place] = at
        threshold = simd.broadcast(thresholds[row])
        for block in range(-((begin - end) // LANES)):
            own = simd.load(sums, block)
            reached = simd.at_least(own, simd.minimum(threshold, simd.load(least, block)))
            simd.store(sums, block, zeros)
            if reached:
                simd.store(sums, TILE // LANES, own)
            while reached:
                lane = simd.lowest_bit(reached)
                reached &= reached - 1
                other = begin + block * LANES + lane
                if other < end and (other > row or not self_join):
                    masses = left_mass[row], right_mass[other]
                    rows[count], others[count] = row, other
                    low[count] = high[count] = sums[TILE + lane] * np.sqrt(masses[0] * masses[1]) / max(masses)
                    count += 1
        row += 1
    return row, count

"""Find each row's candidates, at a cost that hardly grows with the number of rows.

For each left row:

1. Follow only the postings whose products with it are largest, up to a budget, and list the rows whose sums get high.
2. Add to those sums what the skipped columns add on average: long, typical rows overlap with all others.

Values are quantized into levels, each a fixed ratio below the last, so a counting sort orders them.
A sum is one byte, so that as many as possible stay in the cache.
"""

import threading
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, reciprocal, unit_dense
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.rows import Rows

_LEVELS = 32  # four to each halving, read off a float's top bits
_LEVEL_SHIFT = 21
_LEVEL_OF_ONE = 127 << 2
_LIGHT = 0.04  # a value under this share of its row's length, and under half the row's typical value, is light
_WIDESPREAD = 40  # a column in over one row of this many is penalized
_FULL = 255  # the largest sum
_LISTED = 1.5  # for each candidate wanted, this many postings put their row on the list by themselves
_WIPED_PER_POSTING = 32
_AHEAD = 3  # runs of postings fetched before they are followed


class ScaledRows(NamedTuple):
    """A value times its row's scale is at most 1. One under the row's `least` is never followed.

    Negative values have postings of their own, `negative` columns further on.
    """

    starts: Array
    columns: Array
    values: Array
    scales: Array
    least: Array
    negative: int
    along_mean: Array


class Impacts(NamedTuple):
    """Impact-ordered postings. `ends[column * _LEVELS + level]` counts those down to that level.

    A posting has its row in the bits of `row_mask`. Read whole, it is nearly its value times 2**32.
    """

    starts: Array
    ends: Array
    postings: Array
    row_mask: int


class HeavyEntries(NamedTuple):
    """Buffers for one row's heavy entries, with scaled values."""

    columns: Array
    levels: Array
    values: Array


class PostingRuns(NamedTuple):
    """The postings to follow for one left row: where each run starts, how long it is, and the row's own value."""

    starts: Array
    lengths: Array
    values: Array


class HeavyPostings:
    """An index that is built once for two sides, and can be searched with any budget."""

    def __init__(self, left: Rows, right: Rows) -> None:
        width = right.sparse.shape[1]
        negative = width if min(side.sparse.data.min() for side in (left, right)) < 0 else 0
        sample = right.sparse[:: len(right) // 4096 + 1]
        mean = np.bincount(sample.indices, sample.data, width) / sample.shape[0]

        def side(rows: Rows, scales: Array, along_mean: Array) -> ScaledRows:
            matrix, sizes = rows.sparse, np.maximum(np.diff(rows.sparse.indptr), 1)
            least = rows.lengths * np.minimum(_LIGHT, 0.5 / np.sqrt(sizes))
            along_mean = (along_mean.clip(0) * scales).astype(np.float32)
            return ScaledRows(matrix.indptr, matrix.indices, matrix.data, scales, least, negative, along_mean)

        # What two rows share on average is the product of their parts along the mean row.
        along = unit_dense(mean[None, :])[0]
        own = right.sparse @ along
        self._right = side(right, reciprocal(np.sqrt(right.mass) * right.max_norm), own)
        self._left = side(left, reciprocal(left.lengths), own if left is right else left.sparse @ along)
        self._longest = max(int(np.diff(rows.sparse.indptr).max()) for rows in (left, right))
        self._impacts = Impacts(
            np.zeros(width + negative + 1, np.int64),
            simd.aligned_zeros((width + negative) * _LEVELS, np.int32),
            np.empty(right.sparse.nnz, np.uint32),
            (1 << len(right).bit_length()) - 1,
        )
        # A column that many rows fill, such as a genre, tells few of them apart. It counts as some levels lighter.
        penalties = 2 * np.log2(np.maximum(right.column_counts * _WIDESPREAD / len(right), 1))
        _sort_postings(
            self._right, np.tile(penalties.astype(np.uint8), 2), HeavyEntries(*self._buffers()), self._impacts
        )
        self._scratch = threading.local()

    def _buffers(self) -> list[Array]:
        return [np.empty(self._longest + 1, dtype) for dtype in (np.int64, np.int64, np.float32)]

    def candidates(self, rows: Array, budget: int, wanted: int) -> Array:
        """`wanted` right rows for each of `rows`, padded at the end with -1."""
        if not hasattr(self._scratch, "sums"):
            self._scratch.sums = np.zeros(len(self._right.scales), np.uint8)
        entries, runs, sums = HeavyEntries(*self._buffers()), PostingRuns(*self._buffers()), self._scratch.sums
        found = np.empty((len(rows), wanted), np.int32)
        _candidates(rows, self._left, self._impacts, self._right.along_mean, budget, entries, runs, sums, found)
        return found


@kernel
def _heavy_entries(side: ScaledRows, row: int, ends: Array, entries: HeavyEntries) -> int:
    """Fill `entries`, ask for their columns' `ends` to be fetched, and return how many there are."""
    size = np.uint64(0)
    for at in range(np.uint64(side.starts[row]), np.uint64(side.starts[row + 1])):
        value = side.values[at]
        entries.columns[size] = side.columns[at] + side.negative * (value < 0)
        entries.values[size] = min(abs(value) * side.scales[row], 0.999)
        size += np.uint64(abs(value) > side.least[row])
    for at in range(size):
        level = _LEVEL_OF_ONE - 1 - (np.float32(entries.values[at]).view(np.int32) >> _LEVEL_SHIFT)
        entries.levels[at] = min(level, _LEVELS - 1)
        simd.prefetch(ends, entries.columns[at] * _LEVELS)
        simd.prefetch(ends, entries.columns[at] * _LEVELS + _LEVELS // 2)
    return int(size)


@kernel
def _product_at(level: float) -> float:
    """The typical product of two values whose levels add up to this."""
    return float(2.0 ** (-(level + 0.7) / 4))


@kernel
def _sort_postings(side: ScaledRows, penalties: Array, entries: HeavyEntries, impacts: Impacts) -> None:
    """A counting sort: one pass counts, the other places. Until it is done, `ends` holds each level's cursor."""
    ends, starts = impacts.ends, impacts.starts
    for placing in (False, True):
        for row in range(len(side.scales)):
            for at in range(np.uint64(_heavy_entries(side, row, ends, entries))):
                column = np.uint64(entries.columns[at])
                cell = np.uint64(
                    entries.columns[at] * _LEVELS + min(entries.levels[at] + penalties[column], _LEVELS - 1)
                )
                if placing:
                    posting = np.int64(entries.values[at] * 2.0**32) & ~impacts.row_mask | row
                    impacts.postings[np.uint64(starts[column] + ends[cell])] = posting
                ends[cell] += 1
        if not placing:
            _place_cursors(impacts)


@kernel
def _place_cursors(impacts: Impacts) -> None:
    """Turn each level's count into its offset within its column."""
    for column in range(len(impacts.starts) - 1):
        total = 0
        for cell in range(column * _LEVELS, (column + 1) * _LEVELS):
            impacts.ends[cell], total = total, total + impacts.ends[cell]
        impacts.starts[column + 1] = impacts.starts[column] + total


@kernel
def _candidates(
    rows: Array, left: ScaledRows, impacts: Impacts, along_mean: Array, budget: int,
    entries: HeavyEntries, runs: PostingRuns, sums: Array, found: Array,
) -> None:  # fmt: skip
    """`sums` has a place for each right row, and holds zeros between left rows."""
    room, wanted = budget + len(runs.starts) + 1, found.shape[1]  # each run's length is rounded up
    listed, totals, counts = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(2 * _FULL + 1, np.int32)
    curve, used_up = np.empty(2 * _LEVELS, np.int64), np.empty(_LEVELS, np.int64)
    for line, row in enumerate(rows):
        size = _heavy_entries(left, row, impacts.ends, entries)
        _count_products(entries, size, impacts.ends, used_up, curve)
        lowest = _level_for(budget, curve)
        count = _choose_runs(entries, size, lowest, impacts, runs)
        # The least product must make a few units, and few sums may reach the top.
        unit = min(max(3 / _product_at(lowest), _FULL), 4 * _FULL)
        high = _product_at(_level_for(_LISTED * wanted, curve)) if curve[-1] > 2 * _LISTED * wanted else 0.0
        length = _follow(runs, count, unit, impacts, min(max(int(high * unit), 1), _FULL), sums, listed)
        own = np.float32(left.along_mean[row] * unit)
        for at in range(np.uint64(length)):
            other, total = listed[at], sums[listed[at]]
            totals[at] = (total + np.int32(min(own * along_mean[other], np.float32(_FULL)))) * (total > 0)
            sums[other] = 0  # so that a row listed twice counts once
        _clear(runs, count, impacts, budget, sums)
        _keep_best(listed[:length], totals, counts, found[line])


@kernel
def _keep_best(listed: Array, totals: Array, counts: Array, found: Array) -> None:
    """Fill `found` with the rows whose totals are highest and above 0, and then with -1."""
    counts[:] = 0
    for at in range(np.uint64(len(listed))):
        counts[totals[at]] += 1
    cut, above = len(counts) - 1, 0
    while cut > 1 and above + counts[cut] < len(found):
        cut, above = cut - 1, above + counts[cut]
    reaching = np.uint64(0)
    for at in range(np.uint64(len(listed))):
        listed[reaching], totals[reaching] = listed[at], totals[at]
        reaching += np.uint64(totals[at] >= cut)
    size, spare = 0, len(found) - above
    for at in range(reaching):
        listed[np.uint64(size)] = listed[at]
        spare -= totals[at] == cut
        size += (totals[at] > cut) | (spare >= 0)
    found[:size], found[size:] = listed[:size], -1


@kernel
def _count_products(entries: HeavyEntries, size: int, ends: Array, used_up: Array, curve: Array) -> None:
    """Put in `curve` how many of the entries' products with their postings lie at each level or above."""
    curve[:], used_up[:] = 0, 0
    for at in range(size):
        cell, level = np.uint64(entries.columns[at] * _LEVELS), np.uint64(entries.levels[at])
        for step in range(_LEVELS):
            curve[level + np.uint64(step)] += ends[cell + np.uint64(step)]
        used_up[level] += ends[cell + np.uint64(_LEVELS - 1)]
    total = 0
    for step in range(_LEVELS):
        total += used_up[step]
        curve[_LEVELS + step] += total


@kernel
def _level_for(count: float, curve: Array) -> float:
    """How many levels hold `count` products, or all there are. The last may count in part."""
    count, before = min(count, curve[-1]), 0
    for level in range(len(curve)):
        if curve[level] >= count:
            return float(level + (count - before) / max(curve[level] - before, 1))
        before = curve[level]
    return 0.0


@kernel
def _choose_runs(entries: HeavyEntries, size: int, levels: float, impacts: Impacts, runs: PostingRuns) -> int:
    """Fill `runs` with the postings whose products lie within so many levels. Returns the number of runs."""
    count, whole = 0, int(levels)
    for at in range(size):
        column, last = entries.columns[at], whole - entries.levels[at]
        before = impacts.ends[np.uint64(column * _LEVELS + min(max(last - 1, 0), _LEVELS - 1))] * (last > 0)
        after = impacts.ends[np.uint64(column * _LEVELS + min(max(last, 0), _LEVELS - 1))] * (last >= 0)
        runs.starts[count], runs.values[count] = column, entries.values[at]
        runs.lengths[count] = before + np.int64(np.ceil((levels - whole) * (after - before)))
        count += runs.lengths[count] > 0
    for at in range(count):
        runs.starts[at] = impacts.starts[np.uint64(runs.starts[at])]
        simd.prefetch(impacts.postings, runs.starts[at])
    return count


@kernel
def _follow(runs: PostingRuns, count: int, unit: float, impacts: Impacts, high: int, sums: Array, listed: Array) -> int:
    """Add up the products, and list a row whenever its sum is `high` or more. Returns the length of the list."""
    postings, length = impacts.postings, np.uint64(0)
    for run in range(count):
        if run + _AHEAD < count:
            start = runs.starts[run + _AHEAD]
            for at in range(start + 16, start + min(runs.lengths[run + _AHEAD], 128) + 15, 16):
                simd.prefetch(postings, at)
        factor = np.int64(runs.values[run] * unit * 256)
        for at in range(np.uint64(runs.starts[run]), np.uint64(runs.starts[run] + runs.lengths[run])):
            other = np.uint64(postings[at] & impacts.row_mask)
            total = min(sums[other] + (postings[at] * factor >> 40) + 1, _FULL)
            sums[other], listed[length] = total, other
            length += np.uint64(np.uint64(total) >= np.uint64(high))
    return int(length)


@kernel
def _clear(runs: PostingRuns, count: int, impacts: Impacts, budget: int, sums: Array) -> None:
    """Zero the sums: all at once, or if they far outnumber the postings, only those that were touched."""
    if len(sums) < _WIPED_PER_POSTING * budget:
        sums[:] = 0
        return
    for run in range(count):
        for at in range(np.uint64(runs.starts[run]), np.uint64(runs.starts[run] + runs.lengths[run])):
            sums[np.uint64(impacts.postings[at] & impacts.row_mask)] = 0

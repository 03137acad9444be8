"""Guess each row's best partners, at a cost that does not grow with the number of rows.

For each left row:

1. Follow only the postings whose products with it are largest, up to a budget.
2. Add to each sum what the skipped columns add on average: long, ordinary rows share much with everything.
3. Score the best sums against 16-bit copies of the whole rows, which fit the cache, and keep the best of those.

Values are graded into levels, each a fixed ratio below the last. So "largest" needs counting, never sorting.
"""

import threading
from typing import Any, NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.engine import simd
from likewise.engine.rows import Rows
from likewise.parallel import in_order

_LEVELS = 32  # four to each halving, read off a float's top bits
_LEVEL_SHIFT, _BIN_SHIFT = 21, 19
_BINS = 256
_STRIDE = 16  # one sum in this many is looked at to find a cut
_SHORTLIST = 4  # how many times more rows than will be screened have their sums corrected
_AHEAD = 3  # rows fetched before they are scored
_SLOTS = 1 << 16  # columns beyond these share slots, the rarest with the rarest


class Compact(NamedTuple):
    """Rows in 16 bits. An entry has its slot in the low half, and its value over the row's scale in the high half."""

    starts: Array
    entries: Array
    scales: Array
    ordinariness: Array
    mass: Array
    dense: Array


class Graded(NamedTuple):
    """Postings, largest first. `ends[column, level]` is where those of that level end."""

    starts: Array
    ends: Array
    rows: Array
    values: Array


class HeavyPostings:
    """Prepared once for two sides, and then asked with any budget."""

    def __init__(self, left: Rows, right: Rows, threads: int | None) -> None:
        self._left, self._size = left.sparse, len(right)
        counts = right.column_counts
        slots = np.argsort(np.argsort(-counts, kind="stable"))
        slots = np.where(slots < _SLOTS, slots, _SLOTS // 2 + slots % (_SLOTS // 2)).astype(np.int32)
        mean = right.sparse.T @ np.full(len(right), 1 / len(right))
        self._tops = [_top_level(side.sparse.data) for side in (left, right)]
        jobs: list[Any] = [lambda: _graded(right, self._tops[1]), lambda: _compact(right, slots, mean)]
        built: list[Any] = list(in_order(lambda job: job(), jobs, threads))
        self._postings, self._right = built
        self._own = self._right if left is right else _compact(left, slots, mean)
        self._usual = float(self._right.ordinariness.mean()) or 1.0
        self._scratch = threading.local()

    def guess(self, rows: Array, budget: int, screened: int, others: Array, estimates: Array) -> None:
        """Fill a line of `others` and `estimates` for each of `rows`, best first. Spare places get an estimate of 0."""
        if not hasattr(self._scratch, "sums"):
            self._scratch.sums = np.zeros(self._size, np.float32)
        left = self._left
        _guess(
            rows, left.indptr, left.indices, left.data, self._tops[0], self._own, self._right, self._postings,
            budget, screened, self._usual, self._scratch.sums, others, estimates,
        )  # fmt: skip


def _top_level(values: Array) -> int:
    return int(np.float32(max(values.max(initial=0), -values.min(initial=0))).view(np.int32)) >> _LEVEL_SHIFT


def _compact(rows: Rows, slots: Array, mean: Array) -> Compact:
    matrix = rows.sparse
    scales, ordinariness = np.zeros((2, len(rows)), np.float32)
    dense = rows.dense.astype(np.float32, copy=False)
    compact = Compact(
        matrix.indptr.astype(np.int64), np.empty(matrix.nnz, np.int32), scales, ordinariness, rows.mass, dense
    )
    _fill_compact(matrix.indices, matrix.data, slots, mean, compact)
    return compact


@kernel
def _fill_compact(columns: Array, values: Array, slots: Array, mean: Array, compact: Compact) -> None:
    for row in range(len(compact.scales)):
        begin, end = np.uint64(compact.starts[row]), np.uint64(compact.starts[row + 1])
        largest = with_mean = 0.0
        for entry in range(begin, end):
            largest = max(largest, abs(values[entry]))
            with_mean += values[entry] * mean[np.uint32(columns[entry])]
        compact.scales[row], compact.ordinariness[row] = largest / 32767, max(with_mean, 0.0)
        factor = 32767 / largest if largest else 0.0
        for entry in range(begin, end):
            compact.entries[entry] = np.int32(np.rint(values[entry] * factor)) << 16 | slots[np.uint32(columns[entry])]


def _graded(rows: Rows, top: int) -> Graded:
    matrix = rows.sparse
    starts = np.concatenate([[0], np.cumsum(rows.column_counts)])
    graded = Graded(
        starts,
        np.zeros((matrix.shape[1], _LEVELS), np.int32),
        np.empty(matrix.nnz, np.uint32),
        np.empty(matrix.nnz, np.float32),
    )
    _fill_graded(matrix.indptr, matrix.indices, matrix.data, top, graded)
    return graded


@kernel
def _level(value: float, top: int) -> int:
    return min(top - (np.float32(abs(value)).view(np.int32) >> _LEVEL_SHIFT), _LEVELS - 1)  # type: ignore[return-value]


@kernel
def _fill_graded(starts: Array, columns: Array, values: Array, top: int, graded: Graded) -> None:
    """A counting sort. `ends` counts from each column's start, and is the cursor of each level until it is filled."""
    ends = graded.ends
    for entry in range(len(values)):
        ends[np.uint32(columns[entry]), np.uint32(_level(values[entry], top))] += 1
    for column in range(len(ends)):
        total = 0
        for level in range(_LEVELS):
            ends[column, level], total = total, total + ends[column, level]
    for row in range(len(starts) - 1):
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            cell = np.uint32(columns[entry]), np.uint32(_level(values[entry], top))
            at = np.uint64(graded.starts[cell[0]] + ends[cell])
            ends[cell] += 1
            graded.rows[at], graded.values[at] = row, values[entry]


@kernel
def _guess(
    rows: Array, starts: Array, columns: Array, values: Array, top: int, own: Compact, right: Compact, postings: Graded,
    budget: int, screened: int, usual: float, sums: Array, others: Array, estimates: Array,
) -> None:  # fmt: skip
    """`sums` has a place for each right row, and holds zeros between left rows."""
    touched, totals = np.empty(3 * budget, np.uint32), np.empty(3 * budget, np.float32)
    counts, spread = np.empty(_BINS, np.int32), np.zeros(_SLOTS, np.int16)
    for line, row in enumerate(rows):
        entries = slice(starts[row], starts[row + 1])
        size = _walk(columns[entries], values[entries], top, postings, budget, sums, touched)
        size = _collect(touched[:size], sums, _SHORTLIST * screened, totals, counts)
        ordinariness = np.float32(own.ordinariness[row] / usual)
        for at in range(size):
            totals[at] += ordinariness * right.ordinariness[touched[at]]
        cut, kept = _cut(totals[:size], screened, counts), 0
        for at in range(size):
            touched[kept] = touched[at]
            kept += totals[at] >= cut
        _screen(row, own, right, touched[: min(kept, 2 * screened)], spread, others[line], estimates[line])


@kernel
def _walk(columns: Array, values: Array, top: int, postings: Graded, budget: int, sums: Array, touched: Array) -> int:
    """A product's level is the sum of its two values' levels. Go down to the first that uses up the budget."""
    levels = np.empty(len(values), np.int64)
    for entry in range(len(values)):
        levels[entry] = _level(values[entry], top)
    low, high = 0, 2 * _LEVELS
    while low < high:
        middle, total = (low + high) // 2, 0
        for entry in range(len(values)):
            left = middle - levels[entry]
            total += postings.ends[np.uint32(columns[entry]), np.uint64(min(max(left, 0), _LEVELS - 1))] * (left >= 0)
        low, high = (low, middle) if total >= budget else (middle + 1, high)
    # The last level may hold far more than is left of the budget. Each column then gives the same share of its own.
    before, within = np.zeros((2, len(values)), np.int64)
    for entry in range(len(values)):
        left, ends = low - levels[entry], postings.ends[np.uint32(columns[entry])]
        before[entry] = ends[min(left - 1, _LEVELS - 1)] if left > 0 else 0
        within[entry] = ends[min(left, _LEVELS - 1)] - before[entry] if left >= 0 else 0
        simd.prefetch(postings.rows, postings.starts[np.uint32(columns[entry])])
        simd.prefetch(postings.values, postings.starts[np.uint32(columns[entry])])
    share = min(1.0, (budget - before.sum()) / max(within.sum(), 1))
    size = np.uint64(0)
    for entry in range(len(values)):
        start, value = postings.starts[np.uint32(columns[entry])], np.float32(values[entry])
        count = min(before[entry] + np.int64(np.ceil(share * within[entry])), len(touched) - np.int64(size))
        for at in range(np.uint64(start), np.uint64(start + count)):
            sums[postings.rows[at]] += value * postings.values[at]
            touched[size] = postings.rows[at]
            size += np.uint64(1)
    return int(size)


@kernel
def _cut(values: Array, most: int, counts: Array) -> float:
    """A positive value that about `most` of these reach, from a histogram of the floats' top bits."""
    bits, highest = values.view(np.int32), 0
    for at in range(len(bits)):
        highest = max(highest, bits[at] >> _BIN_SHIFT)
    counts[:] = 0
    for at in range(len(bits)):
        counts[np.uint64(min(highest - (bits[at] >> _BIN_SHIFT), _BINS - 1))] += 1
    drop, total = 0, counts[0]
    while drop < _BINS - 2 and total < most:
        drop += 1
        total += counts[drop]
    return float(np.int32(max(highest - drop, 1) << _BIN_SHIFT).view(np.float32))


@kernel
def _collect(touched: Array, sums: Array, most: int, totals: Array, counts: Array) -> int:
    """Move the rows with about the `most` best sums to the front of `touched`, each once, and clear the sums."""
    sampled = len(touched) // _STRIDE
    for at in range(sampled):
        totals[at] = sums[touched[at * _STRIDE]]
    # A row with a good sum was touched about twice.
    cut = np.float32(_cut(totals[:sampled], 2 * most // _STRIDE + 1, counts) if len(touched) > 2 * most else 1e-30)
    size = np.uint64(0)
    for other in touched:
        found, sums[other] = sums[other], 0
        touched[size], totals[size] = other, found
        size += np.uint64(found >= cut)
    return int(size)


@kernel
def _screen(
    row: int, own: Compact, right: Compact, candidates: Array, spread: Array, others: Array, estimates: Array
) -> None:
    """Score the candidates, and keep the best in order. `spread` holds zeros before and after."""
    entries = own.entries[own.starts[row] : own.starts[row + 1]]
    for entry in entries:
        spread[np.uint16(entry)] = max(spread[np.uint16(entry)], entry >> 16) if entry >= 0 else entry >> 16
    others[:], estimates[:] = 0, 0
    starts, packed = right.starts, right.entries
    for other in candidates:
        simd.prefetch(starts, other)
        simd.prefetch(right.scales, other)
        simd.prefetch(right.mass, other)
    for at in range(-_AHEAD, len(candidates)):
        if at + _AHEAD < len(candidates):
            for entry in range(starts[candidates[at + _AHEAD]], starts[candidates[at + _AHEAD] + 1], 16):
                simd.prefetch(packed, entry)
        if at < 0:
            continue
        other, total, dense_total = candidates[at], 0, np.float32(0)
        for entry in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
            total += np.int64(spread[np.uint16(packed[entry])]) * (packed[entry] >> 16)
        for column in range(own.dense.shape[1]):
            dense_total += own.dense[row, column] * right.dense[other, column]
        score = (total * own.scales[row] * right.scales[other] + dense_total) / max(own.mass[row], right.mass[other])
        place = len(others) - 1
        if score > estimates[place]:
            while place and estimates[place - 1] < score:
                others[place], estimates[place] = others[place - 1], estimates[place - 1]
                place -= 1
            others[place], estimates[place] = other, score
    for entry in entries:
        spread[np.uint16(entry)] = 0

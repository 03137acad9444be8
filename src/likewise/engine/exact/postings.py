"""The plan for rows that overlap little, and for high minimum scores: follow each column's postings.

With a minimum score it prunes as AllPairs and L2AP do. Order the columns from rare to common. A row's *suffix norm*
is its norm from a column on. By Cauchy-Schwarz, the columns from there on add at most the product of two rows'
suffix norms. So postings are followed only while that product is at least `cut`, and only pairs whose partial score
is at least `min_score - cut` are scored in full. Common columns, whose postings are long, have small suffix norms.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, starts_of
from likewise.compiled import kernel
from likewise.engine.exact.candidates import BATCH_SIZE, Candidates, Search
from likewise.engine.rows import Rows

# A higher cut follows fewer postings, and scores more pairs in full.
_CUT_SHARES = (0.5, 0.7, 0.85)
# Processor cycles for a posting followed, and for a pair scored in full, beside its entries.
_POSTING_CYCLES, _PAIR_CYCLES = 14, 150


class Entries(NamedTuple):
    """Sparse entries by row or by column. Values and suffix norms are divided by the root of the row's mass."""

    starts: Array
    indices: Array
    values: Array
    norms: Array


class CsrRows(NamedTuple):
    """One side as the caller gave it."""

    starts: Array
    columns: Array
    values: Array
    mass: Array


class Scratch(NamedTuple):
    """One thread's buffers. All but `touched` are zero between rows."""

    sums: Array
    marked: Array
    touched: Array
    scattered: Array


def unpruned_cost(search: Search) -> float:
    """About how many processor cycles it takes to follow every posting."""
    return float(_POSTING_CYCLES * (search.left.column_counts @ search.right.column_counts.astype(np.float64)))


class PostingsWalk:
    """A `Plan` for rows with no dense part, which visits only pairs that share a column."""

    rows_per_task = 256

    def __init__(self, search: Search, prune: bool) -> None:
        self._search = search
        self._scratch = threading.local()
        self._target = max(0.0, float(search.threshold(np.array(search.min_score)))) if prune else 0.0
        self._cut = self._target * _CUT_SHARES[0]
        counts = search.left.column_counts + search.right.column_counts
        common_first = np.argsort(-counts, kind="stable")
        right = _prefixes(search.right, common_first, self._cut, search.left.max_norm)
        left = (
            right
            if search.left is search.right
            else _prefixes(search.left, common_first, self._cut, search.right.max_norm)
        )
        self._prefixes = _transposed(left, len(search.left))
        self._postings = _by_falling_norm(right) if prune else right
        self._sides = [
            CsrRows(side.sparse.indptr, side.sparse.indices, side.sparse.data, side.mass)
            for side in (search.left, search.right)
        ]
        self.cost, self._cut = min((self._sampled_cost(self._target * s), self._target * s) for s in _CUT_SHARES)

    def _sampled_cost(self, cut: float) -> float:
        size = len(self._search.left)
        sample = np.unique(np.linspace(0, size - 1, 48, dtype=np.int64)).tolist()
        never = np.full(max(size, len(self._search.right)), np.inf, np.float32)
        return sum(self._walk(row, row + 1, cut, never, never)[2] for row in sample) * size / len(sample)

    def _walk(
        self, start: int, stop: int, cut: float, thresholds: Array, right_thresholds: Array
    ) -> tuple[int, int, int]:
        search = self._search
        size, width = search.right.sparse.shape
        if not hasattr(self._scratch, "room"):
            sums, marked, touched = (np.zeros(size + 1, dtype) for dtype in (np.float32, np.bool_, np.uint32))
            self._scratch.room = Scratch(sums, marked, touched, np.zeros(width))
            self._scratch.found = Candidates.empty(size + BATCH_SIZE)
        left, right = self._sides
        return _walk(
            self._prefixes, self._postings, left, right, start, stop, search.self_join, search.boundary,
            cut, self._target, thresholds, right_thresholds, self._scratch.room, self._scratch.found,
        )  # fmt: skip

    def candidates(self, start: int, stop: int, thresholds: Array, right_thresholds: Array) -> Iterator[Candidates]:
        while start < stop:
            start, count, _ = self._walk(start, stop, self._cut, thresholds, right_thresholds)
            if count:
                yield self._scratch.found.where(slice(count))


def _prefixes(rows: Rows, common_first: Array, cut: float, other_norm: float) -> Entries:
    """By column, the entries whose suffix norms are large enough for the cut."""
    values = rows.sparse.astype(np.float32).tocsc()
    entries = Entries(values.indptr, values.indices, values.data, np.empty(values.nnz, np.float32))
    kept = np.zeros(len(common_first), np.int64)
    count = _keep_prefixes(entries, 1 / np.sqrt(rows.mass), common_first, cut / other_norm, kept)
    return Entries(starts_of(kept), *(array[:count].copy() for array in entries[1:]))


@kernel
def _keep_prefixes(entries: Entries, roots: Array, common_first: Array, least: float, kept: Array) -> int:
    """Compute suffix norms, rounded up. Move the entries with a norm >= `least` to the front, in order."""
    starts, rows, values, norms = entries
    squares = np.zeros(len(roots))
    for column in common_first:
        for entry in range(starts[column], starts[column + 1]):
            row = np.uint32(rows[entry])
            value = values[entry] * roots[row]
            squares[row] += value * value
            values[entry] = value
            norms[entry] = np.sqrt(squares[row]) * (1 + 1e-6)
    count = 0
    for column in range(len(kept)):
        for entry in range(starts[column], starts[column + 1]):
            if norms[entry] >= least:
                rows[count], values[count], norms[count] = rows[entry], values[entry], norms[entry]
                kept[column] += 1
                count += 1
    return count


def _by_falling_norm(postings: Entries) -> Entries:
    # Positive floats sort as their bits do, so one integer key orders by column and then by falling norm.
    columns = np.repeat(np.arange(len(postings.starts) - 1), np.diff(postings.starts))
    order = np.argsort((columns << 32) - postings.norms.view(np.int32))
    return Entries(postings.starts, *(array[order] for array in postings[1:]))


def _transposed(entries: Entries, size: int) -> Entries:
    starts = starts_of(np.bincount(entries.indices, minlength=size))
    by_row = Entries(starts, *map(np.empty_like, entries[1:]))
    _transpose(entries, starts[:-1].copy(), by_row)
    return by_row


@kernel
def _transpose(entries: Entries, next_free: Array, by_row: Entries) -> None:
    """A counting sort: `next_free[row]` is where that row's next entry goes."""
    for column in range(len(entries.starts) - 1):
        for entry in range(entries.starts[column], entries.starts[column + 1]):
            at = next_free[entries.indices[entry]]
            next_free[entries.indices[entry]] += 1
            by_row.indices[at], by_row.values[at] = column, entries.values[entry]
            by_row.norms[at] = entries.norms[entry]


@kernel
def _walk(
    prefixes: Entries, postings: Entries, left: CsrRows, right: CsrRows,
    row: int, stop: int, self_join: bool, boundary: int, cut: float, target: float,
    thresholds: Array, right_thresholds: Array, scratch: Scratch, found: Candidates,
) -> tuple[int, int, int]:  # fmt: skip
    """Handle whole rows until `stop` or a full batch. Return the next row, the candidate count and the cycles."""
    sums, marked, touched, scattered = scratch
    count = cycles = 0
    while row < stop and count < BATCH_SIZE:
        first = max(row + 1, boundary) if self_join else 0
        size = 0
        for prefix in range(prefixes.starts[row], prefixes.starts[row + 1]):
            column, value = prefixes.indices[prefix], prefixes.values[prefix]
            least = cut / prefixes.norms[prefix] if cut > 0 else 0.0
            at, end = postings.starts[column], postings.starts[column + 1]
            while at < end and postings.norms[np.uint64(at)] >= least:
                other = np.uint32(postings.indices[np.uint64(at)])
                sums[other] += value * postings.values[np.uint64(at)]
                touched[np.uint64(size)] = other
                size += not marked[other]
                marked[other] = True
                at += 1
            cycles += _POSTING_CYCLES * (at - postings.starts[column])
        for entry in range(left.starts[row], left.starts[row + 1]):
            scattered[left.columns[entry]] = left.values[entry]
        for other in touched[:size]:
            gathered = sums[other]
            sums[other], marked[other] = 0, False
            if other < first or (cut > 0 and gathered < target - cut):
                continue
            if cut > 0:
                product = 0.0
                for entry in range(np.uint64(right.starts[other]), np.uint64(right.starts[other + 1])):
                    product += scattered[np.uint32(right.columns[entry])] * right.values[entry]
                cycles += _PAIR_CYCLES + 4 * (right.starts[other + 1] - right.starts[other])
            else:
                product = gathered * np.sqrt(left.mass[row] * right.mass[other])
            score = product / max(left.mass[row], right.mass[other])
            if score >= min(thresholds[row], right_thresholds[other]):
                found.rows[count], found.others[count] = row, other
                found.low[count] = found.high[count] = score
                count += 1
        for entry in range(left.starts[row], left.starts[row + 1]):
            scattered[left.columns[entry]] = 0
        row += 1
    return row, count, cycles

"""The plan for rows that overlap little, and for high minimum scores: follow each column's postings.

With a minimum score it prunes by norm bounds, as AllPairs and L2AP do. Order the columns from rare to
common, and call the length of a row from a column on its *tail* there. By Cauchy-Schwarz, all that two rows
share from a column on adds at most the product of their tails. So postings are followed only while that
product reaches a `cut`; what is skipped adds less than the cut, and only pairs that gathered
`min_score - cut` by then are scored in full. Common columns, with their long postings, have short tails.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, starts_of
from likewise.compiled import kernel
from likewise.engine.exact.nominees import HANDOVER, Nominees, Search
from likewise.engine.rows import Rows

# A higher cut follows fewer postings, and scores more pairs in full.
_CUT_SHARES = (0.5, 0.7, 0.85)
# Processor cycles for a posting followed, and for a pair scored in full, beside its entries.
_POSTING_CYCLES, _PAIR_CYCLES = 14, 150


class Entries(NamedTuple):
    """Sparse entries by row or by column. Values and tails are divided by the root of their row's mass."""

    starts: Array
    indices: Array
    values: Array
    tails: Array


class Whole(NamedTuple):
    """One side as the caller gave it."""

    starts: Array
    columns: Array
    values: Array
    mass: Array


class Scratch(NamedTuple):
    """One thread's room. Sums and the spread row hold zeros between rows, and no row is marked."""

    sums: Array
    marked: Array
    touched: Array
    spread: Array


def unpruned_cost(search: Search) -> float:
    """About how many processor cycles it takes to follow every posting."""
    return float(_POSTING_CYCLES * (search.left.column_counts @ search.right.column_counts.astype(np.float64)))


class PostingsWalk:
    """A `Nominator` for rows with no dense part, which visits only pairs that share a column."""

    rows_per_task = 256

    def __init__(self, search: Search, prune: bool) -> None:
        self._search = search
        self._scratch = threading.local()
        self._target = max(0.0, float(search.bar(np.array(search.min_score)))) if prune else 0.0
        self._cut = self._target * _CUT_SHARES[0]
        counts = search.left.column_counts + search.right.column_counts
        common_first = np.argsort(-counts, kind="stable")
        right = _heads(search.right, common_first, self._cut, search.left.reach)
        left = (
            right if search.left is search.right else _heads(search.left, common_first, self._cut, search.right.reach)
        )
        self._heads = _transposed(left, len(search.left))
        self._postings = _longest_tails_first(right) if prune else right
        self._sides = [
            Whole(side.sparse.indptr, side.sparse.indices, side.sparse.data, side.mass)
            for side in (search.left, search.right)
        ]
        self.cost, self._cut = min((self._sampled_cost(self._target * s), self._target * s) for s in _CUT_SHARES)

    def _sampled_cost(self, cut: float) -> float:
        size = len(self._search.left)
        sample = np.unique(np.linspace(0, size - 1, 48, dtype=np.int64)).tolist()
        never = np.full(max(size, len(self._search.right)), np.inf, np.float32)
        return sum(self._walk(row, row + 1, cut, never, never)[2] for row in sample) * size / len(sample)

    def _walk(self, start: int, stop: int, cut: float, bars: Array, other_bars: Array) -> tuple[int, int, int]:
        size, width = self._search.right.sparse.shape
        if not hasattr(self._scratch, "room"):
            sums, marked, touched = (np.zeros(size + 1, dtype) for dtype in (np.float32, np.bool_, np.uint32))
            self._scratch.room = Scratch(sums, marked, touched, np.zeros(width))
            self._scratch.found = Nominees.room_for(size + HANDOVER)
        left, right = self._sides
        return _walk(
            self._heads, self._postings, left, right, start, stop, self._search.mirrored, self._search.divide,
            cut, self._target, bars, other_bars, self._scratch.room, self._scratch.found,
        )  # fmt: skip

    def nominate(self, start: int, stop: int, bars: Array, other_bars: Array) -> Iterator[Nominees]:
        """See `Nominator`."""
        while start < stop:
            start, count, _ = self._walk(start, stop, self._cut, bars, other_bars)
            if count:
                yield self._scratch.found.where(slice(count))


def _heads(rows: Rows, common_first: Array, cut: float, other_reach: float) -> Entries:
    """By column, the entries whose tails can reach the cut."""
    values = rows.sparse.astype(np.float32).tocsc()
    tails = np.empty(values.nnz, np.float32)
    kept = np.zeros(len(common_first), np.int64)
    roots = 1 / np.sqrt(rows.mass)
    count = _keep_heads(values.indptr, values.indices, values.data, roots, common_first, cut / other_reach, tails, kept)
    return Entries(starts_of(kept), values.indices[:count].copy(), values.data[:count].copy(), tails[:count].copy())


@kernel
def _keep_heads(
    starts: Array,
    rows: Array,
    values: Array,
    roots: Array,
    common_first: Array,
    least: float,
    tails: Array,
    kept: Array,
) -> int:
    """Work out tails, rounded up, and move the entries whose tails reach `least` to the front, in order."""
    squares = np.zeros(len(roots))
    for column in common_first:
        for entry in range(starts[column], starts[column + 1]):
            row = np.uint32(rows[entry])
            value = values[entry] * roots[row]
            squares[row] += value * value
            values[entry] = value
            tails[entry] = np.sqrt(squares[row]) * (1 + 1e-6)
    count = 0
    for column in range(len(kept)):
        for entry in range(starts[column], starts[column + 1]):
            if tails[entry] >= least:
                rows[count], values[count], tails[count] = rows[entry], values[entry], tails[entry]
                kept[column] += 1
                count += 1
    return count


def _longest_tails_first(postings: Entries) -> Entries:
    # Positive floats sort as their bits do, so one integer key orders by column and then by falling tail.
    columns = np.repeat(np.arange(len(postings.starts) - 1), np.diff(postings.starts))
    order = np.argsort((columns << 32) - postings.tails.view(np.int32))
    return Entries(postings.starts, postings.indices[order], postings.values[order], postings.tails[order])


def _transposed(entries: Entries, size: int) -> Entries:
    starts = starts_of(np.bincount(entries.indices, minlength=size))
    turned = Entries(
        starts, np.empty_like(entries.indices), np.empty_like(entries.values), np.empty_like(entries.tails)
    )
    _transpose(entries, starts[:-1].copy(), turned)
    return turned


@kernel
def _transpose(entries: Entries, next_free: Array, turned: Entries) -> None:
    for column in range(len(entries.starts) - 1):
        for entry in range(entries.starts[column], entries.starts[column + 1]):
            at = next_free[entries.indices[entry]]
            next_free[entries.indices[entry]] += 1
            turned.indices[at], turned.values[at], turned.tails[at] = (
                column,
                entries.values[entry],
                entries.tails[entry],
            )


@kernel
def _walk(
    heads: Entries, postings: Entries, left: Whole, right: Whole, row: int, stop: int, mirrored: bool, divide: int,
    cut: float, target: float, bars: Array, other_bars: Array, scratch: Scratch, found: Nominees,
) -> tuple[int, int, int]:  # fmt: skip
    """Handle whole rows until `stop` or a handover; return the next row, the pairs found and the cycles spent."""
    sums, marked, touched, spread = scratch
    count = cycles = 0
    while row < stop and count < HANDOVER:
        first = max(row + 1, divide) if mirrored else 0
        size = 0
        for head in range(heads.starts[row], heads.starts[row + 1]):
            column, value = heads.indices[head], heads.values[head]
            least = cut / heads.tails[head] if cut > 0 else 0.0
            at, end = postings.starts[column], postings.starts[column + 1]
            while at < end and postings.tails[np.uint64(at)] >= least:
                other = np.uint32(postings.indices[np.uint64(at)])
                sums[other] += value * postings.values[np.uint64(at)]
                touched[np.uint64(size)] = other
                size += not marked[other]
                marked[other] = True
                at += 1
            cycles += _POSTING_CYCLES * (at - postings.starts[column])
        for entry in range(left.starts[row], left.starts[row + 1]):
            spread[left.columns[entry]] = left.values[entry]
        for other in touched[:size]:
            gathered = sums[other]
            sums[other], marked[other] = 0, False
            if other < first or (cut > 0 and gathered < target - cut):
                continue
            if cut > 0:
                product = 0.0
                for entry in range(np.uint64(right.starts[other]), np.uint64(right.starts[other + 1])):
                    product += spread[np.uint32(right.columns[entry])] * right.values[entry]
                cycles += _PAIR_CYCLES + 4 * (right.starts[other + 1] - right.starts[other])
            else:
                product = gathered * np.sqrt(left.mass[row] * right.mass[other])
            score = product / max(left.mass[row], right.mass[other])
            if score >= min(bars[row], other_bars[other]):
                found.rows[count], found.others[count] = row, other
                found.low[count] = found.high[count] = score
                count += 1
        for entry in range(left.starts[row], left.starts[row + 1]):
            spread[left.columns[entry]] = 0
        row += 1
    return row, count, cycles

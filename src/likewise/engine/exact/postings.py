"""The plan for rows that overlap little, and for high minimum scores: follow each column's postings.

With a minimum score it prunes as AllPairs and L2AP do. By Cauchy-Schwarz, the columns from some band on add at most the
product of two rows' suffix norms (see `prefixes`). So postings are followed only while that product is at least `cut`,
and only pairs whose partial score is at least `min_score - cut` are scored in full. Common columns, whose postings are
long, have small suffix norms.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.exact.candidates import BATCH_SIZE, Candidates, Search
from likewise.engine.exact.prefixes import Entries, bands_of, postings, prefixes
from likewise.engine.rescoring import score_pairs

# A higher cut follows fewer postings, and scores more pairs in full. It also takes less preparing.
_CUT_SHARES = (0.85, 0.7, 0.5)
# Processor cycles for a posting followed, for a pair scored in full beside its entries, and to prepare an entry.
_POSTING_CYCLES, _PAIR_CYCLES, PREPARING_CYCLES = 14, 150, 100
_AHEAD = 6  # runs of postings fetched before they are followed


class Scratch(NamedTuple):
    """One thread's buffers. All but `touched` are zero between rows."""

    sums: Array
    marked: Array
    touched: Array


def unpruned_cost(search: Search) -> float:
    """About how many processor cycles it takes to follow every posting."""
    return float(_POSTING_CYCLES * (search.left.column_counts @ search.right.column_counts.astype(np.float64)))


class PostingsWalk:
    """A `Plan` for rows with no dense part, which visits only pairs that share a column."""

    rows_per_task = 512

    def __init__(self, search: Search, prune: bool, threads: int | None = 1) -> None:
        self._search, self._scratch, self._threads = search, threading.local(), threads
        self._target = max(0.0, float(search.threshold(np.array(search.min_score)))) if prune else 0.0
        self._bands, cuts = bands_of(search), [self._target * share for share in _CUT_SHARES]
        self._prepare(cuts[0])
        self.cost, self._cut = self._sampled_cost(cuts[0]), cuts[0]
        if self._cut and self.cost > PREPARING_CYCLES * search.right.sparse.nnz:
            self._prepare(cuts[-1])
            self.cost, self._cut = min((self._sampled_cost(cut), cut) for cut in cuts)

    def _prepare(self, cut: float) -> None:
        left, right = self._search.left, self._search.right
        others = prefixes(right, self._bands, cut / left.max_norm, self._threads)
        self._prefixes = others if left is right else prefixes(left, self._bands, cut / right.max_norm, self._threads)
        self._postings = postings(others, len(self._bands))

    def _sampled_cost(self, cut: float) -> float:
        size, right = len(self._search.left), self._search.right
        sample = np.unique(np.linspace(0, size - 1, 48, dtype=np.int64)).tolist()
        never = np.full(max(size, len(right)), np.inf, np.float32)
        _, pairs, followed = np.sum([self._walk(row, row + 1, cut, never, never) for row in sample], axis=0)
        cycles = _POSTING_CYCLES * followed + pairs * (_PAIR_CYCLES + 4 * right.sparse.nnz / len(right))
        return float(cycles * size / len(sample))

    def _walk(
        self, start: int, stop: int, cut: float, thresholds: Array, right_thresholds: Array
    ) -> tuple[int, int, int]:
        search, size = self._search, len(self._search.right)
        if not hasattr(self._scratch, "room"):
            self._scratch.room = Scratch(*(np.zeros(size + 1, dtype) for dtype in (np.float32, np.bool_, np.uint32)))
            self._scratch.found = Candidates.empty(size + BATCH_SIZE)
        return _walk(
            self._prefixes, self._postings, search.left.mass, search.right.mass, start, stop, search.self_join,
            search.boundary, cut, self._target, thresholds, right_thresholds, self._scratch.room, self._scratch.found,
        )  # fmt: skip

    def candidates(self, start: int, stop: int, thresholds: Array, right_thresholds: Array) -> Iterator[Candidates]:
        while start < stop:
            start, count, _ = self._walk(start, stop, self._cut, thresholds, right_thresholds)
            found = self._scratch.found.where(slice(count))
            if count and self._cut:
                scores = score_pairs(self._search.left, self._search.right, found.rows, found.others)
                found.low[:] = found.high[:] = scores
                found = found.where(found.high >= np.minimum(thresholds[found.rows], right_thresholds[found.others]))
            if len(found.rows):
                yield found


@kernel
def _walk(
    prefixes: Entries, postings: Entries, left_mass: Array, right_mass: Array,
    row: int, stop: int, self_join: bool, boundary: int, cut: float, target: float,
    thresholds: Array, right_thresholds: Array, scratch: Scratch, found: Candidates,
) -> tuple[int, int, int]:  # fmt: skip
    """Handle whole rows until `stop` or a full batch. Return the next row, the pairs found and the postings followed.

    With a cut, the pairs are those to score in full, and have no bounds yet.
    """
    (sums, marked, touched), own, entries = scratch, prefixes.entries, postings.entries
    count = followed = 0
    while row < stop and count < BATCH_SIZE:
        first, size = max(row + 1, boundary) if self_join else 0, np.uint64(0)
        for prefix in range(prefixes.starts[row], prefixes.starts[row + 1]):
            simd.prefetch(postings.starts, own[min(prefix + 2 * _AHEAD, len(own) - 1)].index)
            simd.prefetch(entries, postings.starts[own[min(prefix + _AHEAD, len(own) - 1)].index])
            column, value = own[prefix].index, own[prefix].value
            least = cut / own[prefix].norm if cut > 0 else 0.0
            at, end = np.uint64(postings.starts[column]), np.uint64(postings.starts[column + 1])
            while at < end and entries[at].norm >= least:
                other = entries[at].index
                sums[other] += value * entries[at].value
                touched[size] = other
                size += np.uint64(not marked[other])
                marked[other] = True
                at += np.uint64(1)
            followed += np.int64(at) - postings.starts[column]
        for place in range(size):
            other = touched[place]
            score = sums[other]
            sums[other], marked[other] = 0, False
            if cut > 0:
                is_found = score >= target - cut
            else:
                score *= np.sqrt(left_mass[row] * right_mass[other]) / max(left_mass[row], right_mass[other])
                is_found = score >= min(thresholds[row], right_thresholds[other])
            if is_found & (other >= first):
                found.rows[count], found.others[count] = row, other
                found.low[count] = found.high[count] = score
                count += 1
        row += 1
    return row, count, followed

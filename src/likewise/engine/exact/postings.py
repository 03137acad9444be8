"""The plan for rows that overlap little, and for high minimum scores: follow each column's postings.

With a minimum score it prunes as AllPairs and L2AP do. By Cauchy-Schwarz, the columns from some band on add at most the
product of two rows' suffix norms (see `prefixes`). So postings are followed only while that product is at least `cut`,
and only pairs whose partial score is at least `min_score - cut` are scored in full. Common columns, whose postings are
long, have small suffix norms.
"""

import copy
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.engine.exact import simd
from likewise.engine.exact.candidates import BATCH_SIZE, Candidates, PairSearch
from likewise.engine.exact.prefixes import Entries, bands_of, postings, prefixes
from likewise.engine.rescoring import score_pairs

# A higher cut follows fewer postings, and scores more pairs in full. It also takes less preparing.
_CUT_SHARES = (0.85, 0.7, 0.5)
# Processor cycles for a posting followed, for a pair scored in full beside its entries, and for a posting built.
_POSTING_CYCLES, _PAIR_CYCLES, BUILDING_CYCLES = 14, 150, 100
_SAMPLED_LEFT, _SAMPLED_RIGHT = 192, 4096
_AHEAD = 6  # runs of postings fetched before they are followed


class Scratch(NamedTuple):
    """One thread's buffers. All but `touched` are zero between rows."""

    sums: Array
    marked: Array
    touched: Array


def unpruned_cost(search: PairSearch) -> float:
    """About how many processor cycles it takes to follow every posting."""
    return _POSTING_CYCLES * float(search.products_by_column.sum())


def cheapest_cut(search: PairSearch) -> tuple[float, float]:
    """About how many processor cycles a pruned walk takes, and the cut for that. Samples of both sides are walked."""
    steps = len(search.left) // _SAMPLED_LEFT + 1, len(search.right) // _SAMPLED_RIGHT + 1
    left, right = search.left.take(slice(0, None, steps[0])), search.right.take(slice(1 % steps[1], None, steps[1]))
    cuts = [_target(search) * share for share in _CUT_SHARES]
    walk = PostingsWalk(PairSearch(left, right, False, search.min_score), cuts[-1], bands=bands_of(search))
    pair_cycles: float = (_PAIR_CYCLES + 4 * right.sparse.nnz / len(right)) / (1 + search.self_join)

    def cost(cut: float) -> float:
        built, followed, pairs = walk.work(cut)
        return steps[1] * (BUILDING_CYCLES * built + steps[0] * (_POSTING_CYCLES * followed + pair_cycles * pairs))

    return min((cost(cut), cut) for cut in cuts)


def _target(search: PairSearch) -> float:
    return max(0.0, float(search.threshold(np.array(search.min_score))))


class PostingsWalk:
    """A `CandidatePlan` for rows with no dense part, which visits pairs that share a column. A cut of 0 prunes none."""

    rows_at_once = 512

    def __init__(self, search: PairSearch, cut: float, threads: int | None = 1, bands: Array | None = None) -> None:
        self._search, self._scratch, self._cut, self._target = search, threading.local(), cut, _target(search)
        left, right, bands = search.left, search.right, bands_of(search) if bands is None else bands
        others = prefixes(right, bands, cut / (left.max_norm or 1), threads)
        self._prefixes = others if left is right else prefixes(left, bands, cut / (right.max_norm or 1), threads)
        self._postings, self._bands = postings(others, len(bands), threads), bands

    def for_some_left(self, search: PairSearch) -> "PostingsWalk":
        plan, least = copy.copy(self), self._cut / (search.right.max_norm or 1)
        plan._search, plan._prefixes = search, prefixes(search.left, self._bands, least, 1)
        return plan

    def work(self, cut: float) -> tuple[int, int, int]:
        """How many postings a cut, no lower than this walk's, would build and follow; and the pairs it would score."""
        left, start, followed, pairs = self._search.left, 0, 0, 0
        never = np.full(max(len(left), len(self._search.right)), np.inf, np.float32)
        while start < len(left):
            start, more_pairs, more_followed = self._walk(start, len(left), cut, never, never)
            followed, pairs = followed + more_followed, pairs + more_pairs
        return int((self._postings.entries["norm"] * left.max_norm >= cut).sum()), followed, pairs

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

"""Choose each row's k best among the candidates, in bounded memory."""

import threading
from itertools import pairwise

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.engine.exact.candidates import Candidates, PairSearch
from likewise.engine.exact.heaps import replace_least
from likewise.engine.rescoring import best_of_each, by_row, score_pairs
from likewise.engine.rows import Hits
from likewise.parallel import in_order, thread_count

# No heaps are kept if rows × k is larger, so that a huge k costs memory only for real hits.
_HEAP_CELLS = 1 << 26
_MIN_CAPACITY = 1 << 22
_PAIRS_PER_THREAD = 1 << 15


def rescored(search: PairSearch, rows: Array, others: Array, threads: int | None = 1) -> Hits:
    """The given pairs that are hits, with their scores, grouped by row."""
    order = by_row(rows)
    rows, others = rows[order], others[order]
    scores = score_pairs(search.left, search.right, rows, others, threads)
    hits, are_hits = Hits(rows, others, scores), (scores > 0) & (scores >= search.min_score)
    return hits if are_hits.all() else hits.where(are_hits)


class Selection:
    """A thread-safe top k. A pair whose upper bound is under a row's threshold is not in that row's top k."""

    def __init__(self, search: PairSearch, k: int, threads: int | None) -> None:
        self._search, self._k, self._threads = search, k, threads
        self.thresholds = search.initial_thresholds()
        size = len(search.left)
        self._heaps = np.full((size, k if size * k <= _HEAP_CELLS else 0), -np.inf, np.float32)
        # The pairs that may be in a top k, with upper bounds for scores.
        self._waiting, self._count = _room(max(_MIN_CAPACITY, 6 * self._heaps.size)), 0
        self._kept = Hits.joined([])
        self._lock = threading.Lock()

    def offer(self, candidates: Candidates) -> None:
        """Raise the thresholds with these pairs, and keep those that may be in a top k."""
        search = self._search
        needed = len(candidates.rows) * (1 + search.self_join)
        with self._lock:
            if self._count + needed > len(self._waiting.rows):
                self._make_room(needed)
            self._count = _admit(
                candidates, search.self_join, search.tolerance, search.left.ceiling, self._heaps, self.thresholds,
                self._waiting, self._count,
            )  # fmt: skip

    def result(self) -> Hits:
        """Each row's k best, in order."""
        self._count = _drop_beaten(self._waiting, self._count, self.thresholds)
        self._rescore()
        return self._kept

    def _make_room(self, needed: int) -> None:
        self._count = _drop_beaten(self._waiting, self._count, self.thresholds)
        if self._count + needed > len(self._waiting.rows) * 3 // 4:  # many ties, which only exact scores can break
            self._rescore()
            last = self._kept.where(self._kept.ranks() == self._k)
            self.thresholds[last.rows] = np.maximum(self.thresholds[last.rows], self._search.threshold(last.scores))
            if (wanted := max(2 * needed, len(self._kept.rows))) > len(self._waiting.rows):
                self._waiting = _room(2 * wanted)

    def _rescore(self) -> None:
        """Each thread groups, scores and sorts the pairs of a run of rows."""
        rows, others, kept = self._waiting.rows[: self._count], self._waiting.others[: self._count], self._kept
        parts = min(thread_count(self._threads), self._count // _PAIRS_PER_THREAD + 1)
        cuts = np.quantile(rows[:: len(rows) // 1000 + 1], np.arange(1, parts) / parts) if parts > 1 else rows[:0]

        def best(bounds: tuple[int, int]) -> Hits:
            own = np.flatnonzero((rows >= bounds[0]) & (rows < bounds[1])) if parts > 1 else slice(None)
            fresh = rescored(self._search, rows[own], others[own], self._threads if parts == 1 else 1)
            earlier = Hits(*(array[slice(*np.searchsorted(kept.rows, bounds))] for array in kept))
            return best_of_each(Hits.joined([earlier, fresh]) if len(earlier.rows) else fresh, self._k)

        found = list(in_order(best, pairwise([0, *map(int, cuts), len(self.thresholds)]), parts))
        self._kept, self._count = Hits.joined(found) if parts > 1 else found[0], 0


def _room(size: int) -> Hits:
    return Hits(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32))


@kernel
def _drop_beaten(held: Hits, size: int, thresholds: Array) -> int:
    """Move the pairs that still meet their row's threshold to the front, and return their number."""
    count = np.uint64(0)
    for pair in range(np.uint64(size)):
        row, high = held.rows[pair], held.scores[pair]
        held.rows[count], held.others[count], held.scores[count] = row, held.others[pair], high
        count += np.uint64(high >= thresholds[np.uint32(row)])
    return np.int64(count)  # type: ignore[return-value]


@kernel
def _admit(
    candidates: Candidates, self_join: bool, tolerance: tuple[float, float, float], ceiling: float,
    heaps: Array, thresholds: Array, held: Hits, count: int,
) -> int:  # fmt: skip
    """Each row's min-heap holds its k largest lower bounds. The root sets the threshold, as in `PairSearch.threshold`.

    Pairs that meet their threshold are added to the `count` that are `held`. Returns the new count.
    """
    factor, margin, _ = tolerance
    k = heaps.shape[1]
    for pair in range(len(candidates.rows)):
        row, other = candidates.rows[pair], candidates.others[pair]
        low, high = min(candidates.low[pair], np.float32(ceiling)), candidates.high[pair]
        for _side in range(1 + self_join):
            if high >= thresholds[row]:
                held.rows[count], held.others[count], held.scores[count] = row, other, high
                count += 1
                if k and low > heaps[row, 0]:
                    replace_least(heaps, row, low)
                    thresholds[row] = max(thresholds[row], heaps[row, 0] * factor - margin)
            row, other = other, row
    return count

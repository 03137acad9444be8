"""Choose each row's k best among the candidates, in bounded memory."""

import threading

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.engine.exact.candidates import Candidates, Search
from likewise.engine.rescoring import best_of_each, by_row, score_pairs
from likewise.engine.rows import Hits

# No heaps are kept if rows × k is larger, so that a huge k costs memory only for real hits.
_HEAP_CELLS = 1 << 26
_MIN_CAPACITY = 1 << 22


def rescored(search: Search, rows: Array, others: Array, threads: int | None = 1) -> Hits:
    """The given pairs that are hits, with their scores, grouped by row."""
    order = by_row(rows)
    rows, others = rows[order], others[order]
    scores = score_pairs(search.left, search.right, rows, others, threads)
    return Hits(rows, others, scores).where((scores > 0) & (scores >= search.min_score))


class Selection:
    """A thread-safe top k. A pair whose upper bound is under a row's threshold is not in that row's top k."""

    def __init__(self, search: Search, k: int, threads: int | None) -> None:
        self._search, self._k, self._threads = search, k, threads
        self.thresholds = search.initial_thresholds()
        size = len(search.left)
        self._heaps = np.full((size, k if size * k <= _HEAP_CELLS else 0), -np.inf, np.float32)
        self._waiting: list[Hits] = []  # with upper bounds for scores
        self._waiting_count = 0
        self._kept = Hits.joined([])
        self._lock = threading.Lock()

    def offer(self, candidates: Candidates) -> None:
        """Raise the thresholds with these pairs, and keep those that may be in a top k."""
        search = self._search
        room = len(candidates.rows) * (1 + search.self_join)
        held = Hits(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32))
        with self._lock:
            count = _admit(
                candidates, search.self_join, search.tolerance, search.left.ceiling, self._heaps, self.thresholds, held
            )
            self._waiting.append(Hits(*(array[:count].copy() for array in held)))
            self._waiting_count += count
            capacity = max(_MIN_CAPACITY, 3 * self._heaps.size, len(self._kept.rows))
            if self._waiting_count > capacity:
                self._drop_beaten()
                if self._waiting_count > capacity // 2:  # many ties, which only exact scores can break
                    self._rescore()

    def result(self) -> Hits:
        """Each row's k best, in order."""
        self._drop_beaten()
        self._rescore()
        return self._kept

    def _drop_beaten(self) -> None:
        waiting = Hits(*(np.concatenate(arrays) for arrays in zip(*self._waiting or [Hits.joined([])], strict=True)))
        self._waiting = [waiting.where(np.flatnonzero(waiting.scores >= self.thresholds[waiting.rows]))]
        self._waiting_count = len(self._waiting[0].rows)

    def _rescore(self) -> None:
        (waiting,) = self._waiting
        self._waiting, self._waiting_count = [], 0
        fresh = rescored(self._search, waiting.rows, waiting.others, self._threads)
        self._kept = best_of_each(Hits.joined([self._kept, fresh]), self._k)
        last = self._kept.where(self._kept.ranks() == self._k)
        self.thresholds[last.rows] = np.maximum(self.thresholds[last.rows], self._search.threshold(last.scores))


@kernel
def _admit(
    candidates: Candidates, self_join: bool, tolerance: tuple[float, float, float], ceiling: float,
    heaps: Array, thresholds: Array, held: Hits,
) -> int:  # fmt: skip
    """Each row's min-heap holds its k largest lower bounds. The root sets the threshold, as in `Search.threshold`."""
    factor, margin, _ = tolerance
    k = heaps.shape[1]
    count = 0
    for pair in range(len(candidates.rows)):
        row, other = candidates.rows[pair], candidates.others[pair]
        low, high = min(candidates.low[pair], ceiling), candidates.high[pair]
        for _side in range(1 + self_join):
            if high >= thresholds[row]:
                held.rows[count], held.others[count], held.scores[count] = row, other, high
                count += 1
                if k and low > heaps[row, 0]:
                    at = 0
                    while 2 * at + 1 < k:
                        child = 2 * at + 1
                        child += child + 1 < k and heaps[row, child + 1] < heaps[row, child]
                        if heaps[row, child] >= low:
                            break
                        heaps[row, at] = heaps[row, child]
                        at = child
                    heaps[row, at] = low
                    thresholds[row] = max(thresholds[row], heaps[row, 0] * factor - margin)
            row, other = other, row
    return count

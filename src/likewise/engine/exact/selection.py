"""Choose each row's k best among the nominees, in bounded memory."""

import threading

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.engine.exact.nominees import Nominees, Search
from likewise.engine.rescoring import best_of_each, by_row, score_pairs
from likewise.engine.rows import Hits

# With a larger rows × k no heaps are kept, so that a huge k costs memory only for real hits.
_HEAP_CELLS = 1 << 26
_LEAST_ROOM = 1 << 22


def rescored(search: Search, rows: Array, others: Array, threads: int | None = 1) -> Hits:
    """The given pairs that are hits, with their scores, grouped by row."""
    order = by_row(rows)
    rows, others = rows[order], others[order]
    scores = score_pairs(search.left, search.right, rows, others, threads)
    return Hits(rows, others, scores).where((scores > 0) & (scores >= search.min_score))


class Selection:
    """Takes nominees from any thread. No pair whose upper bound is under a row's bar can be among that row's k best."""

    def __init__(self, search: Search, k: int, threads: int | None) -> None:
        self._search, self._k, self._threads = search, k, threads
        self.bars = search.first_bars()
        size = len(search.left)
        self._heaps = np.full((size, k if size * k <= _HEAP_CELLS else 0), -np.inf, np.float32)
        self._waiting: list[Hits] = []  # with upper bounds for scores
        self._waiting_count = 0
        self._kept = Hits.joined([])
        self._lock = threading.Lock()

    def offer(self, nominees: Nominees) -> None:
        """Raise the bars by these pairs, and hold on to those that may still count."""
        search = self._search
        room = len(nominees.rows) * (1 + search.mirrored)
        held = Hits(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32))
        with self._lock:
            count = _admit(
                nominees, search.mirrored, search.tolerance, search.left.ceiling, self._heaps, self.bars, held
            )
            self._waiting.append(Hits(held.rows[:count].copy(), held.others[:count].copy(), held.scores[:count].copy()))
            self._waiting_count += count
            capacity = max(_LEAST_ROOM, 3 * self._heaps.size, len(self._kept.rows))
            if self._waiting_count > capacity:
                self._drop_beaten()
                if self._waiting_count > capacity // 2:  # many ties, which only exact scores can break
                    self._settle()

    def result(self) -> Hits:
        """Each row's k best, in order."""
        self._drop_beaten()
        self._settle()
        return self._kept

    def _drop_beaten(self) -> None:
        waiting = Hits(*(np.concatenate(arrays) for arrays in zip(*self._waiting or [Hits.joined([])], strict=True)))
        self._waiting = [waiting.where(np.flatnonzero(waiting.scores >= self.bars[waiting.rows]))]
        self._waiting_count = len(self._waiting[0].rows)

    def _settle(self) -> None:
        (waiting,) = self._waiting
        self._waiting, self._waiting_count = [], 0
        fresh = rescored(self._search, waiting.rows, waiting.others, self._threads)
        self._kept = best_of_each(Hits.joined([self._kept, fresh]), self._k)
        last = self._kept.where(self._kept.ranks() == self._k)
        self.bars[last.rows] = np.maximum(self.bars[last.rows], self._search.bar(last.scores))


@kernel
def _admit(
    nominees: Nominees, mirrored: bool, tolerance: tuple[float, float, float], ceiling: float,
    heaps: Array, bars: Array, held: Hits,
) -> int:  # fmt: skip
    """Each row's heap holds its k largest lower bounds, least first. That one sets the bar, as in `Search.bar`."""
    factor, margin, _ = tolerance
    k = heaps.shape[1]
    count = 0
    for pair in range(len(nominees.rows)):
        row, other = nominees.rows[pair], nominees.others[pair]
        low, high = min(nominees.low[pair], ceiling), nominees.high[pair]
        for _side in range(1 + mirrored):
            if high >= bars[row]:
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
                    bars[row] = max(bars[row], heaps[row, 0] * factor - margin)
            row, other = other, row
    return count

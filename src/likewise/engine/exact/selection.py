"""Choose each row's k best among the candidates, in bounded memory."""

import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.engine.exact.candidates import Candidates, PairSearch
from likewise.engine.exact.heaps import replace_least, try_lock, unlock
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


@dataclass
class _Waiting:
    """Pairs that may be in a top k, with upper bounds for scores. The first `count` are in use."""

    room: Hits
    count: int = 0

    def sifted(self, thresholds: Array) -> "_Waiting":
        self.count = _drop_beaten(*self.room, self.count, thresholds)
        return self


class Selection:
    """A top k to which threads offer pairs at once. A pair whose upper bound is under a row's threshold is not in it.

    Any earlier value of a threshold is valid too, so a thread that reads one late, or overwrites one, does no harm.
    """

    def __init__(self, search: PairSearch, k: int, threads: int | None) -> None:
        self._search, self._k, self._threads = search, k, thread_count(threads)
        self.thresholds = search.initial_thresholds()
        size = len(search.left)
        self._heaps = np.full((size, k if size * k <= _HEAP_CELLS else 0), -np.inf, np.float32)
        self._in_use = np.zeros(size, np.uint8)  # for each heap
        self._capacity = max(_MIN_CAPACITY, 6 * self._heaps.size) // self._threads
        self._idle: list[_Waiting] = []  # a thread takes one out while it adds to it
        self._kept, self._keeping = Hits.joined([]), threading.Lock()

    def offer(self, candidates: Candidates) -> None:
        """Raise the thresholds with these pairs, and keep those that may be in a top k."""
        search = self._search
        needed = len(candidates.rows) * (1 + search.self_join)
        try:
            waiting = self._idle.pop()
        except IndexError:
            waiting = _Waiting(_room(self._capacity))
        if waiting.count + needed > len(waiting.room.rows):
            waiting = self._with_room(waiting, needed)
        waiting.count = _admit(
            *candidates, search.self_join, *search.tolerance[:2], search.left.ceiling, self._heaps, self._in_use,
            self.thresholds, *waiting.room, waiting.count,
        )  # fmt: skip
        self._idle.append(waiting)

    def result(self) -> Hits:
        """Each row's k best, in order."""
        self._rescore(list(in_order(lambda own: own.sifted(self.thresholds), self._idle, self._threads)))
        return self._kept

    def _with_room(self, waiting: _Waiting, needed: int) -> _Waiting:
        if waiting.sifted(self.thresholds).count + needed <= len(waiting.room.rows) * 3 // 4:
            return waiting
        with self._keeping:  # many ties, which only exact scores can break
            self._rescore([waiting])
            last = self._kept.where(self._kept.ranks() == self._k)
            self.thresholds[last.rows] = np.maximum(self.thresholds[last.rows], self._search.threshold(last.scores))
            wanted = max(2 * needed, len(self._kept.rows))
        return _Waiting(_room(2 * wanted)) if wanted > len(waiting.room.rows) else waiting

    def _rescore(self, waiting: list[_Waiting]) -> None:
        """Move pairs to those that are kept. Each thread groups, scores and sorts the pairs of a run of rows."""
        sides, kept = [(own.room.rows[: own.count], own.room.others[: own.count]) for own in waiting], self._kept
        if not (count := sum(own.count for own in waiting)):
            return
        parts = min(self._threads, count // _PAIRS_PER_THREAD + 1)
        sample = np.concatenate([rows[:: count // 1000 + 1] for rows, _ in sides])
        cuts = np.quantile(sample, np.arange(1, parts) / parts) if parts > 1 else sample[:0]

        def best(bounds: tuple[int, int]) -> Hits:
            own = [np.flatnonzero((rows >= bounds[0]) & (rows < bounds[1])) for rows, _ in sides]
            rows, others = (np.concatenate(list(map(np.take, side, own))) for side in zip(*sides, strict=True))
            fresh = rescored(self._search, rows, others, self._threads if parts == 1 else 1)
            earlier = Hits(*(array[slice(*np.searchsorted(kept.rows, bounds))] for array in kept))
            return best_of_each(Hits.joined([earlier, fresh]) if len(earlier.rows) else fresh, self._k)

        found = list(in_order(best, pairwise([0, *map(int, cuts), len(self.thresholds)]), parts))
        self._kept = Hits.joined(found) if parts > 1 else found[0]
        for own in waiting:
            own.count = 0


def _room(size: int) -> Hits:
    return Hits(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32))


@kernel
def _drop_beaten(rows: Array, others: Array, highs: Array, size: int, thresholds: Array) -> int:
    """Move the pairs that still meet their row's threshold to the front, and return their number."""
    count = np.uint64(0)
    for pair in range(np.uint64(size)):
        row, high = rows[pair], highs[pair]
        rows[count], others[count], highs[count] = row, others[pair], high
        count += np.uint64(high >= thresholds[np.uint32(row)])
    return np.int64(count)  # type: ignore[return-value]


@kernel
def _admit(
    rows: Array, others: Array, lows: Array, highs: Array, self_join: bool, factor: float, margin: float,
    ceiling: float, heaps: Array, in_use: Array, thresholds: Array,
    held_rows: Array, held_others: Array, held_highs: Array, count: int,
) -> int:  # fmt: skip
    """Each row's min-heap holds k of its lower bounds. The root sets the threshold, as in `PairSearch.threshold`.

    A heap that another thread has `in_use` misses the bound, which only leaves its threshold lower.
    Pairs that meet their threshold are added to the `count` that are held. Returns the new count.
    """
    k = heaps.shape[1]
    for pair in range(len(rows)):
        row, other = np.uint32(rows[pair]), np.uint32(others[pair])
        low, high = min(lows[pair], np.float32(ceiling)), highs[pair]
        for _side in range(1 + self_join):
            if high >= thresholds[row]:
                held_rows[count], held_others[count], held_highs[count] = row, other, high
                count += 1
                if k and low > heaps[row, 0] and try_lock(in_use, row):
                    if low > heaps[row, 0]:
                        replace_least(heaps, row, low)  # type: ignore[arg-type]
                        thresholds[row] = max(thresholds[row], heaps[row, 0] * factor - margin)
                    unlock(in_use, row)
            row, other = other, row
    return count

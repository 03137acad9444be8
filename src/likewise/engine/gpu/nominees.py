"""The candidate pairs in the GPU's memory, and the thresholds that they prove."""

from collections.abc import Callable

import cupy
import numpy as np

from likewise.arrays import Array, reciprocal
from likewise.engine.exact.candidates import Candidates, PairSearch
from likewise.engine.gpu.kernels import raise_floors
from likewise.engine.gpu.tiles import DeviceArray
from likewise.engine.rows import Rows

_FEWEST_GROUPS, _THREADS, _DOWNLOADED_AT_ONCE = 64, 128, 1 << 20
_TINY = float(np.finfo(np.float32).tiny)


def group_count(search: PairSearch, k: int | None) -> int:
    """Into how many groups a row's partners fall. There are none if nearly all pairs are wanted."""
    return max(_FEWEST_GROUPS, 1 << (2 * k - 1).bit_length()) if k and 2 * k < len(search.right) else 0


class Side:
    """For each row of one side: its length and mass, its threshold, and the least estimate that could meet that."""

    def __init__(self, rows: Rows, other: Rows, padding: int) -> None:
        self.scales = cupy.asarray(np.column_stack([rows.lengths, rows.mass]).astype(np.float32))
        # A score is at most the product of the two unit rows, times this row's norm and the other side's largest.
        norms = rows.lengths / np.sqrt(rows.mass) * other.max_norm
        self._factors = cupy.asarray(np.where(norms > 0, reciprocal(norms), np.inf))
        self.thresholds, self.cuts = (cupy.full(len(rows) + padding, np.inf, np.float32) for _ in range(2))

    def set(self, thresholds: DeviceArray, errors: tuple[float, float]) -> None:
        """`errors` are those of `Layout`."""
        relative, absolute = errors
        self.thresholds[: len(thresholds)] = thresholds
        cuts = cupy.maximum(thresholds, _TINY) * self._factors * ((1 - 1e-5) / (1 + relative)) - absolute
        self.cuts[: len(thresholds)] = cupy.maximum(cuts, _TINY) if relative else cuts


class Nominees:
    """The pairs that may be results. The kernel appends to `pairs` and `bounds`, and adds to `counter`.

    A row's partners fall into groups by their position, and each group keeps its largest lower bound. So k groups at
    or above a floor prove k partners there, and a pair may be offered twice.
    """

    def __init__(
        self,
        search: PairSearch,
        k: int | None,
        thresholds: Array,
        both_rows: bool,
        errors: tuple[float, float],
        size: int,
    ) -> None:
        """`thresholds` are the left rows', and with `both_rows` the right rows' too. A tile has `size` rows."""
        self._search, self._k, self._both_rows, self._errors = search, k, both_rows, errors
        self._on_host, self._thresholds = thresholds, cupy.asarray(thresholds)
        self.left, self.right = Side(search.left, search.right, size), Side(search.right, search.left, size)
        self.groups = group_count(search, k)
        self._maxima = cupy.zeros((self.groups, len(thresholds)), np.float32)
        self._floors = cupy.zeros(len(thresholds), np.float32)
        self._set_thresholds()
        # There is always room for all the pairs of two tiles.
        self._most_held = size * size // 2
        room = self._most_held + min(size, len(search.left)) * min(size, len(search.right))
        self.pairs, self.bounds = cupy.empty((2, room), np.int32), cupy.empty((2, room), np.float32)
        self.counter, self._count = cupy.zeros(1, np.uint64), 0

    def admit(self, keep: bool = True) -> bool:
        """Raise the thresholds by the pairs that were appended. If they did not fit, forget them, and return False."""
        start, stop = self._count, int(self.counter[0])
        if stop > self.pairs.shape[1]:
            self._hold(start)
            return False
        if self._search.rule and stop > start:
            sides = self.pairs[:, start:stop]
            rows, others = cupy.asnumpy(cupy.stack([sides.min(0), sides.max(0)]) if self._search.self_join else sides)
            stop = self._keep(start, stop, cupy.asarray(self._search.rule(rows, others)))
        if self.groups and stop > start:
            self._raise_thresholds(start, stop)
        self._hold(stop if keep else start)
        return True

    def make_room(self, offer: Callable[[Candidates], None]) -> None:
        """Drop the beaten pairs if there are many. If many are left, as with ties, hand them over."""
        if self._count > self._most_held:
            self._drop_beaten()
            if self._count > self._most_held // 2:
                self.hand_over(offer)

    def hand_over(self, offer: Callable[[Candidates], None]) -> None:
        """Give the CPU the thresholds, and the pairs that meet them."""
        self._drop_beaten()
        np.maximum(self._on_host, cupy.asnumpy(self._thresholds), out=self._on_host)
        for start in range(0, self._count, _DOWNLOADED_AT_ONCE):
            some = slice(start, min(start + _DOWNLOADED_AT_ONCE, self._count))
            offer(Candidates(*cupy.asnumpy(self.pairs[:, some]), *cupy.asnumpy(self.bounds[:, some])))
        self._hold(0)

    def _raise_thresholds(self, start: int, stop: int) -> None:
        rows, others = self.pairs[:, start:stop]
        lows = cupy.minimum(self.bounds[0, start:stop], np.float32(self._search.left.ceiling))
        for own, partners in ((rows, others), (others, rows))[: 1 + self._both_rows]:
            cupy.maximum.at(self._maxima, (partners % self.groups, own), lows)
        raise_floors((len(self._floors) // _THREADS + 1,), (_THREADS,), (self._maxima, self._k, self._floors))
        factor, margin, _ = self._search.tolerance
        self._thresholds = cupy.maximum(self._thresholds, self._floors * np.float32(factor) - np.float32(margin))
        self._set_thresholds()

    def _set_thresholds(self) -> None:
        for side in (self.left, self.right)[: 1 + self._both_rows]:
            side.set(self._thresholds, self._errors)

    def _drop_beaten(self) -> None:
        rows, others = self.pairs[:, : self._count]
        least = cupy.minimum(self.left.thresholds[rows], self.right.thresholds[others])
        self._hold(self._keep(0, self._count, self.bounds[1, : self._count] >= least))

    def _keep(self, start: int, stop: int, chosen: DeviceArray) -> int:
        """Move the chosen pairs of a run to its front, and return where they end."""
        positions = cupy.flatnonzero(chosen)
        for line in (*self.pairs, *self.bounds):
            line[start : start + len(positions)] = line[start:stop][positions]
        return start + len(positions)

    def _hold(self, count: int) -> None:
        self._count = count
        self.counter.fill(count)

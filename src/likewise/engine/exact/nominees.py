"""What a search is asked, and the contract between those who nominate pairs and those who select them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from likewise.arrays import Array
from likewise.engine.rows import Rows

# Takes left and right positions, and says which of those pairs count. In a mirrored search it must be symmetric.
PairRule = Callable[[Array, Array], Array]

# Nominators hand over what they have once they hold this many pairs, so that the bars rise early.
HANDOVER = 2048


@dataclass(frozen=True)
class Search:
    """Two sides to join. In a mirrored search they stand for the same items, and each pair is visited once."""

    left: Rows
    right: Rows
    mirrored: bool
    min_score: float = 0.0
    rule: PairRule | None = None
    # If set, in a mirrored search, only pairs of a row before this position with one from it on.
    divide: int = 0

    def counts(self, rows: Array, others: Array) -> Array:
        """Which pairs may be results."""
        allowed = rows != others if self.mirrored else np.ones(len(rows), bool)
        return allowed & self.rule(rows, others) if self.rule else allowed

    def of_left(self, chosen: Array) -> Search:
        """For just these left rows, which are numbered afresh."""
        rule: PairRule = lambda rows, others: self.counts(chosen[rows], others)  # noqa: E731
        return Search(self.left.take(chosen), self.right, False, self.min_score, rule)

    def of_right(self, chosen: Array) -> Search:
        """Against just these right rows, which are numbered afresh."""
        rule: PairRule = lambda rows, others: self.counts(rows, chosen[others])  # noqa: E731
        return Search(self.left, self.right.take(chosen), False, self.min_score, rule)

    @cached_property
    def _float32_error(self) -> float:
        """A bound on the error of a float32 dot product, as a share of the sum of its terms' sizes."""
        terms = min(int(np.diff(side.sparse.indptr).max(initial=0)) for side in (self.left, self.right))
        return float(terms + self.left.dense.shape[1] + 16) * 2.0**-23

    @cached_property
    def tolerance(self) -> tuple[float, float, float]:
        """(factor, margin, lowest), which define `bar`."""
        step = 10.0**-self.left.decimals
        if self.left.signed or self.right.signed:
            return 1.0, 2 * (step + self._float32_error * self.left.reach * self.right.reach), -np.inf
        # With nothing to cancel the error is relative, and an estimate of zero is exact.
        return 1 - 2 * self._float32_error, 2 * step, step / 4

    def bar(self, score: Array) -> Array:
        """The least estimate that a pair may have and still tie, once rescored, with one estimated at `score`."""
        factor, margin, lowest = self.tolerance
        return np.asarray(np.maximum(score * factor - margin, lowest), np.float32)

    def first_bars(self) -> Array:
        """Each left row's bar before any pair is known. Nothing reaches that of an empty row."""
        return self.bar(np.where(self.left.lengths > 0, self.min_score, np.inf))


class Nominees(NamedTuple):
    """Pairs with bounds on their scores. The bounds leave out float32's own error, which the bars allow for."""

    rows: Array
    others: Array
    low: Array
    high: Array

    @classmethod
    def room_for(cls, size: int) -> Nominees:
        """Arrays for a kernel to fill."""
        return cls(*(np.empty(size, dtype) for dtype in (np.int32, np.int32, np.float32, np.float32)))

    def where(self, chosen: Array | slice) -> Nominees:
        """The pairs picked by a mask or a slice."""
        return Nominees(self.rows[chosen], self.others[chosen], self.low[chosen], self.high[chosen])


class Nominator(Protocol):
    """Finds, for a run of left rows, every pair that may reach a bar."""

    rows_per_task: int

    def nominate(self, start: int, stop: int, bars: Array, other_bars: Array) -> Iterator[Nominees]:
        """Yield each pair whose upper bound reaches the bar of either row. A batch is valid until the next.

        The bars may rise meanwhile. In a mirrored search, only pairs with row < other are yielded.
        """

"""The description of a search, and the interface of the plans that find its candidate pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from likewise.arrays import Array
from likewise.engine.rows import Hits, Rows

# Takes left and right positions, and says which of those pairs count. In a self-join it must be symmetric.
PairRule = Callable[[Array, Array], Array]

# A plan yields its candidates once it has this many, so that the thresholds rise early.
BATCH_SIZE = 2048


@dataclass(frozen=True)
class PairSearch:
    """Two sides to join. In a self-join they are the same items, and each pair is visited once."""

    left: Rows
    right: Rows
    self_join: bool
    min_score: float = 0.0
    rule: PairRule | None = None
    # If set, a self-join visits only the pairs with row < boundary <= other.
    boundary: int = 0

    def allows(self, rows: Array, others: Array) -> Array:
        """Which pairs may be results."""
        allowed = rows != others if self.self_join else np.ones(len(rows), bool)
        return allowed & self.rule(rows, others) if self.rule else allowed

    def of_left(self, chosen: Array) -> PairSearch:
        """This search for only these left rows, renumbered from 0."""
        rule: PairRule = lambda rows, others: self.allows(chosen[rows], others)  # noqa: E731
        return PairSearch(self.left.take(chosen), self.right, False, self.min_score, rule)

    def of_right(self, chosen: Array) -> PairSearch:
        """This search against only these right rows, renumbered from 0."""
        rule: PairRule = lambda rows, others: self.allows(rows, chosen[others])  # noqa: E731
        return PairSearch(self.left, self.right.take(chosen), False, self.min_score, rule)

    @cached_property
    def products_by_column(self) -> Array:
        """For each sparse column, how many pairs of a left and a right row both fill it."""
        return np.asarray(self.left.column_counts * self.right.column_counts.astype(np.float64))

    @cached_property
    def _float32_error(self) -> float:
        """A bound on the error of a float32 dot product, as a share of the sum of its terms' sizes."""
        terms = min(int(np.diff(side.sparse.indptr).max(initial=0)) for side in (self.left, self.right))
        return float(terms + self.left.dense.shape[1] + 16) * 2.0**-23

    @cached_property
    def tolerance(self) -> tuple[float, float, float]:
        """(factor, margin, lowest), which define `threshold`."""
        step = 10.0**-self.left.decimals
        if self.left.signed or self.right.signed:
            return 1.0, 2 * (step + self._float32_error * self.left.max_norm * self.right.max_norm), -np.inf
        # With nothing to cancel the error is relative, and an estimate of zero is exact.
        return 1 - 2 * self._float32_error, 2 * step, step / 4

    def threshold(self, score: Array) -> Array:
        """The lowest estimate with which a pair could still, after rescoring, tie with one estimated at `score`."""
        factor, margin, lowest = self.tolerance
        return np.asarray(np.maximum(score * factor - margin, lowest), np.float32)

    def initial_thresholds(self) -> Array:
        """Each left row's threshold before any pair is known. It is infinite for an empty row."""
        return self.threshold(np.where(self.left.lengths > 0, self.min_score, np.inf))


def search_of(left: Rows, right: Rows | None, min_score: float | None, rule: PairRule | None) -> PairSearch:
    """Without `right`, the search is a self-join."""
    return PairSearch(left.on_left, left if right is None else right, right is None, max(min_score or 0.0, 0.0), rule)


class Candidates(NamedTuple):
    """Pairs with bounds on their scores. The bounds leave out float32's own error, which the thresholds allow for."""

    rows: Array
    others: Array
    low: Array
    high: Array

    @classmethod
    def empty(cls, size: int) -> Candidates:
        """Arrays for a kernel to fill."""
        return cls(*(np.empty(size, dtype) for dtype in (np.int32, np.int32, np.float32, np.float32)))

    def where(self, chosen: Array | slice) -> Candidates:
        """The pairs picked by a mask or a slice."""
        return Candidates(self.rows[chosen], self.others[chosen], self.low[chosen], self.high[chosen])


def next_tile(done: int, size: int, count: int) -> int:
    """How many right rows to take next, after `done` in all, of which the last `size` gave `count` candidates.

    Tiles start small, because the thresholds may be low at first, and most pairs then pass them.
    """
    return max(2 * done, size * BATCH_SIZE // (count + 1))


class Prices(NamedTuple):
    """A pair is wanted only if it scores at least the sum of its two items' prices, `asked`. Right prices are >= 0.

    `sift` returns the pairs to keep. It may raise their left items' prices, which speeds up the search.
    """

    asked: Array
    sift: Callable[[Hits], Hits]


class CandidatePlan(Protocol):
    """Generates the candidate pairs for a range of left rows."""

    rows_at_once: int

    def candidates(self, start: int, stop: int, thresholds: Array, right_thresholds: Array) -> Iterator[Candidates]:
        """Yield each pair whose upper bound meets either row's threshold. Each batch overwrites the last.

        The thresholds may rise meanwhile. A self-join yields only pairs with row < other.
        """

    def for_some_left(self, search: PairSearch) -> CandidatePlan:
        """The plan for a search that `of_left` has made of this one's. It shares what was prepared of the right."""

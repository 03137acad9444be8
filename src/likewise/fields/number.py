"""Numbers as vectors, such that near numbers score high."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from likewise.arrays import Array, Sparse, sparse_rows, starts_of, unit_rows
from likewise.corpus.balance import variety
from likewise.errors import LikewiseError

# A bell is sampled at this many grid points, which hold all but a millionth of its squared length.
_POINTS = 10
_STEP = 0.7


@dataclass(frozen=True)
class NumberLine:
    """Each number is a bell curve sampled on a grid. Two numbers d apart score about exp(-(d / scale)² / 2)."""

    scale: float
    points: Array
    information: float

    @classmethod
    def fit(cls, values: Array, scale: float | None, name: str) -> NumberLine:
        """Unless given, the scale is half the spread of the middle half of the values."""
        known = values[np.isfinite(values)]
        if not len(known):
            return cls(scale or 1.0, np.empty(0, np.int64), 0.0)
        low, high = np.percentile(known, [25, 75])
        scale = scale or float(high - low) / 2 or float(np.abs(known - low).mean()) or max(1.0, abs(float(low)))
        if not np.abs(known).max() / scale < 1e15:
            raise LikewiseError(f"The numbers in {name!r} are too large for a scale of {scale:g}. Set a larger one.")
        # Near values are not told apart, so however many there are, a number does at most half the singling out.
        information = min(0.5, variety(known))
        return cls(scale, np.unique(_grid(np.unique(known) / scale)), max(information, 0.01))

    def encode(self, values: Array) -> Sparse:
        """The vectors of values that the line was fitted on, or NaN."""
        known = np.isfinite(values)
        scaled = values[known] / self.scale
        grid = _grid(scaled)
        heights = np.exp(-np.square(grid * _STEP - scaled[:, None]))
        columns = np.searchsorted(self.points, grid)
        return unit_rows(sparse_rows(heights.ravel(), columns.ravel(), starts_of(known * _POINTS), len(self.points)))


def _grid(scaled: Array) -> Array:
    return np.asarray(np.floor(scaled / _STEP).astype(np.int64)[:, None] + np.arange(_POINTS) - (_POINTS // 2 - 1))

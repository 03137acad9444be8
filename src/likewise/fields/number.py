"""A number or a date as a vector, such that near values score high."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array, sparse_rows, starts_of, unit_rows
from likewise.errors import LikewiseError
from likewise.fields.base import Encoded, Field, Overlap, Parts, Richness, Statistics
from likewise.fields.features import Features, RawValues
from likewise.fields.weighting import variety
from likewise.values.frames import as_text
from likewise.values.numbers import read_numbers

# A bell curve is sampled at this many grid points, which hold all but a millionth of its squared length.
_POINTS, _STEP = 10, 0.7


@dataclass(frozen=True)
class NumberStatistics(Statistics):
    """`points` are the grid points in use, and `readings` has the value of each distinct cell."""

    scale: float
    points: Array
    readings: pl.DataFrame


class NumberField(Field[NumberStatistics]):
    """Each number is a bell curve sampled on a grid. Two numbers d apart score about exp(-(d / scale)² / 2)."""

    stores = (RawValues,)

    def cells(self, frame: pl.DataFrame) -> pl.Series:
        return frame[self.spec.name]

    def extract(self, cells: pl.Series, known: Features | None) -> Features:
        return Features(RawValues(cells))

    def check(self, features: Features) -> None:
        values = read_numbers(features[RawValues].values, quiet=True).values
        self._scale(values[np.isfinite(values)])

    def gather(self, features: Features) -> tuple[Any, Features]:
        return features[RawValues], features

    def combine(self, summaries: Sequence[Any]) -> NumberStatistics:
        cells = RawValues.stacked(summaries).values
        values = read_numbers(cells).values
        known = values[np.isfinite(values)]
        scale = self._scale(known)
        points = np.unique(_grid(np.unique(known) / scale))
        # Near values score alike, so a number counts for at most half of what identifies an item.
        information = max(min(0.5, variety(known)), 0.01) if len(known) else 0.0
        readings = pl.DataFrame({"cell": as_text(cells), "value": values}).drop_nulls().unique("cell")
        return NumberStatistics(Richness(1, information), len(points), 0, _POINTS * len(known), scale, points, readings)

    def _scale(self, known: Array) -> float:
        """The given scale, or else half the interquartile range."""
        if not len(known):
            return self.spec.scale or 1.0
        low, high = np.percentile(known, [25, 75])
        scale = self.spec.scale or (high - low) / 2 or np.abs(known - low).mean() or max(1.0, abs(low))
        if not np.abs(known).max() / scale < 1e15:
            raise LikewiseError(
                f"The numbers in {self.spec.name!r} are too large for a scale of {scale:g}. Set a larger one."
            )
        return float(scale)

    def encode(self, statistics: NumberStatistics, features: Features) -> Encoded:
        cells = as_text(features[RawValues].values)
        found = cells.to_frame("cell").join(statistics.readings, on="cell", how="left", maintain_order="left")
        values = found["value"].to_numpy()
        known = np.isfinite(values)
        scaled = values[known] / statistics.scale
        grid = _grid(scaled)
        heights, columns = np.exp(-np.square(grid * _STEP - scaled[:, None])), np.searchsorted(statistics.points, grid)
        rows = sparse_rows(heights.ravel(), columns.ravel(), starts_of(known * _POINTS), statistics.width)
        return Encoded(unit_rows(rows), known, cells)

    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        """One part for each pair, named by both cells as they were written."""
        sums = np.bincount(overlap.pairs, overlap.products, len(overlap.rows)).astype(np.float64)
        yield Parts(np.arange(len(sums)), own.gather(overlap.rows), other.gather(overlap.others), sums)


def _grid(scaled: Array) -> Array:
    return np.asarray(np.floor(scaled / _STEP).astype(np.int64)[:, None] + np.arange(_POINTS) - (_POINTS // 2 - 1))

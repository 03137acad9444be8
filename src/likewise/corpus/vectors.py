"""Fields side by side: the engine's rows, and what their columns mean."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, nothing_dense, with_values
from likewise.engine.rows import Rows
from likewise.errors import LikewiseError, unknown
from likewise.settings import within
from likewise.values.columns import find_column

# Dense values are multiples of this. Their products then add up exactly in float64, in whatever order BLAS takes.
_GRID = 2.0**-24
HIDDEN = "(hidden)"


@dataclass(frozen=True)
class Spread:
    """How the words of a soft field make its vector: `weights` times `left` or `right`, by the side it stands on."""

    words: pl.Series
    weights: Sparse
    left: Sparse
    right: Sparse


@dataclass(frozen=True)
class Block:
    """One field of some items. A row has length 1, or is empty. `left` is as `Rows.left_sparse`.

    One of three things explains it: `labels` for its columns, a `spread`, or for numbers, the `cells` as written.
    """

    sparse: Sparse
    filled: Array
    dense: Array | None = None
    left: Sparse | None = None
    labels: pl.Series | None = None
    spread: Spread | None = None
    cells: pl.Series | None = None

    def cropped(self, width: int) -> Block:
        """Without the columns from `width` on."""
        if width == self.sparse.shape[1]:
            return self
        spread = self.spread and replace(self.spread, left=self.spread.left[:, :width])
        return replace(self, sparse=self.sparse[:, :width], spread=spread)


@dataclass(frozen=True)
class Part:
    """Where a field lies in the rows, and what explains it."""

    name: str
    weight: float
    columns: slice
    dense_columns: slice
    labels: pl.Series | None
    spread: Spread | None
    cells: pl.Series | None

    def take(self, positions: Array) -> Part:
        """For the given items."""
        spread = self.spread and replace(self.spread, weights=self.spread.weights[positions])
        return replace(self, spread=spread, cells=None if self.cells is None else self.cells.gather(positions))


@dataclass(frozen=True)
class Vectors:
    """`masses` has a column for each field: its weight where the item has it filled, and 0 elsewhere."""

    rows: Rows
    parts: tuple[Part, ...]
    masses: Array

    @classmethod
    def of(cls, blocks: Mapping[str, Block], weights: Mapping[str, float]) -> Vectors:
        """Scale each block by the root of its share of the weight, and put them side by side."""
        parts, masses, denses, roots = [], [], [], []
        start = dense_start = 0
        for name, block in blocks.items():
            share = weights[name] / sum(weights.values())
            roots.append(np.sqrt(share))
            exact = nothing_dense(len(block.filled)) if block.dense is None else block.dense * roots[-1]
            denses.append((np.rint(exact / _GRID) * _GRID).astype(np.float32))
            gained = np.square(denses[-1], dtype=np.float64).sum(axis=1) - np.square(exact).sum(axis=1)
            masses.append(share * block.filled + gained)
            spread = block.spread and replace(block.spread, weights=block.spread.weights * roots[-1])
            columns = slice(start, start := start + block.sparse.shape[1])
            dense_columns = slice(dense_start, dense_start := dense_start + exact.shape[1])
            parts.append(Part(name, weights[name], columns, dense_columns, block.labels, spread, block.cells))
        by_field = np.column_stack(masses)
        rows = Rows(
            _side_by_side([block.sparse for block in blocks.values()], roots), np.hstack(denses), _total(by_field)
        )
        if any(block.left is not None for block in blocks.values()):
            lefts = [block.sparse if block.left is None else block.left for block in blocks.values()]
            rows = replace(rows, left_sparse=_side_by_side(lefts, roots))
        return cls(rows, tuple(parts), by_field)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Array) -> Vectors:
        """The given items."""
        parts = tuple(part.take(positions) for part in self.parts)
        return Vectors(self.rows.take(positions), parts, self.masses[positions])

    def showing(self, names: Collection[str]) -> Vectors:
        """With all other fields nameless, and without what would explain them."""
        hidden = {"name": HIDDEN, "labels": None, "spread": None, "cells": None}
        parts = (part if part.name in names else replace(part, **hidden) for part in self.parts)  # type: ignore[arg-type]
        return replace(self, parts=tuple(parts))

    def factors(self, weights: Mapping[str, float]) -> Array:
        """What each field's products must be multiplied by, for it to have its weight in `weights`."""
        names = [part.name for part in self.parts]
        factors = np.ones(len(names))
        for given, weight in weights.items():
            shown = [name for name in names if name != HIDDEN]
            if (name := find_column(given, shown)) is None:
                raise unknown("field", given, shown)
            place = names.index(name)
            factors[place] = within(f"The weight of {given!r}", weight, 0, 1e9) / self.parts[place].weight
        if not factors.any():
            raise LikewiseError("At least one field needs a weight above 0.")
        return factors

    def mass(self, factors: Array) -> Array:
        """Each item's filled weight, under other weights."""
        return _total(self.masses * factors)

    def reweighted(self, factors: Array) -> Vectors:
        """A left side whose products with unchanged right rows are those under other weights."""
        rows = self.rows.on_left
        scaled = with_values(rows.sparse, rows.sparse.data * factors[field_of(self.parts, rows.sparse.indices)])
        dense = rows.dense * np.repeat(factors, [p.dense_columns.stop - p.dense_columns.start for p in self.parts])
        parts = tuple(
            replace(part, spread=part.spread and replace(part.spread, weights=part.spread.weights * factor))
            for part, factor in zip(self.parts, factors, strict=True)
        )
        return Vectors(replace(rows, sparse=scaled, dense=dense, mass=self.mass(factors)), parts, self.masses)


def _side_by_side(matrices: list[Sparse], factors: list[float]) -> Sparse:
    if len(matrices) > 1:
        scaled = [with_values(matrix, matrix.data * factor) for matrix, factor in zip(matrices, factors, strict=True)]
        matrices = [sparse.hstack(scaled, format="csr")]
    return with_values(matrices[0], matrices[0].data)


def field_of(parts: Sequence[Part], columns: Array) -> Array:
    """The number of the part that each column lies in."""
    return np.searchsorted([part.columns.stop for part in parts], columns, "right")


def _total(masses: Array) -> Array:
    """An empty item has no products, so any mass above 0 will do for it."""
    total = masses.sum(axis=1)
    return np.where(total > 0, total, 1.0)

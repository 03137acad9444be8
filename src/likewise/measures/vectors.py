"""Fields side by side: the engine's rows, and what their columns mean."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, sparse_rows, with_values
from likewise.engine.rows import Rows
from likewise.errors import LikewiseError, unknown
from likewise.tables.roles import find_column


@dataclass(frozen=True)
class Block:
    """One field of some items. A row has length 1, or is empty.

    `labels` names the columns. A number field has `cells` instead: each item's value, as it was written.
    """

    sparse: Sparse
    filled: Array
    labels: pl.Series | None = None
    cells: pl.Series | None = None


@dataclass(frozen=True)
class Part:
    """Where a field lies in the rows."""

    name: str
    weight: float
    columns: slice
    labels: pl.Series | None
    cells: pl.Series | None


@dataclass(frozen=True)
class Vectors:
    """`masses` has a column for each field: its weight where the item has it filled, and 0 elsewhere."""

    rows: Rows
    parts: tuple[Part, ...]
    masses: Array

    @classmethod
    def of(cls, blocks: Mapping[str, Block], weights: Mapping[str, float]) -> Vectors:
        """Scale each block by the root of its share of the weight, and put them side by side."""
        parts, matrices, masses = [], [], []
        start = 0
        for name, block in blocks.items():
            share = weights[name] / sum(weights.values())
            matrix = block.sparse
            matrices.append(matrix if share == 1 else with_values(matrix, matrix.data * np.sqrt(share)))
            masses.append(share * block.filled)
            parts.append(Part(name, weights[name], slice(start, start + matrix.shape[1]), block.labels, block.cells))
            start += matrix.shape[1]
        joined = matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")
        rows = Rows.of(sparse_rows(joined.data, joined.indices, joined.indptr, start))
        by_field = np.column_stack(masses)
        return cls(replace(rows, mass=_total(by_field)), tuple(parts), by_field)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Array) -> Vectors:
        """The given items."""
        parts = tuple(p if p.cells is None else replace(p, cells=p.cells.gather(positions)) for p in self.parts)
        return Vectors(self.rows.take(positions), parts, self.masses[positions])

    def factors(self, weights: Mapping[str, float]) -> Array:
        """What each field's products must be multiplied by, for it to have its weight in `weights`."""
        names = [part.name for part in self.parts]
        factors = np.ones(len(names))
        for given, weight in weights.items():
            if (name := find_column(given, names)) is None:
                raise unknown("field", given, names)
            if not (isinstance(weight, Real) and 0 <= float(weight) <= 1e9):
                raise LikewiseError(f"The weight of {given!r} must be a number from 0 to 1e9, not {weight!r}.")
            factors[names.index(name)] = weight / self.parts[names.index(name)].weight
        if not factors.any():
            raise LikewiseError("At least one field needs a weight above 0.")
        return factors

    def mass(self, factors: Array) -> Array:
        """Each item's filled weight, under other weights."""
        return _total(self.masses * factors)

    def reweighted(self, factors: Array) -> Vectors:
        """A left side whose products with unchanged right rows are those under other weights."""
        matrix = self.rows.sparse
        scaled = with_values(matrix, matrix.data * factors[field_of(self.parts, matrix.indices)])
        return replace(self, rows=replace(self.rows, sparse=scaled, mass=self.mass(factors)))


def field_of(parts: Sequence[Part], columns: Array) -> Array:
    """The number of the part that each column lies in."""
    return np.searchsorted([part.columns.stop for part in parts], columns, "right")


def _total(masses: Array) -> Array:
    """An empty item has no products, so any mass above 0 will do for it."""
    total = masses.sum(axis=1)
    return np.where(total > 0, total, 1.0)

"""Fields side by side: the engine's rows, and what their columns mean."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from likewise.arrays import Array, Sparse, nothing_dense, with_values
from likewise.engine.rows import Rows
from likewise.errors import LikewiseError, unknown
from likewise.fields.base import Encoded, Field
from likewise.keywords import in_range
from likewise.values.columns import find_column

# Dense values are multiples of this. Their products then add up exactly in float64, in whatever order BLAS takes.
_GRID = 2.0**-24
HIDDEN = "(hidden)"


class Span(NamedTuple):
    """A field's columns in the rows, the factor that its values were scaled by, and its notes for `explain`."""

    name: str
    field: Field[Any]
    weight: float
    scale: float
    columns: slice
    dense_columns: slice
    notes: Any


@dataclass(frozen=True)
class Vectors:
    """The vectors of some items or queries."""

    rows: Rows
    spans: tuple[Span, ...]
    masses: Array  # a column for each field: its share of the weight where the item has it filled, and else 0
    positions: Array  # of the rows in the spans' notes

    @classmethod
    def of(
        cls, fields: Mapping[str, Field[Any]], encoded: Mapping[str, Encoded], weights: Mapping[str, float]
    ) -> Vectors:
        """Scale each field by the root of its share of the weight, and put them side by side."""
        spans, masses, denses = [], [], []
        start = dense_start = 0
        for name, own in encoded.items():
            share = weights[name] / sum(weights.values())
            exact = nothing_dense(len(own.filled)) if own.dense is None else own.dense * np.sqrt(share)
            denses.append((np.rint(exact / _GRID) * _GRID).astype(np.float32))
            gained = np.square(denses[-1], dtype=np.float64).sum(axis=1) - np.square(exact).sum(axis=1)
            masses.append(share * own.filled + gained)
            columns = slice(start, start := start + own.sparse.shape[1])
            dense_columns = slice(dense_start, dense_start := dense_start + exact.shape[1])
            spans.append(Span(name, fields[name], weights[name], np.sqrt(share), columns, dense_columns, own.notes))
        by_field, parts = np.column_stack(masses), encoded.values()
        matrix, settings = _side_by_side([own.sparse for own in parts], spans), spans[0].field.settings
        rows = Rows(matrix, np.hstack(denses), _total(by_field), device=settings.device, threads=settings.threads)
        if any(own.left is not None for own in parts):
            lefts = [own.sparse if own.left is None else own.left for own in parts]
            rows = replace(rows, left_sparse=_side_by_side(lefts, spans))
        return cls(rows, tuple(spans), by_field, np.arange(len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Array) -> Vectors:
        """The items at these positions."""
        return Vectors(self.rows.take(positions), self.spans, self.masses[positions], self.positions[positions])

    def showing(self, names: Collection[str]) -> Vectors:
        """The same vectors, with all other fields named HIDDEN."""
        return replace(self, spans=tuple(s if s.name in names else s._replace(name=HIDDEN) for s in self.spans))

    def factors(self, weights: Collection[str]) -> Array:
        """What each field's products must be multiplied by, for it to have a weight given as FIELD:WEIGHT."""
        places = {span.name: place for place, span in enumerate(self.spans) if span.name != HIDDEN}
        factors = np.ones(len(self.spans))
        for given, _, figure in (str(spec).rpartition(":") for spec in weights):
            try:
                weight = float(figure)
            except ValueError:
                raise LikewiseError("`--weights` takes FIELD:WEIGHT, such as genres:0.5.") from None
            if (name := find_column(given, list(places))) is None:
                raise unknown("field", given, places)
            factors[places[name]] = (
                in_range(f"The weight of {given!r}", weight, 0, 1e9) / self.spans[places[name]].weight
            )
        if not factors.any():
            raise LikewiseError("At least one field needs a weight above 0.")
        return factors

    def mass(self, factors: Array) -> Array:
        """Each item's filled weight, with the fields' weights multiplied by `factors`."""
        return _total(self.masses * factors)

    def reweighted(self, factors: Array) -> Vectors:
        """A left side whose products with unchanged right rows are those under the changed weights."""
        rows = self.rows.on_left
        scaled = with_values(rows.sparse, rows.sparse.data * factors[self.span_of(rows.sparse.indices)])
        dense = rows.dense * np.repeat(factors, [s.dense_columns.stop - s.dense_columns.start for s in self.spans])
        spans = (span._replace(scale=span.scale * factor) for span, factor in zip(self.spans, factors, strict=True))
        return replace(
            self, rows=replace(rows, sparse=scaled, dense=dense, mass=self.mass(factors)), spans=tuple(spans)
        )

    def span_of(self, columns: Array) -> Array:
        """The number of the span that each sparse column lies in."""
        return np.searchsorted([span.columns.stop for span in self.spans], columns, "right")


def _side_by_side(matrices: list[Sparse], spans: list[Span]) -> Sparse:
    if len(matrices) > 1:
        scaled = [with_values(matrix, matrix.data * span.scale) for matrix, span in zip(matrices, spans, strict=True)]
        matrices = [sparse.hstack(scaled, format="csr")]
    return with_values(matrices[0], matrices[0].data)


def _total(masses: Array) -> Array:
    """Each item's total mass. An empty item gets 1, since its products are 0 and must not be divided by 0."""
    total = masses.sum(axis=1)
    return np.where(total > 0, total, 1.0)

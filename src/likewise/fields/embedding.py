"""The user's own vectors, compared by their cosine."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import unit_dense
from likewise.errors import LikewiseError
from likewise.fields.base import Encoded, Field, Overlap, Parts, Richness, Statistics
from likewise.fields.features import Embeddings, Features, RawValues
from likewise.values.vectors import unit_vectors

_PART = "(vector)"
_AS_RICH_AS_PROSE = Richness(10, 10)


class EmbeddingField(Field[Statistics]):
    """A field of given vectors. An empty cell, or a vector of zeros, counts as no value."""

    stores = (Embeddings,)

    def cells(self, frame: pl.DataFrame) -> pl.Series:
        return frame[self.spec.name]

    def extract(self, cells: pl.Series, known: Features | None) -> Features:
        return Features(RawValues(cells))

    def complete(self, features: Features, known: Features | None) -> Features:
        """Parse the vectors. This needs the whole column, to tell which length is wrong, and in which row."""
        rows = unit_vectors(features[RawValues].values, known[Embeddings].rows.shape[1] if known else None)
        if not rows.shape[1]:
            raise LikewiseError(f"The column {self.spec.name!r} holds no vectors.")
        return Features(Embeddings(rows, None))

    def gather(self, features: Features) -> tuple[Any, Features]:
        return features[Embeddings].rows.shape, features

    def combine(self, summaries: Sequence[Any]) -> Statistics:
        sizes, widths = zip(*summaries, strict=True)
        if len(set(widths)) > 1:
            raise LikewiseError(f"The vectors in {self.spec.name!r} have {min(widths)} numbers, or {max(widths)}.")
        return Statistics(_AS_RICH_AS_PROSE, 0, widths[0], sum(sizes) * widths[0])

    def encode(self, statistics: Statistics, features: Features) -> Encoded:
        rows = unit_dense(features[Embeddings].rows.astype(np.float64))
        return Encoded(sparse.csr_array((len(rows), 0)), np.asarray(rows.any(axis=1)), _PART, rows)

    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        yield Parts(np.arange(len(overlap.dense)), _PART, _PART, overlap.dense)

"""The fields of one collection with their statistics and weights. It turns items and queries into vectors."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from likewise.corpus.balance import field_weights
from likewise.corpus.vectors import Vectors
from likewise.fields.base import Encoded, Field
from likewise.fields.features import Features


@dataclass(frozen=True)
class Space:
    """The fields, with their statistics and weights, by name. `weights` leaves out the fields that weigh 0."""

    fields: Mapping[str, Field[Any]]
    statistics: Mapping[str, Any]
    weights: Mapping[str, float]

    @classmethod
    def of(cls, fields: Mapping[str, Field[Any]], summaries: Sequence[Mapping[str, Any]]) -> Space:
        """The space of a collection, from each field's summary of each of its parts."""
        statistics = {name: field.combine([part[name] for part in summaries]) for name, field in fields.items()}
        return cls(fields, statistics, field_weights(fields, {name: statistics[name].richness for name in fields}))

    @classmethod
    def fit(cls, fields: Mapping[str, Field[Any]], features: Mapping[str, Features]) -> tuple[Space, Vectors]:
        """The space of a collection that is all in this process, and its items' vectors."""
        summaries, prepared = {}, {}
        for name, field in fields.items():
            summaries[name], prepared[name] = field.gather(features[name])
        space = cls.of(fields, [summaries])
        return space, space.encode(prepared)

    def encode(self, features: Mapping[str, Features]) -> Vectors:
        """The vectors of some of the collection's items."""
        encoded = {name: self.fields[name].encode(self.statistics[name], features[name]) for name in self.weights}
        return Vectors.of(self.fields, encoded, self.weights)

    def encode_queries(
        self, texts: pl.Series, known: Mapping[str, Features], names: Collection[str], against_items: bool
    ) -> Vectors:
        """The vectors of free texts, in the fields with these names.

        Terms that the collection lacks add to a vector's length. They keep their columns only if the texts are
        to be compared with each other, and not `against_items`.
        """
        encoded, size = {}, len(texts)
        for name in self.weights:
            own = self.statistics[name]
            found = self.fields[name].encode_queries(own, texts, known[name]) if name in names else None
            if found is None:
                empty = sparse.csr_array((size, own.width))
                found = Encoded(empty, np.zeros(size, bool), None, np.zeros((size, own.dense_width)))
            elif against_items and found.sparse.shape[1] > own.width:
                found = replace(found, sparse=found.sparse[:, : own.width])
            encoded[name] = found
        return Vectors.of(self.fields, encoded, self.weights)

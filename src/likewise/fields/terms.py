"""The base of the fields whose vectors are TF-IDF weights of counted terms."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, unit_rows, with_values
from likewise.fields.base import Encoded, Field, Overlap, Parts, Statistics
from likewise.fields.features import Features
from likewise.fields.lexicon import Lexicon
from likewise.fields.weighting import term_frequency, variety
from likewise.text.counts import Counts

FIGURES = ("count", "tf", "idf", "weight", "unit")


@dataclass(frozen=True)
class TermStatistics(Statistics):
    """With the terms and their frequencies."""

    lexicon: Lexicon


class _Aligned(Counts):
    """Counts in the columns of the lexicon that was made from them."""


class TermField(Field[Any]):
    """A field of weighted terms. Its notes for `explain` are the labels of its columns."""

    stores: tuple[type, ...] = (Counts,)

    @abstractmethod
    def count(self, cells: pl.Series) -> Counts:
        """The terms of each cell."""

    @abstractmethod
    def lexicon_of(self, counts: Counts) -> tuple[Lexicon, Counts]:
        """See `Lexicon.fit`."""

    def extract(self, cells: pl.Series, known: Features | None) -> Features:
        return Features(self.count(cells))

    def recount(self, cells: pl.Series, features: Features) -> Features:
        return self.complete(Features(*features, self.count(cells)), features)

    def gather(self, features: Features) -> tuple[Any, Features]:
        lexicon, aligned = self.lexicon_of(features[Counts])
        hashes: Array = np.empty(0, np.int64)  # of each filled cell, where a text must be weighed against other fields
        if self.is_text and self.shared.field_count > 1:
            hashes = aligned.matrix @ ((lexicon.keys.hash().to_numpy() >> 28).astype(np.int64) + 1)
        return (lexicon, hashes[hashes > 0]), Features(*features, _Aligned(aligned.terms, aligned.matrix))

    def combine(self, summaries: Sequence[Any]) -> TermStatistics:
        lexicons, hashes = zip(*summaries, strict=True)
        lexicon = Lexicon.merged(lexicons).without_rare()
        richness = lexicon.richness._replace(variety=variety(np.concatenate(hashes)))
        return TermStatistics(richness, len(lexicon), 0, int(lexicon.df.sum()), lexicon)

    def aligned(self, lexicon: Lexicon, features: Features) -> Counts:
        """The counts in the lexicon's columns."""
        ready = features.get(_Aligned)
        return ready if ready is not None and len(ready.terms) == len(lexicon) else lexicon.align(features[Counts])

    def encode(self, statistics: Any, features: Features) -> Encoded:
        aligned = self.aligned(statistics.lexicon, features)
        weights = statistics.lexicon.weigh(aligned, unit=True)
        if not weights.data.all():
            weights = weights.copy()
            weights.eliminate_zeros()
        return Encoded(weights, np.diff(weights.indptr) > 0, aligned.terms)

    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        terms = other.gather(overlap.columns)
        yield Parts(overlap.pairs, terms, terms, overlap.products)

    def figures(self, lexicon: Lexicon, features: Features) -> dict[str, Sparse]:
        """Each of FIGURES as an items × terms matrix. All have the same entries."""
        aligned = self.aligned(lexicon, features)
        counts, weights = aligned.matrix, lexicon.weigh(aligned)
        tf = with_values(counts, term_frequency(lexicon.settings.rules.tf, counts.data))
        idf = with_values(counts, lexicon.idf[counts.indices])
        return dict(zip(FIGURES, (counts.astype(np.int64), tf, idf, weights, unit_rows(weights)), strict=True))

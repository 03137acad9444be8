"""A text as its sentence embedding, beside its TF-IDF weights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import unit_dense
from likewise.embeddings.hub import DEFAULT_MODEL
from likewise.embeddings.model import Model
from likewise.fields.base import Encoded, Overlap, Parts
from likewise.fields.features import Embeddings, Features
from likewise.fields.learned import LearnedField
from likewise.fields.terms import TermStatistics
from likewise.settings import Settings
from likewise.text.counter import cleaned
from likewise.text.counts import Counts

_MEANING, _MEANING_SHARE = "(meaning)", 0.6


def _model(settings: Settings) -> Model:
    return Model(settings.model or DEFAULT_MODEL, settings.threads)


class SemanticField(LearnedField):
    """The embedding finds paraphrases, and the words keep names and codes apart."""

    stores = (Counts, Embeddings)
    runs_model = True

    def source_identity(self) -> str:
        return self.shared.tool(_model).identity

    def extract(self, cells: pl.Series, known: Features | None) -> Features:
        made_by = self.checked_identity(known)
        rows = self.shared.tool(_model).embed(cleaned(cells, self.settings).to_list())
        return Features(self.count(cells), Embeddings(rows, made_by))

    def gather(self, features: Features) -> tuple[Any, Features]:
        summary, features = super().gather(features)
        return (summary, features[Embeddings].rows.shape[1]), features

    def combine(self, summaries: Sequence[Any]) -> TermStatistics:
        words, width = super().combine([summary for summary, _ in summaries]), summaries[0][1]
        return replace(words, dense_width=width, entries=words.entries + width * words.lexicon.size)

    def encode(self, statistics: Any, features: Features) -> Encoded:
        words = super().encode(statistics, features)
        meaning = unit_dense(features[Embeddings].rows.astype(np.float64)) * words.filled[:, None]
        return replace(
            words, sparse=words.sparse * np.sqrt(1 - _MEANING_SHARE), dense=meaning * np.sqrt(_MEANING_SHARE)
        )

    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        yield Parts(np.arange(len(overlap.dense)), _MEANING, _MEANING, overlap.dense)
        yield from super().explain(own, other, overlap)


FIELD = SemanticField

"""A text as its sentence embedding, beside its TF-IDF weights."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import scale_rows, unit_dense
from likewise.embeddings.hub import MULTILINGUAL_MODEL
from likewise.embeddings.loading import load_model, prompt_for
from likewise.embeddings.model import OnnxModel
from likewise.fields.base import Encoded, Overlap, Parts
from likewise.fields.features import Embeddings, Features
from likewise.fields.pretrained import SAMPLE, PretrainedField
from likewise.fields.terms import TermStatistics
from likewise.notices import counted, log
from likewise.text.counter import cleaned
from likewise.text.counts import Counts

_MEANING, _MEANING_SHARE = "(meaning)", 0.6


class SemanticField(PretrainedField):
    """The embedding finds paraphrases, and the words keep names and codes apart."""

    stores = (Counts, Embeddings)
    runs_model = True

    def source_identity(self) -> str:
        model = self.shared.tool(load_model)
        return f"{model.identity} {prompt_for(model, self.settings, query=False)}".removesuffix(" ")

    def extract(self, cells: pl.Series, known: Features | None) -> Features:
        return self._features(cells, known, query=False)

    def encode_queries(self, statistics: Any, texts: pl.Series, known: Features) -> Encoded | None:
        return self.encode(statistics, self._features(texts, known, query=True))

    def _features(self, cells: pl.Series, known: Features | None, query: bool) -> Features:
        """A text that the model cannot read gets a row of zeros."""
        made_by, model = self.checked_identity(known), self.shared.tool(load_model)
        texts = cleaned(cells, self.settings).to_list()
        readable = model.can_read(texts)
        read = list(compress(texts, readable))
        if isinstance(model, OnnxModel):
            self.warn_if_foreign(model, [re.findall(r"\w+", text[:2000]) for text in read[:: len(read) // SAMPLE + 1]])
        found = model.embed(read, prompt=prompt_for(model, self.settings, query))
        rows = np.zeros((len(texts), found.shape[1]), np.float32)
        rows[readable] = found
        if unread := len(texts) - len(found):
            advice = (
                "" if model.name == MULTILINGUAL_MODEL else f" For other languages, use `--model {MULTILINGUAL_MODEL}`."
            )
            log.warning(
                "The model cannot read %s, so only words are compared there.%s", counted(unread, "text"), advice
            )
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
        scales = np.where(meaning.any(axis=1), np.sqrt(1 - _MEANING_SHARE), 1.0)
        return replace(words, sparse=scale_rows(words.sparse, scales), dense=meaning * np.sqrt(_MEANING_SHARE))

    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        yield Parts(np.arange(len(overlap.dense)), _MEANING, _MEANING, overlap.dense)
        yield from super().explain(own, other, overlap)

"""From rows to features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from likewise.embeddings.hub import DEFAULT_MODEL, MULTILINGUAL_MODEL
from likewise.errors import LikewiseError
from likewise.fields.features import NEAR_WORDS, Features
from likewise.notices import counted, log
from likewise.records.cells import cells_of
from likewise.records.roles import Field
from likewise.settings import Settings
from likewise.text.counter import TermCounter, cleaned
from likewise.text.counts import Counts
from likewise.text.languages import language_of
from likewise.text.tag_counts import count_tags, named_tags
from likewise.values.frames import column_of

if TYPE_CHECKING:
    from likewise.embeddings.model import Model
    from likewise.embeddings.near_words import NearWords

_MAPPING = "a mapping"  # the identity of word vectors that were given in Python


class Extractor:
    """A model or a file of vectors is opened only when something must be looked up in it."""

    def __init__(self, fields: Sequence[Field], settings: Settings, made_by: str | None = None) -> None:
        settings.check_measure()
        self._settings, self._made_by = settings, made_by
        self._texts = [field for field in fields if field.kind == "text"]
        self._tags = [field for field in fields if field.kind == "tags"]
        self.counter = TermCounter(settings)
        self._language = language = language_of(settings)
        by_default = settings.measure in ("soft", "semantic") and settings.vectors is None and not settings.model
        if by_default and language not in ("english", "none"):
            vectors = ", or `--vectors` with fastText's .vec file for that language" * (settings.measure == "soft")
            raise LikewiseError(
                f"The default model knows only English: in {language} it would match spelling, not meaning. "
                f"Use `--model {MULTILINGUAL_MODEL}`{vectors}."
            )

    @cached_property
    def model(self) -> Model:
        """The sentence model of the `semantic` measure."""
        from likewise.embeddings.model import Model

        return Model(self._settings.model or DEFAULT_MODEL, self._settings.threads)

    @cached_property
    def near_words(self) -> NearWords:
        """The word vectors of the `soft` measure."""
        from likewise.embeddings.near_words import NearWords

        return NearWords(self._settings)

    def identity(self) -> str:
        """That of the model or word vectors, which must be those that made the items already there."""
        settings, expected = self._settings, self._made_by
        if expected == _MAPPING and settings.vectors is None:
            raise LikewiseError("New words need the mapping that this index was made with: open(path, vectors=...).")
        option = "`--model`" if settings.vectors is None else "`--vectors`"
        try:
            found = (self.near_words.identity or _MAPPING) if settings.measure == "soft" else self.model.identity
        except LikewiseError as error:
            if expected is None:
                raise
            log.error("%s", error)  # it names paths, which are not for whoever asks through the service
            raise LikewiseError(
                f"New text needs what this index was made with, which is gone. Name it with {option}."
            ) from None
        if expected not in (None, found):
            raise LikewiseError(f"{option} is not the one that this index was made with. Name that one with {option}.")
        return found

    def count(self, frame: pl.DataFrame) -> dict[str, Counts]:
        """The counts of each text and tags field."""
        texts = {field.name: self.counter.count(cells_of(frame, field)) for field in self._texts}
        return texts | {field.name: count_tags(cells_of(frame, field), self._language) for field in self._tags}

    def extract(self, frame: pl.DataFrame) -> Features:
        """The features of each row, but for near words, which `with_near_words` adds for all batches at once."""
        return self._embedded(self.count(frame), {field.name: cells_of(frame, field) for field in self._texts})

    def of_queries(self, texts: Sequence[str], known: Features) -> Features:
        """The features of free texts. Each stands in every text field, and has those known tags that it names."""
        column = column_of("text", texts).cast(pl.String)
        names = [field.name for field in self._texts]
        features = self._embedded(dict.fromkeys(names, self.counter.count(column)), dict.fromkeys(names, column))
        for field in self._tags:
            found = named_tags(column, known.counts[field.name].terms, self._language)
            features.counts[field.name], features.coverage[field.name] = found
        return self.with_near_words(features, known.near)

    def with_near_words(self, features: Features, known: pl.DataFrame | None = None) -> Features:
        """For the `soft` measure, look up the words that are not in `known`."""
        if self._settings.measure != "soft" or not self._texts:
            return features
        words = pl.concat([features.counts[field.name].terms for field in self._texts]).unique().sort()
        words = words.filter(~words.str.contains(" ", literal=True))
        near = NEAR_WORDS.to_frame() if known is None else known.filter(pl.col("word").is_in(words.implode()))
        made_by = self._made_by
        if len(missing := words.filter(~words.is_in(near["word"].implode()))):
            made_by, near = self.identity(), pl.concat([near, self.near_words.of(missing.to_list())])
        if known is None and (lacking := near["near"].null_count()):
            log.warning(
                "%s of %s had no vector, and match only themselves.", f"{lacking:,}", counted(len(near), "word")
            )
        return replace(features, near=near, made_by=made_by)

    def _embedded(self, counts: dict[str, Counts], columns: dict[str, pl.Series]) -> Features:
        if self._settings.measure != "semantic" or not columns:
            return Features(counts)
        made_by = self.identity()
        embeddings = {
            name: self.model.embed(cleaned(texts, self._settings).to_list()) for name, texts in columns.items()
        }
        return Features(counts, embeddings, made_by=made_by)

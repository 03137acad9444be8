"""Find each word's nearest words in a fixed list, the anchors. Each word's result is independent of the others."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array, Sparse, unit_dense
from likewise.embeddings.cache import cached, fingerprint
from likewise.embeddings.loading import load_model
from likewise.embeddings.model import OnnxModel
from likewise.embeddings.word_vectors import Entry, read_vectors
from likewise.engine.matrices import checked_vector, top_k
from likewise.errors import LikewiseError
from likewise.io.read.streams import existing
from likewise.settings import Settings
from likewise.text.languages import language_of
from likewise.text.words import fold

_ANCHORS = 25_000
# Word vectors share a mean that makes all words seem near. It is subtracted if there are this many anchors.
_CENTRE_FROM = 1000
_WORDS_PER_SAVE = 10_000


class WordVectors(NamedTuple):
    """Vectors of the anchors, and of those of the asked words that have one."""

    anchors: list[str]
    anchor_vectors: Array
    words: list[str]
    vectors: Array


class NearWords:
    """Finds near words. With the gensim preset, every word of a file is an anchor, as it is spelled there."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._as_gensim = settings.preset == "gensim"
        self._language = language_of(settings)

    @cached_property
    def model(self) -> OnnxModel:
        """The source of the vectors, if `--vectors` is not given."""
        if not isinstance(model := load_model(self._settings), OnnxModel):
            raise LikewiseError(
                f"`--measure soft` needs the vocabulary of an ONNX model, and {model.name} is not one. "
                "Use `--measure semantic`, or give `--vectors`."
            )
        return model

    @cached_property
    def identity(self) -> str | None:
        """A cache key for the source of the vectors, or None for a mapping."""
        source = self._settings.vectors
        if isinstance(source, str):
            if not existing(source).is_file():
                raise LikewiseError(f"`--vectors {source}` is not a file. For a folder with a model, use `--model`.")
            return fingerprint(existing(source))
        return self.model.identity if source is None else None

    def of(self, words: Sequence[str]) -> pl.DataFrame:
        """For each of some words: word, near, cosine. The lists are null for a word with no vector."""
        threshold, _, count = self._settings.word_rule
        if self.identity is None:
            by_word = {word: row for batch in self._compute(list(words)) for word, row in batch}
            rows = [by_word[word] for word in words]
        else:
            rows = cached(
                f"near 3 {self.identity} {threshold} {count} {self._as_gensim} {self._language}", words, self._compute
            )
        schema = pl.Struct({"near": pl.List(pl.String), "cosine": pl.List(pl.Float64)})
        lists = pl.Series(rows).cast(pl.String).str.json_decode(schema)
        return lists.struct.unnest().insert_column(0, pl.Series("word", words))

    def _compute(self, words: list[str]) -> Iterator[list[tuple[str, bytes]]]:
        found = self._from_model(words) if self._settings.vectors is None else self._from_entries(words)
        anchors, vectors = unit_dense(found.anchor_vectors), unit_dense(found.vectors)
        if len(anchors) >= _CENTRE_FROM and not self._as_gensim:
            centre = anchors.mean(axis=0, dtype=np.float64).astype(np.float32)
            anchors, vectors = unit_dense(anchors - centre), unit_dense(vectors - centre)
        threshold, _, count = self._settings.word_rule
        names = np.array(found.anchors, object)
        for asked, best in self._nearest_anchors(found, anchors, vectors):
            rows = []
            for word, begin, end in zip(asked, best.indptr, best.indptr[1:], strict=False):
                near, cosines = names[best.indices[begin:end]], best.data[begin:end]
                order = np.argsort(-cosines, kind="stable")
                order = order[(near[order] != word) & (cosines[order] > threshold)][:count]
                row = {"near": near[order].tolist(), "cosine": np.minimum(cosines[order], 1).tolist()}
                rows.append((word, json.dumps(row, separators=(",", ":")).encode()))
            yield rows
        yield [(word, b"{}") for word in set(words) - set(found.words)]

    def _nearest_anchors(
        self, found: WordVectors, anchors: Array, vectors: Array
    ) -> Iterator[tuple[list[str], Sparse]]:
        """Batches of words, with their rows of `top_k`."""
        threshold, _, count = self._settings.word_rule
        options: dict[str, Any] = {"k": count + 1, "min_score": threshold, "threads": self._settings.threads}
        options["device"] = self._settings.device
        words, place_of = np.array(found.words, object), {word: place for place, word in enumerate(found.anchors)}
        places = np.array([place_of.get(word, -1) for word in found.words], np.int64)
        # If most anchors are asked about themselves, a self-join answers for them with half the work.
        among = (places >= 0) & (anchors[places] == vectors).all(axis=1)
        among &= among.sum() > 0.6 * len(anchors)
        if among.any():
            yield words[among].tolist(), top_k(anchors, **options)[places[among]]
        rest = np.flatnonzero(~among)
        for start in range(0, len(rest), _WORDS_PER_SAVE):
            some = rest[start : start + _WORDS_PER_SAVE]
            yield words[some].tolist(), top_k(vectors[some], anchors, **options)

    def _from_model(self, words: list[str]) -> WordVectors:
        anchors = list(dict.fromkeys(map(fold, self.model.whole_words())))[:_ANCHORS]
        # A model finds all numbers, signs, product codes and unknown words alike, so they are left out.
        plain = [word for word in words if not re.search(r"[\d +#]|-$|^\W", word)]
        spelled = self.model.can_spell(plain)
        vectors = self.model.embed([*anchors, *spelled], "word")
        return WordVectors(anchors, vectors[: len(anchors)], spelled, vectors[len(anchors) :])

    def _from_entries(self, words: list[str]) -> WordVectors:
        source, wanted = self._settings.vectors, set(words)
        anchors: dict[str, Array] = {}
        own: dict[str, Array] = {}
        for spelled, parse in read_vectors(source) if isinstance(source, str) else _entries_of(source):
            word = spelled if self._as_gensim else fold(spelled, self._language)
            # A word in the very spelling asked for beats one that differs in case.
            is_wanted = word in wanted and (word not in own or word == spelled)
            is_anchor = word not in anchors and (self._as_gensim or (len(anchors) < _ANCHORS and word[:1].isalnum()))
            if (is_wanted or is_anchor) and (vector := parse()).any():
                own |= {word: vector} if is_wanted else {}
                anchors |= {word: vector} if is_anchor else {}
        widths = {len(vector) for vector in (*anchors.values(), *own.values())}
        if len(widths) != 1:
            raise LikewiseError("The word vectors differ in length." if widths else "There are no word vectors.")
        matrices = (np.array(list(side.values()), np.float32).reshape(-1, *widths) for side in (anchors, own))
        return WordVectors(list(anchors), next(matrices), list(own), next(matrices))


def _entries_of(mapping: Any) -> Iterator[Entry]:
    """gensim's KeyedVectors is no Mapping, but lists its words in `index_to_key`."""
    for word in getattr(mapping, "index_to_key", mapping):
        yield str(word), partial(lambda word: checked_vector(mapping[word], f"The vector of {word!r}"), word)

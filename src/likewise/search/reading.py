"""Turn a query, as a person typed it, into weighted terms."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array, Sparse, sparse_rows, starts_of
from likewise.corpus.corpus import Corpus
from likewise.search.bm25 import bm25_of
from likewise.search.phrases import phrases_of
from likewise.search.spelling import Spelling
from likewise.search.syntax import Query, parse, with_free_words
from likewise.text.frequencies import word_frequencies
from likewise.values.caching import cached_on_owner

# In a sentence, a word with this frequency in the language counts half. See Arora, Liang and Ma (2017).
HALF_WEIGHT_FREQUENCY = 1e-3
_HYPHENATED = re.compile(r"[^\W_]+(?:[-‐][^\W_]+)+")


class Reading(NamedTuple):
    """`text` and `query` have the `replacements` made. `named` are the items whose title or id was typed."""

    text: str
    query: Query
    replacements: dict[str, str]
    named: list[int]
    words: list[str]


class QueryReader:
    """Reads queries for one corpus. N-grams and presets take a query's terms as they are."""

    def __init__(self, corpus: Corpus) -> None:
        self._index, self._records = index, records = bm25_of(corpus), corpus.records
        self._counter, self._spelling = index.reader.counter, Spelling(index, records, phrases_of(corpus))
        self._is_own = corpus.settings.rules.own
        self._by_words = self._is_own and index.reader.has_words and index.reader.settings.ngram_range[1] == 1
        self._has_titles = any(records.roles.title in field.spec.columns for field in index.fields.values())

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """Parse and correct each query."""
        queries = list(map(parse, texts))
        return list(map(self._reading, texts, queries, self._words_in([query.words for query in queries])))

    def unknown_words(self, reading: Reading) -> list[str]:
        """The words that should count, but that no item has in any form."""
        spelling = self._spelling
        words = dict.fromkeys(word for word, _ in self._weighted_words(reading))
        return [word for word in words if spelling.column(word) is None and not spelling.parts(word)]

    def row(self, reading: Reading) -> tuple[Array, Array]:
        """One query's columns in the index, in order, and their weights."""
        if self._by_words:
            weights = self._weights(reading)
            columns = sorted(weights)
            return np.array(columns, np.int32), np.array([weights[column] for column in columns], np.float64)
        columns, counts = self._index.lexicon.align_one(self._counter.terms_in(reading.query.words))
        return np.array(columns, np.int32), np.array(counts[: len(columns)], np.float64)

    def rows(self, readings: Sequence[Reading]) -> Sparse:
        """Queries × terms: each one's `row`."""
        if not self._by_words or not readings:
            return self._index.terms_in([reading.query.words for reading in readings])
        rows = list(map(self._weights, readings))
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        weights = np.fromiter(chain.from_iterable(map(dict.values, rows)), np.float64)
        starts = starts_of(np.fromiter(map(len, rows), np.int64))
        return sparse_rows(weights, columns, starts, len(self._index.lexicon)).sorted_indices()

    def _words_in(self, texts: list[str]) -> list[list[str]]:
        return self._counter.words_in_each(texts) if self._by_words else [[] for _ in texts]

    def _reading(self, text: str, query: Query, words: list[str]) -> Reading:
        named, replacements = self._named(query), dict[str, str]()

        def replace(typed: str) -> str:
            if better := self._correction(typed, words):
                replacements[typed] = better
            return better or typed

        if not named and None in map(self._spelling.column, words):
            text = with_free_words(text, replace)
        if replacements:
            query = parse(text)
            words, named = self._counter.terms_in(query.words), self._named(query)
        return Reading(text, query, replacements, named, words)

    def _named(self, query: Query) -> list[int]:
        """A title counts only if it is searched, and a position is no id."""
        if not self._is_own or not query.words:
            return []
        records, typed = self._records, query.words
        found = records.finder.with_title(typed) if self._has_titles else []
        if len(found) > 1:  # Up is meant rather than Up!
            found = [at for at in found if records.name(at).lower() == typed.lower()] or found
        return sorted({*found, *(records.finder.with_id(typed) if records.roles.id else ())})

    def _correction(self, typed: str, counted: list[str]) -> str | None:
        """What replaces a word. One that is not among the query's `counted` words, as by `--ignore`, stays."""
        spelling, words = self._spelling, self._counter.terms_of(typed)
        if len(words) != 1 or words[0] not in counted or spelling.column(words[0]) is not None:
            return None
        return None if spelling.parts(words[0]) else spelling.nearest(words[0])

    def _weights(self, reading: Reading) -> dict[int, float]:
        spelling, weights = self._spelling, dict[int, float]()
        for word, weight in self._weighted_words(reading):
            for own, share in spelling.shares(word):
                weights[own] = weights.get(own, 0) + weight * share
        if "-" in reading.query.words or "‐" in reading.query.words:
            for typed in _HYPHENATED.findall(reading.query.words):
                parts = self._counter.terms_of(typed)
                is_word = len(parts) > 1 and not all(map(str.isdigit, parts))
                if is_word and (column := spelling.column("".join(parts))) is not None:
                    weights[column] = weights.get(column, 0) + 1
        return weights

    def _weighted_words(self, reading: Reading) -> list[tuple[str, float]]:
        """A query with both function words and others is a sentence. Its function words count only in quotes."""
        words, light = reading.words, self._spelling.function_words
        if light.isdisjoint(words) or light.issuperset(words):
            return [(word, 1) for word in words]
        quoted = set(chain.from_iterable(map(self._counter.terms_in, reading.query.required)))
        frequencies, half = word_frequencies(self._index.lexicon.language), HALF_WEIGHT_FREQUENCY
        return [
            (word, 1 if word in quoted else half / (half + frequencies.get(word, 0)))
            for word in words
            if word in quoted or word not in light
        ]


@cached_on_owner
def reader_of(corpus: Corpus) -> QueryReader:
    """The corpus's reader, which remembers the words that it has looked up."""
    return QueryReader(corpus)
